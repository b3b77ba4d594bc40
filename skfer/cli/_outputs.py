"""Refusing a bad output path before the work, not after it."""

import os
import zipfile
from collections.abc import Iterable
from pathlib import Path

from skfer.exceptions import SkferError

TABLES = ".csv", ".json"
FIGURES = ".png", ".pdf", ".svg"


def check_output(
    path: Path | None, inputs: Iterable[Path], suffixes: tuple[str, ...] = TABLES
) -> None:
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise SkferError(f"The output {path} must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise SkferError(f"The output {path} is a folder. Name a file.")
    if _is_among(path, inputs):
        raise SkferError(f"The output {path} is also an input. Choose another name.")
    if _may_be_manifest(path):
        raise SkferError(
            f"The output {path} would replace what may be a manifest. Choose another name."
        )
    check_folder(path.parent)


def check_folder(folder: Path) -> None:
    nearest = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    if not nearest.is_dir():
        raise SkferError(f"{nearest} is a file, so nothing can be written in it. Name a folder.")
    if not os.access(nearest, os.W_OK):
        raise SkferError(f"The folder {nearest} cannot be written to. Name another.")


def check_pictures_folder(folder: Path, clips: Iterable[Path]) -> None:
    check_folder(folder)
    if _is_among(folder, clips):
        raise SkferError(f"A picture would join the frames in {folder}. Name another folder.")


def check_figure_folder(figure: Path | None, clips: Iterable[Path]) -> None:
    """Of the formats of a figure, only PNG would be read as a frame."""
    if figure and figure.suffix.lower() == ".png":
        check_pictures_folder(figure.parent, clips)


def check_model_output(path: Path, inputs: Iterable[Path]) -> None:
    """A model may have any suffix, so a slip could name a clip."""
    check_output(path, inputs, suffixes=())
    if path.is_file() and path.stat().st_size and not _is_model(path):
        raise SkferError(f"{path} exists and is not a model. Choose another name, or delete it.")


def _may_be_manifest(path: Path) -> bool:
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    from skfer.datasets._manifest import may_be_manifest

    return may_be_manifest(path)


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "schema.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)
