"""Augmentation by other flows."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skfer._cache import share_cache_with_workers
from skfer.exceptions import SkferError
from skfer.flow import OpticalFlow
from skfer.io import as_faces
from skfer.models._fit import fit_with_groups


def stacked(samples: list[Any]) -> Any:
    """Rows of features as one array. Faces and flows stay a list, which spares a copy."""
    return np.array(samples) if np.ndim(samples[0]) == 1 else samples


def fit_on_versions(estimator: Any, versions: Sequence[Any], y: Any, groups: Any) -> Any:
    """Fit a copy of an estimator on several versions of the same samples."""
    X = stacked([sample for version in versions for sample in version])
    # Without subjects, a clip's versions at least count as one.
    groups = np.arange(len(y)) if groups is None else groups
    rows = np.tile(np.arange(len(y)), len(versions))
    y = y.iloc[rows] if hasattr(y, "iloc") else np.asarray(y)[rows]
    return fit_with_groups(clone(estimator), X, y, np.asarray(groups)[rows])


@share_cache_with_workers
class FlowAugmenter(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Train on several flows of each sample, and predict with one (Allaert et al.).

    It takes faces. The extra flows are made inside `fit`, so under cross-validation no version of
    a test clip can reach training.

    Parameters
    ----------
    estimator : classifier of flows
        Such as `FlowCNN()`, or a pipeline that starts with a descriptor.
    flow : str or method object
        Used in training and in prediction.
    extra_flows : sequence of those
        Used only in training. Repeat `flow` here for a control with as many updates.
    n_jobs, cache
        Passed to `OpticalFlow`.

    Attributes
    ----------
    estimator_ : the fitted copy
    classes_ : ndarray

    References
    ----------
    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        estimator: Any,
        flow: Any = "brox",
        extra_flows: Sequence[Any] = ("farneback", "tvl1", "dis"),
        *,
        n_jobs: int | None = None,
        cache: Any = "memory",
    ) -> None:
        self.estimator = estimator
        self.flow = flow
        self.extra_flows = extra_flows
        self.n_jobs = n_jobs
        self.cache = cache

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on the faces' flows by every method."""
        if not isinstance(self.extra_flows, list | tuple):
            raise SkferError(f"extra_flows must be a list of methods; got {self.extra_flows!r}.")
        faces = as_faces(X, type(self).__name__)
        check_consistent_length(faces, y, groups)
        versions = [self._flows(faces, method) for method in (self.flow, *self.extra_flows)]
        self.estimator_ = fit_on_versions(self.estimator, versions, y, groups)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The label of each sample."""
        return self._ask("predict", X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The estimator's decision values."""
        return self._ask("decision_function", X)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The estimator's probabilities."""
        return self._ask("predict_proba", X)

    def _ask(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return getattr(self.estimator_, method)(
            self._flows(as_faces(X, type(self).__name__), self.flow)
        )

    def _flows(self, faces: list[np.ndarray], method: Any) -> Any:
        return OpticalFlow(method, n_jobs=self.n_jobs, cache=self.cache).transform(faces)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
