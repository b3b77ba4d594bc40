"""Finishing one sample's cells. NumPy would hand the GIL over at each of these small steps."""

import numpy as np
from numpy import float32

from skfer._jit import brief_kernel


@brief_kernel
def scaled_to(values: np.ndarray, length: float) -> np.ndarray:
    """A flat copy with that length."""
    flat, total = values.ravel(), 0.0
    for i in range(len(flat)):
        total += np.float64(flat[i]) * flat[i]
    result, gain = np.empty(len(flat), float32), length / (np.sqrt(total) + 1e-6)
    for i in range(len(flat)):
        result[i] = flat[i] * gain
    return result


@brief_kernel
def weighted_roots(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The square roots of `(grid, grid, channels)`, times a weight for each cell."""
    roots = np.empty(cells.shape, float32)
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            for channel in range(cells.shape[2]):
                roots[y, x, channel] = np.sqrt(cells[y, x, channel]) * weights[y, x]
    return roots


@brief_kernel
def contrast_weights(cells: np.ndarray, blur: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The `weights` over the root of the contrast around each cell; `blur` smooths one axis."""
    grid = len(cells)
    energy, total = np.zeros((grid, grid), float32), float32(0)
    for y in range(grid):
        for x in range(grid):
            for channel in range(cells.shape[2]):
                energy[y, x] += cells[y, x, channel] * cells[y, x, channel]
            total += energy[y, x]
    for _ in range(2):  # Along the rows, writing them as columns; twice.
        turned = np.empty_like(energy)
        for y in range(grid):
            for x in range(grid):
                near = float32(0)
                for k in range(grid):
                    near += blur[x, k] * energy[y, k]
                turned[x, y] = near
        energy = turned
    # So that plain skin is not scaled up to look like an edge. Set with the fusion recipe, which
    # was designed on CK+ and KDEF-dyn.
    floor = float32(0.05 * total / energy.size + 1e-6)
    for y in range(grid):
        for x in range(grid):
            energy[y, x] = weights[y, x] / np.sqrt(np.sqrt(energy[y, x] + floor))
    return energy


@brief_kernel
def pair_means(blocks: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In each row, the mean of two places for each pair of places."""
    means = np.empty((len(blocks), len(first)), float32)
    for row in range(len(blocks)):
        for k in range(len(first)):
            means[row, k] = (blocks[row, first[k]] + blocks[row, second[k]]) * float32(0.5)
    return means
