"""LDOF, EpicFlow and FlowFields: a matcher each, then skfer's Brox solver."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from skfer.plugin import Brox, InputError, check_integer, check_number, check_pair
from skfer_matching._interpolate import interpolate
from skfer_matching._matchers import Matches, census_matches, hog_matches

# A perfect match has d1 = 0, and would otherwise weigh without limit.
_MOST_DISTINCT = 1.0


class _MatchingMethod(BaseEstimator):
    alpha: float
    gamma: float
    stride: int
    tolerance: float
    island: int

    def _search_arguments(self, first: np.ndarray, second: np.ndarray) -> tuple[Any, ...]:
        check_integer("stride", self.stride, 1, 64)
        check_number("tolerance", self.tolerance, 0)
        check_integer("island", self.island, 0, 10_000)
        check_pair(first, second)
        if first.dtype != np.uint8 or second.dtype != np.uint8:
            raise InputError(
                f"Matching needs uint8 frames; got {first.dtype} and {second.dtype}. "
                "skfer.estimate_flow converts other kinds."
            )
        return first, second, self.stride, self.tolerance, self.island

    def _brox(self, **settings: Any) -> Brox:
        return Brox("accurate", alpha=self.alpha, gamma=self.gamma, **settings)


class LDOF(_MatchingMethod):
    """Large displacement flow: Brox flow drawn towards HOG matches (Brox and Malik, 2011).

    Parameters
    ----------
    alpha, gamma : float
        Weights of smoothness and of gradient constancy, as in `skfer.flow.Brox`.
    beta : float
        Weight of the matches, β.
    stride : int
        Pixels between the points that are matched.
    tolerance : float
        Pixels by which the backward match may miss its start.
    island : int
        Groups of up to this many matches that move unlike their surroundings are dropped.

    References
    ----------
    Brox and Malik (2011). "Large Displacement Optical Flow: Descriptor Matching in Variational
    Motion Estimation". IEEE Transactions on Pattern Analysis and Machine Intelligence.
    """

    def __init__(
        self,
        *,
        alpha: float = 18.0,
        gamma: float = 5.0,
        beta: float = 600.0,
        stride: int = 3,
        tolerance: float = 1.5,
        island: int = 4,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.beta = beta
        self.stride = stride
        self.tolerance = tolerance
        self.island = island

    def match(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the matches, as rows of `x, y, u, v, weight`."""
        check_number("beta", self.beta, 0, 1e4)
        matches, distinctness, _ = hog_matches(*self._search_arguments(first, second))
        return np.column_stack([matches, self.beta * distinctness.clip(0, _MOST_DISTINCT)])

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        guided = self._brox(eta=0.7, warps=2, finest_warps=1, median=1)
        flow = guided.estimate_with_matches(first, second, self.match(first, second))
        # The last pass is free of the matches, which are only good to a pixel.
        return self._brox().refine(first, second, flow)


class _InterpolatingMethod(_MatchingMethod):
    _matcher: Callable[..., Matches]

    def __init__(
        self,
        *,
        alpha: float = 18.0,
        gamma: float = 5.0,
        neighbors: int = 25,
        warps: int = 5,
        stride: int = 4,
        tolerance: float = 1.5,
        island: int = 4,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.neighbors = neighbors
        self.warps = warps
        self.stride = stride
        self.tolerance = tolerance
        self.island = island

    def match(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the matches, as rows of `x, y, u, v`."""
        return self._matcher(*self._search_arguments(first, second)).trusted

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        check_integer("neighbors", self.neighbors, 4, 1000)
        check_integer("warps", self.warps, 0, 1000)
        matches = self._matcher(*self._search_arguments(first, second))
        flow = interpolate(first, np.vstack([matches.trusted, matches.smooth]), self.neighbors)
        return self._brox(finest_warps=self.warps).refine(first, second, flow)


class EpicFlow(_InterpolatingMethod):
    """HOG matches, interpolated within edges and then refined (after Revaud et al., 2015).

    Parameters
    ----------
    neighbors : int
        Matches to which each local affine motion is fitted.
    warps : int
        Warps of the variational refinement; 0 returns the interpolated matches.
    alpha, gamma, stride, tolerance, island
        As in `LDOF`.

    References
    ----------
    Revaud, Weinzaepfel, Harchaoui and Schmid (2015). "EpicFlow: Edge-Preserving Interpolation of
    Correspondences for Optical Flow". CVPR.
    """

    _matcher = staticmethod(hog_matches)


class FlowFields(_InterpolatingMethod):
    """Census patches matched at four scales, then made dense (Bailer et al., 2015).

    The parameters are those of `EpicFlow`.

    References
    ----------
    Bailer, Taetz and Stricker (2015). "Flow Fields: Dense Correspondence Fields for Highly Accurate
    Large Displacement Optical Flow Estimation". ICCV.
    """

    _matcher = staticmethod(census_matches)
