"""Finding everything that a model holds."""

import gc
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator


def nested(value: Any, kind: Any = object) -> Iterator[Any]:
    """Each object of a kind inside a value, in whatever container, once and depth first."""
    seen, waiting = {}, [value]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            if isinstance(item, kind):
                yield item
            waiting += reversed(list(_contents(item)))


def nested_estimators(model: Any) -> Iterator[BaseEstimator]:
    """Every estimator inside a model, the fitted copies too."""
    return nested(model, BaseEstimator)


def _contents(value: Any) -> Iterable[Any]:
    if isinstance(value, type | FunctionType | ModuleType):  # Files hold these by name alone.
        return ()
    if isinstance(value, np.ndarray):
        return np.asarray(value).flat if value.dtype == object else ()
    if isinstance(value, BaseEstimator):
        return vars(value).values()
    return value if isinstance(value, list | tuple) else gc.get_referents(value)
