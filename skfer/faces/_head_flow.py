"""The part of a flow between two unwrapped faces that the head made, not the skin.

Lengths are in face widths, and flows are sampled at the cells of a `Skin`.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from skfer.faces._regions import eyes_at, face_at
from skfer.faces._unwrap import GRID, mean_surface

# What a nod leaves unexplained, as a share of what is unexplained without one. On London faces,
# generated nods leave up to 0.49, and expressions, generated or real, 0.6 or more.
_SURELY_A_NOD, _NOT_A_NOD = 0.5, 0.6
_SIMILARITY, _TURN = np.s_[0:4], np.s_[4:8]
_Y, _X = (np.mgrid[:GRID, :GRID] + 0.5) / GRID
SKIN_CELLS = face_at(_X, _Y) & ~np.logical_or(*eyes_at(_X, _Y))
_SKIN_INDEX = np.flatnonzero(np.dstack([SKIN_CELLS] * 2))
# Eyes, nose and cheeks, which an expression moves least.
_MID_FACE = (_Y > 0.27) & (_Y < 0.62) & (abs(_X - 0.5) < 0.35)


class HeadFlow(NamedTuple):
    """A flow `(GRID, GRID, 2)`, and the weights of the fields that it is the sum of."""

    flow: np.ndarray
    weights: np.ndarray

    @property
    def degrees(self) -> float:
        """About how far the head turned or nodded."""
        return math.degrees(math.sqrt(max(self.weights @ _bending() @ self.weights, 0)))


class Leftover(NamedTuple):
    """A turn and a nod in radians, and the flow that they leave on the skin: u, v, u, v..."""

    yaw: float
    pitch: float
    flow: np.ndarray


class _Fitter:
    """Fits the first few of the head's fields to a flow, on some of the cells."""

    def __init__(self, fields: np.ndarray, cells: np.ndarray) -> None:
        self._cells, chosen = np.flatnonzero(cells), fields[:, cells]
        rows, columns = np.triu_indices(len(fields))
        self._fields = np.ascontiguousarray(chosen.reshape(len(fields), -1))
        self._products = np.ascontiguousarray((chosen[rows] * chosen[columns]).sum(axis=-1))

    def __call__(self, flow: np.ndarray) -> tuple[np.ndarray, float]:
        from skfer.faces._head_kernels import fit_fields

        return fit_fields(self._fields, self._products, flow.reshape(-1, 2), self._cells)


@cache
def _fields() -> np.ndarray:
    """A turn moves each point by its depth. The other terms allow for a face's own shape."""
    x, y, depth = _X - 0.5, _Y - 0.5, mean_surface().cells[..., 2].clip(max=0.3)
    one, zero = np.ones_like(x), np.zeros_like(x)
    similarity = (one, zero), (zero, one), (x, y), (-y, x)
    turn = (depth, zero), (x * x, zero), (y * y, zero), (y, x)
    nod = (zero, depth), (zero, x * x), (zero, y * y)  # No stretch: that is how surprise looks.
    return np.array([np.dstack(field) for field in (*similarity, *turn, *nod)], np.float32)


@cache
def _fitters() -> tuple[_Fitter, _Fitter, _Fitter]:
    fields = _fields()
    return (
        _Fitter(fields[_SIMILARITY], _MID_FACE),
        _Fitter(fields[: _TURN.stop], SKIN_CELLS),
        _Fitter(fields, SKIN_CELLS),
    )


def head_flow(flow: np.ndarray) -> HeadFlow:
    """Fit a turn, a nod and a motion in the plane.

    Expressions are nearly symmetric, so none passes for a turn. A smile does pass in part for a
    nod, which therefore counts only where it explains most of the flow.
    """
    in_plane, without_nod, with_nod = _fitters()
    (turned, left_by_turn), (nodded, left_by_nod) = without_nod(flow), with_nod(flow)
    nod = (_NOT_A_NOD - left_by_nod / (left_by_turn + 1e-9)) / (_NOT_A_NOD - _SURELY_A_NOD)
    weights = nodded * min(max(nod, 0), 1)
    weights[_SIMILARITY], weights[_TURN] = 0, turned[_TURN]
    fields = _fields().reshape(len(weights), -1)
    weights[_SIMILARITY] = in_plane(flow - (weights @ fields).reshape(flow.shape))[0]
    return HeadFlow((weights @ fields).reshape(flow.shape), weights)


def leftover_of(flow: np.ndarray) -> Leftover:
    """Unlike `head_flow`, it takes out any nod, so that it changes smoothly with the pose."""
    fields, fit = _rigid()
    weights = fit(flow)[0]
    yaw, pitch = weights[-2:].tolist()
    return Leftover(yaw, pitch, flow.take(_SKIN_INDEX) - weights @ fields)


@cache
def _rigid() -> tuple[np.ndarray, _Fitter]:
    fields = _fields()[[0, 1, 2, 3, _TURN.start, _TURN.stop]]
    return np.ascontiguousarray(fields[:, SKIN_CELLS].reshape(len(fields), -1)), _Fitter(
        fields, SKIN_CELLS
    )


def plane_flow(flow: np.ndarray) -> np.ndarray:
    """Fit a motion in the plane alone."""
    return np.tensordot(_fitters()[0](flow)[0], _fields()[_SIMILARITY], 1)


@cache
def _bending() -> np.ndarray:
    """The form that gives a field's square beyond any similarity, in squared radians of turn."""
    fields = _fields()[:, SKIN_CELLS].reshape(len(_fields()), -1).astype(float)
    flat = fields[_SIMILARITY]
    fields -= fields @ np.linalg.pinv(flat) @ flat
    form = fields @ fields.T
    return form / form[_TURN.start, _TURN.start]
