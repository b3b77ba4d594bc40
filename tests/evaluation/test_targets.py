import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn import clone, metrics
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Bunch

from skfer import make_expression_pipeline
from skfer.evaluation import SubjectKFold, compare, evaluate
from skfer.exceptions import InputError

X = np.random.default_rng(0).normal(size=(120, 3))
NUMBERS = X + np.random.default_rng(1).normal(size=X.shape)
UNITS = pd.DataFrame(NUMBERS > [0, 0.5, 1], range(500, 620), ["AU12", "AU01", "AU06"]).astype(int)
GROUPS = np.arange(120) % 12
CV = GroupKFold(3)


def presence(model, X):
    return np.column_stack([chances[:, 1] for chances in model.predict_proba(X)])


@pytest.mark.parametrize(
    ("model", "score"),
    [
        (OneVsRestClassifier(LinearSVC()), lambda model, X: model.decision_function(X)),
        (OneVsRestClassifier(KNeighborsClassifier()), lambda model, X: model.predict_proba(X)),
        (MultiOutputClassifier(LogisticRegression()), presence),
        (KNeighborsClassifier(), presence),
        (Ridge(), lambda model, X: model.predict(X)),
    ],
)
def test_each_unit_has_the_f1_and_auc_of_scikit_learn(model, score):
    result, y = evaluate(model, X, UNITS, GROUPS, cv=CV), UNITS.to_numpy()
    predicted = cross_val_predict(model, X, y, groups=GROUPS, cv=CV) > 0.5
    aucs = [
        metrics.roc_auc_score(
            y[test], score(clone(model).fit(X[train], y[train]), X[test]), average=None
        )
        for train, test in CV.split(X, y, GROUPS)
    ]
    precision, recall, f1, present = metrics.precision_recall_fscore_support(
        y, predicted, average=None
    )
    expected = [f1, np.mean(aucs, axis=0), precision, recall, present, [120] * 3]
    assert result.by_target.index.tolist() == ["AU12", "AU01", "AU06"]
    np.testing.assert_allclose(result.by_target.to_numpy().T, expected)
    np.testing.assert_allclose(result.split_scores["auc"], np.mean(aucs, axis=1))
    summary = json.loads(json.dumps(result.summary()))
    assert (summary["f1"], summary["auc"]) == pytest.approx((f1.mean(), np.mean(aucs)))
    assert summary["by_target"]["AU01"]["present"] == present[1]


@pytest.mark.parametrize("classifier", [LinearSVC(), KNeighborsClassifier()])
def test_a_lone_unit_scores_as_it_does_among_others(classifier):
    model = OneVsRestClassifier(classifier)
    alone, among = (evaluate(model, X, y, GROUPS).by_target for y in (UNITS[["AU01"]], UNITS))
    pd.testing.assert_frame_equal(alone, among.loc[["AU01"]])


def test_a_unit_that_nobody_shows_has_no_score_and_one_of_one_person_is_never_found():
    y = np.column_stack([UNITS["AU12"], np.zeros(120), (GROUPS == 0) & (X[:, 0] > 0)])
    result = evaluate(DecisionTreeClassifier(random_state=0), X, y, GROUPS)
    summary = json.loads(json.dumps(result.summary(), allow_nan=False))
    common, absent, rare = summary["by_target"].values()
    assert (absent["f1"], absent["auc"], rare["f1"], rare["auc"]) == (None, None, 0, 0.5)
    assert summary["f1"] == pytest.approx(common["f1"] / 2)


@pytest.mark.parametrize("y", [NUMBERS[:, 0], NUMBERS[:, 0].round().astype(int), NUMBERS])
def test_numbers_have_the_errors_and_correlation_of_the_libraries(y):
    result = evaluate(Ridge(), X, y, GROUPS)
    splits = list(SubjectKFold().split(X, None, GROUPS))
    true, predicted = (a.reshape(120, -1) for a in (y, cross_val_predict(Ridge(), X, y, cv=splits)))
    expected = {
        "mae": metrics.mean_absolute_error(true, predicted),
        "rmse": metrics.root_mean_squared_error(true, predicted),
        "correlation": pearsonr(true, predicted).statistic.mean(),
    }
    assert result.scores.to_dict() == pytest.approx(expected)
    assert result.by_target["tests"].tolist() == [120] * true.shape[1]


def test_a_constant_answer_has_no_correlation():
    result = evaluate(DummyRegressor(strategy="constant", constant=0.1), X, NUMBERS[:, 0], GROUPS)
    assert result.summary()["correlation"] is None


@pytest.mark.parametrize("protocol", ["kfold", "halves", "60-40", "loso"])
def test_a_model_that_only_knows_people_fails_on_units_and_numbers(protocol):
    people, model = GROUPS[:, None], KNeighborsRegressor(1)
    units = evaluate(model, people, np.hstack([people % 2, people % 3 == 0]), GROUPS, cv=protocol)
    numbers = evaluate(model, people, GROUPS, GROUPS, cv=protocol)
    assert units.subject_independent
    assert units.scores["f1"] < 0.5
    assert numbers.scores["mae"] >= 1
    with pytest.warns(UserWarning, match="no subject ids"):
        assert evaluate(model, people, GROUPS, cv=protocol).scores["mae"] < 0.2


@pytest.mark.parametrize("y", [UNITS, NUMBERS[:, 0]])
def test_a_search_splits_such_targets_by_subject(y):
    people = GROUPS[:, None]

    def share_known(model, tested, y):
        return np.mean(model.kneighbors(tested)[0] == 0)

    search = GridSearchCV(KNeighborsRegressor(), {}, scoring=share_known, cv=SubjectKFold())
    assert search.fit(people, y, groups=GROUPS).best_score_ == 0


def test_a_recipe_finds_the_units_of_synthetic_clips(clips):
    units = pd.DataFrame({"AU12": clips.target == "happiness", "AU26": clips.target == "surprise"})
    model = make_expression_pipeline(classifier=Ridge())
    assert evaluate(model, clips.data, units, clips.groups, cv=2).scores["auc"] > 0.95


@pytest.mark.parametrize(
    ("model", "y", "cause"),
    [
        (LinearSVC(), NUMBERS[:, 0], "not a regressor"),
        (LinearSVC(), 3 * UNITS, "other than 0 and 1"),
        (Ridge(), np.array(["a", "b"] * 60), "must hold numbers"),
        (Ridge(), np.where(np.arange(120) == 7, np.nan, 1.0), "sample 7 is missing"),
        (Ridge(), UNITS.set_axis(["AU01"] * 3, axis=1), "two columns of one name"),
        (LinearSVC(), [{6, 12}, {4}] * 60, "MultiLabelBinarizer"),
        (LinearSVC(), [[6, 12], [4]] * 60, "MultiLabelBinarizer"),
        (Ridge(), None, "a value or a row"),
    ],
)
def test_a_target_that_does_not_suit_says_why(model, y, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(model, X, y, GROUPS)


def test_compare_sends_units_to_evaluate(clips):
    with pytest.raises(InputError, match="with evaluate"):
        compare(Bunch(**clips | {"target": UNITS[:18]}))
