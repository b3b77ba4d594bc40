"""Checks of parameters, whose messages give the value received and what was expected."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from skfer.exceptions import SkferError


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Raise a `SkferError` unless the parameter is one of `choices`."""
    if value not in list(choices):
        raise SkferError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_integer(name: str, value: Any, low: int, high: float = math.inf) -> None:
    """Raise a `SkferError` unless the parameter is an integer from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise SkferError(f"{name} must be an integer {_between(low, high)}; got {value!r}.")


def check_number(name: str, value: Any, low: float, high: float = math.inf) -> None:
    """Raise a `SkferError` unless the parameter is a finite number from `low` to `high`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        raise SkferError(f"{name} must be a number {_between(low, high)}; got {value!r}.")


def _between(low: float, high: float) -> str:
    return f"of at least {low}" if high == math.inf else f"from {low} to {high}"
