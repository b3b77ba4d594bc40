import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from skfer import (
    HOF,
    DynHOG,
    FaceCropper,
    FlowTemplateCorrelator,
    LinearOneVsOne,
    OpticalFlow,
    SerialUnion,
    load_model,
    load_starter_model,
    make_expression_pipeline,
    predict_expressions,
    save_model,
)
from skfer.datasets import make_expressions
from skfer.exceptions import SkferError
from skfer.models import fit_with_groups

METHODS = ["brox", "farneback", "tvl1"]


def motion():
    return [("flow", OpticalFlow()), ("features", FlowTemplateCorrelator())]


def union():
    return FeatureUnion([("motion", Pipeline(motion())), ("hog", DynHOG())])


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        (motion(), {"flow__method": METHODS}),
        ([("features", DynHOG())], {"features__difference": ["darker", "signed"]}),
        ([("union", union())], {"union__motion__flow__method": METHODS}),
    ],
    ids=["flowcorr", "dynhog", "all four"],
)
def test_the_plain_chains_can_be_searched(clips, steps, grid, n_jobs):
    model = Pipeline([("crop", FaceCropper()), *steps, ("svm", OneVsOneClassifier(LinearSVC()))])
    search = GridSearchCV(model, grid, cv=GroupKFold(3), n_jobs=n_jobs, error_score="raise")
    search.fit(clips.data, clips.target, groups=clips.groups)
    assert search.cv_results_["mean_test_score"].min() > 0.8


def test_the_plain_svm_converges_at_the_class_sizes_of_real_datasets():
    clips = make_expressions(24, return_flow=False)
    flows = 2 * OpticalFlow().transform(FaceCropper(128).transform(clips.data))
    features = FlowTemplateCorrelator().fit_transform(flows, clips.target)
    np.testing.assert_allclose([features.mean(axis=0), features.std(axis=0) - 1], 0, atol=1e-4)
    model = OneVsOneClassifier(LinearSVC(random_state=0)).fit(features, clips.target)
    assert max(pair.n_iter_ for pair in model.estimators_) < 700


def test_neither_branch_of_the_union_drowns_the_other():
    clips = make_expressions(5, return_flow=False)
    variances = union().fit_transform(FaceCropper().transform(clips.data), clips.target).var(axis=0)
    assert 0.5 < variances[:56].sum() / variances[56:].sum() < 2


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_a_recipe_reads_people_it_has_not_seen(clips, recipe):
    model = make_expression_pipeline(recipe).fit(clips.data[:12], clips.target[:12])
    assert type(model) is Pipeline
    assert model.score(clips.data[12:], clips.target[12:]) == 1
    assert len(model[:-1].get_feature_names_out()) == model[-1].n_features_in_


def test_the_fusion_recipe_can_be_searched(clips):
    grid = {"features__motion__flow__method": ["brox", "dis"], "svm__estimator__C": [1, 3]}
    search = GridSearchCV(
        make_expression_pipeline(), grid, cv=GroupKFold(2), n_jobs=2, error_score="raise"
    )
    assert search.fit(clips.data, clips.target, groups=clips.groups).best_score_ > 0.9


def test_one_sided_labels_are_not_folded_away(clips):
    smirks = make_expressions(8, labels=["contempt"], strength=1, stray_units=0).data
    X = [clip for smirk in smirks for clip in (smirk, smirk[:, :, ::-1])]
    flows = OpticalFlow().transform(FaceCropper(64).transform(X))[:, 0, 40:56]
    sides = np.abs(flows).reshape(16, 16, 2, 32, 2).sum(axis=(1, 3, 4)).argmax(axis=1)
    y = np.array(["left smirk", "right smirk"])[sides]
    assert make_expression_pipeline().fit(X[:10], y[:10]).score(X[10:], y[10:]) == 1


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_linear_one_vs_one_answers_as_scikit_learn_does(classes):
    X, y = make_blobs(200, centers=classes, cluster_std=5, random_state=0)
    ours, theirs = (kind(LinearSVC()).fit(X, y) for kind in (LinearOneVsOne, OneVsOneClassifier))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X))
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_a_whole_recipe_can_be_asked_for_dataframes(clips, recipe, tmp_path):
    plain = make_expression_pipeline(recipe).fit(clips.data, clips.target)
    model = make_expression_pipeline(recipe).set_output(transform="pandas")
    table = model.fit(clips.data, clips.target)[:-1].transform(clips.data)
    assert table.columns.tolist() == plain[:-1].get_feature_names_out().tolist()
    np.testing.assert_allclose(table, plain[:-1].transform(clips.data), atol=1e-5)
    save_model(model, tmp_path / "model.skops")
    model = load_model(tmp_path / "model.skops")
    assert predict_expressions(model, clips.data)["label"].tolist() == clips.target.tolist()


def test_the_starter_model_ignores_the_global_output_setting(clips):
    with config_context(transform_output="pandas"):
        assert load_starter_model().predict(clips.data[:1]).tolist() == ["happiness"]


def test_common_spellings_of_the_standard_labels_are_folded(flows):
    assert HOF(fold="auto").fit(flows[:3], ["Happy", "sad", "angry"]).fold_


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_a_recipe_can_end_in_lda(clips, recipe, tmp_path):
    model = make_expression_pipeline(recipe, classifier="lda")
    fit_with_groups(model, clips.data[:12], clips.target[:12], clips.groups[:12])
    save_model(model, tmp_path / "model.skops")
    model = load_model(tmp_path / "model.skops")
    assert model.steps[-1][0] == "lda"
    best = model.predict_proba(clips.data[12:]).argmax(axis=1)
    assert model.classes_[best].tolist() == clips.target[12:].tolist()


@pytest.mark.parametrize("classifier", ["svm", "lda"])
def test_the_still_recipe_learns_from_clips_and_reads_photographs(clips, classifier, tmp_path):
    model = make_expression_pipeline("still", classifier=classifier)
    save_model(model.fit(clips.data[:15], clips.target[:15]), tmp_path / "model.skops")
    photographs = [clip[-1:] for clip in clips.data[15:]]
    table = predict_expressions(load_model(tmp_path / "model.skops"), photographs)
    assert table["label"].tolist() == clips.target[15:].tolist()
    assert table["movement"].isna().all()


@pytest.mark.parametrize(
    "last", [StandardScaler(), OneHotEncoder(), "drop", "passthrough"], ids=str
)
def test_a_serial_union_joins_as_scikit_learn_does(last):
    X = make_blobs(9, random_state=0)[0]
    parts = [("chain", make_pipeline(StandardScaler(), "passthrough", PCA(1))), ("last", last)]
    ours, theirs = (
        kind(parts, transformer_weights={"chain": 3}).fit(X).transform(X)
        for kind in (SerialUnion, FeatureUnion)
    )
    assert type(ours) is type(theirs)
    assert abs(ours - theirs).max() == 0


def test_a_recipe_takes_a_detector_and_a_copy_of_any_classifier():
    mine = LinearSVC(C=7)
    model = make_expression_pipeline(detector=None, classifier=mine)
    assert (model["crop"].detector, model["classifier"].C) == (None, 7)
    assert model["classifier"] is not mine
    with pytest.raises(SkferError, match="'svm', 'lda'; got 'forest'"):
        make_expression_pipeline(classifier="forest")
