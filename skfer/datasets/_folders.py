"""Loading a plain `label/clip` tree, and recognising what a path holds."""

import re
import warnings
from collections import Counter
from pathlib import Path, PurePosixPath

from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer._params import check_choice
from skfer.datasets._layouts import LAYOUTS
from skfer.datasets._manifest import load_manifest, may_be_manifest
from skfer.datasets._public import dataset_of, load_layout
from skfer.datasets._tree import IMAGE, VIDEO, Entry, Tree
from skfer.exceptions import InputError, SkferError
from skfer.io._frames import existing, list_files
from skfer.io._table_reader import has_header


def load_folders(root: StrPath, *, subject: str | None = None) -> Bunch:
    """Load a tree with a folder for each label, holding videos or folders of frames.

    Parameters
    ----------
    root : path
    subject : str, optional
        A regular expression that finds the subject in a clip's name, such as `"^[^_]+"`. Without
        it `groups` is None, and no evaluation can be subject-independent.
    """
    return _load_folders(Tree(root), subject)


def load_dataset(
    path: StrPath, layout: str | None = None, *, subject: str | None = None, landmarks: bool = False
) -> Bunch:
    """Load a manifest, a public dataset or a `label/clip` tree, whichever the path holds.

    Parameters
    ----------
    path : path
    layout : str, optional
        "folders", or a dataset such as "ckplus" or "kdef-dyn". By default it is recognised.
    subject : str, optional
        As in `load_folders`.
    landmarks : bool
        Attach the dataset's landmarks to its clips, if it has them for every clip.
    """
    check_choice("layout", layout, (None, "folders", *LAYOUTS))
    if existing(path).is_file():
        return _load_manifest(path, subject)
    tree, failure = Tree(path), None
    found = [
        name for name in LAYOUTS if layout is None and any(tree.matches(LAYOUTS[name].pattern))
    ]
    if len(found) > 1:
        titles = " and ".join(LAYOUTS[name].title for name in found)
        raise InputError(f"{path} holds files of {titles}. Name one dataset's folder, or a layout.")
    if name := (found[0] if found else layout if layout != "folders" else None):
        try:
            plain = load_layout(LAYOUTS[name], tree)
            return _with_landmarks(plain, name, tree) if landmarks else plain
        except InputError as error:  # Its clips may have been sorted into label folders.
            if layout or _lies_by_subject(tree, name):
                raise
            failure = error
    if layout is None and failure is None and (manifest := _manifest_in(Path(path))):
        return _load_manifest(manifest, subject)
    try:
        return _load_folders(tree, subject)
    except InputError as error:
        raise (failure or error) from None


def _manifest_in(folder: Path) -> Path | None:
    """A table of labels outranks the folders' names, even if it has a fault to report."""
    tables = [
        table
        for table in list_files(folder, (".csv", ".xlsx"))
        if not table.name.startswith("~$")  # Excel's lock on an open workbook.
    ]
    manifests = list(filter(may_be_manifest, tables)) or [
        table for table in tables if has_header(table, _may_give_labels)
    ]
    if len(manifests) > 1:
        raise InputError(
            f"{folder} holds the tables {', '.join(table.name for table in manifests)}. Name the "
            "manifest, or give the layout 'folders' to take the labels from the folders' names."
        )
    return manifests[0] if manifests else None


def _may_give_labels(columns: set[str]) -> bool:
    """A header that speaks of labels, and is not that of skfer's own results."""
    is_of_results = columns & {"recall", "movement", "box_side", "onset_frame"}
    return bool(columns & {"label", "emotion", "expression", "class"}) and not is_of_results


def _load_manifest(path: StrPath, subject: str | None) -> Bunch:
    if subject:
        warnings.warn(
            f"The subject pattern is not used for {path}: a manifest has a 'subject' column.",
            stacklevel=3,
        )
    return load_manifest(path)


def _lies_by_subject(tree: Tree, layout: str) -> bool:
    """Whether the folders that would pass for labels are the dataset's subjects."""
    for path, fields in tree.matches(LAYOUTS[layout].pattern):
        clip = PurePosixPath(path.lower())
        if (clip.parent if "frame" in fields else clip).parent.name.endswith(fields["subject"]):
            return True
    return False


def _with_landmarks(plain: Bunch, name: str, tree: Tree) -> Bunch:
    try:
        marked = load_layout(LAYOUTS[name], tree, landmarks=True)
    except InputError:
        return plain
    return marked if len(marked.data) == len(plain.data) else plain


def _load_folders(tree: Tree, subject: str | None) -> Bunch:
    try:
        finder = re.compile(subject) if subject else None
    except re.error as error:
        raise SkferError(
            f"subject must be a regular expression; got {subject!r} ({error})."
        ) from error
    videos = [PurePosixPath(path) for path, _ in tree.matches("[^/]+" + VIDEO)]
    frame_counts = Counter(PurePosixPath(path).parent for path, _ in tree.matches("[^/]+" + IMAGE))
    unpacked = {video.with_suffix("") for video in videos}
    clips = videos + list(frame_counts)
    # Pictures that lie among clips are not frames.
    holders = {parent for clip in clips for parent in clip.parents}
    clips = sorted((clip for clip in clips if clip not in holders), key=lambda clip: clip.parent)
    label_folders = {clip.parent for clip in clips}
    if len(label_folders) < 2 or len({folder.parent for folder in label_folders}) > 1:
        raise InputError(
            f"{tree.root} is not a known dataset, nor a folder for each label with videos or "
            "folders of frames directly inside. List its clips in a manifest."
        )

    entries = []
    for clip in clips:
        entry = Entry([str(clip)], {"label": clip.parent.name})
        if frame_counts.get(clip) == 1:
            entry.reject("it has only one frame")
        if clip in unpacked:
            entry.reject("a video of the same name lies beside it")
        if finder:
            match = finder.search(clip.name if clip in frame_counts else clip.stem)
            if not match or not match[match.lastindex or 0]:
                raise InputError(f"The pattern {subject!r} finds no subject in the name of {clip}.")
            entry.fields["subject"] = match[match.lastindex or 0]
        entries.append(entry)
    return dataset_of(entries, tree, tree.root.name, None)
