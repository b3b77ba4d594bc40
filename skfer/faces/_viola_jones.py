"""Viola-Jones detection from large faces to small, so that the search can stop at the first."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from skfer.faces._align import LEAST_CORRELATION, align_face, clip_to_face
from skfer.faces._geometry import (
    Pyramid,
    center_of,
    from_pixels,
    gap,
    overlap,
    side_of,
    square_pose,
)
from skfer.faces._mesh import Face, fit_mesh
from skfer.faces._networks import NEAR_DETECTOR
from skfer.faces._proposals import propose

_SMALLEST_SIDE = 22
_SMALLEST_SHARE = 1 / 60  # Of the frame's mean side.
_OVERHANG = 0.15  # Share of a window that may lie past the frame's edge.
_STEP = 1.2  # From one window size to the next.
_TILT = math.radians(20)
_SHALLOW_STAGES = 17  # Of the cascade's 25.
_BOX_DROP = 0.04  # The cascade's box ends above the chin.
# The first windows to answer are larger than the aligned crop.
_WINDOW_TO_FACE = square_pose(0.5, 0.5 + _BOX_DROP, 0.82)

# On linear tones the cascade misses dark faces against a bright wall.
_TONES = np.rint(255 * np.log1p(np.arange(256) / 30) / np.log1p(255 / 30)).astype(np.uint8)
_NO_CIRCLES = np.empty((0, 3))

_CLEAR_CORRELATION = 0.65  # With the mean face. Patterns that are not faces stay near 0.6 or below.
_PATIENCE = 1.6  # By how much the window shrinks before the mesh is asked about a doubtful hit.
_SURROUNDINGS = square_pose(0.5, 0.5, 2.5)
_AGREEMENT = 0.06  # Of a face's width. A mesh and a right alignment of a London face are closer.


class _DoubtfulHit(NamedTuple):
    """A window that passed, but is not clearly like the mean face."""

    window: float
    pose: np.ndarray
    correlation: float


def cascade_faces(
    pyramid: Pyramid,
    *,
    largest: bool = False,
    smallest: float = 0,
    known: Sequence[np.ndarray] = (),
) -> list[np.ndarray]:
    """Return the aligned poses of the faces, largest first. The mesh settles every doubt.

    With `largest` the search ends as soon as the first of them is known. Faces that are `known`, or
    under `smallest` pixels wide, are passed over.
    """
    height, width = pyramid.shape
    least = max(_SMALLEST_SIDE, math.sqrt(height * width) * _SMALLEST_SHARE, smallest)
    side = min(height, width) * 1.25
    faces = list(known)
    doubts: list[_DoubtfulHit] = []

    def is_new(pose: np.ndarray) -> bool:
        return not any(overlap(pose, face) for face in faces)

    tilt = _TILT
    while side >= least:
        # A face answers to several sizes, so the tilts take turns.
        tilt = -tilt
        rolls = (0.0,) if largest and faces else (0.0, tilt)
        for hit in (hit for roll in rolls for hit in _hits(pyramid, side, roll, faces)):
            if is_new(hit):
                face, correlation = align_face(pyramid, hit)
                if correlation < max(_correlation_needed(pyramid, face), _CLEAR_CORRELATION):
                    doubts.append(_DoubtfulHit(side, face, correlation))
                elif is_new(face):
                    faces.append(face)
        side /= _STEP
        if largest and faces:  # Scan on down to this size, in case a larger face is shy.
            least = max(least, *map(side_of, faces))
        # The mesh is slow, and a smaller window often settles the doubt for free.
        while doubts and (side < least or doubts[0].window > side * _PATIENCE):
            alike = [doubt for doubt in doubts if overlap(doubt.pose, doubts[0].pose)]
            doubts = [doubt for doubt in doubts if not overlap(doubt.pose, alike[0].pose)]
            _, pose, correlation = max(alike, key=lambda doubt: doubt.correlation)
            meshed = _second_opinion(pyramid, pose) if is_new(pose) else None
            if meshed and meshed.is_clear and is_new(meshed.pose):
                is_right = _agrees(pose, correlation, meshed)
                faces.append(pose if is_right else aligned_pose(pyramid, meshed))
    # An alignment that shrinks well below the least window has matched a speck.
    large_enough = (face for face in faces[len(known) :] if side_of(face) > 0.85 * _SMALLEST_SIDE)
    return sorted(large_enough, key=side_of, reverse=True)


def first_clear_face(pyramid: Pyramid, smallest: float) -> np.ndarray | None:
    """The aligned pose of the first upright face that is beyond doubt, from large ones down."""
    side = float(min(pyramid.shape))
    while side >= max(smallest, _SMALLEST_SIDE):
        for hit in islice(_hits(pyramid, side, 0.0, []), 1):
            face, correlation = align_face(pyramid, hit)
            if correlation >= _CLEAR_CORRELATION:
                return face
        side /= _STEP
    return None


def _second_opinion(pyramid: Pyramid, pose: np.ndarray) -> Face | None:
    """The face around a doubtful pose. Started there, the mesh could settle on a part of it."""
    squares = propose(NEAR_DETECTOR, pyramid, pose @ _SURROUNDINGS)
    return fit_mesh(pyramid, squares[0]) if squares else None


def aligned_pose(pyramid: Pyramid, face: Face) -> np.ndarray:
    """The flat crop of a face that the mesh found: aligned like any other, unless that strays."""
    pose, correlation = align_face(pyramid, face.pose)
    return pose if _agrees(pose, correlation, face) else face.pose


def _agrees(pose: np.ndarray, correlation: float, face: Face) -> bool:
    return correlation >= LEAST_CORRELATION and gap(pose, face.pose) < _AGREEMENT * side_of(
        face.pose
    )


def _correlation_needed(pyramid: Pyramid, pose: np.ndarray) -> float:
    """The smaller the window, the more of them there are to pass by chance."""
    return 0.43 + 0.135 * math.log(max(min(pyramid.shape) / side_of(pose), 2.5))


def _hits(
    pyramid: Pyramid, side: float, roll: float, known: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """Yield the poses of the frame's windows of one size and roll that pass, the surest first."""
    height, width = pyramid.shape
    middle = (width - 1) / 2, (height - 1) / 2
    reach = [max((length - side) / 2 + _OVERHANG * side, 0) for length in (width, height)]
    taken = [(*center_of(face), 0.6 * side_of(face)) for face in known]
    # Large windows are few, so a hard face can be let through early and judged by its correlation.
    depth = _SHALLOW_STAGES if side > min(height, width) / 4 else None
    for x, y, _ in _scan(pyramid, middle, reach, side, roll, 2, taken, depth):
        yield square_pose(x, y, side, roll) @ _WINDOW_TO_FACE


def upright_box(pyramid: Pyramid, face: np.ndarray) -> np.ndarray:
    """The cascade's own box around a face: the mean of the windows that pass in a dense scan."""
    near, size, middle = square_pose(*center_of(face), side_of(face)), 32, [31.5, 31.5]
    view = near @ square_pose(0.5, 0.5, 2)
    patch = Pyramid(clip_to_face(pyramid.sample(view, 2 * size), size))
    hits = [
        (x, y, side)
        for side in size * 1.1 ** np.arange(-3, 5)
        for x, y, _ in _scan(patch, middle, [size / 5] * 2, side, 0.0, 1, [])
    ]
    if not hits:
        return near
    x, y, side = np.mean(hits, axis=0)
    return view @ from_pixels(2 * size) @ square_pose(x, y + _BOX_DROP * side, side)


def _scan(
    pyramid: Pyramid,
    center: Sequence[float],
    reach: Sequence[float],
    side: float,
    roll: float,
    stride: int,
    taken: list[tuple[float, float, float]],
    depth: int | None = None,
) -> list[tuple[float, float, float]]:
    from skfer.faces import _cascade

    image, shrink = pyramid.nearest_level(side / _cascade.WINDOW)
    if min(image.shape) < 2:
        return []
    lengths = [length / shrink for length in (*center, *reach, side)]
    circles = np.array(taken) / shrink if taken else _NO_CIRCLES
    *stumps, stages = _cascade.load_cascade()
    found = _cascade.scan(image, *lengths, roll, stride, circles, _TONES, *stumps, stages[:depth])
    hits = [(x * shrink, y * shrink, margin) for x, y, margin in found.tolist()]
    return sorted(hits, key=lambda hit: -hit[2])
