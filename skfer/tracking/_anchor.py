"""Following one head from a clip's first frame to its others."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces._geometry import Pyramid, from_pixels, side_of
from skfer.flow import Brox
from skfer.flow._pyramid import FlowTo, staged_solver

# Head motion is fitted on the top rows of a small crop: the mouth says nothing about the skull.
_SIZE, _ROWS = 40, 28
_MOST_FITS = 8
_SETTLED = 0.015  # A mean correction below this share of the face needs no further fit.
_NEARLY_RIGHT = 0.008
# Correlations of the upper face with the first frame's.
_SURELY_SAME = 0.94
_PROBABLY_SAME = 0.7
_LEAST_SAME = 0.45

# Eyes, nose and cheeks move with the skull more than the brows do: top, bottom, left, right.
_BAND = np.rint(np.array([0.27, 0.62, 0.15, 0.85]) * _SIZE).astype(np.int64)
_DOUBLE_FROM_PIXELS = from_pixels(2 * _SIZE)
_FROM_PIXELS = _DOUBLE_FROM_PIXELS @ np.diag([2, 2, 1])


class Fit(NamedTuple):
    """Where a head has gone."""

    pose: np.ndarray
    sameness: float
    look: np.ndarray

    def surely_continues(self, earlier: "Fit") -> bool:
        """Whether the upper face is all but the same as in an earlier fit."""
        from skfer.faces._kernels import gradient_likeness

        return gradient_likeness(earlier.look, self.look) >= _SURELY_SAME


class Head:
    """The face at `pose` in a first frame, to be found again in later ones."""

    def __init__(self, pyramid: Pyramid, pose: np.ndarray) -> None:
        self._pyramid, self._pose = pyramid, pose
        self._look = _look(pyramid, pose)
        self._far_flow, self._near_flow = (solver(self._look) for solver in _flow_solvers())

    def fit(self, pyramid: Pyramid, guess: np.ndarray) -> Fit:
        """Fit a similarity to the mid-face's flow, again while the correction is large."""
        pose, side = guess, side_of(guess)
        for _ in range(_MOST_FITS):
            fit, correction = self._step(pyramid, pose, side, self._far_flow)
            pose = fit.pose
            if not 0.5 < side_of(pose) / side < 2:
                return Fit(guess, 0.0, fit.look)
            if correction < _SETTLED:
                break
        return fit

    def nudge(self, pyramid: Pyramid, guess: np.ndarray) -> Fit | None:
        """A quicker fit, for a guess that is nearly right. Returns None if it was not."""
        fit, correction = self._step(pyramid, guess, side_of(guess), self._near_flow)
        return fit if correction < _NEARLY_RIGHT else None

    def _step(
        self, pyramid: Pyramid, pose: np.ndarray, side: float, flow_to: FlowTo
    ) -> tuple[Fit, float]:
        from skfer.faces._kernels import fit_head, gradient_likeness

        look = _look(pyramid, pose)
        pose, moved, look = fit_head(look, flow_to(look), _BAND, pose, _FROM_PIXELS, side * 0.0012)
        return Fit(pose, gradient_likeness(self._look, look), look), moved / side


def _look(pyramid: Pyramid, pose: np.ndarray) -> np.ndarray:
    """A small crop of the upper face, with standard brightness and contrast."""
    from skfer.faces._contrast_kernels import standardize

    # Sampled at twice the size, so that its blur hardly depends on the pyramid's level.
    double = pyramid.warp(pose @ _DOUBLE_FROM_PIXELS, 2 * _SIZE, 2 * _ROWS)
    return standardize(cv2.pyrDown(double), _BAND)


@cache
def _flow_solvers() -> list[Callable[[np.ndarray], FlowTo]]:
    """One for any motion, and one without a pyramid for less than a pixel."""
    return [
        staged_solver(
            Brox(sigma=0, coarsest=coarsest, finest_warps=warps, inner=1, sweeps=8, epsilon=0.1)
        )
        for coarsest, warps in ((7, 2), (_ROWS, 1))
    ]
