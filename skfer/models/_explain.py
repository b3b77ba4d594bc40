"""Which regions of the face drove a prediction, found by holding each one still in turn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline

from skfer._labels import NEUTRAL
from skfer._params import check_integer
from skfer.exceptions import SkferError
from skfer.flow import OpticalFlow
from skfer.io import as_samples
from skfer.models._answers import ask
from skfer.models._gate import movement_shares
from skfer.models._nested import nested_estimators
from skfer.models._predict import predict_faces, without_gate
from skfer.models._steps import cropper_in, fitted_model, flat_steps, run_steps, split_model
from skfer.models.starter._classifier import StarterClassifier

Lead = Callable[[np.ndarray], np.ndarray]  # From samples of faces to one class's lead in each.


@dataclass(frozen=True)
class Explanation:
    """One clip's prediction, and where on the face it came from.

    Attributes
    ----------
    label : str
        As `predict_expressions` gives it.
    faces : uint8 array of shape (T, H, W)
        The crops that the model saw.
    evidence : float32 array of shape (H, W)
        How much of the label's lead over the other classes is lost when the region around each
        pixel is held still. Negative where the movement speaks against the label.
    is_still : bool
        Whether the label is neutral for lack of movement. The evidence is then zero.
    """

    label: Any
    faces: np.ndarray
    evidence: np.ndarray
    is_still: bool


def explain_predictions(model: Any, X: Any, *, grid: int = 10) -> list[Explanation]:
    """Map the regions of the face that drove each clip's prediction.

    Each region in turn is given its look in the first frame, and the model is asked again. That
    works with any descriptor and classifier, but cannot credit what is the same in every frame.
    For a model of single photographs, each region is blurred instead.

    Parameters
    ----------
    model : fitted classifier with a `FaceCropper`
    X : sequence of clips
    grid : int
        Regions a side, from 2 to 32. Each region costs one prediction.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> from skfer.models import load_starter_model
    >>> face = draw_face()
    >>> smile = face.image, face.render({12: 1.0}).frame
    >>> (explanation,) = explain_predictions(load_starter_model(), [smile], grid=4)
    >>> explanation.label, explanation.evidence.shape
    ('happiness', (128, 128))
    """
    check_integer("grid", grid, 2, 32)
    if isinstance(starter := fitted_model(model), StarterClassifier):
        return [_explain_starter(starter, sample, grid) for sample in as_samples(X)]
    samples, of_faces = _cropped(model, as_samples(X))
    steps, (_, shares) = without_gate(of_faces), movement_shares(of_faces, samples)
    explanations = []
    for faces, share in zip(samples, shares, strict=True):
        table, is_still = predict_faces(of_faces, faces[None]), bool(share < 1)
        if "label" not in table:
            raise SkferError("Only a model of classes can be explained, not of units or numbers.")
        (label,) = table["label"].tolist()
        column = None if is_still else steps[-1].classes_.tolist().index(label)
        lead = None if column is None else partial(_lead, steps, column=column)
        explanations.append(_explanation(label, faces, lead, grid))
    return explanations


def _explain_starter(model: StarterClassifier, sample: Any, grid: int) -> Explanation:
    reading, judge = model.read(sample), model.judge()
    column = int(reading.classes.argmax())

    def lead(samples: np.ndarray) -> np.ndarray:
        scores = np.array([judge.of_crops(reading.look, crops) for crops in samples])
        return _above_the_rest(scores, column)

    label = model.classes_[column].item()
    is_still = label == NEUTRAL and len(reading.crops) > 1
    return _explanation(label, reading.crops, None if is_still else lead, grid)


def _explanation(label: Any, faces: np.ndarray, lead: Lead | None, grid: int) -> Explanation:
    drops = _lost_lead(lead, faces, grid) if lead else np.zeros((grid, grid), np.float32)
    evidence = cv2.resize(drops, faces.shape[:0:-1], interpolation=cv2.INTER_CUBIC)
    return Explanation(label, faces, evidence, lead is None)


def _cropped(model: Any, X: Any) -> tuple[Any, Any]:
    """The clips' faces, and a copy of the model that takes them."""
    steps = flat_steps(fitted_model(model))
    start = next((index for index, step in enumerate(steps) if cropper_in(step)), 0)
    cropper, of_faces = split_model(make_pipeline(*steps[start:]))
    for step in nested_estimators(of_faces):
        if isinstance(step, OpticalFlow):  # Flows of altered faces would crowd out useful ones.
            step.cache = None
    return cropper.transform(run_steps(steps[:start], X)), of_faces


def _lost_lead(lead: Lead, faces: np.ndarray, grid: int) -> np.ndarray:
    """For each region `(grid, grid)`, the class's lead less its lead with that region still."""
    rows, columns = (_windows(length, grid) for length in faces.shape[1:])
    # A lone face has no earlier look, so its features are blurred away, by a tenth of its width.
    rest = faces[0] if len(faces) > 1 else cv2.GaussianBlur(faces[0], (0, 0), faces.shape[2] / 10)
    undo = rest - faces.astype(np.float32)
    leads = []
    for row in rows:  # A row at a time, since a long clip's flows take much memory.
        masks = row[:, None] * columns[:, None, None, :]
        leads.append(lead(np.rint(faces + masks * undo).astype(np.uint8)))
    return (lead(faces[None]) - np.array(leads)).astype(np.float32)


def _windows(length: int, grid: int) -> np.ndarray:
    """Flat over each cell and fading across the next: a hard edge would itself look like motion."""
    distance = np.abs((np.arange(length) + 0.5) * grid / length - np.arange(0.5, grid)[:, None])
    return np.clip(1.5 - distance, 0, 1).astype(np.float32)


def _lead(steps: list[Any], faces: np.ndarray, column: int) -> np.ndarray:
    """How far one class's score is above the mean of the others'."""
    classifier, features = steps[-1], run_steps(steps[:-1], faces)
    if isinstance(classifier, OneVsOneClassifier) and hasattr(
        classifier.estimator, "decision_function"
    ):
        # Its own scores count votes, which move in jumps. The margins behind them are smooth.
        pairs = zip(*np.triu_indices(classifier.n_classes_, 1), classifier.estimators_, strict=True)
        margins = [
            pair.decision_function(np.asarray(features)) * (1 if column == second else -1)
            for first, second, pair in pairs
            if column in (first, second)
        ]
        return np.mean(margins, axis=0)
    scores = ask(classifier, features).scores
    if scores is None:
        raise SkferError(
            f"{type(classifier).__name__} gives no scores to explain. Use a classifier with "
            "decision_function or predict_proba."
        )
    return _above_the_rest(scores, column)


def _above_the_rest(scores: np.ndarray, column: int) -> np.ndarray:
    return scores[:, column] - np.delete(scores, column, axis=1).mean(axis=1)
