"""The pipeline and the labelled clips that `train` and `evaluate` work on."""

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


def model_and_clips(
    path: Path,
    outputs: Outputs,
    *,
    recipe: str,
    flow: str,
    classifier: str | None,
    crop: dict[str, Any],
    skip_no_face: bool,
    jobs: int,
    cache: Path | None,
    **reading: Any,
) -> tuple[Pipeline, Bunch]:
    """`crop` holds the cropper's parameters that the user gave; `reading` is for `load_dataset`."""
    resolve_method(flow)
    if recipe == "still" and "frames" in crop:
        raise SkferError(
            "The still recipe reads one frame: a photograph, or a clip's apex. Leave out --frames."
        )
    dataset = load_dataset(path, stills=recipe == "still", **reading)
    outputs.spare(dataset)
    if classifier and dataset.target_type == "numbers":
        raise SkferError(
            "The target holds numbers, which a regression learns. Leave out --classifier, or give "
            "--target-type classes."
        )
    model = make_expression_pipeline(
        str(recipe),
        classifier=str(classifier or "svm"),
        target_type=dataset.target_type,
        flow=flow,
        n_jobs=jobs,
        cache=cache_setting(cache),
    )
    suit_cropper(model["crop"], dataset)
    model["crop"].set_params(**crop).fit(None)
    return model, usable(dataset, model["crop"], skip_no_face)
