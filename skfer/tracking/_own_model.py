"""Asking a user's model about a face, as if it were a pair of photographs."""

from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from skfer.exceptions import NoFaceError, SkferError
from skfer.faces import side_of, square_pose
from skfer.flow import OpticalFlow
from skfer.models import movement_threshold, nested_estimators, predict_faces, split_model
from skfer.tracking._view import View

# Strong posed training clips would set a gate above the expressions of a conversation.
_MOST_THRESHOLD = 0.0028
_LEAST_THRESHOLD = 0.002  # Face widths. Noise and compression alone make half of that.
_CONTEXT = 1.8  # Face widths in the picture that the model's cropper is given.


class OwnModel:
    """Its own cropper cuts the faces, so they are the kind that it was trained on.

    Attributes
    ----------
    columns : list of str
        The keys of every answer.
    """

    def __init__(self, model: Any, threshold: float | None) -> None:
        try:
            self._cropper, self._of_faces = split_model(model)
        except NotFittedError as error:
            raise SkferError("To track, the model must be fitted. Call its fit first.") from error
        for step in (self._cropper, *nested_estimators(self._of_faces)):
            if step is self._cropper or isinstance(step, OpticalFlow):
                step.set_params(cache=None, n_jobs=None)  # No frame comes twice.
        self._cropper.set_params(face=0)
        learned = min(max(movement_threshold(model), _LEAST_THRESHOLD), _MOST_THRESHOLD)
        self._threshold = learned if threshold is None else threshold
        frames, size = self._cropper.frames, self._cropper.size
        self._count = {"still": 1}.get(frames, 2) if isinstance(frames, str) else frames
        blank = predict_faces(self._of_faces, np.zeros((1, self._count, size, size), np.uint8))
        self.columns = [name for name in blank.columns if name != "movement"]

    def answer(self, rest: View, view: View, movement: float) -> dict[str, Any]:
        """Its table's row. A face that hardly moves is shown as its resting self."""
        is_still = movement < self._threshold
        shown = [view] if self._cropper.frames == "still" else [rest, rest if is_still else view]
        try:
            faces = self._cropper.transform([[self._picture(one, rest) for one in shown]])
        except NoFaceError:  # Its detector misses what the mesh has found: take the mesh's box.
            crops = np.array([one.pyramid.crop(one.pose, self._cropper.size) for one in shown])
            faces = crops[None, np.linspace(0, len(shown) - 1, self._count).round().astype(int)]
        (row,) = predict_faces(self._of_faces, faces, gate=is_still).to_dict("records")
        scores = [value for name, value in row.items() if name.startswith("score_")]
        # The neutral rule's own score, where it has one: see `GatedClassifier`.
        by_rule = max(scores, default=0) + 1 - movement / max(self._threshold, 1e-9)
        return {name: row.get(name, by_rule) for name in self.columns}

    def _picture(self, view: View, rest: View) -> np.ndarray:
        context = 1 if self._cropper.detector is None else _CONTEXT
        size = round(context * min(side_of(rest.pose), 1.3 * self._cropper.size))
        return view.pyramid.crop(view.pose @ square_pose(0.5, 0.5, context), size)
