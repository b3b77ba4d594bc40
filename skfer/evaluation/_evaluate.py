"""Cross-validating one model."""

import time
import warnings
from collections.abc import Sequence
from copy import copy
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from sklearn import clone
from sklearn.model_selection import check_cv
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_consistent_length

from skfer._base import StatelessStep
from skfer._samples import announce
from skfer.evaluation._leaks import refuse_copies
from skfer.evaluation._splits import ProtocolSplit, Split, SubjectKFold, SubjectSplit
from skfer.evaluation._targets import CLASSES, TargetKind, read_target
from skfer.faces import FaceCropper
from skfer.io import as_samples
from skfer.models import fit_on_versions, fit_with_groups


def evaluate(model: Any, X: Any, y: Any, groups: Any = None, *, cv: Any = "kfold") -> Any:
    """Train and test a copy of a model on each split.

    Parameters
    ----------
    model : estimator
    X : clips
    y : array or DataFrame
        A class for each clip; a column of 0 and 1 for each action unit; or, if the model is a
        regressor, a number or a row of numbers.
    groups : subjects, optional
        They also reach the steps that ask for them. Without them the scores are not
        subject-independent, which a warning and the result both say. Subjects who share a picture
        are refused: see `check_subjects`.
    cv : str, int, splitter or list of splits
        A protocol's name, a number of folds by subject, or any scikit-learn splitter.

    Returns
    -------
    Evaluation, UnitEvaluation or NumberEvaluation
        For those three kinds of `y`.

    Examples
    --------
    >>> from skfer import make_expression_pipeline
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(4, labels=["happiness", "surprise"])
    >>> result = evaluate(make_expression_pipeline(), clips.data, clips.target, clips.groups)
    >>> result.confusion.sum(axis=1).to_dict()
    {'happiness': 4, 'surprise': 4}
    """
    X, (y, kind) = as_samples(X), read_target(model, y)
    groups = None if groups is None else np.asarray(groups)
    check_consistent_length(X, y)
    splits = make_splits(cv, y, groups, stratify=kind is CLASSES)
    (steps, model), faces = _split_off_stateless(model), None
    if steps and isinstance(steps[0], FaceCropper) and steps[0].detector is not None:
        faces = run_stateless(steps.pop(0), X, y)
    refuse_copies(X, groups, None, faces)
    X = X if faces is None else faces
    for step in steps:
        X = run_stateless(step, X, y)
    return run_splits(model, X, y, groups, splits, kind=kind)


def make_splits(cv: Any, y: Any, groups: np.ndarray | None, stratify: bool = True) -> list[Split]:
    """List the splits. Without subjects, skfer's protocols split the clips, with a warning."""
    check_consistent_length(y, groups)
    if isinstance(cv, str | int):
        cv = ProtocolSplit(cv) if isinstance(cv, str) else SubjectKFold(cv)
    if groups is None:
        warnings.warn(
            "There are no subject ids, so the same people may be trained and tested, and the "
            "scores are not subject-independent. Give a manifest a 'subject' column, a folder "
            "tree a subject pattern, or Python the groups.",
            stacklevel=3,
        )
        if isinstance(cv, SubjectSplit):
            cv = copy(cv)
            cv.by_subject = False
    # Whole numbers, such as an intensity from 1 to 5, would pass for classes.
    labels = y if stratify or not isinstance(cv, SubjectSplit) else None
    return list(check_cv(cv).split(np.arange(len(y)), labels, groups))


def run_splits(
    model: Any,
    X: Any,
    y: Any,
    groups: np.ndarray | None,
    splits: list[Split],
    extra_versions: Sequence[Any] = (),
    kind: TargetKind = CLASSES,
) -> Any:
    """Train and test on each split. Extra versions of the samples are used in training only."""
    tables, seconds = [], []
    for number, (train, test) in enumerate(splits):
        announce("Training and testing", number, len(splits))
        versions = [take(version, train) for version in (X, *extra_versions)]
        if extra_versions:
            fitted = fit_on_versions(model, versions, take(y, train), take(groups, train))
        else:
            fitted = fit_with_groups(clone(model), versions[0], take(y, train), take(groups, train))
        start = time.perf_counter()
        columns = kind.ask(*_last_step(fitted, take(X, test)), take(y, test), test)
        seconds.append((time.perf_counter() - start) / len(test))
        tables.append(pd.DataFrame({"split": number} | columns))
    announce("Training and testing", len(splits), len(splits))
    independent = groups is not None and not any(set(groups[a]) & set(groups[b]) for a, b in splits)
    return kind.result(pd.concat(tables, ignore_index=True), independent, float(np.median(seconds)))


def is_stateless(step: Any) -> bool:
    """Whether a step learns nothing from the samples, and so can run once, before the splitting.

    It may read the labels, but only to see whether they are all standard ones.
    """
    if isinstance(step, Pipeline | FeatureUnion):
        parts = step.steps if isinstance(step, Pipeline) else step.transformer_list
        return all(is_stateless(part) for _, part in parts)
    return isinstance(step, StatelessStep)


def run_stateless(step: Any, X: Any, labels: Any) -> Any:
    return clone(step).fit_transform(X, labels)


def take(values: Any, indices: Any) -> Any:
    """Select samples. Faces and flows are listed rather than copied."""
    if isinstance(values, pd.DataFrame):
        return values.iloc[indices]
    if isinstance(values, np.ndarray) and values.ndim <= 2:
        return values[indices]
    return None if values is None else [values[index] for index in indices]


def _last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """A model's last step and its input, so that transformers run once for labels and scores."""
    while isinstance(model, Pipeline):
        X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
    return model, X


def _split_off_stateless(model: Any) -> tuple[list[Any], Any]:
    """A pipeline's leading stateless steps, and the rest of it."""
    if not isinstance(model, Pipeline):
        return [], model
    steps = [(name, step) for name, step in model.steps if not hasattr(step, "passes_input_on")]
    leading = list(takewhile(is_stateless, (step for _, step in steps[:-1])))
    return leading, Pipeline(steps[len(leading) :])
