"""Keeping a library to one thread for a while, so that `n_jobs` is the number of busy cores."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ThreadSetting:
    """A library's number of threads, which is global or else `per_thread` as well."""

    def __init__(
        self, read: Callable[[], int], write: Callable[[int], None], per_thread: bool = False
    ) -> None:
        self._read, self._write, self._per_thread = read, write, per_thread
        self._lock, self._users, self._callers = threading.Lock(), 0, 1

    @contextmanager
    def serial(self) -> Iterator[None]:
        """Set it to 1 inside the block. Blocks may overlap, and the caller's setting comes back."""
        with self._lock:
            if not self._users:
                self._callers = self._read()
            if not self._users or self._per_thread:
                self._read()  # PyTorch sets a new thread up on first use, over what was written.
                self._write(1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users or self._per_thread:
                    self._write(self._callers)
