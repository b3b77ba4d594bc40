"""Recognising what a folder holds."""

import shutil
from functools import partial
from itertools import islice
from pathlib import Path

import pytest
from PIL import Image

from skfer._files import EXPORT, seal
from skfer.datasets import find_clips, load_dataset, load_folders
from skfer.exceptions import InputError
from skfer.io import read_video

TREE = "fear/a.mp4", "fear/b.mp4", "anger/c.mp4"


def make(root, *names, text=""):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def ckplus_frames(folder):
    return [
        f"{folder(subject)}/001/{subject}_001_{frame:08}.png"
        for subject in ("S005", "S010")
        for frame in (1, 2)
    ]


def test_subjects_are_never_taken_for_labels(tmp_path):
    with pytest.raises(InputError, match=r"looks like CK\+.* no emotion file"):
        load_dataset(make(tmp_path, *ckplus_frames(str)))


def test_a_public_dataset_may_be_sorted_into_label_folders(tmp_path):
    root = make(tmp_path, *ckplus_frames({"S005": "fear", "S010": "anger"}.get))
    assert load_dataset(root).target.tolist() == ["anger", "fear"]


def test_a_table_of_results_is_not_a_manifest(tmp_path):
    make(tmp_path, "scores.csv", text="class,recall\nfear,1\n")
    assert len(load_dataset(make(tmp_path, *TREE)).data) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"subject,label,path\nZo\xeb,fear,x\n", "not UTF-8"),
        (b"file,label\nx,fear\n", "no header"),
        (b"file,label,intensity\nx,fear,2\n", "no header"),
    ],
)
def test_a_faulty_manifest_does_not_hand_the_labels_to_the_folders(tmp_path, content, message):
    (make(tmp_path, *TREE) / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_several_manifests_are_named(tmp_path):
    with pytest.raises(InputError, match=r"tables a\.csv, b\.csv"):
        load_dataset(make(make(tmp_path, *TREE), "a.csv", "b.csv", text="label,path\nfear,x\n"))


def test_a_video_beside_its_frames_is_one_clip(tmp_path):
    dataset = load_dataset(make(tmp_path, *TREE, "fear/a/1.png", "fear/a/2.png"))
    assert len(dataset.data) == 3
    assert dataset.skipped["reason"].tolist() == ["a video of the same name lies beside it"]


def relative(dataset, root):
    return [Path(clip).relative_to(root).as_posix() for clip in dataset.data]


@pytest.mark.parametrize("name", ["clips.tsv", "clips.txt"])
def test_a_manifest_of_any_suffix_outranks_the_folders(tmp_path, name):
    make(make(tmp_path, *TREE), name, text="label\tpath\nwink\tfear/a.mp4\n")
    assert load_dataset(tmp_path).target.tolist() == ["wink"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("meta/clips.csv", "label,path\nwink,../fear/a.mp4\n"),
        ("fear/clips.csv", "label,path\nwink,a.mp4\n"),
        ("clips.csv", "path,category\nfear/a.mp4,wink\n"),
        ("clips.csv", "file,labels\na.mp4,wink\n"),
        ("clips.tsv", "video\tEmotion ID\na\t3\n"),
        ("clips.csv", "Datei;Gefühl\na.mp4;Angst\nb.mp4;Wut\nc.mp4;Wut\n"),
        ("lists/train.txt", "fear/a.mp4 0\nfear/b.mp4 1\nanger/c.mp4 1\n"),
    ],
)
def test_a_table_that_may_label_the_clips_raises_the_question(tmp_path, name, text):
    make(make(tmp_path, *TREE), name, text=text)
    with pytest.raises(InputError, match=f"{Path(name).name}.*layout 'folders'"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, "folders").target.tolist() == ["anger", "fear", "fear"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.txt", "Each folder is a class.\nLabels: fear, anger\nSee fear/a.mp4 first.\n"),
        ("people.csv", "subject,age\nann,30\nbob,30\ncy,41\n"),
        ("md5.txt", "0a1 fear/a.mp4\n7bc fear/b.mp4\n3de anger/c.mp4\n"),
        ("fear/a.csv", "frame,emotion\n1,fear\n"),
    ],
)
def test_other_tables_raise_no_question(tmp_path, name, text):
    assert len(load_dataset(make(make(tmp_path, *TREE), name, text=text)).data) == 3


@pytest.mark.parametrize(
    ("files", "clips"),
    [
        ("1.png 2.png", "."),
        ("a.mp4 a.jpg b.mp4 thumb_b.jpg cover.png", "a.mp4 b.mp4"),
        ("a.mp4 b.mp4 thumbs/a.jpg thumbs/b.jpg", "a.mp4 b.mp4"),
        ("a.mp4 day/b.mp4 day/late/c.mov d/1.png d/2.png", "a.mp4 d day/b.mp4 day/late/c.mov"),
        ("day/a.mp4 day/b.mp4 poster.png", "day/a.mp4 day/b.mp4"),
    ],
)
def test_every_clip_in_a_folder_is_found(tmp_path, files, clips):
    assert relative(find_clips(make(tmp_path, *files.split())), tmp_path) == clips.split()


@pytest.mark.parametrize(
    "files", ["1.png 2.png a.mp4", "1.png 2.png day/a.mp4", "a/1.png a/2.png b/1.png b/2.png"]
)
def test_pictures_that_may_or_may_not_be_a_clip_raise_the_question(tmp_path, files):
    with pytest.raises(InputError, match="may be"):
        find_clips(make(tmp_path, *files.split()))


def test_figures_and_exports_are_not_taken_for_more_clips(tmp_path):
    figures, crops = ["why/1.png", "why/2.png"], [f"out/{c}/x/{n}.png" for c in "ab" for n in "12"]
    make(tmp_path, "v.mp4", *figures, *crops)
    for name in figures:
        seal(tmp_path / name)
    for name in crops:
        seal(tmp_path / name, EXPORT)
    assert relative(find_clips(tmp_path), tmp_path) == ["v.mp4"]
    assert load_dataset(tmp_path / "out").target.tolist() == ["a", "b"]


@pytest.mark.parametrize("load", [load_dataset, load_folders])
def test_a_tree_of_photographs_loads_as_stills_when_asked(tmp_path, load):
    files = ["anger/cy_1.png", "fear/ann_2.jpg", "fear/bob_10.jpg"]
    make(tmp_path, "cover.png", *files)
    with pytest.raises(InputError, match="stills=True"):
        load(tmp_path)
    stills = load(tmp_path, stills=True, subject="^[a-z]+")
    assert relative(stills, tmp_path) == files
    assert stills.target.tolist() == ["anger", "fear", "fear"]
    assert stills.groups.tolist() == ["cy", "ann", "bob"]


def test_stills_may_lie_among_clips(tmp_path):
    make(tmp_path, *TREE, "fear/a.jpg", "fear/d.jpg", "anger/e/1.png", "anger/e/2.png")
    expected = ["anger/c.mp4", "anger/e", "fear/a.mp4", "fear/b.mp4", "fear/d.jpg"]
    assert relative(load_dataset(tmp_path, stills=True), tmp_path) == expected


def test_a_manifest_lists_stills_by_their_paths(tmp_path):
    make(tmp_path, "clips.csv", text="label,path\nfear,a.jpg\nanger,b.png\n")
    assert relative(load_dataset(tmp_path), tmp_path) == ["a.jpg", "b.png"]


def test_kdefs_neutral_photographs_are_a_class_of_stills(tmp_path):
    stills = load_dataset(make(tmp_path, "AF01HAS.JPG", "AF01NES.JPG"), stills=True)
    assert relative(stills, tmp_path) == ["AF01HAS.JPG", "AF01NES.JPG"]
    assert stills.target.tolist() == ["happiness", "neutral"]


@pytest.mark.parametrize(
    "names",
    [
        "1 2 3 4 5 7 8 9",
        "1 2 4 5 6 8 9 10 12",
        "0.03 0.07 0.10 0.13 0.17 0.20",
        "0.25 0.5 0.75 1.25",
        "img.033 img.067 img.100 img.133",
        "neutral frame1 frame2",
        "S5_1_onset S5_2 S5_3_apex",
        "img46 img59 img86",
        "12-00-57 12-00-58 12-00-59 12-01-00 12-01-01",
        "ann bob",
    ],
)
def test_a_numbered_series_is_one_clip(tmp_path, names):
    make(tmp_path, *(f"{name}.png" for name in names.split()))
    assert find_clips(tmp_path).data == [str(tmp_path)]


@pytest.mark.parametrize(
    ("names", "sign"),
    [
        ("ann bob cy", "not one numbered series"),
        ("ann1 ann2 bob1", "not one numbered series"),
        ("neutral happy sad", "not one numbered series"),
        ("061 068 086 096 103 113", "numbers jump"),
        ("s1_happy s1_sad s2_happy s2_sad s3_happy s3_sad", "numbers jump"),
    ],
)
def test_pictures_that_are_named_like_photographs_raise_the_question(tmp_path, names, sign):
    files = [f"{name}.png" for name in names.split()]
    make(tmp_path, *files)
    with pytest.raises(InputError, match=f"{sign}.*--stills.*--clips"):
        find_clips(tmp_path)
    assert relative(find_clips(tmp_path, stills=True), tmp_path) == sorted(files)
    assert find_clips(tmp_path, stills=False).data == [str(tmp_path)]


def test_pictures_of_several_sizes_raise_the_question(tmp_path):
    for number in range(3):
        Image.new("L", (40 + number, 40)).save(tmp_path / f"{number}.png")
    with pytest.raises(InputError, match="width or height"):
        find_clips(tmp_path)


@pytest.mark.parametrize("count", [3, 5, 20])
def test_real_people_who_are_numbered_like_frames_raise_the_question(shared_data, tmp_path, count):
    for number, photograph in enumerate(sorted(shared_data.glob("london/neutral/*.jpg"))[:count]):
        shutil.copy(photograph, tmp_path / f"frame_{number:03}.jpg")
    with pytest.raises(InputError, match="different people"):
        find_clips(tmp_path)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_the_frames_of_a_real_video_are_a_clip(shared_data, tmp_path, suffix):
    for number, frame in enumerate(islice(read_video(shared_data / "video/grid/lbax4n.mpg"), 25)):
        Image.fromarray(frame.grey()).save(tmp_path / f"{number}.{suffix}")
    assert find_clips(tmp_path).data == [str(tmp_path)]


def test_the_halves_of_a_set_of_photographs_do_not_become_labels(tmp_path):
    folders = "test/fear", "test/joy", "train/fear", "train/joy"
    make(tmp_path, *(f"{folder}/{name}.jpg" for folder in folders for name in ("al", "bo", "cy")))
    for load in (load_dataset, find_clips, partial(load_dataset, stills=True)):
        with pytest.raises(InputError, match="separate photographs"):
            load(tmp_path)
    assert len(find_clips(tmp_path, stills=True).data) == 12
    assert relative(find_clips(tmp_path, stills=False), tmp_path) == list(folders)
    assert len(load_dataset(tmp_path, "folders").data) == 4
