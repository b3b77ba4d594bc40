import numpy as np
import pytest
from PIL import Image
from sklearn.metrics.pairwise import linear_kernel
from sklearn.svm import SVC
from sklearn.utils import Bunch

from skfer import make_expression_pipeline
from skfer.evaluation import RandomSixtyForty, compare, evaluate
from skfer.exceptions import InputError, SkferError

QUICK = {"flows": ["dis"], "n_splits": 2}


@pytest.fixture(scope="module")
def stills(clips):
    return Bunch(**clips | {"data": [clip[-1:] for clip in clips.data]})


def methods(result, dataset="clips"):
    rows = result.ranking[result.ranking["dataset"] == dataset]
    return set(zip(rows["frames"], rows["flow"], rows["descriptor"], strict=True))


def test_the_still_descriptor_answers_as_the_recipe_does(stills):
    model = make_expression_pipeline("still", classifier=SVC(kernel=linear_kernel))
    expected = evaluate(model, stills.data, stills.target, stills.groups, cv=RandomSixtyForty(2))
    result = compare(stills, descriptors=["still"], classifiers=["plain-svm"], n_splits=2)
    ((_, _, evaluation, _),) = result.outcomes
    scores = (each.predictions.filter(like="score_") for each in (evaluation, expected))
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_each_dataset_gets_the_methods_that_it_can_feed(clips, stills, tmp_path):
    options = {"descriptors": ["still", "hof", "hog", "dynhog"], "frames": ["still", "apex"]}
    result = compare({"pairs": clips, "photos": stills}, **options, **QUICK)
    of_one = {("still", "none", "still"), ("still", "none", "hog")}
    of_two = {("apex", "dis", "hof"), ("apex", "none", "hog"), ("apex", "none", "dynhog")}
    assert (methods(result, "photos"), methods(result, "pairs")) == (of_one, of_one | of_two)
    assert result.notes == ["photos holds only stills, so just the methods for those were run."]
    result.save(tmp_path, faces=True)
    assert "| dis | hof | apex |" in (tmp_path / "table.md").read_text(encoding="utf-8")


def test_a_tree_of_photographs_is_loaded_as_stills(stills, tmp_path):
    for (photograph,), label, subject in zip(
        stills.data, stills.target, stills.groups, strict=True
    ):
        (tmp_path / label).mkdir(exist_ok=True)
        Image.fromarray(photograph).save(tmp_path / label / f"{subject}.jpg")
    with pytest.warns(UserWarning, match="no subject ids"):
        result = compare(tmp_path, descriptors=["still"], n_splits=2)
    assert len(result.trials[0].y) == 18
    assert result.ranking["score"].item() > 0.7


def test_methods_and_samples_that_do_not_meet_are_refused(clips, stills):
    with pytest.raises(InputError, match="holds single photographs"):
        compare(stills, **QUICK)
    with pytest.raises(SkferError, match="None of these methods takes a single frame"):
        compare(clips, frames=["still"], **QUICK)
    one_short = Bunch(**clips | {"data": [*clips.data[:-1], stills.data[-1]]})
    with pytest.raises(InputError, match="Sample 17: Found 1 frame"):
        compare(one_short, descriptors=["still", "hof"], **QUICK)
