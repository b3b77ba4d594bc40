"""The six basic expressions as people pose them on request, which is seldom by the book.

The chances and intensities are a language model's estimates, not fitted to any dataset.
"""

import numpy as np

from skfer._labels import BASIC_EXPRESSIONS
from skfer._params import check_choice
from skfer.datasets.synthetic._action_units import MAX_INTENSITY
from skfer.datasets.synthetic._checks import Seed, check_generator
from skfer.datasets.synthetic._expressions import JAW_AND_LIPS

# A unit's typical intensity, or (the chance that it joins in, that intensity).
_Pattern = dict[int, float | tuple[float, float]]

# The upper and lower face choose apart, each among patterns listed with their shares.
_UPPER: dict[str, list[tuple[float, _Pattern]]] = {
    "anger": [
        (0.62, {4: 1.1, 7: (0.8, 0.85), 6: (0.18, 0.4), 9: (0.1, 0.2)}),
        (0.28, {4: 1.0, 5: 0.65, 7: (0.5, 0.55), 2: (0.25, 0.3), 9: (0.1, 0.2)}),
        (0.1, {4: 0.4, 7: (0.7, 0.7)}),
    ],
    "disgust": [
        (0.42, {9: 0.85, 4: (0.75, 0.65), 7: (0.75, 0.8), 6: (0.5, 0.6), 43: (0.15, 0.25)}),
        # A frown and a squint with little of the nose, which borders on anger.
        (0.33, {9: 0.5, 4: 0.95, 7: (0.9, 0.9), 6: (0.7, 0.65), 43: (0.2, 0.25)}),
        # A pained wince, which borders on sadness.
        (0.15, {9: 0.4, 10: 0.5, 4: 0.8, 1: (0.7, 0.4), 7: (0.8, 0.8), 6: (0.7, 0.7)}),
        (0.1, {9: 0.5, 10: (0.6, 0.5), 7: (0.5, 0.5), 4: (0.4, 0.3)}),
    ],
    "fear": [
        (0.33, {1: 0.95, 2: 0.55, 4: 0.6, 5: (0.9, 1.0)}),
        (0.3, {1: 0.75, 4: 0.8, 5: (0.7, 0.7), 7: (0.3, 0.5), 6: (0.2, 0.4)}),
        # Brows that rise nearly as in surprise, but straighter.
        (0.27, {1: 0.85, 2: 0.6, 4: (0.8, 0.28), 5: 1.1}),
        (0.1, {4: 0.55, 1: 0.3, 5: (0.85, 0.9)}),
    ],
    "happiness": [(1.0, {6: (0.9, 0.7), 7: (0.35, 0.5), 1: (0.1, 0.15), 2: (0.15, 0.2)})],
    "sadness": [
        (0.12, {1: 0.8, 2: 0.45, 4: (0.7, 0.45)}),
        (0.53, {1: 0.7, 4: 0.65, 2: (0.15, 0.25), 7: (0.25, 0.5), 6: (0.1, 0.3), 43: (0.4, 0.2)}),
        (0.18, {1: 0.3, 4: 0.6, 7: (0.3, 0.5), 6: (0.15, 0.3), 43: (0.45, 0.2)}),
        (0.17, {1: (0.7, 0.4), 4: (0.6, 0.25), 43: (0.5, 0.2)}),
    ],
    "surprise": [
        (0.85, {1: 0.95, 2: 1.15, 5: (0.85, 0.9)}),
        (0.15, {1: 0.5, 2: 0.6, 5: 0.7}),
    ],
}
_LOWER: dict[str, list[tuple[float, _Pattern]]] = {
    "anger": [
        (0.45, {23: 0.8, 24: (0.75, 0.7), 17: (0.85, 0.65), 15: (0.15, 0.3), 18: (0.15, 0.3)}),
        (0.25, {24: 1.0, 17: (0.7, 0.55), 14: (0.3, 0.35), 15: (0.2, 0.3), 20: (0.15, 0.25)}),
        (0.1, {23: (0.6, 0.35), 17: (0.5, 0.3), 10: (0.15, 0.25)}),
        (0.12, {25: 1.0, 16: 0.8, 10: (0.6, 0.45), 23: (0.6, 0.5), 20: (0.5, 0.4)}),
        (0.08, {25: 1.0, 16: 0.7, 10: (0.6, 0.4), 23: (0.5, 0.4), 22: (0.4, 0.4), 26: 0.7}),
    ],
    "disgust": [
        (0.36, {17: (0.85, 0.65), 10: (0.4, 0.35), 24: (0.25, 0.5), 23: (0.1, 0.4)}),
        (0.17, {17: 0.8, 15: 0.55, 10: (0.75, 0.5), 25: (0.25, 0.4)}),
        (0.29, {25: 0.7, 10: 0.7, 17: (0.4, 0.5), 15: (0.3, 0.4), 26: (0.2, 0.35)}),
        (0.18, {25: 1.0, 10: 0.8, 16: (0.7, 0.6), 20: (0.6, 0.5), 15: (0.4, 0.5), 26: (0.4, 0.55)}),
    ],
    "fear": [
        # A grimace over closed teeth.
        (0.36, {20: 0.9, 25: 0.95, 16: (0.6, 0.6), 12: (0.35, 0.3), 10: (0.2, 0.3)}),
        (0.22, {20: 0.5, 25: 1.0, 26: 0.65, 16: (0.65, 0.65), 15: (0.3, 0.35), 10: (0.2, 0.3)}),
        (0.12, {25: 0.9, 26: 0.6, 20: (0.6, 0.2), 16: (0.5, 0.45)}),
        (0.14, {25: 0.65, 20: (0.8, 0.35), 26: (0.4, 0.3), 16: (0.4, 0.45)}),
        # The neck pulls the corners down as well as out, which borders on sadness.
        (0.11, {20: 0.65, 15: 0.45, 25: 0.65, 16: (0.5, 0.5), 17: (0.4, 0.4)}),
        (0.05, {20: 0.55, 17: (0.4, 0.4)}),
    ],
    "happiness": [
        (0.68, {12: 1.15, 25: 1.0, 26: (0.25, 0.35), 10: (0.2, 0.25), 16: (0.35, 0.45)}),
        (0.14, {12: 0.65, 25: 0.65}),
        (0.18, {12: 0.65, 14: (0.3, 0.35), 24: (0.2, 0.35)}),
    ],
    "sadness": [
        (0.65, {15: 0.7, 17: 0.85, 24: (0.15, 0.4), 11: (0.12, 0.4), 20: (0.12, 0.2)}),
        (0.35, {15: (0.85, 0.4), 17: (0.75, 0.45), 18: (0.15, 0.2), 25: (0.05, 0.3)}),
    ],
    "surprise": [
        (0.52, {25: 0.8, 27: 1.2, 18: (0.3, 0.25)}),
        (0.38, {25: 0.8, 26: 0.95, 18: (0.4, 0.3), 22: (0.2, 0.3), 12: (0.1, 0.3)}),
        (0.1, {25: 0.55, 26: 0.4, 18: (0.3, 0.2)}),
    ],
}
_STRAYS = (1, 2, 4, 5, 6, 7, 10, 11, 12, 14, 15, 17, 20, 23, 24)


def sample_posed_action_units(
    label: str, *, random_state: Seed = 0
) -> dict[int, tuple[float, float]]:
    """Draw a basic expression as an untrained actor might pose it.

    Unlike `sample_action_units`, units drop out, one half of the face may do little, and anger and
    disgust may bare the teeth.

    Parameters
    ----------
    label : str
        Anger, disgust, fear, happiness, sadness or surprise.
    random_state : int, Generator, RandomState or None, default=0

    Returns
    -------
    dict
        Unit number to its intensity on the person's ``(left, right)``, for `Face.render`.

    Examples
    --------
    >>> 9 in sample_posed_action_units("disgust")
    True
    """
    check_choice("label", label, BASIC_EXPRESSIONS)
    rng = check_generator(random_state)
    intensities: dict[int, float] = {
        unit: rng.uniform(0.05, 0.3) for unit in _STRAYS if rng.uniform() < 0.15
    }
    effort = rng.lognormal(-0.1, 0.2)
    for half in (_UPPER[label], _LOWER[label]):
        _, pattern = half[rng.choice(len(half), p=[share for share, _ in half])]
        strength = effort * rng.lognormal(0, 0.26)
        for unit, entry in pattern.items():
            chance, typical = entry if isinstance(entry, tuple) else (1.0, entry)
            if rng.uniform() < chance:
                drawn = strength * typical * rng.lognormal(0, 0.22)
                intensities[unit] = max(drawn, intensities.get(unit, 0.0))
    return on_both_sides(intensities, rng)


def on_both_sides(
    intensities: dict[int, float], rng: np.random.Generator
) -> dict[int, tuple[float, float]]:
    """Share each intensity a little unevenly between the person's left and right."""
    action_units = {}
    for unit, intensity in sorted(intensities.items()):
        lean = 0.0 if unit in JAW_AND_LIPS else rng.normal(0, 0.12)
        left, right = np.clip(intensity * np.array([1 + lean, 1 - lean]), 0, MAX_INTENSITY)
        action_units[unit] = (float(left), float(right))
    return action_units
