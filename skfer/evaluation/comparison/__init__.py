"""Comparing flows, descriptors and classifiers over datasets."""

from skfer.evaluation.comparison._presets import make_study
from skfer.evaluation.comparison._results import Comparison, rank_sum
from skfer.evaluation.comparison._run import compare
from skfer.evaluation.comparison._study import Study

__all__ = ["Comparison", "Study", "compare", "make_study", "rank_sum"]
