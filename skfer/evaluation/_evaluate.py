"""Cross-validating one model."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import clone
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_consistent_length

from skfer._base import StatelessStep
from skfer._samples import announce
from skfer.evaluation._scores import Evaluation
from skfer.evaluation._splits import ProtocolSplit, Split
from skfer.io._clips import as_samples
from skfer.models import MovementGate, fit_with_groups
from skfer.models._predict import answers


def evaluate(model: Any, X: Any, y: Any, groups: Any = None, *, cv: Any = "kfold") -> Evaluation:
    """Train and test a copy of a model on each split.

    Parameters
    ----------
    model : estimator
    X, y : clips and their labels
    groups : subjects, optional
        They also reach the steps that ask for them. Without them the scores are not
        subject-independent, which a warning and the result both say.
    cv : str, int, splitter or list of splits
        A protocol of `ProtocolSplit`, a number of folds by subject, or any scikit-learn splitter.

    Examples
    --------
    >>> from skfer import make_expression_pipeline
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(4, labels=["happiness", "surprise"])
    >>> result = evaluate(make_expression_pipeline(), clips.data, clips.target, clips.groups)
    >>> result.confusion.sum(axis=1).to_dict()
    {'happiness': 4, 'surprise': 4}
    """
    X, y = as_samples(X), np.asarray(y)
    groups = None if groups is None else np.asarray(groups)
    splits = make_splits(cv, X, y, groups)
    model, X = _run_stateless_steps(model, X)
    tables = []
    for number, (train, test) in enumerate(splits):
        announce("Training and testing", number, len(splits))
        fitted = fit_with_groups(clone(model), take(X, train), y[train], take(groups, train))
        tables.append(prediction_table(fitted, take(X, test), y[test], number, test))
    announce("Training and testing", len(splits), len(splits))
    return Evaluation(pd.concat(tables, ignore_index=True), are_independent(splits, groups))


def make_splits(cv: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> list[Split]:
    check_consistent_length(X, y, groups)
    if groups is None:
        warnings.warn(
            "There are no subject ids, so the same people may be trained and tested, and the "
            "scores are not subject-independent. Give a manifest a 'subject' column, a folder "
            "tree a subject pattern, or Python the groups.",
            stacklevel=3,
        )
    if isinstance(cv, str | int):
        protocol, count = (cv, None) if isinstance(cv, str) else ("kfold", cv)
        cv = ProtocolSplit(protocol, count, by_subject=groups is not None)
    return list(check_cv(cv).split(np.arange(len(y)), y, groups))


def are_independent(splits: list[Split], groups: np.ndarray | None) -> bool:
    return groups is not None and not any(set(groups[a]) & set(groups[b]) for a, b in splits)


def take(values: Any, indices: np.ndarray) -> Any:
    """Select samples. Faces and flows are listed rather than copied."""
    if isinstance(values, np.ndarray) and values.ndim <= 2:
        return values[indices]
    return None if values is None else [values[index] for index in indices]


def prediction_table(
    model: Any, X: Any, y: np.ndarray, split: int, samples: np.ndarray
) -> pd.DataFrame:
    """The rows of `Evaluation.predictions` for one fitted model."""
    while isinstance(model, Pipeline):
        X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
    predicted, scores = answers(model, X)
    table = {"split": split, "sample": samples, "label": y, "predicted": predicted}
    return pd.DataFrame(table | scores)


def _run_stateless_steps(model: Any, X: Any) -> tuple[Any, Any]:
    """Run once, on all samples, the leading steps that learn nothing and so cannot leak."""
    if not isinstance(model, Pipeline):
        return model, X
    steps = [(name, step) for name, step in model.steps if not isinstance(step, MovementGate)]
    while isinstance(step := steps[0][1], StatelessStep) and not get_tags(step).requires_fit:
        X, steps = step.transform(X), steps[1:]
    return Pipeline(steps), X
