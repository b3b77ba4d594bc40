"""Running a comparison's jobs here or on a cluster."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import joblib

from skfer._samples import active_cluster
from skfer.exceptions import SkferError

# What it works on, for messages, and the call.
Job = tuple[str, partial]


def run_jobs(jobs: Iterable[Job], n_jobs: int | None) -> Iterator[Any]:
    """Yield results as they finish: from threads, or from whatever joblib backend is active."""
    if client := active_cluster():
        return _on_cluster(client, iter(jobs))
    options = {"prefer": "threads", "return_as": "generator_unordered", "batch_size": 1}
    tasks = (joblib.delayed(call)() for _, call in jobs)
    return joblib.Parallel(n_jobs, pre_dispatch="n_jobs+1", **options)(tasks)


def _on_cluster(client: Any, jobs: Iterator[Job]) -> Iterator[Any]:
    """Not through joblib, which waits forever for a job that kills every worker that takes it."""
    from distributed import KilledWorker, as_completed

    running = as_completed()
    names: dict[Any, str] = {}

    def top_up() -> None:
        for name, call in islice(jobs, max(sum(client.nthreads().values()) + 1 - len(names), 0)):
            # Bound to its arguments, a job stays with the scheduler and outlives its worker.
            future = client.submit(call, pure=False)
            names[future] = name
            running.add(future)

    try:
        top_up()
        for future in running:
            name = names.pop(future)
            try:
                result = future.result()
            except KilledWorker as error:
                raise SkferError(
                    f"{name} killed every worker that took it. Give the workers more memory, or "
                    "look in their logs for a crash. Finished work is kept for the next run."
                ) from error
            top_up()
            yield result
    finally:
        client.cancel(list(names))
