import numpy as np
import pytest

from skfer import FaceCropper, load_starter_model
from skfer.datasets import make_expressions
from skfer.faces import _shelf
from skfer.io import Clip


def test_a_long_clip_leaves_its_strongest_frames_and_an_even_few(monkeypatch):
    monkeypatch.setattr(_shelf, "_MOST_BYTES", 8)
    shelf = _shelf.Shelf()
    for number in range(100):
        shelf.add(number, np.uint8([number]), strength=-abs(number - 41))
    assert shelf.evenly_spaced() == [0, 16, 32, 48, 64, 80, 96, 99]
    assert shelf.frames().keys() == {*shelf.evenly_spaced(), 39, 40, 41, 42, 43}
    assert all(frame == [number] for number, frame in shelf.frames().items())


@pytest.fixture(scope="module")
def clips():
    return make_expressions(1, labels=["surprise"], n_frames=24, return_to_neutral=True).data


@pytest.mark.parametrize("frames", ["apex", 5])
def test_frames_too_large_to_keep_give_the_same_answers(monkeypatch, clips, frames):
    cropper, starter = FaceCropper(frames=frames, cache=None), load_starter_model()
    faces, scores = cropper.transform(clips), starter.decision_function(clips)
    monkeypatch.setattr(_shelf, "_MOST_BYTES", 0)
    assert np.array_equal(cropper.transform(clips), faces)
    assert np.array_equal(starter.decision_function(clips), scores)


def test_a_short_clip_is_read_once(monkeypatch, clips):
    readers, passes = Clip.readers, []
    monkeypatch.setattr(Clip, "readers", lambda clip: passes.append(clip) or readers(clip))
    load_starter_model().predict(clips)
    assert len(passes) == 1
