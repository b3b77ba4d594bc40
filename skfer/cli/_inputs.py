"""From command-line arguments to datasets and pipelines."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from skfer.cli._console import say
from skfer.cli._outputs import Outputs
from skfer.datasets import TABLE_SUFFIXES, drop_faceless, find_clips, load_dataset, load_manifest
from skfer.datasets._bunch import NO_FACE, suit_cropper, unlabelled
from skfer.exceptions import InputError
from skfer.faces import FaceCropper
from skfer.flow._registry import resolve_method
from skfer.io._clips import _NEUTRAL_NAME, list_frames
from skfer.io._frames import IMAGE_SUFFIXES
from skfer.models import make_expression_pipeline

_FILE_COLUMNS = ["path", "neutral", "apex", "landmarks"]


def labelled_clips(
    path: Path,
    layout: str | None,
    subject: str | None,
    cropper: FaceCropper,
    skip_no_face: bool,
    outputs: Outputs,
) -> Bunch:
    """Load a dataset, and switch off the cropper's detection if its frames are cropped already."""
    dataset = load_dataset(path, layout, subject=subject)
    outputs.spare(dataset)
    suit_cropper(cropper, dataset)
    return usable(dataset, cropper, skip_no_face)


def listed_clips(paths: list[Path]) -> Bunch:
    """The clips that the arguments name, with whatever else their manifests say of them."""
    are_images = [path.suffix.lower() in IMAGE_SUFFIXES for path in paths]
    if are_images == [True, True]:
        parts = [unlabelled([tuple(map(str, _neutral_first(*paths)))])]
    elif any(are_images):
        raise InputError(
            "Images make a clip only as a pair: the neutral face, then the expression. "
            "Put more frames in a folder, or more pairs in a manifest."
        )
    else:
        parts = [_listed(path) for path in paths]
    dataset = unlabelled([clip for part in parts for clip in part.data])
    tables = [part.frame.drop(columns=_FILE_COLUMNS, errors="ignore") for part in parts]
    dataset.frame = pd.concat(tables, ignore_index=True)
    dataset.skipped = pd.concat([part.skipped for part in parts], ignore_index=True)
    dataset.sources = [source for part in parts for source in part.sources]
    return dataset


def _neutral_first(first: Path, second: Path) -> tuple[Path, Path]:
    """A shell expands `ann/*.jpg` by the alphabet, which can put the expression first."""
    named = [bool(_NEUTRAL_NAME.search(path.stem)) for path in (first, second)]
    is_whole_folder = first.is_file() and list_frames(first.parent) == [second, first]
    if named == [False, True] or (is_whole_folder and not named[0] and first.name < second.name):
        say(f"Taking {second} for the neutral face, by its name.")
        return second, first
    return first, second


def _listed(path: Path) -> Bunch:
    if path.is_dir():
        return find_clips(path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return load_manifest(path, require_labels=False)
    return unlabelled([str(path)])


def usable(dataset: Bunch, cropper: FaceCropper, skip_no_face: bool) -> Bunch:
    """Drop the clips without a face if asked to, and list all that were left out."""
    if skip_no_face:
        dataset = drop_faceless(dataset, cropper)
    report_skipped(dataset)
    if not len(dataset.data):
        raise InputError("No clip is left to work on.")
    return dataset


def report_skipped(dataset: Bunch) -> None:
    """Name every clip without a face, and the first few that a loader left out for each reason."""
    for reason, rows in dataset.skipped.groupby("reason", sort=False):
        shown = rows["clip"] if reason == NO_FACE else rows["clip"].head(3)
        for clip in shown:
            say(f"Skipped {clip}: {reason}.")
        if len(rows) > len(shown):
            say(f"Skipped {len(rows) - len(shown)} more for that reason.")


def cropper_params(detector: str | None, frames: str = "apex") -> dict[str, Any]:
    detector = detector or "viola-jones"
    return {
        "detector": None if detector.lower() == "none" else detector,
        "frames": frames_param(frames),
    }


def frames_param(frames: str) -> str | int:
    return int(frames) if frames.isdecimal() else frames


def cache_setting(folder: Path | None) -> str:
    return str(folder.absolute()) if folder else "memory"


def build_pipeline(
    recipe: str, flow: str, detector: str | None, frames: str, jobs: int, cache: Path | None
) -> Pipeline:
    resolve_method(flow)
    model = make_expression_pipeline(
        str(recipe), flow=flow, n_jobs=jobs, cache=cache_setting(cache)
    )
    model["crop"].set_params(**cropper_params(detector, frames)).fit(None)
    return model
