"""Following one head from a clip's first frame to its others."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from skfer.faces._geometry import (
    Pyramid,
    center_of,
    from_pixels,
    overlap,
    room_beside,
    side_of,
    square_pose,
)
from skfer.faces._light import exposure
from skfer.flow import Brox, FlowTo, staged_solver

# Head motion is fitted on the top rows of a small crop: the mouth says nothing about the skull.
_SIZE, _ROWS = 40, 28
_MOST_FITS = 8
_SETTLED = 0.015  # A mean correction below this share of the face needs no further fit.
_NEARLY_RIGHT = 0.008
# Correlations of the upper face with the first frame's.
_SURELY_SAME = 0.94
_CLEARLY_SAME = 0.8  # Set on London faces that cross.
PROBABLY_SAME = 0.7
_LEAST_SAME = 0.45
_CHECK_EVERY = 8  # Frames. In between, a face that is as it was a frame ago is not doubted.

# Eyes, nose and cheeks move with the skull more than the brows do: top, bottom, left, right.
_BAND = np.rint(np.array([0.27, 0.62, 0.15, 0.85]) * _SIZE).astype(np.int64)
_BAND_PIXELS = slice(*_BAND[:2].tolist()), slice(*_BAND[2:].tolist())
_DOUBLE_FROM_PIXELS = from_pixels(2 * _SIZE)
_FROM_PIXELS = _DOUBLE_FROM_PIXELS @ np.diag([2, 2, 1])

# The poses of a frame's faces that could be the one that was last at a pose, the likeliest first.
# They are found only as they are asked for.
Candidates = Callable[[Pyramid, np.ndarray], Iterable[np.ndarray]]


class Fit(NamedTuple):
    """Where a head has gone, and how its upper face there correlates with the first frame's."""

    pose: np.ndarray
    correlation: float


class Head:
    """The face at `pose` in a frame, to be found again in later ones.

    Parameters
    ----------
    first : Head, optional
        The same head in the clip's first frame, if this is a later one.
    """

    def __init__(self, pyramid: Pyramid, pose: np.ndarray, first: "Head | None" = None) -> None:
        self._pyramid, self.pose, self._first = pyramid, pose, first
        self._look = _look(pyramid, pose)
        self._count = 0
        self._last_seen: tuple[Pyramid, np.ndarray] | None = None

    @cached_property
    def _far_flow(self) -> FlowTo:
        return _flow_solver(coarsest=7, warps=2)(self._look)

    @cached_property
    def _near_flow(self) -> FlowTo:
        """Without a pyramid, for less than a pixel."""
        return _flow_solver(coarsest=_ROWS, warps=1)(self._look)

    def follow(self, pyramid: Pyramid, guess: np.ndarray, candidates: Candidates) -> Fit | None:
        """Find the head anywhere in a frame, or return None if it is gone.

        A strong expression or a turn can leave a face as unlike itself as another person's. So a
        face that the detector vouches for is taken, unless it was someone else's before.
        """
        first = self._first or self
        first._count += 1
        fit = self._find(pyramid, guess, candidates, is_checked=not first._count % _CHECK_EVERY)
        self._last_seen = (pyramid, fit.pose) if fit else None
        return fit

    def _find(
        self, pyramid: Pyramid, guess: np.ndarray, candidates: Candidates, is_checked: bool
    ) -> Fit | None:
        first, fit = self._first or self, self.fit(pyramid, guess)
        is_alone = room_beside(fit.pose, pyramid.shape) < 1
        if fit.correlation >= (PROBABLY_SAME if is_alone else _SURELY_SAME):
            may_have_strayed = is_checked and first is not self
            return None if may_have_strayed and first._is_passer_by(pyramid, fit.pose) else fit
        fits, faces = [fit], candidates(pyramid, guess)
        if is_unbroken := not is_checked and self._is_as_last_seen(pyramid, fit.pose):
            faces = islice((face for face in faces if overlap(face, fit.pose)), 1)
        else:
            rivals = self._rivals(pyramid, fit.pose if fit.correlation >= _LEAST_SAME else None)
            fits += [self.fit(pyramid, rival) for rival in rivals]
        if max(fit.correlation for fit in fits) < PROBABLY_SAME:
            fits = self._vouched_for(pyramid, fits, faces)
        else:
            fits = [fit for fit in fits if fit.correlation >= _LEAST_SAME]
        fits.sort(key=lambda fit: -fit.correlation)
        own = (fit for fit in fits if not self._is_bystander(pyramid, fit))
        if not is_unbroken and first._count > 1:
            own = (fit for fit in own if not first._is_passer_by(pyramid, fit.pose))
        return next(own, None)

    def _is_as_last_seen(self, pyramid: Pyramid, pose: np.ndarray) -> bool:
        from skfer.faces._kernels import gradient_correlation

        if self._last_seen is None:
            return False
        return gradient_correlation(_look(*self._last_seen), _look(pyramid, pose)) >= _SURELY_SAME

    def stay(self, pyramid: Pyramid, guess: np.ndarray) -> np.ndarray:
        """The pose near a guess that undoes the head's motion, or the guess if there is none."""
        fit = self.fit(pyramid, guess)
        return fit.pose if fit.correlation >= _LEAST_SAME else guess

    def _vouched_for(
        self, pyramid: Pyramid, fits: list[Fit], faces: Iterable[np.ndarray]
    ) -> list[Fit]:
        """The best fit on each face, or the face's own pose where none is any good."""
        vouched = []
        for face in faces:
            on_face = [fit for fit in (*fits, self.fit(pyramid, face)) if overlap(fit.pose, face)]
            best = max(on_face, key=lambda fit: fit.correlation, default=Fit(face, 0.0))
            vouched.append(best if best.correlation >= _LEAST_SAME else best._replace(pose=face))
        return vouched or [fit for fit in fits if fit.correlation >= _LEAST_SAME]

    def fit(self, pyramid: Pyramid, guess: np.ndarray) -> Fit:
        """Fit a similarity to the mid-face's flow, again while the correction is large."""
        pose, side = guess, side_of(guess)
        for _ in range(_MOST_FITS):
            fit, correction = self._step(pyramid, pose, side, self._far_flow)
            pose = fit.pose
            if not 0.5 < side_of(pose) / side < 2:
                return Fit(guess, 0.0)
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
        from skfer.faces._kernels import fit_head, gradient_correlation

        look = _look(pyramid, pose)
        pose, moved, look = fit_head(look, flow_to(look), _BAND, pose, _FROM_PIXELS, side * 0.0012)
        return Fit(pose, gradient_correlation(self._look, look)), moved / side

    def _rivals(self, pyramid: Pyramid, tried: np.ndarray | None) -> Iterator[np.ndarray]:
        """The places in the whole frame that look about as much like the face as `tried` does."""
        size, (height, width) = _SIZE // 2, pyramid.shape
        scale = side_of(self.pose) / size
        center_x, center_y = center_of(self.pose)
        upright = square_pose(center_x, center_y, side_of(self.pose))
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
            pose = self.pose.copy()
            pose[:2, 2] += (x - 2) * scale - center_x, (y - 2) * scale - center_y
            if tried is None or math.dist(center_of(pose), center_of(tried)) > 2 * scale:
                yield pose
            else:
                least = score - 0.15

    def _is_bystander(self, pyramid: Pyramid, fit: Fit) -> bool:
        """Whether the first frame has, at that place, something else that matches it better."""
        if overlap(fit.pose, self.pose):
            return False
        earlier = Head(pyramid, fit.pose).fit(self._pyramid, fit.pose)
        is_better = earlier.correlation > max(fit.correlation, _LEAST_SAME)
        return is_better and not overlap(earlier.pose, self.pose)

    def _is_passer_by(self, pyramid: Pyramid, pose: np.ndarray) -> bool:
        """Whether the face at a pose is clearly someone who was elsewhere in the first frame."""
        if room_beside(self.pose, self._pyramid.shape) < 1:
            return False
        found = Head(pyramid, pose)
        fits = [found.fit(self._pyramid, place) for place in found._rivals(self._pyramid, None)]
        best = max(fits, key=lambda fit: fit.correlation, default=None)
        return bool(best and best.correlation > _CLEARLY_SAME and not overlap(best.pose, self.pose))


def _look(pyramid: Pyramid, pose: np.ndarray) -> np.ndarray:
    """A small crop of the upper face, with standard brightness and contrast."""
    # Sampled at twice the size, so that its blur hardly depends on the pyramid's level.
    double = pyramid.warp(pose @ _DOUBLE_FROM_PIXELS, 2 * _SIZE, 2 * _ROWS)
    look = cv2.pyrDown(double)
    mean, gain = exposure(look[_BAND_PIXELS])
    return (look.astype(np.float32) - mean) * gain


@cache
def _flow_solver(coarsest: int, warps: int) -> Callable[[np.ndarray], FlowTo]:
    return staged_solver(
        Brox(sigma=0, coarsest=coarsest, finest_warps=warps, inner=1, sweeps=8, epsilon=0.1)
    )
