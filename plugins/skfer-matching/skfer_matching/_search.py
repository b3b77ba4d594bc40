"""Searching one frame for the patches of another, on a grid of points."""

from functools import lru_cache

import numpy as np

from skfer_matching._patches import RIVAL_DISTANCE, WALSH_COUNT, Patches

_LEAF_SIZE = 4
_PASSES = 4
# Percent added to a cost for each pixel of length: of like patches, the nearest should win.
_TOLL = 2
_NO_TRIALS = np.empty((0, 0, 0, 2), np.int8)
_AROUND = np.array([(x, y) for x in (-4, 0, 4) for y in (-4, 0, 4) if x or y])


class Field:
    """The best whole-pixel vectors found so far, from one frame's grid into another frame.

    Parameters
    ----------
    source, target : ndarray of shape (8, H, W)
        The frames' Walsh-Hadamard features, which propose matches at any distance.
    stride : int
        Pixels between points of the grid.
    """

    def __init__(self, source: np.ndarray, target: np.ndarray, stride: int) -> None:
        self.stride = stride
        ys, xs = (np.arange(min(stride, side) // 2, side, stride) for side in source.shape[1:])
        self.points = np.stack(np.meshgrid(xs, ys), axis=-1)
        self.vectors = np.zeros_like(self.points)
        found = _look_up(self.sample(source).reshape(WALSH_COUNT, -1), target)
        self._offers = found.reshape(len(ys), len(xs), 2, 2) - self.points[:, :, None]

    def sample(self, image: np.ndarray) -> np.ndarray:
        """The values of an image, or of a stack of them, at the grid's points."""
        x, y = self.points[0, 0]
        return image[..., y :: self.stride, x :: self.stride]

    def improve(self, first: Patches, second: Patches, reach: int) -> None:
        """Try the tree's proposals, the neighbours' vectors and random steps of up to `reach`."""
        self._search(first, second, self._offers, reach, _TOLL)

    def settle(self, first: Patches, second: Patches) -> None:
        """Let the motions found compete without the toll, which shrinks objects that move far."""
        self._search(first, second, self._offers[:, :, :0].copy(), 1, 0)

    def _search(
        self, first: Patches, second: Patches, offers: np.ndarray, reach: int, toll: int
    ) -> None:
        from skfer_matching._search_kernels import improve

        # A new array, so that a shallow copy of a field goes its own way.
        self.vectors = self.vectors.copy()
        trials = _trials(*self.points.shape[:2], reach)
        self.costs = improve(first, second, self.points, self.vectors, offers, trials, toll)

    def second_best(self, first: Patches, second: Patches) -> np.ndarray:
        """The least cost of another place: one that the tree proposed, or one beside the best."""
        from skfer_matching._search_kernels import improve

        best = self.vectors[:, :, None]
        beside = best + _AROUND
        is_rival = np.abs(self._offers - best).max(axis=-1, keepdims=True) >= RIVAL_DISTANCE
        rivals = np.concatenate([np.where(is_rival, self._offers, beside[:, :, :1]), beside], 2)
        return improve(first, second, self.points, beside[:, :, 0].copy(), rivals, _NO_TRIALS, 0)

    def costs_in_place(self, first: Patches, second: Patches) -> np.ndarray:
        """The cost of no motion at each point."""
        from skfer_matching._search_kernels import improve

        still, no_offers = np.zeros_like(self.points), self._offers[:, :, :0].copy()
        return improve(first, second, self.points, still, no_offers, _NO_TRIALS, 0)

    def agrees_with(self, backward: "Field", tolerance: float) -> np.ndarray:
        """Where the backward vector nearest to a vector's end leads back to its start."""
        cells = (self.points + self.vectors) // self.stride
        rows, columns = backward.points.shape[:2]
        back = backward.vectors[cells[..., 1].clip(0, rows - 1), cells[..., 0].clip(0, columns - 1)]
        miss = self.vectors + back
        return np.hypot(miss[..., 0], miss[..., 1]) <= tolerance


def _look_up(queries: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Two pixels whose features are near to each query's.

    The tree holds the queries and not the pixels, since there are far fewer to sort.
    """
    from skfer_matching._search_kernels import nearest_in_leaves

    count = queries.shape[1]
    depth = max(count // _LEAF_SIZE, 1).bit_length() - 1
    nodes = np.resize(np.arange(count), (1, -(-count >> depth) << depth))
    splits = [np.zeros(1, np.float32)]  # The root is node 1.
    for level in range(depth):
        values, half = queries[level % WALSH_COUNT], nodes.shape[1] // 2
        nodes = np.take_along_axis(nodes, values[nodes].argsort(axis=1), axis=1)
        splits.append(values[nodes[:, half - 1 : half + 1]].mean(axis=1))
        nodes = nodes.reshape(-1, half)
    return nearest_in_leaves(queries.T.copy(), np.concatenate(splits), nodes, features)


@lru_cache(maxsize=16)
def _trials(rows: int, columns: int, reach: int) -> np.ndarray:
    """Random steps. The seed is fixed, so that a pair always gets the same flow."""
    shape = _PASSES, rows, columns, 2
    return np.random.default_rng(0).integers(-reach, reach, shape, np.int8, endpoint=True)
