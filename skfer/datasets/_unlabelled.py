"""Finding the clips in a folder, whether or not it labels them."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sklearn.utils import Bunch

from skfer._files import StrPath, is_sealed
from skfer.datasets._bunch import unlabelled
from skfer.datasets._folders import NoLabelFoldersError, load_dataset, recognise
from skfer.datasets._layouts import LAYOUTS
from skfer.datasets._manifest import load_manifest
from skfer.datasets._photographs import PhotographsError, doubts_about
from skfer.datasets._public import load_layout
from skfer.datasets._side_tables import LabelTableError, manifest_in
from skfer.datasets._tree import Tree
from skfer.exceptions import InputError


def find_clips(folder: StrPath, *, stills: bool | None = None) -> Bunch:
    """Load a folder for predicting: a dataset, the frames of one clip, or all the clips under it.

    Parameters
    ----------
    folder : path
    stills : bool, optional
        True takes each picture as a sample, and False each folder of pictures. By default a folder
        of pictures is a clip, unless their names, sizes or faces speak against it: an error.

    Returns
    -------
    Bunch
        Its `target` is None unless the folder gives labels.
    """
    tree = Tree(folder)
    root = PurePosixPath(tree.root.as_posix())
    if not stills and (dataset := _listed_or_labelled(tree, root, stills)) is not None:
        return dataset
    if not tree.clips:  # Reading it as a clip says what it lacks.
        return unlabelled([str(folder)])
    problems = _photographs(tree) if stills else _clips(tree, root)
    named = {str(Path(folder, path.relative_to(root))): text for path, text in problems.items()}
    kept = [name for name, problem in named.items() if not problem]
    if stills is None:
        for doubt in doubts_about(filter(os.path.isdir, kept)):
            raise PhotographsError(
                f"{doubt} Give --stills (stills=True) to read each by itself, or --clips "
                "(stills=False) to read them as one clip."
            )
    return unlabelled(kept, [item for item in named.items() if item[1]])


def _listed_or_labelled(tree: Tree, root: PurePosixPath, stills: bool | None) -> Bunch | None:
    if tree.clips == [root]:
        return _listed_pictures(tree)
    if any(video.parent == root for video in tree.videos):
        return None
    if not recognise(tree):
        if manifest := manifest_in(tree):
            return load_manifest(manifest, require_labels=False)
        _refuse_loose_frames(tree, root)
    answered = () if stills is None else (PhotographsError,)
    with suppress(NoLabelFoldersError, LabelTableError, *answered):
        return load_dataset(tree.root)
    return None


def _listed_pictures(tree: Tree) -> Bunch | None:
    with suppress(InputError):  # It may be one clip of a dataset, without the files that label it.
        if name := recognise(tree):
            return load_layout(LAYOUTS[name], tree)
    if manifest := manifest_in(tree):
        listed = load_manifest(manifest, require_labels=False)
        if {"label", "subject", "neutral"} & set(listed.frame):  # Not a mere index of the frames.
            return listed
    return None


def _clips(tree: Tree, root: PurePosixPath) -> dict[PurePosixPath, str]:
    """Each clip, with the reason to leave it out if there is one."""
    if tree.clips == [root]:
        return {root: ""}
    _refuse_loose_frames(tree, root)
    entries = {clip: tree.entry(clip) for clip in tree.clips}
    for clip, entry in entries.items():
        if clip in tree.pictures and len(tree.without_thumbnails(clip)) < 2:
            entry.reject("its pictures are named after videos")
    return {clip: entry.problem for clip, entry in entries.items()}


def _photographs(tree: Tree) -> dict[PurePosixPath, str]:
    """Every picture and video, since a thumbnail is a photograph too."""
    pictures = [picture for pictures in tree.pictures.values() for picture in pictures]
    return dict.fromkeys(pictures + tree.videos, "")


def _refuse_loose_frames(tree: Tree, root: PurePosixPath) -> None:
    if len(pictures := tree.without_thumbnails(root)) > 1:
        raise InputError(
            f"{root} holds pictures, such as {pictures[0].name}, that may be the frames of a clip, "
            f"and also {tree.clips[0].relative_to(root)}. Name the videos or folders that are "
            "meant, or list them in a manifest. For photographs, give --stills (stills=True)."
        )


def find_videos(folder: StrPath) -> Bunch:
    """List the videos and folders of frames under a folder, without the videos that skfer wrote.

    A folder that holds more frames than clips is itself the one video.
    """
    tree = Tree(folder)
    root = PurePosixPath(tree.root.as_posix())
    entries = [tree.entry(clip) for clip in tree.clips if clip != root and not is_sealed(clip)]
    if not entries or len(tree.without_thumbnails(root)) > len(entries):
        return unlabelled([str(folder)])
    named = {str(Path(folder, Path(one.clip).relative_to(root))): one.problem for one in entries}
    kept = [name for name, problem in named.items() if not problem]
    return unlabelled(kept, [item for item in named.items() if item[1]])
