"""The flow methods that OpenCV provides."""

import cv2
import numpy as np
from sklearn.base import BaseEstimator

from skfer._hooks import hookimpl
from skfer._params import check_choice, check_integer, check_number

# DIS reads out of bounds on frames that are small, or long and thin.
_DIS_LEAST_SIDE = 32
_DIS_GREATEST_ASPECT = 2


class Farneback(BaseEstimator):
    """Flow from local polynomial fits (Farnebäck, 2003).

    The parameters are those of `cv2.calcOpticalFlowFarneback`.

    References
    ----------
    Farnebäck (2003). "Two-Frame Motion Estimation Based on Polynomial Expansion". SCIA.
    """

    def __init__(
        self,
        *,
        pyr_scale: float = 0.5,
        levels: int = 3,
        winsize: int = 15,
        iterations: int = 3,
        poly_n: int = 5,
        poly_sigma: float = 1.2,
    ) -> None:
        self.pyr_scale = pyr_scale
        self.levels = levels
        self.winsize = winsize
        self.iterations = iterations
        self.poly_n = poly_n
        self.poly_sigma = poly_sigma

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        check_number("pyr_scale", self.pyr_scale, 0.1, 0.99)
        check_number("poly_sigma", self.poly_sigma, 0.1)
        for name in ("levels", "winsize", "iterations", "poly_n"):
            check_integer(name, getattr(self, name), 1, 1000)
        flow = np.empty((*first.shape, 2), np.float32)
        return cv2.calcOpticalFlowFarneback(first, second, flow, flags=0, **self.get_params())


class DIS(BaseEstimator):
    """Flow by dense inverse search (Kroeger et al., 2016).

    Parameters
    ----------
    preset : {"ultrafast", "fast", "medium"}
        OpenCV's presets. The two faster ones work at a quarter of the resolution.

    References
    ----------
    Kroeger, Timofte, Dai and Van Gool (2016). "Fast Optical Flow Using Dense Inverse Search". ECCV.
    """

    def __init__(self, preset: str = "medium") -> None:
        self.preset = preset

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        check_choice("preset", self.preset, ("ultrafast", "fast", "medium"))
        solver = cv2.DISOpticalFlow.create(
            getattr(cv2, f"DISOPTICAL_FLOW_PRESET_{self.preset.upper()}")
        )
        height, width = first.shape
        least = max(_DIS_LEAST_SIDE, min(max(height, width) // _DIS_GREATEST_ASPECT, 128))
        margins = (0, max(least - height, 0)), (0, max(least - width, 0))
        first, second = (np.pad(frame, margins, mode="edge") for frame in (first, second))
        return solver.calc(first, second, None)[:height, :width]  # type: ignore[call-overload]


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"farneback": Farneback, "dis": DIS}
