"""The protocols for splitting clips into training and test sets."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from sklearn import model_selection
from sklearn.utils import check_random_state

from skfer._params import check_choice, check_integer
from skfer.exceptions import InputError

Split = tuple[np.ndarray, np.ndarray]
# The default number of splits and, for random splits, the share that is tested.
PROTOCOLS = {"kfold": (5, None), "halves": (2, 0.5), "60-40": (10, 0.4), "loso": (None, None)}
_TRIES = 200


class ProtocolSplit(model_selection.BaseCrossValidator):
    """Split by subject, keeping every class on both sides.

    Parameters
    ----------
    protocol : {"kfold", "halves", "60-40", "loso"}
        Stratified folds; Anthwal and Ganotra's random halves; Allaert et al.'s random 60/40 splits;
        or leave one subject out.
    n_splits : int, optional
        By default 5 folds (fewer if there are fewer subjects), 2 halves or 10 splits of 60/40.
    by_subject : bool
        False splits the clips regardless of subject, so that the same people are on both sides.
    random_state : int, RandomState or None

    Examples
    --------
    >>> labels, subjects = list("abababab"), list("11223344")
    >>> [test.tolist() for _, test in ProtocolSplit("loso").split(labels, labels, subjects)]
    [[0, 1], [2, 3], [4, 5], [6, 7]]
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        protocol: str = "kfold",
        n_splits: int | None = None,
        *,
        by_subject: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.protocol = protocol
        self.n_splits = n_splits
        self.by_subject = by_subject
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits that `split` yields."""
        check_choice("protocol", self.protocol, PROTOCOLS)
        default, share = PROTOCOLS[self.protocol]
        if default is None:
            return len(np.unique(self._units(y, groups)))
        if self.n_splits is not None:
            check_integer("n_splits", self.n_splits, 1 if share else 2, 10_000)
            return self.n_splits
        if share or y is None:
            return default
        return min(default, len(np.unique(self._units(y, groups))))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the indices of each training set and test set."""
        count, y = self.get_n_splits(X, y, groups), np.asarray(y)
        units, unit = self._units(y, groups), "subject" if self.by_subject else "clip"
        if y.shape != units.shape:
            raise InputError(f"Got {y.size} labels for {units.size} subject ids. Give one a clip.")
        sizes = {label: len(np.unique(units[y == label])) for label in np.unique(y).tolist()}
        rarest = min(sizes, key=sizes.__getitem__)
        if len(sizes) < 2:
            raise InputError(f"Every clip is labelled {rarest!r}. Add clips of another class.")
        if sizes[rarest] < 2:
            raise InputError(
                f"Class {rarest!r} has only one {unit}, so it cannot be both trained and tested. "
                f"Add another {unit}, or leave the class out."
            )
        random = check_random_state(self.random_state)
        if self.protocol == "loso":
            yield from model_selection.LeaveOneGroupOut().split(y, y, units)
        elif self.protocol == "kfold":
            if count > len(np.unique(units)):
                raise InputError(
                    f"{count} folds need as many {unit}s, and there are {len(np.unique(units))}. "
                    "Ask for fewer folds."
                )
            if sizes[rarest] < count:
                warnings.warn(
                    f"Class {rarest!r} has {sizes[rarest]} {unit}s, too few to be in each of "
                    f"{count} test folds. Its recall is pooled over the folds that have it.",
                    stacklevel=2,
                )
            yield from _folds(y, units, count, random, sizes)
        else:
            yield from self._random_splits(y, units, count, random)

    def _units(self, y: Any, groups: Any) -> np.ndarray:
        """What must not be on both sides."""
        if not self.by_subject:
            return np.arange(len(y))
        if groups is None:
            raise InputError(
                "Splitting by subject needs groups. Pass them, or set by_subject=False."
            )
        return np.asarray(groups)

    def _random_splits(
        self, y: np.ndarray, units: np.ndarray, count: int, random: np.random.RandomState
    ) -> list[Split]:
        kind = "GroupShuffleSplit" if self.by_subject else "StratifiedShuffleSplit"
        share, classes = PROTOCOLS[self.protocol][1], len(np.unique(y))
        splitter = getattr(model_selection, kind)(
            count * _TRIES, test_size=share, random_state=random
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
        warnings.warn("Subjects differ so in their classes that some folds lack one.", stacklevel=3)
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in best]
