"""Checking rows of features quickly."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data


def checked_rows(estimator: Any, X: Any, **options: Any) -> Any:
    """`X` for a fitted estimator. For one row, scikit-learn's checks outlast a linear model."""
    is_sound = (
        type(X) is np.ndarray
        and X.dtype.kind == "f"
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and X.size
        and not hasattr(estimator, "feature_names_in_")
        and np.isfinite(X).all()
    )
    if is_sound:
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, reset=False, **options)
