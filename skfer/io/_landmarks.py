"""Clips that come with the 68 landmarks of their first frame."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skfer.exceptions import InputError
from skfer.io._frames import existing, is_path

_MOST_BYTES = 1024**2


@dataclass(frozen=True, eq=False)
class WithLandmarks:
    """A clip whose face need not be detected.

    Parameters
    ----------
    clip : clip
    landmarks : array of shape (68, 2), or path
        The first frame's points `(x, y)` in pixels, in the usual order, where 36-41 and 42-47 are
        the eyes. A file has a line for each, as in CK+, a `.pts` file or a CSV.
    """

    clip: Any
    landmarks: Any


def read_landmarks(landmarks: Any) -> np.ndarray:
    name = str(existing(landmarks)) if is_path(landmarks) else "The landmarks"
    try:
        points = np.array(_rows(existing(landmarks)) if is_path(landmarks) else landmarks, float)
        if points.shape != (68, 2):
            raise ValueError(f"found shape {points.shape}")
        if not np.isfinite(points).all():
            raise ValueError(f"point {np.isfinite(points).all(axis=1).argmin()} is not finite")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be 68 rows of x and y ({error}).") from error
    return points


def _number(cell: str, line: int) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise ValueError(f"line {line} has {cell!r:.60} in place of a number") from None


def _rows(path: Path) -> list[list[float]]:
    """A file's points. They are the columns x and y, or else the lines of two numbers."""
    from skfer.io._table_reader import NoHeaderError, read_table  # It imports pandas.

    if path.stat().st_size > _MOST_BYTES:
        raise ValueError(f"it is over {_MOST_BYTES:,} bytes")
    with suppress(NoHeaderError):
        table = read_table(path, {"x", "y"}.issubset, "x and y")[["x", "y"]]
        return [[_number(cell, line) for cell in cells] for line, *cells in table.itertuples()]
    rows, texts = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        cells = re.findall(r'[^\s;|,"]+', line)
        if len(cells) > 2:  # The commas may be decimal ones.
            cells = re.findall(r'[^\s;|,"]+', re.sub(r"(?<=\d),(?=\d)", ".", line))
        try:
            x, y = map(float, cells)
            rows.append([x, y])
        except ValueError:
            if [cell.lower() for cell in cells] == ["y", "x"]:
                raise ValueError(f"line {number} puts y first") from None
            if re.search(r"\d", line):
                texts.append(f"line {number} is {line!r:.60}")
    if len(rows) < 68 and texts:
        raise ValueError(f"found {len(rows)}, and {texts[-1]}")
    return rows
