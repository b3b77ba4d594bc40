"""OpenCV's DeepFlow."""

import numpy as np
from sklearn.base import BaseEstimator

from skfer.plugin import contrib


class DeepFlow(BaseEstimator):
    """OpenCV's DeepFlow: the variational part of Weinzaepfel et al. (2013), without matching.

    References
    ----------
    Weinzaepfel, Revaud, Harchaoui and Schmid (2013). "DeepFlow: Large Displacement Optical Flow
    with Deep Matching". ICCV.
    """

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        return contrib("optflow").createOptFlow_DeepFlow().calc(first, second, None)
