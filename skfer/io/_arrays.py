"""Checks of the faces and flows that pass between steps."""

from typing import Any

import numpy as np

from skfer.exceptions import InputError
from skfer.io._clips import NO_MOTION, Clip, about, as_samples
from skfer.io._flo import FLOW_SUFFIXES, flow_files, read_flows
from skfer.io._frames import is_path

# Flow formats mark unknown vectors with huge values, which must not be read as motion.
_LONGEST_VECTOR = 1e5


def as_faces(X: Any, step: str, *, allow_still: bool = False) -> list[np.ndarray]:
    """Return each sample as uint8 `(T, H, W)`, or say which step is missing before `step`.

    `T` may be 1 only with `allow_still`.
    """
    advice = {
        "clip": "Put FaceCropper before it, with detector=None if the frames are cropped already.",
        "flow": "It takes the output of FaceCropper, so remove the OpticalFlow before it.",
        "flow file": "Give flow files straight to a flow descriptor, such as HOF.",
    }
    faces = []
    for index, sample in enumerate(as_samples(X)):
        form = "faces of shape (n, T, H, W)"
        array = _expect("sequence of faces", form, sample, index, step, advice)
        clip = Clip(array, index, allow_still=True)
        with clip.named_errors():
            if len(array) == 1 and not allow_still:
                raise InputError(f"{step} was given a single frame. {NO_MOTION}")
            if array.dtype != np.uint8:
                array = np.stack(list(clip.frames()))
        faces.append(np.ascontiguousarray(array))
    return faces


def as_flows(X: Any, step: str) -> list[np.ndarray]:
    """Return each sample as float32 `(T - 1, H, W, 2)`, or say which step is missing.

    A sample may also be a `.flo` or `.npy` file, a sequence of them, or a folder of them.
    """
    is_stack = isinstance(X, np.ndarray) and X.dtype == np.float32 and X.shape[4:] == (2,)
    if is_stack and X.size and is_flow_valued(X):  # As OpticalFlow gives them.
        return list(np.ascontiguousarray(X))
    advice = {
        "clip": "Put FaceCropper and OpticalFlow before it.",
        "sequence of faces": "Put OpticalFlow before it.",
    }
    flows = []
    for index, sample in enumerate(as_samples(X)):
        named_errors = Clip(sample, index).named_errors
        with named_errors():
            files = flow_files(sample)
            sample = read_flows(files) if files else sample
        array = _expect("flow", "flows of shape (n, T - 1, H, W, 2)", sample, index, step, advice)
        with named_errors():
            if not is_flow_valued(array):
                raise InputError("the flow holds NaN, infinity or 'unknown' marks. Fill them in.")
        flows.append(np.ascontiguousarray(array, np.float32))
    return flows


def is_flow_valued(array: np.ndarray) -> bool:
    return float(array.min()) > -_LONGEST_VECTOR and float(array.max()) < _LONGEST_VECTOR


def check_same_size(samples: list[np.ndarray], step: str, size: tuple[int, ...] = ()) -> None:
    """Require frames of `size`, or else of the first sample's size."""
    height, width = size or samples[0].shape[1:3]
    for index, sample in enumerate(samples):
        if sample.shape[1:3] != (height, width):
            problem = (
                f"It is {sample.shape[2]}×{sample.shape[1]}, but {step} expects "
                f"{width}×{height}. Crop every clip with the same FaceCropper size."
            )
            raise about([Clip(sample, index)], InputError(problem))


def _expect(
    wanted: str, form: str, sample: Any, index: int, step: str, advice: dict[str, str]
) -> np.ndarray:
    kind, array = _classify(sample)
    if kind != wanted:
        way_out = advice.get(kind, "Check the steps before it, and that X has both leading axes.")
        raise InputError(f"{step} takes {form}, but sample {index} is a {kind}. {way_out}")
    return array


def _classify(sample: Any) -> tuple[str, np.ndarray]:
    try:
        array = np.asarray(sample)
    except ValueError:  # Frames of different sizes.
        return "clip", np.empty(0)
    if array.size and is_path(array.flat[0]):
        return "flow file" if str(array.flat[0]).lower().endswith(FLOW_SUFFIXES) else "clip", array
    if array.size and array.dtype.kind in "uif":
        if array.ndim == 4 and array.shape[-1] <= 4:
            return "flow" if array.shape[-1] == 2 else "clip", array
        if array.ndim == 3 and array.shape[-1] > 4:
            return "sequence of faces", array
    return f"{array.dtype} array of shape {array.shape}", array
