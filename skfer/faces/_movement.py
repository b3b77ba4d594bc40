"""How far a face has moved from its neutral look, measured on small crops."""

from functools import cache

import cv2
import numpy as np

from skfer.faces._light import Lighting
from skfer.faces._regions import EYES, FACE, SIZE, correlation, oval
from skfer.flow import Brox
from skfer.flow._pyramid import staged_solver

_BROWS_AND_EYES = oval(0.5, 0.29, 0.36, 0.14)
_MOUTH = oval(0.5, 0.77, 0.26, 0.14)
_RIGID = oval(0.5, 0.52, 0.08, 0.09) | (FACE & ~oval(0.5, 0.54, 0.33, 0.6))
_FACE_INDEX = np.flatnonzero(FACE)
_solver = cache(lambda: staged_solver(Brox()))


class MovementMeter:
    """Compares crops of one head, of any size, with a neutral crop."""

    def __init__(self, neutral: np.ndarray) -> None:
        self._lighting = Lighting(neutral)
        self._flow_to = _solver()(self._lighting.neutral)

    def movement(self, crop: np.ndarray) -> float:
        """The root mean square of the flow over the face, less its median, in face widths."""
        return self._movement(self._lighting.apply(crop))

    def skin_and_eyes(self, crop: np.ndarray) -> tuple[float, list[float]]:
        """The movement without the eyes, and one minus each eye's correlation with its neutral."""
        later, neutral = self._lighting.apply(crop), self._lighting.neutral
        eyes = [1 - correlation(later[eye], neutral[eye]) for eye in EYES]
        return self._movement(self._lighting.with_neutral_eyes(later)), eyes

    def _movement(self, later: np.ndarray) -> float:
        flow = self._flow_to(later).reshape(-1, 2).take(_FACE_INDEX, axis=0)
        flow -= np.median(flow[::7], axis=0)
        return float(np.sqrt(2 * np.mean(flow * flow))) / SIZE


def expressive_change(earlier: np.ndarray, later: np.ndarray) -> float:
    """Allaert et al.'s key-frame score of two `SIZE` crops: change in mobile parts over rigid."""
    changed = cv2.absdiff(earlier, later) > 10
    mobile = changed[_BROWS_AND_EYES].mean() + changed[_MOUTH].mean()
    return float(mobile / (changed[_RIGID].mean() + 0.01))
