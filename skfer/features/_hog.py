"""Histograms of oriented gradients, of the apex or of its difference from the neutral face."""

import math
from functools import lru_cache
from typing import Any, ClassVar

import cv2
import numpy as np

from skfer._params import check_choice, check_integer, check_number
from skfer.exceptions import InputError
from skfer.features._descriptor import SizedDescriptor, describe_each, feature_names, numbered

DIFFERENCES = ("darker", "brighter", "signed", "absolute")


def difference_image(neutral: np.ndarray, apex: np.ndarray, part: str) -> np.ndarray:
    """One part of `apex - neutral`, as uint8."""
    if part == "signed":
        # HOG ignores an offset, and blocks are normalised, so halving loses only the last bit.
        signed = apex.astype(np.int16) - neutral
        signed -= signed.min()
        return (signed if signed.max() <= 255 else signed // 2).astype(np.uint8)
    if part == "absolute":
        return cv2.absdiff(neutral, apex)
    return cv2.subtract(neutral, apex) if part == "darker" else cv2.subtract(apex, neutral)


def block_histograms(image: np.ndarray, cell: int, block: int, bins: int, sqrt: bool) -> np.ndarray:
    """HOG as `(block row, block column, cell row, cell column, bin)`.

    With `sqrt`, gradients are taken of the square root of the grey values.
    """
    from skfer.features._hog_kernel import hog_blocks

    rows, columns = (
        _cell_weights(count, cell, block) for count in _block_counts(image.shape, cell, block)
    )
    whole_cells = image[: rows.shape[1], : columns.shape[1]]
    padded = cv2.copyMakeBorder(whole_cells, 1, 1, 1, 1, cv2.BORDER_REFLECT_101).astype(np.float32)
    return hog_blocks(cv2.sqrt(padded) if sqrt else padded, int(bins), int(block), rows, columns)


@lru_cache
def _cell_weights(count: int, cell: int, block: int) -> np.ndarray:
    """Along one axis, each pixel's weight in each cell of `count` blocks."""
    side = block * cell
    pixels = np.arange(side)
    window = np.exp(-0.5 * ((pixels - side / 2) / (side / 4)) ** 2)
    nearness = np.maximum(1 - np.abs((pixels + 0.5) / cell - 0.5 - np.arange(block)[:, None]), 0)
    weights = np.zeros((count, block, (count - 1) * cell + side), np.float32)
    for index in range(count):
        weights[index, :, index * cell : index * cell + side] = window * nearness
    return weights.reshape(count * block, -1)


def _block_counts(shape: tuple[int, ...], cell: int, block: int) -> tuple[int, int]:
    rows, columns = (length // cell - block + 1 for length in shape)
    if min(rows, columns) < 1:
        raise InputError(
            f"Faces of {shape[1]}×{shape[0]} are smaller than one HOG block of {block * cell} px. "
            "Use larger crops or smaller cells."
        )
    return rows, columns


class _HOG(SizedDescriptor):
    takes_faces = True
    _prefix: ClassVar[str]
    cell: int
    block: int
    bins: int
    row_length: float | None

    def transform(self, X: Any) -> np.ndarray:
        """Return the float32 features `(n, d)`."""
        self._check_params()
        faces = self._same_size(X)
        rows = describe_each(self.blocks, faces)
        if self.row_length is not None:
            rows *= self.row_length / math.sqrt(rows.shape[1] / (self.block**2 * self.bins))
        return rows

    def blocks(self, faces: np.ndarray) -> np.ndarray:
        """One sample's unscaled `(block row, block column, cell row, cell column, bin)`."""
        # A signed difference has no natural zero to take roots from.
        sqrt = getattr(self, "difference", None) != "signed"
        return block_histograms(self.image(faces), self.cell, self.block, self.bins, sqrt)

    def image(self, faces: np.ndarray) -> np.ndarray:
        """The picture of one sample whose gradients are described."""
        return faces[-1]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each feature by its block's row and column, its cell and its bin."""
        rows, columns = _block_counts(self._fitted_shape(), self.cell, self.block)
        places = numbered("row", rows), numbered("col", columns), numbered("cell", self.block**2)
        return feature_names([self._prefix], *places, numbered("bin", self.bins))

    def _check_params(self) -> None:
        check_integer("cell", self.cell, 2, 1024)
        check_integer("block", self.block, 1, 16)
        check_integer("bins", self.bins, 2, 180)
        if self.row_length is not None:
            check_number("row_length", self.row_length, 1e-6)


class StaticHOG(_HOG):
    """HOG of the last face alone: Anthwal and Ganotra's static baseline.

    Parameters
    ----------
    cell : int
        Side of a cell, in pixels.
    block : int
        Cells a side in a block. Blocks step by one cell and are L2-Hys normalised.
    bins : int
        Unsigned orientations.
    row_length : float or None
        The length of a row whose every block has texture. The default gives the features about
        the total variance of `FlowTemplateCorrelator`'s, so that the two can be joined. None leaves
        each block at length 1.

    References
    ----------
    Dalal and Triggs (2005). "Histograms of Oriented Gradients for Human Detection". CVPR.

    Anthwal and Ganotra (2020). "Dynamic Features Based on Flow-Correlation and HOG for Recognition
    of Discrete Facial Expressions". doi:10.18280/ria.340508.
    """

    _prefix = "hog"
    takes_stills = True

    def __init__(
        self, *, cell: int = 8, block: int = 2, bins: int = 9, row_length: float | None = 14.0
    ) -> None:
        self.cell = cell
        self.block = block
        self.bins = bins
        self.row_length = row_length


class DynHOG(_HOG):
    """HOG of the difference between the last face and the first (Anthwal and Ganotra, 2020).

    Parameters
    ----------
    difference : {"darker", "brighter", "signed", "absolute"}
        "darker" is `max(neutral - apex, 0)`, where wrinkles and an open mouth show. The paper's is
        "signed"; "brighter" is what subtracting uint8 images with saturation gives.
    cell, block, bins, row_length
        As in `StaticHOG`.

    References
    ----------
    Anthwal and Ganotra (2020). "Dynamic Features Based on Flow-Correlation and HOG for Recognition
    of Discrete Facial Expressions". doi:10.18280/ria.340508.

    Examples
    --------
    >>> DynHOG().transform(np.zeros((1, 2, 256, 256), np.uint8)).shape
    (1, 34596)
    """

    _prefix = "dynhog"

    def __init__(
        self,
        difference: str = "darker",
        *,
        cell: int = 8,
        block: int = 2,
        bins: int = 9,
        row_length: float | None = 14.0,
    ) -> None:
        self.difference = difference
        self.cell = cell
        self.block = block
        self.bins = bins
        self.row_length = row_length

    def image(self, faces: np.ndarray) -> np.ndarray:
        """The picture of one sample whose gradients are described."""
        return difference_image(faces[0], faces[-1], self.difference)

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("difference", self.difference, DIFFERENCES)
