"""The inner loops of measuring a face's motion."""

import numpy as np
from numpy import float32

from skfer._jit import helper, kernel
from skfer.faces._kernels import sample_points

_SOFTNESS = 0.001  # Face widths. Smaller misses count by their squares.


@helper
def _dot(first: np.ndarray, second: np.ndarray) -> float32:
    total = float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def fit_fields(
    fields: np.ndarray, products: np.ndarray, flow: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """The weights of the `fields` whose sum is nearest to `flow`; both hold u, v, u, v and so on.

    It minimises the sum of distances, not of their squares, so that moving skin counts for little.
    Only the points that have a `trust` are used, which are the first ones.
    `products` has the dot product at each point for each pair of fields, as an upper triangle.
    """
    count, length = len(fields), 2 * len(trust)
    weights = np.zeros(count, float32)
    misses, pulls = flow[:length].copy(), np.empty(len(trust), float32)
    system, shares = np.empty((count, count + 1)), np.empty((count, len(trust)), float32)
    for row in range(count):
        for point in range(len(trust)):
            u, v = flow[2 * point], flow[2 * point + 1]
            shares[row, point] = fields[row, 2 * point] * u + fields[row, 2 * point + 1] * v
    for step in range(6):
        for point in range(len(trust)):
            u, v = misses[2 * point], misses[2 * point + 1]
            distance = np.sqrt(u * u + v * v) if step else float32(0)
            pulls[point] = trust[point] / (distance + float32(_SOFTNESS))
        pair = 0
        for row in range(count):
            for column in range(row, count):
                system[row, column] = _dot(pulls, products[pair])
                pair += 1
            system[row, count] = _dot(pulls, shares[row])
        for row in range(count):  # Elimination, on the upper triangle of a symmetric system.
            for lower in range(row + 1, count):
                for column in range(lower, count + 1):
                    system[lower, column] -= (
                        system[row, lower] * system[row, column] / system[row, row]
                    )
        for i in range(length):
            misses[i] = flow[i]
        for row in range(count - 1, -1, -1):
            for column in range(row + 1, count):
                system[row, count] -= system[row, column] * weights[column]
            weights[row] = system[row, count] / system[row, row]
            for i in range(length):
                misses[i] -= weights[row] * fields[row, i]
    return weights


@kernel
def fit_head_motion(
    flow: np.ndarray,
    points: np.ndarray,
    fields: np.ndarray,
    products: np.ndarray,
    trust: np.ndarray,
    rigid: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the first `rigid` fields in a square flow, and what those leave of it.

    `points` are flat indices of pixels. Lengths are in sides of the square.
    """
    vectors, skin = flow.reshape(-1, 2), np.empty(2 * len(points), float32)
    for k in range(len(points)):
        for axis in range(2):
            skin[2 * k + axis] = vectors[points[k], axis] / len(flow)
    head = fit_fields(fields, products, skin, trust)[:rigid]
    for row in range(rigid):
        for i in range(len(skin)):
            skin[i] -= head[row] * fields[row, i]
    return head, skin


@kernel
def correlate_zones(
    first: np.ndarray, second: np.ndarray, flow: np.ndarray, points: np.ndarray, zones: np.ndarray
) -> np.ndarray:
    """Correlate two zero-mean images once a flow is undone, at the points of zones 1 to 3."""
    side, count = len(first), len(points)
    xs, ys, values = np.empty(count, float32), np.empty(count, float32), np.empty(count, float32)
    for k in range(count):
        y, x = divmod(np.uint32(points[k]), np.uint32(side))
        xs[k], ys[k] = x + flow[y, x, 0], y + flow[y, x, 1]
    sample_points(second, xs, ys, np.empty(count, np.int32), values)
    sums, pixels, correlations = np.zeros((4, 3)), first.reshape(-1), np.empty(3)
    for k in range(count):
        a, b, zone = pixels[points[k]], values[k], zones[k]
        sums[zone, 0] += a * b
        sums[zone, 1] += a * a
        sums[zone, 2] += b * b
    for zone in range(1, 4):
        correlations[zone - 1] = sums[zone, 0] / np.sqrt(sums[zone, 1] * sums[zone, 2] + 1e-6)
    return correlations
