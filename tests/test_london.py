"""Accuracy on real photographs: the Face Research Lab London Set (see NOTICE)."""

import numpy as np
import pytest

from benchmarks import london
from skfer import FaceCropper
from skfer.faces import locate_face
from skfer.flow import Brox
from skfer.io import read_frame


@pytest.fixture(scope="module")
def real_faces(london_pairs):
    return FaceCropper(128).transform(london_pairs.data)


def test_every_face_is_found_and_aligned(shared_data, london_pairs):
    mean, scatter = london.pupil_scatter(shared_data / "london", london_pairs)
    np.testing.assert_allclose(mean, [[0.315, 0.35], [0.685, 0.35]], atol=0.01)
    assert scatter <= 0.015


def shifts_when_cut_out(london_pairs, half_width, half_height):
    """How far a pupil moves in the crop when all around the face is painted black."""
    y, x = np.mgrid[:675, :675]
    oval = np.hypot((x - 337) / half_width, (y - 335) / half_height) < 1
    frames = [read_frame(neutral) for neutral, _ in london_pairs.data]
    plain, cut_out = (
        np.array([locate_face(frame * mask) for frame in frames]) for mask in (True, oval)
    )
    return np.linalg.norm((plain - cut_out) @ (0.315, 0.35, 1), axis=1) / plain[:, 0, 0]


@pytest.fixture(scope="module")
def cut_out_shifts(london_pairs):
    return shifts_when_cut_out(london_pairs, 125, 180)


@pytest.mark.parametrize("oval", [(140, 200), (160, 225)])
def test_the_rim_of_a_wide_cut_out_is_not_taken_for_the_face(london_pairs, oval):
    assert shifts_when_cut_out(london_pairs, *oval).max() < 0.06


def test_faces_cut_out_on_black_are_cropped_alike(cut_out_shifts):
    assert np.median(cut_out_shifts) < 0.01
    assert (cut_out_shifts < 0.03).sum() >= 101


def test_no_face_cut_out_on_black_is_cropped_far_off(cut_out_shifts):
    assert cut_out_shifts.max() < 0.06


def test_head_motion_leaves_little_flow(london_pairs):
    assert london.leftover_flow(london_pairs).max() < 0.3


@pytest.mark.parametrize("flow", ["brox", "tvl1", "farneback", "dis"])
def test_flowcorr_tells_a_smile_from_its_reverse(london_pairs, flow):
    assert london.smile_direction_accuracy(london_pairs, flow) >= 0.95


def test_the_fusion_blocks_match_the_plain_recipe(shared_data, real_faces):
    recipe = shared_data.parent / "reference" / "recipe.py"
    if not recipe.exists():
        pytest.skip("the plain recipe does not lie beside the test data")
    ours, theirs = london.fusion_blocks(real_faces), london.reference_blocks(recipe, real_faces)
    assert london.block_correlations(ours, theirs).min() >= 0.98
    weights = np.linalg.norm(ours, axis=(0, 2)) / np.linalg.norm(theirs, axis=(0, 2))
    np.testing.assert_allclose(weights, [1, 1.7, 0.85, 2.7], rtol=0.01)


def test_fast_brox_gives_the_features_of_accurate_brox(real_faces):
    blocks = (london.fusion_blocks(real_faces, Brox(preset)) for preset in ("fast", "accurate"))
    directions, strain, *_ = london.block_correlations(*blocks)
    assert directions >= 0.94
    assert strain >= 0.86
