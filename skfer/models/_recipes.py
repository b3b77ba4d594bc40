"""Ready-made pipelines."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from skfer._params import check_choice
from skfer.faces import FaceCropper
from skfer.features import HOF, DynHOG, FlowTemplateCorrelator, OpticalStrain, SoftHOG
from skfer.flow import OpticalFlow
from skfer.models._gate import MovementGate
from skfer.models._lda import ShrinkageLDA
from skfer.models._one_vs_one import LinearOneVsOne

RECIPES = ("fusion", "flowcorr", "dynhog")
CLASSIFIERS = ("svm", "lda")


def make_expression_pipeline(
    recipe: str = "fusion",
    *,
    detector: Any = "viola-jones",
    classifier: Any = "svm",
    flow: Any = "brox",
    n_jobs: int | None = None,
    cache: Any = "memory",
) -> Pipeline:
    """Return an ordinary `Pipeline` from clips to expression labels.

    Parameters
    ----------
    recipe : {"fusion", "flowcorr", "dynhog"}
        "fusion" joins flow directions, signed strain and two soft HOG blocks. The others are
        Anthwal and Ganotra's two descriptors.
    detector : str, path, function or None
        Passed to `FaceCropper`.
    classifier : {"svm", "lda"} or estimator
        One-versus-one `LinearSVC`, or `ShrinkageLDA`, which gives probabilities and stays small
        with many classes. The last step takes that name, or "classifier" for a copy of yours.
    flow : str or method object
        Passed to `OpticalFlow`; "dynhog" has none.
    n_jobs, cache
        Passed to `FaceCropper` and `OpticalFlow`.

    Examples
    --------
    >>> list(make_expression_pipeline("flowcorr").named_steps)
    ['crop', 'gate', 'flow', 'features', 'svm']
    """
    check_choice("recipe", recipe, RECIPES)
    size = 128 if recipe == "fusion" else 256
    crop = FaceCropper(size=size, detector=detector, n_jobs=n_jobs, cache=cache)
    optical_flow = OpticalFlow(flow, n_jobs=n_jobs, cache=cache)
    middle = {
        "fusion": [("features", _fusion(optical_flow)), ("center", StandardScaler(with_std=False))],
        "flowcorr": [("flow", optical_flow), ("features", FlowTemplateCorrelator())],
        "dynhog": [("features", DynHOG())],
    }[recipe]
    return Pipeline([("crop", crop), ("gate", MovementGate()), *middle, _last_step(classifier)])


def _last_step(classifier: Any) -> tuple[str, Any]:
    if hasattr(classifier, "fit"):
        return "classifier", clone(classifier)
    check_choice("classifier, unless it is an estimator,", classifier, CLASSIFIERS)
    svm = LinearSVC(C=1.0, class_weight="balanced", max_iter=10_000, random_state=0)
    return classifier, {"svm": LinearOneVsOne(svm), "lda": ShrinkageLDA()}[classifier]


def fusion_blocks(n_jobs: int | None = None) -> tuple[FeatureUnion, SoftHOG]:
    """The weighted descriptors of the recommended pipeline: those of flows, and those of faces."""
    smooth: dict[str, Any] = {
        "grid": 16,
        "soft": True,
        "normalize": True,
        "fold": "auto",
        "n_jobs": n_jobs,
    }
    flow_blocks = FeatureUnion(
        [("directions", HOF(bins=8, **smooth)), ("strain", OpticalStrain(signed=True, **smooth))],
        transformer_weights={"directions": 1.0, "strain": 1.7},
    )
    return flow_blocks, SoftHOG(change=0.85, apex=2.7, fold="auto", n_jobs=n_jobs)


def _fusion(optical_flow: OpticalFlow) -> FeatureUnion:
    flow_blocks, face_blocks = fusion_blocks(optical_flow.n_jobs)
    motion = Pipeline([("flow", optical_flow), ("blocks", flow_blocks)])
    return FeatureUnion([("motion", motion), ("appearance", face_blocks)])
