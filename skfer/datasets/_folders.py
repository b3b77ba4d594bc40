"""Loading a plain `label/clip` tree, and recognising what a path holds."""

import re
import warnings
from pathlib import Path, PurePosixPath

from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer._params import check_choice
from skfer.datasets._layouts import LAYOUTS, Layout
from skfer.datasets._manifest import load_manifest
from skfer.datasets._photographs import PhotographsError, doubts_about
from skfer.datasets._public import dataset_of, load_layout
from skfer.datasets._side_tables import BY_FOLDERS, manifest_in, refuse_label_tables
from skfer.datasets._targets import LABELS, Target
from skfer.datasets._tree import Tree
from skfer.exceptions import InputError, SkferError
from skfer.io import existing

_FOLDERS_LOOKED_AT = 9  # Enough to tell what most of a tree holds.
_ASK_FOR_STILLS = "ask for stills (--recipe still, --stills or stills=True)"


class NoLabelFoldersError(InputError):
    """A folder's clips do not lie in a folder for each label."""


def load_folders(root: StrPath, *, subject: str | None = None, stills: bool = False) -> Bunch:
    """Load a tree with a folder for each label, holding videos or folders of frames.

    Parameters
    ----------
    root : path
    subject : str, optional
        A regular expression that finds the subject in a clip's name, such as `"^[^_]+"`. Without
        it `groups` is None, and no evaluation can be subject-independent.
    stills : bool
        Take each photograph in a label's folder as a sample. Such a folder cannot otherwise be told
        from the frames of one clip.
    """
    return load_label_tree(Tree(root), subject, stills)


def load_dataset(
    path: StrPath,
    layout: str | None = None,
    *,
    subject: str | None = None,
    landmarks: bool = False,
    stills: bool = False,
    target: str = "label",
    target_type: str | None = None,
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
    stills : bool
        As in `load_folders`. KDEF and JAFFE then give single photographs, with a `neutral` class.
    target, target_type : str
        As in `load_manifest`. CK+, CASME II and SAMM have the target "action_units".
    """
    check_choice("layout", layout, (None, "folders", *LAYOUTS))
    wanted = Target(target, target_type)
    if existing(path).is_file():
        return _load_manifest(path, subject, wanted)
    tree, failure = Tree(path), None
    if name := (recognise(tree) if layout is None else layout if layout != "folders" else None):
        chosen = LAYOUTS[name].as_stills() if stills else LAYOUTS[name]
        try:
            plain = load_layout(chosen, tree, target=wanted)
            return _with_landmarks(plain, chosen, tree, wanted) if landmarks else plain
        except InputError as error:  # Its clips may have been sorted into label folders.
            if layout or _lies_by_subject(tree, name):
                raise
            failure = error
    if layout is None and (manifest := manifest_in(tree)):
        try:
            return _load_manifest(manifest, subject, wanted)
        except InputError as error:
            raise InputError(f"{error} Mend it, or {BY_FOLDERS}") from error
    if layout is None and failure is None:
        refuse_label_tables(tree)
    try:
        dataset = load_label_tree(tree, subject, stills, wanted)
    except InputError as error:
        raise (failure or error) from None
    if failure:
        refuse_label_tables(tree)
    if layout is None:
        _refuse_photographs_as_clips(dataset)
    return dataset


def _refuse_photographs_as_clips(dataset: Bunch) -> None:
    """A tree of `train/happy/photo.jpg` would pass for clips that are labelled `train`."""
    folders = [clip for clip in dataset.data if Path(clip).is_dir()]
    folders = folders[:: len(folders) // _FOLDERS_LOOKED_AT + 1]
    if len(doubts := doubts_about(folders)) > len(folders) / 2:
        raise PhotographsError(
            f"{doubts[0]} For photographs, name the folder that holds the labels' folders, and "
            f"{_ASK_FOR_STILLS}. For clips, give the layout 'folders' (or --clips, to predict)."
        )


def recognise(tree: Tree) -> str | None:
    """The public dataset whose files a folder holds, if any."""
    found = [name for name in LAYOUTS if any(tree.matches(LAYOUTS[name].pattern))]
    if len(found) > 1:
        titles = " and ".join(LAYOUTS[name].title for name in found)
        raise InputError(
            f"{tree.root} holds files of {titles}. Name one dataset's folder, or a layout."
        )
    return found[0] if found else None


def _load_manifest(path: StrPath, subject: str | None, target: Target) -> Bunch:
    if subject:
        warnings.warn(
            f"The subject pattern is not used for {path}: a manifest has a 'subject' column.",
            stacklevel=3,
        )
    return load_manifest(path, target=target.name, target_type=target.kind)


def _lies_by_subject(tree: Tree, layout: str) -> bool:
    """Whether the folders that would pass for labels are the dataset's subjects."""
    for path, fields in tree.matches(LAYOUTS[layout].pattern):
        clip = PurePosixPath(path.lower())
        if (clip.parent if "frame" in fields else clip).parent.name.endswith(fields["subject"]):
            return True
    return False


def _with_landmarks(plain: Bunch, layout: Layout, tree: Tree, target: Target) -> Bunch:
    try:
        marked = load_layout(layout, tree, landmarks=True, target=target)
    except InputError:
        return plain
    return marked if len(marked.data) == len(plain.data) else plain


def load_label_tree(
    tree: Tree, subject: str | None = None, stills: bool = False, target: Target = LABELS
) -> Bunch:
    try:
        finder = re.compile(subject) if subject else None
    except re.error as error:
        raise SkferError(
            f"subject must be a regular expression; got {subject!r} ({error})."
        ) from error
    entries = []
    for clip in _labelled_samples(tree, stills):
        entry = tree.entry(clip)
        entry.fields["label"] = clip.parent.name
        if finder:
            match = finder.search(clip.name if clip in tree.pictures else clip.stem)
            if not match or not match[match.lastindex or 0]:
                raise InputError(f"The pattern {subject!r} finds no subject in the name of {clip}.")
            entry.fields["subject"] = match[match.lastindex or 0]
        entries.append(entry)
    return dataset_of(entries, tree, tree.root.name, None, target)


def _labelled_samples(tree: Tree, stills: bool) -> list[PurePosixPath]:
    """The clips, and with `stills` the photographs, that lie directly in a label's folder."""
    clips = tree.clips
    folders = {clip.parent for clip in clips}
    if not _are_label_folders(folders):
        clips = tree.videos
        folders = {clip if clip in tree.pictures else clip.parent for clip in tree.clips}
        if not _are_label_folders(folders):
            raise NoLabelFoldersError(
                f"{tree.root} is not a known dataset, nor a folder for each label with videos or "
                "folders of frames directly inside. List its clips in a manifest."
            )
        if not stills:
            raise PhotographsError(
                f"{tree.root} is not a known dataset, and each of its folders of pictures may be "
                f"one clip, or a label's photographs. For photographs, {_ASK_FOR_STILLS}. For "
                "clips, list them in a manifest (or give --clips, to predict)."
            )
    if not stills:
        return clips
    photographs = [file for folder in folders for file in tree.without_thumbnails(folder)]
    return sorted(clips + photographs, key=lambda sample: sample.parent)


def _are_label_folders(folders: set[PurePosixPath]) -> bool:
    return len(folders) > 1 and len({folder.parent for folder in folders}) == 1
