"""How far a sample's face moves, and how much of that its noise could explain."""

from typing import Any

import cv2
import numpy as np

from skfer.faces import MovementMeter
from skfer.features import describe_each
from skfer.io import as_faces

# In face widths. Copies of one photograph that are shifted or recompressed stay near this.
LEAST_MOVEMENT = 0.0002
# The false movement for each unit of `_noise`. Still London faces at 170 to 675 px, bright and dim,
# with noise of 2 to 20 grey levels and through JPEG, gave 0.005 to 0.011 in flat and mesh crops.
_MOVEMENT_PER_NOISE = 0.011
_SIZE, _INNER_FACE, _PATCHES = (64, 64), np.s_[12:56, 14:50], (9, 11)


def measure_movement(faces: Any) -> np.ndarray:
    """How far each sample's skin moves from its first face at most, in face widths.

    It is NaN for a single face, which shows no movement either way.
    """
    return movement_and_floor(faces)[0]


def movement_and_floor(faces: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's movement, and the most that its noise alone would give."""

    def furthest(sample: np.ndarray) -> np.ndarray:
        if len(sample) == 1:
            return np.array([np.nan, np.nan])
        meter = MovementMeter(sample[0])
        movements = [meter.movement(face) for face in sample[1:]]
        floor = _MOVEMENT_PER_NOISE * _noise(sample[0], sample[1 + np.argmax(movements)])
        return np.array([max(movements), max(floor, LEAST_MOVEMENT)])

    movement, floor = describe_each(furthest, as_faces(faces, "MovementGate", allow_still=True)).T
    return movement, floor


def _noise(first: np.ndarray, later: np.ndarray) -> float:
    """How much fine detail differs in the quietest fifth of the face, as a share of all of it.

    Noise is everywhere, while an expression leaves some skin as it was.
    """
    change = cv2.absdiff(_detail(first), _detail(later))
    patches = cv2.resize(change, _PATCHES, interpolation=cv2.INTER_AREA).ravel()
    patches.sort()
    return float(patches[len(patches) // 5])


def _detail(face: np.ndarray) -> np.ndarray:
    small = cv2.resize(face, _SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5)))[_INNER_FACE]
    return detail * (detail.size / (cv2.norm(detail, cv2.NORM_L1) + 1e-6))
