"""An estimator's answers in one form, whether it gives classes, action units or numbers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skfer.models._nested import learned


class Answers(NamedTuple):
    """What an estimator says of some samples.

    Attributes
    ----------
    predicted : ndarray
        Labels or numbers `(n,)`, or a column for each unit or number.
    scores : ndarray of shape (n, names), or None
        Decision values, or else probabilities.
    probabilities : ndarray of shape (n, names), or None
    names : list
        The classes, units or numbers.
    are_classes : bool
        False for numbers.
    """

    predicted: np.ndarray
    scores: np.ndarray | None
    probabilities: np.ndarray | None
    names: list[Any]
    are_classes: bool

    @property
    def is_one_class(self) -> bool:
        """Whether each sample gets one label."""
        return self.are_classes and self.predicted.ndim == 1

    def score_columns(self) -> dict[str, np.ndarray]:
        if self.scores is None:
            return {}
        columns = zip(self.names, self.scores.T, strict=True)
        return {f"score_{name}": column for name, column in columns}

    def table(
        self, movement: np.ndarray | None = None, scored: "Answers | None" = None
    ) -> pd.DataFrame:
        """The columns of `predict_expressions`, with the scores of `scored` if that is given."""
        if self.is_one_class:
            columns = {"label": self.predicted}
            if self.probabilities is not None:
                places = [self.names.index(label) for label in self.predicted]
                columns["probability"] = self.probabilities[np.arange(len(places)), places]
        else:
            values = self.predicted.reshape(len(self.predicted), -1).T
            columns = dict(zip(self.names, values, strict=True))
        if movement is not None:
            columns["movement"] = movement
        return pd.DataFrame(columns | (scored or self).score_columns())


def ask(estimator: Any, X: Any, model: Any = None) -> Answers:
    """Ask a final estimator. The whole `model` may know the names of the target's columns."""
    predicted, are_classes = np.asarray(estimator.predict(X)), hasattr(estimator, "classes_")
    scores = probabilities = None
    if hasattr(estimator, "predict_proba"):
        scores = probabilities = estimator.predict_proba(X)
        if isinstance(probabilities, list):  # An array for each unit, over the values that it had.
            units = zip(probabilities, estimator.classes_, strict=True)
            scores = probabilities = np.transpose([each @ values for each, values in units])
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
        scores = np.outer(scores, [-1, 1]) if scores.ndim == 1 else scores
    if are_classes and predicted.ndim == 1:
        return Answers(predicted, scores, probabilities, estimator.classes_.tolist(), True)
    count = predicted[0].size
    unnamed = [f"target{index}" for index in range(count)] if predicted.ndim == 2 else ["value"]
    names = np.ravel(learned([estimator, model], "target_names_", unnamed)).tolist()
    return Answers(predicted, scores, probabilities, names, are_classes)


def answers(estimator: Any, X: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The predictions, and `score_` columns of decision values, or else of probabilities."""
    given = ask(estimator, X)
    return given.predicted, given.score_columns()
