"""The flow itself as features."""

from typing import Any

import numpy as np

from skfer._base import GivesArrays, StatelessStep
from skfer._opencv import serial_opencv
from skfer._params import check_choice, check_integer
from skfer.features._descriptor import SizedDescriptor, describe_each, feature_names, numbered
from skfer.flow import resize_flow
from skfer.io import as_flows

_CHANNELS = {"u": ["u"], "v": ["v"], "both": ["u", "v"], "polar": ["direction", "magnitude"]}


def polar(flow: np.ndarray) -> np.ndarray:
    """`(..., H, W, 2)` flow as `(..., 2, H, W)`: direction in radians, then magnitude."""
    u, v = flow[..., 0], flow[..., 1]
    return np.stack([np.arctan2(v, u), np.sqrt(u * u + v * v)], axis=-3)


class RawFlow(SizedDescriptor):
    """Every pixel's flow, summed over time, as one row.

    Parameters
    ----------
    components : {"both", "u", "v", "polar"}
        "u" and "v" are Anthwal and Ganotra's baselines. "polar" is direction, then magnitude.
    size : int, optional
        First resample the flow to this side, rescaling its vectors. Allaert et al. use
        `RawFlow("polar", size=50)`.

    References
    ----------
    Anthwal and Ganotra (2020). "Dynamic Features Based on Flow-Correlation and HOG for Recognition
    of Discrete Facial Expressions". doi:10.18280/ria.340508.

    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.

    Examples
    --------
    >>> RawFlow("v").transform(np.tile([3.0, 4.0], (1, 1, 2, 2, 1)))
    array([[4., 4., 4., 4.]], dtype=float32)
    """

    def __init__(self, components: str = "both", *, size: int | None = None) -> None:
        self.components = components
        self.size = size

    def transform(self, X: Any) -> np.ndarray:
        """Return the float32 features `(n, d)`."""
        self._check_params()
        return describe_each(self._describe, self._same_size(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each feature by its component, row and column."""
        height, width = (self.size, self.size) if self.size else self._fitted_shape()
        places = numbered("row", height), numbered("col", width)
        return feature_names(["flow"], _CHANNELS[self.components], *places)

    def _describe(self, sample: np.ndarray) -> np.ndarray:
        flow = total_flow(sample)
        if self.size:
            flow = resize_flow(flow, self.size, self.size)
        if self.components == "polar":
            return polar(flow)
        return np.stack([flow[..., "uv".index(name)] for name in _CHANNELS[self.components]])

    def _check_params(self) -> None:
        check_choice("components", self.components, _CHANNELS)
        if self.size is not None:
            check_integer("size", self.size, 1, 2048)


class FlowResizer(GivesArrays, StatelessStep):
    """Resample flows to `size` pixels a side, and rescale their vectors to match.

    Examples
    --------
    >>> FlowResizer(1).transform(np.full((1, 1, 4, 4, 2), 2.0)).tolist()
    [[[[[0.5, 0.5]]]]]
    """

    def __init__(self, size: int = 50) -> None:
        self.size = size

    def transform(self, X: Any) -> np.ndarray | list[np.ndarray]:
        """Return the flows `(n, T - 1, size, size, 2)`, or a list where their lengths differ."""
        self._check_params()
        with serial_opencv():
            samples = [
                np.stack([resize_flow(flow, self.size, self.size) for flow in sample])
                for sample in as_flows(X, type(self).__name__)
            ]
        return np.stack(samples) if len(set(map(len, samples))) == 1 else samples

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the components on the last axis."""
        return np.array(["u", "v"], dtype=object)

    def _check_params(self) -> None:
        check_integer("size", self.size, 1, 2048)


def total_flow(flows: np.ndarray) -> np.ndarray:
    """One sample's flows summed over time."""
    return flows[0] if len(flows) == 1 else flows.sum(axis=0)
