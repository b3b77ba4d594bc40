import numpy as np
import pytest

from skfer.evaluation.comparison._bootstrap import draw_weights, tail_share


@pytest.mark.parametrize("subjects", [8, 40])
def test_an_interval_holds_the_true_mean_about_19_times_in_20(subjects):
    scores = np.random.default_rng(0).normal(size=(subjects, 4000))
    draws = draw_weights(np.arange(subjects), 0)[1:] @ scores
    low, high = np.quantile(draws, [tail_share(subjects), 1 - tail_share(subjects)], axis=0)
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.025)
