"""Which samples `skfer predict` makes of its arguments, and how it shows their table."""

import json
import shutil

import pandas as pd
import pytest

import skfer.models


@pytest.fixture
def photos(manifest, tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    for index, name in enumerate(("ann", "bob", "cy")):
        shutil.copy(manifest.with_name(f"{3 * index}b.png"), tmp_path / "photos" / f"{name}.png")
    monkeypatch.chdir(tmp_path / "photos")


@pytest.fixture
def asked(monkeypatch):
    """The samples that the model is asked about."""
    samples = []

    def record(_model, X):
        samples.extend(X)
        return pd.DataFrame({"label": ["fear"] * len(X), "faces": 1})

    monkeypatch.setattr(skfer.models, "predict_expressions", record)
    return samples


@pytest.mark.usefixtures("photos")
@pytest.mark.parametrize(
    ("arguments", "samples", "mentions_stills"),
    [
        ("ann.png", ["ann.png"], False),
        ("ann.png a.mp4", ["ann.png", "a.mp4"], False),
        ("ann.png bob.png", [("ann.png", "bob.png")], True),
        ("ann.png bob.png --stills", ["ann.png", "bob.png"], False),
        (". --stills", ["ann.png", "bob.png", "cy.png"], False),
        (". --clips", ["."], False),
        ("cy.png ann.png bob.png --clips", [("cy.png", "ann.png", "bob.png")], False),
    ],
)
def test_pictures_become_samples(skfer_command, asked, arguments, samples, mentions_stills):
    printed = skfer_command("predict", *arguments.split())
    assert asked == samples
    assert ("--stills" in printed.err) == mentions_stills


@pytest.mark.usefixtures("photos")
@pytest.mark.parametrize("arguments", [".", "..", "ann.png bob.png cy.png", "ann.png cy.png a.mp4"])
def test_several_people_do_not_pass_as_a_clip(skfer_command, arguments):
    assert "--stills" in skfer_command("predict", *arguments.split(), status=1).err


def test_a_folder_that_is_read_as_a_clip_says_so(skfer_command, asked, manifest, tmp_path):
    for number, name in enumerate(["2a", "2b", "2a"]):
        shutil.copy(manifest.with_name(f"{name}.png"), tmp_path / f"{number}.png")
    assert "3 pictures" in skfer_command("predict", tmp_path).err
    assert asked == [str(tmp_path)]


def test_people_numbered_like_frames_are_told_by_their_faces(skfer_command, manifest, tmp_path):
    for number in range(2):
        shutil.copy(manifest.with_name(f"{3 * number}b.png"), tmp_path / f"{number}.png")
    skfer_command("predict", tmp_path)  # A pair is never judged so.
    shutil.copy(manifest.with_name("6b.png"), tmp_path / "2.png")
    assert "different people" in skfer_command("predict", tmp_path, status=1).err


@pytest.mark.usefixtures("photos")
def test_the_terminal_names_the_active_units_and_files_have_them_all(skfer_command, monkeypatch):
    table = pd.DataFrame(
        {
            "label": ["happiness", "neutral"],
            "probability": [0.93, 0.61],
            "faces": [1, 2],
            "movement": float("nan"),
            "score_happiness": [2.0, -1.0],
            "AU04": [0.49, 0.0],
            "AU06": [0.5, 0.1],
            "AU12": [1.2, -0.1],
        }
    )
    monkeypatch.setattr(skfer.models, "predict_expressions", lambda *_: table.copy())
    arguments = "predict", "ann.png", "bob.png", "--stills"
    header, _, *rows = map(str.split, skfer_command(*arguments).out.splitlines())
    assert header == ["clip", "label", "probability", "action_units", "faces"]
    assert rows == [
        ["ann.png", "happiness", "0.93", "6+12", "1"],
        ["bob.png", "neutral", "0.61", "none", "2"],
    ]
    first, _ = json.loads(skfer_command(*arguments, "--format", "json").out)
    assert list(first) == ["clip", *table]
