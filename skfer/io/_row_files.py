"""Writing rows as they come, so that a run which is stopped keeps them."""

import csv
import json
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self, TextIO

from skfer._files import create_successor, is_sealed, move_over, naming_errors, seal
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


class RowFile:
    """Writes to `path`, in the format of its suffix. Ctrl-C is an ordinary end.

    The rows grow in a file of this run's own, `partial`, which takes the name `path` at the end.
    After an error they stay in `partial`, and an earlier `path` is as it was.
    """

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._path, self._columns = path, columns
        self._whole_bytes = 0
        self.partial: Path | None = None

    def __enter__(self) -> Self:
        with naming_errors(self._path):
            self._growing = self._claim()
            self._file = self._growing.open(
                "w", encoding="utf-8", errors="backslashreplace", newline=""
            )
            self._writer = RowWriter(self._file, self._columns, self._path.suffix.lower()[1:])
        return self

    def write(self, row: Mapping[str, Any]) -> None:
        with naming_errors(self._path):
            self._writer.write(row)
            self._whole_bytes = self._file.tell()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        is_finished = kind in (None, KeyboardInterrupt)
        with naming_errors(self._path):
            try:
                with self._file:
                    self._writer.close()
            except OSError:  # A full disk cuts the last row short.
                os.truncate(self._growing, self._whole_bytes)
                self._settle(is_finished=False)
                if is_finished:
                    raise
            else:
                self._settle(is_finished)

    def _settle(self, is_finished: bool) -> None:
        if not self._writer.count:
            self._growing.unlink()
            return
        seal(self._growing)
        if is_finished:
            move_over(self._growing, self._path)
            return
        usual = self._partial_path(1)
        # Only a run that has ended seals its rows, so these are neither growing nor the user's.
        self.partial = self._growing.replace(usual) if is_sealed(usual) else self._growing

    def _claim(self) -> Path:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        names = map(self._partial_path, count(1))
        while True:
            name = next(names)
            with suppress(FileExistsError):
                create_successor(name, self._path)
                return name

    def _partial_path(self, number: int) -> Path:
        ending = f"-{number}" if number > 1 else ""
        return self._path.with_suffix(f".partial{ending}{self._path.suffix}")


def _rounded(cell: Any) -> Any:
    if isinstance(cell, float):
        return round(cell, 6) if math.isfinite(cell) else None
    return cell
