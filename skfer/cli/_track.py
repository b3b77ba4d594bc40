"""`skfer track`."""

import math
import signal
import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._options import OutputFormat, Overwrite
from skfer.cli._outputs import FIGURES, Outputs
from skfer.cli._signals import handling

if TYPE_CHECKING:
    from skfer.tracking import ExpressionStream

_INTERRUPTED = 130  # The shell's status for a command that Ctrl-C ended.


def track(
    video: Annotated[Path, typer.Argument(help="A video, or a folder of frames.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a row a frame and person to a .csv or .json."),
    ] = None,
    episodes: Annotated[
        Path | None, typer.Option(help="Write the episodes to a .csv or .json file.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the timeline in a .png, .pdf or .svg file.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(help="Write the video, faces and all, with boxes and labels.")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", help="A model from `skfer train`, in place of the starter."),
    ] = None,
    trust: Annotated[
        list[str] | None, typer.Option(help="The full name of a type of yours in the model.")
    ] = None,
    neutral: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="A photograph of the neutral face.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least intensity of an expression, in face widths.")
    ] = None,
    warmup: Annotated[
        float, typer.Option(help="Seconds to watch someone before choosing their neutral face.")
    ] = 8.0,
    classify_every: Annotated[
        float, typer.Option(help="Seconds between the model's answers; 0 is every frame.")
    ] = 0.2,
    fps: Annotated[
        float | None, typer.Option(help="Frames a second: a folder's (30), or to retime a video.")
    ] = None,
    style: Annotated[
        OutputFormat,
        typer.Option("--format", help="Print the episodes as a table, or the rows as they come."),
    ] = OutputFormat.table,
    overwrite: Overwrite = False,
) -> None:
    """Follow each face through a video, and list its expressions. Ctrl-C keeps what was read."""
    from skfer.io import VIDEO_SUFFIXES, RowFile, RowWriter
    from skfer.models import load_model
    from skfer.tracking import track_expressions

    outputs = Outputs(overwrite, model, neutral)
    outputs.spare_clips([video])
    outputs.add(output)
    outputs.add(episodes)
    outputs.add(plot, FIGURES)
    outputs.add(annotate, VIDEO_SUFFIXES)
    stream = track_expressions(
        video,
        load_model(model, trusted=trust or ()) if model else None,
        neutral=neutral,
        fps=fps,
        threshold=threshold,
        warmup=warmup,
        classify_every=classify_every,
    )
    tally, timeline = _Tally(video), _Timeline() if plot else None
    takers: list[Callable[[dict], None]] = [tally.add, *([timeline.add] if timeline else [])]
    rows = RowFile(output, stream.columns) if output else None
    try:
        with ExitStack() as stack:
            interrupts = stack.enter_context(_stopping_on_interrupt(stream))
            if rows:
                takers.append(stack.enter_context(rows).write)
            if style == "table":
                stack.enter_context(progress_bars())
            else:
                printer = RowWriter(sys.stdout, stream.columns, style)
                takers.append(stack.enter_context(closing(printer)).write)
            _drain(stream, takers, video, annotate)
    finally:
        if rows and rows.partial:
            say(f"The rows so far are in {rows.partial}.")

    found = stream.episodes
    emit(found, "table", episodes)
    if plot and timeline:
        timeline.save(found, video.name, plot)
    if style == "table" and len(found):
        times = {name: found[name].map("{:.2f}".format) for name in ("onset", "apex", "offset")}
        print_table(found[["person", "label"]].assign(**times, intensity=found.intensity))
    say(tally.summary(len(found)))
    if interrupts:
        say("Stopped early: the results cover the frames that were read.")
        raise typer.Exit(_INTERRUPTED)


def _drain(
    stream: "ExpressionStream",
    takers: list[Callable[[dict], None]],
    video: Path,
    annotate: Path | None,
) -> None:
    def passed_on() -> Iterator[dict]:
        for row in stream:
            for take in takers:
                take(row)
            yield row

    if annotate:
        from skfer.plotting import annotate_video

        annotate_video(video, passed_on(), annotate)
    else:
        for _ in passed_on():
            pass


@contextmanager
def _stopping_on_interrupt(stream: "ExpressionStream") -> Iterator[list[int]]:
    """Let a first Ctrl-C end the video there, so that every output is finished. A second aborts."""
    received: list[int] = []

    def stop(number: int, _frame: Any) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)
        stream.stop()

    with handling(signal.SIGINT, stop):
        yield received


class _Tally:
    """Counts the rows, and shows progress in seconds of video."""

    def __init__(self, video: Path) -> None:
        from skfer.io import stated_duration

        self._seconds = math.ceil(stated_duration(video) or 0) if video.is_file() else 0
        self.statuses: Counter[str] = Counter()
        self._people: set[int | None] = set()
        self._frames = 0

    def add(self, row: dict) -> None:
        from skfer._samples import announce

        self.statuses[row["status"]] += 1
        self._people.add(row["person"])
        self._frames = row["frame"] + 1
        if row["frame"] % 30 == 0:
            done = int(row["time"])
            announce("Tracking, in seconds", done, max(self._seconds, done + 1))

    def summary(self, episodes: int) -> str:
        rows = ", ".join(f"{count:,} {status}" for status, count in self.statuses.most_common())
        people = len(self._people - {None})
        counts = (
            f"Frames: {self._frames:,}. People: {people}. Episodes: {episodes}. Rows: {rows or 0}."
        )
        if people:
            return counts
        return (
            f"{counts} No face was found: it must be seen from the front, 36 pixels wide or more."
        )


class _Timeline:
    """Keeps only the numbers that the plot needs."""

    def __init__(self) -> None:
        from skfer.plotting import TIMELINE_COLUMNS

        self._columns = {name: array("d") for name in TIMELINE_COLUMNS}

    def add(self, row: dict) -> None:
        for name, values in self._columns.items():
            values.append(math.nan if row[name] is None else row[name])

    def save(self, episodes: Any, title: str, path: Path) -> None:
        import pandas as pd

        from skfer.plotting import plot_timeline, save_figure

        save_figure(plot_timeline(pd.DataFrame(self._columns), episodes, title), path)
