"""No command replaces or spoils what the user gave it."""

import shutil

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
        ("evaluate data -o data/clips.csv", "may be a manifest"),
        ("train data/clips.csv -o data/0b.png", "exists and is not a model"),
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
    assert "may be a manifest" in printed.err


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
