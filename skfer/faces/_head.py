"""Following one head from a clip's first frame to its others."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces._detectors import Detector
from skfer.faces._geometry import Pyramid, center_of, from_pixels, overlap, side_of, square_pose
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

    def __init__(self, pyramid: Pyramid, pose: np.ndarray, detector: Detector | None) -> None:
        self._pyramid, self._pose, self._detector = pyramid, pose, detector
        self._look = _look(pyramid, pose)
        self._far_flow, self._near_flow = (solver(self._look) for solver in _flow_solvers())

    def follow(self, pyramid: Pyramid, guess: np.ndarray) -> np.ndarray | None:
        """Return the pose that undoes the head's motion, or None if the face is gone."""
        fit = self.fit(pyramid, guess)
        if self._detector is None:
            return fit.pose if fit.sameness >= _LEAST_SAME else guess
        if fit.sameness >= _SURELY_SAME:
            return fit.pose
        rivals = self._rivals(pyramid, fit.pose if fit.sameness >= _LEAST_SAME else None)
        fits = [fit, *(self.fit(pyramid, rival) for rival in rivals)]
        if max(fit.sameness for fit in fits) < (_PROBABLY_SAME if fits[1:] else _LEAST_SAME + 0.1):
            faces = self._detector.like(pyramid, side_of(guess))
            fits += [self.fit(pyramid, face) for face in faces]
        for pose, sameness, _ in sorted(fits, key=lambda fit: -fit.sameness):
            if sameness >= _LEAST_SAME and not self._is_bystander(pyramid, pose, sameness):
                return pose
        return None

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

    def _rivals(self, pyramid: Pyramid, tried: np.ndarray | None) -> Iterator[np.ndarray]:
        """The places in the whole frame that look about as much like the face as `tried` does."""
        size, (height, width) = _SIZE // 2, pyramid.shape
        scale = side_of(self._pose) / size
        center_x, center_y = center_of(self._pose)
        upright = square_pose(center_x, center_y, side_of(self._pose))
        template = self._pyramid.sample(upright, size)[2 : size - 6, 2:-2]
        columns, rows = round(width / scale) + size, round(height / scale) + size
        corner = -scale * size / 2
        view = np.array([[columns * scale, 0, corner], [0, rows * scale, corner], [0, 0, 1]])
        scores = cv2.matchTemplate(
            pyramid.sample(view, columns, rows), template, cv2.TM_CCOEFF_NORMED
        )
        least = _LEAST_SAME
        for _ in range(3):
            _, score, _, (x, y) = cv2.minMaxLoc(scores)
            if score < least:
                return
            scores[max(y - size // 2, 0) : y + size // 2, max(x - size // 2, 0) : x + size // 2] = 0
            pose = self._pose.copy()
            pose[:2, 2] += (x - 2) * scale - center_x, (y - 2) * scale - center_y
            if tried is None or math.dist(center_of(pose), center_of(tried)) > 2 * scale:
                yield pose
            else:
                least = score - 0.15

    def _is_bystander(self, pyramid: Pyramid, pose: np.ndarray, sameness: float) -> bool:
        """Whether the first frame has, at that place, something else that matches it better."""
        if overlap(pose, self._pose):
            return False
        earlier = Head(pyramid, pose, None).fit(self._pyramid, pose)
        return earlier.sameness > sameness and not overlap(earlier.pose, self._pose)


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
