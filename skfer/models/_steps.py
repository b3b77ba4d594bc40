"""Taking a fitted model apart, however its pipelines and searches are nested."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from skfer.exceptions import SkferError
from skfer.faces import FaceCropper
from skfer.io import is_path
from skfer.models._nested import best_model, nested


def flat_steps(model: Any) -> list[Any]:
    """The estimators that a sample passes through in turn."""
    if isinstance(model, FrozenEstimator):
        return flat_steps(model.estimator)
    if isinstance(model := best_model(model), Pipeline):
        return [inner for _, step in model.steps for inner in flat_steps(step)]
    return [] if model is None or model == "passthrough" else [model]


def run_steps(steps: Iterable[Any], X: Any) -> Any:
    for step in steps:
        X = step.transform(X)
    return X


def fitted_model(model: Any) -> Any:
    """The model or a search's best one, checked to be fitted."""
    if is_path(model):
        raise SkferError(f"Give a model, not its path: load_model({str(model)!r}) reads it.")
    check_is_fitted(model := best_model(model))
    return model


def cropper_in(model: Any) -> FaceCropper | None:
    return next(nested(model, FaceCropper, in_use=True), None)


def faces_and_features(model: Any, X: Any) -> tuple[Any, Any]:
    """The faces that a model crops, or None if it has no cropper, and its last step's input."""
    *transformers, last = flat_steps(model)
    faces = None
    for step in transformers:
        output = step.transform(X)
        if faces is None and (cropper := cropper_in(step)):
            faces = output if cropper is step else cropper.transform(X)
        X = output
    if faces is None and (cropper := cropper_in(last)):
        faces = cropper.transform(X)
    return faces, X


def split_model(model: Any) -> tuple[FaceCropper, Any]:
    """Split a fitted model of clips into its cropper and a model of the cropped faces.

    Both are copies. The second is the whole model with "passthrough" in the cropper's place, so
    pipelines, searches and ensembles may be nested in any way. `predict_faces` takes it.

    Examples
    --------
    >>> from skfer import make_expression_pipeline
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(2, labels=["happiness", "surprise"])
    >>> cropper, of_faces = split_model(make_expression_pipeline().fit(clips.data, clips.target))
    >>> of_faces.predict(cropper.transform(clips.data[:1])).tolist()
    ['happiness']
    """
    model = fitted_model(model)
    croppers = list(nested(model, FaceCropper, in_use=True))
    later_steps = [flat_steps(pipeline)[1:] for pipeline in nested(model, Pipeline, in_use=True)]
    if not croppers or cropper_in(later_steps):
        raise SkferError(
            "The model must start with a FaceCropper, as those of make_expression_pipeline() do; "
            f"this {type(model).__name__} {'has steps before it' if croppers else 'has none'}."
        )
    if len({cropper.settings_digest() for cropper in croppers}) > 1:
        raise SkferError(
            "The model has FaceCroppers with different settings, so no one crop serves it. "
            "Put a single FaceCropper before its branches."
        )
    return deepcopy(croppers[0]), deepcopy(model, {id(one): "passthrough" for one in croppers})
