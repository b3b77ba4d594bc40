"""The three kinds of target, and how a fitted model is asked about each."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from skfer.evaluation._column_scores import NumberEvaluation, UnitEvaluation
from skfer.evaluation._scores import Evaluation
from skfer.exceptions import InputError
from skfer.models import answers

Columns = dict[str, Any]


class TargetKind(NamedTuple):
    """`ask(model, X, y, samples)` gives the columns of the predictions that `result` scores."""

    ask: Callable[[Any, Any, Any, np.ndarray], Columns]
    result: Callable[[pd.DataFrame, bool, float], Any]


def read_target(model: Any, y: Any) -> tuple[Any, TargetKind]:
    """Return `y` as an array, or as a DataFrame if it is one, and its kind."""
    if _holds_sets(y):
        raise InputError(
            "y holds a set of units for each clip. Give a column of 0 and 1 for each unit, as "
            "scikit-learn's MultiLabelBinarizer makes."
        )
    values = np.asarray(y)
    if values.ndim not in (1, 2):
        raise InputError(f"y must have a value or a row for each clip; got {y!r:.60}.")
    for sample in np.argwhere(pd.isna(values))[:1, 0]:
        raise InputError(f"The target of sample {sample} is missing. Give it, or drop the sample.")
    if values.ndim == 1 and not is_regressor(model):
        if not are_classes(values):
            raise InputError(
                "y holds numbers that are not whole, and the model is not a regressor. End it in "
                "one, such as Ridge(), or give the classes as text."
            )
        return values, CLASSES
    table = pd.DataFrame(y).infer_objects()
    if not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        raise InputError(
            "y must hold numbers for a regressor, and 0 or 1 in each column for sets of action "
            "units. For classes, give a classifier and one label a clip."
        )
    if table.columns.has_duplicates:
        raise InputError(f"y has two columns of one name: {list(table.columns)}. Rename one.")
    if values.ndim == 2 and table.isin((0, 1)).all(axis=None):
        table, kind = table.astype(int), UNITS
    elif is_regressor(model):
        table, kind = table.astype(float), NUMBERS
    else:
        raise InputError(
            "y has columns with values other than 0 and 1, and the model is not a regressor. End "
            "it in one, such as Ridge(), or mark each unit as absent or present, as in y > 0."
        )
    if isinstance(y, pd.DataFrame):
        return table, kind
    return table.to_numpy().reshape(values.shape), kind


def are_classes(y: np.ndarray) -> bool:
    """Whether `y` can be one class a sample."""
    return y.ndim == 1 and not (y.dtype.kind == "f" and (y != y.round()).any())


def _holds_sets(y: Any) -> bool:
    rows = np.asarray(y, object)  # Rows of unequal lengths stay whole.
    return rows.ndim == 1 and any(map(pd.api.types.is_list_like, rows))


def _ask_classes(model: Any, X: Any, y: np.ndarray, samples: np.ndarray) -> Columns:
    predicted, scores = answers(model, X)
    return {"sample": samples, "label": y, "predicted": predicted} | scores


def _ask_numbers(model: Any, X: Any, y: Any, samples: np.ndarray) -> Columns:
    names = ["target"] if np.ndim(y) == 1 else pd.DataFrame(y).columns
    return {
        "sample": np.repeat(samples, len(names)),
        "target": np.tile(names, len(samples)),
        "label": np.ravel(y),
        "predicted": np.ravel(model.predict(X)),
    }


def _ask_units(model: Any, X: Any, y: Any, samples: np.ndarray) -> Columns:
    columns = _ask_numbers(model, X, y, samples)
    scores = columns["predicted"] if is_regressor(model) else _unit_scores(model, X, y.shape)
    # A regressor answers anywhere between absent and present.
    return columns | {"predicted": (columns["predicted"] > 0.5).astype(int), "score": scores}


def _unit_scores(model: Any, X: Any, shape: tuple[int, int]) -> Any:
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    if not hasattr(model, "predict_proba"):
        return np.nan
    chances = model.predict_proba(X)
    if isinstance(
        chances, list
    ):  # One array a unit, with a column for each value seen in training.
        pairs = zip(chances, model.classes_, strict=True)
        chances = np.column_stack([own @ (values == 1) for own, values in pairs])
    # scikit-learn takes a lone unit for two classes, of which the second is its presence.
    return np.ravel(np.asarray(chances)[:, -shape[1] :])


CLASSES = TargetKind(_ask_classes, Evaluation)
UNITS = TargetKind(_ask_units, UnitEvaluation)
NUMBERS = TargetKind(_ask_numbers, NumberEvaluation)
