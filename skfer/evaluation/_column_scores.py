"""The scores of targets that are not one class: sets of action units, and numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skfer.evaluation._metrics import macro_auc, ratio


@dataclass
class _ColumnEvaluation:
    predictions: pd.DataFrame
    subject_independent: bool
    seconds_per_sample: float = np.nan

    _metrics: ClassVar[list[str]]

    @cached_property
    def by_target(self) -> pd.DataFrame:
        """A row of scores for each column of `y`, over all splits."""
        return self._by(["target"])

    @cached_property
    def split_scores(self) -> pd.DataFrame:
        """A row a split of the scores, as means over the targets for which they are defined."""
        return self._by_split_and_target[self._metrics].groupby("split").mean()

    @cached_property
    def scores(self) -> pd.Series:
        """The means of `by_target`, over the targets for which they are defined."""
        return self.by_target[self._metrics].mean()

    def summary(self) -> dict[str, Any]:
        """Everything but the predictions, ready for JSON."""
        return {
            "subject_independent": self.subject_independent,
            "splits": len(self.split_scores),
            **_none_for_nan(self.scores).to_dict(),
            "by_target": _none_for_nan(self.by_target).rename(index=str).to_dict("index"),
        }

    @cached_property
    def _by_split_and_target(self) -> pd.DataFrame:
        return self._by(["split", "target"])

    def _by(self, keys: list[str]) -> pd.DataFrame:
        grouped = self.predictions.groupby(keys, sort=False)
        table = pd.DataFrame([self._score(rows) for _, rows in grouped], grouped.size().index)
        return table.assign(tests=grouped.size())

    def _score(self, rows: pd.DataFrame) -> dict[str, Any]:
        raise NotImplementedError


class UnitEvaluation(_ColumnEvaluation):
    """Test predictions of sets of action units, or of any other labels that can come together.

    Attributes
    ----------
    predictions : DataFrame
        A row for each test of a sample and each unit: `split`, `sample`, the unit as `target`,
        `label` and `predicted` as 0 or 1, and `score`, which is NaN if the model gives none.
    by_target : DataFrame
        Each unit's `f1`, `auc`, `precision` and `recall`, and in how many of its `tests` it is
        `present`. AUC is the mean over the splits that test the unit both present and absent.
    scores, split_scores : Series, DataFrame
        The means of `f1` and `auc` over the units: in all, and for each split.
    subject_independent, seconds_per_sample
        As in `Evaluation`.
    """

    _metrics: ClassVar[list[str]] = ["f1", "auc"]

    @cached_property
    def by_target(self) -> pd.DataFrame:
        # Each split has a model of its own, so their scores are not on one scale.
        auc = self._by_split_and_target["auc"].groupby("target").mean()
        return self._by(["target"]).assign(auc=auc)

    def _score(self, rows: pd.DataFrame) -> dict[str, Any]:
        present, answered = rows["label"].sum(), rows["predicted"].sum()
        right = (rows["label"] & rows["predicted"]).sum()
        return {
            "f1": ratio(2 * right, (present + answered) * (present > 0)),
            "auc": macro_auc(rows["label"], rows[["score"]], [1]),
            "precision": ratio(right, answered),
            "recall": ratio(right, present),
            "present": present,
        }


class NumberEvaluation(_ColumnEvaluation):
    """Test predictions of numbers, such as an intensity.

    Attributes
    ----------
    predictions : DataFrame
        A row for each test of a sample and each column of `y`: `split`, `sample`, the column as
        `target`, its true value as `label`, and `predicted`.
    by_target : DataFrame
        Each column's mean absolute error `mae`, root mean square error `rmse`, Pearson's
        `correlation` and number of `tests`. Correlation is NaN where either side is constant.
    scores, split_scores : Series, DataFrame
        The means of those three over the columns: in all, and for each split.
    subject_independent, seconds_per_sample
        As in `Evaluation`.
    """

    _metrics: ClassVar[list[str]] = ["mae", "rmse", "correlation"]

    def _score(self, rows: pd.DataFrame) -> dict[str, Any]:
        true, predicted = rows[["label", "predicted"]].to_numpy(float).T
        both_vary = np.ptp(true) and np.ptp(predicted)
        return {
            "mae": np.abs(predicted - true).mean(),
            "rmse": np.sqrt(np.square(predicted - true).mean()),
            "correlation": np.corrcoef(true, predicted)[0, 1] if both_vary else np.nan,
        }


def _none_for_nan(table: Any) -> Any:
    return table.astype(object).where(table.notna(), None)
