"""What is measured on a face in every frame, and what is judged at each run of the mesh."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skfer.faces import SkinMotion, center_of, side_of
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
    intensity: float = field(init=False)
    strength: float = field(init=False)
    regions: list[float] = field(init=False)

    def judged_by(self, judge: Judge) -> np.ndarray:
        assert self.look is not None
        if self.classes is None:
            look, change = self.look, self.change
            self.classes = judge.together(look, change) if change else judge.alone(look)
        return self.classes

    def measure(self) -> SkinMotion:
        """Compare the face with the person's present resting face."""
        self.rest, self.change, self.classes, self.answer = self.person.rest, None, None, None
        resting, view = self.rest.view.as_rest, self.view
        skin = resting.skin_at(view.face).moved(view.drift)
        motion = resting.compare(view.pyramid, skin, resting.degrees_undone(view.face))
        self.intensity, self.strength = motion.intensity, motion.strength
        self.regions = region_lengths(motion)
        if self.look and self.rest.is_at_rest:
            self.change = self.rest.change_to(view, skin.shifted(motion.head.flow))
        return motion


def status_of(view: View, look: Look) -> str:
    (x, y), (height, width), face = center_of(view.pose), view.pyramid.shape, view.face
    facing = np.cos(np.radians(face.yaw)) * np.cos(np.radians(face.pitch))
    if facing < np.cos(np.radians(_MOST_TURN)):
        return TURNED
    is_cut_off = min(x, y, width - x, height - y) < (0.5 - _MOST_OVERHANG) * side_of(view.pose)
    return OBSCURED if is_cut_off or look.is_covered else OK
