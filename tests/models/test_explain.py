import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from skfer import FaceCropper, make_expression_pipeline
from skfer.datasets.synthetic import draw_face
from skfer.exceptions import SkferError
from skfer.models import explain_predictions, load_starter_model, predict_expressions
from skfer.plotting._explanation import plot_explanation


@pytest.fixture(scope="module")
def face():
    return draw_face(random_state=11)


def explain(model, face, action_units, grid=6):
    clip = face.image, face.render(action_units).frame
    return explain_predictions(model, [clip], grid=grid)[0]


def peak(explanation):
    """Where the evidence is strongest, as (x, y) in shares of the crop."""
    y, x = np.unravel_index(explanation.evidence.argmax(), explanation.evidence.shape)
    return np.array([x, y]) / len(explanation.evidence)


def with_classifier(classifier, clips):
    model = make_expression_pipeline().set_params(svm=classifier)
    return model.fit(clips.data, clips.target)


@pytest.mark.parametrize("recipe", ["starter", "fusion", "flowcorr", "dynhog"])
def test_the_map_is_where_the_face_moved(recipe, clips, face):
    if recipe == "starter":
        model = load_starter_model()
    else:
        model = make_expression_pipeline(recipe).fit(clips.data, clips.target)
        # Following the head shifts every pixel a little, which dyn-HOG's normalisation magnifies.
        model.set_params(crop__stabilize=False)
    smile, brows = explain(model, face, {12: 1, 25: 1}), explain(model, face, {1: 1, 2: 1, 5: 1})
    assert (smile.label, brows.label) == ("happiness", "surprise")
    assert peak(brows)[1] < 0.45 < 0.55 < peak(smile)[1]


def test_a_one_sided_smile_is_credited_to_its_own_side(face):
    model = load_starter_model()
    left, right = (explain(model, face, {12: sides}) for sides in [(1.2, 0), (0, 1.2)])
    assert peak(right)[0] < 0.45 < 0.55 < peak(left)[0]


@pytest.mark.parametrize("label", ["happiness", "surprise"])
@pytest.mark.parametrize("classifier", [None, LogisticRegression()], ids=["one-vs-one", "linear"])
def test_either_of_two_classes_gets_evidence_in_its_favour(clips, face, label, classifier):
    model = make_expression_pipeline()
    if classifier:
        model.set_params(svm=classifier)
    kept = np.flatnonzero(clips.target != "sadness")
    model.fit([clips.data[index] for index in kept], clips.target[kept])
    units = {"happiness": {6: 1, 12: 1}, "surprise": {1: 1, 2: 1, 26: 1}}[label]
    explanation = explain(model, face, units, grid=4)
    assert explanation.label == label
    assert explanation.evidence.max() > -2 * explanation.evidence.min()


def test_a_classifier_with_only_probabilities_is_explained(clips, face):
    model = with_classifier(KNeighborsClassifier(18, weights="distance"), clips)
    assert peak(explain(model, face, {12: 1, 25: 1}))[1] > 0.55


def test_labels_are_those_of_predict_and_a_still_face_has_no_evidence(clips):
    model, X = load_starter_model(), [clips.data[0], clips.data[0][[0, 0]]]
    moving, still = explain_predictions(model, X, grid=2)
    assert [moving.label, still.label] == predict_expressions(model, X)["label"].tolist()
    assert (moving.is_still, moving.evidence.any()) == (False, True)
    assert (still.is_still, still.evidence.any()) == (True, False)


def test_altered_faces_stay_out_of_the_cache(clips, tmp_path):
    model = make_expression_pipeline(cache=str(tmp_path)).fit(clips.data[:6], clips.target[:6])
    before = sorted(tmp_path.rglob("*"))
    explain_predictions(model, clips.data[:1], grid=2)
    assert sorted(tmp_path.rglob("*")) == before
    assert model.get_params()["features__motion__flow__cache"] == str(tmp_path)


def test_the_figure_lays_the_evidence_over_the_apex(face):
    model = load_starter_model()
    smile = explain(model, face, {12: 1}, grid=3)
    moving, still = (plot_explanation(item).axes[2] for item in (smile, explain(model, face, {})))
    plt.close("all")
    np.testing.assert_array_equal(moving.images[0].get_array(), smile.faces[-1])
    np.testing.assert_array_equal(moving.images[1].get_array(), smile.evidence)
    assert moving.get_title() == "Why happiness"
    assert (still.get_title(), len(still.images)) == ("neutral: too little movement", 1)


def test_mistakes_are_explained(clips):
    X = clips.data[:1]
    with pytest.raises(SkferError, match=r"grid.*got 1"):
        explain_predictions(load_starter_model(), X, grid=1)
    with pytest.raises(SkferError, match="start with a FaceCropper"):
        explain_predictions(make_expression_pipeline().fit(clips.data, clips.target)[1:], X)
    with pytest.raises(NotFittedError):
        explain_predictions(Pipeline([("crop", FaceCropper()), ("last", LogisticRegression())]), X)
    scoreless = OutputCodeClassifier(KNeighborsClassifier(1), code_size=4, random_state=0)
    with pytest.raises(SkferError, match="OutputCodeClassifier gives no scores"):
        explain_predictions(with_classifier(scoreless, clips), X)
    with pytest.raises(SkferError, match=r"one item.*got list"):
        plot_explanation([])


def test_a_photograph_is_explained_by_blurring(clips, face):
    model = make_expression_pipeline("still").fit(clips.data, clips.target)
    (smile,) = explain_predictions(model, [[face.render({12: 1, 25: 1}).frame]], grid=6)
    assert (smile.label, smile.is_still) == ("happiness", False)
    assert peak(smile)[1] > 0.55
