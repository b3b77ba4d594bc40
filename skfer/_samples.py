"""Running one computation on every sample: in threads, through the cache, with progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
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

    def run(indices: Sequence[int], wait: bool) -> Iterable[tuple[int, np.ndarray]]:
        try:
            if cache is None:
                return list(zip(indices, compute(list(indices)), strict=True))
            return _through_cache(compute, {index: key(index) for index in indices}, cache, wait)
        except tolerated:
            return [(index, np.empty(0)) for index in indices]

    results = _Results(count)
    with serial_opencv(), _threads(n_jobs if count > batch_size else 1) as spread:
        batches = [
            range(count)[start : start + batch_size] for start in range(0, count, batch_size)
        ]
        # Several batches a task, since each result wakes this thread to compete for the GIL.
        step = min(len(batches) // 32, _BATCHES_A_TASK) or 1
        tasks = [batches[start : start + step] for start in range(0, len(batches), step)]
        done = spread(lambda task: [item for batch in task for item in run(batch, False)], tasks)
        for index, array in chain.from_iterable(done):
            results.add(index, array)
            announce(task, count - len(results.missing), count)
        for late in sorted(results.missing):
            for index, array in run([late], True):
                results.add(index, array)
                announce(task, count - len(results.missing), count)
    return results.arrays


def _through_cache(
    compute: Callable[[list[int]], Iterable[np.ndarray]],
    keys: dict[int, str],
    cache: Cache,
    wait: bool,
) -> Iterable[tuple[int, np.ndarray]]:
    found, mine = {}, []
    with ExitStack() as claims:
        for index, key in keys.items():
            array = cache.get(key)
            if array is None and claims.enter_context(cache.claim(key, wait)):
                array = cache.get(key)  # The last holder of the claim may just have stored it.
                if array is None:
                    mine.append(index)
            if array is not None:
                found[index] = array
        if mine:
            for index, array in zip(mine, compute(mine), strict=True):
                cache.put(keys[index], array)
                found[index] = array
    return found.items()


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
