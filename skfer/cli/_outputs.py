"""The one rule for what a command may write, checked before the work and not after it.

An output replaces only what skfer wrote, unless `--overwrite` is given. It never replaces an input,
and no picture or video is put among a clip's frames.
"""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skfer._files import StrPath, is_sealed
from skfer.exceptions import SkferError

if TYPE_CHECKING:
    from sklearn.utils import Bunch

TABLES = ".csv", ".json"
FIGURES = ".png", ".pdf", ".svg"


class Outputs:
    """A command's outputs and inputs. Adding either checks it against the others."""

    def __init__(self, overwrite: bool, *inputs: StrPath | None) -> None:
        self.overwrite = overwrite
        self._inputs = [Path(path) for path in inputs if path]
        self._frame_folders: set[Path] = set()
        self._files: dict[str, Path] = {}
        self._picture_folders: list[Path] = []

    def add(self, path: Path | None, suffixes: tuple[str, ...] = TABLES) -> None:
        if path is not None:
            self.add_each([(path, suffixes)])

    def add_each(self, files: list[tuple[Path, tuple[str, ...]]]) -> None:
        """Take many paths at once, each with the suffixes that it may have."""
        for path, suffixes in files:
            if path.suffix.lower() not in suffixes:
                raise SkferError(f"The output {path} must end in {' or '.join(suffixes)}.")
        self.add_files([path for path, _ in files])

    def add_model(self, path: Path) -> None:
        """A model may have any suffix, and its content shows whether it is skfer's."""
        self.add_files([path], are_ours=_is_skfer_model(path))

    def add_files(self, paths: list[Path], are_ours: bool = False) -> None:
        from skfer.datasets import MEDIA_SUFFIXES

        self._refuse_inputs(paths, self._inputs)
        for path in paths:
            if path.is_dir():
                raise SkferError(f"The output {path} is a folder. Name a file.")
            if self._files.setdefault(os.path.realpath(path), path) is not path:
                raise SkferError(f"Two outputs name the same file, {path}. Choose two names.")
        for folder in {path.parent for path in paths}:
            _check_folder(folder)
        self._picture_folders += {
            path.parent for path in paths if path.suffix.lower() in MEDIA_SUFFIXES
        }
        self._refuse_frame_folders()
        for path in paths:
            if not (are_ours or self.overwrite or _is_expendable(path)):
                raise SkferError(
                    f"{path} exists, and skfer did not write it, or it has changed since. "
                    "Choose another name, or give --overwrite."
                )

    def add_pictures_folder(self, folder: Path) -> None:
        _check_folder(folder)
        self._picture_folders.append(folder)
        self._refuse_frame_folders()

    def spare(self, dataset: "Bunch") -> None:
        """Add a dataset's files to the inputs, with those of the clips that it left out."""
        self.spare_clips(dataset.data, [*dataset.sources, *dataset.skipped["clip"]])

    def spare_clips(self, clips: Iterable[Any], other_files: Iterable[StrPath] = ()) -> None:
        from skfer.io import Clip

        named = list(map(Path, other_files))
        for clip in map(Clip, clips):
            paths = clip.source if isinstance(clip.source, list | tuple) else [clip.source]
            named += [Path(path) for path in (*paths, clip.landmarks) if path]
            if len(paths) > 2:  # A pair of photographs does not make its folder a clip.
                self._frame_folders.add(Path(paths[0]).parent)
        self._frame_folders |= {path for path in named if os.path.isdir(path)}  # noqa: PTH112
        self._inputs += named
        self._refuse_inputs(self._files.values(), named)
        self._refuse_frame_folders()

    def _refuse_inputs(self, outputs: Iterable[Path], inputs: list[Path]) -> None:
        if taken := _by_identity(outputs):
            for identity in taken.keys() & _by_identity([*inputs, *self._frames()]).keys():
                raise SkferError(
                    f"The output {taken[identity]} is also an input. Choose another name."
                )

    def _refuse_frame_folders(self) -> None:
        if taken := _by_identity(self._picture_folders):
            for identity in taken.keys() & _by_identity(self._frame_folders).keys():
                raise SkferError(
                    f"An output would join the frames in {taken[identity]}. Name another folder."
                )

    def _frames(self) -> Iterator[Path]:
        from skfer.io import list_frames

        for folder in filter(Path.is_dir, self._frame_folders):
            yield from list_frames(folder)


def _by_identity(paths: Iterable[Path]) -> dict[tuple[int, int], Path]:
    """Those that exist, under a key that is the same through any link or spelling."""
    found = {}
    for path in paths:
        try:
            status = os.stat(os.path.realpath(path))  # noqa: PTH116 (also "missing/../photo.png")
        except (OSError, ValueError):
            continue
        found[status.st_dev, status.st_ino] = path
    return found


def _is_expendable(path: Path) -> bool:
    path = Path(os.path.realpath(path))
    return not path.exists() or (path.is_file() and not path.stat().st_size) or is_sealed(path)


def _check_folder(folder: Path) -> None:
    nearest = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    if not nearest.is_dir():
        raise SkferError(f"{nearest} is a file, so nothing can be written in it. Name a folder.")
    if not os.access(nearest, os.W_OK):
        raise SkferError(f"The folder {nearest} cannot be written to. Name another.")


def _is_skfer_model(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return "skfer" in json.loads(archive.read("schema.json"))["content"]
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
        return False
