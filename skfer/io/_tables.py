"""Writing tables in which users' text stays text."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\r\n", "\n").replace("\r", "\n")  # The writer would not quote a return.
    return f"'{text}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else text


def to_csv(table: pd.DataFrame) -> str:
    """The table as CSV, without its index."""
    safe = table.map(as_text).rename(columns=as_text)
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")
