"""Linear discriminant analysis with shrinkage, and calibrated probabilities."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from skfer._params import check_number
from skfer._targets import check_one_class_each
from skfer.exceptions import SkferError
from skfer.models._rows import checked_rows

_FOLDS = 5
_Discriminants = tuple[np.ndarray, np.ndarray]


class ShrinkageLDA(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis for few samples of many features.

    It keeps one row of weights a class. The classes have equal priors, however many samples each
    has, so its probabilities are those for classes that are equally common.

    The scores are divided by one temperature, fitted to the answers for held-out subjects in five
    folds. Without `groups`, samples are held out instead, which is too sure of new people if a
    person has several samples of a class.

    Parameters
    ----------
    shrinkage : float
        Added to the diagonal of the within-class scatter. That is a sum over the samples, so more
        samples shrink less. The default suits rows of length 1 to 4, as the recipes give.

    Attributes
    ----------
    classes_ : ndarray
    coef_ : ndarray of shape (classes, features), or (1, features) for two classes
    intercept_ : ndarray of shape (classes,), or (1,)
    temperature_ : float
        What `coef_` and `intercept_` have been divided by.

    References
    ----------
    Friedman (1989). "Regularized Discriminant Analysis". JASA 84(405).

    Guo, Pleiss, Sun and Weinberger (2017). "On Calibration of Modern Neural Networks". ICML.

    Examples
    --------
    >>> model = ShrinkageLDA().fit([[0.0], [0.2], [1.0], [1.2]], ["low", "low", "high", "high"])
    >>> model.predict([[0.1]]).tolist(), model.predict_proba([[0.6]]).round(2).tolist()
    (['low'], [[0.5, 0.5]])
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": True}

    def __init__(self, shrinkage: float = 0.3) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to rows of features. A weight of 2 counts a sample twice; `groups` names subjects."""
        check_number("shrinkage", self.shrinkage, 1e-12)
        check_one_class_each(y, self)
        X, y = validate_data(self, X, y, dtype=(np.float64, np.float32))
        check_classification_targets(y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        check_consistent_length(y, weights, groups)
        if weights.ndim != 1 or not np.isfinite(weights).all() or weights.min() < 0:
            raise SkferError("sample_weight must hold one number of 0 or more for each sample.")
        if not weights.any():
            raise SkferError("Every sample_weight is zero. Give some samples a weight above that.")
        if not weights.all():
            X, y, groups, weights = (values[weights > 0] for values in (X, y, groups, weights))
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise SkferError(f"There is only one class, {y.tolist()[0]!r}. Add another.")

        rows = _Rows(X, self.shrinkage)
        coef, intercept = rows.discriminants(codes, weights)
        scores = _held_out_scores(rows, codes, weights, groups)
        is_tested = np.isfinite(scores[np.arange(len(codes)), codes])
        if is_tested.any():
            evidence = scores[is_tested], codes[is_tested], weights[is_tested], is_tested.sum()
        else:  # Each class has one subject. Their own scores then count as a single trial.
            evidence = X @ coef.T + intercept, codes, weights, 1
        self.temperature_ = _temperature(*evidence)
        if len(self.classes_) == 2:
            coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
        self.coef_, self.intercept_ = coef / self.temperature_, intercept / self.temperature_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Each class's logit or, for two classes, the log odds of the second."""
        scores = checked_rows(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The log of each class's probability."""
        scores = self.decision_function(X)
        return log_softmax(np.outer(scores, [0, 1]) if scores.ndim == 1 else scores, axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """The label of each sample."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]


class _Rows:
    """Centred features. Where they outnumber the samples, all folds share one Gram matrix."""

    def __init__(self, X: np.ndarray, shrinkage: float) -> None:
        self._mean, self._shrinkage = X.mean(axis=0, dtype=float), shrinkage
        self._X = X - self._mean
        self._gram = self._X @ self._X.T if len(X) < X.shape[1] else None

    def discriminants(self, codes: np.ndarray, weights: np.ndarray) -> _Discriminants:
        """The weights `(classes, features)` and intercepts, for classes numbered from 0."""
        if self._gram is None:
            coef, intercept = _solve(self._X, codes, weights, self._shrinkage)
        else:
            shares, intercept = _solve_dual(self._gram, codes, weights, self._shrinkage)
            coef = shares @ self._X
        return coef, intercept - coef @ self._mean

    def scores(self, held: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The held-out rows' scores, given the others' codes and weights."""
        solve, table = (
            (_solve, self._X) if self._gram is None else (_solve_dual, self._gram[:, ~held])
        )
        coef, intercept = solve(table[~held], codes, weights, self._shrinkage)
        return table[held] @ coef.T + intercept


def _class_averages(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The matrix `(classes, samples)` that gives each class's mean."""
    members = (codes == np.arange(codes.max() + 1)[:, None]) * weights
    return members / members.sum(axis=1, keepdims=True)


def _spread(X: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    spread = X - (_class_averages(codes, weights) @ X)[codes]
    spread *= np.sqrt(weights)[:, None]
    return spread


def _solve(
    X: np.ndarray, codes: np.ndarray, weights: np.ndarray, shrinkage: float
) -> _Discriminants:
    means, spread = _class_averages(codes, weights) @ X, _spread(X, codes, weights)
    center, scatter = means.mean(axis=0), spread.T @ spread
    scatter[np.diag_indices_from(scatter)] += shrinkage
    coef = np.linalg.solve(scatter, (means - center).T).T
    return coef, -np.sum(coef * (means + center) / 2, axis=1)


def _solve_dual(
    gram: np.ndarray, codes: np.ndarray, weights: np.ndarray, shrinkage: float
) -> _Discriminants:
    """`_solve` by the Woodbury identity. Each vector is given as a share of each sample."""
    means, spread = _class_averages(codes, weights), _spread(gram, codes, weights)
    center, scatter = means.mean(axis=0), _spread(spread.T, codes, weights)
    scatter[np.diag_indices_from(scatter)] += shrinkage
    within = np.linalg.solve(scatter, spread @ (means - center).T).T * np.sqrt(weights)
    within -= within @ (means.T > 0) @ means
    shares = (means - center - within) / shrinkage
    return shares, -np.sum(shares @ gram * (means + center) / 2, axis=1)


def _folds(codes: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of held-out samples. Subjects are dealt out by class, to spread the small classes."""
    _, first, subjects = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) == 1:  # One person's own model, for more of their own samples.
        first = subjects = np.arange(len(codes))
    turns = np.argsort(np.argsort(codes[first], kind="stable"))[subjects] % _FOLDS
    return (turns == turn for turn in np.unique(turns))


def _held_out_scores(
    rows: _Rows, codes: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Each sample's scores from the other folds: minus infinity for a class that they lack."""
    scores = np.full((len(codes), codes.max() + 1), -np.inf)
    for held in _folds(codes, groups):
        known, known_codes = np.unique(codes[~held], return_inverse=True)
        if len(known) > 1:
            # With the weight of all the samples, the scatter and so the scores keep their scale.
            scaled = weights[~held] * weights.sum() / weights[~held].sum()
            scores[np.ix_(held, known)] = rows.scores(held, known_codes, scaled)
    return scores


def _temperature(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray, trials: int) -> float:
    """The divisor of the scores with the least log loss, each class counting alike."""
    is_known, is_true = np.isfinite(scores), codes[:, None] == np.arange(scores.shape[1])
    # By the rule of succession, so that a few right answers do not make it certain.
    error_rate = 1 / (trials + 2)
    others = is_known.sum(axis=1, keepdims=True) - 1
    targets = np.where(is_true, 1 - error_rate, error_rate / others)
    targets *= (weights / np.bincount(codes, weights)[codes])[:, None]
    scale = scores[is_known].std() or 1.0

    def loss(exponent: float) -> float:
        return -targets[is_known] @ log_softmax(scores / scale / np.exp(exponent), axis=1)[is_known]

    return float(scale * np.exp(minimize_scalar(loss, bounds=(-10, 10), method="bounded").x))
