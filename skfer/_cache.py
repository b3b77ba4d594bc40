"""Stores of per-sample results: one in memory, which workers borrow, and folders."""

import io
import os
import threading
import warnings
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import cachetools
import filelock
import numpy as np
import xxhash
from joblib.externals.loky.backend import reduction

from skfer._cache_link import BorrowedCache, Compute, Ticket, lend
from skfer._files import replacing
from skfer.exceptions import SkferError

MEMORY_BYTES = 2 * 1024**3
_CHECKSUM_BYTES = 8
_Class = TypeVar("_Class", bound=type)


class _Store(ABC):
    @abstractmethod
    def get(self, key: str) -> np.ndarray | None: ...

    @abstractmethod
    def put(self, key: str, array: np.ndarray) -> None: ...

    @abstractmethod
    def claim(self, key: str, wait: bool) -> AbstractContextManager[bool]:
        """Yield whether the caller is now the only one computing `key`."""

    def fill(self, keys: dict[int, str], compute: Compute, wait: bool) -> dict[int, np.ndarray]:
        """Return the samples' results, having one call of `compute` make those not yet stored.

        Samples that somebody else is computing are left out, unless `wait` is set.
        """
        results, claimed = {}, []
        with ExitStack() as claims:
            for index, key in keys.items():
                array = self.get(key)
                if array is None and claims.enter_context(self.claim(key, wait)):
                    array = self.get(key)  # The last holder of the claim may just have stored it.
                    if array is None:
                        claimed.append(index)
                if array is not None:
                    results[index] = array
            for index, array in compute(claimed):
                self.put(keys[index], array)
                results[index] = array
        return results


class MemoryCache(_Store):
    """Forgets the least recently used results once it holds `capacity` bytes."""

    def __init__(self, capacity: int) -> None:
        self._entries: Any = cachetools.LRUCache(capacity, getsizeof=lambda array: array.nbytes)
        self._claims: Any = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: str) -> np.ndarray | None:
        """The stored array itself, which callers copy before users see it."""
        with self._lock:
            return self._entries.get(key)

    def put(self, key: str, array: np.ndarray) -> None:
        if array.nbytes <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = array

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    @contextmanager
    def claim(self, key: str, wait: bool) -> Iterator[bool]:
        with self._lock:
            lock = self._claims.setdefault(key, threading.Lock())
        held = lock.acquire(blocking=wait)
        try:
            yield held
        finally:
            if held:
                lock.release()


class FolderCache(_Store):
    """One file a result: an `.npy` array followed by its checksum."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> np.ndarray | None:
        try:
            content = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        if xxhash.xxh3_64_digest(content[:-_CHECKSUM_BYTES]) != content[-_CHECKSUM_BYTES:]:
            return None
        return np.load(io.BytesIO(content), allow_pickle=False)

    def write(self, key: str, array: np.ndarray) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array)
        buffer.write(xxhash.xxh3_64_digest(buffer.getvalue()))
        with replacing(self._path(key)) as scratch:
            scratch.write_bytes(buffer.getvalue())

    def put(self, key: str, array: np.ndarray) -> None:
        """As `write`, but a full or read-only folder costs only the caching."""
        try:
            self.write(key, array)
        except OSError as error:
            cause = getattr(error.__cause__, "strerror", error)  # Without the file, to warn once.
            warnings.warn(f"Results are not being cached in {self._folder}: {cause}.", stacklevel=1)

    @contextmanager
    def claim(self, key: str, wait: bool) -> Iterator[bool]:
        """The operating system frees the lock of a process that is killed."""
        path = self._path(key).with_suffix(".lock")
        lock = filelock.FileLock(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=wait, poll_interval=0.005)
            held = True
        except filelock.Timeout:
            held = False
        except OSError:  # The folder cannot be written to, which `put` reports.
            held = True
        try:
            yield held
        finally:
            if lock.is_locked:
                lock.release()
                with suppress(OSError):
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.npy"


Cache = MemoryCache | BorrowedCache | FolderCache
_memory = MemoryCache(MEMORY_BYTES)
_lent: dict[int, Ticket] = {}  # By process id, since a fork has none of the threads that serve.
_borrowed: Ticket | None = None


def open_cache(cache: Any) -> Cache | None:
    if cache is None:
        return None
    if cache == "memory":
        return _memory if _borrowed is None else BorrowedCache(_borrowed)
    if isinstance(cache, str | os.PathLike) and cache != "" and not Path(cache).is_file():
        return FolderCache(Path(cache).expanduser())
    raise SkferError(f"cache must be 'memory', the path of a folder, or None; got {cache!r}.")


def share_cache_with_workers(kind: _Class) -> _Class:
    """Make a joblib worker that is sent such an estimator use the sender's memory cache.

    With caches of their own, workers would each compute everything, and loky would take their
    growth for a leak and restart them. Other pickles, such as files, are unaffected.
    """
    reduction.register(kind, _depart)
    return kind


def _depart(step: Any) -> tuple[Any, ...]:
    if _borrowed is None and os.getpid() not in _lent:
        _lent.setdefault(os.getpid(), lend(_memory))
    return _arrive, (type(step), _borrowed or _lent[os.getpid()]), step.__getstate__()


def _arrive(kind: type, ticket: Ticket) -> Any:
    global _borrowed
    if ticket != _lent.get(os.getpid()):  # Otherwise the step has come home.
        _borrowed = ticket
    return object.__new__(kind)


def clear_memory_cache() -> None:
    """Forget the crops and flows that this process holds in memory."""
    _memory.clear()
