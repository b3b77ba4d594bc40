import os
import pickle
import zipfile
from functools import partial

import numpy as np
import pytest
import skops.io
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import linear_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from skfer import FaceCropper, load_model, make_expression_pipeline, save_model
from skfer.exceptions import ModelFileError
from skfer.flow import Brox
from skfer.models import _storage


def whole_frame(frame):
    return [(0, 0, *frame.shape)]


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_a_loaded_model_gives_the_same_scores(tmp_path, clips, recipe):
    model = make_expression_pipeline(recipe, flow=Brox(alpha=25)).fit(clips.data, clips.target)
    save_model(model, tmp_path / "model.skops")
    loaded = load_model(tmp_path / "model.skops")
    np.testing.assert_array_equal(
        loaded.decision_function(clips.data), model.decision_function(clips.data)
    )


def test_a_search_is_saved_as_its_best_model_without_its_cache_folder(tmp_path, clips):
    model = make_expression_pipeline(cache=tmp_path / "faces")
    search = GridSearchCV(model, {"svm__estimator__C": [2]}, cv=2).fit(clips.data, clips.target)
    save_model(search, tmp_path / "model.skops")
    params = load_model(tmp_path / "model.skops").get_params()
    assert params["svm__estimator__C"] == 2
    assert params["crop__cache"] == params["features__motion__flow__cache"] == "memory"
    assert search.best_estimator_["crop"].cache == tmp_path / "faces"


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda step: step, lambda held: held),
        (lambda step: {step}, lambda held: held.pop()),
        (lambda step: np.array([[step]]), lambda held: held[0, 0]),
        (lambda step: {"a": [(step,)]}, lambda held: held["a"][0][0]),
        (lambda step: partial(np.add, out=step), lambda held: held.keywords["out"]),
    ],
    ids=["plain", "set", "2-D array", "nested", "partial"],
)
def test_no_container_keeps_a_cache_folder(tmp_path, wrap, unwrap):
    model = FunctionTransformer(kw_args={"held": wrap(FaceCropper(cache=str(tmp_path / "faces")))})
    skops.io.dump({"format": 1, "model": model}, tmp_path / "older")
    save_model(model, tmp_path / "newer", trusted=[partial])
    for name in ("older", "newer"):
        loaded = load_model(tmp_path / name, trusted=[partial])
        assert unwrap(loaded.kw_args["held"]).cache == "memory"
    with zipfile.ZipFile(tmp_path / "newer") as archive:
        assert tmp_path.name not in archive.read("schema.json").decode()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "steps",
    [
        [ensemble.RandomForestClassifier(3)],
        [ensemble.ExtraTreesClassifier(3, max_leaf_nodes=5)],
        [ensemble.BaggingClassifier(n_estimators=3, max_features=2)],
        [ensemble.GradientBoostingClassifier(n_estimators=3)],
        [ensemble.HistGradientBoostingClassifier(max_iter=3)],
        [MLPClassifier(4, max_iter=5)],
        [MLPClassifier(4, max_iter=5, solver="sgd")],
        [CalibratedClassifierCV(SVC(kernel=linear_kernel), cv=StratifiedKFold(2))],
        [ensemble.VotingClassifier([("only", LogisticRegression())], voting="soft")],
        [SimpleImputer(), SelectKBest(k=2), LogisticRegression()],
    ],
    ids=lambda steps: type(steps[0]).__name__,
)
def test_common_estimators_load_without_being_named(tmp_path, steps):
    X, y = make_blobs(90, 4, cluster_std=5, random_state=0)
    model = make_pipeline(*steps).fit(X, y)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    ("field", "histogram_field", "value"),
    [
        ("left_child", "left", 10_000),
        ("right_child", "right", 0),
        ("feature", "feature_idx", 4),
        ("feature", "feature_idx", -5),
    ],
)
def test_a_tree_with_a_bad_index_is_refused(tmp_path, field, histogram_field, value):
    X, y = make_blobs(90, 4, random_state=0)
    forest = ensemble.RandomForestClassifier(2).fit(X, y)
    boosted = ensemble.GradientBoostingClassifier(n_estimators=2).fit(X, y)
    for tree in (forest.estimators_[1].tree_, boosted.estimators_[1, 2].tree_):
        tree.__getstate__()["nodes"][field][0] = value
    histograms = ensemble.HistGradientBoostingClassifier(max_iter=2).fit(X, y)
    histograms._predictors[1][2].nodes[histogram_field][0] = value
    for model in (forest, boosted, histograms):
        skops.io.dump({"format": 1, "model": make_pipeline(model)}, tmp_path / "model")
        with pytest.raises(ModelFileError, match=r"damaged.*tree points to"):
            load_model(tmp_path / "model")


@pytest.mark.parametrize(
    "model", [make_expression_pipeline(), GridSearchCV(SVC(), {"C": [1]}), "model"]
)
def test_an_unfitted_model_is_not_saved(tmp_path, model):
    with pytest.raises(ModelFileError, match="not a fitted model"):
        save_model(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_pipeline_that_gives_tables_is_saved_and_left_as_it_was(tmp_path, clips):
    model = make_expression_pipeline().set_output(transform="pandas")
    expected = model.fit(clips.data, clips.target).decision_function(clips.data[:2])
    save_model(model, tmp_path / "model")
    for each in (model, load_model(tmp_path / "model")):
        np.testing.assert_array_equal(each.decision_function(clips.data[:2]), expected)


def test_a_users_function_loads_only_if_trusted(tmp_path):
    with pytest.warns(UserWarning, match="will load only with trusted=.*whole_frame"):
        save_model(FaceCropper(detector=whole_frame), tmp_path / "model")
    save_model(FaceCropper(detector=whole_frame), tmp_path / "model", trusted=[whole_frame])
    with pytest.raises(ModelFileError, match="whole_frame"):
        load_model(tmp_path / "model")
    assert load_model(tmp_path / "model", trusted=[whole_frame]).detector is whole_frame


def test_the_path_of_a_detector_is_kept(tmp_path):
    save_model(FaceCropper(detector=tmp_path / "yunet.onnx"), tmp_path / "model")
    assert load_model(tmp_path / "model").detector == str(tmp_path / "yunet.onnx")


def test_a_failed_save_keeps_the_older_file(tmp_path):
    (tmp_path / "model").write_text("older")
    with pytest.raises(ModelFileError, match="lambda"):
        save_model(FaceCropper(detector=lambda frame: []), tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_loading_runs_nothing(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    skops.io.dump({"format": 1, "model": FunctionTransformer(os.system)}, tmp_path / "function")
    for name, cause in [("pickle", "not a skfer model"), ("function", "system")]:
        with pytest.raises(ModelFileError, match=cause):
            load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_damaged_newer_and_oversized_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "model"
    save_model(FaceCropper(), path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(path)
    skops.io.dump({"format": 3, "model": None}, path)
    with pytest.raises(ModelFileError, match="format 3.*Upgrade"):  # noqa: RUF043
        load_model(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.npy", bytes(2_000_000))
    monkeypatch.setattr(_storage, "MAX_MODEL_BYTES", 1_000_000)
    with pytest.raises(ModelFileError, match="over the limit"):
        load_model(path)
