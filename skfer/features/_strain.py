"""Optical strain: how the skin deforms, whatever way it moves as a whole."""

import numpy as np

from skfer.features._cells import compressed, strain_means, summed
from skfer.features._descriptor import FoldingDescriptor

_SLOPES = ("ux", "vy", "uy", "vx")
MIRRORED_SLOPES = 0, 1, 6, 7, 4, 5, 2, 3  # A mirror keeps stretching, and flips the sign of shear.


class OpticalStrain(FoldingDescriptor):
    """The mean strain of the flow in each cell: `sqrt(ux² + vy² + (uy + vx)² / 2)`.

    The recommended pipeline uses `OpticalStrain(16, signed=True, soft=True, normalize=True,
    fold="auto")`.

    Parameters
    ----------
    grid : int
        Cells a side.
    signed : bool
        Give eight channels, the positive and negative parts of ∂u/∂x, ∂v/∂y, ∂u/∂y and ∂v/∂x, in
        place of one magnitude. They tell stretching from shrinking.
    soft, normalize, fold, n_jobs
        As in `HOF`.

    References
    ----------
    Shreve, Godavarthy, Goldgof and Sarkar (2011). "Macro- and micro-expression spotting in long
    videos using spatio-temporal strain". doi:10.1109/FG.2011.5771451.

    Examples
    --------
    >>> y, x = np.mgrid[:8, :8]
    >>> stretched = np.dstack([0.25 * x, 0 * y])
    >>> OpticalStrain(grid=1).transform([[stretched]])
    array([[0.25]], dtype=float32)
    """

    _prefix = "strain"

    def __init__(
        self,
        grid: int = 5,
        *,
        signed: bool = False,
        soft: bool = False,
        normalize: bool = False,
        fold: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        self.grid = grid
        self.signed = signed
        self.soft = soft
        self.normalize = normalize
        self.fold = fold
        self.n_jobs = n_jobs

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        means = summed(strain_means(flow, self.grid, self.signed, self.soft) for flow in sample)
        return compressed(means) if self.normalize else means

    def _channels(self) -> list[str]:
        signed = [f"{slope}_{sign}" for sign in ("plus", "minus") for slope in _SLOPES]
        return signed if self.signed else ["magnitude"]

    def _mirrored_channels(self) -> list[int]:
        return list(MIRRORED_SLOPES) if self.signed else [0]
