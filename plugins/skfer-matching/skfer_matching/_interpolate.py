"""From sparse matches to a dense flow, without crossing the frame's edges.

OpenCV's EdgeAwareInterpolator has the same aim, but its random affine fits break down on matches
that are whole pixels on a grid: it doubled or tripled their error on the Middlebury pairs.
"""

import cv2
import numpy as np

from skfer_matching._patches import gradient

# A path's length in the exponent of a match's weight: per pixel, and per grey level crossed.
_PER_PIXEL = 0.02
_PER_GREY_LEVEL = 0.02
_SOBEL_GAIN = 8


def interpolate(frame: np.ndarray, matches: np.ndarray, neighbors: int) -> np.ndarray:
    """Give each pixel the affine motion fitted around its geodesically nearest match."""
    from skfer_matching._geodesic_kernels import claim_pixels, fit_motions, link_owners

    if len(matches) == 0:
        return np.zeros((*frame.shape, 2), np.float32)
    across, down = gradient(cv2.GaussianBlur(frame, (0, 0), 1))
    edges = np.sqrt(across**2 + down**2)  # cv2.magnitude rounds by where its arrays lie in memory.
    owner, distance = claim_pixels(_PER_PIXEL + _PER_GREY_LEVEL / _SOBEL_GAIN * edges, matches)
    motions = fit_motions(matches, *link_owners(owner, distance, len(matches)), neighbors)
    y, x = (np.arange(side, dtype=np.float32) for side in frame.shape)
    a, b, c = motions.T.copy().take(owner, axis=-1)
    return cv2.merge(list(a * x + b * y[:, None] + c))
