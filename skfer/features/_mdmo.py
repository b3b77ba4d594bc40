"""Main directional mean optical flow."""

from itertools import accumulate

import numpy as np

from skfer._params import check_number
from skfer.features._descriptor import GridDescriptor


class MDMO(GridDescriptor):
    """The mean of each cell's vectors that point its commonest way (Liu et al., 2016).

    It is taken on the flow from the first face to each later one, averaged over time, and given as
    a magnitude (over the largest) and an angle in radians.

    Parameters
    ----------
    grid : int
        Cells a side. The paper has 36 regions drawn from landmarks.
    bins : int
        Directions over the full circle, of which one is centred on rightward.
    magnitude_weight : float
        λ, which weights the magnitudes. The angles get 1 − λ.

    References
    ----------
    Liu, Zhang, Yan, Wang, Zhao and Fu (2016). "A main directional mean optical flow feature for
    spontaneous micro-expression recognition". IEEE Transactions on Affective Computing 7(4).

    Examples
    --------
    >>> MDMO(grid=1).transform(np.tile([0.0, 2.0], (1, 1, 4, 4, 1))).round(3)
    array([[0.5  , 0.785]], dtype=float32)
    """

    _prefix = "mdmo"

    def __init__(self, grid: int = 6, bins: int = 8, *, magnitude_weight: float = 0.5) -> None:
        self.grid = grid
        self.bins = bins
        self.magnitude_weight = magnitude_weight

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        from skfer.features._motion_kernels import main_directions

        mains = [main_directions(flow, self.grid, self.bins) for flow in accumulate(sample)]
        u, v = np.mean(mains, axis=0).transpose(2, 0, 1)
        magnitudes, weight = np.hypot(u, v), self.magnitude_weight
        return np.dstack(
            [weight * magnitudes / (magnitudes.max() or 1), (1 - weight) * np.arctan2(v, u)]
        )

    def _channels(self) -> list[str]:
        return ["magnitude", "angle"]

    def _check_params(self) -> None:
        super()._check_params()
        check_number("magnitude_weight", self.magnitude_weight, 0, 1)
