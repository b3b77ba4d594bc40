"""Searching a frame for faces. Detectors propose places, and the mesh decides."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from skfer._opencv import serial_opencv
from skfer.faces._geometry import Pyramid, gap, overlap, room_beside, side_of, square_pose
from skfer.faces._mesh import Face, fit_mesh
from skfer.faces._networks import FAR_DETECTOR, NEAR_DETECTOR
from skfer.faces._proposals import propose, tiles, whole_frame
from skfer.faces._viola_jones import cascade_faces, first_clear_face
from skfer.io import read_frame

# Proposes squares, given the least width that is wanted and the places that are settled.
Sweep = Callable[[Pyramid, float, list[np.ndarray]], Iterable[np.ndarray]]
_MARGIN = 1.3  # Around the frame, for a face that fills it.
_FAR_REACH = 1 / 16  # The smallest share of its view in which the far detector is reliable.
_SMALLEST_FACE, _MOST_ZOOM = 24, 8
_CROP_TO_SQUARE = square_pose(0.5, 0.53, 0.99)  # The mesh's, at the median of the London faces.
_HEAD_WIDTH = 1.3  # In face widths: the room that a larger face would need, with its head.


def near(pyramid: Pyramid, smallest: float, settled: list[np.ndarray]) -> list[np.ndarray]:
    """Large faces, turned, covered or sideways."""
    return propose(NEAR_DETECTOR, pyramid, whole_frame(pyramid))


def far(pyramid: Pyramid, smallest: float, settled: list[np.ndarray]) -> list[np.ndarray]:
    """Roughly upright faces, from a twelfth of the frame to all of it."""
    return propose(FAR_DETECTOR, pyramid, whole_frame(pyramid, _MARGIN))


def frontal(pyramid: Pyramid, smallest: float, settled: list[np.ndarray]) -> list[np.ndarray]:
    """Frontal faces of any size."""
    return cascade_faces(pyramid, smallest=smallest, known=settled)


def _rotated(pyramid: Pyramid, smallest: float, settled: list[np.ndarray]) -> Iterator[np.ndarray]:
    """For a camera that was not upright, and left no rotation tag. Then no face is settled yet."""
    for quarters in () if settled else (2, 1, 3):
        detector = NEAR_DETECTOR if quarters == 2 else FAR_DETECTOR
        yield from propose(detector, pyramid, whole_frame(pyramid, _MARGIN, quarters * math.pi / 2))


def _tiled(pyramid: Pyramid, smallest: float, settled: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Small faces that are not frontal."""
    whole = _MARGIN * max(pyramid.shape)
    finest = max(max(smallest, _SMALLEST_FACE) / _FAR_REACH, whole / _MOST_ZOOM)
    # Tiles overlap by a quarter, so each size serves faces over a range of four to one.
    for side in (4 * finest, finest):
        for tile in tiles(pyramid, side) if side < whole else ():
            yield from propose(FAR_DETECTOR, pyramid, tile)


QUICK_SWEEPS: tuple[Sweep, ...] = near, far, frontal
EVERY_SWEEP: tuple[Sweep, ...] = *QUICK_SWEEPS, _rotated, _tiled


def search(
    pyramid: Pyramid,
    sweeps: Sequence[Sweep] = EVERY_SWEEP,
    *,
    largest: bool = False,
    smallest: float = 0,
    known: Sequence[np.ndarray] = (),
) -> list[Face]:
    """The faces, largest first, but for those at the `known` poses.

    The sweeps go from large faces to small, so for the `largest` the first clear face ends them.
    """
    if largest and (portrait := _portrait(pyramid)):
        return [portrait]
    faces: list[Face] = []

    def settled() -> list[np.ndarray]:
        return [*known, *(face.square for face in faces if face.is_clear)]

    for sweep in sweeps:
        for square in sweep(pyramid, smallest, settled()):
            if side_of(square) < smallest or any(overlap(square, one) for one in settled()):
                continue
            face = fit_mesh(pyramid, square)
            if face and not any(overlap(face.square, one) for one in settled()):
                twins = [one for one in faces if overlap(face.square, one.square)]
                faces = [one for one in faces if one not in twins]
                faces.append(max([face, *twins], key=lambda one: one.presence))
        if largest and any(face.is_clear for face in faces):
            break
    return sorted(faces, key=lambda face: -side_of(face.square))


def _portrait(pyramid: Pyramid) -> Face | None:
    """A frontal face that leaves no room for a larger one. The cascade finds that soonest."""
    least = max(pyramid.shape) / (2 * _HEAD_WIDTH + 1)
    pose = first_clear_face(pyramid, least)
    if pose is None or room_beside(pose, pyramid.shape) > _HEAD_WIDTH:
        return None
    face = fit_mesh(pyramid, pose @ _CROP_TO_SQUARE)
    return face if face and face.is_clear else None


def refined(pyramid: Pyramid, face: Face) -> Face:
    """A closer fit of a turned face, whose mesh depends on where it starts.

    The far detector's box is the start that the crop is defined by.
    """
    starts = (one for one in far(pyramid, 0, []) if gap(one, face.square) < side_of(one) / 2)
    return fit_mesh(pyramid, next(starts, face.square), least_passes=2) or face


def find_faces(frame: Any) -> list[Face]:
    """Find every face in an image path or array, largest first.

    Faces may be from 24 pixels wide to as large as the frame, and turned, tilted, sideways or
    partly covered.

    References
    ----------
    Kartynnik, Ablavatski, Grishchenko and Grundmann (2019). "Real-time Facial Surface Geometry from
    Monocular Video on Mobile GPUs". arXiv:1907.06724.

    Bazarevsky, Kartynnik, Vakunov, Raveendran and Grundmann (2019). "BlazeFace: Sub-millisecond
    Neural Face Detection on Mobile GPUs". arXiv:1907.05047.

    Examples
    --------
    >>> from skfer.datasets.synthetic import HeadPose, draw_face
    >>> (face,) = find_faces(draw_face().render(pose=HeadPose(roll=30)).frame)
    >>> face.landmarks.shape, round(face.roll, -1)
    ((468, 3), 30.0)
    """
    with serial_opencv():
        return search(Pyramid(read_frame(frame)))
