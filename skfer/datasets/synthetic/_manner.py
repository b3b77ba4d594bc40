"""How one performance of an expression differs from another with the same action units.

The plain generator moves every face in nearly one way, which a classifier can learn by heart. The
ranges here are wide on purpose, so that real faces have a chance of falling within them.
"""

import cmath
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from skfer.datasets.synthetic._action_units import Pulls, Weights, average_pulls
from skfer.datasets.synthetic._anatomy import Anatomy
from skfer.datasets.synthetic._canvas import Grid


@dataclass(frozen=True)
class Manner:
    """How the lids and lips open, and what lies behind."""

    # As shares of the eye's opening at rest.
    lower_lid_rise: Weights
    upper_lid_drop: Weights
    widest_stare: float
    # In face units.
    upper_lip_lift: Weights
    lower_lip_fall: Weights
    widest_jaw: float
    # As shares of each lip's height.
    thinning: Weights
    pout: float  # how far the chin raiser rolls the lower lip out
    # 0 is an almond, and 2 nearly a box.
    squareness: float
    upper_squaring: Weights
    lower_squaring: Weights
    sticking: float  # the share of the lips, at the corners, that parts only under strain
    rigid_teeth: bool  # or else they bend with the lips
    arch_width: float
    bite_depth: float  # of the upper teeth's edge, below the closed lips
    lower_teeth_depth: float
    tooth_gaps: float
    lip_shadow: float
    mouth_light: float
    least_light: float  # dark skin does not make dark teeth
    tongue_height: float


PLAIN_MANNER = Manner(
    lower_lid_rise={6: 0.17, 7: 0.2, 9: 0.08, 12: 0.04},
    upper_lid_drop={5: -0.27, 7: 0.1, 6: 0.05, 4: 0.04},
    widest_stare=0.45,
    upper_lip_lift={25: 0.025, 27: 0.02, 9: 0.03, 10: 0.06, 12: 0.03, 22: 0.03},
    lower_lip_fall={25: 0.035, 16: 0.06, 12: 0.035, 20: 0.04, 22: 0.03},
    widest_jaw=0.45,
    thinning={23: 0.35, 24: 0.45, 20: 0.15, 12: 0.15, 18: -0.2, 22: -0.3},
    pout=0.0,
    squareness=0.0,
    upper_squaring={},
    lower_squaring={},
    sticking=0.0,
    rigid_teeth=False,
    arch_width=1.0,
    bite_depth=0.06,
    lower_teeth_depth=0.0,
    tooth_gaps=1.0,
    lip_shadow=0.0,
    mouth_light=1.0,
    least_light=0.0,
    tongue_height=0.15,
)
_RANGES = {
    "widest_stare": (0.55, 0.8),
    "widest_jaw": (0.45, 0.6),
    "pout": (-0.1, 0.4),
    "squareness": (0.0, 0.6),
    "sticking": (0.0, 0.35),
    "arch_width": (1.05, 1.55),
    "bite_depth": (0.02, 0.09),
    "lower_teeth_depth": (-0.04, 0.02),
    "tooth_gaps": (0.6, 2.2),
    "lip_shadow": (0.15, 0.6),
    "mouth_light": (0.8, 1.15),
    "least_light": (0.6, 0.9),
    "tongue_height": (0.05, 0.35),
}
_TYPICAL_WEIGHTS: dict[str, Weights] = {
    "lower_lid_rise": {6: 0.19, 7: 0.27, 9: 0.14, 10: 0.04, 12: 0.05, 5: -0.04},
    "upper_lid_drop": {5: -0.42, 7: 0.13, 6: 0.06, 4: 0.05, 9: 0.12, 2: -0.04},
    "upper_lip_lift": {25: 0.022, 27: 0.025, 9: 0.018, 10: 0.052, 12: 0.052, 22: 0.035},
    "lower_lip_fall": {25: 0.032, 16: 0.06, 12: 0.036, 20: 0.055, 22: 0.03},
    "thinning": {23: 0.38, 24: 0.45, 20: 0.2, 12: 0.18, 14: 0.15, 18: -0.2, 22: -0.3},
    "upper_squaring": {10: 0.7, 9: 0.2, 12: 0.3, 20: 0.2, 22: 0.3},
    "lower_squaring": {20: 1.1, 16: 0.6, 15: 0.5, 17: 0.5, 22: 0.3},
}


def sample_manner(rng: np.random.Generator) -> Manner:
    traits: dict[str, Any] = {name: rng.uniform(*limits) for name, limits in _RANGES.items()}
    for name, typical in _TYPICAL_WEIGHTS.items():
        reach = rng.uniform(0.7, 1.3)
        traits[name] = {unit: reach * rng.uniform(0.75, 1.25) * typical[unit] for unit in typical}
    return Manner(rigid_teeth=True, **traits)


def _further_pulls(face: Anatomy) -> Pulls:
    """Skin that real muscles drag along, further afield than `average_pulls` reach."""
    brow, nose, corner = 1j * face.brow_y, 1j * face.nose_y, face.mouth_corner
    lips, chin = 1j * face.mouth_y, 1j * face.chin_y
    wing = face.nose_half_width + nose
    return {
        1: [(0.45 + brow - 0.15j, 0.25, 0.25, -0.018j), (0.3 + brow + 0.06j, 0.16, 0.1, -0.015j)],
        2: [(0.5 + brow - 0.15j, 0.3, 0.3, 0.005 - 0.015j)],
        4: [(0.5 + brow, 0.25, 0.16, -0.015 + 0j), (0.65 + brow, 0.25, 0.18, 0.012j)],
        6: [(0.7 + 0.5j, 0.25, 0.25, 0.004 - 0.012j)],
        7: [(0.5 - 0.2j, 0.22, 0.09, -0.006 + 0.012j)],
        9: [
            (nose - 0.2j, 0.13, 0.22, 0.024j),  # the tip is cartilage, and stays behind
            (0.45 + lips - 0.1j, 0.25, 0.25, -0.014j),
            (0.55 + 0.45j, 0.25, 0.25, -0.014 - 0.028j),
            (wing - 0.08j, 0.1, 0.12, 0.022 - 0.004j),
            (0.4 + brow - 0.05j, 0.28, 0.22, -0.012 + 0.016j),
            (0.3 + 0.22j, 0.14, 0.12, -0.015 - 0.012j),
        ],
        10: [
            (0.25 + lips - 0.12j, 0.2, 0.14, -0.015j),
            (0.5 + 0.55j, 0.22, 0.22, -0.015j),
            (nose - 0.12j, 0.11, 0.16, 0.016j),
            (wing - 0.08j, 0.1, 0.12, 0.015 - 0.008j),
        ],
        12: [
            # In the London smiles the jowls rise, and the nose and philtrum hardly do.
            (0.1 + nose, 0.26, 0.28, 0.021j),
            (0.85 + lips - 0.15j, 0.25, 0.35, 0.008 - 0.025j),
            (0.6 + lips + 0.35j, 0.28, 0.3, 0.006 - 0.032j),
        ],
        14: [(corner + 0.02, 0.16, 0.14, 0.025j), (corner + 0.25, 0.12, 0.2, -0.015 + 0j)],
        15: [(corner + 0.1 + 0.3j, 0.22, 0.25, 0.008 + 0.015j), (corner, 0.12, 0.12, -0.015j)],
        16: [(0.35 + lips + 0.35j, 0.25, 0.25, 0.012 + 0.015j)],
        17: [(0.1 + lips, 0.25, 0.2, -0.008j), (0.1 + chin - 0.15j, 0.3, 0.2, -0.012j)],
        20: [
            (corner + 0.1 + 0.35j, 0.3, 0.3, 0.02 + 0.025j),
            (wing + 0.1 + 0.05j, 0.22, 0.2, 0.02 + 0j),
            (corner - 0.06j, 0.2, 0.16, -0.022j),  # the upper lip stays level
        ],
        23: [(0.12 + lips - 0.2j, 0.22, 0.13, 0.01j), (corner + 0.2, 0.25, 0.3, -0.008 + 0j)],
        24: [(0.12 + lips - 0.2j, 0.22, 0.13, 0.01j), (0.12 + lips + 0.3j, 0.25, 0.18, -0.012j)],
        26: [(0.55 + nose + 0.1j, 0.3, 0.3, -0.008 + 0.012j)],
        27: [(0.55 + nose + 0.1j, 0.3, 0.35, -0.02 + 0.03j), (corner, 0.18, 0.2, -0.02 + 0j)],
    }


def improvise_pulls(face: Anatomy, rng: np.random.Generator) -> Pulls:
    """Muscles whose every pull strays from the average by itself, with some unforeseen ones."""

    def scatter(spread: float) -> complex:
        return complex(*rng.normal(0, spread, 2))

    further, pulls = _further_pulls(face), {}
    for unit, average in average_pulls(face).items():
        varied = []
        for centre, width, height, movement in average + further.get(unit, []):
            wider, taller, power, turn = rng.normal(0, (0.17, 0.17, 0.22, 0.22)).tolist()
            factor = cmath.rect(max(0.9 + power, 0), turn)
            size = width * np.exp(wider), height * np.exp(taller)
            varied.append((centre + scatter(0.035), *size, movement * factor))
        centre, width, height, movement = average[0]
        # Skin is a sheet, so a pull fades more slowly than a Gaussian.
        varied.append((centre, 1.9 * width, 1.9 * height, rng.uniform(0, 0.2) * movement))
        for reach in rng.uniform(0.1, 0.35, 2).tolist():
            varied.append((centre + scatter(0.2), reach, reach, scatter(0.09 * abs(movement))))
        pulls[unit] = varied
    return pulls


class Relief:
    """Shading of skin that bulges where it is pushed together, and flattens where stretched."""

    def __init__(self, grid: Grid, rng: np.random.Generator) -> None:
        self._grid = grid
        self._softness = rng.uniform(0.05, 0.12) / grid.step
        self._from_above, self._from_side = rng.uniform(0, 0.07), rng.normal(0, 0.02)
        crumples = grid.noise(rng, rng.uniform(0.05, 0.12))
        self._darkening = rng.uniform(0, 0.3) + rng.uniform(0.03, 0.2) * crumples

    def gain(self, movement: np.ndarray) -> np.ndarray:
        """The factor on the brightness at each point of the grid, from the skin's movement."""
        step = self._grid.step
        stretch = np.gradient(movement.real, step, axis=1) + np.gradient(movement.imag, step)[0]
        bulge = cv2.GaussianBlur(-stretch.astype(np.float32), (0, 0), self._softness)
        down, across = np.gradient(bulge, step)
        # Skin that is pushed together shadows itself; stretching it adds no light.
        shade = self._from_above * down + self._from_side * across
        shade -= self._darkening * np.maximum(bulge, 0)
        return np.exp(0.22 * np.tanh(shade / 0.22)).astype(np.float32)
