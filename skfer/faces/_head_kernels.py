"""The inner loop of telling a head's motion from its skin's."""

import numpy as np
from numpy import float32

from skfer._jit import brief_kernel, helper

_SOFTNESS = 0.001  # Face widths. Smaller misses count by their squares.
_STEPS = 6


@helper
def _dot(first: np.ndarray, second: np.ndarray) -> float32:
    total = float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@helper
def _solve(system: np.ndarray, weights: np.ndarray) -> None:
    """Elimination on the upper triangle of a symmetric system, whose last column is its target."""
    count = len(weights)
    for row in range(count):
        for lower in range(row + 1, count):
            for column in range(lower, count + 1):
                system[lower, column] -= system[row, lower] * system[row, column] / system[row, row]
    for row in range(count - 1, -1, -1):
        for column in range(row + 1, count):
            system[row, count] -= system[row, column] * weights[column]
        weights[row] = system[row, count] / system[row, row]


@brief_kernel
def fit_fields(
    fields: np.ndarray, products: np.ndarray, flow: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, float]:
    """The weights of the `fields` whose sum is nearest to a flow at `cells`, and the mean miss.

    It minimises the sum of distances, not of their squares, so that moving skin counts for little.
    A field holds u, v, u, v and so on. `products` has the dot product at each cell for each pair of
    fields, as an upper triangle.
    """
    count, points = len(fields), len(cells)
    target, misses = np.empty(2 * points, float32), np.empty(2 * points, float32)
    for point in range(points):
        target[2 * point], target[2 * point + 1] = flow[cells[point], 0], flow[cells[point], 1]
    shares = np.empty((count, points), float32)
    for row in range(count):
        for point in range(points):
            u, v = target[2 * point], target[2 * point + 1]
            shares[row, point] = fields[row, 2 * point] * u + fields[row, 2 * point + 1] * v
    weights, system = np.zeros(count, float32), np.empty((count, count + 1))
    pulls, total = np.ones(points, float32), float32(0)
    for _ in range(_STEPS):
        pair = 0
        for row in range(count):
            for column in range(row, count):
                system[row, column] = _dot(pulls, products[pair])
                pair += 1
            system[row, count] = _dot(pulls, shares[row])
        _solve(system, weights)
        for i in range(2 * points):
            misses[i] = target[i]
        for row in range(count):
            for i in range(2 * points):
                misses[i] -= weights[row] * fields[row, i]
        total = float32(0)
        for point in range(points):
            u, v = misses[2 * point], misses[2 * point + 1]
            distance = np.sqrt(u * u + v * v)
            pulls[point] = float32(1) / (distance + float32(_SOFTNESS))
            total += distance
    return weights, float(total) / points
