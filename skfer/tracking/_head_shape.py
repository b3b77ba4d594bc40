"""What turning does to the picture of a head: for an average head, and for one in particular."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from skfer.faces._regions import X, Y

_TYPICAL_TURN = math.radians(10)
_RIDGE = np.diag([0.2, 0.2, 0.5, 0.5, 0.5])
# In face widths: what an unexpressive face may leave unexplained, and more at the typical turn.
_SLACK, _SLACK_WHEN_TURNED = 0.0015, 0.0035
_ERROR_SCALE = 0.0013


def bell(x: float, y: float, spread_x: float, spread_y: float) -> np.ndarray:
    """A bump on the crop, with `x` from its midline and `y` from its top, in face widths."""
    return np.exp(-(((X - 0.5 - x) / spread_x) ** 2 + ((Y - y) / spread_y) ** 2) / 2)


def _rigid_flows() -> np.ndarray:
    x, y, zero = X - 0.5, Y - 0.5, np.zeros_like(X)
    nose = bell(0, 0.55, 0.055, 0.08)
    sockets = bell(0.185, 0.35, 0.08, 0.06) + bell(-0.185, 0.35, 0.08, 0.06)
    depth = 0.09 * nose - 0.02 * sockets - 1.2 * x**2 - 0.75 * (y + 0.04) ** 2
    affine = [pair for term in (zero + 1, x, y) for pair in ((term, zero), (zero, term))]
    # Heads differ in shape. Sideways that is safe to allow for, since expressions are symmetric.
    shapes = [(0.05 * nose, zero), (0.3 * y**2, zero)]
    flows = np.array([*affine, *shapes, (depth, zero), (zero, depth)], np.float32)
    return np.ascontiguousarray(np.moveaxis(flows, 1, -1))


# `(n, SIZE, SIZE, 2)`. A *head* is a weight for each; the last two are yaw and pitch in radians.
RIGID_FLOWS = _rigid_flows()
STRETCH, TURN = slice(2, 6, 3), slice(-2, None)


def degrees_turned(head: list[float]) -> float:
    return math.degrees(math.hypot(*head[TURN]))


def turn_terms(yaw: Any, pitch: Any) -> np.ndarray:
    """Yaw, pitch and their products, along the last axis."""
    yaw, pitch = yaw / _TYPICAL_TURN, pitch / _TYPICAL_TURN
    return np.array([yaw, pitch, yaw * yaw, yaw * pitch, pitch * pitch], np.float32).T


class OwnShape(NamedTuple):
    """How a head differs from the average: the flow that goes with each of `turn_terms`."""

    flows: np.ndarray
    covariance: np.ndarray

    def error_at(self, terms: np.ndarray) -> float:
        """In face widths. It is large at a turn that the head has not been seen to make."""
        return _ERROR_SCALE * math.sqrt(terms @ self.covariance @ terms)


def unknown_shape(length: int) -> OwnShape:
    return OwnShape(np.zeros((len(_RIDGE), length), np.float32), np.linalg.inv(_RIDGE))


def fit_own_shape(terms: np.ndarray, skins: np.ndarray) -> OwnShape:
    """Learn from samples of one person: their `turn_terms`, and the flows that their heads leave.

    A sample counts only as far as its turn could explain it, so that expressions are not learned
    away.
    """
    terms = terms.astype(float)
    points = skins.shape[1] / 2

    def trust(flows: np.ndarray, slack: float | np.ndarray) -> np.ndarray:
        return 1 / (1 + (np.einsum("ij,ij->i", flows, flows) / points / slack**2) ** 2)

    weights = plausible = trust(skins, _SLACK + _SLACK_WHEN_TURNED * np.hypot(*terms.T[:2]))
    for slack in (2 * _SLACK, 1.5 * _SLACK, 1.5 * _SLACK, _SLACK):
        weighted = terms.T * weights
        covariance = np.linalg.inv(weighted @ terms + _RIDGE)
        own = (covariance @ weighted).astype(np.float32) @ skins
        weights = plausible * trust(skins - terms.astype(np.float32) @ own, slack)
    return OwnShape(own, covariance)


def turned_back(crop: np.ndarray, head: np.ndarray) -> np.ndarray:
    """A square crop of any size with the head's motion undone."""
    flow = cv2.resize(np.tensordot(head * len(crop), RIGID_FLOWS, 1), crop.shape)
    relative = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
    return cv2.remap(crop, flow, None, relative, None, cv2.BORDER_REPLICATE)
