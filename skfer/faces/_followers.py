"""Following a face through a clip, and the flat way to do it: by a box that moves with the head."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from skfer.exceptions import InputError
from skfer.faces._geometry import Pyramid, box_pose
from skfer.faces._head import Candidates, Head
from skfer.faces._mesh import Face, fit_mesh
from skfer.faces._movement import Motion, MovementMeter
from skfer.faces._regions import SIZE


class Place(Protocol):
    """Where in a frame a face's crop lies."""

    @property
    def pose(self) -> np.ndarray: ...

    @property
    def mirroring(self) -> float: ...

    @property
    def outline(self) -> np.ndarray: ...

    def crop(self, pyramid: Pyramid, size: int) -> np.ndarray: ...


class Box(NamedTuple):
    pose: np.ndarray
    mirroring: float = 0.0

    @property
    def outline(self) -> np.ndarray:
        return (self.pose[:2] @ [[0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [1] * 5]).T

    def crop(self, pyramid: Pyramid, size: int) -> np.ndarray:
        return pyramid.crop(self.pose, size)


class Follower(ABC):
    """A face in a first frame, which is found again in each later one."""

    def __init__(self, pyramid: Pyramid, place: Place, pose: np.ndarray) -> None:
        self.first, self.first_place = pyramid, place
        self.pose, self._shape = pose, pyramid.shape

    def follow(self, pyramid: Pyramid) -> Place | None:
        """The place that undoes the head's motion, or None if the face is gone."""
        if pyramid.shape != self._shape:
            self.pose, self._shape = self._rescaled(pyramid), pyramid.shape
        return self._follow(pyramid)

    def held(self, number: int, pyramid: Pyramid) -> Place:
        """The first frame's place, for a crop that does not move."""
        if pyramid.shape != self.first.shape:
            raise InputError(
                f"Frame {number} has shape {pyramid.shape} and the first {self.first.shape}, so "
                "one box cannot serve both. Resize them alike, or use stabilize=True."
            )
        return self.first_place

    def expect_one_frame(self) -> None:  # noqa: B027
        """No apex has to be spotted, so the skin's motion need not be measured finely."""

    def mesh(self, pyramid: Pyramid, place: Place) -> Face | None:
        """The mesh of a frame that has been followed."""
        return fit_mesh(pyramid, place.pose)

    def still(self, pyramid: Pyramid, place: Place, size: int) -> np.ndarray:
        """A crop that is to be read by itself."""
        return place.crop(pyramid, size)

    @property
    @abstractmethod
    def first_crop(self) -> np.ndarray:
        """The small crop that motion is measured from."""

    @abstractmethod
    def motion(self, pyramid: Pyramid) -> Motion:
        """The motion up to the frame that was just followed."""

    @abstractmethod
    def _follow(self, pyramid: Pyramid) -> Place | None: ...

    def _rescaled(self, pyramid: Pyramid) -> np.ndarray:
        scale = min(new / old for new, old in zip(pyramid.shape, self._shape, strict=True))
        return np.diag([scale, scale, 1]) @ self.pose


class BoxFollower(Follower):
    """Follows the square at `pose`, and crops that or another `box` that moves with it."""

    def __init__(
        self,
        pyramid: Pyramid,
        pose: np.ndarray,
        candidates: Candidates,
        box: np.ndarray | None = None,
    ) -> None:
        super().__init__(pyramid, Box(pose if box is None else box), pose)
        self._first_pose, self._candidates = pose, candidates
        self._framing = np.eye(3) if box is None else np.linalg.solve(pose, box)

    @cached_property
    def first_crop(self) -> np.ndarray:
        return self.first.crop(self._first_pose, SIZE)

    def motion(self, pyramid: Pyramid) -> Motion:
        return Motion(self._meter, pyramid.crop(self.pose, SIZE))

    def _follow(self, pyramid: Pyramid) -> Place | None:
        if (fit := self._head.follow(pyramid, self.pose, self._candidates)) is None:
            return None
        self.pose = fit.pose
        return Box(fit.pose @ self._framing)

    @cached_property
    def _head(self) -> Head:
        return Head(self.first, self._first_pose)

    @cached_property
    def _meter(self) -> MovementMeter:
        return MovementMeter(self.first_crop)


class FrameFollower(BoxFollower):
    """For frames that are cropped already, from which the face cannot be gone."""

    def __init__(self, pyramid: Pyramid) -> None:
        super().__init__(pyramid, self._rescaled(pyramid), lambda pyramid, pose: [])

    def held(self, number: int, pyramid: Pyramid) -> Place:
        return Box(self._rescaled(pyramid))

    def _follow(self, pyramid: Pyramid) -> Place:
        self.pose = self._head.stay(pyramid, self.pose)
        return Box(self.pose)

    def _rescaled(self, pyramid: Pyramid) -> np.ndarray:
        return box_pose(0, 0, *pyramid.shape[::-1])
