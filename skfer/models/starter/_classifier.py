"""The starter model as an estimator."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skfer._samples import map_samples
from skfer.exceptions import SkferError
from skfer.faces import FaceCropper, OpenClip
from skfer.io import as_clips
from skfer.models.starter._features import SIZE
from skfer.models.starter._judge import CLASSES, UNIT_NAMES, Judge, shipped_weights
from skfer.models.starter._reading import Reading, SampleReader


class StarterClassifier(ClassifierMixin, BaseEstimator):
    """Names the expression in photographs, pairs and clips, with the weights that ship with skfer.

    `load_starter_model` gives one that is ready. It reads the look and the movement of a face, not
    feelings: see docs/model-card.md.

    Parameters
    ----------
    cropper : FaceCropper, optional
        Its `face` chooses among several faces, and its `n_jobs` sets the threads.

    Attributes
    ----------
    classes_ : ndarray of str
        The six basic expressions and neutral.
    weights_ : dict of ndarray
    """

    def __init__(self, cropper: FaceCropper | None = None) -> None:
        self.cropper = cropper

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Take up the shipped weights. Nothing is learned, so it can be scored like any model."""
        if unknown := set(() if y is None else np.ravel(y).tolist()) - set(CLASSES):
            raise SkferError(
                f"The starter model knows {', '.join(CLASSES)}, and cannot learn "
                f"{min(unknown, key=str)!r}. Train make_expression_pipeline() for that."
            )
        self.classes_ = np.array(CLASSES)
        self.weights_ = {name: array.copy() for name, array in shipped_weights().items()}
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each sample's label."""
        best = self.decision_function(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of `classes_`."""
        return np.exp(self.decision_function(X))

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the logarithms of the probabilities."""
        return self._map(X, lambda opened, reading: reading.classes)

    def predict_table(self, X: Any) -> pd.DataFrame:
        """Return the table of `predict_expressions`, with `faces` and the action units."""
        judge = self.judge()

        def row(opened: OpenClip, reading: Reading) -> np.ndarray:
            units = judge.units(reading.look, reading.change)
            return np.r_[opened.count_faces(), reading.movement, reading.classes, units]

        faces, movement, *rest = self._map(X, row).T
        scores, units = np.array(rest[: len(CLASSES)]), rest[len(CLASSES) :]
        answer = {"label": self.classes_[scores.argmax(0)], "probability": np.exp(scores.max(0))}
        return pd.DataFrame(
            answer
            | {"movement": movement, "faces": faces.astype(int)}
            | {f"score_{name}": score for name, score in zip(CLASSES, scores, strict=True)}
            | dict(zip(UNIT_NAMES, units, strict=True))
        )

    def judge(self) -> Judge:
        """The weights, for code that follows faces itself."""
        check_is_fitted(self)
        return Judge(self.weights_)

    def read(self, sample: Any) -> Reading:
        """One sample's answer, with the crops that it came from."""
        (clip,) = as_clips([sample], allow_still=True)
        with clip.named_errors():
            return SampleReader(self._cropper().open(clip), self.judge()).read(clip.length)

    def _map(self, X: Any, describe: Callable[[OpenClip, Reading], np.ndarray]) -> np.ndarray:
        judge, cropper, clips = self.judge(), self._cropper(), as_clips(X, allow_still=True)

        def compute(indices: list[int]) -> list[np.ndarray]:
            (clip,) = (clips[index] for index in indices)
            with clip.named_errors():
                opened = cropper.open(clip)
                return [describe(opened, SampleReader(opened, judge).read(clip.length))]

        return np.asarray(map_samples("Reading faces", compute, len(clips), n_jobs=cropper.n_jobs))

    def _cropper(self) -> FaceCropper:
        return (self.cropper or FaceCropper()).fit(None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def load_starter_model() -> StarterClassifier:
    """Return a fitted classifier of photographs and clips into six expressions and neutral.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> face = draw_face()
    >>> smile = face.render({6: 1.0, 12: 1.0, 25: 1.0}).frame
    >>> load_starter_model().predict([(face.image, smile), [face.image], [smile]]).tolist()
    ['happiness', 'neutral', 'happiness']
    """
    return StarterClassifier(FaceCropper(SIZE, "still")).fit()
