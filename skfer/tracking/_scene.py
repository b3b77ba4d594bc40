"""All the faces in view: following the known ones, and looking out for new ones."""

import math
from itertools import combinations, cycle

import numpy as np

from skfer.faces import EVERY_SWEEP, QUICK_SWEEPS, Pyramid, center_of, search, side_of
from skfer.tracking._people import People
from skfer.tracking._track import Track
from skfer.tracking._view import View

_SMALLEST_FACE = 24  # Pixels.
_SMALLEST_SHARE = 1 / 16  # Of the frame's shorter side. A search spends most time on the smallest.
# Seconds between searches: while someone is missing, after a change in the picture, and otherwise.
_KEEN, _AFTER_CHANGE, _AT_REST = 0.1, 0.3, 2.0
_THOROUGH_EVERY = 2.0  # Seconds, while nobody is in view.
_MISSED_FOR = 1.0  # Seconds after a loss.
_COLLISION = 0.55  # Face widths. Any closer, and one face hides the other.
CROWDED = 0.9  # Any closer, and one head may cover a part of the other face.


class Scene:
    """Turns frames into the tracks that are seen in each."""

    def __init__(self, people: People, mesh_every: float) -> None:
        self._people, self._mesh_every = people, mesh_every
        self._tracks: list[Track] = []
        self._searched = self._searched_thoroughly = self._compared = self._last_loss = -math.inf
        self._backdrop, self._expected = np.empty(0), 0
        self._sweeps, self._sweeps_owed = cycle(QUICK_SWEEPS), 0

    def advance(self, frame: Pyramid, time: float) -> list[Track]:
        before = self._tracks
        self._tracks = [track for track in before if track.follow(frame, time, self._mesh_every)]
        self._drop_hidden()
        if len(self._tracks) < len(before):
            self._expected = max(len(before), self._expected if self._is_missing(time) else 0)
            self._last_loss, self._searched = time, -math.inf
        if sweeps := self._due_sweeps(frame, time):
            self._search(frame, time, sweeps)
        if not self._tracks and time - self._searched_thoroughly >= _THOROUGH_EVERY:
            self._searched_thoroughly = time
            self._search(frame, time, EVERY_SWEEP[len(QUICK_SWEEPS) :])
        self._people.note_present([track.person for track in self._tracks], time)
        return self._tracks

    def _drop_hidden(self) -> None:
        for pair in combinations(self._tracks, 2):
            if pair[0].distance_to(pair[1].view.pose) < _COLLISION:
                hidden = min(pair, key=Track.resemblance_to_rest)
                self._tracks = [track for track in self._tracks if track is not hidden]

    def _due_sweeps(self, frame: Pyramid, time: float) -> tuple:
        """All sweeps while someone is missing; otherwise one at a time, to spread their cost."""
        waited = time - self._searched + 1e-3
        if not self._tracks or self._is_missing(time):
            return QUICK_SWEEPS if waited >= _KEEN else ()
        if time - self._compared >= _AFTER_CHANGE:
            self._compared = time
            self._sweeps_owed = len(QUICK_SWEEPS) if self._has_changed(frame) else self._sweeps_owed
        if waited < (_AFTER_CHANGE / 2 if self._sweeps_owed else _AT_REST):
            return ()
        self._sweeps_owed = max(self._sweeps_owed - 1, 0)
        return (next(self._sweeps),)

    def _search(self, frame: Pyramid, time: float, sweeps: tuple) -> None:
        smallest = max(_SMALLEST_FACE, _SMALLEST_SHARE * min(frame.shape))
        known = [track.view.pose for track in self._tracks]
        views = [
            View.of(frame, face)
            for face in search(frame, sweeps, smallest=smallest, known=known)
            if all(track.distance_to(face.pose) > CROWDED for track in self._tracks)
        ]
        present = [track.person for track in self._tracks]
        self._tracks += [
            Track(view, person, time)
            for view, person in zip(views, self._people.identify(views, present, time), strict=True)
        ]
        self._searched, self._backdrop = time, self._thumbnail(frame)

    def _is_missing(self, time: float) -> bool:
        """Whether someone was lost a moment ago, and has not been found again."""
        return time - self._last_loss < _MISSED_FOR and len(self._tracks) < self._expected

    def _has_changed(self, frame: Pyramid) -> bool:
        """Whether anything but the known people has moved since the last search."""
        if (now := self._thumbnail(frame)).shape != self._backdrop.shape:
            return True
        return bool(np.count_nonzero(np.abs(now - self._backdrop) > 20) > 0.004 * now.size)

    def _thumbnail(self, frame: Pyramid) -> np.ndarray:
        """A small copy of the frame, with NaN over the known heads and the shoulders below them."""
        image, shrink = frame.nearest_level(min(frame.shape) / 48)
        thumbnail = image.astype(np.float32)
        for track in self._tracks:
            (x, y), side = center_of(track.view.pose), side_of(track.view.pose)
            for reach, top in ((0.75, y - side), (1.4, y + 0.6 * side)):
                edges = np.maximum([top, x - reach * side, x + reach * side], 0) / shrink
                row, left, right = edges.astype(int)
                thumbnail[row:, left : right + 1] = np.nan
        return thumbnail
