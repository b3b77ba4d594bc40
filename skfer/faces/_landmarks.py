"""Poses from landmarks."""

import cmath

import numpy as np

from skfer.exceptions import InputError
from skfer.faces._geometry import square_pose
from skfer.faces._mesh import MEAN_MESH, Face

# Where the pupils lie in an aligned crop.
PUPIL_DISTANCE, PUPIL_HEIGHT = 0.37, 0.35
CROP_PUPILS = tuple(complex(0.5 + side * PUPIL_DISTANCE / 2, PUPIL_HEIGHT) for side in (-1, 1))
_EYE_CORNERS, _BROW_TOP = np.array([[33, 133], [362, 263]]), 105  # In the mesh.


def pupil_pose(left: complex, right: complex) -> np.ndarray:
    """The pose of the aligned crop, from the pupils as `x + iy`."""
    across = (right - left) / PUPIL_DISTANCE
    center = (left + right) / 2 + 1j * across * (0.5 - PUPIL_HEIGHT)
    return square_pose(center.real, center.imag, abs(across), cmath.phase(across))


def landmark_poses(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The pose of the aligned crop, and that of the points' own box once the eyes are level."""
    places = points @ (1, 1j)
    left, right = places[36:42].mean(), places[42:48].mean()
    middle = (left + right) / 2
    if abs(right - left) < 3 or not (0 <= middle.real < shape[1] and 0 <= middle.imag < shape[0]):
        raise InputError(
            f"The landmarks' eyes are not a face's in a frame of {shape[1]}×{shape[0]}. "
            "Give them in the pixels of the clip's first frame."
        )
    # The chin is below the eyes, even where the points were mirrored with the picture.
    if ((places[8] - middle) / (right - left)).imag < 0:
        left, right = right, left
    return _pose_and_box(left, right, points)


def mesh_poses(face: Face) -> tuple[np.ndarray, np.ndarray]:
    """As `landmark_poses`, from the part of a mesh that 68 landmarks cover: brows to chin."""
    places = face.landmarks[:, :2] @ (1, 1j)
    below_forehead = MEAN_MESH[:, 1] >= MEAN_MESH[_BROW_TOP, 1]
    left, right = places[_EYE_CORNERS].mean(axis=1)
    return _pose_and_box(left, right, face.landmarks[below_forehead, :2])


def _pose_and_box(
    left: complex, right: complex, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    pose = pupil_pose(left, right)
    level = np.linalg.solve(pose, np.vstack([points.T, np.ones(len(points))]))[:2]
    (x, y), (width, height) = level.min(axis=1), np.ptp(level, axis=1)
    return pose, pose @ [[width, 0, x], [0, height, y], [0, 0, 1]]
