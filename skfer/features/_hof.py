"""Histograms of flow direction."""

import numpy as np

from skfer.features._cells import compressed, direction_means, shares_of_total, summed
from skfer.features._descriptor import FoldingDescriptor, GridDescriptor, mirrored_bins


class HOF(FoldingDescriptor):
    """Histogram of optical flow: in each cell, the summed length of the vectors by direction.

    Bin 0 starts at rightward motion, and the bins go clockwise on screen. The defaults are those
    of Allaert et al.; the recommended pipeline uses `HOF(16, 8, soft=True, normalize=True,
    fold="auto")`.

    Parameters
    ----------
    grid : int
        Cells a side.
    bins : int
        Directions over the full circle.
    soft : bool
        Share each vector between neighbouring bins and cells. Bin 0 is then centred on rightward.
    normalize : bool
        Take square roots, fade the cells outside the face, and scale each row to length 1.
    fold : bool or "auto"
        Average the face with its mirror image, which halves the features. "auto" does so where all
        training labels are standard expressions.
    n_jobs : int, optional
        Threads across samples.

    References
    ----------
    Laptev, Marszałek, Schmid and Rozenfeld (2008). "Learning Realistic Human Actions from Movies".
    CVPR.

    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.

    Examples
    --------
    >>> rightward = np.tile(np.float32([2, 0]), (1, 1, 10, 10, 1))
    >>> HOF(grid=1, bins=4).transform(rightward).round()
    array([[200.,   0.,   0.,   0.]], dtype=float32)
    """

    _prefix = "hof"

    def __init__(
        self,
        grid: int = 5,
        bins: int = 12,
        *,
        soft: bool = False,
        normalize: bool = False,
        fold: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        self.grid = grid
        self.bins = bins
        self.soft = soft
        self.normalize = normalize
        self.fold = fold
        self.n_jobs = n_jobs

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        means = summed(direction_means(flow, self.grid, self.bins, self.soft) for flow in sample)
        cell_area = sample.shape[1] * sample.shape[2] / self.grid**2
        return compressed(means) if self.normalize else means * cell_area

    def _mirrored_channels(self) -> list[int]:
        return mirrored_bins(self.bins, self.soft)


class HOOF(GridDescriptor):
    """Histogram of oriented optical flow (Chaudhry et al., 2009), in each cell.

    Leftward motion is mirrored onto rightward, and each cell of each flow sums to 1, or to 0 if it
    is still. Bin 0 starts at straight up, and the last one includes straight down.

    Parameters
    ----------
    grid : int
        Cells a side.
    bins : int
        Directions over the half circle.

    References
    ----------
    Chaudhry, Ravichandran, Hager and Vidal (2009). "Histograms of Oriented Optical Flow and
    Binet-Cauchy Kernels on Nonlinear Dynamical Systems for the Recognition of Human Actions". CVPR.

    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.

    Examples
    --------
    >>> down_and_left = np.tile([-1.0, 3.0], (1, 1, 4, 4, 1))
    >>> HOOF(grid=1, bins=4).transform(down_and_left)
    array([[0., 0., 0., 1.]], dtype=float32)
    """

    _prefix = "hoof"

    def __init__(self, grid: int = 5, bins: int = 12) -> None:
        self.grid = grid
        self.bins = bins

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        return summed(
            shares_of_total(
                direction_means(flow, self.grid, self.bins, False, start=-np.pi / 2, arc=np.pi)
            )
            for flow in sample
        )
