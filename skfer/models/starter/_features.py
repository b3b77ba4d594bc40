"""What the shipped models read: the look of one face, and the change between two."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces import MEAN_MESH, exposure
from skfer.features import folded_hog, folded_motion
from skfer.flow import Brox, staged_solver

SIZE = 128
TEXTURE_LENGTH = 1024
# The "fusion" recipe's weights when the shipped models were trained. They change only with those.
_BLOCK_LENGTHS, _HOG = np.array([1.0, 1.7, 0.85], np.float32), 2.7
_POINTS = 2.0
_USUAL_LENGTHS = np.array([10.5, 4.7, 2.0], np.float32)  # The medians of the training pairs.
_MID_FACE = np.s_[24:84, 28:100]
_solver = cache(lambda: staged_solver(Brox()))


class Change(NamedTuple):
    """Three blocks `(3, 1024)` of length 1, and the lengths that they had."""

    blocks: np.ndarray
    lengths: np.ndarray

    def pattern(self) -> np.ndarray:
        """Where the face changed and which way, however little."""
        return (self.blocks * _BLOCK_LENGTHS[:, None]).ravel()

    def amount(self) -> np.ndarray:
        """The same, but fading away with the change, so that noise makes no action."""
        shares = np.minimum(self.lengths / _USUAL_LENGTHS, 1)
        return (self.blocks * (_BLOCK_LENGTHS * shares)[:, None]).ravel()


class Baseline:
    """An unwrapped crop of a resting face, prepared for any number of later ones."""

    def __init__(self, rest: np.ndarray) -> None:
        self.crop, standard = rest, _standard(rest)
        self._flow_to, self._hog = _solver()(standard), folded_hog(standard)

    def change_to(self, later: np.ndarray) -> Change:
        later = _standard(later)
        blocks = np.array([*folded_motion(self._flow_to(later)), folded_hog(later) - self._hog])
        lengths = np.sqrt(np.einsum("ij,ij->i", blocks, blocks))
        return Change(blocks / (lengths[:, None] + np.float32(1e-6)), lengths)


def texture_of(crop: np.ndarray) -> np.ndarray:
    hog = folded_hog(_standard(crop))
    return hog * np.float32(_HOG / (np.linalg.norm(hog) + 1e-6))


def look_of(crop: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Describe one face by its still crop, and its mesh without the head's pose."""
    points, twins = _mirror_pairs()
    offsets = (shape - MEAN_MESH).astype(np.float32)
    folded = offsets[points] + offsets[twins] * np.array([-1, 1, 1], np.float32)
    return np.concatenate([texture_of(crop), folded.ravel() * np.float32(_POINTS / 2)])


def look_places() -> np.ndarray:
    """Where in the crop each feature of a look comes from."""
    rows, columns, _ = np.unravel_index(np.arange(TEXTURE_LENGTH), (16, 8, 8))
    points = MEAN_MESH[_mirror_pairs()[0], :2].repeat(3, axis=0)
    return np.r_[(np.c_[columns, rows] + 0.5) / 16, points]


def _standard(crop: np.ndarray) -> np.ndarray:
    """One size, brightness and contrast, so that dark skin and dim light give the same flow."""
    if crop.shape != (SIZE, SIZE):
        crop = cv2.resize(crop, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    mean, gain = exposure(crop[_MID_FACE])
    return cv2.addWeighted(crop, gain, crop, 0, 140 - gain * mean)


@cache
def _mirror_pairs() -> tuple[np.ndarray, np.ndarray]:
    """The mesh's points on one half of the face, and their twins on the other."""
    points = np.flatnonzero(MEAN_MESH[:, 0] < 0.5001)
    mirrored = MEAN_MESH[points] * [-1, 1, 1] + [1, 0, 0]
    return points, np.square(mirrored[:, None] - MEAN_MESH).sum(axis=2).argmin(axis=1)
