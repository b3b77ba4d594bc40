"""Squares that may hold a face, from MediaPipe's two detectors. The mesh decides on each."""

import math
from collections.abc import Iterator

import numpy as np

from skfer.faces._geometry import Pyramid, overlap, square_pose
from skfer.faces._networks import FAR_DETECTOR, NEAR_DETECTOR, Network

_LEAST_LOGIT = 0  # Even odds.
_MOST_CELLS = 200


def cell_centers(side: int) -> np.ndarray:
    """The `(x, y)` of a grid's cells in the unit square, row by row."""
    steps = (np.arange(side) + 0.5) / side
    return np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)


_ANCHORS = {
    NEAR_DETECTOR: np.vstack([cell_centers(16).repeat(2, 0), cell_centers(8).repeat(6, 0)]),
    FAR_DETECTOR: cell_centers(48),
}
# Where the mesh's square lies in each detector's box, at the median of the London photographs.
_BOX_TO_SQUARE = {NEAR_DETECTOR: square_pose(0.5, 0.44, 1.08), FAR_DETECTOR: np.eye(3)}


def whole_frame(pyramid: Pyramid, margin: float = 1.0, roll: float = 0.0) -> np.ndarray:
    height, width = pyramid.shape
    return square_pose((width - 1) / 2, (height - 1) / 2, margin * max(height, width), roll)


def tiles(pyramid: Pyramid, side: float) -> Iterator[np.ndarray]:
    """Squares that cover the frame, and overlap by at least a quarter."""
    columns, rows = (
        np.linspace(side / 2, length - side / 2, math.ceil((length / side - 1) / 0.75) + 1)
        if length > side
        else [length / 2]
        for length in pyramid.shape[::-1]
    )
    return (square_pose(x, y, side) for y in rows for x in columns)


def propose(detector: Network, pyramid: Pyramid, view: np.ndarray) -> list[np.ndarray]:
    """The faces that a detector sees in one square of a frame, the surest first."""
    boxes, logits = detector(pyramid.view(view, detector.size))
    (cells,) = np.nonzero(logits[:, 0] > _LEAST_LOGIT)
    squares: list[np.ndarray] = []
    for cell in cells[np.argsort(-logits[cells, 0], kind="stable")][:_MOST_CELLS].tolist():
        x, y, side, _, left_x, left_y, right_x, right_y = (boxes[cell, :8] / detector.size).tolist()
        anchor_x, anchor_y = _ANCHORS[detector][cell].tolist()
        roll = math.atan2(right_y - left_y, right_x - left_x)
        square = view @ square_pose(anchor_x + x, anchor_y + y, side, roll)
        if side > 0 and not any(overlap(square, other) for other in squares):
            squares.append(square)
    return [square @ _BOX_TO_SQUARE[detector] for square in squares]
