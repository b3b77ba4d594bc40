"""Warping and linearising one pyramid level, for both variational solvers.

The first six planes of a solver's workspace are u, v, the image's mask, and the first frame with
its x and y derivatives.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy import float32, uint64

from skfer._jit import helper
from skfer.flow._board import PAD, Board, cell, gradient, mark_image, pack, pack_flow

# Each pixel of the second frame holds grey, d/dx, d/dy and a spare: one machine vector.
_LANES = 4


def _sample_code(_context: Any, samples: Any, corner: Any, row: Any, across: Any, down: Any) -> Any:
    """Weighted sum of the 4×4 pixels from `corner`, all lanes at once.

    Numba vectorises only across the steps of a loop, which scattered reads defeat.
    """
    result = types.UniTuple(types.float32, 3)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, stride, x_weights, y_weights = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        lane = ir.IntType(32)
        pixel, line = (ir.VectorType(ir.FloatType(), count) for count in (_LANES, 4 * _LANES))
        pixels = builder.bitcast(data, pixel.as_pointer())

        def pick(vector: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(vector, vector, ir.VectorType(lane, len(lanes))(lanes))

        def blend(values: list[Any], weights: Any) -> Any:
            total = zero = values[0].type(None)
            for tap, value in enumerate(values):
                weight = builder.insert_element(zero, builder.extract_value(weights, tap), lane(0))
                product = builder.fmul(value, pick(weight, [0] * zero.type.count), flags=["fast"])
                total = builder.fadd(total, product, flags=["fast"])
            return total

        lines = []
        for _ in range(4):
            address = builder.bitcast(builder.gep(pixels, [start]), line.as_pointer())
            lines.append(builder.load(address, align=4))
            start = builder.add(start, stride)
        columns = blend(lines, y_weights)
        taps = [pick(columns, [*range(x * _LANES, (x + 1) * _LANES)]) for x in range(4)]
        total = blend(taps, x_weights)
        lanes = [builder.extract_element(total, lane(index)) for index in range(3)]
        return context.make_tuple(builder, result, lanes)

    return result(samples, types.int64, types.int64, across, down), generate


_sample: Any = intrinsic(_sample_code)


@helper
def _catmull_rom(t: float32) -> tuple[float32, float32, float32, float32]:
    s, half = float32(1) - t, float32(0.5)
    bend = half * t * s
    return -bend * s, s + bend * (s + s - t), t + bend * (t + t - s), -bend * t


@helper
def load_level(
    board: Board, first: np.ndarray, second: np.ndarray, flow: np.ndarray, planes: np.ndarray
) -> np.ndarray:
    """Fill the six shared planes, and return the second frame in the form that `compare` reads."""
    height, width, _, _ = board
    pack_flow(board, flow, planes[0], planes[1])
    mark_image(board, planes[2])
    grey, dx, dy = planes[3], planes[4], planes[5]
    pack(board, second, grey)
    gradient(board, grey, dx, dy)
    samples = np.empty((height + 2 * PAD, width + 2 * PAD, _LANES), float32)
    rows, edge = samples.reshape(len(samples), -1), PAD * _LANES
    for y in range(height + 2 * PAD):
        source_y = min(max(y - PAD, 0), height - 1)
        for parity in range(2):
            start = cell(board, source_y, parity)
            for step in range((width + 1 - parity) // 2):
                i, x = start + uint64(step), uint64(_LANES * (2 * step + parity + PAD))
                rows[y, x], rows[y, x + uint64(1)] = grey[i], dx[i]
                rows[y, x + uint64(2)], rows[y, x + uint64(3)] = dy[i], 0
        for k in range(edge):
            rows[y, k] = rows[y, edge + k % _LANES]
            rows[y, -1 - k] = rows[y, -1 - edge - k % _LANES]
    pack(board, first, grey)
    gradient(board, grey, dx, dy)
    return samples


@helper
def compare(board: Board, planes: np.ndarray, samples: np.ndarray, terms: np.ndarray) -> None:
    """Warp the second frame along the flow and fill Ix, Iy, Iz, visibility, Ixz and Iyz.

    Ix and Iy average both frames. Iz is such that the residual of a flow is `Ix·u + Iy·v + Iz`.
    The derivatives are warped, not taken after warping: those would depend on the flow's own
    gradient, which makes repeated warps diverge.
    """
    height, width, _, _ = board
    u, v, grey, dx, dy = planes[0], planes[1], planes[3], planes[4], planes[5]
    ix, iy, iz, visible, ixz, iyz = terms[0], terms[1], terms[2], terms[3], terms[4], terms[5]
    zero, last_x, last_y = float32(0), float32(width - 1), float32(height - 1)
    row = samples.shape[1]
    corner, weights = np.empty(width, np.int32), np.empty((8, width), float32)
    x0, x1, x2, x3 = weights[0], weights[1], weights[2], weights[3]
    y0, y1, y2, y3 = weights[4], weights[5], weights[6], weights[7]
    for y in range(height):
        for parity in range(2):
            start, count = cell(board, y, parity), (width + 1 - parity) // 2
            # Addresses and weights come first, in a loop of their own that can be vectorised.
            for k in range(count):
                i = start + uint64(k)
                to_x, to_y = float32(np.int32(2 * k + parity)) + u[i], float32(y) + v[i]
                at_x, at_y = min(max(to_x, zero), last_x), min(max(to_y, zero), last_y)
                visible[i] = abs(at_x - to_x) + abs(at_y - to_y) < float32(0.5)
                column, line = np.floor(at_x), np.floor(at_y)
                x0[k], x1[k], x2[k], x3[k] = _catmull_rom(at_x - column)
                y0[k], y1[k], y2[k], y3[k] = _catmull_rom(at_y - line)
                corner[k] = (np.int32(line) + PAD - 1) * row + np.int32(column) + PAD - 1
            for k in range(count):
                i = start + uint64(k)
                # Clamped again as an integer, so that not even a NaN can read out of bounds.
                at = min(max(corner[k], 0), (height + 1) * row - 4)
                iz[i], ixz[i], iyz[i] = _sample(
                    samples, at, row, (x0[k], x1[k], x2[k], x3[k]), (y0[k], y1[k], y2[k], y3[k])
                )
    for i in range(len(u)):
        mx, my = float32(0.5) * (ixz[i] + dx[i]), float32(0.5) * (iyz[i] + dy[i])
        ix[i], iy[i] = mx, my
        iz[i] -= grey[i] + mx * u[i] + my * v[i]
    for i in range(len(u)):
        ixz[i] -= dx[i]
        iyz[i] -= dy[i]
