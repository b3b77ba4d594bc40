"""Running a fitted pipeline on faces that are cropped already."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skfer.exceptions import SkferError
from skfer.faces._detectors import Detector, resolve_detector
from skfer.flow import OpticalFlow
from skfer.models import (
    Answers,
    GatedClassifier,
    best_model,
    load_starter_model,
    movement_threshold,
    nested_estimators,
    neutral_label,
    predict_faces,
    split_model,
)

# A gate learns from pairs with the head's turn left in, which the tracker takes out. And strong
# posed training clips would set it above the expressions that people make in conversation.
_SKIN_SHARE, _MOST_THRESHOLD = 0.8, 0.0028
_BATCH = 16  # Pairs: enough to share the cost of a call, and few enough to stay in the cache.


class Answer(NamedTuple):
    label: Any
    scores: Sequence[float]


class FaceClassifier:
    """The steps of a model that come after its `FaceCropper`."""

    def __init__(self, model: Any, threshold: float | None, interval: float) -> None:
        self.interval = interval
        model = load_starter_model() if model is None else best_model(model)
        pipeline = getattr(model, "pipeline_", model)
        if not isinstance(getattr(pipeline, "classes_", None), np.ndarray):
            raise SkferError(
                "To track, the model must be fitted and give classes. load_model opens a path."
            )
        cropper, self._steps = split_model(model)
        self.size: int = cropper.size
        self.detector: Detector = resolve_detector(cropper.detector or "mesh")
        learned = min(_SKIN_SHARE * movement_threshold(model), _MOST_THRESHOLD)
        self.threshold = learned if threshold is None else threshold
        self.neutral = neutral_label(pipeline.classes_.tolist())
        self._classes = pipeline.classes_.tolist()
        for step in nested_estimators(self._steps):
            if isinstance(step, OpticalFlow):  # No frame comes twice, so a cache would only grow.
                step.set_params(cache=None, n_jobs=None)
        self._scores_neutral = isinstance(model, GatedClassifier)
        has_scores = any(hasattr(pipeline, name) for name in ("decision_function", "predict_proba"))
        self._learned_columns, self.score_columns = (
            [f"score_{name}" for name in one.classes_ if has_scores] for one in (pipeline, model)
        )

    def classify(self, pairs: list[tuple[np.ndarray, np.ndarray]]) -> list[Answer]:
        """Answer for pairs of crops, the neutral one first."""
        answered: list[Answer] = []
        for start in range(0, len(pairs), _BATCH):
            faces = np.array(pairs[start : start + _BATCH])
            table = predict_faces(self._steps, faces, gate=False)
            scores = table[self._learned_columns].to_numpy().tolist()
            answered += map(Answer, table["label"].tolist(), scores)
        return answered

    def gate(self, answered: list[Answer], shares: np.ndarray) -> tuple[list, list[dict]]:
        """Each frame's label and scores, given its movement as a share of its threshold."""
        labels, table = zip(*answered, strict=True)
        scores = dict(zip(self._learned_columns, np.transpose(table), strict=True))
        if self._scores_neutral and scores:
            own = Answers(np.array(labels), np.array(table), None, self._classes, True)
            scores = GatedClassifier.overrule(own, shares).score_columns()
        rows = np.reshape(list(scores.values()), (-1, len(labels))).T.tolist()
        return (
            [
                self.neutral if share < 1 else label
                for label, share in zip(labels, shares, strict=True)
            ],
            [dict(zip(scores, row, strict=True)) for row in rows],
        )
