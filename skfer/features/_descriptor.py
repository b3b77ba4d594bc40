"""What the descriptors share: one row a sample, and feature names."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skfer._base import StatelessStep
from skfer._labels import are_standard
from skfer._params import check_choice, check_integer
from skfer._samples import map_samples, report_progress
from skfer.exceptions import SkferError
from skfer.io import as_faces, as_flows, check_same_size


def describe_each(
    describe: Callable[[np.ndarray], np.ndarray],
    samples: list[np.ndarray],
    n_jobs: int | None = None,
) -> np.ndarray:
    """Return float32 `(n, d)`."""

    def compute(indices: list[int]) -> list[np.ndarray]:
        return [np.asarray(describe(samples[index]), np.float32).ravel() for index in indices]

    with report_progress(lambda *_: None):  # Too quick to be worth a bar.
        return np.asarray(map_samples("", compute, len(samples), n_jobs=n_jobs, batch_size=16))


def feature_names(*axes: Iterable[str]) -> np.ndarray:
    """Join every combination of the axes' labels, the last axis varying fastest."""
    return np.array(["_".join(labels) for labels in product(*axes)], dtype=object)


def numbered(word: str, count: int) -> list[str]:
    return [f"{word}{index}" for index in range(count)]


def samples_for(step: Any, X: Any) -> list[np.ndarray]:
    """Flows, or faces for a step that `takes_faces`: lone ones only if it `takes_stills`."""
    if getattr(step, "takes_faces", False):
        return as_faces(X, type(step).__name__, allow_still=getattr(step, "takes_stills", False))
    return as_flows(X, type(step).__name__)


class SizedDescriptor(StatelessStep):
    """A descriptor whose number of features follows the size of the frames."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the frames' size, for the feature names. `transform` works without this."""
        self._check_params()
        samples = samples_for(self, X)
        check_same_size(samples, type(self).__name__)
        self.frame_shape_ = samples[0].shape[1:3]
        return self

    def _same_size(self, X: Any) -> list[np.ndarray]:
        samples = samples_for(self, X)
        check_same_size(samples, type(self).__name__, getattr(self, "frame_shape_", ()))
        return samples

    def _fitted_shape(self) -> tuple[int, ...]:
        if not hasattr(self, "frame_shape_"):
            raise NotFittedError("The feature names depend on the frames' size: call fit first.")
        return self.frame_shape_


class GridDescriptor(StatelessStep):
    """Describes each sample by some channels, direction bins by default, in each cell of a grid."""

    _prefix: ClassVar[str]
    grid: int
    bins: int

    def transform(self, X: Any) -> np.ndarray:
        """Return the float32 features `(n, d)`."""
        self._check_params()
        return describe_each(self._describer(), samples_for(self, X), getattr(self, "n_jobs", None))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each feature by its cell's row and column, and its channel."""
        rows, columns = numbered("row", self.grid), numbered("col", self._column_count())
        return feature_names(self._blocks(), rows, columns, self._channels())

    def _blocks(self) -> list[str]:
        return [self._prefix]

    def _describer(self) -> Callable[[np.ndarray], np.ndarray]:
        return self._cells

    def _column_count(self) -> int:
        return self.grid

    def _cells(self, sample: np.ndarray) -> np.ndarray:
        """One sample's `(grid, grid, channels)`, stacked if there are several blocks."""
        raise NotImplementedError

    def _channels(self) -> list[str]:
        return numbered("bin", self.bins)

    def _check_params(self) -> None:
        check_integer("grid", self.grid, 1, 128)
        if hasattr(self, "bins"):
            check_integer("bins", self.bins, 2, 120)


class FoldingDescriptor(GridDescriptor):
    """A grid descriptor that can average the face with its mirror image.

    For a linear model that is like training on mirrored faces too. It would hide a wink or a
    one-sided palsy, so `fold="auto"` folds only where all training labels are standard ones, or
    are action units that name no side.
    """

    fold: bool | str

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide from the labels whether to fold, where `fold` is "auto"."""
        self._check_params()
        labels = [] if y is None else np.ravel(getattr(y, "columns", y)).tolist()
        may_fold = bool(labels) and are_standard(labels)
        self.fold_ = may_fold if self.fold == "auto" else bool(self.fold)
        return self

    def _folds(self) -> bool:
        if self.fold != "auto":
            return bool(self.fold)
        check_is_fitted(self)
        return self.fold_

    def _describer(self) -> Callable[[np.ndarray], np.ndarray]:
        if not self._folds():
            return self._cells
        from skfer.features._block_kernels import pair_means

        left, right, size = mirror_pairs(self.grid, tuple(self._mirrored_channels()))
        return lambda sample: pair_means(self._cells(sample).reshape(-1, size), left, right)

    def _column_count(self) -> int:
        return (self.grid + 1) // 2 if self._folds() else self.grid

    def _mirrored_channels(self) -> list[int]:
        """For each channel, the one that it becomes in a mirror."""
        raise NotImplementedError

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("fold", self.fold, (True, False, "auto"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.fold == "auto"
        return tags


@lru_cache
def mirror_pairs(grid: int, channels: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, int]:
    """The places of a block's left half and of their mirror images, and the block's size."""
    places, half = np.arange(grid**2 * len(channels)).reshape(grid, grid, -1), (grid + 1) // 2
    return places[:, :half].ravel(), places[:, ::-1][:, :half, list(channels)].ravel(), places.size


def mirrored_bins(bins: int, soft: bool) -> list[int]:
    """Where direction bins that start at 0° land in a mirror."""
    if bins % 2:
        raise SkferError(f"Folding needs an even number of bins; got {bins}.")
    return [(bins // 2 - index - (not soft)) % bins for index in range(bins)]
