"""The rule that a face which does not move is neutral."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skfer._targets import target_type_of
from skfer.exceptions import SkferError
from skfer.io import as_faces, as_samples
from skfer.models._answers import Answers, ask
from skfer.models._fit import fit_copy
from skfer.models._gate import MovementGate, movement_shares, neutral_label
from skfer.models._nested import learned
from skfer.models._steps import cropper_in, faces_and_features, flat_steps


class GatedClassifier(ClassifierMixin, BaseEstimator):
    """A model that answers "neutral", or no action unit, where the face does not move.

    It calls only the model's public methods, so that may be a nested pipeline, a search or a
    `CalibratedClassifierCV`. Put it outside those: they allow no class that `y` lacks.

    Parameters
    ----------
    pipeline : classifier
        Of clips if it has a `FaceCropper`, and otherwise of cropped faces. A `MovementGate` in it
        learns the threshold; without one, a default one does.

    Attributes
    ----------
    pipeline_ : classifier
        The fitted copy, which keeps to the classes that it was trained on.
    classes_ : ndarray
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

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": True}

    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit a copy of the model, passing `groups` and weights to the steps that take them."""
        X = as_samples(X)
        if target_type_of(y) != "action_units" and not all(
            isinstance(label, str) for label in np.ravel(y)
        ):
            raise SkferError('The labels must be strings, since "neutral" joins them.')
        if not cropper_in(self.pipeline):
            as_faces(
                X,
                "GatedClassifier, unless it is given a model with a FaceCropper,",
                allow_still=True,
            )
        self.pipeline_, self.gate_ = fit_copy(self.pipeline, X, y, groups, sample_weight), None
        if learned(self.pipeline_, "movement_threshold_") is None:
            faces, _ = faces_and_features(self.pipeline_, X)
            self.gate_ = MovementGate().fit(X if faces is None else faces, y, sample_weight)
        return self

    @property
    def classes_(self) -> np.ndarray:
        trained = self.pipeline_.classes_
        are_labels = isinstance(trained[0], str)
        return np.unique([*trained, neutral_label(trained)]) if are_labels else trained

    def predict(self, X: Any) -> np.ndarray:
        """Return each clip's label, or its row of action units."""
        predicted = self._answer(X)[0].predicted
        return predicted.astype(str) if predicted.ndim == 1 else predicted

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a score for each of `classes_`. Scores are not probabilities.

        Neutral's is the best score plus `1 - movement / threshold`. With two classes in all, the
        result is the second's score less the first's, as elsewhere in scikit-learn.
        """
        answers, _ = self._answer(X)
        if (scores := answers.scores) is None:
            raise SkferError("The model has no decision_function or predict_proba. Use predict.")
        is_binary = answers.is_one_class and len(answers.names) == 2
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    @available_if(lambda self: hasattr(getattr(self, "pipeline_", self.pipeline), "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the model's probabilities; for a still face, 1 for neutral and 0 for the rest."""
        return np.asarray(self._answer(X)[0].probabilities)

    def predict_table(self, X: Any) -> pd.DataFrame:
        """Return the table of `predict_expressions`, with a score for neutral too."""
        answers, movement = self._answer(X)
        return answers.table(movement)

    def _answer(self, X: Any) -> tuple[Answers, np.ndarray]:
        check_is_fitted(self)
        faces, features = faces_and_features(self.pipeline_, X := as_samples(X))
        movement, shares = movement_shares(self, X if faces is None else faces)
        answers = ask(flat_steps(self.pipeline_)[-1], features, self)
        return self.overrule(answers, shares), movement

    @staticmethod
    def overrule(answers: Answers, shares: np.ndarray) -> Answers:
        """Apply the rule to answers, given each sample's movement as a share of the threshold."""
        if not answers.are_classes:
            return answers  # No number is known to mean rest.
        is_still = shares < 1
        predicted, scores, probabilities = answers.predicted, answers.scores, answers.probabilities
        if not answers.is_one_class:
            is_still = is_still[:, None]
            if scores is not None:  # Below the decision values or probabilities of moving faces.
                scores = np.where(is_still, np.minimum(scores, 0), scores)
            return answers._replace(
                predicted=predicted * ~is_still,
                scores=scores,
                probabilities=None if probabilities is None else probabilities * ~is_still,
            )
        neutral = neutral_label(answers.names)
        is_trained = neutral in answers.names
        place = (
            answers.names.index(neutral)
            if is_trained
            else sum(str(name) < neutral for name in answers.names)
        )

        def with_neutral(columns: Any, values: Any) -> np.ndarray:
            others = np.delete(columns, place, axis=-1) if is_trained else columns
            return np.insert(others, place, values, axis=-1)

        if scores is not None:
            # The top score just where the face is still, so that the top one names the label.
            by_rule = scores.max(axis=1) + np.nan_to_num(1 - shares, nan=-1)
            scores = with_neutral(
                scores, np.where(is_still, by_rule, scores[:, place]) if is_trained else by_rule
            )
        if probabilities is not None:
            own = probabilities[:, place] if is_trained else 0
            probabilities = with_neutral(
                probabilities * ~is_still[:, None], np.where(is_still, 1, own)
            )
        return answers._replace(
            predicted=np.where(is_still, neutral, predicted.astype(object)),
            scores=scores,
            probabilities=probabilities,
            names=with_neutral(np.array(answers.names, object), neutral).tolist(),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
