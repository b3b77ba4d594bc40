"""A coarse, smooth HOG that tolerates small misalignment."""

from functools import lru_cache

import cv2
import numpy as np

from skfer._params import check_number
from skfer.exceptions import SkferError
from skfer.features._cells import face_weights, gradient_means, unit
from skfer.features._descriptor import FoldingDescriptor, mirrored_bins


def soft_hog(face: np.ndarray, grid: int = 16, bins: int = 8) -> np.ndarray:
    """Signed gradient directions in soft cells, divided by the contrast around each cell.

    `SoftHOG` scales and folds this for a batch, and checks its input, which this does not.

    Parameters
    ----------
    face : uint8 array of shape (H, W)
    grid, bins : int
        Cells a side, and directions over the full circle.

    Returns
    -------
    float32 array of shape (grid, grid, bins)
        Square roots, faded outside the face.

    Examples
    --------
    >>> soft_hog(np.eye(128, dtype=np.uint8)).shape
    (16, 16, 8)
    """
    from skfer.features._block_kernels import contrast_weights, weighted_roots

    cells = gradient_means(face, grid, bins)
    return weighted_roots(cells, contrast_weights(cells, _neighborhood(grid), face_weights(grid)))


@lru_cache
def _neighborhood(grid: int) -> np.ndarray:
    """The matrix that blurs one axis of the grid by a cell."""
    return cv2.GaussianBlur(np.eye(grid, dtype=np.float32), (1, 9), 1.0)


class SoftHOG(FoldingDescriptor):
    """The change in soft HOG from the first face to the last, then the soft HOG of the last.

    These are the two appearance blocks of the recommended pipeline. They see the wrinkles, teeth
    and eye white that flow cannot. A single face has no change, so use `change=0` for stills.

    Parameters
    ----------
    change, apex : float
        The length that each block is scaled to. 0 leaves the block out.
    grid, bins, fold, n_jobs
        As in `HOF`.

    References
    ----------
    Dalal and Triggs (2005). "Histograms of Oriented Gradients for Human Detection". CVPR.

    Examples
    --------
    >>> SoftHOG(apex=0).transform(np.zeros((3, 2, 128, 128), np.uint8)).shape
    (3, 2048)
    """

    takes_faces = takes_stills = True

    def __init__(
        self,
        change: float = 1.0,
        apex: float = 1.0,
        *,
        grid: int = 16,
        bins: int = 8,
        fold: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        self.change = change
        self.apex = apex
        self.grid = grid
        self.bins = bins
        self.fold = fold
        self.n_jobs = n_jobs

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        last, blocks = soft_hog(sample[-1], self.grid, self.bins), []
        if self.change:
            blocks.append(unit(last - soft_hog(sample[0], self.grid, self.bins), self.change))
        if self.apex:
            blocks.append(unit(last, self.apex))
        return np.concatenate(blocks)

    def _blocks(self) -> list[str]:
        return [f"softhog_{name}" for name in ("change", "apex") if getattr(self, name)]

    def _mirrored_channels(self) -> list[int]:
        return mirrored_bins(self.bins, soft=True)

    def _check_params(self) -> None:
        super()._check_params()
        check_number("change", self.change, 0)
        check_number("apex", self.apex, 0)
        if not self._blocks():
            raise SkferError("change and apex are both 0, which leaves no features. Raise one.")
