"""Brox, Bruhn, Papenberg and Weickert's variational flow."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from skfer._hooks import hookimpl
from skfer._params import check_choice, check_integer, check_number
from skfer.exceptions import InputError
from skfer.flow._pyramid import PyramidMethod, Refine, check_pair, coarse_to_fine, finest_level
from skfer.io import is_flow_valued

_NO_MATCHES = np.empty((0, 5), np.float32)


class Brox(PyramidMethod):
    """Flow from grey-value constancy, gradient constancy and smoothness (Brox et al., 2004).

    Parameters left at None take the preset's value.

    Parameters
    ----------
    preset : {"fast", "accurate"}
    alpha : float
        Weight of smoothness, α, for grey values in 0-255. Faces do best from 18 to 40.
    gamma : float
        Weight of gradient constancy, γ.
    penalty : {"separate", "joint", "quadratic"}
        One robust penalty for each constancy term, one for their sum as in the 2004 paper, or
        squares throughout as Anthwal and Ganotra print it.
    epsilon : float, optional
        Flow gradients below this are smoothed as by a quadratic penalty.
    sigma : float, optional
        Blur of the frames, σ, in pixels.
    eta : float, optional
        Size ratio between pyramid levels, η.
    coarsest : int, optional
        Least side of a pyramid level.
    warps, finest_warps : int, optional
        Warps on each smaller level, and on the full-size one.
    inner : int, optional
        Updates of the robust weights in each warp.
    sweeps : int, optional
        Relaxation sweeps after each update.
    omega : float, optional
        Over-relaxation factor, ω.
    median : {1, 3, 5}, optional
        Side of the median filter applied to the flow after each level; 1 is none.

    References
    ----------
    Brox, Bruhn, Papenberg and Weickert (2004). "High Accuracy Optical Flow Estimation Based on a
    Theory for Warping". ECCV.

    Examples
    --------
    >>> import numpy as np
    >>> from scipy.ndimage import gaussian_filter
    >>> noise = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
    >>> first = gaussian_filter(noise, 1)
    >>> flow = Brox().estimate(first, np.roll(first, (-1, 2), axis=(0, 1)))
    >>> flow[32, 32].round().tolist()
    [2.0, -1.0]
    """

    _presets: ClassVar[dict[str, dict[str, Any]]] = {
        "fast": dict(  # noqa: C408
            epsilon=0.03, sigma=0.6, eta=0.5, coarsest=12, warps=2, finest_warps=1,
            inner=2, sweeps=6, omega=1.85, median=1,
        ),
        "accurate": dict(  # noqa: C408
            epsilon=0.01, sigma=0.65, eta=0.8, coarsest=16, warps=3, finest_warps=3,
            inner=2, sweeps=10, omega=1.9, median=5,
        ),
    }  # fmt: skip

    def __init__(
        self,
        preset: str = "fast",
        *,
        alpha: float = 18.0,
        gamma: float = 7.0,
        penalty: str = "separate",
        epsilon: float | None = None,
        sigma: float | None = None,
        eta: float | None = None,
        coarsest: int | None = None,
        warps: int | None = None,
        finest_warps: int | None = None,
        inner: int | None = None,
        sweeps: int | None = None,
        omega: float | None = None,
        median: int | None = None,
    ) -> None:
        self.preset = preset
        self.alpha = alpha
        self.gamma = gamma
        self.penalty = penalty
        self.epsilon = epsilon
        self.sigma = sigma
        self.eta = eta
        self.coarsest = coarsest
        self.warps = warps
        self.finest_warps = finest_warps
        self.inner = inner
        self.sweeps = sweeps
        self.omega = omega
        self.median = median

    def estimate_with_matches(
        self, first: np.ndarray, second: np.ndarray, matches: np.ndarray
    ) -> np.ndarray:
        """Return the flow with the matching term of Brox and Malik (2011) added to the energy.

        Parameters
        ----------
        first, second : ndarray of shape (H, W)
        matches : ndarray of shape (n, 5)
            Rows of `x, y, u, v, weight`: the pixel of `first` at `(x, y)` is drawn towards the
            vector `(u, v)` on every level of the pyramid. The weight is on the scale of `alpha`.
        """
        check_pair(first, second)
        matches = np.asarray(matches, np.float32)
        if matches.shape[1:] != (5,) or (matches.size and not _are_matches(matches, first.shape)):
            raise InputError(
                "matches must be finite rows of (x, y, u, v, weight), with (x, y) inside the frame "
                f"and no negative weight; got an array of shape {matches.shape} that is not."
            )
        pyramid, settings = self._settings()
        refine = self._refiner(**settings, matches_on=partial(_scaled, matches, first.shape))
        return coarse_to_fine(first, refine, **pyramid)(second)

    def refine(self, first: np.ndarray, second: np.ndarray, flow: np.ndarray) -> np.ndarray:
        """Return an `(H, W, 2)` flow improved by `finest_warps` warps at full size."""
        pyramid, settings = self._settings()
        check_pair(first, second)
        earlier, later = (finest_level(frame, pyramid["sigma"]) for frame in (first, second))
        flow = np.array(flow, np.float32, order="C")
        if flow.shape != (*first.shape, 2) or not is_flow_valued(flow):
            raise InputError(
                f"The flow to refine must be finite and of shape {(*first.shape, 2)}; "
                f"got one of shape {flow.shape} that is not."
            )
        self._refiner(**settings)(earlier, later, flow, pyramid["finest_warps"])
        return flow

    def _refiner(
        self,
        epsilon: float,
        inner: int,
        sweeps: int,
        omega: float,
        matches_on: Callable[[tuple[int, ...]], np.ndarray] = lambda _shape: _NO_MATCHES,
    ) -> Refine:
        from skfer.flow._brox_kernel import refine

        check_number("alpha", self.alpha, 0.1, 1e6)
        check_number("gamma", self.gamma, 0, 1e3)
        check_choice("penalty", self.penalty, ("separate", "joint", "quadratic"))
        check_number("epsilon", epsilon, 1e-4, 10)
        check_integer("inner", inner, 1, 1000)
        check_integer("sweeps", sweeps, 1, 10_000)
        check_number("omega", omega, 0.1, 1.99)
        weights = float(self.alpha), float(self.gamma), float(epsilon)
        penalty = self.penalty != "quadratic", self.penalty != "separate"
        effort = int(inner), int(sweeps), float(omega)
        settings = *weights, *penalty, *effort
        return lambda first, second, flow, warps: refine(
            first, second, flow, warps, matches_on(first.shape), *settings
        )


def _are_matches(matches: np.ndarray, shape: tuple[int, ...]) -> bool:
    points = matches[:, :2]
    inside = ((points >= 0) & (points < shape[1::-1])).all()
    return bool(inside and is_flow_valued(matches) and matches[:, 4].min() >= 0)


def _scaled(matches: np.ndarray, shape: tuple[int, ...], level: tuple[int, ...]) -> np.ndarray:
    """The matches in a level's pixels. They keep their weight, and so rule the small levels."""
    size = np.array(level[::-1])
    scale = size / shape[::-1]
    points = np.minimum((matches[:, :2] + 0.5) * scale, size - 1)
    columns = points, matches[:, 2:4] * scale, matches[:, 4:]
    return np.ascontiguousarray(np.hstack(columns), np.float32)


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"brox": Brox}
