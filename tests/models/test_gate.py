import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from skfer import MovementGate, make_expression_pipeline, predict_expressions
from skfer.exceptions import SkferError
from skfer.models import GatedClassifier, fit_with_groups, measure_movement
from skfer.models._gate import LEAST_MOVEMENT


@pytest.fixture(scope="module")
def stills(clips):
    """The neutral frames of two clips of one person, which differ only by noise."""
    return [(clips.data[index][0], clips.data[index + 1][0]) for index in range(0, 18, 3)]


def test_the_threshold_follows_the_weakest_class_and_ignores_neutral(faces, clips):
    weakest = np.percentile(measure_movement(faces[clips.target == "sadness"]), 10)
    X, y = np.concatenate([faces, faces[:3, [0, 0]]]), [*clips.target, *["Neutral"] * 3]
    assert MovementGate(0.5).fit(X, y).threshold_ == pytest.approx(0.5 * weakest)
    assert MovementGate().fit(X[-3:], y[-3:]).threshold_ == LEAST_MOVEMENT


def test_a_lamp_to_one_side_is_not_movement(faces):
    lit = faces[:, [0, 0]] * np.linspace([1, 0.5], [1, 1], 64).T[:, None]
    assert measure_movement(lit.astype(np.uint8)).max() < 0.4 * measure_movement(faces).min()


def test_the_wrapper_adds_neutral_and_its_pipeline_does_not(clips, stills):
    model = GatedClassifier(make_expression_pipeline()).fit(clips.data, clips.target)
    X = [*clips.data[:3], *stills]
    assert model.classes_.tolist() == ["happiness", "neutral", "sadness", "surprise"]
    assert model.predict(X).tolist() == [*clips.target[:3], *["neutral"] * 6]
    assert model.classes_[model.decision_function(X).argmax(1)].tolist() == list(model.predict(X))
    assert "neutral" not in model.pipeline_.predict(X)
    assert not hasattr(model.pipeline, "classes_")


def test_a_trained_neutral_class_keeps_its_spelling_and_its_column(clips, stills):
    X, y = [*clips.data[::3], *stills], ["Smile"] * 6 + ["Neutral"] * 6
    model = GatedClassifier(make_expression_pipeline()).fit(X, y)
    assert model.classes_.tolist() == ["Neutral", "Smile"]
    assert model.predict(X).tolist() == y
    assert (model.decision_function(X) > 0).tolist() == [label == "Smile" for label in y]


def test_the_wrapper_can_be_searched(clips, stills):
    model = GatedClassifier(make_expression_pipeline())
    search = GridSearchCV(model, {"pipeline__gate__share": [0.0, 0.6]}, cv=2)
    search.fit([*clips.data, *stills], [*clips.target, *["neutral"] * 6])
    assert predict_expressions(search, stills[:1])["label"].tolist() == ["neutral"]


def test_mistakes_are_explained(clips):
    with pytest.raises(SkferError, match="with a FaceCropper"):
        GatedClassifier(LinearSVC()).fit(clips.data, clips.target)
    with pytest.raises(SkferError, match="must be strings"):
        GatedClassifier(make_expression_pipeline()).fit(clips.data, np.arange(18) % 3)
    for model in (make_expression_pipeline(), GatedClassifier(make_expression_pipeline())):
        with pytest.raises(NotFittedError):
            predict_expressions(model, clips.data)


def test_the_wrapper_passes_on_the_subjects(clips):
    X, y, groups = clips.data * 2, [*clips.target] * 2, [*clips.groups] * 2
    plain = fit_with_groups(make_expression_pipeline("flowcorr"), X, y, groups)
    gated = fit_with_groups(GatedClassifier(make_expression_pipeline("flowcorr")), X, y, groups)
    np.testing.assert_allclose(gated.pipeline_.decision_function(X), plain.decision_function(X))
