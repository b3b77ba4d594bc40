"""Finding everything that a model holds."""

import gc
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator


def best_model(model: Any) -> Any:
    """A fitted search's best estimator, or else the model itself."""
    return getattr(model, "best_estimator_", model)


def nested(value: Any, kind: Any = object, *, in_use: bool = False) -> Iterator[Any]:
    """Each object of a kind inside a value, in whatever container, once and depth first.

    With `in_use`, a fitted search stands for its best estimator alone.
    """
    seen, waiting = {}, [value]
    while waiting:
        item = best_model(waiting.pop()) if in_use else waiting.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            if isinstance(item, kind):
                yield item
            waiting += reversed(list(_contents(item)))


def nested_estimators(model: Any) -> Iterator[BaseEstimator]:
    """Every estimator inside a model, the fitted copies too."""
    return nested(model, BaseEstimator)


def learned(model: Any, attribute: str, default: Any = None) -> Any:
    """An attribute of the first estimator in a model that has it."""
    values = (getattr(step, attribute, None) for step in nested_estimators(model))
    return next((value for value in values if value is not None), default)


def _contents(value: Any) -> Iterable[Any]:
    if isinstance(value, type | FunctionType | ModuleType):  # Files hold these by name alone.
        return ()
    if isinstance(value, np.ndarray):
        return np.asarray(value).flat if value.dtype == object else ()
    if isinstance(value, BaseEstimator):
        return vars(value).values()
    return value if isinstance(value, list | tuple) else gc.get_referents(value)
