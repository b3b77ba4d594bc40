"""The compiled loops of the patch search. Importing Numba is slow, so import this on first use."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from skfer.plugin import helper, kernel
from skfer_matching._patches import RIVAL_DISTANCE, WALSH_COUNT, WORD, Patches

_WORST = 1 << 40
# Lets the toll on length tell flat patches apart, and keeps ratios of costs finite.
_COST_FLOOR = 16


def _distance_code(
    _context: Any, one: Any, _i: Any, two: Any, _j: Any, mask: Any, bitwise: Any
) -> Any:
    """Distance between the words at `one[i]` and `two[j]`, in a few vector instructions.

    Numba widens bytes to 64 bits before it subtracts them, which is several times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, wide = ir.VectorType(ir.IntType(8), WORD), ir.VectorType(ir.IntType(32), WORD)
        long = ir.IntType(64)

        def load(place: int, offset: Any) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            address = builder.bitcast(builder.gep(array.data, [offset]), word.as_pointer())
            return builder.load(address, align=1)

        a, b = (builder.and_(load(k, arguments[k + 1]), load(4, long(0))) for k in (0, 2))
        if bitwise.literal_value:
            bits = builder.bitcast(builder.xor(a, b), ir.IntType(8 * WORD))
            return builder.trunc(builder.ctpop(bits), long)
        gap = builder.sub(builder.zext(a, wide), builder.zext(b, wide))
        gap = builder.select(builder.icmp_signed("<", gap, wide(None)), builder.neg(gap), gap)
        kind = ir.FunctionType(wide.element, [wide])
        add = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.add.v{WORD}i32")
        return builder.zext(builder.call(add, [gap]), long)

    return types.int64(one, types.int64, two, types.int64, mask, bitwise), generate


_distance: Any = intrinsic(prefer_literal=True)(_distance_code)


@helper
def _patch_distance(
    one: np.ndarray, i: int, two: np.ndarray, j: int, taps: np.ndarray, mask: np.ndarray, bits: bool
) -> int:
    total = 0
    for k in range(len(taps)):
        if bits:
            total += _distance(one, i + taps[k], two, j + taps[k], mask, True)
        else:
            total += _distance(one, i + taps[k], two, j + taps[k], mask, False)
    return total


@kernel
def vote(length: np.ndarray, position: np.ndarray, bins: int) -> np.ndarray:
    """Share each gradient's length between the two bins nearest to its position on the circle."""
    votes = np.zeros((length.shape[0], length.shape[1], WORD), np.uint8)
    for y in range(length.shape[0]):
        for x in range(length.shape[1]):
            # The root keeps faint skin texture above the rounding, and edges within a byte.
            weight, low = min(16 * np.sqrt(length[y, x]), 255), int(position[y, x])
            share = position[y, x] - low
            low = low if low < bins else 0
            votes[y, x, low] = int(weight * (1 - share))
            votes[y, x, low + 1 if low + 1 < bins else 0] = int(weight * share)
    return votes


@kernel
def nearest_in_leaves(
    queries: np.ndarray, splits: np.ndarray, leaves: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """Drop every pixel down a kd-tree of the queries. Return each query's two nearest `(x, y)`."""
    _, height, width = features.shape
    found = np.zeros((len(queries), 2, 2), np.int64)
    distances = np.full((len(queries), 2), np.float32(1e30))
    nodes = np.empty(width, np.int64)
    for y in range(height):
        nodes[:] = 1
        level = 0
        while 1 << level < len(leaves):
            values = features[level % WALSH_COUNT, y]
            for x in range(width):
                nodes[x] = 2 * nodes[x] + (values[x] > splits[nodes[x]])
            level += 1
        for x in range(width):
            for slot in range(leaves.shape[1]):
                query, distance = leaves[nodes[x] - len(leaves), slot], np.float32(0)
                for k in range(WALSH_COUNT):
                    distance += (queries[query, k] - features[k, y, x]) ** 2
                if distance >= distances[query, 1]:
                    continue
                best_x, best_y = found[query, 0, 0], found[query, 0, 1]
                is_rival = max(abs(x - best_x), abs(y - best_y)) >= RIVAL_DISTANCE
                if distance < distances[query, 0]:
                    if is_rival:
                        found[query, 1, 0], found[query, 1, 1] = best_x, best_y
                        distances[query, 1] = distances[query, 0]
                    found[query, 0, 0], found[query, 0, 1], distances[query, 0] = x, y, distance
                elif is_rival:
                    found[query, 1, 0], found[query, 1, 1], distances[query, 1] = x, y, distance
    return found


@kernel
def improve(
    first: Patches,
    second: Patches,
    points: np.ndarray,
    field: np.ndarray,
    offers: np.ndarray,
    trials: np.ndarray,
    toll: int,
) -> np.ndarray:
    """Improve a grid of whole-pixel vectors in place, and return their costs.

    Each point first tries its `offers`. Then, in one pass for each of `trials` and from a new
    corner each time, it tries the vectors of the two neighbours just visited, and a random step.
    Each pixel of a vector's length adds `toll` percent to its cost.
    """
    one, lines, across, taps, mask, bitwise = first
    two, (rows, columns, _) = second.data, field.shape
    costs = np.full((rows, columns), _WORST)
    for turn in range(-1, len(trials)):
        down, right = 1 - 2 * (turn & 1), 1 - 2 * ((turn + 1) >> 1 & 1)
        for i in range(rows):
            row = i if down > 0 else rows - 1 - i
            for j in range(columns):
                column = j if right > 0 else columns - 1 - j
                x, y = points[row, column, 0], points[row, column, 1]
                best_u, best_v = field[row, column, 0], field[row, column, 1]
                best = costs[row, column]
                for k in range(1 + offers.shape[2] if turn < 0 else 3):
                    u, v = best_u, best_v
                    if turn < 0:
                        if k:
                            u, v = offers[row, column, k - 1, 0], offers[row, column, k - 1, 1]
                    elif k == 2:
                        u, v = u + trials[turn, row, column, 0], v + trials[turn, row, column, 1]
                    elif k == 0 and i:
                        u, v = field[row - down, column, 0], field[row - down, column, 1]
                    elif k == 1 and j:
                        u, v = field[row, column - right, 0], field[row, column - right, 1]
                    is_new = u != best_u or v != best_v or best == _WORST
                    if is_new and 0 <= x + u < len(across) and 0 <= y + v < len(lines):
                        here, there = lines[y] + across[x], lines[y + v] + across[x + u]
                        cost = _patch_distance(one, here, two, there, taps, mask, bitwise)
                        cost = (cost + _COST_FLOOR) * (100 + toll * (abs(u) + abs(v)))
                        if cost < best:
                            best, best_u, best_v = cost, u, v
                field[row, column, 0], field[row, column, 1] = best_u, best_v
                costs[row, column] = best
    return costs
