"""From one track's sightings to its rows and episodes."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from skfer.faces._geometry import center_of, side_of
from skfer.tracking._activity import ActivityJudge
from skfer.tracking._episodes import EpisodeSpotter, Moment
from skfer.tracking._head_fit import head_to_undo
from skfer.tracking._head_shape import degrees_turned, turned_back
from skfer.tracking._model import Answer, FaceClassifier
from skfer.tracking._motion import EYES, REGIONS, Motion
from skfer.tracking._neutral import OBSCURED, OK, TURNED, Reference
from skfer.tracking._people import View
from skfer.tracking._snapshot import PLAINLY_SAME, Snapshot
from skfer.tracking._track import Track

Row = dict[str, Any]

_STALE_AFTER = 2.0  # Seconds without a frame that could be judged.
_STILL_SCORES_LAST = 3.0  # Seconds. The scores of a still face say little, so they are reused.
_LEAST_TURN_UNDONE = 4.0  # Degrees. An expression alone can pass for less.
_MOST_OVERHANG = 0.15  # Of a face's width, past the edge of the frame.
_NEIGHBOUR_REACH = 0.95  # Face widths within which someone else's head may cover this one.


@dataclass(eq=False)
class Sighting:
    """A face in one frame. Its row is filled in as more becomes known."""

    row: Row
    face: Snapshot
    anchor: Snapshot
    sameness: float
    reference: Reference | None = None
    motion: Motion | None = None


class TrackReader:
    """Holds a track's sightings until it is known whose they are, and what surrounds each."""

    def __init__(self, track: Track, classifier: FaceClassifier) -> None:
        self.track, self._classifier = track, classifier
        self.view: View | None = None
        self.waiting: deque[Sighting] = deque()
        self._measured: deque[Sighting] = deque()
        self._last_judged = track.start
        self._clear_sameness = 0.0
        self._offset = np.eye(3)
        self._offset_between: tuple[Snapshot, Snapshot] | None = None
        self._still_time = -np.inf
        self._still_answer = Answer(None, ())

    def see(self, row: Row, others: list[Track]) -> None:
        """Take the track's latest face, whose row has its frame and time."""
        track, face = self.track, self.track.face
        (x, y), side = center_of(face.pose), side_of(face.pose)
        row.update(box_x=x - side / 2, box_y=y - side / 2, box_side=side)
        height, width = face.pyramid.shape
        is_cut_off = min(x, y, width - x, height - y) < (0.5 - _MOST_OVERHANG) * side
        if all(one is track or one.distance_to(face.pose) > _NEIGHBOUR_REACH for one in others):
            self._clear_sameness = track.sameness if track.end > track.start else 0.0
        elif track.sameness < self._clear_sameness - 0.05:
            is_cut_off = True
        row["status"] = OBSCURED if is_cut_off else OK
        self.waiting.append(Sighting(row, face, track.anchor, track.sameness))

    def sample(self, count: int) -> list[Snapshot]:
        """Up to `count` of the waiting faces, evenly spread."""
        faces = [seen.face for seen in self.waiting if seen.row["status"] == OK]
        places = np.linspace(0, len(faces) - 1, min(count, len(faces)))
        return [faces[round(place)] for place in places]

    def begin(self, view: View, episodes: list[Row]) -> None:
        self.view = view
        self._judge = ActivityJudge(self._classifier.threshold, not view.neutral.is_fixed)
        self._spotter = EpisodeSpotter(view.person.number, self._classifier.neutral, episodes)

    def give_up(self, person: int | None) -> None:
        """Flag the waiting rows of a track that is too short or too hidden to have a neutral."""
        while self.waiting:
            row = self.waiting.popleft().row
            row.update(person=person, status=TURNED if row["status"] == OK else row["status"])

    def read(self, until: float) -> None:
        """Complete the rows up to a time."""
        assert self.view is not None
        self._measure(self.view)
        due = []
        while self._measured and self._measured[0].row["time"] <= until:
            due.append(self._measured.popleft())
        if due:
            self._label(due)

    @property
    def is_done(self) -> bool:
        return self.track.is_over and not self.waiting and not self._measured

    def finish(self) -> None:
        if self.view is not None:
            self._spotter.close()
            self.view.neutral.shrink()

    def _measure(self, view: View) -> None:
        while self.waiting:
            seen, reference = self.waiting.popleft(), view.neutral.reference
            row, time = seen.row, seen.row["time"]
            row["person"] = view.person.number
            if row["status"] != OK:  # No other neutral face would do better.
                self._last_judged = time
            else:
                comparison = reference.compare(*self._fitted(seen, reference.face))
                row["status"], seen.face, seen.motion = comparison
                view.neutral.observe(time, comparison)
            if seen.motion:
                seen.reference, self._last_judged = reference, time
                self._judge.add(time, seen.motion)
                self._measured.append(seen)
            self.track.is_stale = time - self._last_judged > _STALE_AFTER
        self.track.rest_on(view.neutral.reference.face)

    def _fitted(self, seen: Sighting, neutral: Snapshot) -> tuple[Snapshot, float]:
        """A sighting's face moved to undo its head's motion from the neutral, and its sameness."""
        if seen.anchor is neutral:
            return seen.face, seen.sameness
        # Frames that were fitted to one other anchor are all off by about as much.
        pair, pose = (seen.anchor, neutral), seen.face.pose
        if pair == self._offset_between:
            face, sameness = neutral.find_nearby(seen.face.moved_to(pose @ self._offset))
        else:
            face, sameness = neutral.find_in(seen.face)
        self._offset_between = pair if sameness >= PLAINLY_SAME else None
        self._offset = np.linalg.solve(pose, face.pose)
        return face, sameness

    def _label(self, due: list[Sighting]) -> None:
        self._judge.prepare(due[0].row["time"])
        verdicts = [self._judge.judge(seen.row["time"], _motion(seen)) for seen in due]
        shares = np.array([movement / threshold for movement, threshold, _ in verdicts])
        labels, scores = self._classifier.gate(self._answers(due, shares >= 1), shares)
        for seen, verdict, label, score in zip(due, verdicts, labels, scores, strict=True):
            row, motion, (movement, threshold, talking) = seen.row, _motion(seen), verdict
            row.update(score, label=label, intensity=motion.intensity, talking=talking)
            row.update(zip(REGIONS, motion.regions.tolist(), strict=True))
            self._spotter.add(
                Moment(row["frame"], row["time"], movement, threshold, motion.intensity, label)
            )

    def _answers(self, due: list[Sighting], moving: np.ndarray) -> list[Answer]:
        """The model's answer for each frame. One frame of each short stretch speaks for it."""
        stretches: list[tuple[bool, list[Sighting]]] = []
        for seen, is_moving in zip(due, moving, strict=True):
            span = self._span(is_moving) - 1e-3
            if (
                not stretches
                or stretches[-1][0] != is_moving
                or seen.row["time"] - stretches[-1][1][0].row["time"] >= span
            ):
                stretches.append((is_moving, []))
            stretches[-1][1].append(seen)

        keys: list[Sighting | None] = []
        for is_moving, stretch in stretches:
            time = stretch[0].row["time"]
            if not is_moving and time - self._still_time < self._span(False):
                keys.append(None)
                continue
            self._still_time = self._still_time if is_moving else time
            keys.append(_least_blinking(stretch))
        fresh = iter(self._classifier.classify([self._pair(key) for key in keys if key]))
        answers = []
        for key, (is_moving, stretch) in zip(keys, stretches, strict=True):
            answer = next(fresh) if key else self._still_answer
            self._still_answer = self._still_answer if is_moving else answer
            answers += [answer] * len(stretch)
        return answers

    def _span(self, is_moving: bool) -> float:
        interval = self._classifier.interval
        return interval if is_moving or not interval else _STILL_SCORES_LAST

    def _pair(self, seen: Sighting) -> tuple[np.ndarray, np.ndarray]:
        assert seen.reference is not None
        size, motion = self._classifier.size, _motion(seen)
        crop = seen.face.crop(size)
        head = head_to_undo(motion.head, motion.skin)
        if degrees_turned(head.tolist()) > _LEAST_TURN_UNDONE:
            crop = turned_back(crop, head)
        return seen.reference.face.crop(size), crop


def _motion(seen: Sighting) -> Motion:
    assert seen.motion is not None
    return seen.motion


def _least_blinking(stretch: list[Sighting]) -> Sighting:
    """The frame nearest the middle, of those whose lids have moved about least."""
    lids = np.array([_motion(seen).regions[EYES].min() for seen in stretch])
    off_middle = np.abs(np.arange(len(stretch)) - (len(stretch) - 1) / 2)
    return stretch[np.argmin(lids + 0.001 * off_middle)]
