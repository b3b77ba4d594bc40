"""A whole skfer plugin: dense Lucas-Kanade flow."""

import cv2
import numpy as np
from sklearn.base import BaseEstimator

from skfer.plugin import hookimpl


class LucasKanade(BaseEstimator):
    """The least-squares shift of a window around each pixel, for motion of a few pixels.

    Parameters
    ----------
    sigma : float
        Radius of the Gaussian window, in pixels.
    warps : int
        How often to move the second frame back and solve for what is left.

    References
    ----------
    Lucas and Kanade (1981). "An Iterative Image Registration Technique with an Application to
    Stereo Vision". IJCAI.
    """

    def __init__(self, sigma: float = 4.0, warps: int = 5) -> None:
        self.sigma = sigma
        self.warps = warps

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        if not self.sigma > 0 or self.warps < 1:
            raise ValueError(f"sigma and warps must be positive; got {self.sigma}, {self.warps}.")

        def window(image: np.ndarray) -> np.ndarray:
            return cv2.GaussianBlur(image, (0, 0), self.sigma)

        first, second = first.astype(np.float32), second.astype(np.float32)  # uint8 would wrap.
        dx, dy = (cv2.Sobel(first, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        # The 1 keeps flat areas at zero flow.
        xx, xy, yy = window(dx * dx) + 1, window(dx * dy), window(dy * dy) + 1
        determinant = xx * yy - xy * xy
        y, x = np.indices(first.shape, np.float32)
        u = v = np.zeros_like(first)
        for _ in range(self.warps):
            back = cv2.remap(second, x + u, y + v, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            change = first - back + dx * u + dy * v
            along_x, along_y = window(dx * change), window(dy * change)
            u = (yy * along_x - xy * along_y) / determinant
            v = (xx * along_y - xy * along_x) / determinant
        return np.dstack([u, v])


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"lucas-kanade": LucasKanade}
