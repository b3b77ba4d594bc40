"""One face in one frame, and how much two such faces resemble each other."""

from functools import cached_property
from typing import Self

import cv2
import numpy as np

from skfer.faces import (
    Face,
    Pyramid,
    RestingFace,
    SkinMotion,
    center_of,
    correlation,
    normalize_contrast,
    side_of,
    square_pose,
)

_REACH, _DETAIL = 0.95, 170  # What a view keeps: face widths from the middle, and pixels a width.
_HEAD_AND_NECK = square_pose(0.5, 0.55, 1.8)
_SMALL = 64
_UPPER_FACE = np.s_[2:38, 8:-8]


class View:
    """The pixels around a face, its latest mesh, and the pose that it has moved to since then."""

    def __init__(self, pyramid: Pyramid, face: Face, pose: np.ndarray, is_meshed: bool) -> None:
        self.pyramid, self.face, self.pose, self.is_meshed = pyramid, face, pose, is_meshed

    @classmethod
    def of(cls, frame: Pyramid, face: Face) -> Self:
        return cls(cut_out(frame, face.pose), face, face.pose, is_meshed=True)

    @property
    def drift(self) -> np.ndarray:
        return self.pose @ self.face.to_crop

    @cached_property
    def as_rest(self) -> RestingFace:
        """For a view with a mesh of its own."""
        return RestingFace(self.pyramid, self.face)

    def motion_to(self, other: "View", **options: float) -> SkinMotion:
        return self.as_rest.motion_to(other.pyramid, other.face, other.drift, **options)

    def resemblance(self, other: "View") -> float:
        """The mean of two correlations: of the unwrapped upper faces, and of the heads' outlines.

        On London photographs it is over 0.85 for 19 in 20 people with their own smile, and under
        that for 19 in 20 strangers.
        """
        pair = self.as_rest.pair_with(other.pyramid, self.motion_to(other).place, _SMALL)
        own, theirs = (normalize_contrast(crop, 40)[_UPPER_FACE] for crop in pair)
        return (correlation(own, theirs) + correlation(self._outline, other._outline)) / 2

    @cached_property
    def _outline(self) -> np.ndarray:
        small = self.pyramid.crop(self.pose @ _HEAD_AND_NECK, 24).astype(np.float32)
        return small - cv2.GaussianBlur(small, (0, 0), 3)


def cut_out(frame: Pyramid, pose: np.ndarray, detail: int = _DETAIL) -> Pyramid:
    """A copy that lets go of the rest of the frame."""
    return frame.part(*center_of(pose), _REACH * side_of(pose), side_of(pose) / detail)
