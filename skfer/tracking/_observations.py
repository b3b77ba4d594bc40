"""What is measured on a face in every frame, and what is judged at each run of the mesh."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skfer.faces import HeadFlow, SkinMotion, center_of, side_of
from skfer.models import Change, Judge, Look
from skfer.tracking._people import Person, Rest
from skfer.tracking._regions import region_lengths
from skfer.tracking._view import View

OK, NO_FACE, TURNED, OBSCURED = "ok", "no_face", "turned", "obscured"
_MOST_TURN = 55  # Degrees.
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
    classes: np.ndarray | None = None  # The starter model's, before habits are allowed for.
    answer: dict[str, Any] | None = None  # A user's model's.
    rest: Rest = field(init=False)
    head: HeadFlow = field(init=False)
    intensity: float = field(init=False)
    strength: float = field(init=False)
    regions: list[float] = field(init=False)

    def judged_by(self, judge: Judge) -> np.ndarray:
        assert self.look is not None
        if self.classes is None:
            look, change = self.look, self.change
            self.classes = judge.together(look, change) if change else judge.alone(look)
        return self.classes

    def measure(self, last: "Observation | None" = None) -> SkinMotion:
        """Compare the face with the person's present resting face.

        It starts from the head's flow in the `last` frame, so that a nod that has been taken out
        stays out during an expression, when it could not be told apart.
        """
        self.rest, self.change, self.classes, self.answer = self.person.rest, None, None, None
        resting, view = self.rest.view.as_rest, self.view
        skin, turned = (
            resting.skin_at(view.face).moved(view.drift),
            resting.degrees_undone(view.face),
        )
        start = None
        if last and last.rest is self.rest and last.status == OK:
            is_flat = not (turned or resting.degrees_undone(last.view.face))
            start = last.head if is_flat or last.view.face is view.face else None
        if start is not None:
            skin, turned = skin.shifted(start.flow), turned + start.degrees
        motion = resting.compare(view.pyramid, skin, turned)
        self.head = motion.head if start is None else start.then(motion.head)
        self.intensity, self.strength = motion.intensity, motion.strength
        self.regions = region_lengths(motion)
        if self.look and self.rest.is_at_rest:
            self.change = self.rest.change_to(view, skin.shifted(motion.head.flow))
        return motion


def status_of(view: View, is_covered: bool) -> str:
    (x, y), (height, width), face = center_of(view.pose), view.pyramid.shape, view.face
    facing = math.cos(math.radians(face.yaw)) * math.cos(math.radians(face.pitch))
    if facing < math.cos(math.radians(_MOST_TURN)):
        return TURNED
    is_cut_off = min(x, y, width - x, height - y) < (0.5 - _MOST_OVERHANG) * side_of(view.pose)
    return OBSCURED if is_cut_off or is_covered else OK
