"""Keeping hold of one face from frame to frame."""

import math
from typing import Self

import numpy as np

from skfer.faces._geometry import Pyramid, center_of, side_of
from skfer.tracking._anchor import Fit
from skfer.tracking._snapshot import PLAINLY_SAME, Snapshot

# Correlations with the anchor.
_LEAST_SAME = 0.6
_SUDDEN_FALL = 0.04
# Resemblances to the frame before. A face that is turning away changes faster than a frontal one.
_NO_CUT = 0.82
_NO_CUT_WHILE_TURNED = 0.6

_FACE_LIKENESS = 0.55
_PATIENCE = 3.0  # Seconds for which something that no longer looks like a face is followed.


class Track:
    """An unbroken run of sightings of one face.

    Each is fitted to an anchor, so that errors do not add up. While the face is too turned for
    that, it is carried along from the frame before.
    """

    def __init__(self, face: Snapshot, size: int, time: float, predecessor: Self | None) -> None:
        self.face = self.anchor = face.cut_out(size)
        self.sameness, self._size = 1.0, size
        self.start = self.end = self._last_recognised = time
        self.is_over = self.has_strayed = False
        self.is_stale = False  # Set by whoever finds that the anchor no longer serves.
        # Shared by the tracks that took over from each other without losing sight of the face.
        self.lineage: object = predecessor.lineage if predecessor else object()
        self._velocity = 0.0, 0.0
        self._last_fit: Fit | None = None

    def rest_on(self, anchor: Snapshot) -> None:
        """Fit the frames to come to another face of the same person."""
        if anchor is not self.anchor:
            face, self.sameness = anchor.find_in(self.face)
            self.anchor, self.face = anchor, face if self.sameness >= _LEAST_SAME else self.face

    def follow(self, pyramid: Pyramid, time: float) -> bool:
        """Find the face in the next frame, and say whether that worked."""
        pose = self.face.pose.copy()
        pose[:2, 2] += self._velocity
        guess = Snapshot(pyramid, pose)
        if (found := self._keep_up(guess) or self._catch_up(guess)) is None:
            return False
        face, sameness = found
        if sameness >= _LEAST_SAME:
            self._last_recognised = time
        elif (aligned := face.aligned())[1] >= _FACE_LIKENESS:
            face, self._last_recognised = aligned[0], time
        self.has_strayed = time - self._last_recognised > _PATIENCE
        if self.has_strayed or not _is_in_frame(face):
            return False
        (x, y), (last_x, last_y) = center_of(face.pose), center_of(self.face.pose)
        self._velocity = 0.7 * (x - last_x), 0.7 * (y - last_y)
        self.face, self.sameness, self.end = face, sameness, time
        return True

    def _keep_up(self, guess: Snapshot) -> tuple[Snapshot, float] | None:
        """The usual case: the face is about where it was expected, and has changed little."""
        near, last = guess.cut_out(self._size), self._last_fit
        self._last_fit = fit = self.anchor.head.nudge(near.pyramid, near.pose)
        if fit is None or fit.sameness < _LEAST_SAME:
            return None
        if self._is_plain(fit.sameness) or (last and fit.surely_continues(last)):
            return near.moved_to(fit.pose), fit.sameness
        return None

    def _catch_up(self, guess: Snapshot) -> tuple[Snapshot, float] | None:
        """After a jolt, a turn or a blink. Returns None after a cut."""
        self._last_fit = fit = self.anchor.head.fit(guess.pyramid, guess.pose)
        face = guess.moved_to(fit.pose if fit.sameness >= _LEAST_SAME else guess.pose)
        if not self._is_plain(fit.sameness):
            carried, continuity = self.face.resemblance(face)
            if continuity < (_NO_CUT if self.sameness >= PLAINLY_SAME else _NO_CUT_WHILE_TURNED):
                return None
            face = carried if fit.sameness < _LEAST_SAME else face
        return face.cut_out(self._size), fit.sameness

    def _is_plain(self, sameness: float) -> bool:
        return sameness >= max(PLAINLY_SAME, self.sameness - _SUDDEN_FALL)

    def distance_to(self, pose: np.ndarray) -> float:
        """Between the two middles, in widths of the larger face."""
        own = self.face.pose
        return math.dist(center_of(own), center_of(pose)) / max(side_of(own), side_of(pose))


def _is_in_frame(face: Snapshot) -> bool:
    (x, y), (height, width) = center_of(face.pose), face.pyramid.shape
    return 0 <= x < width and 0 <= y < height and 16 < side_of(face.pose) < 2 * max(height, width)
