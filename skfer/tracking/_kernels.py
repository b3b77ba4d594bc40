"""The inner loops of measuring a face's motion."""

import numpy as np
from numpy import float32

from skfer._jit import helper, kernel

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
    `products` has the dot product at each point for each pair of fields, as an upper triangle.
    """
    count, length = fields.shape
    weights = np.zeros(count, float32)
    misses, pulls = flow.copy(), np.empty(len(trust), float32)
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
def correlate_zones(first: np.ndarray, second: np.ndarray, zones: np.ndarray) -> np.ndarray:
    """Correlate two flattened zero-mean images under each of some masks."""
    correlations = np.empty(len(zones))
    for zone in range(len(zones)):
        dot = first_energy = second_energy = float32(0)
        for i in range(len(first)):
            a, b = first[i] * zones[zone, i], second[i] * zones[zone, i]
            dot += a * b
            first_energy += a * a
            second_energy += b * b
        correlations[zone] = dot / np.sqrt(np.float64(first_energy) * second_energy + 1e-6)
    return correlations
