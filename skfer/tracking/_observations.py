"""What is measured on a face in every frame, and what is judged at each run of the mesh."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skfer.faces import SkinMotion, center_of, leftover_of, side_of
from skfer.models import Change, Look, neutral_odds
from skfer.tracking._habits import Deviation
from skfer.tracking._people import Person, Rest
from skfer.tracking._regions import EYES, region_lengths
from skfer.tracking._view import View

OK, NO_FACE, TURNED, OBSCURED = "ok", "no_face", "turned", "obscured"
_MOST_TURN = 55  # Degrees.
# Degrees. Habits are learned from flow alone, since the mesh's shake has no pattern to learn.
_FLOW_REACH = 15
_MOST_OVERHANG = 0.2  # Of a face's width, past the edge of the frame.


@dataclass(eq=False)
class Observation:
    """One person in one frame. It is measured again if a better resting face turns up in time."""

    frame: int
    time: float
    person: Person
    view: View
    status: str = OK
    # The look and the change are those of the observations that have a mesh of their own.
    look: Look | None = None
    change: Change | None = None
    answer: dict[str, Any] | None = None  # A user's model's.
    classes: np.ndarray = field(init=False)  # The starter model's, before habits are allowed for.
    rest: Rest = field(init=False)
    deviation: Deviation | None = field(init=False)
    _plain_intensity: float = field(init=False)
    strength: float = field(init=False)
    regions: list[float] = field(init=False)

    @property
    def intensity(self) -> float:
        """It becomes more exact as the person's habits are learned."""
        return min(self._plain_intensity, self.deviation.size if self.deviation else math.inf)

    def measure(self) -> SkinMotion:
        """Compare the face with the person's present resting face."""
        self.rest, self.change, self.answer = self.person.rest, None, None
        motion = self.rest.view.motion_to(self.view)
        self._plain_intensity, self.strength = motion.intensity, motion.strength
        self.deviation = self._deviation(motion)
        self.regions = region_lengths(motion)
        if self.look:
            self._judge(self.look, motion)
        return motion

    def _deviation(self, motion: SkinMotion) -> Deviation | None:
        if motion.turned:
            if self.rest.view.as_rest.degrees_undone(self.view.face, _FLOW_REACH):
                return None
            motion = self.rest.view.motion_to(self.view, least=_FLOW_REACH)
        return Deviation(self.rest.habits, self.time, leftover_of(motion.flow))

    def _judge(self, look: Look, motion: SkinMotion) -> None:
        judge = self.person.judge
        if not self.rest.is_at_rest:
            self.classes = judge.alone(look)
            return
        if self.deviation and self.rest.habits.explain(self.deviation):
            self.change = self.rest.calm_change_to(self.view, motion, self.time, self.regions[EYES])
        else:
            self.change = self.rest.change_to(self.view, motion)
        self.classes = judge.together(look, self.change)
        is_silent = not self.person.speech.is_speaker(self.time)
        if self.deviation and self.status == OK and is_silent and neutral_odds(self.classes) > 0:
            self.rest.habits.add(self.deviation, self.classes)


def status_of(view: View, is_covered: bool) -> str:
    (x, y), (height, width), face = center_of(view.pose), view.pyramid.shape, view.face
    facing = math.cos(math.radians(face.yaw)) * math.cos(math.radians(face.pitch))
    if facing < math.cos(math.radians(_MOST_TURN)):
        return TURNED
    is_cut_off = min(x, y, width - x, height - y) < (0.5 - _MOST_OVERHANG) * side_of(view.pose)
    return OBSCURED if is_cut_off or is_covered else OK
