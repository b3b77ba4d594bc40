import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import skfer
from skfer import HOF, HOOF, LMP, MDMO, BiWOOF, OpticalStrain, RawFlow

Y, X = np.mgrid[:40, :40]


def field(u, v):
    """One sample of one flow."""
    return np.dstack(np.broadcast_arrays(u, v, X)[:2]).astype(np.float32)[None, None]


def heading(degrees, length=2.0):
    return field(length * np.cos(np.radians(degrees)), length * np.sin(np.radians(degrees)))


def cells(step, flows):
    return step.transform(flows).reshape(step.grid, step.grid, -1)


@pytest.fixture(scope="module")
def noise():
    return np.random.default_rng(0).normal(0, 2, (1, 1, 40, 60, 2)).astype(np.float32)


def test_hof_is_numpys_weighted_histogram_in_each_cell(noise):
    blocks = noise.reshape(5, 8, 5, 12, 2).transpose(0, 2, 4, 1, 3).reshape(25, 2, -1)
    expected = [
        np.histogram(np.arctan2(v, u) % (2 * np.pi), 12, (0, 2 * np.pi), weights=np.hypot(u, v))[0]
        for u, v in blocks
    ]
    np.testing.assert_allclose(
        HOF().transform(noise).reshape(25, 12), expected, rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize(
    ("u", "v", "index"), [(2, 0, 0), (0, 2, 3), (-2, 0, 6), (-2, -0.0, 6), (0, -2, 9)]
)
def test_a_vector_on_a_bins_edge_belongs_to_that_bin(u, v, index):
    np.testing.assert_allclose(cells(HOF(), field(u, v))[2, 3], 128 * np.eye(12)[index], atol=1e-3)


def test_soft_bins_share_a_vector():
    np.testing.assert_allclose(
        HOF(1, 4, soft=True).transform(heading(-22.5))[0], [2400, 0, 0, 800], atol=0.1
    )


@pytest.mark.parametrize(
    ("degrees", "index"), [(-90, 0), (-80, 0), (5, 6), (175, 6), (50, 9), (90, 11)]
)
def test_hoof_mirrors_left_onto_right_and_ignores_speed(degrees, index):
    np.testing.assert_allclose(
        cells(HOOF(), heading(degrees, 0.01))[1, 1], np.eye(12)[index], atol=1e-6
    )


def test_strain_of_known_deformations():
    for u, v, expected in [
        (3, -2, 0),
        (-0.1 * Y, 0.1 * X, 0),
        (0.3 * X, 0.4 * Y, 0.5),
        (0.2 * Y, 0, 0.02**0.5),
    ]:
        np.testing.assert_allclose(OpticalStrain().transform(field(u, v)), expected, atol=1e-6)
    signed = cells(OpticalStrain(signed=True), field(0.1 * X - 0.3 * Y, 0.4 * X - 0.2 * Y))
    np.testing.assert_allclose(signed[0, 4], [0.1, 0, 0, 0.4, 0, 0.2, 0.3, 0], atol=1e-6)


def test_biwoof_weights_each_cell_by_its_strain():
    slopes = np.where(Y < 20, 0.03, 0.04)
    result = BiWOOF(2).transform(field(1 + slopes * (X - 20) * 1e-2, 0.2 + 0 * X)).reshape(4, 8)
    assert np.flatnonzero(result.any(axis=0)).tolist() == [4]
    np.testing.assert_allclose(result[:, 4], np.array([3, 3, 4, 4]) / 50**0.5, rtol=0.05)


def test_mdmo_keeps_the_commonest_direction_and_accumulates_over_time():
    u, v = np.where(X % 4, 0, 9), np.where(X % 4, np.where(Y < 20, 1, -2), 0)
    expected = np.repeat([[0.25, np.pi / 4], [0.5, -np.pi / 4]], 2, axis=0)
    np.testing.assert_allclose(MDMO(2).transform(field(u, v)).reshape(4, 2), expected, atol=1e-6)
    right_then_down = np.concatenate([field(1, 0), field(0, 2)], axis=1)
    np.testing.assert_allclose(MDMO(1).transform(right_then_down)[0], [0.5, np.pi / 8], atol=1e-6)


def test_polar_raw_flow_is_rescaled_with_its_size():
    direction, magnitude = RawFlow("polar", size=50).transform(heading(90, 4)).reshape(2, 2500)
    np.testing.assert_allclose([direction - np.pi / 2, magnitude - 5], 0, atol=1e-5)


def test_lmp_of_a_uniform_motion_worked_on_paper():
    # 2.1 px fills 11 layers with 100 each, in all 13 × 13 patches. Up and right is bin 1.
    assert cells(LMP(1), heading(-45, 2.1))[0, 0].tolist() == [0, 1100 * 169, *[0] * 10]
    assert not LMP().transform(heading(0, 12)).any()
    assert LMP(max_magnitude=20).transform(heading(0, 12)).any()


def plain_lmp_patch(vectors):
    length = np.hypot(*vectors.T)
    bins = (np.arctan2(-vectors[:, 1], vectors[:, 0]) % (2 * np.pi) // (np.pi / 6)).astype(int)
    histogram, filtered = np.zeros(12), np.zeros(12)
    for floor in [0.01, *np.arange(1, 50) * 0.2]:
        counts = np.bincount(bins[(length >= floor) & (length < 10)], minlength=12)
        scaled = 100 * (counts - counts.min()) / max(np.ptp(counts), 1)
        histogram += np.select([scaled > 66, scaled > 33, scaled > 10], [100, 10, 1])
    strong = (histogram >= 0.05 * histogram.max()) & (histogram.max() >= 100)
    for peak in (k for k in np.argsort(-histogram, kind="stable")[:3] if strong[k]):
        run = {peak}
        for way in (1, -1):
            k = (peak + way) % 12
            while strong[k] and k not in run:
                run.add(k)
                k = (k + way) % 12
        if len(run) - 1 < 4:
            filtered[list(run)] = histogram[list(run)]
    return histogram / max(histogram.sum(), 1), filtered


def plain_lmp_cell(flow, top, left, side):
    queue, seen, accepted = [((top, left), None, 0)], {(top, left)}, []
    for (y, x), parent, depth in queue:
        if not (0 <= y <= len(flow) - side and 0 <= x <= len(flow) - side):
            continue
        shares, filtered = plain_lmp_patch(flow[y : y + side, x : x + side].reshape(-1, 2))
        if parent is None or 1 - np.sqrt(shares * parent).sum() <= 0.75**2:
            accepted.append(filtered)
            for dy, dx in np.ndindex(3, 3) if filtered.any() and depth < 3 else ():
                place = y + (dy - 1) * (side // 2), x + (dx - 1) * (side // 2)
                if place not in seen:
                    seen.add(place)
                    queue.append((place, shares, depth + 1))
    return sum(accepted) if len(accepted) > 3 else np.zeros(12)


@pytest.mark.parametrize("jitter", [0, 0.15, 1])
def test_lmp_agrees_with_a_plain_statement_of_it(clips, jitter):
    # One fixed crop: a vector on the edge of a bin may round either way.
    faces = skfer.FaceCropper(64, detector="viola-jones").transform(clips.data[2:3])
    flow = 3 * skfer.OpticalFlow().transform(faces)[0, 0] + np.random.default_rng(0).normal(
        0, jitter, (64, 64, 2)
    ).astype(np.float32)
    expected = [plain_lmp_cell(flow, 16 * y + 6, 16 * x + 6, 5) for y, x in np.ndindex(4, 4)]
    assert np.any(expected)
    np.testing.assert_array_equal(
        LMP(4, patch=0.08, steps=3).transform([[flow]]).reshape(16, 12), expected
    )


@pytest.mark.parametrize("step", [HOF(), HOOF(), LMP(), OpticalStrain(), RawFlow()], ids=repr)
def test_descriptors_sum_over_time(step, flows):
    np.testing.assert_allclose(
        step.transform([flows[:3, 0]])[0],
        step.transform(flows[:3]).sum(axis=0),
        rtol=1e-5,
        atol=1e-5,
    )


@pytest.mark.parametrize(
    "step",
    [HOF(fold=True), HOF(4, 8, soft=True, fold=True), OpticalStrain(4, signed=True, fold=True)],
    ids=repr,
)
def test_a_folded_descriptor_cannot_tell_a_flow_from_its_mirror_image(step, noise):
    mirrored = noise[..., ::-1, :] * (-1, 1)
    np.testing.assert_allclose(
        step.transform(mirrored), step.transform(noise), rtol=1e-3, atol=1e-3
    )


ALL = [
    HOF(),
    HOF(soft=True, normalize=True),
    HOOF(),
    LMP(),
    MDMO(),
    BiWOOF(),
    OpticalStrain(),
    RawFlow("polar", size=50),
]


@pytest.mark.parametrize("step", ALL, ids=repr)
def test_no_motion_gives_zeros(step):
    assert not step.transform(field(0, 0)).any()


@given(
    arrays(
        np.float32,
        st.tuples(st.integers(1, 3), st.integers(1, 12), st.integers(1, 12), st.just(2)),
        elements=st.floats(-9e4, 9e4, width=32),
    )
)
def test_features_stay_finite(sample):
    assert all(np.isfinite(step.transform([sample])).all() for step in ALL)
