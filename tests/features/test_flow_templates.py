import numpy as np
import pytest
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skfer import FlowTemplateCorrelator
from skfer.exceptions import InputError
from skfer.models import fit_with_groups


def constant(*values):
    return np.array([np.full((1, 6, 6, 2), (value, 0.0)) for value in values])


@pytest.mark.parametrize("size", [0.01, 1, 20])
def test_the_four_measures_follow_the_paper(size):
    flow, template = size * np.random.default_rng(0).normal(1, 1, (2, 1, 21, 30, 2))
    correlator = FlowTemplateCorrelator(1, standardize=False).fit([template], ["a"])
    (u, v), (tu, tv) = flow.reshape(-1, 2).T, template.reshape(-1, 2).T
    cosine = (1 + u * tu + v * tv) / np.sqrt((1 + u * u + v * v) * (1 + tu * tu + tv * tv))
    expected = [
        np.degrees(np.arccos(cosine)).mean(),
        np.hypot(u - tu, v - tv).mean(),
        np.corrcoef(u, tu)[0, 1],
        np.corrcoef(v, tv)[0, 1],
    ]
    np.testing.assert_allclose(correlator.transform([flow])[0], expected, rtol=1e-4, atol=1e-5)


def test_constant_fields_worked_on_paper():
    correlator = FlowTemplateCorrelator(1, standardize=False).fit(constant(1), ["a"])
    expected = [[45, 1, 0, 0], [0, 0, 0, 0], [90, 2, 0, 0]]
    np.testing.assert_allclose(correlator.transform(constant(0, 1, -1)), expected, atol=1e-4)


def test_templates_average_five_different_clips_each():
    correlator = FlowTemplateCorrelator().fit(constant(*2 ** np.arange(14)), ["a"] * 14)
    one, other = np.rint(5 * correlator.templates_[0, :, 0, 0, 0]).astype(int).tolist()
    assert (one.bit_count(), other.bit_count(), one & other) == (5, 5, 0)


def test_small_classes_share_out_what_they_have():
    correlator = FlowTemplateCorrelator().fit(constant(7, 1, 2, 4), list("abbb"))
    lone, three = correlator.templates_[:, :, 0, 0, 0]
    assert lone.tolist() == [7, 7]
    assert 2 * three[0] + three[1] == 7


def test_groups_are_routed_so_that_templates_hold_different_subjects():
    X, y, groups = constant(1, 3, 5, 10, 0, 0), list("aaaabb"), list("pppqpq")
    model = make_pipeline(FlowTemplateCorrelator(), LinearSVC())
    assert sorted(fit_with_groups(model, X, y, groups)[0].templates_[0, :, 0, 0, 0]) == [3, 10]
    with config_context(enable_metadata_routing=True):
        assert sorted(model.fit(X, y, groups=groups)[0].templates_[0, :, 0, 0, 0]) == [3, 10]


def test_features_are_standardized_on_the_training_data(flows, clips):
    correlator = FlowTemplateCorrelator()
    features = correlator.fit_transform(flows[:12], clips.target[:12])
    templates = correlator.templates_.copy()
    correlator.transform(flows[12:])
    np.testing.assert_allclose([features.mean(axis=0), features.std(axis=0) - 1], 0, atol=1e-4)
    np.testing.assert_array_equal(correlator.templates_, templates)


def test_flows_of_another_size_are_refused(flows, clips):
    with pytest.raises(
        InputError, match="Sample 0: It is 6×6, but FlowTemplateCorrelator expects 64×64"
    ):
        FlowTemplateCorrelator().fit(flows, clips.target).transform(constant(1))
