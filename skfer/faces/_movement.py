"""How far a face has moved from its neutral look, measured on small crops."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from skfer.faces._head_flow import SKIN_CELLS, HeadFlow, head_flow
from skfer.faces._light import Lighting
from skfer.faces._regions import EYES, FACE, SIZE, correlation, oval
from skfer.faces._unwrap import GRID, Skin
from skfer.flow import Brox, FlowTo, staged_solver

_BROWS_AND_EYES = oval(0.5, 0.29, 0.36, 0.14)
_MOUTH = oval(0.5, 0.77, 0.26, 0.14)
_RIGID = oval(0.5, 0.52, 0.08, 0.09) | (FACE & ~oval(0.5, 0.54, 0.33, 0.6))
_FACE_INDEX, _SKIN_INDEX = np.flatnonzero(FACE), np.flatnonzero(SKIN_CELLS)
_LEFT_BY_A_DEGREE = 0.0008  # Face widths, as after generated turns and nods of London faces.
_EYE_STRIP, _EYE_CELLS = np.s_[14:30, 8:56], np.s_[7:15, 4:28]
_IN_EYES = (EYES[0] | EYES[1])[_EYE_STRIP][::2, ::2, None]
_FLOWS = {
    "full": Brox(),
    "quick": Brox(inner=1, sweeps=5),
    "head": Brox(inner=1, sweeps=7, finest_warps=0),  # At half the size, which shows a turn.
    "lids": Brox(inner=1, sweeps=4, sigma=0, finest_warps=2),
}
_solver = cache(lambda effort: staged_solver(_FLOWS[effort]))


class MovementMeter:
    """Compares crops of one head, of any size, with a neutral crop."""

    def __init__(self, neutral: np.ndarray, effort: str = "full") -> None:
        self.lighting = Lighting(neutral)
        self.flow_to = _solver(effort)(self.lighting.neutral)

    @cached_property
    def lid_flow_to(self) -> FlowTo:
        return _solver("lids")(self.lighting.neutral[_EYE_STRIP])

    def movement(self, crop: np.ndarray) -> float:
        """The root mean square of the flow over the face, less its median, in face widths."""
        return _spread(self.flow_to(self.lighting.apply(crop)))


class Motion:
    """What a flat crop of `SIZE` pixels has done since its neutral crop."""

    def __init__(self, meter: MovementMeter, crop: np.ndarray) -> None:
        self.crop, self.neutral = crop, meter.lighting.neutral
        self.relit = meter.lighting.apply(crop)
        self._flow = meter.flow_to(meter.lighting.with_neutral_eyes(self.relit))

    @cached_property
    def strength(self) -> float:
        """The movement of all but the eyes, in face widths."""
        return _spread(self._flow)

    @property
    def eye_changes(self) -> list[float]:
        """One minus each eye's correlation with its neutral look."""
        return [1 - correlation(self.relit[eye], self.neutral[eye]) for eye in EYES]


class SkinMotion(Motion):
    """What an unwrapped crop has done, split into the head's part and the skin's."""

    def __init__(self, meter: MovementMeter, crop: np.ndarray, start: Skin, turned: float) -> None:
        super().__init__(meter, crop)
        self.meter, self._start = meter, start
        self.turned = turned  # By the degrees that the crop has undone already.

    @cached_property
    def place(self) -> Skin:
        """Where the skin lies. The mesh shakes by a pixel, and reads too little of a small turn."""
        return self._start.shifted(self.head.flow)

    @property
    def degrees(self) -> float:
        """About how far the head has turned or nodded in all."""
        return self.turned + self.head.degrees

    @cached_property
    def strength(self) -> float:
        """The intensity, less most of what the head's turn could have made of it."""
        return max(self.intensity - _LEFT_BY_A_DEGREE * self.degrees, self.intensity / 10)

    @cached_property
    def flow(self) -> np.ndarray:
        """All of it, `(GRID, GRID, 2)`, in face widths."""
        return cv2.resize(self._flow, (GRID, GRID), interpolation=cv2.INTER_AREA) / SIZE

    @cached_property
    def head(self) -> HeadFlow:
        return head_flow(self.flow)

    @cached_property
    def skin(self) -> np.ndarray:
        """The flow `(GRID, GRID, 2)` that the head leaves, in face widths."""
        return self.flow - self.head.flow

    def skin_and_lids(self) -> np.ndarray:
        """As `skin`, with the eyes' own flow in their place."""
        lids = self.meter.lid_flow_to(self.relit[_EYE_STRIP])
        cells = cv2.resize(lids, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / SIZE
        flow = self.skin.copy()
        np.copyto(flow[_EYE_CELLS], cells - self.head.flow[_EYE_CELLS], where=_IN_EYES)
        return flow

    @cached_property
    def intensity(self) -> float:
        """The root mean square of `skin` over all but the eyes."""
        vectors = self.skin.reshape(-1, 2).take(_SKIN_INDEX, axis=0)
        return math.sqrt(np.vdot(vectors, vectors) / len(vectors))


def _spread(flow: np.ndarray) -> float:
    flow = flow.reshape(-1, 2).take(_FACE_INDEX, axis=0)
    flow -= np.median(flow[::7], axis=0)
    return float(np.sqrt(2 * np.mean(flow * flow))) / SIZE


def expressive_change(earlier: np.ndarray, later: np.ndarray) -> float:
    """Allaert et al.'s key-frame score of two `SIZE` crops: change in mobile parts over rigid."""
    changed = cv2.absdiff(earlier, later) > 10
    mobile = changed[_BROWS_AND_EYES].mean() + changed[_MOUTH].mean()
    return float(mobile / (changed[_RIGID].mean() + 0.01))
