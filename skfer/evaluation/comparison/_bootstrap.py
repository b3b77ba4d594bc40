"""A method's score when the subjects are drawn again.

Splits overlap, so their spread understates the doubt. Subjects are what was really sampled.
"""

import math

import numpy as np
from scipy.stats import norm, t

from skfer.evaluation._metrics import count_scores, mean_of_defined
from skfer.evaluation._scores import Evaluation, rows_auc

DRAWS = 500


def draw_weights(groups: np.ndarray, random_state: int) -> np.ndarray:
    """Each clip's weight `(1 + DRAWS, n)`. The first row is all ones: the data as it is."""
    subjects, places = np.unique(groups, return_inverse=True)
    even = np.full(len(subjects), 1 / len(subjects))
    counts = np.random.default_rng(random_state).multinomial(len(subjects), even, DRAWS)
    return np.vstack([np.ones(len(subjects)), counts]).astype(np.float32)[:, places]


def tail_share(subjects: int) -> float:
    """The share of the draws to leave on each side of a 95% interval.

    Few subjects make the draws too alike, so it is widened to the length of Student's interval.
    """
    if subjects < 2:
        return 0.0
    return float(norm.cdf(math.sqrt(subjects / (subjects - 1)) * t.ppf(0.025, subjects - 1)))


def weighted_scores(evaluation: Evaluation, metric: str, weights: np.ndarray) -> np.ndarray:
    """The metric as `Evaluation.scores` defines it, under each row of weights."""
    rows, classes = evaluation.predictions, evaluation.classes
    if metric == "auc":
        splits = [
            rows_auc(split, classes, weights[:, split["sample"].to_numpy()])
            for _, split in rows.groupby("split")
        ]
        return mean_of_defined(np.column_stack(splits))
    true, predicted = (rows[name].to_numpy()[:, None] == classes for name in ("label", "predicted"))
    # Each clip's counts are summed first, since there are fewer clips than tests of them.
    counts = np.zeros((weights.shape[1], 3 * len(classes)))
    np.add.at(counts, rows["sample"].to_numpy(), np.hstack([true & predicted, true, predicted]))
    return count_scores(*np.split(weights @ counts, 3, axis=1))[metric]
