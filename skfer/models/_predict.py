"""Predictions in which a still face is called neutral."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skfer.exceptions import SkferError
from skfer.io._frames import is_path
from skfer.models._fit import best_model, fit_with_groups
from skfer.models._gate import neutral_label, run_to_classifier, split_after_cropper, threshold_of


def answers(classifier: Any, X: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The labels, and a `score_<class>` column of decision values, or else of probabilities."""
    labels = classifier.predict(X)
    for method in ("decision_function", "predict_proba"):
        if hasattr(classifier, method):
            scores = getattr(classifier, method)(X)
            columns = [-scores, scores] if scores.ndim == 1 else scores.T
            names = [f"score_{name}" for name in classifier.classes_]
            return labels, dict(zip(names, columns, strict=True))
    return labels, {}


def predict_expressions(model: Any, X: Any) -> pd.DataFrame:
    """Predict each clip's label, answering "neutral" where the face does not move.

    Parameters
    ----------
    model : fitted Pipeline from a `FaceCropper`, a search over one, or a `GatedClassifier`
        Its `MovementGate` gives the threshold. Without one, only a face that is still to within
        the noise of measurement is neutral.
    X : sequence of clips

    Returns
    -------
    DataFrame
        `label`; `movement` in face widths; and `score_<class>`, which are decision values and not
        probabilities.
    """
    model = best_model(model)
    pipeline = plain_model(model)
    check_is_fitted(pipeline)
    classifier, X, movement = run_to_classifier(pipeline, X)
    threshold = threshold_of(pipeline)
    labels, scores = answers(classifier, X)
    neutral = neutral_label(classifier.classes_)
    if isinstance(model, GatedClassifier):
        scores[f"score_{neutral}"] = neutral_score(scores, neutral, movement, threshold)
        scores = {f"score_{name}": scores[f"score_{name}"] for name in model.classes_}
    labels = np.where(movement < threshold, neutral, labels.astype(object))
    return pd.DataFrame({"label": labels, "movement": movement} | scores)


def plain_model(model: Any) -> Any:
    """The fitted model inside a search or a `GatedClassifier`, or else the model itself."""
    if is_path(model):
        raise SkferError(f"Give a model, not its path: load_model({str(model)!r}) reads it.")
    model = best_model(model)
    if isinstance(model, GatedClassifier):
        check_is_fitted(model)
        return model.pipeline_
    return model


def neutral_score(
    scores: dict[str, np.ndarray], neutral: str, movement: np.ndarray, threshold: float
) -> np.ndarray:
    """Above every other score just where the face is still, so that the top score is the label."""
    by_gate = np.max(list(scores.values()), axis=0) + (1 - movement / threshold)
    return np.where(movement < threshold, by_gate, scores.get(f"score_{neutral}", by_gate))


class GatedClassifier(ClassifierMixin, BaseEstimator):
    """A pipeline whose own `predict` answers "neutral" where the face does not move.

    Parameters
    ----------
    pipeline : Pipeline
        From a `FaceCropper` to a classifier, with a `MovementGate` to learn the threshold.

    Attributes
    ----------
    pipeline_ : Pipeline
        The fitted copy, which keeps to the classes that it was trained on.
    classes_ : ndarray of str
        Those classes and neutral.

    Examples
    --------
    >>> from skfer import make_expression_pipeline
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(2, labels=["happiness", "surprise"])
    >>> model = GatedClassifier(make_expression_pipeline()).fit(clips.data, clips.target)
    >>> first_frame = clips.data[0][0]
    >>> model.predict([(first_frame, first_frame)]).tolist()
    ['neutral']
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit a copy of the pipeline, passing `groups` to the steps that ask for them."""
        split_after_cropper(self.pipeline)  # Without faces there is no movement to measure.
        if not all(isinstance(label, str) for label in np.ravel(y)):
            raise SkferError('The labels must be strings, since "neutral" joins them.')
        self.pipeline_ = fit_with_groups(clone(self.pipeline), X, y, groups)
        return self

    @property
    def classes_(self) -> np.ndarray:
        learned = self.pipeline_.classes_
        return np.unique([*learned, neutral_label(learned)])

    def predict(self, X: Any) -> np.ndarray:
        """Return each clip's label."""
        return predict_expressions(self, X)["label"].to_numpy(str)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a score for each of `classes_`. Scores are not probabilities.

        Neutral's is the best score plus `1 - movement / threshold`. With two classes in all, the
        result is the second's score less the first's, as elsewhere in scikit-learn.
        """
        scores = predict_expressions(self, X).drop(columns=["label", "movement"]).to_numpy()
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
