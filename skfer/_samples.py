"""Running one computation on every sample: in threads, through the cache, with progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import Any

import joblib
import numpy as np
from joblib.parallel import get_active_backend

from skfer._cache import Cache
from skfer._opencv import serial_opencv

_BATCHES_A_TASK = 8

Progress = Callable[[str, int, int], None]
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def report_progress(callback: Progress) -> Iterator[None]:
    """Call `callback(task, done, total)` as the steps inside the block work through samples."""
    token = _progress.set(callback)
    try:
        yield
    finally:
        _progress.reset(token)


def announce(task: str, done: int, total: int) -> None:
    if callback := _progress.get():
        callback(task, done, total)


def map_samples(
    task: str,
    compute: Callable[[list[int]], Iterable[np.ndarray]],
    count: int,
    *,
    n_jobs: int | None,
    cache: Cache | None = None,
    key: Callable[[int], str] = str,
    batch_size: int = 1,
    tolerated: tuple[type[Exception], ...] = (),
) -> np.ndarray | list[np.ndarray]:
    """Gather `compute(indices)` over all samples, into one array if the results have one shape.

    Samples that another thread or process is computing are put off to a second pass, so that each
    is computed once and nobody waits while there is other work. A batch that raises a `tolerated`
    error gives empty arrays.
    """

    def run(indices: Sequence[int], wait: bool = False) -> dict[int, np.ndarray]:
        failed: dict[int, np.ndarray] = {}

        def in_batches(wanted: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
            for batch in _split(wanted, batch_size):
                try:
                    yield from zip(batch, compute(list(batch)), strict=True)
                except tolerated:
                    failed.update(dict.fromkeys(batch, np.empty(0)))

        if cache is None:
            return dict(in_batches(indices)) | failed
        return cache.fill({index: key(index) for index in indices}, in_batches, wait) | failed

    def keep(done: Iterable[dict[int, np.ndarray]]) -> None:
        for index, array in chain.from_iterable(map(dict.items, done)):
            results.add(index, array)
            announce(task, count - len(results.missing), count)

    results = _Results(count)
    # Several batches a task, since each result wakes this thread to compete for the GIL.
    batches_a_task = min(count // batch_size // 32, _BATCHES_A_TASK) or 1
    with serial_opencv(), _threads(n_jobs if count > batch_size else 1) as spread:
        keep(spread(run, _split(range(count), batch_size * batches_a_task)))
        keep(run([late], wait=True) for late in sorted(results.missing))
    return results.arrays


def _split(indices: Sequence[int], size: int) -> list[Sequence[int]]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def active_cluster() -> Any:
    """The Dask client behind joblib's active backend, if that is Dask's."""
    return getattr(get_active_backend()[0], "client", None)


@contextmanager
def _threads(n_jobs: int | None) -> Iterator[Callable[..., Iterator]]:
    """Yield a `map`. In a joblib worker or on a cluster the cores are taken, so the plain one."""
    is_serial = n_jobs == 1 or get_active_backend()[0].nesting_level or active_cluster()
    if is_serial or (count := joblib.effective_n_jobs(n_jobs)) == 1:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


class _Results:
    """Copies results into one array as they come, so that they are never in memory twice."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.missing = set(range(count))
        self.arrays: np.ndarray | list[np.ndarray] = []

    def add(self, index: int, array: np.ndarray) -> None:
        if len(self.missing) == self._count:
            try:
                self.arrays = np.empty((self._count, *array.shape), array.dtype)
            except MemoryError:  # One long clip among short ones.
                self.arrays = [array] * self._count
        if isinstance(self.arrays, np.ndarray) and self.arrays.shape[1:] != array.shape:
            rows = enumerate(self.arrays)
            self.arrays = [array if place in self.missing else row.copy() for place, row in rows]
        self.arrays[index] = array if isinstance(self.arrays, np.ndarray) else array.copy()
        self.missing.remove(index)
