"""The pipeline and the labelled clips that `train`, `evaluate` and `demo` work on."""

from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from skfer.cli._inputs import cache_setting, usable
from skfer.cli._outputs import Outputs
from skfer.datasets import load_dataset, suit_cropper
from skfer.exceptions import SkferError
from skfer.flow import resolve_method
from skfer.models import make_expression_pipeline


def build_pipeline(
    recipe: str,
    flow: str,
    classifier: str | None,
    crop: dict[str, Any],
    jobs: int,
    cache: Path | None,
) -> Pipeline:
    """`crop` holds the cropper's parameters that the user gave."""
    resolve_method(flow)
    if recipe == "still" and "frames" in crop:
        raise SkferError(
            "The still recipe reads one frame: a photograph, or a clip's apex. Leave out --frames."
        )
    model = make_expression_pipeline(
        str(recipe),
        classifier=str(classifier or "svm"),
        flow=flow,
        n_jobs=jobs,
        cache=cache_setting(cache),
    )
    model["crop"].set_params(**crop).fit(None)
    return model


def labelled_clips(
    path: Path,
    model: Pipeline,
    outputs: Outputs,
    *,
    skip_no_face: bool,
    keep_detector: bool,
    **reading: Any,
) -> Bunch:
    """Load what the model learns from. `reading` is for `load_dataset`."""
    dataset = load_dataset(path, stills=model["crop"].frames == "still", **reading)
    outputs.spare(dataset)
    if not keep_detector:
        suit_cropper(model["crop"], dataset)
    return usable(dataset, model["crop"], skip_no_face)
