from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from skfer import FaceCropper
from skfer.faces import _cascade, locate_face
from skfer.io import read_frame


@pytest.mark.parametrize("scale", [0.2, 0.22, 0.24])
def test_the_cascade_passes_the_windows_that_opencv_does(scale):
    image = cv2.resize(
        read_frame(data.astronaut()), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    image = image[:100, :100].copy()
    path = Path(cv2.data.haarcascades) / "haarcascade_frontalface_default.xml"
    theirs = cv2.CascadeClassifier(str(path)).detectMultiScale(image, 2, 0, 0, (24, 24), (24, 24))
    everywhere = 49.5, 49.5, 38.0, 38.0, 24.0, 0.0, 2, np.empty((0, 3))
    ours = _cascade.scan(
        image, *everywhere, np.arange(256, dtype=np.uint8), *_cascade.load_cascade()
    )
    assert len(theirs)
    assert {(x - 11.5, y - 11.5) for x, y, _ in ours} == {(x, y) for x, y, _, _ in theirs}


def test_a_smiling_face_in_a_busy_photograph():
    center = locate_face(data.astronaut()) @ (0.5, 0.5, 1)
    assert np.abs(center - (223, 117)).max() < 10


@pytest.mark.parametrize("name", ["brick", "grass", "gravel", "coins", "page", "moon", "rocket"])
def test_no_face_is_invented(name):
    assert locate_face(getattr(data, name)()) is None


def test_a_plain_opencv_is_named_as_the_cause(monkeypatch, clips):
    _cascade.load_cascade.cache_clear()
    monkeypatch.delattr(cv2, "data")
    with pytest.raises(ImportError, match="another OpenCV wheel"):
        FaceCropper(detector="viola-jones", cache=None).transform(clips.data[:1])
