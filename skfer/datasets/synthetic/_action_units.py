"""The action units of the Facial Action Coding System (FACS), and how they pull the skin."""

import cmath
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from skfer.datasets.synthetic._anatomy import Anatomy
from skfer.datasets.synthetic._canvas import Grid, ramp
from skfer.datasets.synthetic._checks import check_one_or_two
from skfer.exceptions import SkferError

ACTION_UNITS: Mapping[int, str] = MappingProxyType(
    {
        1: "inner brow raiser",
        2: "outer brow raiser",
        4: "brow lowerer",
        5: "upper lid raiser",
        6: "cheek raiser",
        7: "lid tightener",
        9: "nose wrinkler",
        10: "upper lip raiser",
        11: "nasolabial deepener",
        12: "lip corner puller",
        14: "dimpler",
        15: "lip corner depressor",
        16: "lower lip depressor",
        17: "chin raiser",
        18: "lip pucker",
        20: "lip stretcher",
        22: "lip funneler",
        23: "lip tightener",
        24: "lip pressor",
        25: "lips part",
        26: "jaw drop",
        27: "mouth stretch",
        43: "eyes closed",
    }
)
MAX_INTENSITY = 2.0
# The plain generator leaves them out of its expressions, and draws no random numbers for them.
SPEECH_UNITS = (18, 22)
PARTING_UNITS = (22, 25, 26, 27)  # other units bare the teeth only together with one of these

Intensities = Mapping[int, float | tuple[float, float]]
Weights = Mapping[int, float]  # what each unit adds to some effect at full strength
Pulls = dict[int, list[tuple[complex, float, float, complex]]]


class Activation:
    """Checked intensities of action units, as (the person's left, the person's right)."""

    def __init__(self, action_units: Intensities) -> None:
        if not isinstance(action_units, Mapping):
            raise SkferError(
                "action_units must map unit numbers to intensities, such as {12: 1.0}; "
                f"got {action_units!r}."
            )
        self.sides: dict[int, tuple[float, float]] = {}
        for unit, intensity in action_units.items():
            if unit not in ACTION_UNITS:
                raise SkferError(f"Action units must be among {list(ACTION_UNITS)}; got {unit!r}.")
            name = f"The intensity of action unit {unit}"
            sides = check_one_or_two(name, intensity, "(left, right)", 0, MAX_INTENSITY)
            if any(sides):
                self.sides[unit] = sides

    def total(self, weights: Weights) -> tuple[float, float]:
        """A weighted sum of intensities on each side."""
        left, right = (
            sum(sides[side] * weights.get(unit, 0.0) for unit, sides in self.sides.items())
            for side in (0, 1)
        )
        return left, right

    def across(self, x: np.ndarray, weights: Weights) -> np.ndarray:
        """The same sum at each x, blending from one side to the other over the midline."""
        left, right = self.total(weights)
        if left == right:  # mostly both 0, and one number broadcasts for less than an array
            return np.asarray(left, x.dtype)
        return right + (left - right) * ramp(x, -0.25, 0.25)


def average_pulls(face: Anatomy) -> Pulls:
    """Each unit's pulls on the person's left: centre, width, height and movement at full strength.

    The lids, the parting of the lips and the jaw are not here, because they tear the picture.
    """
    brow, nose, corner = 1j * face.brow_y, 1j * face.nose_y, face.mouth_corner
    lips, chin = 1j * face.mouth_y, 1j * face.chin_y
    wing = face.nose_half_width + nose
    return {
        1: [
            (0.17 + brow - 0.05j, 0.17, 0.17, -0.115j),
            (0.2 + brow - 0.42j, 0.25, 0.2, -0.035j),
        ],
        2: [
            (0.66 + brow - 0.06j, 0.23, 0.16, 0.008 - 0.105j),
            (0.6 + brow - 0.42j, 0.25, 0.2, -0.035j),
        ],
        4: [
            (0.3 + brow, 0.17, 0.14, -0.065 + 0.058j),
            (0.55 + brow - 0.12j, 0.25, 0.17, -0.025 + 0.04j),
        ],
        6: [
            (0.62 + 0.38j, 0.26, 0.19, 0.008 - 0.065j),
            (0.85 - 0.12j, 0.14, 0.14, -0.015 + 0.018j),
        ],
        7: [(0.45 + 0.2j, 0.2, 0.1, -0.015 - 0.012j)],
        9: [
            (wing - 0.15j, 0.18, 0.24, -0.012 - 0.1j),
            (0.12 + lips - 0.1j, 0.2, 0.17, -0.025j),
            (0.17 + brow + 0.03j, 0.2, 0.16, -0.015 + 0.05j),
        ],
        10: [(wing + 0.04 + 0.05j, 0.18, 0.22, 0.015 - 0.065j)],
        11: [(wing + 0.13 + 0.12j, 0.15, 0.16, 0.025 - 0.03j)],
        12: [
            (corner + 0.08 - 0.03j, 0.2, 0.22, 0.105 - 0.115j),
            (wing + 0.33 - 0.08j, 0.27, 0.27, 0.035 - 0.05j),
        ],
        14: [(corner + 0.04, 0.15, 0.16, 0.075 - 0.055j)],
        15: [(corner + 0.03 + 0.07j, 0.15, 0.2, 0.012 + 0.08j)],
        16: [(0.2 + lips + 0.3j, 0.2, 0.15, 0.02 + 0.02j)],
        17: [
            (0.1 + chin - 0.35j, 0.22, 0.24, -0.005 - 0.04j),
            (0.08 + lips + 0.08j, 0.17, 0.15, -0.015j),
        ],
        18: [(corner - 0.03, 0.22, 0.24, -0.125 + 0j)],
        20: [(corner + 0.08 + 0.08j, 0.22, 0.25, 0.11 + 0.045j)],
        22: [(corner, 0.2, 0.22, -0.06 + 0j)],
        23: [(corner, 0.17, 0.17, -0.05 + 0j)],
        24: [(corner, 0.17, 0.14, 0.012 + 0.006j)],
        26: [(corner + 0.05, 0.25, 0.3, -0.025 + 0j)],
        27: [(corner + 0.05, 0.27, 0.35, -0.045 + 0j)],
    }


def sample_pulls(face: Anatomy, rng: np.random.Generator) -> Pulls:
    """One person's muscles, each a little off the average in place, reach, power and direction."""
    pulls = average_pulls(face)
    for unit, average in pulls.items():
        if unit in SPEECH_UNITS:
            continue
        right, down, reach, power, turn = rng.uniform(-1, 1, 5).tolist()
        offset, size = 0.03 * complex(right, down), 1 + 0.15 * reach
        factor = cmath.rect(1 + 0.2 * power, 0.22 * turn)
        pulls[unit] = [
            (centre + offset, width * size, height * size, movement * factor)
            for centre, width, height, movement in average
        ]
    return pulls


def skin_movement(grid: Grid, pulls: Pulls, activation: Activation) -> np.ndarray:
    """The summed pull of the active units at each point of the grid, as complex numbers."""
    rows = []
    for unit, (left, right) in activation.sides.items():
        for centre, width, height, movement in pulls.get(unit, []):
            rows.append((centre, width, height, left * movement))
            rows.append((-centre.conjugate(), width, height, -right * movement.conjugate()))
    if not rows:
        return np.zeros(grid.shape, np.complex64)
    centres, widths, heights, movements = (np.array(column) for column in zip(*rows, strict=True))
    across = grid.gaussians(centres, widths, heights, movements.real)
    return across + 1j * grid.gaussians(centres, widths, heights, movements.imag)
