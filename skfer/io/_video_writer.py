"""Encoding video."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from skfer._files import StrPath, replacing
from skfer.exceptions import InputError, SkferError

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv")
_TICK = Fraction(1, 60_000)


def write_video(
    path: StrPath, frames: Iterable[tuple[float, np.ndarray]], *, crf: int = 20
) -> None:
    """Write `(seconds, uint8 RGB)` pairs as H.264, atomically. A lower `crf` compresses less."""
    if Path(path).suffix.lower() not in VIDEO_SUFFIXES:
        raise SkferError(f"The video {path} must end in {' or '.join(VIDEO_SUFFIXES)}.")
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        raise InputError(f"There are no frames to write to {path}.")
    height, width = first[1].shape[:2]
    try:
        with replacing(path) as scratch, av.open(str(scratch.absolute()), "w") as container:
            options = {"crf": str(crf), "preset": "veryfast"}
            stream = container.add_stream("libx264", rate=30, options=options)
            encoder = stream.codec_context
            # Players expect 4:2:0, which needs even sides.
            encoder.width, encoder.height = width + width % 2, height + height % 2
            encoder.pix_fmt = "yuv420p"
            stream.time_base = encoder.time_base = _TICK
            encoder.max_b_frames = 0  # With them, uneven times upset MP4's duration.
            encoder.colorspace = 6  # BT.601, which the conversion from RGB uses.
            last = -1
            for time, pixels in chain([first], frames):
                if pixels.shape[:2] != (height, width):
                    pixels = cv2.resize(pixels, (width, height))
                even = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
                frame = av.VideoFrame.from_ndarray(np.asarray(even, np.uint8), format="rgb24")
                frame.pts = last = max(round(time / _TICK), last + 1)
                frame.time_base = _TICK
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise SkferError(f"{path} cannot be written ({error.strerror}).") from error
