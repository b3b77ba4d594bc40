"""The eyes and the mouth, where skin slides over what lies behind it.

Lids and lips move skin only up and down, linearly between a few lines across the face. Such a map
is inverted exactly by exchanging the lines' old and new places.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skfer.datasets.synthetic._action_units import PARTING_UNITS, Activation, Weights
from skfer.datasets.synthetic._anatomy import Anatomy, lens
from skfer.datasets.synthetic._canvas import bell, ramp
from skfer.datasets.synthetic._manner import Manner

_HAIRLINE_GAP = 1e-3  # keeps lines that touch in order


@dataclass(frozen=True)
class Slide:
    """The y of each line, top to bottom, at rest and when moved. The outer two stay put."""

    rest: list[np.ndarray]
    moved: list[np.ndarray]
    upper_edge: np.ndarray
    lower_edge: np.ndarray

    @classmethod
    def of(cls, lines: list[tuple[np.ndarray, np.ndarray | float]], upper_edge: int) -> "Slide":
        """From each line's place and shift; the opening lies below the line `upper_edge`."""
        rest = _in_order([place for place, _ in lines])
        moved = _in_order([place + shift for place, shift in lines])
        return cls(rest, moved, moved[upper_edge], moved[upper_edge + 1])

    def forward(self, y: np.ndarray) -> np.ndarray:
        return _interpolate(y, self.rest, self.moved)

    def backward(self, y: np.ndarray) -> np.ndarray:
        return _interpolate(y, self.moved, self.rest)

    def cover(self, y: np.ndarray, pixel: float) -> np.ndarray:
        """The share of a pixel at `y` that lies within the opening."""
        top = np.maximum(y - pixel / 2, self.upper_edge + 2 * _HAIRLINE_GAP)
        return np.maximum(np.minimum(y + pixel / 2, self.lower_edge) - top, 0) / pixel


def _in_order(lines: list[np.ndarray]) -> list[np.ndarray]:
    for index in range(1, len(lines)):
        lines[index] = np.maximum(lines[index], lines[index - 1] + _HAIRLINE_GAP)
    return lines


def _interpolate(y: np.ndarray, old: list[np.ndarray], new: list[np.ndarray]) -> np.ndarray:
    result = y.copy()
    for (top, bottom), (new_top, new_bottom) in zip(pairwise(old), pairwise(new), strict=True):
        height = bottom - top
        result += (new_bottom - new_top - height) * np.clip((y - top) / height, 0, 1)
    return result


def near_eyes(points: np.ndarray) -> np.ndarray:
    """Which points `slide_lids` can move."""
    return (np.abs(points.real) < 0.8) & (np.abs(points.imag) < 0.36)


def near_mouth(points: np.ndarray, face: Anatomy) -> np.ndarray:
    """Which points `slide_lips` can move."""
    y = points.imag
    return (np.abs(points.real) < 1.3) & (y > face.mouth_y - 0.55) & (y < face.chin_y + 0.8)


def slide_lids(
    x: np.ndarray,
    face: Anatomy,
    manner: Manner,
    activation: Activation,
    blink: float,
    gaze: complex,
) -> Slide:
    upper, lower = face.lid_margins(x)
    opening = lower - upper
    # As shares of the opening at rest. The upper lid follows the eye up and down.
    rise = np.minimum(activation.across(x, manner.lower_lid_rise), 0.45)
    drop = activation.across(x, manner.upper_lid_drop) + 0.3 * gaze.imag
    drop = np.clip(drop, -manner.widest_stare, 0.4)
    closed = np.minimum(activation.across(x, {43: 1.0}) + blink, 1)
    drop = drop + closed * (1 - rise - drop)
    lines: list[tuple[np.ndarray, np.ndarray | float]] = [
        (upper - 0.17, 0.0),
        (upper - 0.035, drop * opening),  # the lashes keep their thickness
        (upper, drop * opening),
        (lower, -rise * opening),
        (lower + 0.18, 0.0),
    ]
    return Slide.of(lines, upper_edge=2)


def turn_eyeballs(points: np.ndarray, gaze: complex, *, undo: bool = False) -> np.ndarray:
    """Move each iris as a whole, squeezing the white between it and the rim of the eye."""
    if not gaze:
        return points

    def move(values: np.ndarray, rest: list[float], shift: float) -> np.ndarray:
        moved = np.add(rest, [0, shift, shift, 0])
        return values + (
            np.interp(values, moved, rest - moved)
            if undo
            else np.interp(values, rest, moved - rest)
        )

    pupils = 0.5 * np.sign(points.real)
    x = pupils + move(points.real - pupils, [-0.24, -0.11, 0.11, 0.24], 0.09 * gaze.real)
    y = move(points.imag, [-0.25, -0.11, 0.06, 0.14], 0.05 * gaze.imag)
    return (x + 1j * y).astype(points.dtype)


def jaw_drop(manner: Manner, activation: Activation) -> float:
    """How far the jaw has fallen. It is one bone, so the two sides are averaged."""
    return min(sum(activation.total({25: 0.025, 26: 0.16, 27: 0.33})) / 2, manner.widest_jaw)


def _lip_shape(across: np.ndarray, squareness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of a lip's movement that its inner edge makes, and that its outer edge makes."""
    inner, outer = (lens(place * np.abs(place) ** squareness) for place in (across, across / 1.25))
    return inner, outer**2


def slide_lips(x: np.ndarray, face: Anatomy, manner: Manner, activation: Activation) -> Slide:
    seam, across, jaw = face.lip_seam(x), face.across_mouth(x), jaw_drop(manner, activation)
    strain = np.minimum(activation.across(x, {12: 1.0, 20: 1.0, 27: 1.0, 26: 0.5, 10: 0.4}), 1)
    across_opening = across / (1 - manner.sticking * (1 - strain))
    (top, above), (bottom, below) = (
        _lip_shape(across_opening, manner.squareness + activation.across(x, squaring))
        for squaring in (manner.upper_squaring, manner.lower_squaring)
    )
    parted = min(sum(activation.total(dict.fromkeys(PARTING_UNITS, 1.0))), 1.0)

    def baring(weights: Weights) -> np.ndarray:
        shares = {unit: 1.0 if unit in PARTING_UNITS else parted for unit in weights}
        return activation.across(x, {unit: weights[unit] * shares[unit] for unit in weights})

    lift = np.minimum(baring(manner.upper_lip_lift), 0.15)
    fall = jaw + np.minimum(baring(manner.lower_lip_fall), 0.15)
    thinning = np.minimum(activation.across(x, manner.thinning), 0.65)
    thinning = thinning * bell(1.2 * across) * ramp(np.abs(across), 2.0, 1.0)
    pout = manner.pout * activation.across(x, {17: 1.0}) * below
    jaw_width = ramp(np.abs(x), 1.3, 0.25)
    corners = 0.45 * jaw * jaw_width
    upper_lip, lower_lip = 0.42 * face.lip_height, 0.58 * face.lip_height
    lines: list[tuple[np.ndarray, np.ndarray | float]] = [
        (seam - 0.42, 0.0),
        (seam - upper_lip, 0.7 * corners * (1 - above) - lift * above + thinning * upper_lip),
        (seam, corners * (1 - top) - lift * top),
        (seam, corners * (1 - bottom) + fall * bottom),
        (
            seam + lower_lip,
            1.3 * corners * (1 - below) + fall * below - (thinning - pout) * lower_lip,
        ),
        (seam + 0.45, jaw * jaw_width),
        (face.chin_y - 0.12 * x * x, jaw * jaw_width),
        (np.full_like(x, face.chin_y + 0.8), 0.0),
    ]
    return Slide.of(lines, upper_edge=2)


def mouth_interior(
    points: np.ndarray, face: Anatomy, manner: Manner, jaw: float, pixel: float
) -> tuple[np.ndarray, np.ndarray]:
    """The colours ``(n, 3)`` behind the lips in full light, and which points move with the jaw."""
    across = face.across_mouth(points.real) / manner.arch_width
    # The teeth curve away from the camera, so they narrow and darken towards the corners.
    gaps = bell((np.abs(across * (3.6 + 1.6 * across * across) % 1 - 0.5) - 0.5) / 0.11)
    gaps *= manner.tooth_gaps
    light = 0.25 + 0.75 * bell(across * np.abs(across) / 0.5)
    bite = face.mouth_y + manner.bite_depth - 0.035 * across * across - 0.008 * gaps
    below_bite = points.imag - bite
    below_jaw = below_bite - (jaw + manner.lower_teeth_depth)
    edge = 0.7 * pixel
    layers = [
        (
            (150, 68, 72),
            ramp(below_jaw, -manner.tongue_height, -0.03) * bell(across / 0.5),
        ),  # tongue
        ((196, 186, 172), ramp(below_jaw, -edge, edge) * (1 - 0.2 * gaps)),  # lower teeth
        ((170, 92, 92), ramp(below_jaw, 0.1, 0.13)),  # lower gum
        ((44, 18, 20), bell(below_bite / 0.014)),  # shadow of the upper teeth
        ((240, 229, 210), ramp(below_bite, edge, -edge) * (1 - 0.16 * gaps)),  # upper teeth
        ((186, 104, 106), ramp(below_bite - 0.02 * gaps, -0.15, -0.18)),  # upper gum
    ]
    colours = np.tile(np.array([[52], [20], [24]], np.float32), len(points))
    for colour, cover in layers:
        colours += (np.array(colour, np.float32)[:, None] - colours) * cover
    return (colours * light * manner.mouth_light).T, below_bite > 0.03
