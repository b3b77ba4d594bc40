"""Listing a dataset's files, and what is collected from them."""

import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from natsort import natsorted

from skfer._files import EXPORT, StrPath, is_sealed
from skfer.exceptions import InputError
from skfer.io import IMAGE_SUFFIXES, existing

MAX_FILES = 2_000_000
VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()  # noqa: SIM905
)
MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES
IMAGE, VIDEO = (
    f"(?:{'|'.join(map(re.escape, sorted(suffixes)))})"
    for suffixes in (IMAGE_SUFFIXES, VIDEO_SUFFIXES)
)


class Tree:
    """The files under a folder in numeric order, without hidden ones."""

    def __init__(self, root: StrPath) -> None:
        self.root = Path(os.path.abspath(existing(root)))  # noqa: PTH100 (links keep their names)
        if not self.root.is_dir():
            raise InputError(f"{root} is not a folder. Unpack the dataset, and name its folder.")
        files, seen = [], set()
        for folder, subfolders, names in os.walk(self.root, followlinks=True):
            is_new = (real := os.path.realpath(folder)) not in seen
            seen.add(real)
            subfolders[:] = sorted(name for name in subfolders if is_new and _is_visible(name))
            prefix = Path(folder).as_posix().rstrip("/")
            files += [f"{prefix}/{name}" for name in names if is_new and _is_visible(name)]
            if len(files) > MAX_FILES:
                raise InputError(
                    f"{root} holds over {MAX_FILES:,} files. Name the dataset's own folder."
                )
        self._files = files
        self.sources: list[str] = []  # The files that labels were read from.

    @cached_property
    def videos(self) -> list[PurePosixPath]:
        return [PurePosixPath(path) for path, _ in self.matches("[^/]+" + VIDEO)]

    @cached_property
    def pictures(self) -> dict[PurePosixPath, list[PurePosixPath]]:
        """Each folder's images, without the figures that skfer has put there."""
        folders: dict[PurePosixPath, list[PurePosixPath]] = {}
        for path in (PurePosixPath(path) for path, _ in self.matches("[^/]+" + IMAGE)):
            if not is_sealed(path):
                folders.setdefault(path.parent, []).append(path)
        return folders

    @cached_property
    def clips(self) -> list[PurePosixPath]:
        """The videos and the folders of frames. Pictures that lie among clips are not frames."""
        found = self.videos + list(self.pictures)
        holders = {parent for clip in found for parent in clip.parents}
        return sorted((clip for clip in found if clip not in holders), key=lambda clip: clip.parent)

    @cached_property
    def unpacked(self) -> set[PurePosixPath]:
        """The folders that would hold the frames of a video beside them."""
        return {video.with_suffix("") for video in self.videos}

    def entry(self, clip: PurePosixPath) -> "Entry":
        entry = Entry([str(clip)], {})
        if len(self.pictures.get(clip, ())) == 1:
            entry.reject("it has only one frame")
        if clip in self.unpacked:
            entry.reject("a video of the same name lies beside it")
        if clip in self._exports and len(self._exports) < len(self.clips):
            entry.reject("it is an export of `skfer flow`, among other clips")
        return entry

    @cached_property
    def _exports(self) -> set[PurePosixPath]:
        return {folder for folder, files in self.pictures.items() if is_sealed(files[0], EXPORT)}

    def without_thumbnails(self, folder: PurePosixPath) -> list[PurePosixPath]:
        """A folder's pictures, but for those named after a video in it or beside it."""
        return [
            picture
            for picture in self.pictures.get(folder, ())
            if not any(
                is_named_after(picture, self._video_names.get(place, ()))
                for place in (folder, folder.parent)
            )
        ]

    @cached_property
    def _video_names(self) -> dict[PurePosixPath, set[str]]:
        names: dict[PurePosixPath, set[str]] = {}
        for video in self.videos:
            names.setdefault(video.parent, set()).add(video.stem.lower())
        return names

    def matches(self, pattern: str) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield each file whose path ends in `pattern`, in any case, with its fields in lower case.

        The pattern may reach above the root, so a folder more or less makes no difference.
        """
        search = re.compile(f"/{pattern}$", re.IGNORECASE).search
        found = [(path, match) for path in self._files if (match := search(path))]
        for path, match in natsorted(found, key=lambda item: item[0].lower()):
            yield path, {name: (text or "").lower() for name, text in match.groupdict().items()}


@dataclass
class Entry:
    """A clip that a layout has found. With a `problem`, it is reported and left out."""

    files: list[str]
    fields: dict[str, str]
    problem: str = ""
    numbers: list[int] = field(default_factory=list)
    landmarks: str | None = None
    no_label: str = ""  # Why it has none, which is a problem only if labels are the target.

    @property
    def clip(self) -> Any:
        return (
            self.files
            if self.numbers
            else self.files[0]
            if len(self.files) == 1
            else tuple(self.files)
        )

    def reject(self, problem: str) -> None:
        self.problem = self.problem or problem

    def keep_frames(self, first: int, last: int) -> None:
        kept = [place for place, number in enumerate(self.numbers) if first <= number <= last]
        if len(kept) < 2:
            self.reject("it has fewer than two frames from onset to apex")
        else:
            self.files = [self.files[place] for place in kept]
            self.numbers = [self.numbers[place] for place in kept]


def is_named_after(file: PurePosixPath, names: Container[str]) -> bool:
    """Whether a file is called as `a.jpg`, `a.mp4.jpg`, `a_small.jpg` or `thumb-a.jpg` for "a"."""
    stem = file.stem.lower()
    gaps = [gap.start() for gap in re.finditer(r"[\W_]", stem)]
    parts = [stem, *(stem[:gap] for gap in gaps), *(stem[gap + 1 :] for gap in gaps)]
    return any(part in names for part in parts)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
