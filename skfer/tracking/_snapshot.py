"""A face cut out of its frame, and how much two faces resemble each other."""

from functools import cached_property
from typing import Self

import numpy as np

from skfer.faces._align import LEAST_LIKENESS, align_face, normalize_contrast
from skfer.faces._geometry import Pyramid, center_of, side_of, square_pose
from skfer.faces._regions import correlation
from skfer.tracking._anchor import Head

PLAINLY_SAME = 0.78  # Between two upper faces.
_REACH = 0.72  # From the face's middle to the cut, in face widths: enough for a tilted crop.
_FOREHEAD_TO_NOSE = square_pose(0.5, 0.38, 1.3)


class Snapshot:
    """Some pixels, and the pose of a face in them."""

    def __init__(self, pyramid: Pyramid, pose: np.ndarray) -> None:
        self.pyramid, self.pose = pyramid, pose

    def cut_out(self, size: int) -> Self:
        """A copy that lets go of the rest of the frame, and is sharp enough for crops of `size`."""
        side = side_of(self.pose)
        part = self.pyramid.part(*center_of(self.pose), _REACH * side, side / (1.5 * size))
        return type(self)(part, self.pose)

    def moved_to(self, pose: np.ndarray) -> Self:
        return type(self)(self.pyramid, pose)

    def crop(self, size: int) -> np.ndarray:
        return self.pyramid.crop(self.pose, size)

    def aligned(self) -> tuple[Self, float]:
        """The face levelled as `FaceCropper` would level it, and its likeness to the mean face."""
        pose, likeness = align_face(self.pyramid, self.pose)
        return self.moved_to(pose if likeness >= LEAST_LIKENESS else self.pose), likeness

    def find_in(self, other: Self) -> tuple[Self, float]:
        """Move the other's pose to undo its head motion; also correlate the two upper faces."""
        pose, sameness, _ = self.head.fit(other.pyramid, other.pose)
        return other.moved_to(pose), sameness

    def find_nearby(self, other: Self) -> tuple[Self, float]:
        """As `find_in`, and quicker where the other's pose is nearly right."""
        fit = self.head.nudge(other.pyramid, other.pose)
        if fit is None or fit.sameness < PLAINLY_SAME:
            return self.find_in(other)
        return other.moved_to(fit.pose), fit.sameness

    def resemblance(self, other: Self) -> tuple[Self, float]:
        """As `find_in`, with a slower measure that is better at telling people apart."""
        found, sameness = self.find_in(other)
        return found, (sameness + correlation(self._detail, found._detail)) / 2

    @cached_property
    def head(self) -> Head:
        return Head(self.pyramid, self.pose)

    @cached_property
    def _detail(self) -> np.ndarray:
        crop = self.pyramid.crop(self.pose @ _FOREHEAD_TO_NOSE, 80)
        return normalize_contrast(crop, 62)[4:52, 10:-10]
