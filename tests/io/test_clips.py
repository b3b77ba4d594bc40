import pickle

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import config_context
from sklearn.base import clone

from skfer import (
    HOF,
    DynHOG,
    FaceCropper,
    OpticalFlow,
    load_model,
    make_expression_pipeline,
    save_model,
)
from skfer.exceptions import FlowMethodError, InputError
from skfer.io import Clip, as_clips, as_faces, read_flow, renamed, write_flow


def test_a_folder_is_read_in_numeric_order_without_its_litter(tmp_path):
    for name, grey in {"img10.PNG": 10, "img2.png": 2, "Img1.bmp": 1, "img009.Tif": 9}.items():
        Image.new("L", (8, 8), grey).save(tmp_path / name)
    for name in ("._img3.png", ".hidden.png", "Thumbs.db", "notes.txt"):
        (tmp_path / name).write_text("litter")
    assert [frame[0, 0] for frame in Clip(tmp_path).frames()] == [1, 2, 9, 10]


def test_paths_arrays_folders_and_tables_give_the_same_faces(tmp_path, clips):
    paths = [tmp_path / "1.png", tmp_path / "2.png"]
    for path, frame in zip(paths, clips.data[0], strict=True):
        Image.fromarray(frame).save(path)
    cropper = FaceCropper(size=64, cache=None)
    expected = cropper.transform(clips.data[:1])
    for X in (
        [tmp_path],
        [paths],
        np.array([paths], str),
        pd.DataFrame([paths], index=[7]),
        pd.Series([str(tmp_path)], index=[3]),
    ):
        np.testing.assert_array_equal(cropper.transform(X), expected)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda folder: folder / "gone.mp4", "gone.mp4 does not exist"),
        (lambda folder: (folder / "bad.png", folder / "gone.png"), "gone.png does not exist"),
        (lambda folder: (folder / "bad.png", folder / "bad.png"), "bad.png cannot be read"),
        (lambda folder: folder / "bad.mp4", "bad.mp4 cannot be read"),
        (lambda folder: folder / "bad.png", "single image"),
        (lambda folder: folder, "Found 1 frame"),
        (lambda folder: np.zeros((50, 50, 3), np.uint8), "at most one frame"),
        (lambda folder: np.zeros((1, 50, 50, 2)), "This is a flow"),
        (lambda folder: None, "Got None"),
        (lambda folder: np.broadcast_to(np.uint8(0), (100_001, 8, 8)), "limit of 100,000 frames"),
    ],
)
def test_an_error_names_the_sample_and_the_cause(tmp_path, clips, make, cause):
    for name in ("bad.png", "bad.mp4"):
        (tmp_path / name).write_text("not a picture")
    with pytest.raises(InputError, match=f"^Sample 1.*{cause}"):
        FaceCropper().transform([clips.data[0], make(tmp_path)])


@pytest.mark.parametrize("X", ["clip.mp4", [], {"data": []}, 3])
def test_x_must_hold_samples(X):
    with pytest.raises(InputError, match=r"^X "):
        FaceCropper().transform(X)


def test_a_step_names_the_one_that_is_missing(clips, faces, flows):
    for step, X, advice in [
        (OpticalFlow(), clips.data, "Put FaceCropper before"),
        (DynHOG(), ["clip.mp4"], "Put FaceCropper before"),
        (DynHOG(), flows, "remove the OpticalFlow"),
        (HOF(), faces, "Put OpticalFlow before"),
        (HOF(), clips.data, "Put FaceCropper and OpticalFlow"),
    ]:
        with pytest.raises(InputError, match=advice):
            step.transform(X)


def test_flo_files_agree_with_opencv(tmp_path):
    flow = np.random.default_rng(0).normal(size=(5, 7, 2)).astype(np.float32)
    write_flow(tmp_path / "ours.flo", flow)
    cv2.writeOpticalFlow(str(tmp_path / "theirs.flo"), flow)
    np.testing.assert_array_equal(cv2.readOpticalFlow(str(tmp_path / "ours.flo")), flow)
    np.testing.assert_array_equal(read_flow(tmp_path / "theirs.flo"), flow)


@pytest.mark.parametrize(
    "names",
    [
        "neutral apex",
        "S1_Before S1_after",
        "t0.0 t0.25 t0.5 t0.75 t1.0 t10.5",
        "1.1 1.2 1.9 1.10 1.11",
        "neutral_2 neutral_10",
        "neutral frame1 frame2",
        "001 002 003_onset 004_apex",
        "0.0 0.25 0.5",
        "S1.3 S1.12",
        "cam0.3 cam0.12",
    ],
)
def test_frames_come_in_the_order_that_their_names_mean(tmp_path, names):
    for level, name in enumerate(names.split()):
        Image.new("L", (4, 4), level).save(tmp_path / f"{name}.png")
    assert [frame[0, 0] for frame in Clip(tmp_path).frames()] == list(range(len(names.split())))


def test_a_folder_of_videos_is_not_called_empty(tmp_path):
    (tmp_path / "clip.mp4").touch()
    with pytest.raises(InputError, match="If it holds videos"):
        list(Clip(tmp_path).frames())


def test_a_still_is_a_clip_of_one_frame_where_that_is_allowed(tmp_path):
    frame = np.arange(48, dtype=np.uint8).reshape(6, 8)
    Image.fromarray(frame).save(path := tmp_path / "face.png")
    stills = [path, str(path), [path], tmp_path, [frame], frame[None], Clip(path)]
    for clip in as_clips(stills, allow_still=True):
        assert clip.length == 1
        np.testing.assert_array_equal(list(clip.frames()), [frame])
    for still in [*stills, Clip(path, allow_still=True)]:
        with pytest.raises(InputError, match=r"^Sample 0.*single image.*frames='still'"):
            as_clips([still])


@pytest.mark.parametrize("sample", [[], np.zeros((6, 8)), np.zeros((6, 8, 3))])
def test_a_still_is_neither_nothing_nor_a_bare_array(sample):
    with pytest.raises(InputError, match="A still is an image path, or a sequence of one frame"):
        as_clips([sample], allow_still=True)


@pytest.mark.parametrize("step", [OpticalFlow(), DynHOG()])
def test_motion_cannot_be_measured_on_still_faces(step):
    faces = np.full((2, 1, 32, 32), 0.2)
    np.testing.assert_array_equal(as_faces(faces, "step", allow_still=True), faces * 255)
    with pytest.raises(InputError, match=f"^Sample 0: {type(step).__name__}.*'still' recipe"):
        step.transform(faces)


def table_of(pairs, columns):
    return pd.DataFrame(list(map(list, pairs)), [f"row{n}" for n in range(len(pairs))], columns)


@pytest.mark.parametrize(
    "names",
    ["neutral apex", "Neutral_Path Apex_Path", "before after", "rest peak", "onset smile", "a b"],
)
def test_columns_are_read_by_their_names(tmp_path, clips, faces, names):
    table = table_of(clips.data[:2], names.split())
    cropper, swapped = FaceCropper(64), table.iloc[:, ::-1]
    if names == "a b":
        save_model(cropper.fit(table), tmp_path / "cropper.skops")
        cropper = load_model(tmp_path / "cropper.skops")
    else:
        np.testing.assert_array_equal(cropper.transform([swapped.iloc[0]]), faces[:1])
    for X in (table, swapped):
        np.testing.assert_array_equal(cropper.transform(X), faces[:2])


def test_a_pipeline_asked_for_dataframes_keeps_the_index(clips):
    table = table_of(clips.data, ["neutral", "apex"])
    steps = make_expression_pipeline()[:-1]
    expected = clone(steps).fit_transform(table, clips.target)
    assert isinstance(expected, np.ndarray)
    with config_context(transform_output="pandas"):
        by_config = clone(steps).fit_transform(table, clips.target)
    model = clone(steps.set_output(transform="pandas")).fit(table, clips.target)
    for features in (
        by_config,
        model.transform(table),
        model.transform(table.apply(tuple, axis=1)),
    ):
        assert features.index.equals(table.index)
        np.testing.assert_allclose(features, expected, atol=1e-5)
    assert isinstance(model[0].transform(clips.data), np.ndarray)


def test_an_error_is_renamed_by_its_sample_and_not_by_its_text():
    class Broken:
        def estimate(self, first, second):
            if first.any():
                raise RuntimeError("Sample 0: no")
            return np.zeros((*first.shape, 2))

    with pytest.raises(FlowMethodError) as caught:
        OpticalFlow(Broken(), cache=None).transform(np.indices((2, 2, 8, 8), np.uint8)[0])
    clips = [Clip("a.mp4", 40), Clip("b.mp4", 41)]
    error = renamed(pickle.loads(pickle.dumps(caught.value)), clips)
    assert str(error).startswith("Sample 41 (b.mp4): Flow method Broken failed")
    assert error.samples == (41,)
    assert str(renamed(InputError("Sample 9 is text"), clips)).endswith("(a.mp4): Sample 9 is text")
