"""The standard names of expressions."""

import re
from collections.abc import Iterable

NEUTRAL = "neutral"
BASIC_EXPRESSIONS = ("anger", "disgust", "fear", "happiness", "sadness", "surprise")
STANDARD_LABELS = frozenset({*BASIC_EXPRESSIONS, "contempt", NEUTRAL})
_OTHER_SPELLINGS = frozenset(
    {"afraid", "angry", "disgusted", "fearful", "happy", "joy", "sad", "scared", "surprised"}
)


def are_standard(labels: Iterable[object]) -> bool:
    """Whether each label is a standard expression, in any common spelling, or a unit like AU06."""
    others = {str(label).lower() for label in labels} - STANDARD_LABELS - _OTHER_SPELLINGS
    return all(re.fullmatch(r"au\d\d?", label) for label in others)
