"""Printing: results to standard output, messages and progress to standard error."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box, markup, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from skfer._files import write_text

if TYPE_CHECKING:
    import pandas as pd

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show a bar for each step that runs inside the block, if a terminal is watching."""
    from skfer._samples import report_progress

    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=console, transient=True) as bars:

        def update(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(markup.escape(_printable(task)))
            bars.update(tasks[task], completed=done, total=total)

        with report_progress(update):
            yield


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    """Print whole cells, however narrow the terminal."""
    view = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name, values in table.items():
        view.add_column(_text(name), justify="right" if values.dtype.kind in "iuf" else "left")
    for row in table.itertuples(index=False):
        view.add_row(*map(_text, row))
    if title:
        print(_printable(title))
    Console(width=100_000).print(view)


def emit(table: "pd.DataFrame", style: str, output: Path | None, document: Any = None) -> None:
    """Write a result to `output`, and print it if `style` is csv or json.

    JSON holds `document`, or else the table's rows.
    """
    from skfer.io import to_csv

    def render(kind: str) -> str:
        if kind == "csv":
            return to_csv(table)
        content = json.loads(table.to_json(orient="records")) if document is None else document
        return json.dumps(content, indent=2) + "\n"

    if output:
        write_text(output, render(output.suffix.lower()[1:]))
    if style != "table":
        sys.stdout.write(render(style))


def _text(value: Any) -> Text:
    if isinstance(value, float):
        return Text(
            "" if value != value else f"{value:.1f}" if value == round(value, 1) else f"{value:.3g}"
        )
    return Text(_printable(str(value)))


def _printable(text: str) -> str:
    """Spell out control characters, so that a label or a file name cannot steer the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
