"""The studies that repeat the two papers. Nothing else knows of a paper's datasets or figures."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from skfer._labels import BASIC_EXPRESSIONS
from skfer._params import check_choice
from skfer.evaluation.comparison._study import Published, Study
from skfer.exceptions import SkferError
from skfer.faces import FaceCropper
from skfer.features import DynHOG, FlowTemplateCorrelator, StaticHOG
from skfer.flow import Brox, estimate_flow, flow_methods

_ANTHWAL = "Anthwal and Ganotra (2020), doi:10.18280/ria.340508"
_PAPER_A = Study(
    flows={
        "brox": Brox("accurate", penalty="joint", epsilon=1e-3, sigma=0.8, eta=0.75).set_params(
            warps=5, finest_warps=5, sweeps=20, omega=1.8, median=1
        )
    },
    descriptors={
        "u": "u",
        "v": "v",
        "flowcorr": FlowTemplateCorrelator(decorrelate=False),
        "hog": StaticHOG(row_length=None),
        "dynhog": DynHOG("signed", row_length=None),
    },
    classifiers=("plain-svm",),
    cropper=FaceCropper(size=256, detector="viola-jones", align=False, stabilize=False),
    whole_frames=("KDEF-dyn",),
    protocol="halves",
    as_published=True,
    # The means of the recalls that its tables give for each class.
    published={
        "CK+": Published(
            _ANTHWAL,
            clips=327,
            classes=7,
            recalls={"u": 0.831, "v": 0.941, "flowcorr": 0.980, "hog": 0.928, "dynhog": 0.968},
        ),
        "KDEF-dyn": Published(
            _ANTHWAL,
            clips=240,
            classes=6,
            recalls={"u": 0.614, "v": 0.782, "flowcorr": 0.731, "hog": 0.801, "dynhog": 0.860},
        ),
    },
)
_PAPER_B = Study(
    flows=("farneback", "tvl1", "flowfields", "gma", "ncup", "ldof", "epicflow", "pwcnet", "raft"),
    descriptors=("polar", "hof", "hoof", "lmp"),
    classifiers=("plain-svm", "cnn", "rnn"),
    frames=("apex", 10),
    cropper=FaceCropper(size=128, detector="landmarks", stabilize=False, normalize=True),
    flow_size=50,
    metric="auc",
    labels=BASIC_EXPRESSIONS,
    min_frames=10,
    as_published=True,
)
_PRESETS = {None: Study(), "paper-a": _PAPER_A, "paper-b": _PAPER_B}


def make_study(preset: str | None = None, **settings: Any) -> Study:
    """Return the study "paper-a" or "paper-b", or the default, with some settings changed."""
    check_choice("preset", preset, tuple(_PRESETS))
    study = deepcopy(_PRESETS[preset])
    if preset == "paper-b":
        study = _as_installed(study, settings)
    return replace(study, **settings)


def _as_installed(study: Study, settings: Mapping[str, Any]) -> Study:
    """As much of a study as the installed plugins and extras allow; the notes say what is not."""
    notes, flows = [], list(settings.get("flows", ()))
    blank = np.zeros((128, 128), np.uint8)
    for name in () if flows else study.flows:
        try:
            if name not in flow_methods():
                raise SkferError("its plugin is not installed")
            estimate_flow(blank, blank, name)
            flows.append(name)
        except (SkferError, ImportError) as error:
            notes.append(f"The flow {name} was left out: {str(error).rstrip('.')}.")
    if find_spec("torch") is None:
        notes.append("The CNN, the RNN and augmentation were left out: PyTorch is not installed.")
        study = replace(study, classifiers=("plain-svm",))
    elif len(flows) > 1 and "cnn" in settings.get("classifiers", study.classifiers):
        study = replace(study, augment=flows[:5])
    return replace(study, flows=flows, notes=notes)
