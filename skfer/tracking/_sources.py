"""Timed grey frames, from a video, a folder or an iterator."""

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from time import monotonic
from typing import Any

import cv2
import numpy as np

from skfer._params import check_number
from skfer.exceptions import InputError
from skfer.io import IMAGE_SUFFIXES, FrameReader, existing, frames_of_clip, is_path, read_video

DEFAULT_FPS = 30.0
_FORMS = "Give a video, a folder of frames, or an iterable of frames or of (seconds, frame) pairs."


def timed_frames(
    source: Any, fps: float | None, color: bool = False
) -> Iterator[tuple[float, np.ndarray]]:
    """Check a source now, and return an iterator that reads it a frame at a time."""
    if fps is not None:
        check_number("fps", fps, 0.01, 100_000)
    if is_path(source):
        path = existing(source)
        if path.is_dir():
            source = frames_of_clip(path)
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            raise InputError(f"{path} is a single image. {_FORMS}")
        else:
            return (
                (number / fps if fps else frame.time, frame.rgb() if color else frame.grey())
                for number, frame in enumerate(read_video(path))
            )
    if isinstance(source, np.ndarray) and source.dtype.kind in "uif":
        if source.ndim < 3 or (source.ndim == 3 and source.shape[-1] <= 4):
            raise InputError(f"An array of shape {source.shape} is at most one frame. {_FORMS}")
    elif not isinstance(source, Iterable) or isinstance(source, bytes | dict | set):
        raise InputError(f"Got {source!r:.60}. {_FORMS}")
    return _read_each(source, fps or DEFAULT_FPS, TimedReader(color))


class TimedReader:
    """Reads the frames of one stream, and checks their times."""

    def __init__(self, color: bool = False) -> None:
        self._read, self.count, self.time = FrameReader(color), 0, -math.inf

    def __call__(self, frame: Any, time: float) -> np.ndarray:
        if isinstance(time, bool) or not (math.isfinite(time) and time >= self.time):
            after = f", after {self.time}" if self.count else ""
            raise InputError(
                f"Frame {self.count} came with {time} for its time{after}. "
                "Give seconds that never fall."
            )
        try:
            pixels = self._read(frame)
        except InputError as error:
            raise type(error)(f"Frame {self.count}: {error}") from error
        self.count, self.time = self.count + 1, float(time)
        return pixels


def _read_each(
    items: Iterable[Any], fps: float, read: TimedReader
) -> Iterator[tuple[float, np.ndarray]]:
    for number, item in enumerate(items):
        is_timed = isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], Real)
        time, frame = item if is_timed else (number / fps, item)
        pixels = read(frame, time)
        yield read.time, pixels


def camera_frames(device: int = 0) -> Iterator[tuple[float, np.ndarray]]:
    """Open a camera now, and return an iterator of seconds from the start and RGB frames."""
    capture = cv2.VideoCapture(device)
    if not capture.isOpened():
        raise InputError(
            f"Camera {device} cannot be opened. Check its number, that no other program is using "
            "it, and that this one is allowed to."
        )

    def frames() -> Iterator[tuple[float, np.ndarray]]:
        start = monotonic()
        try:
            while (frame := capture.read()[1]) is not None:
                yield monotonic() - start, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        finally:
            capture.release()

    return frames()
