"""Every kind of `detector`, behind one interface."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from skfer._opencv import serial_opencv
from skfer.exceptions import SkferError
from skfer.faces._align import LEAST_CORRELATION, align_face
from skfer.faces._followers import BoxFollower, Follower, FrameFollower
from skfer.faces._geometry import Pyramid, center_of, side_of, square_pose
from skfer.faces._landmarks import landmark_poses, mesh_poses
from skfer.faces._mesh import Face, fit_mesh
from skfer.faces._mesh_follower import MeshFollower
from skfer.faces._search import EVERY_SWEEP, QUICK_SWEEPS, frontal, near, refined, search
from skfer.faces._unwrap import mirroring_at
from skfer.faces._viola_jones import aligned_pose, cascade_faces, upright_box
from skfer.faces._yunet import yunet_boxes
from skfer.io import is_path, read_frame

_SMALLEST_OTHER = 1 / 4  # Of the chosen face's width. Smaller ones are part of the background.


class Detector(ABC):
    """Finds the face that a clip starts with, and says how it is to be followed."""

    can_miss = True

    def __init__(self, align: bool = True) -> None:
        self.align = align

    @abstractmethod
    def begin(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Follower | None:
        """Start on the face with `rank` larger ones. A `quick` search leaves out rare cases."""

    def begin_at(self, pyramid: Pyramid, landmarks: np.ndarray) -> Follower:
        """Start on the face that 68 landmarks mark."""
        return BoxFollower(pyramid, landmark_poses(landmarks, pyramid.shape)[0], self.candidates)

    def candidates(self, pyramid: Pyramid, last: np.ndarray) -> Iterator[np.ndarray]:
        """The aligned poses of the faces that could be the one that was last at a pose."""
        known = []
        if nearby := fit_mesh(pyramid, last):
            known.append(nearby.square)
            yield self._pose_of(pyramid, nearby)
        for face in search(pyramid, QUICK_SWEEPS, smallest=side_of(last) / 2, known=known):
            yield self._pose_of(pyramid, face)

    def count(self, pyramid: Pyramid, found: np.ndarray) -> int:
        """How many faces there are to choose from, given the pose of one."""
        smallest = _SMALLEST_OTHER * side_of(found)
        return 1 + len(search(pyramid, (near, frontal), smallest=smallest, known=[found]))

    def _pose_of(self, pyramid: Pyramid, face: Face) -> np.ndarray:
        return aligned_pose(pyramid, face)


class MeshDetector(Detector):
    def begin(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Follower | None:
        face = ranked_face(pyramid, rank, quick)
        return self.begin_with(pyramid, face) if face else None

    def begin_at(self, pyramid: Pyramid, landmarks: np.ndarray) -> Follower:
        face = fit_mesh(pyramid, landmark_poses(landmarks, pyramid.shape)[0])
        return self.begin_with(pyramid, face) if face else super().begin_at(pyramid, landmarks)

    def begin_with(self, pyramid: Pyramid, face: Face) -> Follower:
        if not self.align:
            box = square_pose(*center_of(face.pose), side_of(face.pose))
            return BoxFollower(pyramid, box, self.candidates)
        face = refined(pyramid, face) if mirroring_at(face.yaw) else face
        return MeshFollower(pyramid, face, self.candidates)

    def _pose_of(self, pyramid: Pyramid, face: Face) -> np.ndarray:
        return face.pose


class LandmarkDetector(MeshDetector):
    """Crops to the box of a face's landmarks: those that came with the clip, or the mesh's."""

    def begin_at(self, pyramid: Pyramid, landmarks: np.ndarray) -> Follower:
        pose, box = landmark_poses(landmarks, pyramid.shape)
        return BoxFollower(pyramid, pose, self.candidates, box)

    def begin_with(self, pyramid: Pyramid, face: Face) -> Follower:
        pose, box = mesh_poses(face)
        return BoxFollower(pyramid, pose, self.candidates, box)


class ViolaJones(Detector):
    def begin(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Follower | None:
        if (pose := self.locate(pyramid, rank, quick)) is None:
            return None
        pose = pose if self.align else upright_box(pyramid, pose)
        return BoxFollower(pyramid, pose, self.candidates)

    def locate(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> np.ndarray | None:
        if poses := cascade_faces(pyramid, largest=not rank)[rank:]:
            return poses[0]
        face = ranked_face(pyramid, rank, quick)
        return None if face is None else aligned_pose(pyramid, face)


class BoxDetector(Detector):
    """Wraps a function from a grey frame to boxes `(x, y, width, height)`."""

    def __init__(self, find_boxes: Callable[[np.ndarray], Any], align: bool) -> None:
        super().__init__(align)
        self._find_boxes = find_boxes

    def begin(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Follower | None:
        if not (poses := sorted(self._poses(pyramid), key=side_of, reverse=True)[rank:]):
            return None
        pose = _aligned(pyramid, poses[0]) if self.align else poses[0]
        return BoxFollower(pyramid, pose, self.candidates)

    def candidates(self, pyramid: Pyramid, last: np.ndarray) -> Iterator[np.ndarray]:
        yield from (_aligned(pyramid, pose) for pose in self._poses(pyramid))

    def count(self, pyramid: Pyramid, found: np.ndarray) -> int:
        return len(self._poses(pyramid))

    def _poses(self, pyramid: Pyramid) -> list[np.ndarray]:
        found = self._find_boxes(pyramid.frame.copy())
        try:
            boxes = np.atleast_2d(np.asarray([] if found is None else found, float))
        except (TypeError, ValueError):
            boxes = np.full((1, 4), np.nan)
        if not boxes.size:
            return []
        if boxes.shape[1:] != (4,) or not np.isfinite(boxes).all() or boxes[:, 2:].min() < 2:
            raise SkferError(
                f"The detector must return pixel boxes (x, y, width, height); got {found!r:.80}."
            )
        return [
            square_pose(x + (width - 1) / 2, y + (height - 1) / 2, math.sqrt(width * height))
            for x, y, width, height in boxes
        ]


class WholeFrame(Detector):
    """For frames that are cropped already."""

    can_miss = False

    def begin(self, pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Follower | None:
        return None if rank else FrameFollower(pyramid)

    def begin_at(self, pyramid: Pyramid, landmarks: np.ndarray) -> Follower:
        return FrameFollower(pyramid)

    def count(self, pyramid: Pyramid, found: np.ndarray) -> int:
        return 1


BUILT_IN_DETECTORS: dict[str | None, Callable[[bool], Detector]] = {
    "mesh": MeshDetector,
    "viola-jones": ViolaJones,
    "landmarks": LandmarkDetector,
    None: WholeFrame,
}


def resolve_detector(detector: Any, align: bool = True) -> Detector:
    if callable(detector):
        return BoxDetector(detector, align)
    if (detector is None or is_path(detector)) and detector in BUILT_IN_DETECTORS:
        return BUILT_IN_DETECTORS[detector](align)
    if is_path(detector) and Path(detector).is_file():
        return BoxDetector(partial(yunet_boxes, Path(detector)), align)
    raise SkferError(
        "detector must be 'mesh', 'viola-jones', 'landmarks', None, a function, or a YuNet .onnx "
        f"file; got {detector!r}."
    )


def ranked_face(pyramid: Pyramid, rank: int = 0, quick: bool = False) -> Face | None:
    """The face with `rank` larger ones."""
    faces = search(pyramid, QUICK_SWEEPS if quick else EVERY_SWEEP, largest=not rank)
    return faces[rank] if rank < len(faces) else None


def locate_face(frame: Any) -> np.ndarray | None:
    """Find the flat, aligned crop of the largest face in an image path or array.

    Returns
    -------
    ndarray of shape (2, 3), or None
        The matrix from the unit square of the crop to the frame's pixels. The pupils are near
        (0.315, 0.35) and (0.685, 0.35) of that square.
    """
    with serial_opencv():
        pose = ViolaJones().locate(Pyramid(read_frame(frame)))
    return None if pose is None else pose[:2]


def _aligned(pyramid: Pyramid, pose: np.ndarray) -> np.ndarray:
    face, correlation = align_face(pyramid, pose)
    return face if correlation >= LEAST_CORRELATION else pose
