"""Action units and numbers as targets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skfer import (
    HOF,
    FlowAugmenter,
    GatedClassifier,
    PerUnitClassifier,
    ShrinkageLDA,
    explain_predictions,
    load_model,
    make_expression_pipeline,
    predict_expressions,
    save_model,
)
from skfer.exceptions import SkferError
from skfer.models import fit_with_groups

UNITS = ["AU12", "AU15", "AU26"]
MOTION_RECIPES = ["fusion", "flowcorr", "dynhog"]


def small(*recipe, **options):
    return make_expression_pipeline(*recipe, **options).set_params(crop__size=64)


@pytest.fixture(scope="module")
def units(clips):
    return pd.get_dummies(clips.target, dtype=int).set_axis(UNITS, axis=1)


@pytest.fixture(scope="module")
def valence(clips):
    return pd.Series(clips.target).map({"happiness": 0.9, "sadness": -0.7, "surprise": 0.1})


@pytest.fixture(scope="module")
def unseen_and_still(clips):
    return [*clips.data[15:], clips.data[0][[0, 0]]]


def saved_and_loaded(model, folder):
    save_model(model, folder / "model.skops")
    return load_model(folder / "model.skops")


@pytest.mark.parametrize("classifier", ["svm", "lda"])
@pytest.mark.parametrize("recipe", MOTION_RECIPES)
def test_units_go_through_a_recipe_and_its_file(
    clips, units, unseen_and_still, recipe, classifier, tmp_path
):
    model = small(recipe, classifier=classifier, target_type="action_units")
    fit_with_groups(model, clips.data[:15], units[:15], clips.groups[:15])
    table = predict_expressions(saved_and_loaded(model, tmp_path), unseen_and_still)
    assert list(table) == [*UNITS, "movement", *(f"score_{unit}" for unit in UNITS)]
    np.testing.assert_array_equal(table[UNITS], np.eye(4, 3))
    np.testing.assert_array_equal(table.filter(like="score_") > 0, np.eye(4, 3))


@pytest.mark.parametrize(
    "classifier",
    [
        OneVsRestClassifier(make_pipeline(StandardScaler(), LogisticRegression())),
        MultiOutputClassifier(make_pipeline(StandardScaler(), LogisticRegression())),
        RandomForestClassifier(20, random_state=0),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_a_multi_label_classifier_of_scikit_learn_keeps_the_names(
    clips, units, unseen_and_still, classifier
):
    model = GatedClassifier(small(classifier=classifier)).fit(clips.data, units)
    np.testing.assert_array_equal(model.predict(unseen_and_still), np.eye(4, 3))
    np.testing.assert_array_equal(model.predict_proba(unseen_and_still) > 0.5, np.eye(4, 3))
    table = predict_expressions(model.pipeline_, unseen_and_still)
    np.testing.assert_array_equal(table[UNITS], np.eye(4, 3))


def test_a_lone_unit_and_one_that_never_varies_keep_their_columns():
    X, y = [[0.0], [0.1], [1.0], [1.1]], np.array([[0, 0, 1], [0, 0, 1], [1, 0, 1], [1, 0, 1]])
    for columns in (y, y[:, :1]):
        model = PerUnitClassifier(ShrinkageLDA()).fit(X, columns)
        np.testing.assert_array_equal(model.predict(X), columns)
        np.testing.assert_array_equal(model.decision_function(X) > 0, columns)
        np.testing.assert_array_equal(model.predict_proba(X) > 0.5, columns)


def test_unnamed_units_are_numbered_and_not_folded(clips, units):
    named, unnamed = (
        small(target_type="action_units").fit(clips.data, y) for y in (units, units.to_numpy())
    )
    assert list(predict_expressions(unnamed, clips.data[:1]))[:3] == [
        "target0",
        "target1",
        "target2",
    ]
    assert unnamed["center"].n_features_in_ == 2 * named["center"].n_features_in_


def test_units_can_be_augmented(faces, units):
    on_flows = make_pipeline(HOF(normalize=True), PerUnitClassifier(ShrinkageLDA()))
    model = FlowAugmenter(on_flows, extra_flows=["dis"]).fit(faces, units)
    np.testing.assert_array_equal(model.predict(faces), units)


@pytest.mark.parametrize("recipe", MOTION_RECIPES)
def test_a_number_goes_through_a_recipe_and_its_file(clips, valence, recipe, tmp_path):
    model = small(recipe, target_type="numbers").fit(clips.data[:12], valence[:12])
    table = predict_expressions(saved_and_loaded(model, tmp_path), clips.data[12:])
    assert list(table) == ["value", "movement"]
    np.testing.assert_array_equal(table["value"], model.predict(clips.data[12:]))
    assert r2_score(valence[12:], table["value"]) > 0.5


def test_several_numbers_keep_their_names_whatever_the_movement(clips, valence, unseen_and_still):
    y = pd.DataFrame({"valence": valence, "arousal": 2 - valence**2})
    model = small(classifier=Ridge()).fit(clips.data, y)
    table = predict_expressions(model, unseen_and_still)
    np.testing.assert_allclose(table[list(y)], model.predict(unseen_and_still))


def test_mistakes_are_explained(clips, units, valence):
    for classifier in ("svm", "lda"):
        for y, target_type in [(units, "action_units"), (valence, "numbers")]:
            with pytest.raises(SkferError, match=f"target_type='{target_type}'"):
                small(classifier=classifier).fit(clips.data, y)
    with pytest.raises(SkferError, match="a column of 0 or 1"):
        small(target_type="action_units").fit(clips.data, clips.target)
    with pytest.raises(SkferError, match="none missing"):
        small(target_type="action_units").fit(
            clips.data, units.where(units.index.to_series() != 3, axis=0)
        )
    with pytest.raises(SkferError, match="Only a model of classes"):
        explain_predictions(small(target_type="numbers").fit(clips.data, valence), clips.data[:1])
