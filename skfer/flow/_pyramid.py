"""The coarse-to-fine scheme that the variational methods share."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import cv2
import numpy as np
from sklearn.base import BaseEstimator

from skfer._params import check_choice, check_integer, check_number
from skfer.exceptions import InputError

# Improves a flow in place, given one level's two float32 frames and a number of warps.
Refine = Callable[[np.ndarray, np.ndarray, np.ndarray, int], None]
FlowTo = Callable[[np.ndarray], np.ndarray]


def coarse_to_fine(
    first: np.ndarray,
    refine: Refine,
    *,
    sigma: float,
    eta: float,
    coarsest: int,
    warps: int,
    finest_warps: int,
    median: int,
) -> FlowTo:
    """Return a function that gives the flow from `first` to a frame.

    It runs `refine` on each level of a pyramid, from zero flow on the smallest.
    """
    depth = 1
    while min(first.shape) * eta**depth >= coarsest:
        depth += 1

    def pyramid(frame: np.ndarray) -> list[np.ndarray]:
        levels = [finest_level(frame, sigma)]
        while len(levels) < depth:
            levels.append(_shrink(levels[-1], eta))
        return levels

    def flow_to(second: np.ndarray) -> np.ndarray:
        later = pyramid(second)
        flow: np.ndarray = np.zeros((*later[-1].shape, 2), np.float32)
        for level in reversed(range(depth)):
            flow = _grow(flow, eta, *later[level].shape)
            refine(earlier[level], later.pop(), flow, warps if level else finest_warps)
            if median > 1:
                flow = cv2.medianBlur(flow, median)
        return flow

    earlier = pyramid(first)
    return flow_to


def finest_level(frame: np.ndarray, sigma: float) -> np.ndarray:
    """A frame as blurred float32."""
    return _blur(np.ascontiguousarray(frame, np.float32), sigma)


def check_pair(first: np.ndarray, second: np.ndarray) -> None:
    """Raise an `InputError` unless these are two grey frames of one size."""
    if first.ndim != 2 or first.shape != second.shape or first.size == 0:
        raise InputError(
            f"Flow needs two grey frames of one size; got shapes {first.shape} and {second.shape}."
        )


def _shrink(frame: np.ndarray, eta: float) -> np.ndarray:
    if eta == 0.5:
        return cv2.pyrDown(frame)
    size = [round(length * eta) for length in frame.shape[::-1]]
    return cv2.resize(_blur(frame, 0.6 * math.sqrt(eta**-2 - 1)), size)


def _grow(flow: np.ndarray, eta: float, height: int, width: int) -> np.ndarray:
    if eta == 0.5 and flow.shape[0] < height:  # pyrDown keeps even pixels, and pyrUp knows it.
        return cv2.pyrUp(flow + flow, dstsize=(width, height))
    return resize_flow(flow, height, width)


def resize_flow(flow: np.ndarray, height: int, width: int) -> np.ndarray:
    """Resample an `(H, W, 2)` flow and rescale its vectors to the new pixels."""
    if flow.shape[:2] == (height, width):
        return flow
    scale = np.diag([width / flow.shape[1], height / flow.shape[0]])
    if width < flow.shape[1]:
        return cv2.transform(cv2.resize(flow, (width, height), interpolation=cv2.INTER_AREA), scale)
    return cv2.resize(cv2.transform(flow, scale), (width, height))


def _blur(frame: np.ndarray, sigma: float) -> np.ndarray:
    if not sigma:
        return frame
    side = 2 * math.ceil(2.5 * sigma - 0.7) + 1
    return cv2.GaussianBlur(frame, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)


class PyramidMethod(BaseEstimator):
    """A variational method whose parameters, where left at None, come from a preset."""

    _presets: ClassVar[dict[str, dict[str, Any]]]
    preset: str

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        return self.solver()(first, second)

    def estimate_batch(self, firsts: Any, seconds: Any) -> list[np.ndarray]:
        """Return the flow of each pair."""
        return list(map(self.solver(), firsts, seconds))

    def solver(self) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """Check the parameters once, and return a function that does what `estimate` does."""
        start_from = staged_solver(self)

        def solve(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            check_pair(first, second)
            return start_from(first)(second)

        return solve

    def _settings(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arguments of `coarse_to_fine`, and those of `_refiner`."""
        check_choice("preset", self.preset, self._presets)
        preset = self._presets[self.preset]
        chosen = {name: getattr(self, name) for name in preset if getattr(self, name) is not None}
        settings = preset | chosen
        check_number("sigma", settings["sigma"], 0, 20)
        check_number("eta", settings["eta"], 0.2, 0.97)
        check_integer("coarsest", settings["coarsest"], 4)
        check_integer("warps", settings["warps"], 1, 1000)
        check_integer("finest_warps", settings["finest_warps"], 0, 1000)
        check_choice("median", settings["median"], (1, 3, 5))
        names = "sigma", "eta", "coarsest", "warps", "finest_warps", "median"
        return {name: settings.pop(name) for name in names}, settings

    _refiner: Callable[..., Refine]


def staged_solver(method: PyramidMethod) -> Callable[[np.ndarray], FlowTo]:
    """A solver that prepares a first frame once, for any number of frames of the same shape."""
    pyramid, settings = method._settings()
    return partial(coarse_to_fine, refine=method._refiner(**settings), **pyramid)
