"""The recommended pipeline's blocks for one sample, folded, and before they are scaled."""

import numpy as np

from skfer.features._cells import direction_means, face_weights, strain_means
from skfer.features._descriptor import mirror_pairs, mirrored_bins
from skfer.features._soft_hog import soft_hog
from skfer.features._strain import MIRRORED_SLOPES

_GRID, _BINS = 16, 8
_MIRRORED_BINS = tuple(mirrored_bins(_BINS, soft=True))


def folded_hog(face: np.ndarray) -> np.ndarray:
    """The soft HOG of a uint8 crop, averaged with its mirror image: 1,024 values."""
    return _folded(soft_hog(face, _GRID, _BINS), _MIRRORED_BINS)


def folded_motion(flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roots of a flow's directions and of its signed strain, folded likewise."""
    from skfer.features._block_kernels import weighted_roots

    directions = direction_means(flow, _GRID, _BINS, soft=True)
    strain = strain_means(flow, _GRID, signed=True, soft=True)
    return (
        _folded(weighted_roots(directions, face_weights(_GRID)), _MIRRORED_BINS),
        _folded(weighted_roots(strain, face_weights(_GRID)), MIRRORED_SLOPES),
    )


def _folded(cells: np.ndarray, mirrored_channels: tuple[int, ...]) -> np.ndarray:
    from skfer.features._block_kernels import pair_means

    left, right, _ = mirror_pairs(_GRID, mirrored_channels)
    return pair_means(cells.reshape(1, -1), left, right)[0]
