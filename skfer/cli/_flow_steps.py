"""The faces and flows of clips, a few at a time, so that memory does not grow with a clip."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

import numpy as np

from skfer._samples import announce, report_progress
from skfer.exceptions import NoFaceError, SkferError
from skfer.faces import FaceCropper
from skfer.flow import OpticalFlow
from skfer.io import Clip, WithLandmarks, renamed

_BYTES_AT_ONCE = 64 * 1024**2
_FLOW_BYTES_A_PIXEL = 8
_LEAD_IN = 4  # Frames that a run repeats, so that it has caught up with the head where it starts.


class Step(NamedTuple):
    """Two successive faces of a clip, and the flow between them."""

    clip: Clip
    faces: tuple[np.ndarray, np.ndarray]
    flow: np.ndarray


def step_streams(
    clips: list[Clip], cropper: FaceCropper, optical_flow: OpticalFlow
) -> Iterator[tuple[Clip, Iterator[Step]]]:
    """Yield streams of steps, each with its first clip: one a clip if every frame is wanted."""
    count = max(_BYTES_AT_ONCE // (_FLOW_BYTES_A_PIXEL * cropper.size**2), 1)
    if cropper.frames == "all":
        for clip in clips:
            yield clip, _steps([(clip, _every_face(clip, cropper))], optical_flow, count)
    else:
        faces = zip(clips, cropper.transform(clips), strict=True)
        yield clips[0], _steps(faces, optical_flow, count)


def _steps(
    faces: Iterable[tuple[Clip, Iterable[np.ndarray]]], optical_flow: OpticalFlow, count: int
) -> Iterator[Step]:
    pairs = ((clip, pair) for clip, own in faces for pair in pairwise(own))
    done = 0
    while batch := list(islice(pairs, count)):
        try:
            with report_progress(lambda *_: None):
                flows = optical_flow.transform([np.stack(pair) for _, pair in batch])
        except SkferError as error:
            raise renamed(error, [clip for clip, _ in batch]) from error.__cause__
        yield from (Step(*item, flow) for item, (flow,) in zip(batch, flows, strict=True))
        done += len(batch)
        announce("Measuring flow", done, done + (len(batch) == count))


def _every_face(clip: Clip, cropper: FaceCropper) -> Iterator[np.ndarray]:
    with clip.named_errors():
        is_long = any(islice(clip.readers(), _BYTES_AT_ONCE // cropper.size**2, None))
    if not is_long:
        yield from cropper.transform([clip])[0]
        return
    with clip.named_errors():
        yield from _faces_in_runs(clip, cropper)


def _faces_in_runs(clip: Clip, cropper: FaceCropper) -> Iterator[np.ndarray]:
    """Crop runs of frames that each begin with the first, so that all are aligned to one face."""
    frames: Iterator[tuple[int, np.ndarray]] = enumerate(clip.frames())
    if clip.length is None and clip.landmarks is None:  # A video may open on black.
        frames = dropwhile(lambda item: not cropper.has_face([[item[1]] * 2])[0], frames)
    if (first := next(frames, None)) is None:
        raise NoFaceError("No face was found in any frame. Leave the clip out.")
    count = max(_BYTES_AT_ONCE // max(first[1].size, cropper.size**2), _LEAD_IN)
    lead_in: list[tuple[int, np.ndarray]] = []
    while run := list(islice(frames, count)):
        faces = _crop_run([first, *lead_in, *run], clip, cropper)
        yield from faces[1 + len(lead_in) :] if lead_in else faces
        lead_in = run[-_LEAD_IN:]


def _crop_run(run: list[tuple[int, np.ndarray]], clip: Clip, cropper: FaceCropper) -> np.ndarray:
    numbers, frames = zip(*run, strict=True)
    sample = frames if clip.landmarks is None else WithLandmarks(frames, clip.landmarks)
    try:
        return cropper.transform([sample])[0]
    except SkferError as error:  # It has numbered the frames of the run, not of the clip.
        message = str(error).removeprefix("Sample 0: ")
        message = re.sub(r"(?<=[Ff]rame )\d+", lambda place: str(numbers[int(place[0])]), message)
        raise type(error)(message) from error.__cause__
