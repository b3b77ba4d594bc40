"""The furrows that action units bring out. Like real ones, they change the skin's brightness."""

import numpy as np

from skfer.datasets.synthetic._action_units import Activation
from skfer.datasets.synthetic._anatomy import Anatomy
from skfer.datasets.synthetic._canvas import Grid, look_up


def skin_grid(pixel: float) -> Grid:
    return Grid.between(-1.25 - 1.2j, 1.25 + 2.1j, max(pixel, 1 / 128))


class Wrinkles:
    """One person's pattern of furrows, as the plain generator draws them."""

    def __init__(self, face: Anatomy, pixel: float, rng: np.random.Generator) -> None:
        self._grid = grid = skin_grid(pixel)
        depth = rng.uniform(0.6, 1.25)

        def furrows(darkness: float, width: float, *curves: list[complex]) -> np.ndarray:
            total = np.zeros(grid.shape, np.float32)
            for curve in curves:
                through = np.array(curve) + rng.normal(0, 0.01, (3, 2)) @ [1, 1j]
                # A furrow is a dark line beside a ridge that catches the light.
                total += grid.paired_stroke(list(through), width)
                total -= 0.45 * grid.paired_stroke(list(through + 2 * width * 1j), 1.6 * width)
            return -depth * darkness * total

        brow, corner = 1j * face.brow_y, face.mouth_corner
        wing, chin = face.nose_half_width + 1j * face.nose_y, 1j * face.chin_y
        rows = [brow - 1j * (0.22 + row * rng.uniform(0.11, 0.13)) for row in range(3)]
        inner_forehead = [[y - 0.3, y + 0.08 - 0.015j, y + 0.42] for y in rows]
        outer_forehead = [[y + 0.25, y + 0.55 - 0.04j, y + 0.85 + 0.06j] for y in rows]
        frown = [0.11 + brow - 0.2j, 0.08 + brow - 0.03j, 0.1 + brow + 0.15j]
        crows_feet = [
            [0.73 + 0.03j, 0.84 + 0.03j + y, 0.95 + 0.05j + 2 * y] for y in (-0.04j, 0.05j)
        ]
        under_eye = [0.3 + 0.15j, 0.52 + 0.21j, 0.76 + 0.14j]
        nose = [[0.04 + y, 0.12 + y + 0.05j, 0.22 + y + 0.16j] for y in (-0.02j, 0.1j, 0.21j)]
        upper_fold = [wing - 0.03 - 0.2j, wing + 0.12 - 0.02j, corner + 0.1 - 0.06j]
        smile_fold = [wing - 0.16j, corner + 0.05 - 0.22j, corner + 0.13 + 0.14j]
        dimple = [corner + 0.02 - 0.12j, corner + 0.06, corner + 0.03 + 0.13j]
        below_corner = [corner - 0.03j, corner + 0.06 + 0.1j, corner + 0.08 + 0.3j]
        chin_fold = [-0.15 + chin - 0.47j, 0.08 + chin - 0.47j, 0.3 + chin - 0.36j]
        self._patterns: list[tuple[dict[int, float], np.ndarray]] = [
            ({1: 1}, furrows(0.07, 0.018, *inner_forehead)),
            ({2: 1}, furrows(0.09, 0.018, *outer_forehead)),
            ({4: 1, 9: 0.4}, furrows(0.19, 0.024, frown)),
            ({6: 1, 7: 0.4}, furrows(0.17, 0.014, *crows_feet, under_eye)),
            ({9: 1}, furrows(0.13, 0.018, *nose)),
            ({9: 0.7, 10: 1, 11: 0.7}, furrows(0.3, 0.03, upper_fold)),
            ({12: 1, 20: 0.3}, furrows(0.24, 0.034, smile_fold)),
            ({14: 1}, furrows(0.28, 0.024, dimple)),
            ({15: 1, 20: 0.6}, furrows(0.2, 0.026, below_corner)),
            ({17: 1, 24: 0.3}, furrows(0.15, 0.028, chin_fold)),
        ]

    def gain(self, points: np.ndarray, activation: Activation) -> np.ndarray:
        """The factor on the brightness of the skin that rests at `points`."""
        gain = np.ones(self._grid.shape, np.float32)
        for weights, pattern in self._patterns:
            if any(activation.total(weights)):
                gain += pattern * np.minimum(activation.across(self._grid.x, weights), 1.3)
        return look_up(gain, self._grid.to_cells(points))
