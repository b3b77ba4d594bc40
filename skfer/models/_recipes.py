"""Ready-made pipelines."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from skfer._params import check_choice
from skfer._targets import TARGET_TYPES
from skfer.faces import FaceCropper
from skfer.features import HOF, DynHOG, FlowTemplateCorrelator, OpticalStrain, SoftHOG
from skfer.flow import OpticalFlow
from skfer.models._gate import MovementGate
from skfer.models._lda import ShrinkageLDA
from skfer.models._one_vs_one import LinearOneVsOne
from skfer.models._per_unit import PerUnitClassifier
from skfer.models._union import SerialUnion

RECIPES = ("fusion", "flowcorr", "dynhog", "still")
CLASSIFIERS = ("svm", "lda")
# Lengths of the blocks, where the flow directions have 1. They were designed on CK+ and KDEF-dyn.
_STRAIN_WEIGHT, _CHANGE_WEIGHT, _APEX_WEIGHT = 1.7, 0.85, 2.7


def make_expression_pipeline(
    recipe: str = "fusion",
    *,
    detector: Any = "mesh",
    classifier: Any = "svm",
    target_type: str = "classes",
    flow: Any = "brox",
    n_jobs: int | None = None,
    cache: Any = "memory",
) -> Pipeline:
    """Return an ordinary `Pipeline` from clips to expression labels, action units or numbers.

    Parameters
    ----------
    recipe : {"fusion", "flowcorr", "dynhog", "still"}
        "fusion" joins flow directions, signed strain and two soft HOG blocks. The next two are
        Anthwal and Ganotra's descriptors. "still" reads one photograph, or a clip's apex, by its
        soft HOG; it knows neutral only as a class that it was trained on.
    detector : str, path, function or None
        Passed to `FaceCropper`.
    classifier : {"svm", "lda"} or estimator
        One-versus-one `LinearSVC`, or `ShrinkageLDA`, which gives probabilities and stays small
        with many classes. The last step takes that name, or "classifier" for a copy of yours.
    target_type : {"classes", "action_units", "numbers"}
        What `y` holds, as a dataset's `target_type` gives it. For action units, a classifier goes
        inside a `PerUnitClassifier`. For numbers, a last step "ridge", a `RidgeCV`, replaces "svm"
        and "lda".
    flow : str or method object
        Passed to `OpticalFlow`; "dynhog" and "still" have none.
    n_jobs, cache
        Passed to `FaceCropper` and `OpticalFlow`.

    Examples
    --------
    >>> list(make_expression_pipeline("flowcorr").named_steps)
    ['crop', 'gate', 'flow', 'features', 'svm']
    """
    check_choice("recipe", recipe, RECIPES)
    check_choice("target_type", target_type, TARGET_TYPES)
    size = 128 if recipe in ("fusion", "still") else 256
    frames = "still" if recipe == "still" else "apex"
    crop = FaceCropper(size=size, frames=frames, detector=detector, n_jobs=n_jobs, cache=cache)
    optical_flow = OpticalFlow(flow, n_jobs=n_jobs, cache=cache)
    gate, center = ("gate", MovementGate()), ("center", StandardScaler(with_std=False))
    look = SoftHOG(change=0, apex=_APEX_WEIGHT, fold="auto", n_jobs=n_jobs)
    middle = {
        "fusion": [gate, ("features", _fusion(optical_flow)), center],
        "flowcorr": [gate, ("flow", optical_flow), ("features", FlowTemplateCorrelator())],
        "dynhog": [gate, ("features", DynHOG())],
        "still": [("features", look), center],
    }[recipe]
    return Pipeline([("crop", crop), *middle, _last_step(classifier, target_type)])


def _last_step(classifier: Any, target_type: str) -> tuple[str, Any]:
    if hasattr(classifier, "fit"):
        name, estimator = "classifier", clone(classifier)
    else:
        check_choice("classifier, unless it is an estimator,", classifier, CLASSIFIERS)
        if target_type == "numbers":
            return "ridge", RidgeCV(np.logspace(-2, 4, 13).tolist())
        svm = LinearSVC(C=1.0, class_weight="balanced", max_iter=10_000, random_state=0)
        svm = svm if target_type == "action_units" else LinearOneVsOne(svm)
        name, estimator = classifier, {"svm": svm, "lda": ShrinkageLDA()}[classifier]
    is_per_unit = target_type == "action_units" and is_classifier(estimator)
    return name, PerUnitClassifier(estimator) if is_per_unit else estimator


def fusion_blocks(n_jobs: int | None = None) -> tuple[FeatureUnion, SoftHOG]:
    """The weighted descriptors of the recommended pipeline: those of flows, and those of faces."""
    smooth: dict[str, Any] = {
        "grid": 16,
        "soft": True,
        "normalize": True,
        "fold": "auto",
        "n_jobs": n_jobs,
    }
    flow_blocks = SerialUnion(
        [("directions", HOF(bins=8, **smooth)), ("strain", OpticalStrain(signed=True, **smooth))],
        transformer_weights={"directions": 1.0, "strain": _STRAIN_WEIGHT},
    )
    return flow_blocks, SoftHOG(
        change=_CHANGE_WEIGHT, apex=_APEX_WEIGHT, fold="auto", n_jobs=n_jobs
    )


def _fusion(optical_flow: OpticalFlow) -> FeatureUnion:
    flow_blocks, face_blocks = fusion_blocks(optical_flow.n_jobs)
    motion = Pipeline([("flow", optical_flow), ("blocks", flow_blocks)])
    return SerialUnion([("motion", motion), ("appearance", face_blocks)])
