"""The face mesh: 468 points in 3D, and the place of the skull among them."""

import math
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np

from skfer.faces._geometry import Pyramid, from_pixels, gap, side_of, square_pose
from skfer.faces._networks import MESH

# The London neutral faces' average (see NOTICE), seen from the front, in a crop's unit square.
with (files("skfer.faces") / "mean_mesh.npy").open("rb") as _file:
    MEAN_MESH = np.load(_file)
# Points that move with the skull: eye corners, the ridge of the nose, temples and forehead.
_SKULL = np.array(
    [33, 133, 362, 263, 130, 359, 243, 463, 6, 168, 197, 195, 5, 4, 127, 356, 234, 454, 10, 151]
)
_CROP_CENTER = np.array([0.5, 0.5, 0.0])  # At the depth of the eyes.
CONTEXT = 1.5  # The network wants a square this much wider than the face.
_MOST_PASSES = 5
# On the London photographs, right fits are above this and fits to upside-down faces below.
_CLEAR_PRESENCE = 10
# Of the square's side. The network was trained on squares that are off by more than this.
_NEARLY_CENTERED = 0.06


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a frame, from `find_faces`.

    Attributes
    ----------
    landmarks : ndarray of shape (468, 3)
        MediaPipe's mesh points: x and y in the frame's pixels, and depth away from the camera on
        the same scale.
    score : float
        From 0.5 to 1: how sure the mesh is that this is a face.
    box : tuple of float
        `(x, y, width, height)` around the landmarks.
    yaw, pitch, roll : float
        In degrees: the nose's turn to the picture's right and down, as if the face were upright,
        and then the face's clockwise tilt in the picture.
    """

    landmarks: np.ndarray
    presence: float  # The log-odds of `score`, which rounds to 1 for any clear face.

    @property
    def score(self) -> float:
        return 1 / (1 + math.exp(-self.presence))

    @property
    def is_clear(self) -> bool:
        return self.presence >= _CLEAR_PRESENCE

    @property
    def box(self) -> tuple[float, float, float, float]:
        points = self.landmarks[:, :2]
        return (*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())

    @property
    def yaw(self) -> float:
        return self._angles[0]

    @property
    def pitch(self) -> float:
        return self._angles[1]

    @property
    def roll(self) -> float:
        return self._angles[2]

    @cached_property
    def skull(self) -> np.ndarray:
        """The 3D similarity, 4×4, that takes the frontal mean face to this one."""
        return skull_motion(MEAN_MESH, self.landmarks)

    @cached_property
    def shape(self) -> np.ndarray:
        """The landmarks with the head's place, size and pose taken out."""
        return moved(np.linalg.inv(self.skull), self.landmarks)

    @cached_property
    def square(self) -> np.ndarray:
        """The pose of the square around the landmarks in which the eyes are level."""
        points = self.landmarks[:, 0] + 1j * self.landmarks[:, 1]
        across = complex(points[263] - points[33])
        across /= abs(across)
        level = points / across
        low = complex(level.real.min(), level.imag.min())
        span = complex(level.real.max(), level.imag.max()) - low
        center, roll = (low + span / 2) * across, math.atan2(across.imag, across.real)
        return square_pose(center.real, center.imag, max(span.real, span.imag), roll)

    @cached_property
    def pose(self) -> np.ndarray:
        """The pose of the flat, aligned crop."""
        (x, y, _), across = moved(self.skull, _CROP_CENTER).tolist(), self.skull[:3, 0].tolist()
        return square_pose(x, y, math.hypot(*across), math.atan2(across[1], across[0]))

    @cached_property
    def to_crop(self) -> np.ndarray:
        """The inverse of `pose`."""
        return np.linalg.inv(self.pose)

    def square_at(self, pose: np.ndarray) -> np.ndarray:
        """Its `square`, once the head has moved in the picture's plane to a pose."""
        return pose @ np.linalg.solve(self.pose, self.square)

    @cached_property
    def _angles(self) -> tuple[float, float, float]:
        return head_angles(self.skull)

    def __repr__(self) -> str:
        box = ", ".join(f"{value:.0f}" for value in self.box)
        angles = "yaw={:.0f}, pitch={:.0f}, roll={:.0f}".format(*self._angles)
        return f"Face(box=({box}), {angles}, score={self.score:.3f})"


def fit_mesh(pyramid: Pyramid, square: np.ndarray, least_passes: int = 1) -> Face | None:
    """The face in or near a square, or None if the network sees none there.

    Each pass looks in the square of the one before, until that is well placed.
    """
    for passes in range(1, _MOST_PASSES + 1):
        view = square @ square_pose(0.5, 0.5, CONTEXT)
        points, presence = MESH(pyramid.view(view, MESH.size))
        to_frame, points = view @ from_pixels(MESH.size), points.reshape(-1, 3)
        points[:, :2] = moved(to_frame, points[:, :2] - 0.5)
        points[:, 2] *= side_of(to_frame)
        if presence.item() < 0:
            return None
        face = Face(points, presence.item())
        square, tried = face.square, square
        if passes >= least_passes and gap(square, tried) < _NEARLY_CENTERED * side_of(square):
            break
    return face


def moved(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points, in two or three dimensions, under a homogeneous matrix."""
    return points @ matrix[:-1, :-1].T + matrix[:-1, -1]


def skull_motion(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 3D similarity, 4×4, that best takes one mesh's skull to another's (Umeyama, 1991)."""
    before, after = source[_SKULL].astype(float), target[_SKULL].astype(float)
    start, end = before.mean(axis=0), after.mean(axis=0)
    before -= start
    left, spread, right = np.linalg.svd(after.T @ before)
    matrix = np.eye(4)
    matrix[:3, :3] = left @ right * (spread.sum() / np.vdot(before, before))
    matrix[:3, 3] = end - matrix[:3, :3] @ start
    return matrix


def head_angles(skull: np.ndarray) -> tuple[float, float, float]:
    """Yaw, pitch and roll in degrees, as `Face` defines them."""
    (right_x, _, _), (right_y, _, _), (right_z, down_z, back_z) = skull[:3, :3].tolist()
    yaw = math.atan2(right_z, math.hypot(right_x, right_y))
    pitch, roll = math.atan2(down_z, back_z), math.atan2(right_y, right_x)
    return math.degrees(yaw), math.degrees(pitch), math.degrees(roll)
