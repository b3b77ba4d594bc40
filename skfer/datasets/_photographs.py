"""Telling a folder of separate photographs from the frames of a clip."""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from skfer._files import StrPath
from skfer._opencv import serial_opencv
from skfer.exceptions import InputError
from skfer.faces import (
    QUICK_SWEEPS,
    Face,
    Pyramid,
    correlation,
    normalize_contrast,
    search,
    square_pose,
    still_crop,
)
from skfer.io import is_named_neutral, list_frames, read_frame

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_KEY_FRAMES = 3  # Onset, apex and offset may lie any distance apart.
_JITTER, _DROPPED = 0.1, 0.2  # Shares of a step, and of the steps.
_HEADERS_READ = 5
_FACES_READ = 6
# Set on London photographs and 21 real videos. Strangers resemble each other by 0.58 and seldom by
# over 0.75, a face and its smile by 0.94, and successive frames by 0.99.
_SAME_FACE = 0.8
_NEW_FACES = 2  # One may be a cut, or a strong expression.
_UPPER_FACE, _HEAD = np.s_[4:44, 12:-12], square_pose(0.5, 0.5, 1.6)


class PhotographsError(InputError):
    """A folder's pictures may be separate photographs, or the frames of a clip."""


def doubts_about(folders: Iterable[StrPath]) -> list[str]:
    """A sentence for each folder whose pictures do not look like the frames of one clip."""
    doubts = []
    for folder in folders:
        pictures = list_frames(Path(folder))
        signs = (find(pictures) for find in (_sign_in_names, _sign_in_sizes, _sign_in_faces))
        if len(pictures) > 2 and (sign := next(filter(None, signs), None)):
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
    sizes = set(filter(None, map(_size_in_pixels, spread)))
    return "they differ in width or height" if len(sizes) > 1 else None


def _sign_in_faces(pictures: list[Path]) -> str | None:
    """In a few successive pictures, count the faces that are like none before them."""
    start = max(len(pictures) - _FACES_READ, 0) // 2
    with serial_opencv():
        looks = list(filter(None, map(_look, pictures[start : start + _FACES_READ])))
    new = sum(
        all(look.resemblance(earlier) < _SAME_FACE for earlier in looks[:place])
        for place, look in enumerate(looks[1:], 1)
    )
    return "they seem to show different people" if new >= _NEW_FACES else None


class _Look:
    """A face's upper half and its head's outline, which expressions change least."""

    def __init__(self, pyramid: Pyramid, face: Face) -> None:
        self._pyramid, self.pose = pyramid, face.pose
        self.upper = normalize_contrast(still_crop(pyramid, face, 80), 80)[_UPPER_FACE]
        self.head = self._outline(face.pose)

    def resemblance(self, earlier: "_Look") -> float:
        """Of its face, or of what is at the earlier one's place: another may be largest by now."""
        own = (correlation(self.upper, earlier.upper) + correlation(self.head, earlier.head)) / 2
        return max(own, correlation(self._outline(earlier.pose), earlier.head))

    def _outline(self, pose: np.ndarray) -> np.ndarray:
        small = self._pyramid.crop(pose @ _HEAD, 32).astype(np.float32)
        return small - cv2.GaussianBlur(small, (0, 0), 2)


def _look(picture: Path) -> _Look | None:
    try:
        pyramid = Pyramid(read_frame(picture))
    except InputError:  # Reading the clip says what is wrong with it.
        return None
    faces = search(pyramid, QUICK_SWEEPS, largest=True)
    return _Look(pyramid, faces[0]) if faces else None


def _size_in_pixels(picture: Path) -> tuple[int, int] | None:
    try:
        with Image.open(picture) as image:
            return image.size
    except Exception:  # Reading it as a frame says what is wrong with it.
        return None
