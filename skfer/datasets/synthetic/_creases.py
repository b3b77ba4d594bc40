"""The wrinkles, folds and bulges of an improvised face, after the appearance changes in FACS."""

from dataclasses import dataclass

import numpy as np

from skfer.datasets.synthetic._action_units import Activation, Weights
from skfer.datasets.synthetic._anatomy import Anatomy
from skfer.datasets.synthetic._canvas import Blob, Grid, Stroke, look_up
from skfer.datasets.synthetic._wrinkles import skin_grid


@dataclass(frozen=True)
class _Feature:
    """Marks on the person's left that come and go together. Darkness is in log brightness."""

    units: Weights
    curves: list[list[complex]]
    darkness: float
    width: float
    overhang: complex = -1j  # the side on which skin bulges over the furrow
    shades: tuple[Blob, ...] = ()  # broad shadows, or highlights if negative
    pits: Blob | None = None  # a patch of dimpled skin


def _upper_face(face: Anatomy, rng: np.random.Generator) -> list[_Feature]:
    brow, spacing = 1j * face.brow_y, rng.uniform(0.09, 0.14)
    first, arch = brow - 1j * rng.uniform(0.17, 0.27), 1j * rng.uniform(0, 0.06)
    rows = [first - 1j * spacing * row for row in range(rng.integers(2, 5))]
    inner = [[y - 0.12 - arch, y + 0.15 - 0.7 * arch, y + 0.42 + 0.02j] for y in rows]
    outer = [[y + 0.22, y + 0.55 - 0.05j, y + 0.88 + 0.06j] for y in rows]
    apart = rng.uniform(0.05, 0.14)
    frown = [apart + 0.03 + brow - 0.2j, apart + brow - 0.02j, apart + 0.02 + brow + 0.17j]
    knot = [0.2 + brow - 0.02j, 0.25 + brow - 0.14j, 0.38 + brow - 0.22j]
    fan = (-0.025j, 0.005j, 0.035j)
    crows_feet = [[0.74 + 0.03j + y, 0.85 + 0.03j + 2 * y, 0.98 + 0.05j + 4 * y] for y in fan]
    pouch = [0.3 + 0.16j, 0.55 + 0.26j, 0.82 + 0.17j]
    lower_lid = [0.28 + 0.12j, 0.48 + 0.18j, 0.7 + 0.13j]
    socket, lid, cheek = 0.27 - 0.09j, 0.52 - 0.15j, 0.6 + 0.45j
    return [
        _Feature({1: 1}, inner, 0.12, 0.017, shades=((socket - 0.04j, 0.1, 0.05, -0.07),)),
        _Feature({2: 1}, outer, 0.11, 0.017, shades=((lid + 0.08, 0.17, 0.04, -0.1),)),
        _Feature({4: 1, 9: 0.4}, [frown], 0.3, 0.024, 1, ((socket, 0.14, 0.06, 0.14),)),
        _Feature({4: 1}, [knot], 0.1, 0.03, 1 + 1j),
        _Feature({6: 1, 7: 0.15}, crows_feet, 0.17, 0.013),
        _Feature({6: 1, 9: 0.4, 12: 0.25}, [pouch], 0.17, 0.022, -1j, ((cheek, 0.17, 0.1, -0.07),)),
        _Feature({7: 1, 6: 0.4, 9: 0.3}, [lower_lid], 0.2, 0.016),
        _Feature({7: 1, 9: 0.5, 5: -0.7}, [], 0, 0, shades=((0.48 + 0.01j, 0.17, 0.06, 0.14),)),
    ]


def _nose(face: Anatomy, rng: np.random.Generator) -> list[_Feature]:
    wing, corner = face.nose_half_width + 1j * face.nose_y, face.mouth_corner
    root = [[-0.08 + y, 0.03 + y, 0.15 + y + 0.02j] for y in (-0.1j, 0.03j)]
    slant = rng.uniform(0.08, 0.2) * 1j
    sides = [[0.04 + y, 0.14 + y + 0.35 * slant, 0.25 + y + slant] for y in (0.06j, 0.19j, 0.32j)]
    below_eye = [0.17 + 0.04j, 0.27 + 0.21j, 0.47 + 0.33j]
    # The fold of a sneer hooks round the wing of the nose, higher and squarer than a smile's.
    hook = [wing - 0.13 - 0.27j, wing + 0.05 - 0.19j, wing + 0.15 + 0.04j]
    sneer = [wing - 0.02 - 0.22j, wing + 0.16 + 0.04j, corner + rng.uniform(0.06, 0.16) + 0.08j]
    flank, nostril = 0.17 + 0.2j, wing - 0.12 - 0.04j
    return [
        _Feature({9: 1}, root, 0.2, 0.02),
        _Feature({9: 1}, sides, 0.19, 0.02, shades=((flank, 0.07, 0.16, 0.1),)),
        _Feature({9: 1}, [below_eye], 0.15, 0.024, 1 - 1j),
        _Feature({9: 1, 10: 0.4}, [hook], 0.22, 0.028, 1 - 1j, ((nostril, 0.06, 0.035, 0.2),)),
        _Feature({10: 1, 9: 0.45, 11: 0.7}, [sneer], 0.28, 0.028, 1 - 0.5j),
    ]


def _lower_face(face: Anatomy, rng: np.random.Generator) -> list[_Feature]:
    wing, corner = face.nose_half_width + 1j * face.nose_y, face.mouth_corner
    lips, chin, clear = 1j * face.mouth_y, 1j * face.chin_y, rng.uniform(0.07, 0.14)
    under_lip = lips + 1j * (0.58 * face.lip_height + 0.09)
    smile = [wing - 0.15j, corner + clear - 0.07 - 0.2j, corner + clear - 0.02 + 0.2j]
    stretch = [wing + 0.06 - 0.04j, corner + clear - 0.04j, corner + clear - 0.02 + 0.42j]
    dimple = [corner + 0.02 - 0.12j, corner + 0.07, corner + 0.03 + 0.14j]
    droop = [corner - 0.03 - 0.02j, corner + 0.06 + 0.09j, corner + 0.1 + 0.32j]
    chin_fold = [under_lip - 0.12, under_lip + 0.12 + 0.01j, under_lip + 0.32 + 0.14j]
    pursed = [
        [x + lips + 0.1 * side, 1.15 * x + lips + 0.18 * side, 1.35 * x + lips + 0.27 * side]
        for x in (0.08, 0.2)
        for side in (-1j, 1.15j)
    ]
    seam = [lips - 0.15, lips + 0.2, corner + 0.06]
    pit, boss = (corner, 0.045, 0.04, 0.3), chin - 0.27j
    under_cheek = (wing + 0.02 + 0.15j, 0.17, 0.11, 0.13)
    bulges = ((lips - 0.2j, 0.25, 0.05, -0.06), (under_lip - 0.03j, 0.25, 0.04, -0.12))
    return [
        _Feature({12: 1, 6: 0.2}, [smile], 0.24, 0.026, 1 - 0.6j, (pit, under_cheek)),
        _Feature({20: 1}, [stretch], 0.2, 0.028, 1),
        _Feature({14: 1}, [dimple], 0.32, 0.022, 1, (pit,)),
        _Feature({15: 1, 20: 0.25}, [droop], 0.26, 0.024, 1 - 1j),
        _Feature(
            {17: 1},
            [chin_fold],
            0.24,
            0.028,
            shades=((boss, 0.16, 0.07, -0.06),),
            pits=(boss, 0.2, 0.12, 0.07),
        ),
        _Feature({16: 1, 22: 0.7, 18: 0.5}, [], 0, 0, shades=((under_lip, 0.22, 0.05, 0.14),)),
        _Feature({23: 1, 18: 1}, pursed, 0.09, 0.014, 1),
        _Feature({24: 1}, [seam], 0.2, 0.018, shades=bulges),
    ]


class Creases:
    """One performance's marks on the skin, each with a depth, width and course of its own."""

    def __init__(self, face: Anatomy, pixel: float, rng: np.random.Generator) -> None:
        self._grid = skin_grid(pixel)
        self._features = _upper_face(face, rng) + _nose(face, rng) + _lower_face(face, rng)
        # Young skin in flat light hardly creases; old skin in hard light creases deeply.
        self._depth = rng.uniform(0.35, 1.35)
        self._seed = int(rng.integers(2**32))
        self._drawn: dict[int, np.ndarray] = {}

    def gain(self, points: np.ndarray, activation: Activation) -> np.ndarray:
        """The factor on the brightness of the skin that rests at `points`."""
        darkness = np.zeros(self._grid.shape, np.float32)
        for index, feature in enumerate(self._features):
            if any(activation.total(feature.units)):
                if index not in self._drawn:
                    rng = np.random.default_rng([self._seed, index])
                    self._drawn[index] = _draw(feature, self._grid, rng)
                strength = np.clip(activation.across(self._grid.x, feature.units), 0, 1.3)
                darkness += self._drawn[index] * strength
        # Folds that coincide deepen one another only so far.
        gain = np.exp(-0.8 * np.tanh(darkness * (self._depth / 0.8)))
        return look_up(gain, self._grid.to_cells(points))


def _draw(feature: _Feature, grid: Grid, rng: np.random.Generator) -> np.ndarray:
    strokes: list[Stroke] = []
    width = feature.width * rng.uniform(0.7, 1.4)
    beside = width * feature.overhang / abs(feature.overhang)
    for curve in feature.curves:
        through = np.array(curve) + rng.normal(0, 0.016, (3, 2)) @ [1, 1j]
        # The bulge darkens as it rolls into the furrow, and the far bank catches the light.
        profile = ((0, 1, 0.8), (1.5, 2.0, 0.35), (-2.2, 1.4, -0.25))
        depth = feature.darkness * rng.uniform(0.6, 1.4)
        for offset, spread, share in profile:
            strokes.append(((through + offset * beside).tolist(), spread * width, depth * share))
    darkness = grid.paired_strokes(strokes) if strokes else np.zeros(grid.shape, np.float32)
    if feature.shades:
        darkness += rng.uniform(0.3, 1.5) * grid.paired_blobs(*feature.shades)
    if feature.pits:
        darkness += grid.paired_blobs(feature.pits) * grid.noise(rng, rng.uniform(0.04, 0.07))
    # No face creases alike on both sides.
    return darkness * (rng.uniform(0.5, 1.4) * (1 + rng.uniform(-0.3, 0.3) * np.tanh(4 * grid.x)))
