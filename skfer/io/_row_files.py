"""Writing rows as they come, so that a run which is stopped leaves a valid file."""

import csv
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from skfer.io._tables import as_text


class RowWriter:
    """Writes CSV, or a JSON list of objects. Each row reaches the file whole, and at once."""

    def __init__(self, file: TextIO, columns: Sequence[str], kind: str) -> None:
        self._file, self._columns, self.count = file, columns, 0
        self._csv = csv.writer(file, lineterminator="\n") if kind == "csv" else None
        if self._csv:
            self._csv.writerow(map(as_text, columns))
        else:
            file.write("[")

    def write(self, row: Mapping[str, Any]) -> None:
        cells = [_rounded(row[name]) for name in self._columns]
        if self._csv:
            self._csv.writerow(map(as_text, cells))
        else:
            record = json.dumps(dict(zip(self._columns, cells, strict=True)))
            self._file.write(f"{',' if self.count else ''}\n{record}")
        self._file.flush()
        self.count += 1

    def close(self) -> None:
        self._file.write("" if self._csv else "\n]\n")
        self._file.flush()


@contextmanager
def row_file(path: Path, columns: Sequence[str]) -> Iterator[RowWriter]:
    """Write to `path`, in the format of its suffix. Ctrl-C is an ordinary end.

    After an error the rows are left in `partial_path(path)`, and an earlier `path` is as it was.
    """
    partial = partial_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    target = partial if path.exists() else path  # A new file can be watched as it grows.
    with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = RowWriter(file, columns, path.suffix.lower()[1:])
        destination = partial
        try:
            yield writer
            destination = path
        except KeyboardInterrupt:
            destination = path
            raise
        finally:
            writer.close()
            file.close()
            if writer.count:
                target.replace(destination)
            else:
                target.unlink()


def partial_path(path: Path) -> Path:
    return path.with_suffix(f".partial{path.suffix}")


def _rounded(cell: Any) -> Any:
    if isinstance(cell, float):
        return round(cell, 6) if math.isfinite(cell) else None
    return cell
