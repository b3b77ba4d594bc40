import pickle

import numpy as np
import pytest
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_score

from benchmarks import starter
from benchmarks.starter import STILL_CHANGES, held_out_pairs
from skfer import ActionUnits, FaceCropper, load_model, predict_expressions, save_model
from skfer._labels import BASIC_EXPRESSIONS
from skfer.datasets import make_expressions
from skfer.datasets.synthetic import draw_face
from skfer.exceptions import NoFaceError, SkferError
from skfer.io import read_frame
from skfer.models import load_starter_model
from skfer.models.starter._judge import WEIGHTS


@pytest.fixture(scope="module")
def model():
    return load_starter_model()


def test_the_weights_are_small():
    assert len(WEIGHTS.read_bytes()) < 1_000_000


def test_the_table_agrees_with_the_other_methods(model, clips):
    X = [*clips.data[:3], clips.data[0][[0, 0]], clips.data[0][1:]]
    table, shares = predict_expressions(model, X), model.predict_proba(X)
    assert model.classes_.tolist() == sorted([*BASIC_EXPRESSIONS, "neutral"])
    assert table["label"].tolist() == [*clips.target[:3], "neutral", "happiness"]
    assert table["label"].tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(table["probability"], shares.max(axis=1))
    assert table["faces"].tolist() == [1] * 5
    assert table["movement"].isna().tolist() == [False] * 4 + [True]
    units = ActionUnits().transform(FaceCropper(128).transform(X[:4]))
    np.testing.assert_allclose(table.filter(regex="^AU")[:4], units, atol=1e-5)
    assert units[3].max() < 0.05


def test_each_call_gives_a_model_of_its_own(model):
    load_starter_model().weights_["look_coef"][:] = 0
    assert model.weights_["look_coef"].any()


def test_a_clip_need_not_start_at_rest(model):
    face = draw_face(random_state=5)
    fading = [
        face.render(dict.fromkeys((1, 2, 5, 25, 26), level)).frame for level in (1, 0.5, 0, 0)
    ]
    smiling = [face.render({6: 1, 12: 1, 25: level}).frame for level in (1, 0.9, 0.8)]
    assert model.predict([fading, fading[::2], smiling]).tolist() == [
        *["surprise"] * 2,
        "happiness",
    ]


def test_the_cropper_chooses_the_face(model):
    small = draw_face((180, 240), random_state=2).render({6: 1, 12: 1, 25: 1}).frame
    both = np.hstack(
        [draw_face(random_state=1).image, np.pad(small, [(30, 30), (0, 0), (0, 0)], "edge")]
    )
    second = load_starter_model().set_params(cropper__face=1)
    tables = [predict_expressions(one, [[both]]).loc[0] for one in (model, second)]
    assert [(row["label"], row["faces"]) for row in tables] == [("neutral", 2), ("happiness", 2)]
    with pytest.raises(NoFaceError, match="Sample 1: No face"):
        model.predict([[both], [0 * both]])


def test_it_survives_saving_and_pickling(model, clips, tmp_path):
    X = [clips.data[0], clips.data[0][[0, 0]]]
    save_model(model, tmp_path / "starter.skops")
    for copy in (load_model(tmp_path / "starter.skops"), pickle.loads(pickle.dumps(model))):
        assert predict_expressions(copy, X).equals(predict_expressions(model, X))


def test_it_can_be_scored_like_any_model_but_learns_nothing(model, clips):
    assert cross_val_score(model, clips.data, clips.target, cv=2).tolist() == [1, 1]
    with pytest.raises(SkferError, match="cannot learn 'my happiness'"):
        load_starter_model().fit(clips.data, np.char.add("my ", clips.target))


def test_every_class_is_recalled_on_unseen_drawn_faces(model):
    clips = make_expressions(150, labels=BASIC_EXPRESSIONS, return_flow=False, random_state=1)
    assert (
        recall_score(
            clips.target, model.predict(clips.data), labels=BASIC_EXPRESSIONS, average=None
        ).min()
        >= 0.85
    )


def test_real_photographs_of_unseen_people(model, shared_data):
    right = {row["clips"]: row["%"] for row in starter.real_photographs(model, shared_data)}
    assert min(right["frontal pair"], right["frontal and turned at rest"]) >= 95
    harder = ["turned smile alone", "turned at rest alone"]
    assert min(share for name, share in right.items() if name not in harder) >= 90
    assert min(right[name] for name in harder) >= 85


def test_real_clips(model, shared_data):
    grid, *cases = starter.real_clips(model, shared_data)
    assert grid["%"] > 80
    assert sum(case["%"] < 100 for case in cases) <= 1
    assert min(case["%"] for case in cases) >= 80


def test_dark_and_light_skin_fare_alike(model, shared_data):
    rows = starter.skin_tones(model, held_out_pairs(shared_data), np.random.default_rng(0))
    darkest, lightest = np.reshape([row["%"] for row in rows], (2, 2))
    assert np.abs(darkest - lightest).max() <= 5


def test_real_smiles_raise_the_lip_corners(shared_data):
    assert (starter.unit_intensities(held_out_pairs(shared_data))["AU12"] > 0.1).mean() >= 0.95


def test_each_unit_alone_is_told_from_the_others():
    faces = [draw_face(random_state=2027 + index) for index in range(8)]
    aucs = starter.unit_aucs(faces, np.random.default_rng(0), mixed=100, each_alone=5)
    assert aucs["alone"].min() >= 0.9
    assert aucs["in combination"].mean() >= 0.9


def test_altered_copies_of_real_faces_are_neutral(model, shared_data):
    rng, labels = np.random.default_rng(0), []
    for index, (path, _) in enumerate(held_out_pairs(shared_data)):
        photograph = read_frame(path, color=True)
        changes = STILL_CHANGES[index % 3 :: 3]
        labels += list(model.predict([(photograph, change(photograph, rng)) for change in changes]))
    assert np.mean(np.array(labels) == "neutral") >= 0.98
