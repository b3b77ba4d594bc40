"""Weighing the look of a face and its motion, with the shipped weights."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from skfer._labels import BASIC_EXPRESSIONS, NEUTRAL
from skfer.faces import Face, Pyramid, still_crop
from skfer.models.starter._features import SIZE, TEXTURE_LENGTH, Baseline, Change, look_of

WEIGHTS = files("skfer.models.starter") / "weights.npz"
CLASSES = tuple(sorted([*BASIC_EXPRESSIONS, NEUTRAL]))
UNITS = 1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 24, 25, 26, 27, 43
UNIT_NAMES = tuple(f"AU{unit:02}" for unit in UNITS)
_NEUTRAL, _HAPPINESS = CLASSES.index(NEUTRAL), CLASSES.index("happiness")
_EXPRESSIONS = [index for index in range(len(CLASSES)) if index != _NEUTRAL]
# After the classes as actors pose them, each model scores real smiles, most of which are slighter,
# and then the six expressions by the textbook.
_SLIGHT_SMILE = len(CLASSES)
_RARER = -1.0  # The log of how often people go by the textbook, beside how often they do not.

# These were set on the training people's photographs, and on two GRID and six CREMA-D clips.
_LOOK_SHARE, _MOTION_SHARE = 0.4, 0.85  # Of the log-odds. The two models share some evidence.
# Log-odds that a stern, lined or wide-eyed face can have for an expression while it is at rest.
# Not so for a smile, whose look was learned from real ones.
_BUILD = np.where(np.isin(CLASSES, ["happiness", NEUTRAL]), 0, 3.0)


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    with WEIGHTS.open("rb") as file, np.load(file, allow_pickle=False) as weights:
        return dict(weights)


class Look(NamedTuple):
    """One face, judged by itself."""

    face: Face
    crop: np.ndarray
    features: np.ndarray
    scores: np.ndarray
    restfulness: float  # The log-odds that it is at rest, allowing for its build.
    is_covered: bool  # As by a hand or a mask.


class Judge:
    """Gives log-probabilities of `CLASSES`, and intensities of `UNITS`."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = weights

    def look(self, pyramid: Pyramid, face: Face) -> Look:
        crop = still_crop(pyramid, face, SIZE)
        features = look_of(crop, face.shape)
        scores = self._apply("look", features)
        restfulness = neutral_odds(_by_class(scores), _BUILD)
        is_covered = bool(self._apply("cover", features[:TEXTURE_LENGTH]).max() > 0)
        return Look(face, crop, features, scores, restfulness, is_covered)

    def alone(self, look: Look, allowance: float = 1.0) -> np.ndarray:
        """The classes, where no resting face is known, with some of the allowance for build."""
        classes = _by_class(look.scores)
        lead, most = classes - classes[_NEUTRAL], allowance * _BUILD
        classes -= np.clip(2 * most - lead, 0, most)  # A plain expression needs no allowance.
        return classes - np.logaddexp.reduce(classes)

    def together(self, look: Look, change: Change) -> np.ndarray:
        """The classes, given the change from a resting face."""
        motion = self._apply("motion", np.concatenate([change.pattern(), look.features]))
        return _by_class(_LOOK_SHARE * look.scores + _MOTION_SHARE * motion)

    def of_crops(self, look: Look, crops: np.ndarray) -> np.ndarray:
        """The classes for a face whose pair of crops, or whose still crop, has been altered."""
        if len(crops) > 1:
            return self.together(look, Baseline(crops[0]).change_to(crops[1]))
        return _by_class(self._apply("look", look_of(crops[0], look.face.shape)))

    def units(self, look: Look, change: Change | None) -> np.ndarray:
        if change is None:
            return self.units_of_texture(look.features[:TEXTURE_LENGTH])
        return self.units_of_change(change)

    def units_of_change(self, change: Change) -> np.ndarray:
        return np.maximum(self._weights["change_units_coef"] @ change.amount(), 0)

    def units_of_texture(self, texture: np.ndarray) -> np.ndarray:
        return np.maximum(self._apply("texture_units", texture), 0)

    def _apply(self, model: str, features: np.ndarray) -> np.ndarray:
        return self._weights[f"{model}_coef"] @ features + self._weights[f"{model}_intercept"]


def allowing_for_speech(classes: np.ndarray, look: Look) -> np.ndarray:
    """Speech is movement too, so the look must also show that there is an expression."""
    return with_neutral_odds(classes, max(neutral_odds(classes), speaking_odds(look)))


def speaking_odds(look: Look) -> float:
    """The log-odds of no expression in a speaker, whose lips pass through slight smiles too."""
    return neutral_odds(_by_class(look.scores), _BUILD.max())


def _by_class(scores: np.ndarray) -> np.ndarray:
    """Log-probabilities. A slight smile takes its share from neutral alone.

    It is the only expression whose examples are real, so any real expression would lean to it.
    """
    classes, lead = scores[:_SLIGHT_SMILE].astype(float), scores[_SLIGHT_SMILE] - scores[_NEUTRAL]
    classes[_EXPRESSIONS] = np.logaddexp(
        classes[_EXPRESSIONS], scores[_SLIGHT_SMILE + 1 :] + _RARER
    )
    classes[_NEUTRAL] -= np.logaddexp(0, lead)
    classes[_HAPPINESS] = np.logaddexp(classes[_HAPPINESS], classes[_NEUTRAL] + lead)
    return classes - np.logaddexp.reduce(classes)


def neutral_odds(classes: np.ndarray, allowance: np.ndarray | float = 0) -> float:
    """The log-odds of neutral against the likeliest expression."""
    return float(classes[_NEUTRAL] - (classes - allowance)[_EXPRESSIONS].max())


def with_neutral_odds(classes: np.ndarray, odds: float) -> np.ndarray:
    classes = classes.copy()
    classes[_NEUTRAL] = classes[_EXPRESSIONS].max() + odds
    return classes - np.logaddexp.reduce(classes)
