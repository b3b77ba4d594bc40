"""The four metrics. Each takes rows of weights or counts, so that a bootstrap is one call."""

from typing import Any

import numpy as np


def count_scores(right: np.ndarray, tested: np.ndarray, answered: np.ndarray) -> dict[str, Any]:
    """The metrics that follow from each class's counts, which lie along the last axis."""
    return {
        "balanced_accuracy": mean_of_defined(ratio(right, tested)),
        "accuracy": ratio(right.sum(axis=-1), tested.sum(axis=-1)),
        "f1": mean_of_defined(ratio(2 * right, (tested + answered) * (tested > 0))),
    }


def macro_auc(y_true: Any, scores: Any, classes: Any) -> float:
    """The one-versus-rest AUC of decision values `(n, n_classes)`, averaged over the classes.

    Ties count half. Classes that `y_true` lacks are left out; with only one, the result is NaN.

    Examples
    --------
    >>> macro_auc(["a", "b", "b"], [[2, 0], [1, 1], [2, 3]], ["a", "b"])
    0.875
    """
    return weighted_auc(y_true, scores, classes, np.ones((1, len(y_true)))).item()


def weighted_auc(y_true: Any, scores: Any, classes: Any, weights: np.ndarray) -> np.ndarray:
    """`macro_auc` under each row of `weights`."""
    aucs = [np.full(len(weights), np.nan)]
    for name, values in zip(classes, np.asarray(scores).T, strict=True):
        positive = np.asarray(y_true) == name
        order = np.flatnonzero(~positive)[np.argsort(values[~positive])]
        below = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
        strictly, or_tied = (
            np.searchsorted(values[order], values[positive], side) for side in ("left", "right")
        )
        wins = (weights[:, positive] * (below[:, strictly] + below[:, or_tied])).sum(axis=1) / 2
        pairs = weights[:, positive].sum(axis=1) * below[:, -1]
        aucs.append(ratio(wins.astype(float), pairs * (not np.isnan(values).any())))
    return mean_of_defined(np.column_stack(aucs))


def ratio(part: Any, whole: Any) -> Any:
    """NaN where there is nothing to take a share of."""
    return part / np.where(whole, whole, np.nan)


def mean_of_defined(values: np.ndarray) -> Any:
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))
