"""Pooling maps and histograms of direction over a grid of cells."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce

import cv2
import numpy as np


def direction_means(
    flow: np.ndarray,
    grid: int,
    bins: int,
    soft: bool,
    *,
    start: float = 0.0,
    arc: float = 2 * math.pi,
) -> np.ndarray:
    """Average the vectors' lengths over each cell by direction, giving `(grid, grid, bins)`."""
    from skfer.features._kernels import pool_directions

    flow, _ = _thinned(flow, grid, soft)
    return pool_directions(flow, bins, start, arc, soft, *_grid_shares(flow, grid, soft))


def strain_means(flow: np.ndarray, grid: int, signed: bool, soft: bool) -> np.ndarray:
    """Average the strain over each cell, giving eight signed channels or one of magnitude."""
    from skfer.features._kernels import pool_strain

    flow, spacing = _thinned(flow, grid, soft)
    return pool_strain(flow, signed, *_grid_shares(flow, grid, soft)) / spacing


def gradient_means(image: np.ndarray, grid: int, bins: int) -> np.ndarray:
    """Average an image's gradient over soft cells by direction, giving `(grid, grid, bins)`."""
    from skfer.features._kernels import pool_gradients

    return pool_gradients(image, bins, True, *_grid_shares(image, grid, True))


def summed(cells: Iterable[np.ndarray]) -> np.ndarray:
    """Add up the descriptions of a sample's flows."""
    return reduce(np.add, cells)


def shares_of_total(cells: np.ndarray) -> np.ndarray:
    """Scale each cell's histogram to sum to 1. An empty one stays empty."""
    return cells / np.maximum(cells.sum(axis=-1, keepdims=True), 1e-30)


def unit(values: np.ndarray, length: float = 1.0) -> np.ndarray:
    from skfer.features._block_kernels import scaled_to

    return scaled_to(values, float(length)).reshape(values.shape)


def compressed(cells: np.ndarray) -> np.ndarray:
    """Square roots, faded outside the face and scaled to length 1: where it moves, not how far."""
    from skfer.features._block_kernels import weighted_roots

    return unit(weighted_roots(cells, face_weights(len(cells))))


@lru_cache
def face_weights(grid: int) -> np.ndarray:
    """How much of each cell is face rather than hair or background."""
    y, x = np.mgrid[-0.5:0.5:128j, -0.5:0.5:128j]
    shares = _shares(128, grid, True)
    return shares @ ((x / 0.45) ** 2 + ((y - 0.02) / 0.52) ** 2 < 1) @ shares.T


def _thinned(flow: np.ndarray, grid: int, soft: bool) -> tuple[np.ndarray, int]:
    """Soft cells blur the flow anyway, so halve it down to about four samples a cell."""
    spacing = 1
    while soft and min(flow.shape[:2]) >= 8 * grid:
        flow, spacing = cv2.resize(flow, (flow.shape[1] // 2, flow.shape[0] // 2)), spacing * 2
    return flow, spacing


def _grid_shares(image: np.ndarray, grid: int, soft: bool) -> tuple[np.ndarray, np.ndarray]:
    return _shares(image.shape[0], grid, soft), _shares(image.shape[1], grid, soft)


@lru_cache
def _shares(length: int, grid: int, soft: bool) -> np.ndarray:
    """Each cell's weights `(grid, length)` on the pixels of one axis. They sum to 1."""
    edges, pixels = np.linspace(0, length, grid + 1)[:, None], np.arange(length)
    shares = np.clip(np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels), 0, 1)
    if soft:  # As if the map were first blurred by half a cell.
        blur = cv2.GaussianBlur(
            np.eye(length), (1, 2 * round(2 * length / grid) + 1), length / grid / 2
        )
        shares = shares @ blur
        shares[shares < 0.02 * shares.max(axis=1, keepdims=True)] = 0
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
