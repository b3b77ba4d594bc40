"""The protocols for splitting clips into training and test sets."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from sklearn import model_selection
from sklearn.utils import check_random_state

from skfer._params import check_choice, check_integer
from skfer.evaluation._targets import are_classes
from skfer.exceptions import InputError, SkferError

Split = tuple[np.ndarray, np.ndarray]
_TRIES = 200
_MOST_SPLITS = 10_000


class SubjectSplit(model_selection.BaseCrossValidator):
    """The base of the protocols, which split by subject and train on every class.

    Where `y` is not one class a sample, but None, columns or fractions, subjects are drawn freely.

    Parameters
    ----------
    n_splits : int, optional
        In place of the protocol's own number.
    by_subject : bool
        False splits the clips regardless of subject, so that the same people are on both sides.
    random_state : int, RandomState or None
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self, n_splits: int | None = None, *, by_subject: bool = True, random_state: Any = 0
    ) -> None:
        self.n_splits = n_splits
        self.by_subject = by_subject
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the indices of each training set and test set."""
        count, units = self.get_n_splits(X, y, groups), self._units(X, y, groups)
        if y is not None and (len(y),) != units.shape:
            raise InputError(f"Got {len(y)} labels for {units.size} subject ids. Give one a clip.")
        if are_classes(y := np.asarray(y)):
            self._check_classes(_class_sizes(y, units))
        elif len(np.unique(units)) < 2:
            raise InputError(f"There is only one {self._unit}. Add another to test on.")
        else:
            y = np.zeros(len(units), int)
        yield from self._draw(y, units, count)

    def _check_classes(self, sizes: dict[Any, int]) -> None:
        rarest = min(sizes, key=sizes.__getitem__)
        if len(sizes) < 2:
            raise InputError(f"Every clip is labelled {rarest!r}. Add clips of another class.")
        if sizes[rarest] < 2:
            raise InputError(
                f"Class {rarest!r} has only one {self._unit}, so it cannot be both trained and "
                f"tested. Add another {self._unit}, or leave the class out."
            )

    def _draw(self, y: np.ndarray, units: np.ndarray, count: int) -> Iterable[Split]:
        raise NotImplementedError

    @property
    def _unit(self) -> str:
        return "subject" if self.by_subject else "clip"

    def _units(self, X: Any, y: Any, groups: Any) -> np.ndarray:
        """What must not be on both sides."""
        if not self.by_subject:
            return np.arange(len(X if y is None else y))
        if groups is None:
            raise InputError(
                "Splitting by subject needs groups. Pass them, or set by_subject=False."
            )
        return np.asarray(groups)


class SubjectKFold(SubjectSplit):
    """Stratified folds of subjects: five, or fewer if there are fewer subjects."""

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits that `split` yields."""
        if self.n_splits is None:
            is_known = groups is not None if self.by_subject else X is not None or y is not None
            return min(5, len(np.unique(self._units(X, y, groups)))) if is_known else 5
        check_integer("n_splits", self.n_splits, 2, _MOST_SPLITS)
        return self.n_splits

    def _draw(self, y: np.ndarray, units: np.ndarray, count: int) -> list[Split]:
        if count > len(np.unique(units)):
            raise InputError(
                f"{count} folds need as many {self._unit}s, and there are {len(np.unique(units))}. "
                "Ask for fewer folds."
            )
        sizes = _class_sizes(y, units)
        if sizes[rarest := min(sizes, key=sizes.__getitem__)] < count:
            warnings.warn(
                f"Class {rarest!r} has {sizes[rarest]} {self._unit}s, too few to be in each of "
                f"{count} test folds. Its recall is pooled over the folds that have it.",
                stacklevel=3,
            )
        return _folds(y, units, count, check_random_state(self.random_state), sizes)


class LeaveOneSubjectOut(SubjectSplit):
    """Test each subject in turn, after training on all the others.

    Examples
    --------
    >>> labels, subjects = list("abababab"), list("11223344")
    >>> [test.tolist() for _, test in LeaveOneSubjectOut().split(labels, labels, subjects)]
    [[0, 1], [2, 3], [4, 5], [6, 7]]
    """

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits that `split` yields."""
        if self.n_splits is not None:
            raise SkferError(
                "Leaving one subject out makes a split for each subject, so it takes no number of "
                f"splits; got {self.n_splits!r}. Leave that out, or choose another protocol."
            )
        return len(np.unique(self._units(X, y, groups)))

    def _draw(self, y: np.ndarray, units: np.ndarray, count: int) -> Iterator[Split]:
        return model_selection.LeaveOneGroupOut().split(y, y, units)


class _RandomSplit(SubjectSplit):
    _usual_count: ClassVar[int]
    _tested_share: ClassVar[float]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits that `split` yields."""
        count = self._usual_count if self.n_splits is None else self.n_splits
        check_integer("n_splits", count, 1, _MOST_SPLITS)
        return count

    def _draw(self, y: np.ndarray, units: np.ndarray, count: int) -> list[Split]:
        kind = "GroupShuffleSplit" if self.by_subject else "StratifiedShuffleSplit"
        classes, random = len(np.unique(y)), check_random_state(self.random_state)
        splitter = getattr(model_selection, kind)(
            count * _TRIES, test_size=self._tested_share, random_state=random
        )
        drawn = splitter.split(y, y, units if self.by_subject else None)
        whole = (split for split in drawn if all(len(set(y[side])) == classes for side in split))
        try:
            splits = list(islice(whole, count))
        except ValueError:  # A side has fewer clips than there are classes.
            splits = []
        if len(splits) < count:
            raise InputError(
                f"Too few random splits keep all {classes} classes on both sides, because some "
                "classes have very few subjects or clips. Leave those out, or use protocol='loso'."
            )
        return splits


class RandomHalves(_RandomSplit):
    """Two random splits of the subjects into halves (Anthwal and Ganotra, 2020)."""

    _usual_count, _tested_share = 2, 0.5


class RandomSixtyForty(_RandomSplit):
    """Ten random splits that train on 60% of the subjects (Allaert et al., arXiv:1904.11592)."""

    _usual_count, _tested_share = 10, 0.4


PROTOCOLS: dict[str, type[SubjectSplit]] = {
    "kfold": SubjectKFold,
    "halves": RandomHalves,
    "60-40": RandomSixtyForty,
    "loso": LeaveOneSubjectOut,
}


class ProtocolSplit(SubjectSplit):
    """A protocol chosen by its name on the command line.

    Parameters
    ----------
    protocol : {"kfold", "halves", "60-40", "loso"}
        `SubjectKFold`, `RandomHalves`, `RandomSixtyForty` or `LeaveOneSubjectOut`.
    n_splits, by_subject, random_state
        As in `SubjectSplit`.
    """

    def __init__(
        self,
        protocol: str = "kfold",
        n_splits: int | None = None,
        *,
        by_subject: bool = True,
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_splits, by_subject=by_subject, random_state=random_state)
        self.protocol = protocol

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits that `split` yields."""
        return self._chosen().get_n_splits(X, y, groups)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the indices of each training set and test set."""
        return self._chosen().split(X, y, groups)

    def _chosen(self) -> SubjectSplit:
        check_choice("protocol", self.protocol, PROTOCOLS)
        return PROTOCOLS[self.protocol](
            self.n_splits, by_subject=self.by_subject, random_state=self.random_state
        )


def _class_sizes(y: np.ndarray, units: np.ndarray) -> dict[Any, int]:
    return {label: len(np.unique(units[y == label])) for label in np.unique(y).tolist()}


def _folds(
    y: np.ndarray,
    units: np.ndarray,
    count: int,
    random: np.random.RandomState,
    sizes: dict[Any, int],
) -> list[Split]:
    """The first draw that tests each class in as many folds as it can, or else the best of some."""
    best, best_cover = [], -1
    # Stratify on each subject's classes, so that a subject's many clips of one count once.
    _, first = np.unique(
        np.char.add(np.char.add(units.astype(str), "\n"), y.astype(str)), return_index=True
    )
    names = np.unique(units)
    for attempt in range(_TRIES):
        if attempt < 5 and max(sizes.values()) >= count:
            with warnings.catch_warnings(action="ignore"):  # `split` has warned of small classes.
                folds = model_selection.StratifiedGroupKFold(
                    count, shuffle=True, random_state=random
                )
                tested = [
                    units[first[test]] for _, test in folds.split(first, y[first], units[first])
                ]
        else:
            tested = np.array_split(random.permutation(names), count)
        masks = [np.isin(units, members) for members in tested]
        if all(mask.any() and len(set(y[~mask])) == len(sizes) for mask in masks):
            cover = sum(len(set(y[mask])) for mask in masks)
            if cover > best_cover:
                best, best_cover = masks, cover
            if cover == sum(min(size, count) for size in sizes.values()):
                break
    else:
        if not best:
            raise InputError(
                "No folds keep every class in every training set. Use protocol='loso'."
            )
        warnings.warn("Subjects differ so in their classes that some folds lack one.", stacklevel=4)
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in best]
