"""Telling whose face a view shows, and which of their views is at rest."""

import math
import warnings
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from skfer.faces import SkinMotion, center_of, side_of
from skfer.models import (
    Baseline,
    Change,
    Judge,
    Look,
    SpeechSpotter,
    neutral_odds,
    resting_looks,
    typical_first,
)
from skfer.tracking._habits import Habits
from skfer.tracking._view import View

# Resemblances.
_SAME_PERSON = 0.9  # A face is compared with many, so chance resemblance must be rare.
_LIKELY_SAME = 0.85
_VOUCHED_FOR = 0.7  # By the user, whose photograph may be from another day, or by the place.
_SOON = 2.0  # Seconds within which a face at the same place is likely the same person's.
_MOST_ABSENT = 32

_MOST_CANDIDATES = 24
_CANDIDATE_EVERY = 0.35  # Seconds at first. It grows, so that the candidates span about a minute.
_LONGEST_PAUSE = 2.5
_ALIKE, _SAME_LIDS = 0.004, 0.004  # Face widths.
_SAME_EYES = 0.2  # One minus their correlation.
_CALM_FOR = 2.0  # Seconds. Habits could absorb an expression that comes very slowly.
PHOTOGRAPH = -1  # The frame number of a neutral photograph.


@dataclass(eq=False)
class Rest:
    """The view that a person's motion is measured from. It may be only the best so far."""

    view: View
    look: Look
    frame: int
    is_at_rest: bool
    habits: Habits = field(default_factory=Habits, init=False)
    _baseline: Baseline | None = field(default=None, init=False)
    _calm: tuple[float, list[float], Change] | None = field(default=None, init=False)

    def is_like(self, other: "Rest") -> bool:
        """Whether both are at rest, and so alike that either will do."""
        if not (self.is_at_rest and other.is_at_rest):
            return False
        motion = self.view.motion_to(other.view)
        return motion.intensity < _ALIKE and max(motion.eye_changes) < _SAME_EYES

    def change_to(self, view: View, motion: SkinMotion | None = None) -> Change:
        skin = (motion or self.view.motion_to(view)).place
        own, later = self.view.as_rest.pair_with(view.pyramid, skin, len(self.look.crop))
        if not (self._baseline and np.array_equal(own, self._baseline.crop)):
            self._baseline = Baseline(own)  # A turn changes how much of it is mirrored.
        return self._baseline.change_to(later)

    def calm_change_to(
        self, view: View, motion: SkinMotion, time: float, lids: list[float]
    ) -> Change:
        """For a face whose skin is at rest. Until its eyes move, changes differ only in noise."""
        if self._calm:
            then, earlier_lids, change = self._calm
            if abs(time - then) < _CALM_FOR and math.dist(lids, earlier_lids) < _SAME_LIDS:
                return change
        self._calm = time, lids, self.change_to(view, motion)
        return self._calm[2]


class Person:
    """Someone, with their resting face and the candidates for it."""

    def __init__(self, number: int, rest: Rest, time: float, judge: Judge) -> None:
        self.number, self.rest, self.speech = number, rest, SpeechSpotter()
        self.last_view, self.last_time, self.frames_missed = rest.view, time, 0
        self.first_time, self.judge = time, judge
        self._candidates: deque[Rest] = deque(maxlen=_MOST_CANDIDATES)
        self._next_time, self._pause = -math.inf, _CANDIDATE_EVERY

    @property
    def is_present(self) -> bool:
        return not self.frames_missed

    def consider(self, view: View, look: Look, frame: int, time: float) -> None:
        """Take a clear view as a candidate for the resting face."""
        is_speaker = self.speech.is_speaker(time)
        is_better = look.restfulness > self.rest.look.restfulness + 1
        is_better &= not (is_speaker and self.rest.is_at_rest)
        if self.rest.frame == PHOTOGRAPH or (time < self._next_time and not is_better):
            return
        self._candidates.append(Rest(view, look, frame, is_at_rest=True))
        self._next_time, self._pause = time + self._pause, min(1.1 * self._pause, _LONGEST_PAUSE)
        choices = list(dict.fromkeys([*self._candidates, *[self.rest] * self.rest.is_at_rest]))

        def is_still(rest: int, other: int) -> bool:
            change = choices[rest].change_to(choices[other].view)
            return neutral_odds(self.judge.together(choices[other].look, change)) > 0

        places = resting_looks([one.look for one in choices], is_speaker, is_still)
        resting = [choices[place] for place in places]
        if not resting:
            if is_better and not self.rest.is_at_rest:
                self.rest = replace(self._candidates[-1], is_at_rest=False)
            return
        ranked = [resting[place] for place in typical_first([one.look for one in resting])]
        # A change makes the measures jump, and the habits have to be learned again.
        if self.rest not in ranked[: len(ranked) // 2 + 1] and not self.rest.is_like(ranked[0]):
            self.rest = ranked[0]


class People:
    """Those who were seen most recently. Where it is in doubt, a face gets a new number."""

    def __init__(self, judge: Judge, photograph: View | None) -> None:
        self._judge, self.unclaimed_photograph = judge, photograph
        self._people: list[Person] = []
        self._numbers = count(1)

    def note_present(self, present: list[Person], time: float) -> None:
        for person in self._people:
            is_present = person in present
            person.frames_missed = 0 if is_present else person.frames_missed + 1
            person.last_time = time if is_present else person.last_time

    def identify(self, views: list[View], present: list[Person], time: float) -> list[Person]:
        """Whose each of some new faces is. The clearest matches are settled first."""
        absent = [person for person in self._people if person not in present]
        # Where others have come and gone since, the place says nothing.
        latest = max((person.last_time for person in absent), default=time)
        margins = {
            (view, person): _margin(view, person, time - _SOON < person.last_time >= latest)
            for view in views
            for person in absent
        }
        found: dict[View, Person] = {}
        for view, person in sorted(margins, key=margins.__getitem__, reverse=True):
            if margins[view, person] > 0 and view not in found and person not in found.values():
                found[view] = person
        strangers = [view for view in views if view not in found]
        owner = self._owner_of_photograph(strangers)
        for view in sorted(strangers, key=lambda view: center_of(view.pose)):
            found[view] = self._newcomer(view, time, view is owner)
        gone = [one for one in absent if one not in found.values() and one.rest.frame != PHOTOGRAPH]
        for person in sorted(gone, key=lambda person: -person.last_time)[_MOST_ABSENT:]:
            self._people.remove(person)
        return [found[view] for view in views]

    def _newcomer(self, view: View, time: float, owns_photograph: bool) -> Person:
        frame = 0  # Unused while the face is not known to be at rest.
        if owns_photograph and self.unclaimed_photograph:
            view, frame, self.unclaimed_photograph = self.unclaimed_photograph, PHOTOGRAPH, None
        rest = Rest(view, self._judge.look(view.pyramid, view.face), frame, owns_photograph)
        self._people.append(Person(next(self._numbers), rest, time, self._judge))
        return self._people[-1]

    def _owner_of_photograph(self, views: list[View]) -> View | None:
        if not (views and self.unclaimed_photograph):
            return None
        resemblances = {view: self.unclaimed_photograph.resemblance(view) for view in views}
        best = max(views, key=resemblances.__getitem__)
        if _VOUCHED_FOR <= resemblances[best] < _LIKELY_SAME:
            warnings.warn(
                "The neutral photograph resembles the face that it is used for only loosely. If it "
                "shows someone else, leave it out: that would read as movement.",
                stacklevel=1,
            )
        return best if resemblances[best] >= _VOUCHED_FOR else None


def _margin(view: View, person: Person, has_just_left: bool) -> float:
    """By how much a view resembles a person more than it must."""
    last = person.last_view
    # With no frame between them it is a cut, and its track has found the face to be another.
    is_back_soon = has_just_left and person.frames_missed > 0
    is_in_place = math.dist(center_of(view.pose), center_of(last.pose)) < side_of(last.pose)
    least = (_VOUCHED_FOR if is_in_place else _LIKELY_SAME) if is_back_soon else _SAME_PERSON
    return max(known.resemblance(view) for known in {last, person.rest.view}) - least
