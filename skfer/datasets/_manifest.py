"""Datasets listed in a CSV manifest."""

import os
from pathlib import Path

from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer.datasets._bunch import make_dataset
from skfer.datasets._targets import LABELS, Target
from skfer.exceptions import InputError
from skfer.io import WithLandmarks, existing, names_clips, read_table


def load_manifest(
    path: StrPath,
    *,
    target: str = "label",
    target_type: str | None = None,
    require_labels: bool = True,
) -> Bunch:
    """Load the clips that a CSV or `.xlsx` file lists. They are read when they are needed.

    Parameters
    ----------
    path : path
        A table with the columns `subject`, `label`, and either `path` or `neutral` and `apex`. Its
        paths are relative to the file. A `landmarks` column may name files of 68 points. A `path`
        that names a photograph is a still.
    target : str
        What to predict: "label", "action_units", or the name of another column.
    target_type : {"classes", "action_units", "numbers"}, optional
        How to read that column. By default it follows from the column's name and cells.
    require_labels : bool
        False also takes a table of clips to predict, without labels or subjects.

    Returns
    -------
    Bunch
        `data`, the clips; `target`, their labels, a 0/1 table of action units, or floats;
        `groups`, their subjects, or None if the table has no such column; and `frame`, the whole
        table as text.
    """
    path = existing(path)
    table = read_table(path, names_clips, "a 'path' column, or 'neutral' and 'apex' columns")
    if table.empty:
        raise InputError(f"{path} lists no clips. Add a row for each.")

    clips, folder = [], path.absolute().parent
    owners: dict[str, tuple[str, int]] = {}
    for line, row in table.to_dict("index").items():
        place = f"{path}, line {line}"
        clip = _clip(row, folder, place)
        if require_labels and row.get("subject") == "":
            raise InputError(f"{place}: the subject is empty. Fill it in or delete the row.")
        subject = " ".join(row.get("subject", "").split()).casefold()
        for file in [clip] if isinstance(clip, str) else clip:
            owner, first_line = owners.setdefault(os.path.normpath(file), (subject, line))
            if owner != subject:
                raise InputError(
                    f"{place}: line {first_line} lists {Path(file).name} under another subject, "
                    "which would put the same clip on both sides of a split. Correct or delete one."
                )
        landmarks = row.get("landmarks")
        clips.append(WithLandmarks(clip, _resolve(folder, landmarks)) if landmarks else clip)
    dataset = make_dataset(clips, table, name=f"{folder.name}/{path.stem}", sources=[str(path)])
    wanted = Target(target, target_type)
    if require_labels or wanted != LABELS:
        wanted.set_on(dataset, str(path), [f"{path}, line {line}" for line in table.index])
    return dataset


def _clip(row: dict[str, str], folder: Path, place: str) -> str | tuple[str, str]:
    whole, neutral, apex = (row.get(column, "") for column in ("path", "neutral", "apex"))
    if "\n" in whole + neutral + apex:
        raise InputError(f"{place}: a path runs over several lines. Close its quotation mark.")
    if whole and not (neutral and apex):
        return _resolve(folder, whole)
    if neutral and apex and not whole:
        return _resolve(folder, neutral), _resolve(folder, apex)
    fault = "both are filled in" if whole else f"the row is {list(row.values())}"
    raise InputError(f"{place}: a clip needs either a path, or a neutral and an apex, but {fault}.")


def _resolve(folder: Path, written: str) -> str:
    return str(folder / written.replace("\\", "/"))
