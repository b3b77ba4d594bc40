"""Datasets: loaders for clips on disk, and a generator of synthetic ones."""

from skfer.datasets._bunch import (
    NO_FACE,
    clip_names,
    drop_faceless,
    select,
    suit_cropper,
    unlabelled,
)
from skfer.datasets._folders import load_dataset, load_folders
from skfer.datasets._manifest import load_manifest
from skfer.datasets._public import (
    load_adfes,
    load_casme2,
    load_ckplus,
    load_jaffe,
    load_kdef,
    load_kdef_dyn,
    load_mmi,
    load_oulu_casia,
    load_ravdess,
    load_samm,
)
from skfer.datasets._side_tables import TABLE_SUFFIXES
from skfer.datasets._tree import MEDIA_SUFFIXES
from skfer.datasets._unlabelled import find_clips, find_videos
from skfer.datasets.synthetic import make_expressions

__all__ = [
    "MEDIA_SUFFIXES",
    "NO_FACE",
    "TABLE_SUFFIXES",
    "clip_names",
    "drop_faceless",
    "find_clips",
    "find_videos",
    "load_adfes",
    "load_casme2",
    "load_ckplus",
    "load_dataset",
    "load_folders",
    "load_jaffe",
    "load_kdef",
    "load_kdef_dyn",
    "load_manifest",
    "load_mmi",
    "load_oulu_casia",
    "load_ravdess",
    "load_samm",
    "make_expressions",
    "select",
    "suit_cropper",
    "unlabelled",
]
