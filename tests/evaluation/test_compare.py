import html
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.metrics.pairwise import linear_kernel
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import Bunch

import skfer
from skfer.datasets import load_manifest, make_expressions, select
from skfer.evaluation import ProtocolSplit, compare, evaluate, make_study, rank_sum
from skfer.evaluation.comparison._bootstrap import draw_weights, weighted_scores
from skfer.exceptions import InputError, NoFaceError, SkferError

QUICK = {"flows": ["dis"], "descriptors": ["hof"], "n_splits": 2}
TIMES = ["ms_per_clip"]


class CountedFlow(BaseEstimator):
    calls = 0

    def estimate(self, first, second):
        type(self).calls += 1
        return skfer.estimate_flow(first, second, "dis")


@pytest.fixture(scope="module")
def hard():
    labels = ["anger", "disgust", "fear", "sadness"]
    return make_expressions(8, labels=labels, strength=(0.2, 0.6), return_flow=False)


@pytest.fixture(scope="module")
def result(hard):
    descriptors = ["hoof", "flowcorr", "dynhog", "fusion"]
    classifiers = {"plain-svm": "plain-svm", "guess": DummyClassifier()}
    return compare(
        hard,
        flows=["brox", "farneback"],
        descriptors=descriptors,
        classifiers=classifiers,
        n_splits=3,
        n_jobs=2,
    )


@pytest.mark.parametrize(
    ("flow", "descriptor", "steps"),
    [
        ("farneback", "hoof", [skfer.OpticalFlow("farneback"), skfer.HOOF()]),
        ("brox", "flowcorr", [skfer.OpticalFlow(), skfer.FlowTemplateCorrelator()]),
        ("none", "dynhog", [skfer.DynHOG()]),
        ("brox", "fusion", [skfer.make_expression_pipeline()["features"]]),
    ],
)
def test_the_scores_are_those_of_the_plain_pipeline(result, hard, flow, descriptor, steps):
    model = make_pipeline(skfer.FaceCropper(128), *steps, SVC(kernel=linear_kernel))
    expected = evaluate(
        model, hard.data, hard.target, hard.groups, cv=ProtocolSplit("60-40", 3)
    ).split_scores
    rows = result.scores.query(
        "flow == @flow and descriptor == @descriptor and classifier != 'guess'"
    )
    np.testing.assert_allclose(rows[expected.columns], expected, atol=1e-9)


def test_the_ranking_has_paired_intervals(result):
    ranking = result.ranking
    assert len(ranking) == 2 * (2 * 3 + 1)
    assert ranking["score"].is_monotonic_decreasing or np.diff(ranking["score"]).max() < 1e-9
    assert (
        ranking.iloc[0][["behind_best", "behind_best_low", "behind_best_high"]].tolist() == [0] * 3
    )
    guess = ranking.iloc[-1]
    assert (guess["classifier"], guess["score"], guess["rank"]) == ("guess", 0.25, 11)
    assert 0 < guess["behind_best_low"] < guess["behind_best"] < guess["behind_best_high"]


@pytest.mark.parametrize("metric", ["balanced_accuracy", "accuracy", "f1", "auc"])
def test_a_resampled_score_is_that_of_the_repeated_subjects(result, hard, metric):
    evaluation, weights = result.outcomes[0].evaluation, draw_weights(hard.groups, 0)[:4]
    rows, expected = evaluation.predictions, []
    for draw in weights:
        repeated = rows.loc[rows.index.repeat(draw[rows["sample"]].astype(int))]
        expected.append(type(evaluation)(repeated, True).scores[metric])
    np.testing.assert_allclose(weighted_scores(evaluation, metric, weights), expected, atol=1e-6)


def test_the_rank_sum_averages_over_descriptors_first():
    table = pd.DataFrame(
        {
            "dataset": list("aaaaaabbb"),
            "flow": list("xxyyzzxyz"),
            "auc": [9, 1, 6, 6, 4, 4, 7, 7, 8],
        }
    )
    assert rank_sum(table)["rank_sum"].to_dict() == {"y": 3.5, "z": 4, "x": 4.5}


def test_each_crop_and_flow_is_computed_once_and_kept_for_the_next_run(
    clips, tmp_path, monkeypatch
):
    from skfer.faces import _cropper

    crops, open_clip = [], _cropper.OpenClip
    monkeypatch.setattr(_cropper, "OpenClip", lambda *a, **k: crops.append(1) or open_clip(*a, **k))
    monkeypatch.setattr(CountedFlow, "calls", 0)
    options = {
        "flows": {"counted": CountedFlow()},
        "descriptors": ["hof", "lmp", "flowcorr"],
        "progress_folder": tmp_path,
    }
    first = compare(clips, **options)
    assert (len(crops), CountedFlow.calls) == (18, 18)
    pd.testing.assert_frame_equal(compare(clips, **options).scores, first.scores)
    assert len(compare(clips, protocol="loso", **options).scores) == 3 * 6
    assert (len(crops), CountedFlow.calls) == (18, 18)
    changed = Bunch(**clips | {"data": [*clips.data[:-1], clips.data[-1][:, 1:]]})
    compare(changed, **options)
    assert 18 < CountedFlow.calls < 36


def test_a_killed_run_resumes(manifest, tmp_path):
    (tmp_path / "mortal.py").write_text(
        "import os, skfer, sklearn.base\n"
        "class Flow(sklearn.base.BaseEstimator):\n"
        "    def estimate(self, a, b):\n"
        "        with open('log', 'a') as log: log.write('f')\n"
        "        if os.path.getsize('log') == 12: os._exit(9)\n"
        "        return skfer.estimate_flow(a, b, 'dis')\n"
    )
    script = (
        "import sys, mortal, skfer.evaluation\n"
        "skfer.evaluation.compare(sys.argv[1], flows={'dis': mortal.Flow()}, descriptors=['hof'], "
        "n_splits=2, progress_folder='progress').scores.to_csv('scores.csv')"
    )
    command = [sys.executable, "-c", script, os.fspath(manifest)]
    assert [subprocess.run(command, cwd=tmp_path).returncode for _ in range(2)] == [9, 0]
    assert len((tmp_path / "log").read_text()) == 12 + 10  # The first eight clips were kept.
    expected = compare(load_manifest(manifest), **QUICK).scores
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["auc"], expected["auc"])


def test_a_faceless_clip_is_named_or_left_out(clips, tmp_path):
    dataset = Bunch(**clips | {"data": [*clips.data[:11], clips.data[11] * 0, *clips.data[12:]]})
    result = compare(dataset, skip_no_face=True, progress_folder=tmp_path, **QUICK)
    assert result.datasets["clips"].skipped["clip"].tolist() == ["sample 11"]
    without = compare(select(clips, np.arange(18) != 11, ""), **QUICK)
    pd.testing.assert_frame_equal(
        result.scores.drop(columns=TIMES), without.scores.drop(columns=TIMES)
    )
    with pytest.raises(NoFaceError, match="Sample 11"):
        compare(dataset, progress_folder=tmp_path, **QUICK)


def test_training_on_one_dataset_leaves_out_the_people_and_classes_it_should(clips):
    pair = {
        "a": clips,
        "b": select(clips, (clips.groups >= clips.groups[-4]) & (clips.target != "sadness"), ""),
    }
    with pytest.raises(InputError, match="both have a subject"):
        compare(pair, train_on="a", **QUICK)
    with pytest.raises(InputError, match="sample 12 of a and sample 0 of b share a picture"):
        compare(pair, train_on="a", same_people=False, **QUICK)
    others = make_expressions(2, labels=["happiness", "surprise"], random_state=1)
    others.groups = pair["b"].groups
    for same_people, b, trained in ((True, pair["b"], 8), (False, others, 12)):
        result = compare(pair | {"b": b}, train_on="a", same_people=same_people, **QUICK)
        ((train, test),) = result.trials[0].splits
        assert (len(train), len(test), result.scores["dataset"].item()) == (trained, 4, "a → b")
        assert result.scores["accuracy"].item() == 1


def test_augmentation_has_sixteen_configurations_and_their_controls(clips):
    seen = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            seen.append((len(X), len(np.unique(X, axis=0))))
            return super().fit(X, y)

    flows = {
        f"window {size}": skfer.flow.Farneback(winsize=size, levels=1) for size in (5, 7, 9, 11, 13)
    }
    options = {
        "classifiers": {"spy": Spy()},
        "augment_classifier": "spy",
        "protocol": "halves",
        "n_splits": 1,
    }
    result = compare(
        clips,
        flows=flows,
        descriptors=["hof"],
        augment=list(flows),
        cropper=skfer.FaceCropper(32),
        **options,
    )
    table = result.augmentation
    assert table[~table["control"]]["extras"].value_counts().sort_index().tolist() == [
        1,
        4,
        6,
        4,
        1,
    ]
    assert table[table["control"]]["extras"].tolist() == [1, 2, 3, 4]
    assert len(result.ranking) == 5
    # Nine training clips, each once for each flow; the controls add no new row.
    assert set(seen) == {(9 * count, rows) for count in range(1, 6) for rows in (9, 9 * count)}


def test_paper_a_runs_its_five_descriptors_on_unaligned_crops(clips):
    result = compare(select(clips, np.arange(18) < 12, ""), "paper-a", flows=["dis"])
    assert set(result.ranking["descriptor"]) == {"u", "v", "flowcorr", "hog", "dynhog"}
    assert (result.croppers["clips"].align, result.croppers["clips"].stabilize) == (False, False)
    assert result.croppers["clips"].detector == "viola-jones"
    assert result.parts.descriptors["dynhog"].difference == "signed"


def test_paper_b_pairs_descriptors_with_key_frames_as_published():
    long = make_expressions(
        4, labels=["contempt", "fear", "sadness"], n_frames=10, return_flow=False
    )
    long.data[-1] = long.data[-1][:9]
    result = compare(long, "paper-b", flows=["dis"], classifiers=["plain-svm"], n_splits=2)
    expected = {(frames, name) for frames in ("apex", "10") for name in ("hof", "hoof", "lmp")} | {
        ("apex", "polar")
    }
    assert set(zip(result.ranking["frames"], result.ranking["descriptor"], strict=True)) == expected
    assert result.datasets["clips"].skipped["reason"].value_counts().tolist() == [4, 1]
    assert result.crops == {"clips": "box of landmarks, the mesh's in 7 clips, aligned, 128 px"}
    study = make_study("paper-b")
    assert len(study.flows) + sum(note.startswith("The flow") for note in study.notes) == 9


def test_the_report_is_self_contained_and_keeps_text_as_text(hard, tmp_path):
    names = {"anger": "<script>alert(1)</script>", "fear": "=1+1", "disgust": "$x^$"}
    dataset = Bunch(
        **hard | {"target": np.array([names.get(label, label) for label in hard.target])}
    )
    result = compare({"=cmd()": dataset}, **QUICK)
    for faces in (False, True):
        result.save(tmp_path, faces=faces)
        page = (tmp_path / "report.html").read_text()
        assert page.count("apex face") == faces * len(result.misread(result.ranking.index[0]))
    assert "apex face" in page
    assert "<script" not in page
    assert html.escape(names["anger"]) in page
    assert page.count('src="') == page.count('src="data:')
    assert "random_state = 0" in page
    assert (tmp_path / "scores.csv").read_text().splitlines()[1].startswith("'=cmd(),")


@pytest.mark.parametrize(
    "bad",
    [
        {"descriptors": ["hoff"]},
        {"flows": []},
        {"metric": "recall"},
        {"augment": ["dis"]},
        {"frames": ["peak"]},
    ],
)
def test_a_bad_setting_is_refused_before_any_clip_is_read(bad):
    with pytest.raises(SkferError, match="got"):
        compare("missing.csv", **bad)


def test_labels_are_matched_in_any_case_and_a_misspelt_one_is_named(clips):
    result = compare(clips, labels=["Happiness", "SADNESS"], **QUICK)
    assert result.outcomes[0].evaluation.classes.tolist() == ["happiness", "sadness"]
    with pytest.raises(InputError, match="No clip is labelled 'happy'"):
        compare(clips, labels=["happy", "sadness", "surprise"], **QUICK)


class LearnedPixels(TransformerMixin, BaseEstimator):
    takes_faces = True

    def fit(self, X, y=None):
        self.mean_ = np.mean(X)
        return self

    def transform(self, X):
        return (np.array(X)[:, -1, ::16, ::16].reshape(len(X), -1) - self.mean_) / 255


def test_faces_for_a_learned_descriptor_stay_off_the_disk(clips, tmp_path):
    compare(clips, descriptors={"own": LearnedPixels()}, n_splits=2, progress_folder=tmp_path)
    sizes = [file.stat().st_size for file in tmp_path.rglob("*.npy")]
    assert 0 < max(sizes) < 128 * 128


def test_a_warm_cache_is_not_timed_as_the_method(clips, tmp_path):
    for _ in range(2):
        CountedFlow.calls = 0
        result = compare(clips, cache=tmp_path, **QUICK | {"flows": {"own": CountedFlow()}})
    assert CountedFlow.calls == 8  # One job's clips are computed again, for their time.
    assert result.scores["ms_per_clip"].notna().all()


def test_a_failing_flow_names_its_clip(manifest):
    class FailsOnce(CountedFlow):
        def estimate(self, first, second):
            return super().estimate(first, second) * (np.nan if type(self).calls == 11 else 1)

    FailsOnce.calls = 0
    with pytest.raises(SkferError, match=r"^Sample 10 \(.*10b\.png\): .* NaN"):
        compare(manifest, **QUICK | {"flows": {"own": FailsOnce()}})
