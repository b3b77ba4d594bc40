"""Telling a still face from an expression."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skfer._base import GivesArrays, Step
from skfer._labels import NEUTRAL
from skfer._params import check_number
from skfer._targets import class_members, column_names
from skfer.io import as_faces
from skfer.models._movement import LEAST_MOVEMENT, movement_and_floor
from skfer.models._nested import learned

# Of its class's median movement. The weakest of 30 London smiles, and of 20 generated clips of each
# of the weaker classes, is above this.
_DUD_SHARE = 0.4


class MovementGate(GivesArrays, Step):
    """Pass faces through unchanged, and learn how little movement counts as none.

    Features scaled to length 1 make an expression out of noise, so a still face needs a test of its
    own. `GatedClassifier` applies it, also on behalf of `predict_expressions`; a pipeline's own
    `predict` keeps to its classes.

    Parameters
    ----------
    share : float
        The threshold, as a share of the weakest class's tenth percentile of movement. Clips that
        hardly move, next to their noise or to the rest of their class, are left out as duds.

    Attributes
    ----------
    threshold_ : float
        In face widths. A noisy clip must also move by more than its noise explains.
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
        movements, floors = movement_and_floor(X)
        check_consistent_length(movements, y, sample_weight)
        counts = movements > floors
        if sample_weight is not None:
            counts &= np.asarray(sample_weight) > 0
        classes = (movements[members & counts] for members in _expressions(y))
        weakest = min((_weak_movement(each) for each in classes if len(each)), default=0)
        self.threshold_ = max(self.share * weakest, LEAST_MOVEMENT)
        self.target_names_ = column_names(y)
        return self

    @property
    def movement_threshold_(self) -> float:
        """`threshold_`, under the name that `movement_threshold` looks for in any estimator."""
        return self.threshold_

    def transform(self, X: Any) -> Any:
        """Return the faces as they are."""
        check_is_fitted(self)
        as_faces(X, type(self).__name__, allow_still=True)
        return X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the one channel of the crops."""
        return np.array(["grey"], dtype=object)


def _expressions(y: Any) -> list[Any]:
    """A mask of the samples of each class but neutral, or of each action unit."""
    if y is None:
        return [True]
    return [mask for name, mask in class_members(y).items() if str(name).lower() != NEUTRAL]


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


def movement_shares(model: Any, faces: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's movement, also as a share of the threshold or, if more, of its noise's."""
    movement, floor = movement_and_floor(faces)
    return movement, movement / np.maximum(floor, movement_threshold(model))
