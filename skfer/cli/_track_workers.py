"""Tracking videos side by side, in processes: threads would wait for the interpreter's lock."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple, Self

from threadpoolctl import threadpool_limits

from skfer.cli._track_receipts import Receipt
from skfer.cli._track_video import Files, Row, Settings, Tally, write_results
from skfer.exceptions import SkferError

_DIED = "Error: A worker process died, perhaps for lack of memory. Run again with fewer --jobs."
_stop_of_worker: Any = None


class Task(NamedTuple):
    video: Path
    files: Files
    settings: Settings
    receipt: Receipt


class Outcome(NamedTuple):
    people: list[Row] | None  # None if it failed.
    messages: list[str]


class _Stopped(BaseException):
    """Unlike KeyboardInterrupt, it keeps a part of the rows from passing for the whole."""


class Workers:
    """Runs tasks in `count` processes, or in this one if that is 1."""

    def __init__(self, count: int) -> None:
        self._stop: Any = threading.Event()
        self._pool = None
        if count > 1:
            context = multiprocessing.get_context("spawn")
            self._stop = context.Event()
            self._pool = ProcessPoolExecutor(count, context, _start_worker, (self._stop,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def stop(self) -> None:
        self._stop.set()

    def run(self, tasks: list[Task]) -> Iterator[tuple[Path, Outcome]]:
        """Yield the outcomes as they come, without those of the videos that were stopped."""
        if self._pool is None:
            for task in tasks:
                if outcome := _track(task, self._stop):
                    yield task.video, outcome
            return
        videos = {self._pool.submit(_track_in_worker, task): task.video for task in tasks}
        for future in as_completed(videos):
            try:
                outcome = future.result()
            except BrokenExecutor:
                outcome = None if self._stop.is_set() else Outcome(None, [_DIED])
            if outcome:
                yield videos[future], outcome


def _track(task: Task, stop: Any) -> Outcome | None:
    def check(_row: Row) -> None:
        if stop.is_set():
            raise _Stopped

    if stop.is_set():
        return None
    video, people, tally = task.video, None, Tally()
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as warned:
        try:
            stream = task.settings.open(video)
            takers = [check, tally.add]
            found = write_results(stream, video, video.name, task.files, takers, messages.append)
            task.receipt.write(found)
            people = found
            messages.append(tally.in_words(len(stream.episodes)))
        except _Stopped:
            return None
        except Exception as error:  # Whatever one video does, the others go on.
            is_plain = isinstance(error, SkferError | OSError)
            messages.insert(0, f"Error: {error if is_plain else repr(error)}")
    return Outcome(people, [*(f"Warning: {one.message}" for one in warned), *messages])


def _track_in_worker(task: Task) -> Outcome | None:
    with threadpool_limits(1):
        return _track(task, _stop_of_worker)


def _start_worker(stop: Any) -> None:
    global _stop_of_worker
    _stop_of_worker = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command hears it too, and sets `stop`.
    threading.Thread(target=_end_with_command, daemon=True).start()


def _end_with_command() -> None:
    """A command that is killed must not leave its workers writing, or waiting for ever."""
    command = multiprocessing.parent_process()
    assert command is not None
    command.join()
    os._exit(1)
