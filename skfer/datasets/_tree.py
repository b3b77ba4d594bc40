"""Listing a dataset's files, and what is collected from them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from natsort import natsorted

from skfer._files import StrPath
from skfer.exceptions import InputError
from skfer.io._frames import IMAGE_SUFFIXES, existing

MAX_FILES = 2_000_000
VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()  # noqa: SIM905
)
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


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
