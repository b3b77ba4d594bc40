"""No command replaces or spoils what the user gave it."""

import shutil
import sys

import pandas as pd
import pytest

from skfer.io._tables import to_csv


@pytest.fixture
def data(manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(manifest.parent, tmp_path / "data")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate data -o data/clips.csv", "did not write it"),
        ("evaluate data -o data/clips.csv --overwrite", "also an input"),
        ("predict data -o data/clips.csv --overwrite", "also an input"),
        ("evaluate data/clips.csv --figure data/0b.png --overwrite", "also an input"),
        ("evaluate data/clips.csv --figure data/new/../0b.png --overwrite", "also an input"),
        ("train data/clips.csv -o data/0b.png --overwrite", "also an input"),
        ("track data --annotate data/boxes.mp4 --overwrite", "would join the frames"),
        ("benchmark data --figure data/plot.png", "would join the frames"),
        ("demo -o data", "did not write"),
        ("train data/clips.csv -o data/0b.png", "did not write it"),
        ("track data --plot data/plot.png", "would join the frames"),
        ("evaluate data -o data/0b.png/scores.csv", "0b.png is a file"),
        ("compare data -o data/0b.png", "0b.png is a file"),
        ("flow data/clips.csv -o data/0b.png", "0b.png is a file"),
    ],
)
def test_a_harmful_output_is_refused(skfer_command, data, command, message):
    before = {file: file.read_bytes() for file in data.iterdir()}
    assert message in skfer_command(*command.split(), status=1).err
    assert {file: file.read_bytes() for file in data.iterdir()} == before


def test_a_manifest_in_another_encoding_is_safe_too(skfer_command, data):
    (data / "own.csv").write_text("subject,label,path\nZoë,fear,x\n", encoding="cp1252")
    printed = skfer_command("predict", "data/clips.csv", "-o", "data/own.csv", status=1)
    assert "did not write it" in printed.err


def test_predictions_keep_their_manifests_columns_and_can_be_written_again(skfer_command, data):
    for _ in range(2):
        skfer_command("predict", "data/clips.csv", "-o", "data/labels.csv")
    given, table = pd.read_csv(data / "clips.csv"), pd.read_csv(data / "labels.csv")
    assert table[["subject", "given_label"]].values.tolist() == given.values[:, :2].tolist()


def test_predict_takes_a_folder_of_videos_or_a_dataset(skfer_command, clips, save_video, tmp_path):
    for index in range(3):
        save_video(tmp_path / "tree" / clips.target[index] / "clip.mp4", clips.data[index])
    for folder, count in (("tree", 3), ("tree/happiness", 1)):
        skfer_command("predict", tmp_path / folder, "-o", tmp_path / "labels.csv")
        table = pd.read_csv(tmp_path / "labels.csv")
        assert (len(table), table["label"][0]) == (count, "happiness")


def test_a_datasets_name_is_not_markup(skfer_command, data, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    folder = data.rename(data.with_name("a["))
    manifest = (folder / "clips.csv").rename(folder / "b].csv")
    options = "--flows", "dis", "--descriptors", "hof", "--splits", 1
    assert "a[/b]" in skfer_command("compare", manifest, *options).err


def test_a_return_in_a_cell_starts_no_row(tmp_path):
    (tmp_path / "table.csv").write_text(to_csv(pd.DataFrame({"clip": ["x\r=1+1"]})), newline="")
    assert pd.read_csv(tmp_path / "table.csv")["clip"].tolist() == ["x\n=1+1"]


PREDICT = "predict", "data/0a.png", "data/0b.png", "-o"


def test_a_result_that_the_user_corrected_is_theirs(skfer_command, data):
    labels = data / "labels.csv"
    skfer_command(*PREDICT, labels)
    corrected = labels.read_text().replace(",happiness,", ",amusement,")  # Of the same size.
    labels.write_text(corrected)
    assert "--overwrite" in skfer_command(*PREDICT, labels, status=1).err
    assert labels.read_text() == corrected
    skfer_command(*PREDICT, labels, "--overwrite")
    assert pd.read_csv(labels)["label"].tolist() == ["happiness"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o444, 0o664])
def test_a_replaced_file_keeps_its_mode(skfer_command, data, mode):
    skfer_command(*PREDICT, "labels.json")
    labels = data.with_name("labels.json")
    labels.chmod(mode)
    earlier = labels.stat().st_ino
    skfer_command(*PREDICT, "labels.json")
    assert labels.stat().st_ino != earlier
    assert labels.stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    "command",
    [
        "evaluate data -o data/scores.json --figure data/confusion.png",
        "train data -o data/model --recipe dynhog",
        "predict data/0a.png data/0b.png --explain why",
        "compare data --flows dis --descriptors hof --splits 2",
        "demo --subjects 2 -o demo",
    ],
)
def test_a_command_can_be_run_again(skfer_command, data, command):
    skfer_command(*command.split())
    files = set(data.parent.rglob("*"))
    skfer_command(*command.split())
    assert set(data.parent.rglob("*")) == files


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("predict data/0a.png data/0b.png --explain .", "001_0b.png"),
        ("compare data -o .", "report.html"),
    ],
)
def test_the_files_in_an_output_folder_are_safe(skfer_command, data, command, name):
    data.with_name(name).write_text("mine")
    assert f"{name} exists" in skfer_command(*command.split(), status=1).err
    assert data.with_name(name).read_text() == "mine"


@pytest.mark.parametrize(
    "command",
    [
        "evaluate clips.csv --figure data/confusion.png --overwrite",
        "predict clips.csv --explain data",
        "flow clips.csv -o data",
    ],
)
def test_no_picture_joins_the_frames_of_a_listed_clip(skfer_command, data, command):
    data.with_name("clips.csv").write_text("subject,label,path\nann,fear,data\n")
    assert "would join the frames" in skfer_command(*command.split(), status=1).err
