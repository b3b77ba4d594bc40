"""The tables that lie in a folder of clips, and may give other labels than its folders' names."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from skfer._files import is_sealed
from skfer.datasets._targets import CLASS_COLUMN
from skfer.datasets._tree import Tree, is_named_after
from skfer.exceptions import InputError
from skfer.io import MAX_TABLE_BYTES, has_header, list_files, names_clips

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
BY_FOLDERS = "give the layout 'folders' to take the labels from the folders' names."
_RESULT_COLUMNS = {"recall", "movement", "box_side", "onset_frame", "balanced_accuracy"}


class LabelTableError(InputError):
    """A folder's labels may be those of a table, or its folders' names."""


def manifest_in(tree: Tree) -> Path | None:
    """The manifest at the top of a folder, even if it has a fault to report."""
    tables = filter(_is_users, list_files(tree.root, TABLE_SUFFIXES))
    manifests = list(filter(_may_be_manifest, tables))
    if len(manifests) > 1:
        raise InputError(
            f"{tree.root} holds the tables {', '.join(table.name for table in manifests)}. "
            f"Name the manifest, or {BY_FOLDERS}"
        )
    return manifests[0] if manifests else None


def refuse_label_tables(tree: Tree) -> None:
    """Ask which is meant, if any table in the tree may label its clips."""
    files = [*tree.videos, *(file for files in tree.pictures.values() for file in files)]
    stems = {path.stem.lower() for path in (*files, *tree.clips)}
    # A bare number in a table need not be a clip's name.
    names = {path.name.lower() for path in (*files, *tree.clips)} | stems
    names = {name for name in names if not name.isdecimal()}
    pattern = f"[^/]+(?:{'|'.join(map(re.escape, TABLE_SUFFIXES))})"
    for table in (Path(path) for path, _ in tree.matches(pattern)):
        is_of_one_clip = table.parent != tree.root and is_named_after(PurePosixPath(table), stems)
        if is_of_one_clip or not _is_users(table):
            continue
        if has_header(table, names_clips):
            way_out = "Name it as the manifest"
        elif has_header(table, _has_class_column) or _sorts_clips(table, names):
            way_out = "It has no header with a 'path' column: make it a manifest"
        else:
            continue
        if not has_header(table, lambda columns: bool(columns & _RESULT_COLUMNS)):
            raise LabelTableError(
                f"{table} may label the clips in {tree.root}. {way_out}, or {BY_FOLDERS}"
            )


def _is_users(table: Path) -> bool:
    is_lock = table.name.startswith("~$")  # Excel's, on an open workbook.
    return table.is_file() and not is_lock and not is_sealed(table)


def _may_be_manifest(table: Path) -> bool:
    found = has_header(table, names_clips)
    return table.suffix.lower() != ".txt" if found is None else found


def _has_class_column(columns: set[str]) -> bool:
    return len(columns - {""}) > 1 and any(map(CLASS_COLUMN.fullmatch, columns))


def _sorts_clips(table: Path, names: set[str]) -> bool:
    """Whether lines name clips, beside a value that some of them share, under any header."""
    if table.stat().st_size > MAX_TABLE_BYTES:
        return False
    values: Counter[str] = Counter()
    rows = 0
    for line in table.read_text(encoding="utf-8-sig", errors="replace").lower().splitlines():
        cells = {cell.strip('"') for cell in re.split(r"[,;|\s]+", line)} - {""}
        own = {cell for cell in cells if re.split(r"[/\\]", cell)[-1] in names}
        if own:
            rows += 1
            values.update(cells - own)
    return any(1 < count < rows for count in values.values())
