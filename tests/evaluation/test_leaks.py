import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from skfer import FaceCropper
from skfer.datasets import load_manifest
from skfer.evaluation import check_subjects, compare, evaluate
from skfer.exceptions import InputError

QUICK = {"flows": ["dis"], "descriptors": ["hof"], "n_splits": 2}
GUESS = make_pipeline(FaceCropper(32), DummyClassifier())
DUPLICATES = {
    "copy.png": shutil.copy,
    "link.png": lambda source, target: Path(target).symlink_to(source),
    "resaved.bmp": lambda source, target: Image.open(source).save(target),
}


@pytest.fixture(params=DUPLICATES)
def leaky(request, manifest, tmp_path):
    """The last clip is the fifth again, under its own subject."""
    dataset = load_manifest(manifest)
    dataset.data[-1] = tuple(str(tmp_path / f"{side}{request.param}") for side in "ab")
    for source, target in zip(dataset.data[4], dataset.data[-1], strict=True):
        DUPLICATES[request.param](source, target)
    return dataset


@pytest.mark.parametrize("model", [GUESS, GridSearchCV(GUESS, {})])
def test_evaluate_names_a_clip_that_two_subjects_have(leaky, model):
    with pytest.raises(InputError, match=r"Sample 4 \(.*4b\.png\) of subject .* and Sample 17 \("):
        evaluate(model, leaky.data, leaky.target, leaky.groups)


@pytest.mark.parametrize("skip_no_face", [False, True])
def test_compare_names_the_dataset_too(leaky, skip_no_face):
    with pytest.raises(InputError, match=r"^mine: Sample 4 .* share a picture"):
        compare({"mine": leaky}, skip_no_face=skip_no_face, **QUICK)


def test_one_subject_may_repeat_a_picture(leaky):
    leaky.groups[-1] = leaky.groups[4]
    assert evaluate(GUESS, leaky.data, leaky.target, leaky.groups).subject_independent


@pytest.mark.filterwarnings("ignore:Without subject ids")
@pytest.mark.parametrize("has_subjects", [True, False])
def test_the_training_clips_are_not_tested_as_another_dataset(manifest, has_subjects):
    first = load_manifest(manifest)
    second = Bunch(**first | {"groups": np.char.add("x", first.groups) if has_subjects else None})
    with pytest.raises(InputError, match=r"0b\.png of a and .*0b\.png of b share a picture"):
        compare({"a": first, "b": second}, train_on="a", **QUICK)


def test_one_frame_in_common_is_enough(clips):
    ann, bob = clips.data[0], clips.data[-1]
    for other in ([ann[0], bob[1]], [bob[0], ann[1]], [ann[1]], [ann[0], bob[0], bob[1]]):
        with pytest.raises(InputError, match="share a picture"):
            check_subjects([ann, other], ["ann", "bob"])


def test_recordings_may_open_alike_but_not_be_copies(clips, save_video, tmp_path):
    title = np.zeros_like(clips.data[0][0])
    title[20:30] = 255
    recordings = [[title, *clips.data[index]] for index in (0, -1)]
    check_subjects(recordings, ["ann", "bob"])
    videos = [save_video(tmp_path / f"{name}.mp4", recordings[name]) for name in (0, 1)]
    with pytest.raises(InputError, match=r"'ann' and .* 'cy' share"):
        check_subjects([*videos, shutil.copy(videos[0], tmp_path / "c.mp4")], ["ann", "bob", "cy"])


def test_a_shortened_recording_is_found_by_its_first_face(clips):
    neutral, apex = clips.data[0]
    with pytest.raises(InputError, match="share a picture"):
        check_subjects([[neutral] * 3 + [apex], [neutral] * 3], ["ann", "bob"])


def test_equal_rows_of_features_are_no_leak():
    result = evaluate(DummyClassifier(), np.ones((8, 3)), [0, 1] * 4, np.arange(8) // 2)
    assert result.subject_independent
