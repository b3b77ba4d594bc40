"""Viola-Jones detection from large faces to small, so that the search can stop at the first."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skfer.faces._align import LEAST_LIKENESS, align_face, clip_to_face
from skfer.faces._geometry import Pyramid, center_of, from_pixels, overlap, side_of, square_pose

_SMALLEST_SIDE = 22
_SMALLEST_SHARE = 1 / 60  # Of the frame's mean side.
_OVERHANG = 0.15  # Share of a window that may lie past the frame's edge.
_TILT = math.radians(20)
_SHALLOW_STAGES = 17  # Of the cascade's 25.
_BOX_DROP = 0.04  # The cascade's box ends above the chin.
# The first windows to answer are larger than the aligned crop.
_WINDOW_TO_FACE = square_pose(0.5, 0.5 + _BOX_DROP, 0.82)
_BOX_TO_FACE = square_pose(0.5, 0.5, 0.9)

# On linear tones the cascade misses dark faces against a bright wall.
_TONES = np.rint(255 * np.log1p(np.arange(256) / 30) / np.log1p(255 / 30)).astype(np.uint8)
_NO_CIRCLES = np.empty((0, 3))

_CLEAR_LIKENESS = 0.65  # With the mean face. Patterns that are not faces stay near 0.6 or below.
_VOTE_WORTH = 1 / 150  # In likeness.
_PATIENCE = 1.6  # By how much the window shrinks before a doubtful hit is put to the vote.


class _Doubt(NamedTuple):
    """A hit that is not clearly like the mean face."""

    window: float
    hit: np.ndarray
    face: np.ndarray
    likeness: float


def find_faces(
    pyramid: Pyramid,
    *,
    largest: bool = False,
    sides: tuple[float, float] = (0, math.inf),
    thorough: bool = False,
    known: Sequence[np.ndarray] = (),
) -> list[np.ndarray]:
    """Return the aligned poses of the faces, largest first.

    With `largest` the search ends as soon as the first of them is known. `sides` bounds the sizes
    that are looked for. A `thorough` search tries eight times as many windows. Faces that are
    `known` are passed over.
    """
    height, width = pyramid.shape
    least = max(_SMALLEST_SIDE, math.sqrt(height * width) * _SMALLEST_SHARE, sides[0])
    side = min(min(height, width) * 1.25, sides[1])
    step, stride = (1.1, 1) if thorough else (1.2, 2)
    faces = list(known)
    doubts: list[_Doubt] = []

    def is_new(pose: np.ndarray) -> bool:
        return not any(overlap(pose, face) for face in faces)

    tilt = _TILT
    while side >= least:
        # A face answers to several sizes, so the tilts take turns.
        tilt = -tilt
        rolls = (0.0,) if largest and faces else (0.0, tilt)
        for hit in (hit for roll in rolls for hit in _hits(pyramid, side, roll, stride, faces)):
            if is_new(hit):
                face, likeness = align_face(pyramid, hit)
                if likeness < max(_evidence_needed(pyramid, face), _CLEAR_LIKENESS):
                    doubts.append(_Doubt(side, hit, face, likeness))
                elif is_new(face):
                    faces.append(face)
        side /= step
        if largest and faces:  # Scan on down to this size, in case a larger face is shy.
            least = max(least, *map(side_of, faces))
        # A vote is slow, and a smaller window often settles the doubt for free.
        while doubts and (side < least or doubts[0].window > side * _PATIENCE):
            alike = [doubt for doubt in doubts if overlap(doubt.hit, doubts[0].hit)]
            doubts = [doubt for doubt in doubts if not overlap(doubt.hit, alike[0].hit)]
            if is_new(alike[0].hit) and (voted := _by_vote(pyramid, alike)) is not None:
                faces.append(voted)
    # An alignment that shrinks well below the least window has matched a speck.
    large_enough = (face for face in faces[len(known) :] if side_of(face) > 0.85 * _SMALLEST_SIDE)
    return sorted(large_enough, key=side_of, reverse=True)


def upright_box(pyramid: Pyramid, face: np.ndarray) -> np.ndarray:
    """The cascade's own box around a face that was found, as the pose of an unaligned crop."""
    x, y = center_of(face)
    return _vote(pyramid, square_pose(x, y, side_of(face)))[0]


def _evidence_needed(pyramid: Pyramid, pose: np.ndarray) -> float:
    """The smaller the window, the more of them there are to pass by chance."""
    return 0.43 + 0.135 * math.log(max(min(pyramid.shape) / side_of(pose), 2.5))


def _by_vote(pyramid: Pyramid, doubts: list[_Doubt]) -> np.ndarray | None:
    """Accept a face that is unlike the mean one if enough of the cascade's windows agree."""
    *_, face, likeness = max(doubts, key=lambda doubt: doubt.likeness)
    box, votes = _vote(pyramid, np.mean([doubt.hit for doubt in doubts], axis=0))
    box = box @ _BOX_TO_FACE
    if 0 < votes < 20:  # The first vote may have caught only the edge of the face.
        box, votes = _vote(pyramid, box)
        box = box @ _BOX_TO_FACE
    if votes < 6:
        return None
    face, likeness = max((face, likeness), align_face(pyramid, box), key=lambda fit: fit[1])
    if max(likeness, LEAST_LIKENESS) + votes * _VOTE_WORTH < _evidence_needed(pyramid, face):
        return None
    return face if likeness >= LEAST_LIKENESS else box


def _hits(
    pyramid: Pyramid, side: float, roll: float, stride: int, known: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """Yield the poses of the frame's windows of one size and roll that pass, the surest first."""
    height, width = pyramid.shape
    middle = (width - 1) / 2, (height - 1) / 2
    reach = [max((length - side) / 2 + _OVERHANG * side, 0) for length in (width, height)]
    taken = [(*center_of(face), 0.6 * side_of(face)) for face in known]
    # Large windows are few, so a hard face can be let through early and judged by its likeness.
    depth = _SHALLOW_STAGES if side > min(height, width) / 4 and stride > 1 else None
    for x, y, _ in _scan(pyramid, middle, reach, side, roll, stride, taken, depth):
        yield square_pose(x, y, side, roll) @ _WINDOW_TO_FACE


def _vote(pyramid: Pyramid, near: np.ndarray) -> tuple[np.ndarray, int]:
    """Scan densely around a pose; return the mean of the windows that pass, and their number."""
    size, middle = 32, [31.5, 31.5]
    view = near @ square_pose(0.5, 0.5, 2)
    patch = Pyramid(clip_to_face(pyramid.sample(view, 2 * size), size))
    hits = [
        (x, y, side)
        for side in size * 1.1 ** np.arange(-3, 5)
        for x, y, _ in _scan(patch, middle, [size / 5] * 2, side, 0.0, 1, [])
    ]
    if not hits:
        return near, 0
    x, y, side = np.mean(hits, axis=0)
    return view @ from_pixels(2 * size) @ square_pose(x, y + _BOX_DROP * side, side), len(hits)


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
