"""Following a face in 3D. The mesh places the skull, and flow carries it between runs."""

import math
from functools import cached_property

import cv2
import numpy as np

from skfer.faces._followers import Follower, Place
from skfer.faces._geometry import Pyramid, gap, side_of
from skfer.faces._head import PROBABLY_SAME, Candidates, Head
from skfer.faces._head_flow import plane_flow
from skfer.faces._mesh import Face, fit_mesh, skull_motion
from skfer.faces._movement import MovementMeter, SkinMotion
from skfer.faces._regions import SIZE
from skfer.faces._unwrap import (
    GRID,
    Skin,
    Surface,
    mirrored,
    mirrored_alike,
    mirroring_at,
    shared_mirroring,
    still_crop,
)
from skfer.flow import DIS

_MOST_TURN = 6.0  # Degrees that flow takes out by itself.
_FALSE_TURN = 8.0  # Degrees that the mesh can read into a strong expression.
_NO_DRIFT = np.eye(3)
_MIRRORING_STEPS = 4
_PATCH_CROP = 128
_REACH = 0.25  # Of its side: how far off a square may be for two passes of the mesh.


class RestingFace:
    """The face that others are measured against. They are all unwrapped under its shape."""

    def __init__(self, pyramid: Pyramid, face: Face) -> None:
        self.pyramid, self.face, self.effort = pyramid, face, "quick"
        self._surface = Surface(face.landmarks)
        self.skin = self._surface.seen(np.eye(4), face)
        self._meters: dict[float, MovementMeter] = {}
        self._crops: dict[int, np.ndarray] = {}

    def crop(self, size: int = SIZE) -> np.ndarray:
        if size not in self._crops:
            self._crops[size] = self.skin.crop(self.pyramid, size)
        return self._crops[size]

    def carried_to(self, face: Face) -> Skin:
        """Only the other's skull counts, so that all of its expression is left for the flow."""
        return self._surface.seen(skull_motion(self.face.landmarks, face.landmarks), face)

    def degrees_undone(self, face: Face, least: float = _FALSE_TURN) -> float:
        """The turn that the mesh takes out. A small one may be false, and is left to the flow."""
        degrees = degrees_between(self.face, face)
        return degrees if degrees > least or self.skin.mirroring else 0.0

    def motion_to(
        self,
        pyramid: Pyramid,
        face: Face,
        drift: np.ndarray = _NO_DRIFT,
        least: float = _FALSE_TURN,
    ) -> SkinMotion:
        """Measure another frame by its mesh, or by an earlier mesh and the `drift` since then."""
        if turned := self.degrees_undone(face, least):
            skin = self.carried_to(face)
        else:
            skin = self.skin.moved(face.pose @ self.face.to_crop)
        return self.compare(pyramid, skin.moved(drift), turned)

    def pair_with(self, pyramid: Pyramid, skin: Skin, size: int) -> np.ndarray:
        """Its own crop and another frame's."""
        crops = self.crop(size), skin.crop(pyramid, size)
        return mirrored_alike(crops, (self.skin.mirroring, skin.mirroring))

    def compare(self, pyramid: Pyramid, skin: Skin, turned: float) -> SkinMotion:
        own, other = (
            round(one.mirroring * _MIRRORING_STEPS) / _MIRRORING_STEPS for one in (self.skin, skin)
        )
        most = max(own, other, key=abs)
        own, other = shared_mirroring(own, most), shared_mirroring(other, most)
        if own not in self._meters:
            self._meters[own] = MovementMeter(mirrored(self.crop(), own), self.effort)
        crop = mirrored(skin.crop(pyramid, SIZE), other)
        return SkinMotion(self._meters[own], crop, skin, turned)

    def steadied(self, pyramid: Pyramid, skin: Skin) -> Skin:
        """Take the mesh's shake out of a turned face, whose mirrored half hides any further turn.

        Stretched skin has little texture across it, so whole patches are matched.
        """
        first, later = self.pair_with(pyramid, skin, _PATCH_CROP)
        flow = DIS("fast").estimate(first, later) / _PATCH_CROP
        cells = cv2.resize(flow, (GRID, GRID), interpolation=cv2.INTER_AREA)
        return skin.shifted(plane_flow(cells))


class MeshFollower(Follower):
    """Keeps hold of a face, and of how its skin has moved since it was at `rest`.

    Attributes
    ----------
    face : Face
        The latest mesh.
    latest : SkinMotion
        The place and the motion in the latest frame.
    """

    def __init__(self, pyramid: Pyramid, face: Face, candidates: Candidates) -> None:
        self.rest = RestingFace(pyramid, face)
        super().__init__(pyramid, self.rest.skin, face.pose)
        self._candidates = candidates
        self._forget_meshes()
        self.latest: SkinMotion

    def _forget_meshes(self) -> None:
        self.face, self._meshed = self.rest.face, self.first
        self._meshed_skin, self._meshed_turn = self.rest.skin, 0.0
        self._head: Head | None = None

    @property
    def head(self) -> Head:
        """The head as it was at the latest mesh."""
        if self._meshed is self.first:
            return self._first_head
        self._head = self._head or Head(self._meshed, self.face.pose, self._first_head)
        return self._head

    @cached_property
    def _first_head(self) -> Head:
        return Head(self.first, self.rest.face.pose)

    @property
    def first_crop(self) -> np.ndarray:
        return self.rest.crop()

    @property
    def drift(self) -> np.ndarray:
        """The motion in the picture's plane since the latest mesh."""
        return self.pose @ self.face.to_crop

    def expect_one_frame(self) -> None:
        self.rest.effort = "head"

    def motion(self, pyramid: Pyramid) -> SkinMotion:
        return self.latest

    def mesh(self, pyramid: Pyramid, place: Place) -> Face | None:
        if pyramid is self.first or pyramid is self._meshed:
            return self.rest.face if pyramid is self.first else self.face
        return fit_mesh(pyramid, self.face.square_at(place.pose))

    def still(self, pyramid: Pyramid, place: Place, size: int) -> np.ndarray:
        face = self.mesh(pyramid, place)
        return still_crop(pyramid, face, size) if face else place.crop(pyramid, size)

    def carry(self, pyramid: Pyramid, pose: np.ndarray) -> bool:
        """Move on to a frame without the mesh, and say whether the head's turn allowed that."""
        self.pose = pose
        skin = self._meshed_skin.moved(self.drift)
        self.latest = self.rest.compare(pyramid, skin, self._meshed_turn)
        return self.latest.head.degrees < _MOST_TURN

    def place_at(self, pyramid: Pyramid, face: Face) -> None:
        """Move on to a frame by its mesh."""
        self.face, self.pose, self._meshed, self._head = face, face.pose, pyramid, None
        self.latest = self.rest.motion_to(pyramid, face)
        self._meshed_skin, self._meshed_turn = self.latest.place, self.latest.degrees

    def _follow(self, pyramid: Pyramid) -> Skin | None:
        if (fit := self.head.follow(pyramid, self.pose, self._candidates)) is None:
            self._forget_meshes()  # The last ones may have been of whatever hid the face.
            return None
        is_same = fit.correlation >= PROBABLY_SAME
        is_frontal = not mirroring_at(self.face.yaw)
        is_carried = is_frontal and self.carry(pyramid, fit.pose)
        if is_carried and is_same:
            return self.latest.place
        if (face := fit_mesh(pyramid, self._square_at(fit.pose), least_passes=2)) is None:
            if is_same and not is_frontal:
                self.carry(pyramid, fit.pose)
            return self.latest.place if is_same else None
        if not is_carried or degrees_between(self.face, face) > _FALSE_TURN:
            self.place_at(pyramid, face)
        if self.latest.place.mirroring or self.rest.skin.mirroring:
            return self.rest.steadied(pyramid, self.rest.carried_to(face))
        return self.latest.place

    def _square_at(self, pose: np.ndarray) -> np.ndarray:
        """Where the mesh starts: at its latest square, unless the head has left that."""
        is_near = gap(pose, self.face.pose) < _REACH * side_of(self.face.square)
        return self.face.square if is_near else self.face.square_at(pose)


def degrees_between(one: Face, other: Face) -> float:
    return math.hypot(one.yaw - other.yaw, one.pitch - other.pitch)
