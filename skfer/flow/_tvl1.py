"""Zach, Pock and Bischof's TV-L1 flow."""

from typing import Any, ClassVar

from skfer._hooks import hookimpl
from skfer._params import check_integer, check_number
from skfer.flow._pyramid import PyramidMethod, Refine


class TVL1(PyramidMethod):
    """Flow from an L1 grey-value term and total variation (Zach et al., 2007).

    Parameters left at None take the preset's value.

    Parameters
    ----------
    preset : {"fast", "accurate"}
    attachment : float
        Weight of the data term, λ, for grey values in 0-255.
    theta : float
        Slack between the data step and the smoothing step, θ.
    tau : float
        Time step of the dual update, τ.
    iterations : int, optional
        Data and smoothing steps in each warp.
    sigma, eta, coarsest, warps, finest_warps, median : optional
        The pyramid, as in `Brox`.

    References
    ----------
    Zach, Pock and Bischof (2007). "A Duality Based Approach for Realtime TV-L1 Optical Flow". DAGM.
    """

    _presets: ClassVar[dict[str, dict[str, Any]]] = {
        "fast": dict(  # noqa: C408
            iterations=12, sigma=0, eta=0.5, coarsest=12, warps=3, finest_warps=2, median=3
        ),
        "accurate": dict(  # noqa: C408
            iterations=25, sigma=0, eta=0.8, coarsest=16, warps=4, finest_warps=4, median=5
        ),
    }

    def __init__(
        self,
        preset: str = "fast",
        *,
        attachment: float = 0.22,
        theta: float = 0.3,
        tau: float = 0.25,
        iterations: int | None = None,
        sigma: float | None = None,
        eta: float | None = None,
        coarsest: int | None = None,
        warps: int | None = None,
        finest_warps: int | None = None,
        median: int | None = None,
    ) -> None:
        self.preset = preset
        self.attachment = attachment
        self.theta = theta
        self.tau = tau
        self.iterations = iterations
        self.sigma = sigma
        self.eta = eta
        self.coarsest = coarsest
        self.warps = warps
        self.finest_warps = finest_warps
        self.median = median

    def _refiner(self, iterations: int) -> Refine:
        from skfer.flow._tvl1_kernel import refine

        check_number("attachment", self.attachment, 1e-4, 100)
        check_number("theta", self.theta, 1e-3, 10)
        check_number("tau", self.tau, 1e-3, 0.25)
        check_integer("iterations", iterations, 1, 10_000)
        weights = float(self.attachment), float(self.theta), float(self.tau)
        return lambda *level: refine(*level, *weights, int(iterations))


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"tvl1": TVL1}
