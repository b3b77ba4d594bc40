"""Local motion patterns."""

import numpy as np

from skfer._params import check_integer, check_number
from skfer.features._cells import summed
from skfer.features._descriptor import GridDescriptor


class LMP(GridDescriptor):
    """Directions of the motion that spreads coherently from each cell's centre (Allaert et al.).

    Bin 0 starts at rightward motion and, as in the authors' code, the bins go anticlockwise on
    screen.

    Parameters
    ----------
    grid : int
        Cells a side.
    bins : int
        Directions over the full circle.
    patch : float
        Side of a patch as a share of the face's width, but at least 3 pixels.
    steps : int
        How far a pattern may grow, in half patches.
    max_magnitude : float
        Vectors of this many pixels or more are ignored. The 50 layers of magnitude divide it
        evenly. Flow from neutral to apex on a large crop can exceed the default.
    max_distance : float
        The largest Hellinger distance between a patch and the one that it grows from.

    References
    ----------
    Allaert, Bilasco and Djeraba (2018). "Advanced local motion patterns for macro and micro facial
    expression recognition". arXiv:1805.01951.

    The authors' code and its example settings: github.com/mbilasco/lmpForReview.

    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.
    """

    _prefix = "lmp"

    def __init__(
        self,
        grid: int = 5,
        bins: int = 12,
        *,
        patch: float = 0.03,
        steps: int = 6,
        max_magnitude: float = 10.0,
        max_distance: float = 0.75,
    ) -> None:
        self.grid = grid
        self.bins = bins
        self.patch = patch
        self.steps = steps
        self.max_magnitude = max_magnitude
        self.max_distance = max_distance

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        from skfer.features._motion_kernels import motion_patterns

        side = min(max(round(self.patch * sample.shape[2]), 3), *sample.shape[1:3])
        sizes = int(self.grid), int(self.bins), side, int(self.steps)
        limits = float(self.max_magnitude), float(self.max_distance)
        return summed(motion_patterns(flow, *sizes, *limits) for flow in sample)

    def _check_params(self) -> None:
        super()._check_params()
        check_number("patch", self.patch, 0, 1)
        check_integer("steps", self.steps, 1, 200)
        check_number("max_magnitude", self.max_magnitude, 0.5)
        check_number("max_distance", self.max_distance, 0, 1)
