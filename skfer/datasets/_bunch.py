"""The form that every dataset takes."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skfer._labels import STANDARD_LABELS
from skfer.exceptions import InputError
from skfer.faces import FaceCropper
from skfer.io import Clip

NO_FACE = "no face found"
_PER_CLIP = ("data", "target", "groups", "flow")


def make_dataset(
    data: list[Any],
    table: pd.DataFrame,
    skipped: Iterable[tuple[str, str]] = (),
    *,
    name: str = "clips",
    cohort: str | None = None,
    cropped: bool = False,
    sources: Iterable[str] = (),
) -> Bunch:
    """Join clips to their table, whose `label` and `subject` columns may be absent."""
    table = table.reset_index(drop=True)
    columns = {}
    for column, standard in (("label", STANDARD_LABELS), ("subject", frozenset())):
        if column in table:
            table[column] = columns[column] = one_spelling(table[column], standard)
    return Bunch(
        data=data,
        target=columns.get("label"),
        target_type="classes",
        groups=columns.get("subject"),
        frame=table,
        skipped=pd.DataFrame(list(skipped), columns=["clip", "reason"]),
        name=name,
        cohort=cohort,
        cropped=cropped,
        sources=list(sources),
    )


def unlabelled(clips: list[Any], skipped: Iterable[tuple[str, str]] = ()) -> Bunch:
    """A dataset of clips that nothing is known about."""
    return make_dataset(clips, pd.DataFrame(index=range(len(clips))), skipped)


def suit_cropper(cropper: FaceCropper, dataset: Bunch) -> None:
    """Switch the default detector off where a dataset's frames are cropped already."""
    if dataset.get("cropped") and cropper.detector == FaceCropper().detector:
        cropper.set_params(detector=None)


def drop_faceless(dataset: Bunch, cropper: FaceCropper | None = None) -> Bunch:
    """Return a dataset without the clips in which no face is found, ready to cross-validate.

    The dropped clips are listed in the result's `skipped` table. Pass the pipeline's own `cropper`,
    and the crops made here are served to it from the cache.
    """
    return select(dataset, (cropper or FaceCropper()).has_face(dataset.data), NO_FACE)


def select(dataset: Bunch, keep: Any, reason: str) -> Bunch:
    """Return a dataset of the clips where `keep` is true, with the others added to `skipped`."""
    if np.shape(keep) != (len(dataset.data),) or not np.isin(keep, (0, 1)).all():
        raise InputError(
            f"keep must be true or false for each of the {len(dataset.data)} clips. To choose by "
            "indices, pass np.isin(np.arange(len(dataset.data)), indices)."
        )
    keep = np.asarray(keep, bool)
    result = Bunch(**dataset)
    for name in _PER_CLIP:
        if isinstance(values := dataset.get(name), np.ndarray):
            result[name] = values[keep]
        elif isinstance(values, pd.DataFrame):
            result[name] = values[keep].reset_index(drop=True)
        elif values is not None:
            result[name] = [value for value, kept in zip(values, keep, strict=True) if kept]
    if "frame" in dataset:
        result.frame = dataset.frame[keep].reset_index(drop=True)
    names = clip_names(dataset.data)
    dropped = [(names[index], reason) for index in np.flatnonzero(~keep)]
    earlier = dataset.skipped.to_numpy().tolist() if "skipped" in dataset else []
    result.skipped = pd.DataFrame([*earlier, *dropped], columns=["clip", "reason"])
    return result


def clip_names(clips: Iterable[Any]) -> list[str]:
    """Each clip's path, or its last frame's, or else its number."""
    return [Clip(clip).path or f"sample {index}" for index, clip in enumerate(clips)]


def one_spelling(values: Iterable[str], standard: frozenset[str]) -> np.ndarray:
    """Spell alike the names that differ only in case or spaces, as the first of them is spelled."""
    spellings = {name: name for name in standard}
    tidy = (" ".join(unicodedata.normalize("NFC", value).split()) for value in values)
    return np.array([spellings.setdefault(value.casefold(), value) for value in tidy])
