"""The three kinds of `detector`, behind one interface."""

import math
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skfer._opencv import contrib
from skfer.exceptions import SkferError
from skfer.faces._align import LEAST_LIKENESS, align_face
from skfer.faces._geometry import Pyramid, box_pose, side_of, square_pose
from skfer.faces._viola_jones import find_faces, upright_box
from skfer.io import read_frame
from skfer.io._frames import is_path

BUILT_IN_DETECTORS = ("viola-jones", "landmarks")
_YUNET_SIDES = (320, 960, 2880)
_LIFT_SHADOWS = (255 * np.tanh(np.arange(256) / 100)).astype(np.uint8)
_local = threading.local()


class ViolaJones:
    def largest(self, pyramid: Pyramid, align: bool) -> np.ndarray | None:
        """The pose of the largest face."""
        faces = find_faces(pyramid, largest=True)
        if not faces:  # Look harder: the face may be in shadow, or have fallen between windows.
            brightened = Pyramid(cv2.LUT(pyramid.frame, _LIFT_SHADOWS))
            sides = min(pyramid.shape) / 8, math.inf
            faces = find_faces(brightened, largest=True, sides=sides, thorough=True)
        if not faces:
            faces = _sideways_faces(pyramid.frame)
            return faces[0] if faces else None
        return faces[0] if align else upright_box(pyramid, faces[0])

    def like(self, pyramid: Pyramid, side: float) -> list[np.ndarray]:
        """The aligned poses of the faces that could be one of this size."""
        return find_faces(pyramid, sides=(side / 2, side * 2.5))


class BoxDetector:
    """Wraps a function from a grey frame to boxes `(x, y, width, height)`."""

    def __init__(self, find_boxes: Callable[[np.ndarray], Any]) -> None:
        self._find_boxes = find_boxes

    def largest(self, pyramid: Pyramid, align: bool) -> np.ndarray | None:
        pose = max(self._poses(pyramid), key=side_of, default=None)
        return _aligned(pyramid, pose) if align and pose is not None else pose

    def like(self, pyramid: Pyramid, side: float) -> list[np.ndarray]:
        return [_aligned(pyramid, pose) for pose in self._poses(pyramid)]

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


Detector = ViolaJones | BoxDetector


def resolve_detector(detector: Any) -> Detector | None:
    if detector is None:
        return None
    if callable(detector):
        return BoxDetector(detector)
    if is_path(detector) and detector in BUILT_IN_DETECTORS:
        return ViolaJones()
    if is_path(detector) and Path(detector).is_file():
        return BoxDetector(lambda frame: _yunet_boxes(Path(detector), frame))
    raise SkferError(
        "detector must be 'viola-jones', 'landmarks', None, a function, or a YuNet .onnx file; "
        f"got {detector!r}."
    )


def first_pose(detector: Detector | None, pyramid: Pyramid, align: bool) -> np.ndarray | None:
    """Where to crop a clip's first frame."""
    height, width = pyramid.shape
    return detector.largest(pyramid, align) if detector else box_pose(0, 0, width, height)


def locate_face(frame: Any) -> np.ndarray | None:
    """Find the largest face in an image path or array.

    Returns
    -------
    ndarray of shape (2, 3), or None
        The matrix from the unit square of the aligned crop to the frame's pixels. The pupils are
        near (0.315, 0.35) and (0.685, 0.35) of that square.
    """
    pose = ViolaJones().largest(Pyramid(read_frame(frame)), align=True)
    return None if pose is None else pose[:2]


def _sideways_faces(frame: np.ndarray) -> list[np.ndarray]:
    """Large, clear faces from a camera that lay on its side and left no rotation tag."""
    height, width = frame.shape
    to_frame = {
        1: [[0, -1, width - 1], [1, 0, 0], [0, 0, 1]],
        3: [[0, 1, 0], [-1, 0, height - 1], [0, 0, 1]],
    }
    faces = []
    for quarters, matrix in to_frame.items():
        turned = Pyramid(np.rot90(frame, quarters))
        found = find_faces(turned, largest=True, sides=(min(height, width) / 4, math.inf))
        faces += [matrix @ face for face in found if align_face(turned, face)[1] > 0.6]
    return faces


def _aligned(pyramid: Pyramid, pose: np.ndarray) -> np.ndarray:
    face, likeness = align_face(pyramid, pose)
    return face if likeness >= LEAST_LIKENESS else pose


def _yunet_boxes(path: Path, frame: np.ndarray) -> np.ndarray:
    """Look for large faces in a small copy of the frame, and go finer only if there are none."""
    identity = path, path.stat().st_mtime_ns
    try:
        if getattr(_local, "identity", None) != identity:
            _local.network = contrib("FaceDetectorYN").create(str(path), "", (320, 320), 0.7)
            _local.identity = identity
        for longest in _YUNET_SIDES:
            scale = min(longest / max(frame.shape), 1)
            small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            _local.network.setInputSize(small.shape[::-1])
            _, faces = _local.network.detect(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))
            if faces is not None:
                return faces[:, :4] / scale
            if scale == 1:
                break
    except cv2.error as error:
        raise SkferError(
            f"{path} does not run as a YuNet model ({error.err}). "
            "Use a face_detection_yunet .onnx file from the OpenCV Zoo."
        ) from error
    return np.empty((0, 4))
