"""What every transformer promises."""

import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags

import skfer
from skfer.exceptions import InputError

STEPS = [
    (skfer.FaceCropper(32, cache=None), "clips"),
    (skfer.MovementGate(), "faces"),
    (skfer.OpticalFlow(cache=None), "faces"),
    (skfer.ActionUnits(), "faces"),
    (skfer.DynHOG(), "faces"),
    (skfer.StaticHOG(), "faces"),
    (skfer.SoftHOG(grid=4, fold="auto"), "faces"),
    (skfer.FlowTemplateCorrelator(), "flows"),
    (skfer.RawFlow(), "flows"),
    (skfer.RawFlow("polar", size=10), "flows"),
    (skfer.HOF(), "flows"),
    (skfer.HOF(6, 8, soft=True, normalize=True, fold="auto"), "flows"),
    (skfer.OpticalStrain(), "flows"),
    (skfer.HOOF(), "flows"),
    (skfer.LMP(), "flows"),
    (skfer.BiWOOF(), "flows"),
    (skfer.MDMO(), "flows"),
    (skfer.FlowResizer(8), "flows"),
    (skfer.OpticalStrain(signed=True, fold=True), "flows"),
]


@pytest.fixture(params=STEPS, ids=lambda case: repr(case[0]))
def case(request, clips, faces, flows):
    step, kind = request.param
    return clone(step), {"clips": clips.data, "faces": faces, "flows": flows}[kind], clips.target


def test_every_public_transformer_is_listed():
    public = {getattr(skfer, name) for name in skfer.__all__ if name[0].isupper()}
    public.remove(skfer.SerialUnion)  # A container, which tests/models compares with its parent.
    assert {kind for kind in public if issubclass(kind, TransformerMixin)} == {
        type(step) for step, _ in STEPS
    }


def test_a_row_depends_on_its_own_sample_alone(case):
    step, X, y = case
    whole = step.fit_transform(X, y)
    np.testing.assert_array_equal(step.transform(X[::-1])[::-1], whole)
    np.testing.assert_array_equal(step.transform(X[5:6]), whole[5:6])
    if "n_jobs" in step.get_params():
        np.testing.assert_array_equal(step.set_params(n_jobs=2).transform(X), whole)


def test_it_survives_pickling_and_saving(case, tmp_path):
    step, X, y = case
    expected = step.fit(X, y).transform(X[:3])
    skfer.save_model(step, tmp_path / "step.skops")
    for copy in (pickle.loads(pickle.dumps(step)), skfer.load_model(tmp_path / "step.skops")):
        np.testing.assert_array_equal(copy.transform(X[:3]), expected)


def test_features_are_named_finite_float32(case):
    step, X, y = case
    rows, names = step.fit_transform(X, y), step.get_feature_names_out()
    assert np.isfinite(rows).all()
    if rows.ndim == 2:
        assert rows.dtype == np.float32
        assert len(set(names)) == len(names) == rows.shape[1]
        assert list(step.set_output(transform="pandas").transform(X[:1]).columns) == list(names)


def test_read_only_input_is_taken(case):
    step, X, y = case
    frozen = np.array(X[:6])
    frozen.flags.writeable = False
    np.testing.assert_array_equal(step.fit_transform(frozen, y[:6]), step.transform(X[:6]))


def test_it_needs_fitting_only_if_it_says_so(case):
    step, X, _ = case
    if get_tags(step).requires_fit:
        with pytest.raises(NotFittedError):
            step.transform(X)
    else:
        assert len(step.transform(X[:2])) == 2


@pytest.mark.parametrize(
    "check",
    [
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "estimator_repr",
        "estimator_cloneable",
        "do_not_raise_errors_in_init_or_set_params",
        "valid_tag_types",
        "mixin_order",
    ],
)
def test_the_parameter_checks_of_scikit_learn(case, check):
    getattr(estimator_checks, f"check_{check}")(type(case[0]).__name__, case[0])


class Reshaped(TransformerMixin, BaseEstimator):
    """Makes each row of a table into a sample, so that scikit-learn's other checks can run.

    It checks nothing itself: a NaN, an empty table or a missing fit is left for the step to refuse.
    """

    def __init__(self, step, kind):
        self.step = step
        self.kind = kind

    def fit(self, X, y=None):
        step = clone(self.step)
        # A stateless step reads its samples only when it transforms them.
        step.fit_transform(self._samples(X), None if y is None else np.asarray(y, float) > 0)
        self.step_ = step
        return self

    def transform(self, X):
        samples = self._samples(X)
        return np.reshape(getattr(self, "step_", self.step).transform(samples), (len(samples), -1))

    def _samples(self, X):
        phases = np.asarray(X, np.float32)[:, :1, None, None]
        with np.errstate(invalid="ignore"):
            waves = np.sin(np.arange(512).reshape(2, 16, 16) / 9 + phases)
        return np.moveaxis(waves, 1, -1)[:, None] if self.kind == "flows" else 0.5 + 0.4 * waves

    def __sklearn_tags__(self):
        tags = get_tags(self.step)
        tags.input_tags.two_d_array = True
        return tags


# These are about a table's columns and storage, which never reach the step.
TABLE_CHECKS = {
    "check_array_api_input",
    "check_complex_data",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_estimator_sparse_tag",
    "check_estimators_empty_data_messages",
    "check_fit1d",
    "check_fit2d_predict1d",
    "check_n_features_in",
    "check_n_features_in_after_fitting",
}


@pytest.fixture(params=STEPS, ids=lambda case: repr(case[0]))
def reshaped(request):
    step, kind = request.param
    return Reshaped(clone(step).set_params(detector=None) if kind == "clips" else step, kind)


def test_the_sample_checks_of_scikit_learn(reshaped):
    left_out = set(TABLE_CHECKS)
    if get_tags(reshaped).requires_fit:
        # It ends by dropping a column. The test of rows above compares what it does before that.
        left_out.add("check_transformer_general")
    checks = [check for _, check in estimator_checks.estimator_checks_generator(reshaped)]
    checks = [check for check in checks if check.func.__name__ not in left_out]
    assert len(checks) > 30
    for check in checks:
        check(reshaped)


def test_no_samples_are_refused(reshaped):
    with pytest.raises(InputError, match="no samples"):
        reshaped.fit(np.empty((0, 3)), [])
