"""How far each part of a face has moved."""

from functools import cache

import numpy as np

from skfer.faces import SkinMotion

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


def region_lengths(motion: SkinMotion) -> list[float]:
    """The length of each region's mean displacement, in face widths."""
    flow = motion.skin_and_lids()
    means = _weights(len(flow)) @ flow.reshape(-1, 2)
    return np.hypot(means[:, 0], means[:, 1]).tolist()


@cache
def _weights(side: int) -> np.ndarray:
    y, x = (np.indices((side, side)).reshape(2, -1) + 0.5) / side
    bells = np.array(
        [
            np.exp(-(((x - 0.5 - sign * across) / wide) ** 2 + ((y - down) / high) ** 2) / 2)
            for across, down, wide, high in _PLACES.values()
            for sign in _SIDES.values()
        ]
    )
    bells[bells < 1e-4] = 0  # Tiny numbers make products slow.
    return (bells / bells.sum(axis=1, keepdims=True)).astype(np.float32)
