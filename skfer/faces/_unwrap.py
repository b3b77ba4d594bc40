"""Laying the skin of a face, in any pose, onto the frontal mean face."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces._geometry import Pyramid, side_of
from skfer.faces._mesh import MEAN_MESH, Face
from skfer.faces._proposals import cell_centers

GRID = 32  # Cells a side of a map from the crop to the frame. A spline is smooth enough for that.
_SMOOTHING = 1e-3
# Degrees of yaw between which the far half fades into the mirror image of the near one.
_MIRRORED_FROM, _MIRRORED_BY = 15, 25


class Skin(NamedTuple):
    """Where in a frame each part of the crop lies."""

    places: np.ndarray  # float32 (GRID, GRID, 2)
    pose: np.ndarray  # Of the flat crop.
    yaw: float

    def crop(self, pyramid: Pyramid, size: int) -> np.ndarray:
        """The skin as it is seen, hidden parts and all."""
        return pyramid.remap(self.places, size, side_of(self.pose))

    def moved(self, similarity: np.ndarray) -> "Skin":
        """After a motion in the picture's plane."""
        places = cv2.transform(self.places, similarity[:2])
        return Skin(places, similarity @ self.pose, self.yaw)

    def shifted(self, flow: np.ndarray) -> "Skin":
        """With a small flow `(GRID, GRID, 2)`, in face widths, taken out of its crop."""
        from skfer.faces._kernels import look_ahead

        return Skin(look_ahead(self.places, flow), self.pose, self.yaw)

    @property
    def mirroring(self) -> float:
        return mirroring_at(self.yaw)

    @property
    def outline(self) -> np.ndarray:
        """The crop's edge in the frame, as a closed line of points."""
        places = self.places
        return np.vstack([places[0], places[:, -1], places[-1, ::-1], places[::-1, 0]])


class Surface:
    """The shape of a face in 3D, sampled at the cells of the crop."""

    def __init__(self, points: np.ndarray) -> None:
        from skfer.faces._kernels import weighted_sums

        cells = weighted_sums(_spline(), np.ascontiguousarray(points[::2].T, np.float32))
        self.cells = cells.reshape(GRID, GRID, 3)

    def seen(self, motion: np.ndarray, face: Face) -> Skin:
        """Its skin once a 3D `motion` has carried it to where `face` is."""
        return Skin(cv2.transform(self.cells, motion[:2]), face.pose, face.yaw)


@cache
def mean_surface() -> Surface:
    return Surface(MEAN_MESH)


def still_crop(pyramid: Pyramid, face: Face, size: int) -> np.ndarray:
    """One face under the mean face's shape, so that its own shape shows."""
    skin = mean_surface().seen(face.skull, face)
    return mirrored(skin.crop(pyramid, size), skin.mirroring)


def mirroring_at(yaw: float) -> float:
    """From 0 to 1 as the crop's right half turns away, and to -1 for its left half."""
    share = (abs(yaw) - _MIRRORED_FROM) / (_MIRRORED_BY - _MIRRORED_FROM)
    return min(max(share, 0), 1) * (1 if yaw > 0 else -1)


def shared_mirroring(own: float, most: float) -> float:
    """A frame's mirroring, given the most of any that it is compared with: flow needs both so."""
    return own + (1 - abs(own)) * most


def mirrored_alike(crops: Sequence[np.ndarray], mirrorings: Sequence[float]) -> np.ndarray:
    """Stack one clip's crops, with a half that any of them hides mirrored in all."""
    most = max(mirrorings, key=abs)
    shared = (shared_mirroring(own, most) for own in mirrorings)
    return np.stack(list(map(mirrored, crops, shared)))


def mirrored(crop: np.ndarray, mirroring: float) -> np.ndarray:
    """Blend the mirror image of the near half into the far one."""
    if not mirroring:
        return crop
    flipped = _share_flipped(len(crop), round(mirroring, 2))
    return cv2.blendLinear(crop, cv2.flip(crop, 1), 1 - flipped, flipped)


@lru_cache(maxsize=16)
def _share_flipped(size: int, mirroring: float) -> np.ndarray:
    is_far = (np.arange(size) - (size - 1) / 2) * mirroring > 0
    return np.tile(abs(mirroring) * is_far, (size, 1)).astype(np.float32)


@cache
def _spline() -> np.ndarray:
    """A thin-plate spline is linear in its targets: the matrix from every other point to cells."""
    knots = MEAN_MESH[::2, :2].astype(float)

    def terms(points: np.ndarray) -> np.ndarray:
        squares = np.abs((points @ [1, 1j])[:, None] - knots @ [1, 1j]) ** 2
        return np.c_[squares * np.log(squares + 1e-30) / 2, np.ones(len(points)), points]

    at_knots = terms(knots) + _SMOOTHING * np.eye(len(knots), len(knots) + 3)
    system = np.r_[at_knots, np.c_[at_knots[:, -3:].T, np.zeros((3, 3))]]
    weights = terms(cell_centers(GRID)) @ np.linalg.inv(system)
    return np.ascontiguousarray(weights[:, :-3], np.float32)
