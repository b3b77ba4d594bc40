"""What skfer's transformers share."""

from typing import Any, Self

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

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options | {"auto_wrap_output_keys": None})
        share_cache_with_workers(cls)

    def set_output(self, *, transform: Any = None) -> Self:
        """Do nothing, so that a whole pipeline can be asked for DataFrames."""
        return self


class StatelessStep(Step):
    """A step that learns nothing, so that `transform` works without `fit`."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters. Nothing is read or learned."""
        self._check_params()
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
