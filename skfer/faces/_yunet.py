"""OpenCV's YuNet detector, from a model file that the user names."""

import threading
from pathlib import Path

import cv2
import numpy as np

from skfer._opencv import contrib
from skfer.exceptions import SkferError

_YUNET_SIDES = (320, 960, 2880)
_local = threading.local()


def yunet_boxes(path: Path, frame: np.ndarray) -> np.ndarray:
    """Look for large faces in a small copy of the frame, and go finer only if there are none."""
    identity = path, path.stat().st_mtime_ns
    try:
        if getattr(_local, "identity", None) != identity:
            _local.network = contrib("FaceDetectorYN").create(str(path), "", (320, 320), 0.7)
            _local.identity = identity
        for longest in _YUNET_SIDES:
            scale = min(longest / max(frame.shape), 1)
            small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            _local.network.setInputSize(small.shape[::-1])
            _, faces = _local.network.detect(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))
            if faces is not None:
                return faces[:, :4] / scale
            if scale == 1:
                break
    except cv2.error as error:
        raise SkferError(
            f"{path} does not run as a YuNet model ({error.err}). "
            "Use a face_detection_yunet .onnx file from the OpenCV Zoo."
        ) from error
    return np.empty((0, 4))
