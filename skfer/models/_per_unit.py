"""One classifier for each action unit."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skfer._targets import column_names, target_type_of
from skfer.exceptions import SkferError
from skfer.models._fit import fit_copy


class PerUnitClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Decide for each action unit whether it is present, by a copy of a binary classifier.

    Unlike `OneVsRestClassifier`, it keeps the units' names, passes on `groups` and
    `sample_weight`, and gives a column a unit even where there is only one.

    Parameters
    ----------
    estimator : classifier

    Attributes
    ----------
    estimators_ : list
        A fitted copy for each unit, or its 0 or 1 if it never varied in training.
    target_names_ : ndarray of str, or None
        The columns of `y`, if it was a DataFrame.

    Examples
    --------
    >>> from skfer import ShrinkageLDA
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> PerUnitClassifier(ShrinkageLDA()).fit(X, y).predict([[0.9, 0.2]]).tolist()
    [[1, 0]]
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": True}

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to `y` of shape `(n, units)`, which holds 0 or 1."""
        if target_type_of(y) != "action_units":
            raise SkferError(
                "y must have a column of 0 or 1 for each action unit, with none missing. For one "
                "label a sample use target_type='classes', and for intensities 'numbers'."
            )
        check_consistent_length(X, y)
        self.estimators_ = [
            fit_copy(self.estimator, X, unit, groups, sample_weight)
            if np.ptp(unit)
            else int(unit[0])
            for unit in np.asarray(y, int).T
        ]
        self.classes_, self.target_names_ = np.arange(len(self.estimators_)), column_names(y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """0 or 1 for each sample and unit."""
        return self._ask("predict", X, constants=(0, 1))

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Each unit's decision value, which is positive where it is present."""
        return self._ask("decision_function", X, constants=(-1.0, 1.0))

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability that each unit is present."""
        return self._ask("predict_proba", X, constants=(0.0, 1.0))

    def _ask(self, method: str, X: Any, constants: tuple[float, float]) -> np.ndarray:
        check_is_fitted(self)
        return np.column_stack(
            [
                np.full(len(X), constants[unit])
                if isinstance(unit, int)
                else getattr(unit, method)(X).reshape(len(X), -1)[:, -1]
                for unit in self.estimators_
            ]
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags
