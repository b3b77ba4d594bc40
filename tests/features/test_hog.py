import cv2
import numpy as np
import pytest
from skimage.feature import hog

from skfer import DynHOG, FaceCropper, SoftHOG, StaticHOG
from skfer.exceptions import InputError
from skfer.features import soft_hog


@pytest.fixture(scope="module")
def large_faces(clips):
    return FaceCropper(128, detector="viola-jones").transform(clips.data[:2])


def test_static_hog_agrees_with_scikit_image_in_value_and_order(large_faces):
    face = large_faces[0, :, :, :96]
    theirs = hog(face[1], 9, (8, 8), (2, 2), block_norm="L2-Hys")
    assert np.corrcoef(StaticHOG().transform([face])[0], theirs)[0, 1] > 0.7


@pytest.mark.parametrize(("cell", "block", "bins"), [(8, 2, 9), (16, 1, 6), (4, 3, 12)])
def test_static_hog_is_opencvs(large_faces, cell, block, bins):
    face = large_faces[0, :, :, :96].copy()
    sizes = (96, 128), (block * cell,) * 2, (cell,) * 2, (cell,) * 2
    theirs = cv2.HOGDescriptor(*sizes, bins, _gammaCorrection=True).compute(face[1])
    theirs = theirs.reshape(96 // cell - block + 1, -1, block, block, bins).transpose(1, 0, 3, 2, 4)
    ours = StaticHOG(cell=cell, block=block, bins=bins, row_length=None).transform([face])
    np.testing.assert_allclose(ours[0], theirs.ravel(), atol=0.002)


def test_the_names_say_where_an_edge_is():
    apex = np.zeros((32, 48), np.uint8)
    apex[26:, 38:] = np.arange(6)[:, None] * 40
    step = StaticHOG(block=1).fit([[apex, apex]])
    assert step.get_feature_names_out()[step.transform([[apex, apex]]).argmax()].startswith(
        "hog_row3_col5"
    )


@pytest.mark.parametrize(
    ("difference", "picture"),
    [
        ("darker", lambda neutral, apex: np.maximum(neutral - apex, 0)),
        ("brighter", lambda neutral, apex: np.maximum(apex - neutral, 0)),
        ("absolute", lambda neutral, apex: np.abs(apex - neutral)),
    ],
)
def test_dynhog_is_the_hog_of_a_difference_that_does_not_wrap(large_faces, difference, picture):
    faces = large_faces[:1] // 2
    expected = picture(*faces[0].astype(int)).astype(np.uint8)
    np.testing.assert_allclose(
        DynHOG(difference).transform(faces), StaticHOG().transform([[expected] * 2]), atol=1e-6
    )


def test_the_signed_difference_keeps_both_signs(large_faces):
    neutral, apex = large_faces[0]
    ours = DynHOG("signed").transform([[neutral, apex], [apex, neutral]])
    np.testing.assert_allclose(ours[0], ours[1], atol=1e-3)
    assert np.corrcoef(ours[0], hog(apex - neutral.astype(float), 9, (8, 8), (2, 2)))[0, 1] > 0.45


def test_rows_have_the_length_asked_for():
    noise = np.random.default_rng(0).integers(0, 256, (1, 2, 64, 64), dtype=np.uint8)
    assert np.linalg.norm(StaticHOG().transform(noise)) == pytest.approx(14, rel=0.01)
    assert np.linalg.norm(StaticHOG(row_length=None).transform(noise)) == pytest.approx(7, rel=0.01)


def test_a_still_face_has_no_change(large_faces):
    still = large_faces[:, [0, 0]]
    assert not DynHOG().transform(still).any()
    assert not SoftHOG(apex=0).transform(still).any()


def test_soft_hog_puts_a_ramp_in_the_bin_of_its_direction():
    ramp = np.tile(np.arange(0, 128, 2, dtype=np.uint8)[:, None], (1, 64))
    cells = SoftHOG(change=0, grid=4).transform([[ramp, ramp]]).reshape(4, 4, 8)
    assert np.linalg.norm(cells[..., 2]) == pytest.approx(1, abs=1e-3)


def test_folding_hides_the_side_only_for_standard_labels(large_faces):
    mirrored = large_faces[..., ::-1]
    folded = SoftHOG(fold="auto").fit(large_faces, ["Fear", "anger"])
    np.testing.assert_allclose(folded.transform(mirrored), folded.transform(large_faces), atol=1e-3)
    kept = SoftHOG(fold="auto").fit(large_faces, ["fear", "left wink"])
    assert np.abs(kept.transform(mirrored) - kept.transform(large_faces)).max() > 0.02


def test_faces_smaller_than_a_block_are_refused():
    with pytest.raises(InputError, match="smaller than one HOG block"):
        DynHOG().transform(np.zeros((1, 2, 12, 12), np.uint8))


def test_a_lone_face_is_described_as_a_last_one_is(faces):
    for step in (SoftHOG(change=0), StaticHOG()):
        np.testing.assert_array_equal(step.transform(faces[:, -1:]), step.transform(faces))
    cells = soft_hog(faces[0, -1]).ravel()
    change, look = SoftHOG().transform(faces[:1, -1:]).reshape(2, -1)
    np.testing.assert_allclose(look, cells / np.linalg.norm(cells), atol=1e-6)
    assert not change.any()
    with pytest.raises(InputError, match="single frame"):
        DynHOG().transform(faces[:, -1:])
