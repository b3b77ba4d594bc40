"""The mesh and its crop, on known poses and on real photographs (see NOTICE)."""

import cv2
import numpy as np
import pandas as pd
import pytest

from benchmarks import mesh
from skfer import FaceCropper
from skfer.datasets import load_manifest
from skfer.datasets.synthetic import draw_face
from skfer.faces import find_faces
from skfer.faces._unwrap import mirroring_at
from skfer.io import read_frame
from skfer.plotting import plot_face_mesh


@pytest.fixture(scope="module")
def turned_pairs(shared_data):
    return load_manifest(shared_data / "london" / "pairs_turned.csv").data


@pytest.fixture(scope="module")
def movable_faces(london_pairs):
    return [mesh.movable(neutral) for neutral, _ in london_pairs.data[::4]]


@pytest.mark.parametrize("roll", [0, 35, 90, 180, -90])
def test_the_eyes_and_the_roll_are_where_they_were_put(roll):
    drawn = draw_face((320, 320), random_state=2)
    matrix = cv2.getRotationMatrix2D((160, 160), -roll, 0.8)
    (face,) = find_faces(cv2.warpAffine(drawn.image, matrix, (320, 320)))
    eyes = face.landmarks[[[33, 133], [362, 263]], :2].mean(axis=1)
    pupils = drawn.pupils @ matrix[:, :2].T + matrix[:, 2]
    assert np.abs(eyes - pupils).max() < 0.08 * drawn.pupil_distance
    assert abs((face.roll - roll + 180) % 360 - 180) < 4
    assert abs(face.yaw) < 8
    assert face.score > 0.99


@pytest.mark.parametrize("width", [24, 60, 300, 700])
def test_faces_of_any_size_are_found(london_pairs, width):
    photograph = read_frame(london_pairs.data[0][0])
    x, y, side, height = find_faces(photograph)[0].box
    zoom = width / side
    matrix = np.array(
        [[zoom, 0, 700 - zoom * (x + side / 2)], [0, zoom, 360 - zoom * (y + height / 2)]]
    )
    sharp = cv2.GaussianBlur(photograph, (0, 0), 0.4 / zoom)
    (face,) = find_faces(cv2.warpAffine(sharp, matrix, (1280, 720), borderValue=200))
    assert face.box[2] == pytest.approx(width, rel=0.15)


def test_the_hard_cases_have_their_faces(shared_data):
    cases = pd.read_csv(shared_data / "cases" / "cases.csv")
    cases = cases[cases["expected"].isin(["a face", "no face"])]
    counts = [len(find_faces(shared_data / "cases" / path)) for path in cases["path"]]
    assert counts == (cases["expected"] == "a face").astype(int).tolist()


def test_turned_faces_have_their_yaw(turned_pairs):
    yaws = np.array([find_faces(neutral)[0].yaw for neutral, _ in turned_pairs[:12]])
    assert (np.abs(yaws) > 20).all()
    assert (yaws[1:] * yaws[:-1] < 0).all()  # The set turns left and right in turn.


def test_sideways_faces_are_upright_in_both_crops(london_pairs):
    assert mesh.sideways_tilts([neutral for neutral, _ in london_pairs.data[::4]]).max() < 15


@pytest.mark.parametrize("detector", ["mesh", "viola-jones"])
def test_dim_and_strong_pairs_are_not_refused(london_pairs, movable_faces, detector):
    pairs = list(mesh.hard_pairs(london_pairs.data[::4], movable_faces))
    assert FaceCropper(64, detector=detector).has_face(pairs).all()


def test_a_frontal_model_reads_turned_smiles(london_pairs, turned_pairs):
    assert mesh.turned_smile_accuracy(london_pairs.data, turned_pairs) >= 0.95


@pytest.mark.parametrize("axis", ["yaw", "pitch"])
def test_a_turn_leaves_half_the_flow_of_a_flat_crop(movable_faces, axis):
    assert mesh.flow_left_by(movable_faces, axis) <= 0.5


def test_turned_crops_match_the_plain_statement(shared_data, turned_pairs):
    if not (reference := shared_data.parent / "reference").exists():
        pytest.skip("the plain statement does not lie beside the test data")
    assert mesh.reference_agreement(reference, turned_pairs).min() >= 0.95


def test_mirroring_sets_in_without_a_jump():
    shares = np.array([mirroring_at(yaw) for yaw in range(-40, 41)])
    assert (shares[0], shares[40], shares[-1]) == (-1, 0, 1)
    assert np.abs(np.diff(shares)).max() < 0.11


def test_the_plot_draws_the_mesh_on_the_face():
    drawn = draw_face(random_state=2)
    (ax,) = plot_face_mesh(drawn.image).axes
    middle = np.nanmean(ax.lines[0].get_xydata(), axis=0)
    assert np.linalg.norm(middle - drawn.pupils.mean(axis=0)) < drawn.pupil_distance
