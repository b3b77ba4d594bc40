"""Real people on camera. What the clips show is model-labelled, from sampled frames."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import tracking_real
from benchmarks import tracking_scenes as scenes
from benchmarks.starter import held_out_pairs
from skfer.datasets.synthetic import frame_photograph
from skfer.tracking import track_expressions


def table(data, *patterns):
    return pd.DataFrame(tracking_real.clips(data, *patterns))


def test_plain_speech_is_talking_and_no_expression(shared_data):
    clips = table(shared_data, "video/grid/*", "video/crema-d/*_NEU_*")
    assert len(clips) == 8
    assert clips["neutral"].sum() >= 0.9 * clips["rows"].sum()
    assert clips["episodes"].map(len).sum() <= 1
    assert clips["talking"].min() > 0
    assert clips["ok"].sum() >= 0.97 * clips["rows"].sum()


def test_a_closing_smile_is_happiness(shared_data):
    assert (
        table(shared_data, "video/crema-d/*_HAP_*")["last half second"].tolist()
        == ["happiness"] * 2
    )


def test_each_person_has_one_number_and_a_tilt_is_no_episode(shared_data):
    clips = table(shared_data, "video/intel/*.gif", "video/intel/*.mkv")
    assert clips["people"].tolist() == [3, 2, 1, 1, 1, 1, 1]
    assert clips["episodes"][1:3].tolist() == [[], ["happiness"]]  # The man alone is grinning.
    assert clips["ok"].sum() >= 0.97 * clips["rows"].sum()
    assert clips["talking"][:3].sum() == 0


def test_a_hand_over_the_mouth_is_no_episode(shared_data):
    clips = table(shared_data, "cases/hand_over_mouth/*")
    assert clips["episodes"].tolist() == [[]] * 5
    assert (clips["ok"] < clips["rows"] - 10).all()


@pytest.mark.parametrize("frames", [(8, 8), (2, 18)])
def test_real_smiles_are_told_from_rest(shared_data, frames):
    resting, smiling = tracking_real.london_smiles(held_out_pairs(shared_data), *frames)
    assert resting >= 95
    assert smiling >= 90


@pytest.mark.parametrize(
    ("subject", "units"), [("099", {4: 0.5, 24: 1}), ("092", {1: 0.6, 15: 0.6, 17: 0.6})]
)
def test_a_brief_pout_does_not_become_the_resting_face(shared_data, subject, units):
    """One rests with parted lips, and the other with a hint of a smile."""
    photograph = shared_data / "london" / "neutral" / f"{subject}.jpg"
    face = frame_photograph(photograph, 0, (288, 384), np.random.default_rng(int(subject)))
    frames = scenes.perform(face, 40, extra=[{}] * 20 + [units] * 4 + [{}] * 16)
    rows, _ = track_expressions(frames, fps=5).tables()
    assert not rows.rest_frame.between(20, 23).any()
    assert set(rows.label[:19]) == set(rows.label[26:]) == {"neutral"}
