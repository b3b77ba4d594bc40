"""Telling a still face from an expression."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skfer._base import GivesArrays, Step
from skfer._labels import NEUTRAL
from skfer._params import check_number
from skfer.faces._movement import MovementMeter
from skfer.features._descriptor import describe_each
from skfer.io import as_faces
from skfer.models._nested import learned

# In face widths. Copies of one photograph that are shifted or recompressed stay near this.
LEAST_MOVEMENT = 0.0002
_DUD_SHARE = 0.4


def measure_movement(faces: Any) -> np.ndarray:
    """How far each sample's skin moves from its first face at most, in face widths.

    It is NaN for a single face, which shows no movement either way.
    """

    def furthest(sample: np.ndarray) -> np.ndarray:
        if len(sample) == 1:
            return np.array(np.nan)
        meter = MovementMeter(sample[0])
        return np.max([meter.movement(face) for face in sample[1:]])

    return describe_each(furthest, as_faces(faces, "MovementGate"))[:, 0]


class MovementGate(GivesArrays, Step):
    """Pass faces through unchanged, and learn how little movement counts as none.

    Features scaled to length 1 make an expression out of noise, so a still face needs a test of its
    own. `GatedClassifier` applies it, also on behalf of `predict_expressions`; a pipeline's own
    `predict` keeps to its classes.

    Parameters
    ----------
    share : float
        The threshold, as a share of the weakest class's tenth percentile of movement. Clips that
        hardly move, next to the rest of their class, are taken for duds and left out.

    Attributes
    ----------
    threshold_ : float
        In face widths.
    target_names_ : ndarray of str, or None
        The columns of `y`, if it was a DataFrame.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True}
    passes_input_on: ClassVar[bool] = True  # So a caller that wants only `predict` may skip it.

    def __init__(self, share: float = 0.6) -> None:
        self.share = share

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the threshold from the clips that have an expression, and a weight above 0."""
        check_number("share", self.share, 0, 1)
        movements = measure_movement(X)
        check_consistent_length(movements, y, sample_weight)
        counts = np.isfinite(movements)
        if sample_weight is not None:
            counts &= np.asarray(sample_weight) > 0
        classes = (movements[members & counts] for members in _expressions(y, len(movements)))
        weakest = min((_weak_movement(each) for each in classes if len(each)), default=0)
        self.threshold_ = max(self.share * weakest, LEAST_MOVEMENT)
        self.target_names_ = np.array(y.columns, str) if hasattr(y, "columns") else None
        return self

    @property
    def movement_threshold_(self) -> float:
        """`threshold_`, under the name that `movement_threshold` looks for in any estimator."""
        return self.threshold_

    def transform(self, X: Any) -> Any:
        """Return the faces as they are."""
        check_is_fitted(self)
        return X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the one channel of the crops."""
        return np.array(["grey"], dtype=object)


def _expressions(y: Any, count: int) -> list[np.ndarray]:
    """A mask of the samples of each class but neutral, or of each action unit."""
    kind = "continuous" if y is None else type_of_target(y)
    if kind == "multilabel-indicator":
        return list(np.asarray(y, bool).T)
    if kind not in ("binary", "multiclass"):
        return [np.ones(count, bool)]
    labels = np.char.lower(np.ravel(y).astype(str))
    return [labels == label for label in set(labels) - {NEUTRAL}]


def _weak_movement(movements: np.ndarray) -> float:
    """The tenth percentile, without the duds."""
    return float(np.percentile(movements[movements >= _DUD_SHARE * np.median(movements)], 10))


def neutral_label(classes: Any) -> Any:
    """The classes' own spelling of neutral, if they have one."""
    return next((name for name in classes if str(name).lower() == NEUTRAL), NEUTRAL)


def movement_threshold(model: Any) -> float:
    """The movement below which a fitted model's answer is neutral, in face widths.

    It is the `movement_threshold_` of the first estimator in the model that has one, at any depth.
    Without one, only a face that is still to within the noise of measurement is neutral.
    """
    return learned(model, "movement_threshold_", LEAST_MOVEMENT)
