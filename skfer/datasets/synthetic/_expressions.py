"""Which action units make each expression, and how one person's version of it is drawn."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from skfer._params import check_number
from skfer.datasets.synthetic._action_units import ACTION_UNITS, MAX_INTENSITY, SPEECH_UNITS
from skfer.datasets.synthetic._checks import Seed, check_generator
from skfer.exceptions import SkferError

# After the prototypes and major variants in the FACS Investigator's Guide (Ekman, Friesen and
# Hager), with open-mouthed smiles and the lowered brow that often joins disgust.
EXPRESSIONS: Mapping[str, tuple[tuple[int, ...], ...]] = MappingProxyType(
    {
        "anger": (
            (4, 5, 7, 23),
            (4, 5, 7, 24),
            (4, 7, 17, 23),
            (4, 7, 17, 24),
            (4, 5, 7, 17, 23),
            (4, 5, 7, 10, 23, 25),
        ),
        "contempt": ((14,), (12, 14), (14, 17), (12, 14, 24)),
        "disgust": (
            (9,),
            (9, 17),
            (4, 7, 9, 17),
            (9, 15, 16, 25),
            (4, 6, 7, 9, 10, 25),
            (4, 10, 17),
            (10, 16, 25),
        ),
        "fear": (
            (1, 2, 4, 5, 20, 25),
            (1, 2, 4, 5, 20, 25, 26),
            (1, 4, 5, 7, 20, 25),
            (1, 2, 4, 5, 25),
            (1, 2, 4, 5, 25, 26),
            (5, 20, 25),
        ),
        "happiness": ((6, 12, 25), (6, 7, 12, 25), (6, 12), (12, 25), (12,)),
        "sadness": (
            (1, 4, 15),
            (1, 4, 15, 17),
            (1, 4, 11, 15),
            (1, 4, 11),
            (6, 15),
            (11, 15, 17),
        ),
        "surprise": (
            (1, 2, 5, 25, 26),
            (1, 2, 5, 25, 27),
            (1, 2, 25, 26),
            (1, 2, 25, 27),
            (1, 2, 5),
            (5, 25, 26),
        ),
        "neutral": ((),),
    }
)
JAW_AND_LIPS = (25, 26, 27)
# A gaping mouth or shut eyes would hide the expression.
_NEVER_STRAY = (27, 43, *SPEECH_UNITS)


def check_label(label: object) -> str:
    if not isinstance(label, str) or label not in EXPRESSIONS:
        raise SkferError(f"A label must be one of {', '.join(EXPRESSIONS)}; got {label!r}.")
    return str(label)


def sample_action_units(
    label: str,
    *,
    strength: float = 1.0,
    asymmetry: float = 0.15,
    stray_units: float = 0.0,
    random_state: Seed = 0,
) -> dict[int, tuple[float, float]]:
    """Draw one way of making an expression.

    Parameters
    ----------
    label : str
        A key of `EXPRESSIONS`, which lists the variants to choose from.
    strength : float, default=1
        Typical intensity of the units, from 0 to 2. Each varies around it.
    asymmetry : float, default=0.15
        From 0 to 1: the spread of each side's share above or below the mean of the two.
        Contempt is one-sided whatever the value.
    stray_units : float, default=0
        Mean number of weaker units, from 0 to 10, that join in without belonging to the variant.
    random_state : int, Generator, RandomState or None, default=0

    Returns
    -------
    dict
        Unit number to its intensity on the person's ``(left, right)``, for `Face.render`.

    Examples
    --------
    >>> from skfer.datasets.synthetic import sample_action_units
    >>> 12 in sample_action_units("happiness")
    True
    """
    variants = EXPRESSIONS[check_label(label)]
    check_number("strength", strength, 0, MAX_INTENSITY)
    check_number("asymmetry", asymmetry, 0, 1)
    check_number("stray_units", stray_units, 0, 10)
    rng = check_generator(random_state)
    stronger_side, contempt_side = rng.normal(), rng.choice([-1, 1])
    variant = variants[rng.integers(len(variants))]
    others = [unit for unit in ACTION_UNITS if unit not in (*variant, *_NEVER_STRAY)]
    strays = rng.permutation(others)[: rng.poisson(stray_units)].tolist() if variant else []
    action_units = {}
    for unit in sorted([*variant, *strays]):
        intensity = strength * (
            rng.uniform(0.6, 1.25) if unit in variant else rng.uniform(0.2, 0.7)
        )
        lean = np.clip(asymmetry * (0.8 * stronger_side + 0.6 * rng.normal()), -1, 1)
        sides = np.array([1 + lean, 1 - lean])
        if unit in JAW_AND_LIPS:
            sides = np.ones(2)
        elif label == "contempt" and unit in (12, 14):
            sides = np.array([contempt_side > 0, contempt_side < 0]) * (0.5 if unit == 12 else 1)
        left, right = np.minimum(intensity * sides, MAX_INTENSITY)
        action_units[unit] = (float(left), float(right))
    return action_units
