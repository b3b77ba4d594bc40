"""Ending in good order when a signal comes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

INTERRUPTED = 130  # The shell's status for a command that Ctrl-C ended.


@contextmanager
def handling(number: int, handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Handle a signal inside the block, if this is the main thread, which alone may."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def exit_on_signal(number: int, _frame: Any) -> None:
    """Exit with the shell's status for it, by an exception, so that scratch files are removed."""
    raise SystemExit(128 + number)


@contextmanager
def first_interrupt(stop: Callable[[], None]) -> Iterator[list[int]]:
    """Let a first Ctrl-C call `stop`, and be noted in the list that is yielded. A second aborts."""
    received: list[int] = []

    def handle(number: int, _frame: Any) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)
        stop()

    with handling(signal.SIGINT, handle):
        yield received
