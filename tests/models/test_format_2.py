"""Models saved in format 2 must open, and answer alike, in every later release.

`scripts/write_model_fixture.py` adds one. Never write a stored one again.
"""

import json
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import skfer
from skfer import FaceCropper, OpticalFlow, load_model, predict_expressions, save_model
from skfer.exceptions import ModelFileError
from skfer.flow import Brox

HERE = Path(__file__).parent
OLDER = HERE / "format-1"
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def stored_modules(path):
    with zipfile.ZipFile(path) as archive:
        schema = json.dumps(json.loads(archive.read("schema.json")))
    return set(re.findall(r'"__module__": "([\w.]+)"', schema))


@pytest.mark.parametrize("path", sorted(HERE.glob("format-2/*.skops")), ids=lambda path: path.stem)
def test_a_stored_model_gives_its_stored_predictions(path):
    stored = pd.read_csv(path.with_suffix(".csv"))
    clips = [(OLDER / "neutral.png", OLDER / name) for name in stored["apex"]]
    table = predict_expressions(load_model(path), clips)
    assert table["label"].tolist() == stored["label"].tolist()
    # The oldest and newest OpenCV round crops differently, which moves a score by up to 0.002, a
    # log-probability by 1% and an action unit by 0.015. The last pair's scores are noise.
    columns = stored.filter(regex=r"^(score_|AU|probability)").columns
    np.testing.assert_allclose(table[columns][:3], stored[columns][:3], atol=0.03, rtol=0.02)
    np.testing.assert_allclose(table["movement"], stored["movement"], atol=5e-4)


def test_an_older_model_is_saved_again_under_public_names(tmp_path):
    model = load_model(OLDER / "fusion.skops").set_params(features__motion__flow__method=Brox())
    save_model(model, tmp_path / "model")
    assert "skfer.faces._cropper" in stored_modules(OLDER / "fusion.skops")
    modules = stored_modules(tmp_path / "model")
    assert {"skfer", "skfer.flow", "sklearn.svm"} <= modules
    assert not [module for module in modules if "._" in module]
    assert load_model(tmp_path / "model")["crop"].detector == "viola-jones"


def test_both_formats_outlive_a_private_module(tmp_path, monkeypatch):
    save_model(load_model(OLDER / "dynhog.skops"), tmp_path / "model")
    monkeypatch.setitem(sys.modules, "skfer._moved", sys.modules[FaceCropper.__module__])
    monkeypatch.delitem(sys.modules, FaceCropper.__module__)
    monkeypatch.setattr(FaceCropper, "__module__", "skfer._moved")
    for path in (OLDER / "dynhog.skops", tmp_path / "model"):
        assert type(load_model(path)["crop"]) is FaceCropper


@pytest.mark.parametrize("changed", [FaceCropper, skfer.HOF, Brox])
def test_a_step_that_now_computes_other_values_is_named(tmp_path, monkeypatch, changed):
    model = load_model(OLDER / "fusion.skops")
    save_model(model, tmp_path / "before")
    monkeypatch.setattr(changed, "feature_version", 9, raising=False)
    for path in (OLDER / "fusion.skops", tmp_path / "before"):
        with pytest.raises(ModelFileError, match=f"version 1 of {changed.__name__}.* version 9"):
            load_model(path)
    save_model(model, tmp_path / "after")
    load_model(tmp_path / "after")
    monkeypatch.undo()
    with pytest.raises(ModelFileError, match="version 9"):
        load_model(tmp_path / "after")


def test_a_change_to_one_setting_leaves_the_other_models_alone(tmp_path, monkeypatch):
    for size in (32, 64):
        save_model(make_pipeline(FaceCropper(size), OpticalFlow()), tmp_path / str(size))
    version = property(lambda cropper: 1 + (cropper.size == 64))
    monkeypatch.setattr(FaceCropper, "feature_version", version, raising=False)
    assert load_model(tmp_path / "32")[0].size == 32
    with pytest.raises(ModelFileError, match="version 2"):
        load_model(tmp_path / "64")


def test_a_newer_parameter_takes_the_value_that_keeps_the_behaviour(tmp_path, monkeypatch):
    save_model(FaceCropper(size=32), tmp_path / "model")

    def newer(self, size=256, margin=0, sharpen=True):
        self.size, self.margin, self.sharpen = size, margin, sharpen

    monkeypatch.setattr(FaceCropper, "__init__", newer)
    monkeypatch.setattr(FaceCropper, "older_defaults", {"sharpen": False}, raising=False)
    expected = {"size": 32, "margin": 0, "sharpen": False}
    assert load_model(tmp_path / "model").get_params() == expected


def test_a_newly_exported_estimator_needs_no_trust(tmp_path, monkeypatch):
    newcomer = type("Newcomer", (skfer.HOOF,), {"__module__": skfer.HOOF.__module__})
    for module in (skfer, sys.modules[newcomer.__module__]):
        monkeypatch.setattr(module, "Newcomer", newcomer, raising=False)
    monkeypatch.setattr(skfer, "__all__", [*skfer.__all__, "Newcomer"])
    save_model(newcomer(), tmp_path / "model")
    assert type(load_model(tmp_path / "model")) is newcomer
