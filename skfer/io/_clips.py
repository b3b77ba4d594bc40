"""Clips: videos, folders of frames and sequences of frames, behind one lazy interface."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skfer._fingerprint import digest, file_digest
from skfer.exceptions import InputError, SkferError
from skfer.io._frames import IMAGE_SUFFIXES, FrameReader, as_pixels, existing, is_path, list_files
from skfer.io._landmarks import WithLandmarks, read_landmarks
from skfer.io._video import read_video

MAX_FRAMES = 100_000
_NEUTRAL_NAME = re.compile(r"(?<![a-z])(neutral|before|onset)(?![a-z])", re.IGNORECASE)
_APEX_NAME = re.compile(r"(?<![a-z])(apex|peak|after)(?![a-z])", re.IGNORECASE)
_CLIP_FORMS = (
    "A clip is a video path, a folder of frames, or a sequence of two or more frames; "
    "one pair is written [(neutral, apex)]."
)
_STILL_FORMS = "A still is an image path, or a sequence of one frame; one is written [[frame]]."
NO_MOTION = (
    "Motion needs two frames or more, so give a neutral photograph before this one. For single "
    "photographs use the starter model, the 'still' recipe, or FaceCropper(frames='still') with no "
    "OpticalFlow or motion descriptor after it."
)


class Clip:
    """One sample, whose frames are read when they are asked for.

    Parameters
    ----------
    source : path or sequence of frames
    index : int
        Its place among the samples, for error messages.
    allow_still : bool
        Also accept a still: an image path, or a sequence of one frame.
    """

    def __init__(self, source: Any, index: int = 0, *, allow_still: bool = False) -> None:
        self.landmarks = source.landmarks if isinstance(source, WithLandmarks) else None
        self.source = source.clip if isinstance(source, WithLandmarks) else source
        self.index = index
        self.allow_still = allow_still
        self._read = FrameReader()  # One for all passes, so that they share the first's scale.

    @property
    def path(self) -> str | None:
        """The path of the clip, or of its last frame, if it has one."""
        path = self.source
        if isinstance(path, list | tuple | np.ndarray) and np.iterable(path) and len(path):
            path = path[-1]
        return str(path) if is_path(path) else None

    @property
    def name(self) -> str:
        """Its place and its paths, for messages."""
        if (last := self.path) is None:
            return f"Sample {self.index}"
        first = self.source if is_path(self.source) else self.source[0]
        paths = f"{first} to {last}" if is_path(first) and str(first) != last else last
        return f"Sample {self.index} ({paths})"

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        """Put the sample's place and path in front of errors raised inside the block."""
        try:
            yield
        except SkferError as error:
            raise about([self], error) from error.__cause__
        except OSError as error:
            raise about([self], InputError(f"{error}. Make the file readable.")) from error

    @property
    def length(self) -> int | None:
        """The number of frames; None for a video, whose header cannot be trusted."""
        if isinstance(self._contents, Path):
            return None
        self._check_enough(len(self._contents))
        return len(self._contents)

    def frames(self, only: Container[int] | None = None) -> Iterator[np.ndarray]:
        """Yield the grey uint8 frames in order, or just those numbered in `only`."""
        for number, read in enumerate(self.readers()):
            if only is None or number in only:
                yield read()

    def readers(self) -> Iterator[Callable[[], np.ndarray]]:
        """Yield for each frame a function that reads it."""
        if isinstance(self._contents, Path):
            count = 0
            for count, frame in enumerate(read_video(self._contents), 1):
                _check_not_too_long(count)
                yield frame.grey
            self._check_enough(count)
        else:
            self._check_enough(len(self._contents))
            yield from (partial(self._read, frame) for frame in self._contents)

    def digest(self) -> str:
        """A hash of the content, whatever the files are called."""
        points = None if self.landmarks is None else read_landmarks(self.landmarks)
        if isinstance(self._contents, Path):
            return digest(points, file_digest(self._contents))
        return digest(points, *map(_hashable, self._contents))

    @cached_property
    def _contents(self) -> Path | list[Any]:
        """The video's path, or a list of frames."""
        source = self.source
        if isinstance(source, list | tuple | np.ndarray) and np.iterable(source):
            source = source[0] if len(source) == 1 and is_path(source[0]) else source
        if not is_path(source):
            frames = _listed_frames(source, self._forms)
        elif (path := existing(source)).is_dir():
            frames = frames_of_clip(path)
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            frames = [path]
        else:
            return path
        _check_not_too_long(len(frames))
        return frames

    @property
    def _forms(self) -> str:
        return f"{_CLIP_FORMS} {_STILL_FORMS}" if self.allow_still else _CLIP_FORMS

    def _check_enough(self, count: int) -> None:
        if count == 0:
            raise InputError(f"Found 0 frames. {self._forms}")
        if count == 1 and not self.allow_still:
            raise InputError(f"Found 1 frame, a single image. {_CLIP_FORMS} {NO_MOTION}")


def about(clips: Iterable[Clip], error: SkferError) -> SkferError:
    """The error with the name of its clip in front, or those of the first and last of several."""
    ends = {clip.index: clip.name for clip in clips}
    problem = error.problem or str(error)
    named = type(error)(f"{' to '.join(ends.values())}: {problem}")
    named.problem, named.samples = problem, tuple(ends)
    return named


def renamed(error: SkferError, clips: list[Clip]) -> SkferError:
    """The error of a step that was given only these clips, and so numbered them from 0."""
    return about([clips[number] for number in error.samples or [0]], error)


def as_samples(X: Any) -> Any:
    """Return `X` as something that an integer indexes by position.

    A table's one column holds the samples. Several hold their frames, the neutral one first.
    """
    names = [str(name).strip().lower() for name in getattr(X, "columns", ())]
    if names_clips(set(names)) and {"label", "subject"}.intersection(names):
        raise InputError("X is a whole manifest. Pass load_manifest(path).data, or its paths only.")
    if hasattr(X, "to_numpy"):
        X = X.to_numpy()
        if names:
            X = X[:, 0] if len(names) == 1 else X[:, _in_time_order(names)]
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix, which cannot hold frames. Give a list or an array.")
    if is_path(X) or isinstance(X, dict | set | bytes) or not np.iterable(X):
        raise InputError(
            f"X must be a sequence of samples; got {type(X).__name__}. Put a single sample in a "
            "list, and pass the `data` of a loaded dataset."
        )
    X = X if isinstance(X, np.ndarray) else list(X)
    if len(X) == 0:
        raise InputError("X has no samples. Give at least one.")
    return X


def names_clips(columns: set[str]) -> bool:
    return "path" in columns or {"neutral", "apex"} <= columns


def as_clips(X: Any, *, allow_still: bool = False) -> list[Clip]:
    """Wrap each sample. Missing files are reported now, not midway through a long run.

    With `allow_still`, a sample may also be an image path or a sequence of one frame.
    """
    sources = enumerate(as_samples(X))
    clips = [copy(item) if isinstance(item, Clip) else Clip(item, index) for index, item in sources]
    for clip in clips:
        clip.allow_still = allow_still
        with clip.named_errors():
            _ = clip.length
    return clips


def is_named_neutral(picture: Path) -> bool:
    return bool(_NEUTRAL_NAME.search(picture.stem))


def list_frames(folder: Path) -> list[Path]:
    """A folder's images in numeric order. One named as neutral leads, if no number places it."""
    frames = list_files(folder, IMAGE_SUFFIXES)
    return [frames[place] for place in _neutral_first([frame.stem for frame in frames])]


def _neutral_first(names: list[str]) -> list[int]:
    places = list(range(len(names)))
    neutral = [place for place in places if _NEUTRAL_NAME.search(names[place])]
    if len(neutral) != 1:
        return places
    moved = neutral + [place for place in places if place != neutral[0]]
    own, *theirs = (re.findall(r"\d+", names[place]) for place in moved)
    return moved if not own or own in theirs else places


def _in_time_order(columns: list[str]) -> list[int]:
    """The places of a table's columns of frames. Of a pair, either name is enough to tell."""
    is_apex = [bool(_APEX_NAME.search(name)) for name in columns]
    return [1, 0] if is_apex == [True, False] else _neutral_first(columns)


def frames_of_clip(folder: Path) -> list[Path]:
    if frames := list_frames(folder):
        return frames
    raise InputError(
        f"The folder {folder} has no images directly inside. If it holds videos or folders of "
        "frames, give each one by itself."
    )


def _listed_frames(source: Any, forms: str) -> list[Any]:
    if not hasattr(source, "__len__") or not np.iterable(source) or isinstance(source, dict | set):
        raise InputError(f"Got {source!r:.60}. {forms}")
    if isinstance(source, np.ndarray) and source.dtype.kind in "uifb":
        if source.ndim == 4 and source.shape[-1] == 2:
            raise InputError(
                "This is a flow. FaceCropper takes clips, and goes before OpticalFlow."
            )
        if source.ndim < 3 or (source.ndim == 3 and source.shape[-1] <= 4):
            raise InputError(f"An array of shape {source.shape} is at most one frame. {forms}")
    _check_not_too_long(len(source))
    frames = list(source)
    if isinstance(source, pd.Series):  # A table's row.
        frames = [frames[place] for place in _in_time_order(list(map(str, source.index)))]
    for path in filterfalse(os.path.exists, filter(is_path, frames)):
        existing(path)
    return frames


def _hashable(frame: Any) -> Any:
    if is_path(frame):
        return file_digest(frame)
    return as_pixels(frame)


def _check_not_too_long(count: int) -> None:
    if count > MAX_FRAMES:
        raise InputError(f"The clip is over the limit of {MAX_FRAMES:,} frames. Split it.")
