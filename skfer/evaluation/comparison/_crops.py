"""Choosing how each dataset is cropped, and saying so."""

from typing import Any

from sklearn.base import clone
from sklearn.utils import Bunch

from skfer.datasets import suit_cropper
from skfer.evaluation.comparison._study import AUTO, Study
from skfer.faces import FaceCropper
from skfer.io import WithLandmarks

_FACE_FINDERS = {"viola-jones": "Viola-Jones box", "mesh": "face mesh"}


def cropper_for(dataset: Bunch, study: Study, frames: Any, cache: Any) -> FaceCropper:
    cropper = clone(study.cropper).set_params(frames=frames, cache=cache, n_jobs=None)
    if study.detector != AUTO:
        return cropper.set_params(detector=study.detector)
    suit_cropper(cropper, dataset)
    if cropper.detector in tuple(_FACE_FINDERS):
        if dataset.get("cropped") or dataset.get("name") in study.whole_frames:
            cropper.set_params(detector=None)
        elif study.landmarks and _count_with_landmarks(dataset) == len(dataset.data):
            cropper.set_params(detector="landmarks")
    return cropper


def describe_crop(cropper: FaceCropper, dataset: Bunch) -> str:
    """The crop in a few words, since it can move a score by more than the method does."""
    detector, marked = cropper.detector, _count_with_landmarks(dataset)
    names = _FACE_FINDERS | {"landmarks": "box of the given landmarks"}
    if detector is None:
        words = ["whole frame"]
    elif callable(detector):
        words = [f"box of {getattr(detector, '__name__', type(detector).__name__)}"]
    else:
        words = [names.get(detector, f"box of {detector}")]
    if detector not in (None, "landmarks"):
        words += ["aligned"] * bool(cropper.align)
        words += [f"{marked} clips placed by their given landmarks"] * bool(marked)
    return ", ".join([*words, *["head followed"] * bool(cropper.stabilize), f"{cropper.size} px"])


def _count_with_landmarks(dataset: Bunch) -> int:
    return sum(isinstance(clip, WithLandmarks) for clip in dataset.data)
