"""Tables of predictions, in which a still face is neutral."""

from typing import Any

import numpy as np
import pandas as pd

from skfer.io import as_samples
from skfer.models._answers import ask
from skfer.models._gate import movement_shares
from skfer.models._gated import GatedClassifier
from skfer.models._steps import faces_and_features, fitted_model, flat_steps, run_steps


def predict_expressions(model: Any, X: Any) -> pd.DataFrame:
    """Predict each clip's label, answering "neutral" where the face does not move.

    Parameters
    ----------
    model : fitted estimator with a `FaceCropper`
        Its pipelines, searches and ensembles may be nested in any way; `movement_threshold` gives
        its threshold. If it or its last step has a `predict_table` method, that is asked instead.
    X : sequence of clips

    Returns
    -------
    DataFrame
        For classes: `label`; its `probability`, if the model has `predict_proba`; `movement` in
        face widths; and `score_<class>`, which are decision values where the model has them, and
        otherwise probabilities. For action units, a 0/1 column a unit takes the place of `label`,
        and a still face has no unit. For a number, `value` does, whatever the movement.
    """
    return _table(model, X, are_faces=False)


def predict_faces(model: Any, faces: Any, *, gate: bool = True) -> pd.DataFrame:
    """Give the table of `predict_expressions` for faces that are cropped already.

    Parameters
    ----------
    model : fitted estimator of faces
        As `split_model` gives it.
    faces : uint8 array of shape (n, T, size, size)
    gate : bool
        False leaves out the neutral rule and `movement`, for a caller that judges stillness itself.
    """
    if gate:
        return _table(model, faces, are_faces=True)
    *transformers, last = without_gate(model)
    features = run_steps(transformers, faces)
    if hasattr(last, "predict_table"):
        return last.predict_table(features)
    return ask(last, features, model).table()


def without_gate(model: Any) -> list[Any]:
    """A model's steps, with those inside a last `GatedClassifier` in its place."""
    *transformers, last = flat_steps(model)
    return transformers + (
        without_gate(last.pipeline_) if isinstance(last, GatedClassifier) else [last]
    )


def _table(model: Any, X: Any, are_faces: bool) -> pd.DataFrame:
    if hasattr(model, "predict_table"):
        return model.predict_table(X)
    *transformers, last = flat_steps(model := fitted_model(model))
    X = as_samples(X)
    if hasattr(last, "predict_table"):
        return last.predict_table(run_steps(transformers, X))
    faces, features = (X, run_steps(transformers, X)) if are_faces else faces_and_features(model, X)
    movement, shares = (
        np.full((2, len(X)), np.nan) if faces is None else movement_shares(model, faces)
    )
    own = ask(last, features, model)
    gated = GatedClassifier.overrule(own, shares)
    # The model has no score for a class that the rule adds.
    return gated.table(movement, scored=own if own.is_one_class else gated)
