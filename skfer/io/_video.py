"""Decoding video, one frame at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from skfer._files import StrPath
from skfer.exceptions import InputError
from skfer.io._frames import check_pixel_count, existing
from skfer.io._video_endings import is_cut_short

# Seconds by which a whole file's packets may end before its header says they do.
_DURATION_SLACK = 0.25
_USUAL_RATE = 25
_REORDERED = 4  # Frames.
_BURST_PIXELS, _LONGEST_BURST = 20_000_000, 64
_LONGEST_STEP_BACK = 0.5  # Seconds. Beyond this the clock was reset, as where files were joined.
# Before 19, PyAV must be told to accept a title that is not UTF-8. Later ones have no such option.
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)

_PLANAR_8_BIT = frozenset(f"yuv{j}{chroma}p" for j in ("", "j") for chroma in (420, 422, 444))
# FFmpeg's codes for the colour spaces whose luma is the grey of RGB frames.
_BT601_OR_UNSTATED = 2, 5, 6
_OTHER_SPACES = {1: Colorspace.ITU709, 4: Colorspace.FCC, 7: Colorspace.SMPTE240M}


@dataclass(frozen=True)
class VideoFrame:
    """A decoded frame, which is converted to pixels only when they are asked for."""

    time: float  # Seconds since the first frame.
    _frame: av.VideoFrame
    _display: "_Display"

    def grey(self) -> np.ndarray:
        """The picture as a player shows it: uint8 `(H, W)`."""
        return self._display.show(self._frame, color=False)

    def rgb(self) -> np.ndarray:
        """The picture as a player shows it: uint8 `(H, W, 3)`."""
        return self._display.show(self._frame, color=True)


def read_video(path: StrPath) -> Iterator[VideoFrame]:
    """Yield a video's frames with their true times. A file that was cut short raises at its end."""
    path = existing(path)
    with _opened(path) as (container, stream):
        display = _Display(float(stream.sample_aspect_ratio or 1))
        step = 1 / float(stream.guessed_rate or _USUAL_RATE)
        for time, frame in _timed(_whole_stream(path, container, stream), step):
            yield VideoFrame(time, frame, display)


def stated_duration(path: StrPath) -> float | None:
    """The seconds that the header claims: good for a progress bar, and for nothing else."""
    with _opened(existing(path)) as (container, _):
        return container.duration / av.time_base if container.duration else None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    try:
        # A playlist dressed as a video must not make FFmpeg reach the network.
        # Given as `options`, which reach the streams too, this crashes PyAV 14.2 on MPEG files.
        with av.open(
            str(path.absolute()), container_options={"protocol_whitelist": "file"}, **_ANY_METADATA
        ) as container:
            cover_art = av.stream.Disposition.attached_pic
            streams = [one for one in container.streams.video if not one.disposition & cover_art]
            if not streams or streams[0].codec_context is None:
                raise InputError(
                    f"{path} has no video stream that can be decoded. "
                    "Give a video that was not cut short, or a folder of frames."
                )
            decoder = streams[0].codec_context
            decoder.thread_count = 1
            check_pixel_count(decoder.height, decoder.width)
            yield container, streams[0]
    except av.FFmpegError as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}). "
            "It may be damaged or cut short: replace the file or leave it out."
        ) from error


def _whole_stream(path: Path, container: Any, stream: Any) -> Iterator[av.VideoFrame]:
    end, slack, damaged = 0.0, _DURATION_SLACK, False
    ticks = [float(one.time_base or 0) for one in container.streams]
    for packet in container.demux():
        if packet.pts is not None and packet.stream_index < len(ticks):
            # Containers differ on whether the duration counts from zero or from the first packet.
            last = (packet.pts + (packet.duration or 0)) * ticks[packet.stream_index]
            if not packet.duration and end:
                slack = max(slack, last - end)
            end = max(end, last)
        if packet.stream is stream:
            damaged |= packet.is_corrupt
            for frame in packet.decode():
                damaged |= frame.is_corrupt
                yield frame
    cut_short = is_cut_short(path, container.format.name)
    if cut_short is None:
        start = min(container.start_time or 0, 0) / av.time_base
        cut_short = 0 < end < start + (container.duration or 0) / av.time_base - slack
    if damaged or cut_short:
        raise InputError(f"{path} is damaged or was cut short. Replace the file or leave it out.")


def _timed(frames: Iterable[av.VideoFrame], step: float) -> Iterator[tuple[float, av.VideoFrame]]:
    """Give each frame a rising time from zero, by the nominal `step` where it has no stamp."""
    time, origin = -step, None
    for frame, stamp in _stamps_in_order(frames):
        if stamp is not None and (origin is None or stamp - origin <= time):
            origin = stamp - time - step
        time = time + step if stamp is None or origin is None else stamp - origin
        yield round(time, 6) + 0.0, frame


def _stamps_in_order(
    frames: Iterable[av.VideoFrame],
) -> Iterator[tuple[av.VideoFrame, float | None]]:
    """AVI stamps frames in the order of decoding, but B-frames are shown in another."""
    waiting: list[av.VideoFrame] = []
    stamps: list[float] = []
    frames = iter(frames)
    try:
        for count, frame in enumerate(frames):
            stamp = frame.time
            if stamp is None or (stamps and stamp < stamps[-1] - _LONGEST_STEP_BACK):
                yield from zip(waiting, stamps, strict=True)
                waiting, stamps = [], []
            if stamp is None:
                yield frame, None
                continue
            waiting, stamps = [*waiting, frame], sorted([*stamps, stamp])
            # Decoding in bursts keeps each side's code in the cache. They start short, for a reader
            # that wants only the first frame.
            burst = min(count // 2, _BURST_PIXELS // (frame.width * frame.height), _LONGEST_BURST)
            if len(waiting) > _REORDERED + burst:
                while len(waiting) > _REORDERED:
                    yield waiting.pop(0), stamps.pop(0)
    except (InputError, av.FFmpegError):
        yield from zip(waiting, stamps, strict=True)
        raise
    yield from zip(waiting, stamps, strict=True)


class _Display:
    """Turns the frames of one stream into upright pictures of square pixels."""

    def __init__(self, aspect: float) -> None:
        self._aspect = aspect
        self._reformatter = VideoReformatter()  # Setting one up costs more than using it.
        self._mirrored: bool | None = None

    def show(self, frame: av.VideoFrame, color: bool) -> np.ndarray:
        width = max(round(frame.width * self._aspect), 1)
        check_pixel_count(frame.height, width)
        pixels = self._rgb(frame) if color else self._grey(frame)
        if frame.interlaced_frame and frame.height > 2:
            pixels = _top_field(pixels)
        if width != frame.width:
            pixels = cv2.resize(pixels, (width, frame.height), interpolation=cv2.INTER_CUBIC)
        if self._mirrored is None:
            self._mirrored = _is_mirrored(frame)
        pixels = pixels[::-1] if self._mirrored else pixels
        quarters = round(frame.rotation / 90)
        return np.ascontiguousarray(np.rot90(pixels, quarters) if quarters else pixels)

    def _grey(self, frame: av.VideoFrame) -> np.ndarray:
        if frame.format.name not in _PLANAR_8_BIT or frame.colorspace not in _BT601_OR_UNSTATED:
            return cv2.cvtColor(self._rgb(frame), cv2.COLOR_RGB2GRAY)
        plane = frame.planes[0]
        luma = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)  # type: ignore[call-overload]
        if _has_full_range(frame):
            return luma[: frame.height, : frame.width].copy()
        from skfer.io._kernels import full_range

        return full_range(luma, frame.height, frame.width)

    def _rgb(self, frame: av.VideoFrame) -> np.ndarray:
        return self._reformatter.reformat(
            frame,
            format="rgb24",
            src_colorspace=_OTHER_SPACES.get(frame.colorspace),
            dst_colorspace=Colorspace.ITU601,  # PyAV 14 heeds the source's only if this differs.
            src_color_range=ColorRange.JPEG if _has_full_range(frame) else ColorRange.MPEG,
        ).to_ndarray()


def _has_full_range(frame: av.VideoFrame) -> bool:
    is_studio_format = frame.format.name.startswith(("yuv", "nv", "uyvy", "yuyv", "p01"))
    return (
        frame.color_range == ColorRange.JPEG or "yuvj" in frame.format.name or not is_studio_format
    )


def _top_field(pixels: np.ndarray) -> np.ndarray:
    """The two fields were filmed at different times, so together they comb whatever moves."""
    pixels = pixels.copy()
    pixels[1:-1:2] = cv2.addWeighted(pixels[:-2:2], 0.5, pixels[2::2], 0.5, 0)
    if len(pixels) % 2 == 0:
        pixels[-1] = pixels[-2]
    return pixels


def _is_mirrored(frame: av.VideoFrame) -> bool:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return a * d < b * c
