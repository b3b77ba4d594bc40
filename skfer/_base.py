"""What skfer's transformers share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Self

import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from skfer._cache import share_cache_with_workers


class Step(TransformerMixin, BaseEstimator):
    """A transformer whose samples are clips, faces or flows, not rows of a table."""

    def _check_params(self) -> None:
        """Raise if a parameter is invalid."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


class GivesArrays:
    """Marks a step whose output, faces or flows, is no table."""

    _output: str | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options | {"auto_wrap_output_keys": None})
        share_cache_with_workers(cls)
        if transform := vars(cls).get("transform"):
            cls.transform = _taking_tables(transform)  # type: ignore[attr-defined]

    def set_output(self, *, transform: Any = None) -> Self:
        """With "pandas", pass on the index of a pandas input, in a DataFrame of one array a row.

        Any other input still gives arrays.
        """
        if transform is not None:
            self._output = transform
        return self

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._output)  # type: ignore[misc]


def _taking_tables(transform: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(transform)
    def wrapped(self: Any, X: Any, *arguments: Any, **options: Any) -> Any:
        fitted = getattr(self, "_columns", None)
        if fitted and sorted(fitted) == sorted(_column_names(X)):
            X = X[fitted]
        result = transform(self, X, *arguments, **options)
        wants_index = (self._output or get_config()["transform_output"]) == "pandas"
        if result is X or not (wants_index and isinstance(X, pd.DataFrame | pd.Series)):
            return result
        return pd.Series(list(result), X.index, object).to_frame(type(self).__name__)

    return wrapped


def _column_names(X: Any) -> list[str]:
    """A table's column names, if they are text that tells the columns apart."""
    names = list(getattr(X, "columns", ()))
    is_text = all(isinstance(name, str) for name in names)
    return names if is_text and len(set(names)) == len(names) else []


class StatelessStep(Step):
    """A step that learns nothing, so that `transform` works without `fit`."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and note the order of a table's columns. No sample is read."""
        self._check_params()
        self._columns = _column_names(X)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
