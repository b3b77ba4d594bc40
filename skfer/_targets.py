"""What `y` may hold: a class for each sample, a set of action units, or numbers."""

from typing import Any

import numpy as np

from skfer.exceptions import SkferError

TARGET_TYPES = ("classes", "action_units", "numbers")


def target_type_of(y: Any) -> str:
    """One of `TARGET_TYPES`. Whole numbers in one column are classes, as in scikit-learn."""
    values = np.asarray(y)
    if values.ndim == 2 and ((values == 0) | (values == 1)).all():
        return "action_units"
    is_fractional = values.dtype.kind == "f" and (values != values.round()).any()
    return "numbers" if is_fractional or values[:1].size > 1 else "classes"


def column_names(y: Any) -> np.ndarray | None:
    """The names of a DataFrame's columns."""
    return np.array(y.columns, str) if hasattr(y, "columns") else None


def class_members(y: Any) -> dict[Any, np.ndarray]:
    """A mask of the samples of each class, of each unit that occurs, or of each number's thirds."""
    values, target_type = np.asarray(y), target_type_of(y)
    if target_type == "classes":
        return {label: values.ravel() == label for label in np.unique(values)}
    values = values.reshape(len(values), -1)
    names = column_names(y)
    columns = dict(zip(range(values.shape[1]) if names is None else names, values.T, strict=True))
    if target_type == "action_units":
        return {name: column == 1 for name, column in columns.items() if column.any()}
    if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise SkferError(
            "y must hold a class, a row of 0 or 1, or numbers for each sample, with none missing. "
            "Fill in or drop the samples that do not."
        )
    return {
        f"{name}_third{third}": thirds == third
        for name, column in columns.items()
        for thirds in [np.digitize(column, np.quantile(column, [1 / 3, 2 / 3]))]
        for third in np.unique(thirds)
    }


def check_one_class_each(y: Any, estimator: Any) -> None:
    """Say how to fit action units or numbers, where an estimator of classes is given them."""
    if (target_type := target_type_of(np.atleast_1d(np.squeeze(np.asarray(y))))) != "classes":
        raise SkferError(
            f"Unknown label type for {type(estimator).__name__}: it takes one class a sample, and "
            f"y is {'continuous' if target_type == 'numbers' else 'multi-label'}. Use "
            f"make_expression_pipeline(target_type={target_type!r}), or another last step."
        )
