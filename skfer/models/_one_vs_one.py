"""One-versus-one voting in one matrix product."""

from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from skfer._targets import check_one_class_each
from skfer.models._rows import checked_rows


class LinearOneVsOne(OneVsOneClassifier):
    """`OneVsOneClassifier`, with the same answers, that predicts faster over a `LinearSVC`.

    Its parent checks the input twice for each pair of classes, which for one clip takes longer than
    finding the face and measuring its flow.
    """

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Fit a copy of the estimator for each pair of classes."""
        check_one_class_each(y, self)
        return super().fit(X, y, **fit_params)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return each class's votes, plus a fraction under 1/3 from the margins to break ties."""
        check_is_fitted(self)
        if self.n_classes_ == 2 or not isinstance(self.estimators_[0], LinearSVC):
            return super().decision_function(X)
        X = checked_rows(self, X, accept_sparse="csr")
        weights = np.concatenate([pair.coef_ for pair in self.estimators_])
        # In slices, since the product first copies float32 features to float64.
        slices = [X[start : start + 64] @ weights.T for start in range(0, X.shape[0], 64)]
        margins = np.concatenate(slices) + np.ravel([pair.intercept_ for pair in self.estimators_])
        first, second = _contestants(self.n_classes_)
        votes = (margins > 0) @ second + (margins <= 0) @ first
        confidence = margins @ (second - first)
        return votes + confidence / (3 * (np.abs(confidence) + 1))


@cache
def _contestants(count: int) -> np.ndarray:
    """The first and the second class of each pair, one-hot."""
    return np.eye(count)[np.array(np.triu_indices(count, 1))]
