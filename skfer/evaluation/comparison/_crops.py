"""Choosing how each dataset is cropped, and saying so."""

from typing import Any

from sklearn.base import clone
from sklearn.utils import Bunch

from skfer.evaluation.comparison._study import AUTO, STILL, Study
from skfer.faces import FaceCropper
from skfer.io import WithLandmarks

_BUILT_IN = {"mesh": "face mesh", "viola-jones": "Viola-Jones box", "landmarks": "box of landmarks"}


def cropper_for(dataset: Bunch, study: Study, frames: Any, cache: Any) -> FaceCropper:
    cropper = clone(study.cropper).set_params(frames=frames, cache=cache, n_jobs=None)
    if study.detector != AUTO:
        return cropper.set_params(detector=study.detector)
    is_whole = dataset.get("cropped") or dataset.get("name") in study.whole_frames
    if is_whole and cropper.detector in tuple(_BUILT_IN):
        cropper.set_params(detector=None)
    return cropper


def describe_crop(cropper: FaceCropper, dataset: Bunch) -> str:
    """The crop in a few words, since it can move a score by more than the method does."""
    detector = cropper.detector
    if detector is None:
        words = ["whole frame"]
    elif callable(detector):
        words = [f"box of {getattr(detector, '__name__', type(detector).__name__)}"]
    else:
        words = [_BUILT_IN.get(detector, f"box of {detector}")]
    if detector is not None:
        marked = sum(isinstance(clip, WithLandmarks) for clip in dataset.data)
        if detector == "landmarks" and marked < len(dataset.data):
            words.append(f"the mesh's in {len(dataset.data) - marked} clips")
        if marked:
            words.append(f"given landmarks in {marked} clips")
        if cropper.align:
            words.append("aligned")
    if cropper.stabilize and cropper.frames != STILL:
        words.append("head followed")
    return ", ".join([*words, f"{cropper.size} px"])
