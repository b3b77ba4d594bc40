"""What there is to predict: a class, a set of action units, or a number for each clip."""

import math
import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skfer._labels import NEUTRAL, STANDARD_LABELS
from skfer._params import check_choice
from skfer._targets import TARGET_TYPES
from skfer.datasets._bunch import one_spelling
from skfer.exceptions import InputError, SkferError

ACTION_UNITS = "action_units"
CLASS_COLUMN = re.compile(
    r"(\w+[ _-])?(label|emotion|expression|class|category|categories)(e?s)?([ _-]?(id|name))?"
)
_UNITS_COLUMN = re.compile(r"action[ _-]?units?|aus?|facs")
_ONE_UNIT_COLUMN = re.compile(r"au ?(\d\d?)(_c)?")
# FACS writes a side or a lip before the number (R12, T23), and an intensity after it (12B).
_UNIT = re.compile(r"[lr]?(?:au|ad)?[lrtbua]?(\d\d?)(?:\.0+)?[a-e]?[lr]?")
_NO_UNITS = ("", "none", NEUTRAL)
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Target:
    """A column, and the type to read it as; None tells the type from its name and cells."""

    name: str = "label"
    kind: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise SkferError(f"target must be the name of one column; got {self.name!r}.")
        check_choice("target_type", self.kind, (None, *TARGET_TYPES))

    @property
    def key(self) -> str:
        """The name as tables spell it, which is the same for all the names of action units."""
        name = " ".join(self.name.split()).lower()
        return ACTION_UNITS if _UNITS_COLUMN.fullmatch(name) else name

    def set_on(self, dataset: Bunch, source: str, places: list[str]) -> None:
        """Read `target` and `target_type` from the dataset's `frame`, whose rows are `places`."""
        cells = self._cells(dataset.frame.set_axis(places), source)
        dataset.target_type = self.kind or _kind_of(cells, self.key)
        if dataset.target_type == ACTION_UNITS:
            dataset.target = _action_units(cells, dataset.frame.get("label"))
            return
        for place in cells.index[cells == ""]:
            raise InputError(f"{place}: the {cells.name} is empty. Fill it in or delete the row.")
        is_classes = dataset.target_type == "classes"
        dataset.target = one_spelling(cells, STANDARD_LABELS) if is_classes else _numbers(cells)

    def _cells(self, table: pd.DataFrame, source: str) -> pd.Series:
        if (name := " ".join(self.name.split()).lower()) in table:
            return table[name]
        alike = [column for column in table if Target(column).key == self.key]
        if len(alike) == 1:
            return table[alike[0]]
        flags = [column for column in table if _ONE_UNIT_COLUMN.fullmatch(column)]
        if self.key == ACTION_UNITS and flags and not alike:
            return _sets_of(table[flags])
        raise InputError(
            f"{source} has no {self.name!r} column; its columns are {', '.join(table)}."
        )


LABELS = Target()


def parse_units(text: str) -> set[int] | None:
    """The units of a coding such as "6+12", "AU6+AU12" or "L4+7B", or None if it is not one."""
    text = text.strip().lower()
    if text in _NO_UNITS:
        return set()
    parts = re.findall(r"[^+,;\s]+", re.sub(r"(?<=au)\s+", "", text))
    found = [match for part in parts if (match := _UNIT.fullmatch(part))]
    if not parts or len(found) < len(parts):
        return None
    return {int(match[1]) for match in found} - {0}  # AU0 is the face at rest.


def _kind_of(cells: pd.Series, key: str) -> str:
    if key == ACTION_UNITS:
        return ACTION_UNITS
    if CLASS_COLUMN.fullmatch(key) or key == "subject":
        return "classes"
    words = [cell.lower() for cell in cells if _number(cell) is None]
    if any(re.search(r"\+|au", word) and parse_units(word) for word in words):
        return ACTION_UNITS
    return "numbers" if len(words) < len(cells) else "classes"


def _action_units(cells: pd.Series, labels: pd.Series | None) -> pd.DataFrame:
    sets = []
    for place, cell in cells.items():
        if (units := parse_units(cell)) is None:
            raise InputError(
                f"{place}: {cell!r} is not a set of action units. Write it as 6+12, or 0 for none."
            )
        sets.append(units)
    if not (present := sorted(set().union(*sets))):
        raise InputError(f"{cells.index[0]} and the rows after it name no action unit. Add some.")
    is_doubtful = (cells == "").to_numpy() & (labels is None or (labels != NEUTRAL).to_numpy())
    if is_doubtful.any():
        warnings.warn(
            f"{cells.index[is_doubtful][0]}: an empty cell is read as no action unit "
            f"({is_doubtful.sum()} in all). Write 0 for none, and delete rows that are not coded.",
            stacklevel=4,
        )
    return pd.DataFrame(
        {f"AU{unit:02}": [int(unit in units) for units in sets] for unit in present}
    )


def _sets_of(flags: pd.DataFrame) -> pd.Series:
    """Join a 0/1 column for each unit into the usual codings."""
    codings = []
    for place, row in flags.iterrows():
        values = {str(column): _number(cell) for column, cell in row.items()}
        for column in (column for column, value in values.items() if value not in (0, 1)):
            raise InputError(
                f"{place}: {column} is {row[column]!r}, not 0 or 1. Correct it, or for an "
                "intensity name that column as the target."
            )
        active = [column.removesuffix("_c") for column, value in values.items() if value]
        codings.append("+".join(active) or "0")
    return pd.Series(codings, flags.index, name=ACTION_UNITS)


def _numbers(cells: pd.Series) -> np.ndarray:
    for place, cell in cells.items():
        if _number(cell) is None:
            raise InputError(
                f"{place}: the {cells.name} {cell!r} is not a number. Correct it, or give "
                "target_type='classes' if the column holds classes."
            )
    with_commas = cells[cells.str.contains(",")]
    if len(with_commas) and with_commas.str.fullmatch(_MAY_BE_THOUSANDS.pattern).all():
        raise InputError(
            f"{with_commas.index[0]}: the comma in {with_commas.iloc[0]!r} may mark thousands or "
            "decimals. Write a decimal point, and no mark for thousands."
        )
    return np.array([_number(cell) for cell in cells], float)


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None
