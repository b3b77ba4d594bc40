"""Keeping hold of one face from frame to frame."""

import math

import numpy as np

from skfer.faces import Head, Pyramid, center_of, degrees_between, fit_mesh, side_of
from skfer.tracking._people import Person
from skfer.tracking._view import View, cut_out

_COARSE = 80  # Pixels a face width: enough for the frames between runs of the mesh.
_BARELY_CHANGED = 0.9  # The upper face's correlation with its look at the latest mesh.
# A face that resembles the frame before less than this is someone else's. A turn lowers the bar.
_DEGREES, _SAME = (10, 25), (0.84, 0.55)


class Track:
    """An unbroken run of views of one person. Flow carries the face between runs of the mesh."""

    def __init__(self, view: View, person: Person, time: float) -> None:
        self.view, self.person, self._velocity = view, person, (0.0, 0.0)
        self._anchor_at(view, time)

    def follow(self, frame: Pyramid, time: float, mesh_every: float) -> bool:
        """Find the face in the next frame, and say whether that worked."""
        guess = self.view.pose.copy()
        guess[:2, 2] += self._velocity
        near = cut_out(frame, guess, _COARSE)
        if (fit := self._head.nudge(near, guess)) is None:
            fit = self._head.fit(frame, guess)
            near = cut_out(frame, fit.pose, _COARSE)
        view: View | None = View(near, self.view.face, fit.pose, is_meshed=False)
        is_changed = fit.correlation < _BARELY_CHANGED
        if is_changed or time - self._meshed_time >= mesh_every - 1e-3:
            view = self._meshed(frame, guess if fit.correlation < 0.5 else fit.pose, is_changed)
        if view is None or not _is_in_frame(view):
            return False
        (x, y), (last_x, last_y) = center_of(view.pose), center_of(self.view.pose)
        self._velocity, self.view = (0.7 * (x - last_x), 0.7 * (y - last_y)), view
        if view.is_meshed:
            self._anchor_at(view, time)
        return True

    def mesh_now(self, frame: Pyramid, time: float) -> None:
        """Fit the mesh to the latest frame, ahead of its turn."""
        if view := self._meshed(frame, self.view.pose, is_changed=False):
            self.view = view
            self._anchor_at(view, time)

    def resemblance_to_rest(self) -> float:
        return self.person.rest.view.resemblance(self.view)

    def distance_to(self, pose: np.ndarray) -> float:
        """Between the two middles, in widths of the larger face."""
        own = self.view.pose
        return math.dist(center_of(own), center_of(pose)) / max(side_of(own), side_of(pose))

    def _meshed(self, frame: Pyramid, pose: np.ndarray, is_changed: bool) -> View | None:
        last = self.view.face
        if (face := fit_mesh(frame, last.square_at(pose))) is None:
            return None
        view = View.of(frame, face)
        least = np.interp(degrees_between(last, face), _DEGREES, _SAME)
        return None if is_changed and view.resemblance(self.view) < least else view

    def _anchor_at(self, view: View, time: float) -> None:
        self._head, self._meshed_time = Head(view.pyramid, view.pose), time
        self.person.last_view = view


def _is_in_frame(view: View) -> bool:
    (x, y), (height, width) = center_of(view.pose), view.pyramid.shape
    return 0 <= x < width and 0 <= y < height and 16 < side_of(view.pose) < 2 * max(height, width)
