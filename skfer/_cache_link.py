"""Lending one process's memory cache to its workers, over a local pipe.

The results stay in the lender's own memory, so they reach no file and end with that process.
"""

import os
import secrets
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from typing import Any, NamedTuple

import numpy as np

Results = Iterable[tuple[int, np.ndarray]]
Compute = Callable[[list[int]], Results]


class Ticket(NamedTuple):
    """Where a cache is lent, and the secret that both ends must show."""

    address: Any
    secret: bytes


def lend(cache: Any) -> Ticket:
    """Serve `cache` from background threads, for the rest of this process's life."""
    # Only Linux has socket names that are no files, and so cannot outlast a kill.
    address = f"\0skfer-{secrets.token_hex(16)}" if sys.platform == "linux" else None
    listener = Listener(address, backlog=1024)
    ticket = Ticket(listener.address, secrets.token_bytes(32))

    def accept() -> None:
        while True:
            arguments = listener.accept(), cache, ticket.secret
            threading.Thread(target=_serve, args=arguments, daemon=True).start()

    threading.Thread(target=accept, name="skfer cache", daemon=True).start()
    return ticket


class BorrowedCache:
    """Another process's memory cache."""

    def __init__(self, ticket: Ticket) -> None:
        self._ticket = ticket
        self._links: list[Any] = []  # Those that no thread is using.

    def fill(self, keys: dict[int, str], compute: Compute, wait: bool) -> dict[int, np.ndarray]:
        """Have the lender run its `fill`, and compute here what it asks for."""
        try:
            link = self._links.pop()
        except IndexError:
            link = Client(self._ticket.address, authkey=self._ticket.secret)
        try:
            link.send((keys, wait))
            results = {}
            if claimed := link.recv():
                results = dict(compute(claimed))
                _send(link, results)
            results.update(_receive(link))
        except BaseException:
            link.close()
            raise
        self._links.append(link)
        return results


def _serve(link: Any, cache: Any, secret: bytes) -> None:
    """Answer one borrower until it hangs up or dies, which frees its claims."""
    with link, suppress(EOFError, OSError, AuthenticationError):
        deliver_challenge(link, secret)
        answer_challenge(link, secret)
        while True:
            _answer(link, cache, *link.recv())


def _answer(link: Any, cache: Any, keys: dict[int, str], wait: bool) -> None:
    claimed = []

    def compute(indices: list[int]) -> Results:
        claimed.extend(indices)
        link.send(indices)
        return _receive(link) if indices else ()

    results = cache.fill(keys, compute, wait)
    _send(link, {index: array for index, array in results.items() if index not in claimed})


def _send(link: Any, results: dict[int, np.ndarray]) -> None:
    link.send([(index, array.shape, array.dtype.str) for index, array in results.items()])
    for array in results.values():
        _write(link, array.ravel().view(np.uint8))


def _receive(link: Any) -> Results:
    for index, shape, dtype in link.recv():
        array = np.empty(shape, dtype)
        _read_into(link, array.ravel().view(np.uint8))
        yield index, array


def _write(link: Any, content: np.ndarray) -> None:
    """Bypass the link's messages, whose extra copies would slow a search by a twentieth."""
    if sys.platform == "win32":  # Its pipes are no file descriptors.
        link.send_bytes(content)
    else:
        while len(content):
            content = content[os.write(link.fileno(), content.data) :]


def _read_into(link: Any, content: np.ndarray) -> None:
    if sys.platform == "win32":
        link.recv_bytes_into(content)
    else:
        while len(content):
            if not (count := os.readv(link.fileno(), [content.data])):
                raise EOFError
            content = content[count:]
