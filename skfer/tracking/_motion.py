"""What one face's skin has done since its neutral look, apart from what its head has done."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces._light import Lighting
from skfer.faces._regions import EYE_COVER, SIZE, X, Y, oval
from skfer.flow import Brox
from skfer.flow._pyramid import staged_solver
from skfer.tracking._head_fit import POINT_INDEX, POINTS, split_flow
from skfer.tracking._head_shape import (
    RIGID_FLOWS,
    STRETCH,
    TURN,
    bell,
    degrees_turned,
    fit_own_shape,
    turn_terms,
    unknown_shape,
)
from skfer.tracking._kernels import correlate_zones

# Middle (from the face's midline, and from the crop's top) and spread, in face widths.
_PLACES = {
    "brow": (0.17, 0.235, 0.08, 0.03),
    "eye": (0.185, 0.35, 0.045, 0.025),
    "nose": (0.08, 0.57, 0.03, 0.04),
    "mouth_corner": (0.155, 0.75, 0.035, 0.035),
    "jaw": (0.1, 0.92, 0.06, 0.035),
}
_SIDES = {"left": 1, "right": -1}  # A person's left is on the picture's right.
REGIONS = tuple(f"{part}_{side}" for part in _PLACES for side in _SIDES)
EYES = slice(REGIONS.index("eye_left"), REGIONS.index("eye_right") + 1)
_LEFT_CORNER = REGIONS.index("mouth_corner_left")
_STRETCH_PER_DEGREE = 0.004
_DOUBT_PER_DEGREE = 0.00013
_DOUBT_PER_MISMATCH = 0.09  # A moving shadow makes flow, but the flow does not explain it.
_EYE_STRIP = np.s_[14:30, 8:56]
# Light is judged away from the outline and the eyes: passers-by and blinks are not light.
_LIT = (oval(0.5, 0.52, 0.31, 0.42) * (1 - EYE_COVER)).astype(np.float32)
_ZONES = np.where(Y > 0.62, 3, np.where(X < 0.5, 1, 2)).astype(np.uint8)
_ZONES[oval(0.5, 0.78, 0.17, 0.1)] = 0  # An open mouth never matches a closed one.
_POINT_ZONES = _ZONES[POINTS]


def _averager(weights: np.ndarray) -> np.ndarray:
    return (weights / weights.sum()).astype(np.float32).ravel()


_BELLS = [bell(sign * x, *rest) for x, *rest in _PLACES.values() for sign in _SIDES.values()]
_REGION_MEANS = np.array([_averager(weights[POINTS]) for weights in _BELLS])
_EYE_MEANS = np.array([_averager(weights[_EYE_STRIP]) for weights in _BELLS[EYES]]) / SIZE
_EYE_RIGID = np.einsum(
    "ep,npc->ecn", SIZE * _EYE_MEANS, RIGID_FLOWS[:, *_EYE_STRIP].reshape(len(RIGID_FLOWS), -1, 2)
)
_REGION_OFFSETS = _REGION_MEANS @ np.stack([X - 0.5, Y - 0.45], axis=-1, dtype="f4")[POINTS]
_CHIN, _NOSE = bell(0, 0.86, 0.07, 0.04), bell(0, 0.6, 0.1, 0.04)
_OPENING = _averager(_CHIN[POINTS]) - _averager(_NOSE[POINTS])
_SPEECH_FREE = np.stack(
    [1 - bell(0, 0.77, 0.08, 0.1), np.interp(Y, [0.55, 0.66], [1, 0])], axis=-1, dtype=np.float32
)[POINTS].ravel()
_MEAN_SQUARES = np.array([np.ones_like(_SPEECH_FREE), _SPEECH_FREE**2]) / len(POINT_INDEX)


class Motion(NamedTuple):
    """Lengths are in face widths."""

    intensity: float  # Root mean square over the face, the eyeballs and lids left out.
    beside_speech: float  # The same, without the movements that talking makes.
    opening: float  # Of the mouth.
    regions: np.ndarray  # In the order of `REGIONS`.
    turn: float  # Yaw and pitch together, roughly in degrees.
    doubt: float  # The intensity that the turn and the light could have made.
    width: float  # Of the mouth.
    head: np.ndarray  # The weights of `RIGID_FLOWS`.
    skin: np.ndarray  # The flow that those leave: u, v, u, v and so on.
    matches: list[float]  # Correlations once the flow is undone: two upper quarters, lower half.


class MotionMeter:
    """Compares crops of one head with its neutral crop."""

    def __init__(self, neutral: np.ndarray) -> None:
        self._lighting = Lighting(neutral, _LIT)
        face, eyes = self._lighting.neutral, self._lighting.neutral[_EYE_STRIP]
        self._face_flow = staged_solver(Brox(inner=1, sweeps=7))(face)
        self._lid_flow = staged_solver(Brox(inner=1, sweeps=4, sigma=0, finest_warps=2))(eyes)
        self._texture = _texture(face)
        self._own_shape = unknown_shape(2 * len(POINT_INDEX))

    def measure(self, crop: np.ndarray) -> Motion:
        relit = self._lighting.apply(crop)
        lids = self._lid_flow(relit[_EYE_STRIP]).reshape(-1, 2)
        later = self._lighting.with_neutral_eyes(relit)
        flow = self._face_flow(later)
        head, skin = split_flow(flow)
        weights = head.tolist()
        terms, turn = turn_terms(*weights[TURN]), degrees_turned(weights)
        expressed = skin - terms @ self._own_shape.flows
        matches = correlate_zones(
            self._texture, _texture(later), flow, POINT_INDEX, _POINT_ZONES
        ).tolist()
        doubt = math.hypot(
            _DOUBT_PER_DEGREE * turn,
            self._own_shape.error_at(terms),
            _DOUBT_PER_MISMATCH * (1 - min(matches[:2])),
        )
        # Raised brows or a dropped jaw pass in part for a longer head. Give that part back.
        most = _STRETCH_PER_DEGREE * turn
        excess = [stretch - min(max(stretch, -most), most) for stretch in weights[STRETCH]]
        means = _REGION_MEANS @ expressed.reshape(-1, 2) + _REGION_OFFSETS * np.array(excess, "f4")
        means[EYES] = _EYE_MEANS @ lids - _EYE_RIGID @ head
        intensity, beside_speech = np.sqrt(_MEAN_SQUARES @ (expressed * expressed)).tolist()
        return Motion(
            intensity=intensity,
            beside_speech=beside_speech,
            opening=float(_OPENING @ expressed[1::2]),
            regions=np.hypot(means[:, 0], means[:, 1]),
            turn=turn,
            doubt=doubt,
            width=float(means[_LEFT_CORNER, 0] - means[_LEFT_CORNER + 1, 0]),
            head=head,
            skin=skin,
            matches=matches,
        )

    def learn_shape(self, motions: Sequence[Motion]) -> np.ndarray:
        """Learn this head's shape from a sample of its motions.

        Returns a vector for each, such that their distances are intensities.
        """
        heads, skins = (
            np.array([one.head for one in motions]),
            np.array([one.skin for one in motions]),
        )
        terms = turn_terms(*heads[:, TURN].T)
        self._own_shape = fit_own_shape(terms, skins)
        return (skins - terms @ self._own_shape.flows) / math.sqrt(len(POINT_INDEX))


def _texture(crop: np.ndarray) -> np.ndarray:
    return cv2.blur(crop, (3, 3)) - cv2.blur(crop, (11, 11))
