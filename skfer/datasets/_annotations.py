"""What a layout cannot tell from a clip's own path: labels in other files, and neutral partners.

Each function completes the entries in place.
"""

from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from skfer.datasets._targets import ACTION_UNITS
from skfer.datasets._tree import Entry, Tree
from skfer.exceptions import InputError
from skfer.io import NoHeaderError, read_table

CKPLUS_FRAME = r"(?P<subject>S\d{3})_(?P<take>\d{3})_(?P<frame>\d+)"
_SHEET_COLUMNS = {"subject", "filename", "estimated emotion"}


def pair_with_neutral(entries: list[Entry], tree: Tree) -> None:
    """Put before each still the same person's first neutral one, from the same sitting."""

    def sitting(entry: Entry) -> tuple[str | None, ...]:
        return tuple(entry.fields.get(name) for name in ("subject", "series", "angle"))

    neutrals = [entry for entry in entries if entry.fields["label"] == "ne" and not entry.problem]
    first = {sitting(entry): entry.files[0] for entry in reversed(neutrals)}
    entries[:] = [entry for entry in entries if entry.fields["label"] != "ne"]
    for entry in entries:
        if sitting(entry) in first:
            entry.files.insert(0, first[sitting(entry)])
        else:
            entry.reject("there is no neutral picture to pair it with")


def read_ckplus_files(entries: list[Entry], tree: Tree) -> None:
    def clip_of(fields: dict[str, str]) -> tuple[str, str]:
        return fields["subject"], fields["take"]

    labels = {clip_of(found): path for path, found in tree.matches(CKPLUS_FRAME + r"_emotion\.txt")}
    codes = {clip_of(found): path for path, found in tree.matches(CKPLUS_FRAME + r"_facs\.txt")}
    tree.sources += [*labels.values(), *codes.values()]
    landmarks = {
        (clip_of(found), int(found["frame"])): path
        for path, found in tree.matches(CKPLUS_FRAME + r"_landmarks\.txt")
    }
    for entry in entries:
        entry.landmarks = landmarks.get((clip_of(entry.fields), entry.numbers[0]))
        try:
            entry.fields["label"] = f"{float(Path(labels[clip_of(entry.fields)]).read_bytes()):g}"
        except KeyError:
            entry.no_label = "it has no emotion file"
        except ValueError:
            entry.no_label = "its emotion file does not hold a number"
        if path := codes.get(clip_of(entry.fields)):
            entry.fields[ACTION_UNITS] = _read_facs_file(path)
        if entry.numbers[0] > 2:
            entry.reject("its first frames, which are the neutral ones, are missing")


def _read_facs_file(path: str) -> str:
    """Each line has a unit and its intensity, where 0 means that the intensity was not coded."""
    lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    units = [line.split()[0] for line in lines if line.strip()]
    return "+".join(str(_integer(unit) or unit) for unit in units)


def read_mmi_files(entries: list[Entry], tree: Tree) -> None:
    sheets = {path.lower(): path for path, _ in tree.matches(r"[^/]+\.xml")}

    tree.sources += sheets.values()

    def attribute(path: Path, query: str, name: str) -> str | None:
        found = sheets.get(path.as_posix().lower())
        element = ElementTree.parse(found).find(query) if found else None
        return None if element is None else element.get(name)

    for entry in entries:
        video = Path(entry.files[0])
        try:
            label = attribute(video.with_suffix(".xml"), ".//Metatag[@Name='Emotion']", "Value")
            view = attribute(video.with_name("session.xml"), ".//track[@view]", "view")
        except ElementTree.ParseError:
            entry.reject("its XML is damaged")
            continue
        entry.fields |= {"label": (label or "").strip(), "view": view or ""}
        if view == "1":
            entry.reject("it is not a frontal view")
        if label is None:
            entry.reject("it has no emotion label")


def read_coding_sheet(entries: list[Entry], tree: Tree) -> None:
    """Label each clip from the newest spreadsheet, and cut it from its onset to its apex."""
    paths = [Path(path) for path, _ in tree.matches(r"[^/~][^/]*\.(?:xlsx|csv)")]
    if not paths:  # The folder of frames was named, and the sheet lies beside it.
        paths = sorted(tree.root.parent.glob("[CcSs][Aa][SsMm]*.xlsx"))
    paths.sort(key=lambda path: path.name.lower(), reverse=True)
    for path in paths:
        if (sheet := _read_sheet(path)) is not None:
            tree.sources.append(str(path))
            break
    else:
        for entry in entries:
            entry.reject("no coding sheet with Subject, Filename and Estimated Emotion was found")
        return
    sheet.columns = sheet.columns.str.replace(" ", "")
    rows = {
        (_integer(row["subject"]), row["filename"].lower()): row for row in sheet.to_dict("records")
    }
    listed = set(rows)
    for entry in entries:
        key = _integer(entry.fields["subject"]), entry.fields["take"]
        listed.discard(key)
        if key not in rows:
            entry.reject("it is not in the coding sheet")
            continue
        entry.fields["label"] = rows[key]["estimatedemotion"].lower()
        if "actionunits" in sheet:
            entry.fields[ACTION_UNITS] = rows[key]["actionunits"]
        onset, apex, offset = (
            _integer(rows[key].get(f"{name}frame", "")) for name in ("onset", "apex", "offset")
        )
        onset, offset = onset or entry.numbers[0], offset or entry.numbers[-1]
        entry.keep_frames(
            onset, apex if apex and onset < apex <= offset else (onset + offset + 1) // 2
        )
    for row in (row for key, row in rows.items() if key in listed and key[1]):
        name = f"{row['subject']}/{row['filename']}"
        entries.append(Entry([name], {}, "the coding sheet lists it, but it has no frames"))


def _read_sheet(path: Path) -> pd.DataFrame | None:
    try:
        return read_table(path, _SHEET_COLUMNS.issubset, "a coding sheet's columns")
    except NoHeaderError:
        return None
    except InputError:
        if path.suffix.lower() == ".csv":  # Some other program's file, as likely as not.
            return None
        raise


def _integer(text: str) -> int | None:
    """A whole number however a spreadsheet wrote it, or None for a mark such as "/"."""
    try:
        return int(float(text.lower().removeprefix("sub").replace(",", "")))
    except (ValueError, OverflowError):
        return None
