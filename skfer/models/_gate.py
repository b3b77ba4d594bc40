"""Telling a still face from an expression."""

from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_consistent_length

from skfer._base import GivesArrays, Step
from skfer._labels import NEUTRAL
from skfer._params import check_number
from skfer.exceptions import SkferError
from skfer.faces import FaceCropper
from skfer.faces._movement import MovementMeter
from skfer.features._descriptor import describe_each
from skfer.io import as_faces
from skfer.io._clips import as_samples

# In face widths. Copies of one photograph that are shifted or recompressed stay near this.
LEAST_MOVEMENT = 0.0002


def measure_movement(faces: Any) -> np.ndarray:
    """How far each sample's skin moves from its first face at most, in face widths."""

    def furthest(sample: np.ndarray) -> np.ndarray:
        meter = MovementMeter(sample[0])
        return np.max([meter.movement(face) for face in sample[1:]])

    return describe_each(furthest, as_faces(faces, "MovementGate"))[:, 0]


class MovementGate(GivesArrays, Step):
    """Pass faces through unchanged, and learn how little movement counts as none.

    Features scaled to length 1 make an expression out of noise, so a still face needs a test of its
    own. `predict_expressions` applies it; a pipeline's own `predict` keeps to its classes.

    Parameters
    ----------
    share : float
        The threshold, as a share of the weakest class's tenth percentile of movement.

    Attributes
    ----------
    threshold_ : float
        In face widths.
    """

    def __init__(self, share: float = 0.6) -> None:
        self.share = share

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the threshold from the clips that are not labelled neutral."""
        check_number("share", self.share, 0, 1)
        movements = measure_movement(X)
        labels = np.char.lower(np.ravel(np.zeros(len(movements)) if y is None else y).astype(str))
        check_consistent_length(movements, labels)
        weakest = [
            np.percentile(movements[labels == label], 10) for label in set(labels) - {NEUTRAL}
        ]
        self.threshold_ = max(self.share * float(min(weakest, default=0)), LEAST_MOVEMENT)
        return self

    def transform(self, X: Any) -> Any:
        """Return the faces as they are."""
        return X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the one channel of the crops."""
        return np.array(["grey"], dtype=object)


def neutral_label(classes: Any) -> Any:
    """The classes' own spelling of neutral, if they have one."""
    return next((name for name in classes if str(name).lower() == NEUTRAL), NEUTRAL)


def _transformers(pipeline: Pipeline) -> list[Any]:
    """The steps before the classifier, without those that are switched off."""
    return [step for _, step in pipeline.steps[:-1] if step not in (None, "passthrough")]


def threshold_of(model: Any) -> float:
    """The movement below which a fitted model's answer is neutral, in face widths."""
    steps = _transformers(model) if isinstance(model, Pipeline) else []
    gates = [step for step in steps if isinstance(step, MovementGate)]
    return gates[-1].threshold_ if gates else LEAST_MOVEMENT


def split_after_cropper(model: Any) -> tuple[Pipeline, Pipeline]:
    """A pipeline's steps from clips to faces, and from faces to labels."""
    for index, (_, step) in enumerate(model.steps[:-1] if isinstance(model, Pipeline) else []):
        if isinstance(step, FaceCropper):
            return model[: index + 1], model[index + 1 :]
    raise SkferError(
        "The model must be a Pipeline with a FaceCropper among its steps, such as "
        f"make_expression_pipeline() gives; got a {type(model).__name__} without one."
    )


def run_to_classifier(model: Any, X: Any) -> tuple[Any, Any, np.ndarray]:
    """Return a model's last step, its input, and each clip's movement.

    The movement is NaN where the model has no `FaceCropper` among its steps.
    """
    X = as_samples(X)
    movement = np.full(len(X), np.nan)
    if not isinstance(model, Pipeline):
        return model, X, movement
    for step in _transformers(model):
        X = step.transform(X)
        if isinstance(step, FaceCropper):
            movement = measure_movement(X)
    return model[-1], X, movement
