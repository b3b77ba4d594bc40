"""Recognising what a folder holds."""

import pytest

from skfer.datasets import load_dataset
from skfer.exceptions import InputError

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
