"""A clip in which someone walks in front of the face that is being cropped."""

import numpy as np
import pytest

from benchmarks import tracking_scenes as scenes
from skfer import FaceCropper
from skfer.datasets.synthetic import frame_photograph


@pytest.mark.parametrize("detector", ["mesh", "viola-jones"])
@pytest.mark.parametrize("subjects", [("092", "094"), ("099", "100")])
def test_the_crop_stays_with_its_person(shared_data, subjects, detector):
    rng, folder = np.random.default_rng(0), shared_data / "london" / "neutral"
    faces = [frame_photograph(folder / f"{one}.jpg", 0, (240, 320), rng) for one in subjects]
    films = [scenes.perform(face, 120) for face in faces]
    frames = [frame for frame, _ in scenes.crossing(*faces, *films)]
    cropper = FaceCropper(32, "all", detector=detector, cache=None)
    crops = [cropper.set_params(face=rank).transform([frames])[0] for rank in (0, 1)]
    for own, other in (crops, crops[::-1]):
        pixels = np.r_[own[:1], other[:1], own].reshape(-1, 32 * 32)
        with_own, with_other = np.corrcoef(pixels)[:2, 2:]
        assert len(own) > 90
        assert np.sum(with_other > with_own) < 8  # Whose face it is, is checked that often.
        assert with_own[-1] > 0.95
