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
        (0.65, {4: 1.1, 7: (0.85, 1.0), 6: (0.25, 0.45), 9: (0.25, 0.25)}),
        (0.25, {4: 1.0, 5: 0.7, 7: (0.5, 0.6), 2: (0.25, 0.3), 9: (0.2, 0.25)}),
        (0.1, {4: 0.35, 7: (0.7, 0.8)}),
    ],
    "disgust": [
        (0.75, {9: 0.95, 4: (0.8, 0.7), 7: (0.8, 1.0), 6: (0.55, 0.7), 43: (0.2, 0.3)}),
        (0.25, {9: 0.5, 10: 0.8, 4: (0.85, 0.8), 7: (0.8, 0.9), 6: (0.6, 0.7), 1: (0.25, 0.4)}),
    ],
    "fear": [
        (0.4, {1: 1.0, 2: 0.6, 4: 0.62, 5: (0.9, 1.1)}),
        (0.25, {1: 0.75, 4: 0.8, 5: (0.7, 0.9), 7: (0.3, 0.5), 6: (0.3, 0.4)}),
        (0.25, {1: 0.8, 2: 0.65, 4: (0.8, 0.3), 5: 1.2}),
        (0.1, {4: 0.6, 1: 0.3, 5: (0.8, 1.0)}),
    ],
    "happiness": [(1.0, {6: (0.85, 0.75), 7: (0.4, 0.6), 1: (0.12, 0.2), 2: (0.15, 0.25)})],
    "sadness": [
        (0.12, {1: 0.85, 2: 0.55, 4: (0.7, 0.45)}),
        (0.47, {1: 0.7, 4: 0.7, 2: (0.2, 0.3), 7: (0.3, 0.6), 6: (0.15, 0.4), 43: (0.35, 0.2)}),
        (0.25, {1: 0.3, 4: 0.65, 7: (0.4, 0.6), 6: (0.25, 0.4), 43: (0.4, 0.2)}),
        (0.16, {1: (0.7, 0.4), 4: (0.6, 0.25), 43: (0.5, 0.2)}),
    ],
    "surprise": [
        (0.8, {1: 0.9, 2: 1.0, 5: (0.88, 1.0)}),
        (0.2, {1: 0.45, 2: 0.5, 5: 0.8}),
    ],
}
_LOWER: dict[str, list[tuple[float, _Pattern]]] = {
    "anger": [
        (0.43, {23: 0.8, 24: (0.75, 0.7), 17: (0.85, 0.65), 15: (0.2, 0.3)}),
        (0.22, {24: 1.0, 17: (0.7, 0.55), 14: (0.3, 0.35), 15: (0.2, 0.3), 20: (0.15, 0.25)}),
        (0.1, {23: (0.6, 0.35), 17: (0.5, 0.3), 10: (0.2, 0.3)}),
        (
            0.25,
            {25: 1.0, 16: 0.8, 10: (0.75, 0.55), 23: (0.5, 0.45), 20: (0.5, 0.4), 26: (0.4, 0.7)},
        ),
    ],
    "disgust": [
        (0.5, {17: (0.8, 0.7), 10: (0.45, 0.45), 15: (0.35, 0.45), 24: (0.2, 0.5)}),
        (0.3, {25: 0.8, 10: 0.9, 17: (0.4, 0.5), 15: (0.3, 0.4), 26: (0.25, 0.4)}),
        (0.2, {25: 1.0, 10: 1.0, 16: (0.7, 0.7), 20: (0.6, 0.5), 15: (0.3, 0.5), 26: (0.4, 0.6)}),
    ],
    "fear": [
        (
            0.45,
            {20: 0.9, 25: 0.95, 16: (0.6, 0.7), 26: (0.3, 0.5), 12: (0.4, 0.35), 10: (0.25, 0.4)},
        ),
        (0.22, {20: 0.45, 25: 1.0, 26: 0.8, 16: (0.6, 0.7), 15: (0.3, 0.4), 10: (0.2, 0.4)}),
        (0.1, {25: 0.9, 26: 0.7, 20: (0.5, 0.2), 16: (0.4, 0.5)}),
        (0.17, {25: 0.7, 20: (0.8, 0.35), 26: (0.5, 0.35), 15: (0.3, 0.3), 16: (0.4, 0.5)}),
        (0.06, {20: 0.7, 17: (0.4, 0.4)}),
    ],
    "happiness": [
        (
            0.7,
            {12: 1.15, 25: 1.0, 26: (0.25, 0.4), 10: (0.35, 0.4), 16: (0.3, 0.5), 20: (0.2, 0.25)},
        ),
        (0.12, {12: 0.6, 25: 0.6}),
        (0.18, {12: 0.7, 14: (0.3, 0.4), 24: (0.2, 0.4)}),
    ],
    "sadness": [
        (0.7, {15: 0.75, 17: 0.85, 24: (0.15, 0.4), 11: (0.2, 0.5), 20: (0.2, 0.25)}),
        (0.3, {15: (0.85, 0.4), 17: (0.7, 0.4), 20: (0.15, 0.2), 25: (0.08, 0.3)}),
    ],
    "surprise": [
        (0.45, {25: 0.8, 27: 1.2}),
        (0.42, {25: 0.8, 26: 0.9, 23: (0.25, 0.4), 12: (0.12, 0.3)}),
        (0.13, {25: 0.6, 26: 0.35}),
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
