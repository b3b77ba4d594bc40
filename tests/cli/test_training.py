"""Other classifiers, photographs, action units and numbers, from training to predicting."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skfer import load_model

CODINGS = {"happiness": "6+12", "sadness": "1+15", "surprise": "1+26"}
VALENCES = {"happiness": 1.0, "sadness": -1.0, "surprise": 0.25}


@pytest.fixture
def table(manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(manifest.parent, tmp_path / "data"))
    table = pd.read_csv("clips.csv")
    table = table.assign(aus=table.label.map(CODINGS), valence=table.label.map(VALENCES))
    table.to_csv("clips.csv", index=False)
    return table


@pytest.fixture
def run(skfer_command):
    return lambda command, **options: skfer_command(*command.split(), **options)


def read(printed):
    return pd.read_csv(io.StringIO(printed.out))


def test_the_lda_gives_probabilities(run, table):
    run("train clips.csv -o model --classifier lda --detector viola-jones")
    assert load_model("model")["crop"].detector == "viola-jones"
    rows = read(run("predict -m model clips.csv --format csv"))
    assert rows.label.tolist() == table.label.tolist()
    assert rows.probability.between(1 / 3, 1).all()


def test_action_units_are_trained_and_predicted(run, table):
    counts = read(run("train clips.csv -o model --target action_units --format csv"))
    assert dict(counts.to_numpy()) == {"AU01": 12, "AU06": 6, "AU12": 6, "AU15": 6, "AU26": 6}
    _, _, *rows = run("predict -m model clips.csv").out.splitlines()
    assert [row.split()[1] for row in rows] == table.aus.tolist()
    (still,) = json.loads(run("predict -m model 0a.png 0a.png --format json").out)
    assert [still[unit] for unit in counts.unit] == [0] * 5


@pytest.mark.usefixtures("table")
def test_action_units_get_f1_and_auc(run):
    printed = run("evaluate clips.csv --target aus --splits 2 -o units.csv --figure units.png")
    rows = pd.read_csv("units.csv", index_col="target")
    assert rows.index.tolist() == ["AU01", "AU06", "AU12", "AU15", "AU26", "(mean)"]
    assert rows.present["AU01"] == 12
    assert (rows[["f1", "auc"]] > 0.8).all(axis=None)
    assert f"mean AUC {100 * rows.auc['(mean)']:.1f}% (2 splits, by subject)" in printed.out
    assert Path("units.png").read_bytes().startswith(b"\x89PNG")


def test_numbers_are_trained_predicted_and_scored(run, table):
    run("train clips.csv -o model --target valence")
    rows = read(run("predict -m model clips.csv --format csv"))
    np.testing.assert_allclose(rows.value, table.valence, atol=0.3)
    printed = run("evaluate clips.csv --target valence --splits 2 -o scores.json --figure fit.png")
    scores = json.loads(Path("scores.json").read_text())
    assert scores["by_target"]["valence"]["correlation"] > 0.9
    assert scores["mae"] < table.valence.std() / 2
    assert f"correlation {scores['correlation']:.2f}" in printed.out
    refusal = run("evaluate clips.csv --target valence --classifier lda", status=1)
    assert "Leave out --classifier" in refusal.err


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize("target", ["aus", "valence"])
def test_only_classes_are_explained(run, target):
    run(f"train clips.csv -o model --target {target} --recipe dynhog")
    refusal = run("predict -m model 0a.png 0b.png --explain why", status=1)
    assert refusal.err.splitlines()[-1].startswith("Error: ")


@pytest.fixture
def photos(table):
    """A `label/photo` tree, and the label of each photograph."""
    labels = {f"photos/{row.label}/{row.subject}_1.png": row for row in table.itertuples()}
    for path, row in labels.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(row.apex, path)
    return {path: row.label for path, row in labels.items()}


def test_a_tree_of_photographs_needs_the_still_recipe(run, photos):
    assert "--recipe still" in run("evaluate photos", status=1).err
    printed = run("evaluate photos --recipe still --subject ^[^_]+ --format json")
    scores = json.loads(printed.out)
    assert scores["subject_independent"]
    assert sum(row["tests"] for row in scores["recall"].values()) == len(photos)
    assert scores["accuracy"] > 0.8


def test_a_still_model_reads_each_photograph(run, table, photos):
    table.rename(columns={"apex": "path"}).drop(columns="neutral").to_csv("stills.csv")
    run("train stills.csv --recipe still -o model")
    first, *_, last = photos
    for arguments, paths in {"photos": photos, f"{first} {last}": [first, last]}.items():
        rows = read(run(f"predict -m model {arguments} --format csv"))
        labels = {Path(row.clip).as_posix(): row.label for row in rows.itertuples()}
        assert labels == {path: photos[path] for path in paths}


def test_another_face_can_be_chosen(run, clips, table):
    run("train clips.csv -o model")
    for frame in (0, 1):
        both = Image.new("RGB", (720, 300))
        both.paste(Image.fromarray(clips.data[0][frame]).resize((400, 300)))
        both.paste(Image.fromarray(clips.data[5][frame]), (400, 30))
        both.save(f"both{frame}.png")
    command = "predict -m model both0.png both1.png --format csv"
    labels = [read(run(f"{command} {option}")).label.item() for option in ("", "--face 1")]
    assert labels == [table.label[0], table.label[5]]
    assert "Error: " in run(f"{command} --face 2", status=1).err
