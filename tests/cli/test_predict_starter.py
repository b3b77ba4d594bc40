import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skfer import make_expression_pipeline, save_model


@pytest.fixture
def pair(manifest):
    return manifest.with_name("0a.png"), manifest.with_name("0b.png")


def test_no_model_is_needed_and_nothing_is_written(
    skfer_command, manifest, clips, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(io.StringIO(skfer_command("predict", manifest, "--format", "csv").out))
    assert table["label"].tolist() == list(clips.target)
    assert (table.filter(like="score_").idxmax(axis=1) == "score_" + table["label"]).all()
    assert not list(tmp_path.iterdir())


def test_clips_of_one_name_each_get_a_picture(skfer_command, clips, save_video, tmp_path):
    videos = [
        save_video(tmp_path / name / "clip.mp4", clips.data[0][frames])
        for name, frames in {"smile": [0, 0, 1, 1], "still": [0, 0, 0]}.items()
    ]
    printed = skfer_command("predict", *videos, "--explain", tmp_path / "why", "--format", "json")
    rows, pictures = json.loads(printed.out), sorted((tmp_path / "why").iterdir())
    assert [row["label"] for row in rows] == ["happiness", "neutral"]
    assert [row["explanation"] for row in rows] == list(map(str, pictures))
    with Image.open(pictures[0]) as smile, Image.open(pictures[1]) as still:
        reddest = [
            max(r - g for _, (r, g, *_) in image.getcolors(2**24)) for image in (smile, still)
        ]
    assert reddest[0] > 100 > reddest[1]


def test_a_users_model_is_explained(skfer_command, pair, clips, tmp_path):
    model = make_expression_pipeline("dynhog").fit(clips.data[:6], clips.target[:6])
    save_model(model, tmp_path / "model")
    printed = skfer_command("predict", *pair, "-m", tmp_path / "model", "--explain", tmp_path)
    assert "001_0b.png" in printed.out
    assert (tmp_path / "001_0b.png").is_file()


def test_a_bad_folder_is_refused(skfer_command, pair):
    assert "is a file" in skfer_command("predict", *pair, "--explain", pair[0], status=1).err
    frames = pair[0].parent
    assert "join the frames" in skfer_command("predict", frames, "--explain", frames, status=1).err


@pytest.mark.parametrize(
    "names", [("neutral.png", "happy.png"), ("before.png", "after.png"), ("9.png", "10.png")]
)
def test_a_globbed_pair_is_read_as_its_folder_is(skfer_command, pair, tmp_path, names):
    for source, name in zip(pair, names, strict=True):
        shutil.copy(source, tmp_path / name)
    globbed, folder = (
        json.loads(skfer_command("predict", *paths, "--format", "json").out)[0]
        for paths in (sorted(tmp_path.iterdir()), [tmp_path])
    )
    assert globbed["label"] == "happiness"
    assert globbed | {"clip": ""} == folder | {"clip": ""}


def test_a_users_model_counts_the_faces(skfer_command, clips, tmp_path):
    model = make_expression_pipeline("dynhog").fit(clips.data[:6], clips.target[:6])
    save_model(model, tmp_path / "model")
    pair = tmp_path / "neutral.png", tmp_path / "apex.png"
    for path, at in zip(pair, (0, -1), strict=True):
        Image.fromarray(np.hstack([clips.data[0][at], clips.data[3][at]])).save(path)
    printed = skfer_command("predict", *pair, "-m", tmp_path / "model", "--format", "json")
    assert json.loads(printed.out)[0]["faces"] == 2
