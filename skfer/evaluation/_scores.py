"""The scores of a set of test predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from skfer.evaluation._metrics import count_scores, ratio, weighted_auc


@dataclass
class Evaluation:
    """Test predictions over several splits, and their scores as fractions of 1.

    Attributes
    ----------
    predictions : DataFrame
        A row for each test of a sample: `split`, `sample`, `label`, `predicted`, and
        `score_<class>` where the model gives scores.
    subject_independent : bool
        Whether no subject was both trained and tested in a split.
    seconds_per_sample : float
        The time that the trained steps take to answer, as a median over the splits.
    """

    predictions: pd.DataFrame
    subject_independent: bool
    seconds_per_sample: float = np.nan

    @cached_property
    def classes(self) -> np.ndarray:
        return np.unique(self.predictions[["label", "predicted"]].to_numpy())

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts over all splits: true classes down, predicted ones across."""
        return pd.DataFrame(self._counts(self.predictions), self.classes, self.classes)

    @cached_property
    def recall(self) -> pd.DataFrame:
        """Each tested class's `recall` over all splits, its `std` between them, and its `tests`."""
        splits = [_recalls(self._counts(rows)) for _, rows in self.predictions.groupby("split")]
        table = {
            "recall": _recalls(self.confusion.to_numpy()),
            "std": pd.DataFrame(splits).std(ddof=0).to_numpy(),
            "tests": self.confusion.sum(axis=1).to_numpy(),
        }
        return pd.DataFrame(table, self.classes).dropna(subset="recall")

    @cached_property
    def split_scores(self) -> pd.DataFrame:
        """A row a split of `balanced_accuracy` (mean recall), `accuracy`, `f1` and `auc`."""
        splits = self.predictions.groupby("split")
        return pd.DataFrame({split: self._scores(rows) for split, rows in splits}).T

    @cached_property
    def scores(self) -> pd.Series:
        """The same scores over all splits. AUC is their mean, since each has a model of its own."""
        return pd.Series(self._scores(self.predictions) | {"auc": self.split_scores["auc"].mean()})

    def summary(self) -> dict[str, Any]:
        """Everything but the predictions, ready for JSON."""
        return {
            "subject_independent": self.subject_independent,
            "splits": len(self.split_scores),
            **{name: None if np.isnan(value) else value for name, value in self.scores.items()},
            "balanced_accuracy_std": self.split_scores["balanced_accuracy"].std(ddof=0),
            "recall": self.recall.rename(index=str).to_dict("index"),
            "confusion": self.confusion.rename(index=str, columns=str).to_dict("index"),
        }

    def _counts(self, rows: pd.DataFrame) -> np.ndarray:
        true, predicted = (
            np.searchsorted(self.classes, rows[name]) for name in ("label", "predicted")
        )
        return confusion_matrix(true, predicted, labels=np.arange(len(self.classes)))

    def _scores(self, rows: pd.DataFrame) -> dict[str, float]:
        counts = self._counts(rows)
        auc = rows_auc(rows, self.classes, np.ones((1, len(rows)))).item()
        return count_scores(np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)) | {"auc": auc}


def rows_auc(rows: pd.DataFrame, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The AUC of some rows of `Evaluation.predictions`, under each row of weights."""
    scored = [name for name in classes if f"score_{name}" in rows]
    scores = rows[[f"score_{name}" for name in scored]]
    return weighted_auc(rows["label"].to_numpy(), scores, scored, weights)


def _recalls(counts: np.ndarray) -> np.ndarray:
    return ratio(np.diag(counts), counts.sum(axis=1))
