"""Bi-weighted oriented optical flow."""

import numpy as np

from skfer.features._cells import direction_means, shares_of_total, strain_means
from skfer.features._descriptor import GridDescriptor
from skfer.features._raw_flow import total_flow


class BiWOOF(GridDescriptor):
    """Each cell's shares of flow by direction, weighted by its strain (Liong et al., 2018).

    The flow is summed over time, and each row has length 1, or 0 where nothing deforms. Bin 0
    starts at leftward motion, and the bins go clockwise on screen.

    Parameters
    ----------
    grid : int
        Cells a side.
    bins : int
        Directions over the full circle.

    References
    ----------
    Liong, See, Wong and Phan (2018). "Less is more: Micro-expression recognition from video using
    apex frame". Signal Processing: Image Communication 62, 82-92.
    """

    _prefix = "biwoof"

    def __init__(self, grid: int = 5, bins: int = 8) -> None:
        self.grid = grid
        self.bins = bins

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        flow = total_flow(sample)
        directions = direction_means(flow, self.grid, self.bins, False, start=-np.pi)
        cells = shares_of_total(directions) * strain_means(flow, self.grid, False, False)
        return cells / max(float(np.linalg.norm(cells)), 1e-30)
