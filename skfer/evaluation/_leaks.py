"""Finding the same pictures under different subject ids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length

from skfer._fingerprint import digest
from skfer._samples import map_samples
from skfer.exceptions import InputError
from skfer.faces import FaceCropper
from skfer.io import Clip, as_samples


def check_subjects(X: Any, groups: Any, *, n_jobs: int | None = None) -> None:
    """Raise an `InputError` if clips with different subject ids share a picture.

    Pixels are compared, so copies, links, arrays and other lossless formats are all found. A clip
    is known by its first and last frames, and a video by its first. Rows of features are not
    compared, and nothing is if `groups` is None.

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).integers(0, 256, (3, 32, 32), np.uint8)
    >>> check_subjects([(a, b), (a, c)], ["ann", "bob"])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    skfer.exceptions.InputError: Sample 0 of subject 'ann' and Sample 1 of subject 'bob' share ...
    """
    refuse_copies(X, groups, n_jobs)


def refuse_copies(X: Any, groups: Any, n_jobs: int | None, faces: Any = None) -> None:
    """`check_subjects`. If the clips' `faces` are at hand, comparing those spares reading again."""
    if groups is None:
        return
    samples, subjects = as_samples(X), np.asarray(groups).tolist()
    check_consistent_length(samples, subjects)
    clips = [_as_clip(sample, index) for index, sample in enumerate(samples)]
    if pair := find_shared_picture(clips, subjects, n_jobs, faces):
        first, second = (f"{clips[place].name} of subject {subjects[place]!r}" for place in pair)
        raise InputError(
            f"{first} and {second} share a picture, so one person would count as two. Give their "
            "clips one subject id, or remove the copies."
        )


def find_shared_picture(
    clips: list[Clip], owners: list[Any], n_jobs: int | None, faces: Any = None
) -> tuple[int, int] | None:
    """The places of two clips that have different owners and a picture in common, if any do."""
    shown = clips if faces is None else [Clip(sample, allow_still=True) for sample in faces]

    def compute(places: list[int]) -> list[np.ndarray]:
        return [np.array(list(map(digest, _ends(shown[place]))), "S32") for place in places]

    ends = map_samples("Looking for copies", compute, len(clips), n_jobs=n_jobs)
    marks = ((mark, place) for place, own in enumerate(ends) for mark in own)
    for mark, places in _contested(marks, owners):
        frame = next(frame for frame in _ends(shown[places[0]]) if digest(frame) == mark.decode())
        recordings = [place for place in places if _is_recording(clips[place])]
        # A title or a fade from black may open anyone's recording, so those are compared whole.
        may_be_title = faces is None and recordings == places
        if np.ptp(frame) and (not may_be_title or _has_face(frame)):
            return _of_two_owners(places, owners)
        wholes = ((digest(*map(digest, clips[place].frames())), place) for place in recordings)
        for _, copies in _contested(wholes, owners):
            return _of_two_owners(copies, owners)
    return None


def _as_clip(sample: Any, index: int) -> Clip:
    return sample if isinstance(sample, Clip) else Clip(sample, index, allow_still=True)


def _ends(clip: Clip) -> list[np.ndarray]:
    """A clip's outer frames. A model may also take a bare picture or flow, or refuse a sample."""
    with suppress(InputError, OSError):
        if clip.length is None:  # Reaching a video's end would take as long as cropping it.
            return list(islice(clip.frames(), 1))
        return list(clip.frames({0, clip.length - 1}))
    is_array = isinstance(clip.source, np.ndarray) and clip.source.dtype.kind in "uif"
    return [clip.source] if is_array and clip.source.ndim > 1 else []


def _has_face(frame: np.ndarray) -> bool:
    return bool(FaceCropper(cache=None).has_face([(frame, frame)])[0])


def _is_recording(clip: Clip) -> bool:
    with suppress(InputError):
        return clip.length is None or clip.length > 2
    return False


def _contested(
    marks: Iterable[tuple[Any, int]], owners: list[Any]
) -> Iterator[tuple[Any, list[int]]]:
    """Each mark that more than one owner has, with the places of its clips."""
    by_mark = defaultdict(list)
    for mark, place in marks:
        by_mark[mark].append(place)
    for mark, places in by_mark.items():
        if len({owners[place] for place in places}) > 1:
            yield mark, places


def _of_two_owners(places: list[int], owners: list[Any]) -> tuple[int, int]:
    return places[0], next(place for place in places if owners[place] != owners[places[0]])
