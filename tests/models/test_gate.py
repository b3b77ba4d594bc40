import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from skfer import FaceCropper, MovementGate, SoftHOG, make_expression_pipeline, predict_expressions
from skfer.exceptions import SkferError
from skfer.models import (
    GatedClassifier,
    fit_with_groups,
    measure_movement,
    movement_threshold,
    predict_faces,
    split_model,
)
from skfer.models._movement import LEAST_MOVEMENT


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
    with pytest.raises(SkferError, match=r"with a FaceCropper.*is a clip"):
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


def small(classifier="svm"):
    return make_expression_pipeline(classifier=classifier).set_params(crop__size=64)


NESTINGS = {
    "pipeline": lambda: make_pipeline(small()),
    "parts": lambda: make_pipeline(small()[:2], small()[2:]),
    "calibrated": lambda: CalibratedClassifierCV(small(), cv=2),
    "calibrated faces": lambda: make_pipeline(
        small()[0], CalibratedClassifierCV(small()[1:], cv=2)
    ),
    "search": lambda: make_pipeline(GridSearchCV(small(), {"crop__size": [48, 64]}, cv=2)),
    "vote": lambda: VotingClassifier([("svm", small()), ("lda", small("lda"))]),
    "gated faces": lambda: make_pipeline(small()[0], GatedClassifier(small()[2:])),
    "gated calibration": lambda: GatedClassifier(CalibratedClassifierCV(small(), cv=2)),
}


@pytest.mark.parametrize("nesting", NESTINGS)
def test_a_still_face_is_neutral_however_the_model_is_nested(clips, stills, nesting):
    model, X = NESTINGS[nesting]().fit(clips.data, clips.target), [*clips.data[:3], *stills]
    table = predict_expressions(model, X)
    assert table["label"].tolist() == [*clips.target[:3], *["neutral"] * 6]
    assert table["movement"].notna().all()
    assert movement_threshold(model) > 5 * LEAST_MOVEMENT
    cropper, of_faces = split_model(model)
    assert predict_faces(of_faces, cropper.transform(X)).equals(table)
    ungated = predict_faces(of_faces, cropper.transform(X), gate=False)
    assert set(ungated["label"]) <= set(clips.target)
    assert "movement" not in ungated


def test_a_model_that_no_one_crop_serves_is_gated_but_not_split(clips):
    branches = [make_pipeline(FaceCropper(size), SoftHOG()) for size in (32, 64)]
    late = make_pipeline(FunctionTransformer(), small())
    for model, cause in [
        (make_pipeline(make_union(*branches), LinearSVC()), "different settings"),
        (late, "steps before it"),
    ]:
        model.fit(clips.data, clips.target)
        assert predict_expressions(model, [clips.data[0][[0, 0]]])["label"].item() == "neutral"
        with pytest.raises(SkferError, match=cause):
            split_model(model)


def test_a_model_with_its_own_table_is_asked_for_it():
    class Own:
        def predict_table(self, X):
            return X

    assert predict_expressions(Own(), "clips") == "clips"


def test_probabilities_are_passed_on(clips, stills):
    assert not hasattr(GatedClassifier(small()), "predict_proba")
    model = GatedClassifier(small("lda")).fit(clips.data, clips.target)
    X = [*clips.data[:3], stills[0]]
    given = model.predict_proba(X)
    np.testing.assert_allclose(given[:3, [0, 2, 3]], model.pipeline_.predict_proba(X[:3]))
    assert given[:, 1].tolist() == [0, 0, 0, 1]
    np.testing.assert_allclose(given.sum(axis=1), 1)
    for each in (model, model.pipeline_):
        np.testing.assert_allclose(predict_expressions(each, X)["probability"], given.max(axis=1))


@pytest.mark.parametrize("classifier", ["svm", "lda"])
def test_weights_are_passed_on(clips, classifier):
    # Each clip comes again, more often, under a wrong label that has no weight.
    X, y = clips.data[:9] * 3, [*clips.target[:9], *np.roll(clips.target[:9], 1).tolist() * 2]
    model = GatedClassifier(make_pipeline(small(classifier)))
    model.fit(X, y, sample_weight=[1] * 9 + [0] * 18)
    assert model.score(clips.data[9:], clips.target[9:]) == 1
    unweighted = clone(model).fit(X[:9], y[:9])
    assert movement_threshold(model) == movement_threshold(unweighted)


def test_weights_are_not_dropped_in_silence(clips):
    with pytest.raises(SkferError, match="KNeighborsClassifier takes no sample_weight"):
        GatedClassifier(small(KNeighborsClassifier())).fit(
            clips.data, clips.target, sample_weight=np.ones(18)
        )


def noisy(faces, deviation):
    noise = np.random.default_rng(0).normal(0, deviation, faces.shape)
    return np.clip(faces + noise, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("share_of_duds", ["a few", "most"])
def test_duds_do_not_lower_the_threshold(faces, clips, share_of_duds):
    sad = faces[clips.target == "sadness"]
    # A few clips may twitch; where duds are the majority, only their stillness gives them away.
    twitches = np.rint(0.85 * sad[:2, [0, 0]] + 0.15 * sad[:2]).astype(np.uint8)
    duds = twitches if share_of_duds == "a few" else noisy(faces[:9, [0, 0]], 2)
    X, y = np.concatenate([faces, duds]), [*clips.target, *["sadness"] * len(duds)]
    assert MovementGate().fit(X, y).threshold_ == MovementGate().fit(faces, clips.target).threshold_


def test_noise_in_dim_light_is_not_an_expression(faces, clips):
    model = small()[1:].fit(faces, clips.target)
    table = predict_faces(model, noisy(0.3 * faces[:, [0, 0]], 3))
    assert (table["movement"] > movement_threshold(model)).mean() > 0.5
    assert set(table["label"]) == {"neutral"}
    strong = clips.target != "sadness"
    labels = predict_faces(model, noisy(0.3 * faces[strong], 3))["label"]
    assert labels.tolist() == clips.target[strong].tolist()
