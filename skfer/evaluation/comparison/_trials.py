"""Preparing datasets for a comparison, and splitting them."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from skfer._labels import BASIC_EXPRESSIONS
from skfer._params import check_choice
from skfer.datasets import clip_names, load_dataset, select
from skfer.evaluation._evaluate import make_splits, take
from skfer.evaluation._leaks import check_subjects, find_shared_picture
from skfer.evaluation._splits import ProtocolSplit, Split
from skfer.evaluation._targets import are_classes
from skfer.evaluation.comparison._study import Study
from skfer.exceptions import InputError
from skfer.io import as_clips, is_path


@dataclass
class Trial:
    """One test of every method: the clips of one dataset or of two, and their splits."""

    name: str
    sources: list[str]
    clips: list[Any]
    names: list[str]
    y: np.ndarray
    groups: np.ndarray | None
    splits: list[Split]


def named_datasets(datasets: Any, study: Study) -> dict[str, Bunch]:
    """Load what is given as a path, and leave out the clips that the study has no use for."""
    if is_path(datasets) or isinstance(datasets, Bunch):
        datasets = [datasets]
    items = (
        datasets.items() if isinstance(datasets, Mapping) else ((None, item) for item in datasets)
    )
    named: dict[str, Bunch] = {}
    seen: set[str] = set()
    for given_name, dataset in items:
        if is_path(dataset):
            dataset = load_dataset(dataset, **study.loader_options())
        name = stem = given_name or dataset.get("name", "clips")
        if dataset.get("target_type") == "numbers" or not are_classes(np.asarray(dataset.target)):
            raise InputError(
                f"compare takes one class for each clip, which {name} does not have. Score action "
                "units and numbers with evaluate."
            )
        while name in named:
            name = f"{stem} ({len(named) + 1})" if name == stem else f"{name}'"
        named[name] = _restricted(dataset, study)
        seen.update(_folded(np.unique(dataset.target)))
        if not len(named[name].data):
            raise InputError(f"{name} has no clip with one of the labels {study.labels}.")
    if not named:
        raise InputError("Give at least one dataset.")
    # A paper's own list may have classes that a dataset lacks.
    asked = () if study.labels is None or study.labels == BASIC_EXPRESSIONS else study.labels
    if unknown := sorted(set(_folded(asked)) - seen):
        raise InputError(
            f"No clip is labelled {unknown[0]!r}. The labels are {', '.join(sorted(seen))}."
        )
    return named


def make_trials(
    datasets: dict[str, Bunch], study: Study, train_on: str | None, same_people: bool | None
) -> list[Trial]:
    if train_on is None:
        return [_within(name, dataset, study) for name, dataset in datasets.items()]
    check_choice("train_on", train_on, datasets)
    if len(datasets) < 2:
        raise InputError("To train on one dataset and test on another, give at least two.")
    return [_across(datasets, train_on, name, same_people) for name in datasets if name != train_on]


def check_for_copies(trial: Trial, n_jobs: int | None) -> None:
    """Refuse a trial in which one picture would stand for two people."""
    if len(trial.sources) == 1:
        with _naming(trial.name):
            check_subjects(trial.clips, trial.groups, n_jobs=n_jobs)
        return
    ((train, test),) = trial.splits
    used, sides = [*train, *test], ["train"] * len(train) + ["test"] * len(test)
    if pair := find_shared_picture(
        as_clips(take(trial.clips, used), allow_still=True), sides, n_jobs
    ):
        (trained, tested), (source, target) = (trial.names[used[i]] for i in pair), trial.sources
        raise InputError(
            f"{trained} of {source} and {tested} of {target} share a picture, so one person would "
            "be both trained and tested. Remove them from one dataset, or give them one subject id "
            "in both and say same_people=True (--same-people)."
        )


@contextmanager
def _naming(dataset: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{dataset}: {error}") from error


def _folded(labels: Iterable[Any]) -> list[str]:
    return [str(label).casefold() for label in labels]


def _restricted(dataset: Bunch, study: Study) -> Bunch:
    everything = np.ones(len(dataset.data), bool)
    wanted = np.isin(_folded(dataset.target), _folded(study.labels)) if study.labels else everything
    dataset = select(dataset, wanted, "its label is not in the study")
    if study.min_frames > 2 and len(dataset.data):
        long_enough = [
            (clip.length or np.inf) >= study.min_frames
            for clip in as_clips(dataset.data, allow_still=True)
        ]
        if any(long_enough):  # Otherwise it is a dataset of pairs, not one with some short clips.
            dataset = select(dataset, long_enough, f"it has under {study.min_frames} frames")
    return dataset


def _within(name: str, dataset: Bunch, study: Study) -> Trial:
    y, groups = np.asarray(dataset.target), dataset.get("groups")
    groups = None if groups is None else np.asarray(groups)
    cv = ProtocolSplit(
        study.protocol, study.n_splits, by_subject=study.by_subject, random_state=study.random_state
    )
    with _naming(name):
        splits = make_splits(cv, y, groups)
    return Trial(name, [name], list(dataset.data), clip_names(dataset.data), y, groups, splits)


def _across(
    datasets: dict[str, Bunch], source: str, target: str, same_people: bool | None
) -> Trial:
    """Train on `source` and test on `target`, in the classes and without the people they share."""
    train, test = datasets[source], datasets[target]
    y = np.concatenate([train.target, test.target])
    in_train = np.arange(len(y)) < len(train.target)
    usable, groups = np.isin(y, train.target) & np.isin(y, test.target), None
    if train.get("groups") is None or test.get("groups") is None:
        warnings.warn(
            f"Without subject ids, {source} and {target} may show the same people.", stacklevel=2
        )
    else:
        ids = np.char.lower(np.concatenate([train.groups, test.groups]).astype(str))
        shared = sorted(set(ids[in_train].tolist()) & set(ids[~in_train].tolist()))
        if same_people is None and train.get("cohort") and test.get("cohort"):
            same_people = train.cohort == test.cohort
        if shared and same_people is None:
            raise InputError(
                f"{source} and {target} both have a subject {shared[0]!r}. Say whether such ids "
                "are the same people, with same_people=True or False (--same-people or "
                "--different-people)."
            )
        groups = ids if same_people else np.char.add(np.where(in_train, "train:", "test:"), ids)
        usable &= ~(in_train & np.isin(groups, groups[~in_train]))
    usable &= np.isin(y, y[usable & in_train])
    if len(set(y[usable])) < 2:
        raise InputError(
            f"{source} has fewer than two of {target}'s classes, once the people in both are left "
            "out of training. Give datasets with the same labels and other people."
        )
    clips = [*train.data, *test.data]
    split = np.flatnonzero(usable & in_train), np.flatnonzero(usable & ~in_train)
    names = clip_names(train.data) + clip_names(test.data)
    return Trial(f"{source} → {target}", [source, target], clips, names, y, groups, [split])
