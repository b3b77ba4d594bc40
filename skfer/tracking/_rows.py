"""From observations to rows."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skfer._labels import NEUTRAL
from skfer.faces import center_of, moved, side_of
from skfer.models import (
    CLASSES,
    UNIT_NAMES,
    Judge,
    allowing_for_speech,
    neutral_odds,
    speaking_odds,
    with_neutral_odds,
)
from skfer.tracking._observations import NO_FACE, OK, Observation
from skfer.tracking._own_model import OwnModel
from skfer.tracking._regions import REGIONS

Row = dict[str, Any]
_SCORES = [f"score_{name}" for name in CLASSES]
_POSE = "box_x", "box_y", "box_side", "yaw", "pitch", "roll", "confidence"
_LANDMARKS = [f"{axis}_{point}" for point in range(468) for axis in "xyz"]
# Set on generated videos. The second is how much of a face's leaning at rest shows in a slight act.
_ODDS_PER_EXCESS, _LEANING = 6.5, 0.5
_SURELY_NEUTRAL = np.log((np.array(CLASSES) == NEUTRAL) + 1e-30)
_NEIGHBOUR_WEIGHT = 0.75  # So that two neighbours outvote one answer, and one does not.


class Answer(NamedTuple):
    """What a run of the models gives. It stands for the rows around it."""

    classes: np.ndarray  # The starter model's log-probabilities.
    columns: Row


class RowMaker:
    """Puts the starter model's answers into rows, or those of a user's model."""

    def __init__(
        self, judge: Judge, own: OwnModel | None, threshold: float | None, landmarks: bool
    ) -> None:
        self._judge, self._own, self._has_landmarks = judge, own, landmarks
        self._threshold, own_columns = threshold, own.columns if own else []
        self._gives_labels = "label" not in own_columns
        self._gives_units = not set(own_columns) & set(UNIT_NAMES)
        self._blank: Row = (
            {"frame": None, "time": None, "person": None, "status": NO_FACE}
            | dict.fromkeys(_POSE, math.nan)
            | {"label": None, "probability": math.nan, "intensity": math.nan}
            | {"talking": None, "rest_frame": None}
            | dict.fromkeys((_SCORES if self._gives_labels else []), math.nan)
            | {name: math.nan for name in own_columns if name != "label"}
            | dict.fromkeys((*REGIONS, *(UNIT_NAMES if self._gives_units else ())), math.nan)
            | dict.fromkeys(_LANDMARKS if landmarks else (), math.nan)
        )
        self.columns = list(self._blank)

    def empty(self, frame: int, time: float) -> Row:
        return self._blank | {"frame": frame, "time": time}

    def row(self, seen: Observation, answer: Answer | None, intensity: float) -> Row:
        (x, y), side, face = center_of(seen.view.pose), side_of(seen.view.pose), seen.view.face
        roll = math.degrees(math.atan2(seen.view.pose[1, 0], seen.view.pose[0, 0]))
        pose = x - side / 2, y - side / 2, side, face.yaw, face.pitch, roll, face.score
        row = self.empty(seen.frame, seen.time)
        row.update(zip(_POSE, pose, strict=True), person=seen.person.number, status=seen.status)
        if self._has_landmarks:
            drift = seen.view.drift
            points = np.c_[
                moved(drift, face.landmarks[:, :2]), face.landmarks[:, 2] * side_of(drift)
            ]
            row.update(zip(_LANDMARKS, points.ravel().tolist(), strict=True))
        if answer and seen.status == OK:
            if self._gives_labels:
                classes = self._given_motion(answer.classes, seen, intensity).tolist()
                best = classes.index(max(classes))
                row.update(zip(_SCORES, classes, strict=True))
                row.update(label=CLASSES[best], probability=math.exp(classes[best]))
            row.update(answer.columns, intensity=intensity)
            row["talking"] = seen.person.speech.is_talking(seen.time)
            row.update(zip(REGIONS, seen.regions, strict=True))
            row["rest_frame"] = seen.rest.frame if seen.rest.is_at_rest else None
        return row

    def answer(self, seen: Observation, neighbours: Sequence[Observation] = ()) -> Answer:
        """For an observation that has a look, steadied by those beside it."""
        assert seen.look is not None
        shares = np.exp(self._classes(seen))
        shares += _NEIGHBOUR_WEIGHT * sum(np.exp(self._classes(one)) for one in neighbours)
        columns: Row = {}
        if self._gives_units:
            units = self._judge.units(seen.look, seen.change).tolist()
            columns.update(zip(UNIT_NAMES, units, strict=True))
        if self._own:
            if seen.answer is None:
                seen.answer = self._own.answer(seen.rest.view, seen.view, self._movement(seen))
            columns.update(seen.answer)
        return Answer(np.log(shares / shares.sum() + 1e-30), columns)

    def _classes(self, seen: Observation) -> np.ndarray:
        assert seen.look is not None
        if seen.person.speech.is_speaker(seen.time):
            return allowing_for_speech(seen.classes, seen.look)
        return seen.classes

    def _given_motion(self, classes: np.ndarray, seen: Observation, intensity: float) -> np.ndarray:
        """The model allows for any fidgeting, so on a still face it would miss slight acts."""
        if seen.rest.is_at_rest and self._threshold is not None and intensity < self._threshold:
            return _SURELY_NEUTRAL
        habits = seen.rest.habits
        excess = habits.excess(seen.deviation, intensity) if seen.deviation else 0
        if not excess or seen.person.speech.is_speaker(seen.time):
            return classes
        odds = neutral_odds(classes) - _ODDS_PER_EXCESS * excess
        return with_neutral_odds(classes - _LEANING * habits.classes, odds)

    def _movement(self, seen: Observation) -> float:
        """A user's model has not learned speech, so the look must vouch for the movement then."""
        assert seen.look is not None
        is_speech = seen.person.speech.is_speaker(seen.time) and speaking_odds(seen.look) > 0
        return 0 if is_speech else seen.strength
