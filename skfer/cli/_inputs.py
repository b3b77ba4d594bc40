"""From command-line arguments to samples and their crops."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from skfer.cli._console import say
from skfer.datasets import (
    NO_FACE,
    TABLE_SUFFIXES,
    drop_faceless,
    find_clips,
    load_manifest,
    unlabelled,
)
from skfer.exceptions import InputError
from skfer.faces import FaceCropper
from skfer.io import IMAGE_SUFFIXES, is_named_neutral, list_frames

_FILE_COLUMNS = ["path", "neutral", "apex", "landmarks"]


def listed_clips(paths: list[Path], stills: bool | None) -> Bunch:
    """The samples that the arguments name, with whatever else their manifests say of them.

    `stills` is as in `find_clips`, and also applies to the pictures among the arguments.
    """
    pictures = [path for path in paths if _is_picture(path)]
    if stills or len(pictures) < 2:
        parts = [_listed(path, stills) for path in paths]
    elif pictures == paths and (len(pictures) == 2 or stills is False):
        frames = _neutral_first(*pictures) if len(pictures) == 2 else pictures
        _mention_stills(frames, "", stills)
        parts = [unlabelled([tuple(map(str, frames))])]
    else:
        raise InputError(
            f"The {len(pictures)} pictures may be separate photographs, or frames. To predict "
            "each by itself, give --stills. For one clip, name just its pictures and give --clips."
        )
    dataset = unlabelled([clip for part in parts for clip in part.data])
    tables = [part.frame.drop(columns=_FILE_COLUMNS, errors="ignore") for part in parts]
    dataset.frame = pd.concat(tables, ignore_index=True)
    dataset.skipped = pd.concat([part.skipped for part in parts], ignore_index=True)
    dataset.sources = [source for part in parts for source in part.sources]
    return dataset


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir()


def _neutral_first(first: Path, second: Path) -> list[Path]:
    """A shell expands `ann/*.jpg` by the alphabet, which can put the expression first."""
    named = [is_named_neutral(first), is_named_neutral(second)]
    is_whole_folder = first.is_file() and list_frames(first.parent) == [second, first]
    if named == [False, True] or (is_whole_folder and not named[0] and first.name < second.name):
        say(f"Taking {second} for the neutral face, by its name.")
        return [second, first]
    return [first, second]


def _listed(path: Path, stills: bool | None) -> Bunch:
    if not path.is_dir():
        is_table = path.suffix.lower() in TABLE_SUFFIXES
        return load_manifest(path, require_labels=False) if is_table else unlabelled([str(path)])
    dataset = find_clips(path, stills=stills)
    if dataset.target is None and not dataset.sources:  # No dataset says that they are frames.
        for folder in filter(Path.is_dir, map(Path, dataset.data)):
            _mention_stills(list_frames(folder), f" in {folder}", stills)
    return dataset


def _mention_stills(frames: list[Path], place: str, stills: bool | None) -> None:
    """Even well-numbered pictures may be photographs, unless they start on a neutral one."""
    if stills is None and len(frames) > 1 and not is_named_neutral(frames[0]):
        say(
            f"Reading the {len(frames)} pictures{place} as one clip. "
            "For separate photographs, give --stills."
        )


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


def cropper_params(
    detector: str | None, frames: str | None = None, face: int | None = None
) -> dict[str, Any]:
    """Those parameters of `FaceCropper` that were given, so that the others keep their defaults."""
    params: dict[str, Any] = {} if face is None else {"face": face}
    if detector:
        params["detector"] = None if detector.lower() == "none" else detector
    if frames:
        params["frames"] = frames_param(frames)
    return params


def frames_param(frames: str) -> str | int:
    return int(frames) if frames.isdecimal() else frames


def cache_setting(folder: Path | None) -> str:
    return str(folder.absolute()) if folder else "memory"
