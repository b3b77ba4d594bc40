"""Other classifiers, photographs, action units and numbers, from training to predicting."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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
