"""Telling a folder of separate photographs from the frames of a clip, by the files alone.

The faces cannot tell: a strong expression changes one as much as a change of person does.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

import numpy as np
from PIL import Image

from skfer._files import StrPath
from skfer.exceptions import InputError
from skfer.io import is_named_neutral, list_frames

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_KEY_FRAMES = 3  # Onset, apex and offset may lie any distance apart.
_JITTER, _DROPPED = 0.1, 0.2  # Shares of a step, and of the steps.
_HEADERS_READ = 5
# Successive frames compress alike, to about 1% of their bytes, and different faces to 3 to 8%.
# It takes several pictures for that to show.
_STEP_IN_BYTES, _ENOUGH_FOR_BYTES = 0.025, 10


class PhotographsError(InputError):
    """A folder's pictures may be separate photographs, or the frames of a clip."""


def doubts_about(folders: Iterable[StrPath]) -> list[str]:
    """A sentence for each folder whose pictures do not look like the frames of one clip."""
    doubts = []
    for folder in folders:
        pictures = list_frames(Path(folder))
        if len(pictures) > 2 and (sign := _sign_in_names(pictures) or _sign_in_sizes(pictures)):
            doubts.append(
                f"The {len(pictures)} pictures in {folder} may be separate photographs and not "
                f"the frames of one clip, since {sign}."
            )
    return doubts


def _sign_in_names(pictures: list[Path]) -> str | None:
    names = [picture.stem.lower() for picture in pictures[is_named_neutral(pictures[0]) :]]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    start = len(re.sub(r"\d+\.?\d*$", "", names[0][: len(list(shared))]))
    numbers = [found[0] for name in names if (found := _NUMBER.match(name, start))]
    if len(numbers) < len(names):
        return "their names are not one numbered series"
    return "their numbers jump" if len(numbers) > _KEY_FRAMES and _jump(numbers) else None


def _jump(numbers: list[str]) -> bool:
    """Whether the steps differ by more than rounding, a clock's jitter and dropped frames do."""
    decimals = max(len(number.partition(".")[2]) for number in numbers)
    steps = np.diff(np.rint(np.array(numbers, float) * 10.0**decimals))
    usual = np.median(steps)
    is_odd = (abs(steps - usual) > max(1, _JITTER * usual)) | ((steps == 0) != (usual == 0))
    return bool(is_odd.sum() > max(1, _DROPPED * len(steps)))


def _sign_in_sizes(pictures: list[Path]) -> str | None:
    spread = pictures[:: -(-len(pictures) // _HEADERS_READ)]
    if len(set(filter(None, map(_size_in_pixels, spread)))) > 1:
        return "they differ in width or height"
    steps = np.abs(np.diff(np.log1p([picture.stat().st_size for picture in pictures])))
    if len(pictures) >= _ENOUGH_FOR_BYTES and np.median(steps) > _STEP_IN_BYTES:
        return "the files' sizes jump from each to the next"
    return None


def _size_in_pixels(picture: Path) -> tuple[int, int] | None:
    try:
        with Image.open(picture) as image:
            return image.size
    except Exception:  # Reading it as a frame says what is wrong with it.
        return None
