import os
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import WALLS, street
from skfer_matching import LDOF, EpicFlow, FlowFields
from skfer_matching._interpolate import interpolate
from skfer_matching._patches import census_patches, hog_patches
from skfer_matching._search_kernels import improve

from skfer import estimate_flow
from skfer.exceptions import InputError, SkferError
from skfer.flow import Brox
from skfer.io import read_flow
from skfer.testing import check_flow_method, shifted_pair

MATCHING = ["ldof", "epicflow", "flowfields"]
PATCH = np.s_[101:125, 110:134]


def patch_error(method, u, v):
    """Median error on a 24 px patch that moves by (u, v) over a still 256 px backdrop."""
    first, second = shifted_pair(0, 0, (256, 256))
    patch = shifted_pair(0, 0, (24, 24), seed=1)[0]
    first[PATCH] = second[101 + v : 125 + v, 110 + u : 134 + u] = patch
    flow = estimate_flow(first, second, method)
    assert np.median(np.abs(flow)) < 0.05
    return np.median(np.linalg.norm(flow[PATCH] - (u, v), axis=-1))


def grid(height, width):
    return np.mgrid[2:height:4, 2:width:4].reshape(2, -1)[::-1].astype(np.float32)


@pytest.mark.parametrize("name", [*MATCHING, "deepflow"])
def test_keeps_the_contract(name):
    check_flow_method(name)


@pytest.mark.parametrize("shift", [(40, 0), (0, -40), (-24, 32), (-32, -24)])
@pytest.mark.parametrize("name", MATCHING)
def test_a_small_fast_patch_is_recovered(name, shift):
    assert patch_error(name, *shift) < 2


@pytest.mark.parametrize("method", ["brox", LDOF(beta=0)], ids=repr)
def test_the_patch_is_lost_without_matches(method):
    assert patch_error(method, 40, 0) > 30


@pytest.mark.parametrize("name", MATCHING)
def test_middlebury(name):
    if "SKFER_TEST_DATA" not in os.environ:
        pytest.skip("SKFER_TEST_DATA does not name the folder of real faces and flows")
    errors = []
    for folder in Path(os.environ["SKFER_TEST_DATA"], "middlebury").iterdir():
        truth = read_flow(folder / "flow10.flo")
        miss = estimate_flow(folder / "frame10.png", folder / "frame11.png", name) - truth
        errors.append(np.hypot(*miss[truth[..., 0] < 1e9].T).mean())
    assert len(errors) == 4
    assert np.mean(errors) <= 0.35


@pytest.mark.parametrize("kind", [LDOF, EpicFlow, FlowFields])
def test_matches_are_right_and_absent_where_the_point_leaves(kind):
    matches = kind().match(*shifted_pair(37, -21, (128, 160)))
    assert len(matches) > 500
    assert (np.abs(matches[:, 2:4] - (37, -21)).max(axis=1) <= 1).mean() > 0.95


@pytest.mark.parametrize("kind", [LDOF, EpicFlow])
def test_flat_areas_have_no_hog_matches(kind):
    first, second = shifted_pair(0, 0)
    first[:, 64:] = second[:, 64:] = 90
    assert 60 < kind().match(first, second)[:, 0].max() < 70


def test_a_repeating_pattern_weighs_less_than_a_unique_one():
    frame = shifted_pair(0, 0)[0]
    frame[:, 64:] = np.tile(frame[:4, :16:4], (24, 16))
    x, *_, weight = LDOF().match(frame, frame).T
    assert weight[x > 76].sum() < 0.1 * weight[x < 52].sum()


@pytest.mark.parametrize(
    ("walls", "noise"), [(["plain"], 1), (["windows"], 1), (["stripes"], 1), (WALLS, 6)], ids=str
)
@pytest.mark.parametrize("name", MATCHING)
def test_walls_and_noise_let_few_wrong_matches_through(name, walls, noise):
    """Nothing here is small and fast, so matching can only do harm."""
    scenes = [street(seed, walls, noise) for seed in range(1000, 1004)]

    def error(method):
        misses = [estimate_flow(first, second, method) - truth for first, second, truth in scenes]
        return np.linalg.norm(misses, axis=-1).mean()

    assert error(name) < error(Brox("accurate")) + 0.5


@pytest.mark.parametrize("kind", [LDOF, EpicFlow, FlowFields])
def test_noise_alone_gives_hardly_a_match(kind):
    frames = np.random.default_rng(0).normal(128, 6, (2, 128, 128)).astype(np.uint8)
    assert len(kind().match(*frames)) < 10


@pytest.mark.parametrize("kind", [EpicFlow, FlowFields])
def test_a_copy_gives_the_very_same_flow_wherever_its_arrays_lie(kind):
    first, second, _ = street(2, size=128)
    expected, ballast = kind().estimate(first, second), []
    for shift in range(8):
        ballast += [np.empty(4 * first.size + 16 * shift, np.uint8) for _ in range(5)]
        copy = pickle.loads(pickle.dumps(kind()))
        np.testing.assert_array_equal(copy.estimate(first, second), expected)


@pytest.mark.parametrize(("step", "radius"), [(1, 8), (2, 6), (8, 8), (None, None)])
def test_patch_costs_equal_their_plain_definition(step, radius):
    pair = shifted_pair(3, 2, (150, 157))

    def describe(frame, x, y):
        if step is None:
            cells = hog_patches(frame).data.reshape(158, 165, 16)
            return cells[y : y + 9 : 4, x : x + 9 : 4].astype(int)
        smooth = cv2.blur(frame, (step + 1, step + 1)) if step > 1 else frame
        places = step * np.arange(-radius - 1, radius + 1)
        points = smooth[np.ix_(y + places, x + places)]
        windows = np.lib.stride_tricks.sliding_window_view(points, (3, 3))
        return (windows > points[1:-1, 1:-1, None, None]).astype(int)

    patches = [census_patches(f, step, (radius,))[0] if step else hog_patches(f) for f in pair]
    point, vector = np.array([[[77, 75]]]), np.array([[[2, 1]]])
    offers, trials = np.empty((1, 1, 0, 2), int), np.empty((0, 0, 0, 2), np.int8)
    distance = np.abs(describe(pair[0], 77, 75) - describe(pair[1], 79, 76)).sum()
    assert improve(*patches, point, vector, offers, trials, 0) == 100 * (distance + 16)


def test_interpolation_follows_an_affine_motion():
    def motion(x, y):
        return np.stack([1 + 0.05 * x - 0.03 * y, 0.04 * y - 2], axis=-1)

    x, y = grid(60, 80)
    flow = interpolate(np.zeros((60, 80), np.uint8), np.column_stack([x, y, motion(x, y)]), 25)
    np.testing.assert_allclose(flow, motion(*np.indices((60, 80))[::-1]), atol=0.06)


def test_interpolation_stops_at_an_edge_and_not_halfway():
    frame = np.zeros((40, 80), np.uint8)
    frame[:, 24:] = 200
    x, y = grid(40, 80)
    matches = np.column_stack([x, y, 3 * (x > 24), 0 * x]).astype(np.float32)
    u = interpolate(frame, matches[(x < 20) | (x > 60)], 25)[..., 0]
    assert np.abs(u[:, :22]).max() < 0.2
    assert np.abs(u[:, 27:] - 3).max() < 0.2


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (LDOF, "beta", -1),
        (LDOF, "alpha", 0),
        (LDOF, "stride", 0),
        (EpicFlow, "neighbors", 1),
        (EpicFlow, "tolerance", np.nan),
        (FlowFields, "warps", -1),
        (FlowFields, "island", 0.5),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(SkferError, match=f"^{name} must be"):
        estimate_flow(*shifted_pair(0, 0), kind(**{name: value}))


@pytest.mark.parametrize("kind", [LDOF, EpicFlow, FlowFields])
def test_frames_that_the_kernels_would_misread_are_refused(kind):
    first, second = shifted_pair(0, 0)
    with pytest.raises(InputError, match="one size"):
        kind().estimate(first, second[:50])
    with pytest.raises(InputError, match="uint8"):
        kind().estimate(first / 255, second / 255)
