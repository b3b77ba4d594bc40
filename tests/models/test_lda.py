import pickle

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from skfer import ShrinkageLDA
from skfer.exceptions import SkferError
from skfer.models import fit_with_groups


def blobs(count, features, classes=3, gap=1.5, seed=0):
    y = np.arange(count) % classes
    centers = np.random.default_rng(99).normal(size=(classes, features)) * gap / features**0.5
    return centers[y] + np.random.default_rng(seed).normal(size=(count, features)), y


def overconfidence(model, X, y):
    return model.predict_proba(X).max(axis=1).mean() - model.score(X, y)


@pytest.mark.parametrize("features", [5, 80], ids=["primal", "dual"])
def test_it_solves_the_shrunk_scatter(features):
    X, y = blobs(31, features)
    means = np.array([X[y == label].mean(axis=0) for label in range(3)])
    inverse = np.linalg.inv((X - means[y]).T @ (X - means[y]) + 2 * np.eye(features))
    expected = np.array([[-(x - mean) @ inverse @ (x - mean) / 2 for mean in means] for x in X])
    model = ShrinkageLDA(2).fit(X, y)
    scores = (X @ model.coef_.T + model.intercept_) * model.temperature_
    np.testing.assert_allclose(np.diff(scores), np.diff(expected), atol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
def test_with_plenty_of_samples_it_has_the_textbook_probabilities(classes):
    X, y = blobs(4000, 4, classes)
    kept = (y > 0) | (np.arange(4000) < 1600)
    textbook = LinearDiscriminantAnalysis(priors=np.full(classes, 1 / classes))
    ours, theirs = (m.fit(X[kept], y[kept]).predict_proba(X) for m in (ShrinkageLDA(), textbook))
    np.testing.assert_allclose(ours, theirs, atol=0.02)


def test_it_is_calibrated_with_more_features_than_samples():
    model = ShrinkageLDA().fit(*blobs(300, 1500, gap=3))
    X, y = blobs(3000, 1500, gap=3, seed=1)
    assert 0.5 < model.score(X, y) < 0.9
    assert abs(overconfidence(model, X, y)) < 0.08


def test_subjects_keep_repeated_clips_from_making_it_sure():
    X, y = (np.repeat(values, 3, axis=0) for values in blobs(150, 400, gap=2))
    new = blobs(3000, 400, gap=2, seed=1)
    by_subject = fit_with_groups(make_pipeline(ShrinkageLDA()), X, y, np.arange(450) // 3)
    assert abs(overconfidence(by_subject, *new)) < 0.1
    assert overconfidence(ShrinkageLDA().fit(X, y), *new) > 0.2


def test_a_weight_counts_as_repeats():
    X, y = blobs(30, 50)
    weights = np.arange(30) % 4
    weighted = ShrinkageLDA().fit(X, y, sample_weight=weights)
    repeated = ShrinkageLDA().fit(X.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(*(m.coef_ * m.temperature_ for m in (weighted, repeated)))


@pytest.mark.parametrize("counts", [(1, 1), (1, 1, 1), (2, 1), (2, 2), (9, 1, 2)])
@pytest.mark.parametrize("subjects", ["none", "one", "one a class"])
def test_tiny_classes_are_learned_without_certainty(counts, subjects):
    y = np.repeat(np.arange(len(counts)), counts)
    X = np.eye(20)[y] + np.random.default_rng(0).normal(0, 0.02, (len(y), 20))
    groups = {"none": None, "one": 0 * y, "one a class": y}[subjects]
    model = ShrinkageLDA().fit(X, y, groups=groups)
    assert model.predict(X).tolist() == y.tolist()
    sureness = model.predict_proba(X).max(axis=1)
    assert 0.55 < sureness.min() <= sureness.max() < 0.97


def test_a_hundred_classes_take_a_row_each():
    X, y = blobs(300, 1024, classes=100, gap=30)
    model = ShrinkageLDA().fit(X, y)
    assert model.score(*blobs(100, 1024, classes=100, gap=30, seed=1)) == 1
    assert len(pickle.dumps(model)) < 1.1 * 100 * 1024 * 8


def test_mistakes_are_explained():
    X, y = blobs(6, 2)
    with pytest.raises(SkferError, match="shrinkage must be"):
        ShrinkageLDA(0).fit(X, y)
    with pytest.raises(SkferError, match="only one class, 'sad'"):
        ShrinkageLDA().fit(X, ["sad"] * 6)
    with pytest.raises(SkferError, match="0 or more"):
        ShrinkageLDA().fit(X, y, sample_weight=-y)


def test_the_checks_of_scikit_learn():
    repeats = {"check_sample_weight_equivalence_on_dense_data": "Repeats fall in other folds."}
    check_estimator(ShrinkageLDA(), expected_failed_checks=repeats, on_skip=None)
