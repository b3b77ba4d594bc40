"""Loading the public datasets from a copy on disk. Nothing is downloaded."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

import pandas as pd
from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer.datasets._bunch import make_dataset
from skfer.datasets._layouts import LAYOUTS, Layout
from skfer.datasets._targets import ACTION_UNITS, LABELS, Target, parse_units
from skfer.datasets._tree import IMAGE, Entry, Tree
from skfer.exceptions import InputError
from skfer.io import WithLandmarks


def load_ckplus(root: StrPath, *, landmarks: bool = False, target: str = "label") -> Bunch:
    """Load the sequences of CK+ that have the `target`: "label" or "action_units".

    With `landmarks`, each clip carries its 68 points.
    """
    return load_layout(LAYOUTS["ckplus"], Tree(root), landmarks=landmarks, target=Target(target))


def load_kdef(root: StrPath, *, angle: str | None = None) -> Bunch:
    """Load KDEF as (neutral, expression) pairs, at the `angle` "S" (frontal), FL, HL, HR or FR."""
    return load_layout(LAYOUTS["kdef"], Tree(root), {"angle": angle})


def load_kdef_dyn(root: StrPath) -> Bunch:
    """Load the videos of KDEF-dyn."""
    return load_layout(LAYOUTS["kdef-dyn"], Tree(root))


def load_jaffe(root: StrPath) -> Bunch:
    """Load JAFFE as pairs that start on each person's first neutral picture."""
    return load_layout(LAYOUTS["jaffe"], Tree(root))


def load_oulu_casia(root: StrPath, *, camera: str | None = None, light: str | None = None) -> Bunch:
    """Load Oulu-CASIA for one `camera` ("VL" or NI) and one `light` ("Strong", Weak or Dark)."""
    return load_layout(LAYOUTS["oulu-casia"], Tree(root), {"camera": camera, "light": light})


def load_mmi(root: StrPath) -> Bunch:
    """Load the frontal videos of MMI that are labelled with one of the six basic expressions."""
    return load_layout(LAYOUTS["mmi"], Tree(root))


def load_adfes(root: StrPath) -> Bunch:
    """Load the face-forward videos of ADFES."""
    return load_layout(LAYOUTS["adfes"], Tree(root))


def load_ravdess(root: StrPath) -> Bunch:
    """Load each RAVDESS trial once. The actors talk, and need not start on a neutral face."""
    return load_layout(LAYOUTS["ravdess"], Tree(root))


def load_casme2(root: StrPath, *, target: str = "label") -> Bunch:
    """Load CASME II from each onset to its apex: the raw frames if they are there, else cropped.

    The `target` is "label" or "action_units".
    """
    return load_layout(LAYOUTS["casme2"], Tree(root), target=Target(target))


def load_samm(root: StrPath, *, target: str = "label") -> Bunch:
    """Load SAMM from each onset to its apex. The `target` is "label" or "action_units"."""
    return load_layout(LAYOUTS["samm"], Tree(root), target=Target(target))


def load_layout(
    layout: Layout,
    tree: Tree,
    chosen: Mapping[str, str | None] = {},
    *,
    landmarks: bool = False,
    target: Target = LABELS,
) -> Bunch:
    entries = _find_entries(layout, tree)
    if not entries:
        raise InputError(
            f"{tree.root} holds no file of {layout.title}, whose files are like {layout.example}."
        )
    _choose(entries, layout.prefer, chosen)
    _reject_copies(entries)
    if layout.annotate:
        layout.annotate(entries, tree)
    for entry in entries:
        code = entry.fields.get("label", "")
        entry.fields["label"] = code if layout.labels is None else layout.labels.get(code, "")
        if target.key == ACTION_UNITS:
            _check_units(entry)
        elif not entry.fields["label"]:
            unknown = f"its label {code!r} is not one of {layout.title}'s expressions"
            entry.reject(entry.no_label or unknown)
        if landmarks and entry.landmarks is None:
            entry.reject("its first frame has no landmarks")
    return dataset_of(entries, tree, layout.title, layout.cohort or layout.title, target, landmarks)


def _check_units(entry: Entry) -> None:
    if not (written := entry.fields.get(ACTION_UNITS)):
        entry.reject("its action units are not coded")
    elif parse_units(written) is None:
        entry.reject(f"its coding {written!r} is not a set of action units")


def dataset_of(
    entries: list[Entry],
    tree: Tree,
    name: str,
    cohort: str | None,
    target: Target,
    landmarks: bool = False,
) -> Bunch:
    kept = [entry for entry in entries if not entry.problem]
    if not kept:
        problems = Counter(entry.problem for entry in entries).most_common(3)
        reasons = "; ".join(f"{count} because {problem}" for problem, count in problems)
        raise InputError(f"{tree.root} looks like {name}, but every clip was skipped: {reasons}.")
    table = pd.DataFrame([entry.fields for entry in kept]).drop(columns="copy", errors="ignore")
    table = table.fillna("")
    cropped = "cropped" in table and bool(table.pop("cropped").str.len().any())
    if cohort:
        table["subject"] = table["subject"].str.upper().str.replace("SUB", "sub")
    table["path"] = [entry.files[-1] for entry in kept]
    data = [
        WithLandmarks(entry.clip, entry.landmarks) if landmarks else entry.clip for entry in kept
    ]
    skipped = [(entry.files[-1], entry.problem) for entry in entries if entry.problem]
    dataset = make_dataset(
        data, table, skipped, name=name, cohort=cohort, cropped=cropped, sources=tree.sources
    )
    target.set_on(dataset, name, list(table["path"]))
    return dataset


def _files(layout: Layout, tree: Tree) -> Iterator[tuple[str, dict[str, str]]]:
    yield from tree.matches(layout.pattern)
    for wrong, right in layout.aliases.items():
        meant = re.fullmatch(layout.pattern, f"{right}.jpg".lower(), re.IGNORECASE)
        yield from ((path, meant.groupdict()) for path, _ in tree.matches(wrong + IMAGE) if meant)


def _find_entries(layout: Layout, tree: Tree) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for path, fields in _files(layout, tree):
        frame = fields.pop("frame", None)
        place = (PurePosixPath(path).parent, *fields.values()) if frame else path
        entry = entries.setdefault(place, Entry([], fields))
        if frame and entry.numbers[-1:] == [int(frame)]:  # The same frame in another format.
            continue
        entry.files.append(path)
        entry.numbers += [int(frame)] if frame else []
    for entry in entries.values():
        if len(entry.numbers) == 1:
            entry.reject("it has only one frame")
    return list(entries.values())


def _choose(
    entries: list[Entry], prefer: Mapping[str, str], chosen: Mapping[str, str | None]
) -> None:
    """Keep one value of each field: the one asked for, or the usual one, or the first there is."""
    for name, usual in prefer.items():
        values = [re.sub(r"[ _-]", "", entry.fields[name]) for entry in entries]
        present = [value for value, entry in zip(values, entries, strict=True) if not entry.problem]
        wanted = chosen.get(name) or (usual if usual in present or not present else present[0])
        for value, entry in zip(values, entries, strict=True):
            if value != wanted.lower():
                entry.reject(f"its {name} is {value or 'no'!r}, not {wanted or 'no'!r}")


def _reject_copies(entries: list[Entry]) -> None:
    seen = set()
    for entry in (entry for entry in entries if not entry.problem):
        identity = tuple(value for name, value in entry.fields.items() if name != "copy")
        if identity in seen:
            entry.reject("it is another copy of a clip that was loaded")
        seen.add(identity)
