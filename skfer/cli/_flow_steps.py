"""The faces and flows of clips, a few at a time, so that memory does not grow with a clip."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from skfer._samples import announce, report_progress
from skfer.exceptions import SkferError
from skfer.faces import FaceCropper, mirrored, shared_mirroring
from skfer.flow import OpticalFlow
from skfer.io import Clip, renamed

_BYTES_AT_ONCE = 64 * 1024**2
_FLOW_BYTES_A_PIXEL = 8
NumberedFace = tuple[int, np.ndarray]


class Step(NamedTuple):
    """Two successive faces of a clip, and the flow between them."""

    clip: Clip
    numbers: tuple[int, int]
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
        faces = zip(clips, map(enumerate, cropper.transform(clips)), strict=True)
        yield clips[0], _steps(faces, optical_flow, count)


def _steps(
    faces: Iterable[tuple[Clip, Iterable[NumberedFace]]],
    optical_flow: OpticalFlow,
    count: int,
) -> Iterator[Step]:
    pairs = (
        (clip, (number, next_number), (face, next_face))
        for clip, own in faces
        for (number, face), (next_number, next_face) in pairwise(own)
    )
    done = 0
    while batch := list(islice(pairs, count)):
        try:
            with report_progress(lambda *_: None):
                flows = optical_flow.transform([np.stack(pair) for *_, pair in batch])
        except SkferError as error:
            raise renamed(error, [clip for clip, *_ in batch]) from error.__cause__
        yield from (Step(*item, flow) for item, (flow,) in zip(batch, flows, strict=True))
        done += len(batch)
        announce("Measuring flow", done, done + (len(batch) == count))


def _every_face(clip: Clip, cropper: FaceCropper) -> Iterator[NumberedFace]:
    """Numbered from the clip's start, so that a frame without the face leaves a gap."""
    with clip.named_errors():
        opened = cropper.open(clip)
        start = opened.start
        for number, pyramid, place in chain([start], opened.sightings()):
            mirroring = shared_mirroring(place.mirroring, start.place.mirroring)
            yield number - start.number, mirrored(place.crop(pyramid, cropper.size), mirroring)
