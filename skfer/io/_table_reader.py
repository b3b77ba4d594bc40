"""Finding a table in a workbook, or in a CSV file as spreadsheets save it."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from skfer.exceptions import InputError

MAX_TABLE_BYTES = 256 * 1024**2
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100  # Rows.

IsHeader = Callable[[set[str]], bool]
Rows = Iterator[tuple[int, list[str]]]  # Each with its line number.


class NoHeaderError(InputError):
    """The file is some other table, or none."""


class _OpenQuoteError(InputError):
    pass


def read_table(path: Path, is_header: IsHeader, wanted: str) -> pd.DataFrame:
    """Read the rows under the first header as stripped text, indexed by their line numbers.

    The separator is whichever one makes a header of some line. `wanted` describes that header.
    """
    with _reading(path):
        if found := _find_header(path, is_header):
            return _table_under(path, *found)
    first_line = ",".join(next((cells for _, cells in next(_readings(path)) if any(cells)), ()))
    raise NoHeaderError(
        f"{path} has no header with {wanted}. Its first line is {first_line!r:.120}."
    )


def has_header(path: Path, is_header: IsHeader) -> bool | None:
    """Whether a file has such a header, whatever lies below it; None if it cannot be read."""
    try:
        with _reading(path):
            return _find_header(path, is_header) is not None
    except InputError:
        return None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, and explain the errors of reading it inside the block."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TABLE_BYTES:,} bytes. Split it.")
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (OSError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a CSV file ({error}).") from error


def _readings(path: Path) -> Iterator[Rows]:
    """The file's numbered rows of cells, in each way that it could be meant."""
    if path.suffix.lower() != ".xlsx":
        lines = list(io.StringIO(path.read_text(encoding="utf-8-sig")))
        yield from (_rows(path, lines, separator) for separator in _SEPARATORS)
        return
    try:
        cells = pd.read_excel(
            path, header=None, dtype=str, keep_default_na=False, engine="openpyxl"
        )
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read ({error}). Replace the file.") from error
    yield enumerate(cells.to_numpy().tolist(), 1)


def _rows(path: Path, lines: list[str], separator: str) -> Rows:
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        if reader.line_num > start + 1:  # A note of several lines, or a quote that swallows rows.
            try:
                tight = (re.sub('" +', '"', line) for line in lines[start : reader.line_num])
                next(csv.reader(tight, reader.dialect, strict=True))
            except csv.Error:
                raise _OpenQuoteError(
                    f"{path}, line {start + 1}: a value opens a quotation mark and runs over "
                    "several lines. Close the mark or remove it."
                ) from None
        start = reader.line_num
        yield start, cells


def _find_header(path: Path, is_header: IsHeader) -> tuple[int, list[str], Rows] | None:
    """The header's line, its column names, and the rows below it, which are still unread."""
    for rows in _readings(path):
        with suppress(_OpenQuoteError):  # Above the header, it may only mean the wrong separator.
            for line, cells in rows:
                header = [_column_name(cell) for cell in cells]
                if is_header(set(header)):
                    return line, header, rows
                if line > _HEADER_WITHIN:
                    break
    return None


def _table_under(path: Path, line: int, header: list[str], rows: Rows) -> pd.DataFrame:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise InputError(
            f"{path}, line {line}: the column {repeated[0]!r} appears twice. Rename one."
        )

    records = {}
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: there are more cells than the header's {len(header)}. "
                "Put quotes around a value that holds the separator."
            )
        if any(cells) and [_column_name(cell) for cell in cells] != header:
            records[line] = {name: cell for name, cell in zip(header, cells, strict=False) if name}
    columns = [name for name in header if name]
    return pd.DataFrame(list(records.values()), list(records), columns, dtype=object).fillna("")


def _column_name(cell: str) -> str:
    return " ".join(cell.split()).lower()
