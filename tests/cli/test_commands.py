import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skfer import estimate_flow
from skfer.io import read_flow


@pytest.fixture
def folder(manifest, tmp_path):
    return shutil.copytree(manifest.parent, tmp_path / "data")


def test_the_demo_says_it_is_synthetic_and_writes_only_when_asked(
    skfer_command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    printed = skfer_command("demo", "--subjects", 3)
    assert "Mean recall" in printed.out
    assert "synthetic" in printed.err
    assert not list(tmp_path.iterdir())
    skfer_command("demo", "--subjects", 2, "-o", "out")
    assert len(list((tmp_path / "out").glob("*.png"))) == 6
    assert "2 splits, by subject" in skfer_command("evaluate", "out/clips.csv").out


def test_evaluate_reports_by_subject(skfer_command, manifest, tmp_path):
    outputs = "-o", tmp_path / "scores.csv", "--figure", tmp_path / "confusion.png"
    report = json.loads(skfer_command("evaluate", manifest, "--format", "json", *outputs).out)
    assert (report["subject_independent"], report["splits"], report["accuracy"]) == (True, 5, 1)
    assert report["confusion"]["sadness"] == {"happiness": 0, "sadness": 6, "surprise": 0}
    assert pd.read_csv(tmp_path / "scores.csv")["recall"].tolist() == [1] * 5
    assert (tmp_path / "confusion.png").exists()


@pytest.mark.filterwarnings("default:There are no subject ids")
def test_evaluate_owns_up_to_missing_subjects(skfer_command, folder):
    pd.read_csv(folder / "clips.csv").drop(columns="subject").to_csv(
        folder / "clips.csv", index=False
    )
    printed = skfer_command("evaluate", folder / "clips.csv")
    assert "NOT subject-independent" in printed.out
    assert "no subject ids" in printed.err


def test_a_clip_without_a_face_stops_the_run_or_is_listed(skfer_command, folder):
    Image.new("L", (320, 240)).save(folder / "4a.png")
    assert "Sample 4" in skfer_command("evaluate", folder / "clips.csv", status=1).err
    printed = skfer_command("evaluate", folder / "clips.csv", "--skip-no-face", "--format", "json")
    assert json.loads(printed.out)["skipped"] == [
        {"clip": str(folder / "4b.png"), "reason": "no face found"}
    ]


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_train_then_predict(skfer_command, folder, clips, save_video, recipe):
    model = folder / "model.skops"
    skfer_command("train", folder / "clips.csv", "-o", model, "--recipe", recipe, "--jobs", 2)
    video = save_video(folder / "clip.mp4", clips.data[2][[0, 0, 1, 1, 0]])
    noise = np.random.default_rng(0).normal(0, 2, (4, 240, 320, 3))
    still = save_video(
        folder / "still.mp4", np.clip(clips.data[2][0] + noise, 0, 255).astype(np.uint8)
    )
    printed = skfer_command(
        "predict", "-m", model, video, still, folder / "clips.csv", "--format", "csv"
    )
    assert pd.read_csv(io.StringIO(printed.out))["label"].tolist() == [
        "surprise",
        "neutral",
        *clips.target,
    ]
    assert (
        "sadness" in skfer_command("predict", "-m", model, folder / "1a.png", folder / "1b.png").out
    )


def test_labels_stay_text(skfer_command, folder):
    manifest = folder / "clips.csv"
    manifest.write_text(
        manifest.read_text().replace("sadness", "=1+1").replace("surprise", "[/b]\x1b[2J")
    )
    printed = skfer_command("evaluate", manifest, "-o", folder / "scores.csv")
    assert "[/b]\\x1b[2J" in printed.out
    assert "\n'=1+1," in (folder / "scores.csv").read_text()


@pytest.mark.parametrize("suffix", ["flo", "npy"])
def test_flow_exports_crops_flow_and_pictures_without_overwriting(skfer_command, folder, suffix):
    for _ in range(2):
        skfer_command(
            "flow", folder / "0a.png", folder / "0b.png", "-o", folder / "out", "--save-as", suffix
        )
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["0b", "0b-2"]
    out = folder / "out" / "0b"
    expected = estimate_flow(out / "face_000.png", out / "face_001.png")
    np.testing.assert_array_equal(read_flow(out / f"flow_000.{suffix}"), expected)
    assert (out / "flow_000.png").exists()


def test_plugins_lists_the_built_in_methods(skfer_command):
    rows = json.loads(skfer_command("plugins", "--format", "json").out)
    assert {row["method"] for row in rows if row["distribution"] == "skfer"} == {
        "brox",
        "dis",
        "farneback",
        "tvl1",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate gone.csv", "gone.csv does not exist"),
        ("evaluate clips.csv --flow farnback", "Did you mean 'farneback'"),
        ("evaluate clips.csv -o clips.csv", "also an input"),
        ("evaluate clips.csv -o scores.xls", "must end in .csv or .json"),
        ("train clips.csv -o model --frames peak", "frames must be one of"),
        ("predict -m clips.csv 0a.png 0b.png", "not a skfer model"),
        ("evaluate clips.csv --protocol loso --splits 3", "--splits cannot be used with loso"),
        ("compare clips.csv --protocol loso --splits 3", "--splits cannot be used with loso"),
        ("flow 0a.png -o out", "a single image"),
        ("flow 0a.png 0b.png -o out --frames still", "needs two frames"),
        ("predict 0a.png 0b.png 1b.png", "give --stills"),
        ("train clips.csv -o model --recipe still --frames last", "Leave out --frames"),
        ("train clips.csv -o model --target mood", "has no 'mood' column"),
    ],
)
def test_a_mistake_gets_one_clear_line(skfer_command, folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder)
    (line,) = skfer_command(*arguments.split(), status=1).err.splitlines()
    assert cause in line


def test_a_dataset_folder_is_recognised(skfer_command, tmp_path, clips):
    codes = {"happiness": "HA", "sadness": "SA", "surprise": "SU"}
    for clip, label, subject in zip(clips.data, clips.target, clips.groups, strict=True):
        for code, frame in (("NE", clip[0]), (codes[label], clip[1])):
            Image.fromarray(frame).save(tmp_path / f"AF{subject[-2:]}{code}S.JPG")
    (tmp_path / "AF01HAFL.JPG").touch()
    printed = skfer_command("evaluate", tmp_path, "--protocol", "loso")
    assert "6 splits, by subject" in printed.out
    assert "AF01HAFL.JPG: its angle is 'fl'" in printed.err


def test_compare_writes_a_table_and_a_report(skfer_command, manifest, tmp_path):
    choices = "--flows", "brox,dis", "--descriptors", "hof", "--descriptors", "hog", "--splits", 2
    assert "balanced_accuracy" in skfer_command("compare", manifest, "-o", tmp_path, *choices).out
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 3 * 2
    assert "Flows overall" in (tmp_path / "report.html").read_text()
    assert len(pd.read_csv(tmp_path / "table.csv")) == 3
