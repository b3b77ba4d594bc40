"""FlowCorr: a flow described by its correlation with each class's mean flows."""

from itertools import combinations
from typing import Any, ClassVar, Self

import cv2
import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from skfer._base import Step
from skfer._params import check_choice, check_integer
from skfer._targets import class_members
from skfer.exceptions import SkferError
from skfer.features._descriptor import describe_each, feature_names, numbered
from skfer.features._raw_flow import total_flow
from skfer.io import as_flows, check_same_size

MEASURES = ("angular_error", "endpoint_error", "correlation_u", "correlation_v")
# Both serve only `LinearSVC`'s convergence, which a test checks on generated faces.
_FEW_SAMPLES = 18
_DAMPED_FROM = 1.5  # Directions with less variance than this keep about their share.


class FlowTemplateCorrelator(Step):
    """Compare each flow with templates of each class (Anthwal and Ganotra, 2020).

    A template is the mean flow of a few training subjects. Each gives four features: the mean
    angular error in degrees, the mean endpoint error, and the correlations of u and of v. Where
    `y` holds action units, each unit counts as a class; where it holds fractions, each third does.

    Parameters
    ----------
    n_templates : int
        Templates a class, made from different subjects.
    template_size : int
        Subjects a template. A small class shares out the subjects that it has, and repeats a
        template if it has fewer subjects than templates.
    standardize : bool
        Scale each feature to mean 0 and variance 1 over the training samples.
    decorrelate : bool or "auto"
        While standardising, also damp the few directions that all the features share. "auto" does
        so only at the class sizes where `LinearSVC` would otherwise not converge: where two classes
        together have over 18 samples, but fewer than there are features.
    random_state : int, RandomState or None
        Chooses the subjects.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    templates_ : ndarray of shape (n_classes, n_templates, H, W, 2)

    References
    ----------
    Anthwal and Ganotra (2020). "Dynamic Features Based on Flow-Correlation and HOG for Recognition
    of Discrete Facial Expressions". doi:10.18280/ria.340508.

    Examples
    --------
    >>> flows = np.random.default_rng(0).normal(size=(6, 1, 16, 16, 2))
    >>> FlowTemplateCorrelator().fit_transform(flows, list("aabbcc")).shape
    (6, 24)
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        n_templates: int = 2,
        template_size: int = 5,
        *,
        standardize: bool = True,
        decorrelate: bool | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_templates = n_templates
        self.template_size = template_size
        self.standardize = standardize
        self.decorrelate = decorrelate
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the templates. Without `groups`, each clip counts as a subject of its own."""
        self.fit_transform(X, y, groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Fit, and return the training samples' features."""
        check_integer("n_templates", self.n_templates, 1, 1000)
        check_choice("decorrelate", self.decorrelate, (True, False, "auto"))
        check_integer("template_size", self.template_size, 1)
        flows = as_flows(X, type(self).__name__)
        check_same_size(flows, type(self).__name__)
        if y is None:
            raise SkferError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        subjects = np.arange(len(flows)) if groups is None else column_or_1d(groups)
        check_consistent_length(flows, y, subjects)

        random = check_random_state(self.random_state)
        if not (members := class_members(y)):
            raise SkferError("No sample has an action unit, so there is no template. Add some.")
        self.classes_ = np.array(list(members))
        self.templates_ = np.array(
            [self._templates(flows, subjects, in_class, random) for in_class in members.values()]
        )
        scores = self._compare(flows)
        self.mean_, self.scaling_ = self._standardization(
            scores.astype(float), [in_class.sum() for in_class in members.values()]
        )
        return self._scaled(scores)

    def transform(self, X: Any) -> np.ndarray:
        """Return the float32 features `(n, 4 * n_classes * n_templates)`."""
        check_is_fitted(self)
        flows = as_flows(X, type(self).__name__)
        check_same_size(flows, type(self).__name__, self.templates_.shape[2:4])
        return self._scaled(self._compare(flows))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each feature by its class, template and measure."""
        check_is_fitted(self)
        templates = numbered("template", self.templates_.shape[1])
        return feature_names(["flowcorr"], map(str, self.classes_), templates, MEASURES)

    def _templates(
        self,
        flows: list[np.ndarray],
        subjects: np.ndarray,
        in_class: np.ndarray,
        random: np.random.RandomState,
    ) -> list[np.ndarray]:
        def mean_flow(subject: Any) -> np.ndarray:
            clips = np.flatnonzero(in_class & (subjects == subject))
            return np.mean([total_flow(flows[index]) for index in clips], axis=0)

        chosen = random.permutation(np.unique(subjects[in_class]))
        chosen = chosen[: self.n_templates * self.template_size]
        teams = np.array_split(
            np.resize(chosen, max(len(chosen), self.n_templates)), self.n_templates
        )
        return [np.mean([mean_flow(subject) for subject in team], axis=0) for team in teams]

    def _standardization(
        self, scores: np.ndarray, sizes: list[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean to subtract, and the matrix to multiply by."""
        count = scores.shape[1]
        if not self.standardize:
            return np.zeros(count), np.eye(count)
        scaler = StandardScaler().fit(scores)
        centered, scaling = scores - scaler.mean_, np.diag(1 / scaler.scale_)
        pairs = map(sum, combinations(sizes, 2))
        is_slow = any(_FEW_SAMPLES < size < count for size in pairs)
        if is_slow if self.decorrelate == "auto" else self.decorrelate:
            standard = centered @ scaling
            variances, axes = np.linalg.eigh(standard.T @ standard / len(scores))
            scaling = scaling @ (axes / np.sqrt(variances + _DAMPED_FROM)) @ axes.T
            scaling /= StandardScaler().fit(centered @ scaling).scale_
        return scaler.mean_, scaling

    def _scaled(self, scores: np.ndarray) -> np.ndarray:
        # Row by row, so that a row does not depend on its batch even in the last bit.
        return np.array([(row - self.mean_) @ self.scaling_ for row in scores], np.float32)

    def _compare(self, flows: list[np.ndarray]) -> np.ndarray:
        from skfer.features._template_kernels import compare_flows

        templates = self.templates_.reshape(-1, *self.templates_.shape[2:])
        planar = np.ascontiguousarray(templates.transpose(0, 3, 1, 2), np.float32)
        return describe_each(
            lambda sample: compare_flows(np.stack(cv2.split(total_flow(sample))), planar), flows
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
