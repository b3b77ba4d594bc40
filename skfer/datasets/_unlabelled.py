"""Finding the clips in a folder, whether or not it labels them."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer.datasets._bunch import unlabelled
from skfer.datasets._folders import NoLabelFoldersError, load_dataset, recognise
from skfer.datasets._layouts import LAYOUTS
from skfer.datasets._manifest import load_manifest
from skfer.datasets._public import load_layout
from skfer.datasets._side_tables import LabelTableError, manifest_in
from skfer.datasets._tree import Tree
from skfer.exceptions import InputError


def find_clips(folder: StrPath) -> Bunch:
    """Load a folder for predicting: a dataset, the frames of one clip, or all the clips under it.

    `target` is None unless the folder gives labels. Where its pictures may be the frames of a clip
    or may only lie among clips, an error asks for the clips to be named.
    """
    tree = Tree(folder)
    root = PurePosixPath(tree.root.as_posix())
    has_videos = any(video.parent == root for video in tree.videos)
    if tree.clips == [root]:
        return _pictures_only(tree, folder)
    if not has_videos:
        if not recognise(tree):
            if manifest := manifest_in(tree):
                return load_manifest(manifest, require_labels=False)
            _refuse_loose_frames(tree, root)
        with suppress(NoLabelFoldersError, LabelTableError):
            return load_dataset(folder)
    _refuse_loose_frames(tree, root)
    entries = [(clip, tree.entry(clip)) for clip in tree.clips]
    for clip, entry in entries:
        if clip in tree.pictures and len(tree.without_thumbnails(clip)) < 2:
            entry.reject("its pictures are named after videos")
    if not entries:  # Reading it as a clip says what it lacks.
        return unlabelled([str(folder)])
    named = [(str(Path(folder, clip.relative_to(root))), entry.problem) for clip, entry in entries]
    return unlabelled(
        [name for name, problem in named if not problem],
        [(name, problem) for name, problem in named if problem],
    )


def _pictures_only(tree: Tree, folder: StrPath) -> Bunch:
    with suppress(InputError):  # It may be one clip of a dataset, without the files that label it.
        if name := recognise(tree):
            return load_layout(LAYOUTS[name], tree)
    if manifest := manifest_in(tree):
        listed = load_manifest(manifest, require_labels=False)
        if {"label", "subject", "neutral"} & set(listed.frame):  # Not a mere index of the frames.
            return listed
    return unlabelled([str(folder)])


def _refuse_loose_frames(tree: Tree, root: PurePosixPath) -> None:
    if len(pictures := tree.without_thumbnails(root)) > 1:
        raise InputError(
            f"{root} holds pictures, such as {pictures[0].name}, that may be the frames of a clip, "
            f"and also {tree.clips[0].relative_to(root)}. Name the videos or folders that are "
            "meant, or list them in a manifest."
        )
