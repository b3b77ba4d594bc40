"""The standard names of expressions."""

import re
from collections.abc import Iterable

NEUTRAL = "neutral"
BASIC_EXPRESSIONS = ("anger", "disgust", "fear", "happiness", "sadness", "surprise")
STANDARD_LABELS = frozenset({*BASIC_EXPRESSIONS, "contempt", NEUTRAL})
ACTIVE_UNIT = 0.5  # The share of a full action from which a unit counts as shown.
_OTHER_SPELLINGS = frozenset(
    {"afraid", "angry", "disgusted", "fearful", "happy", "joy", "sad", "scared", "surprised"}
)


def are_standard(labels: Iterable[object]) -> bool:
    """Whether each label is a standard expression, in any common spelling, or a unit like AU06."""
    others = {str(label).lower() for label in labels} - STANDARD_LABELS - _OTHER_SPELLINGS
    return all(re.fullmatch(r"au\d\d?", label) for label in others)


def unit_numbers(names: Iterable[object]) -> dict[str, int]:
    """Those of some columns' names that are action units, such as AU06, with their numbers."""
    return {name: int(name[2:]) for name in map(str, names) if re.fullmatch(r"AU\d+", name)}
