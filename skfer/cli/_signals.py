"""Ending in good order when a signal comes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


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
