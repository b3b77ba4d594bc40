"""Sources, models, laziness and bad input."""

import gc
import tracemalloc
from collections import deque
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import skfer
from skfer.exceptions import InputError, MissingFileError, NoFaceError, SkferError
from skfer.faces import find_faces
from skfer.io._video_writer import write_video
from skfer.tracking import Tracker, summarize, track_expressions


def test_rows_of_an_endless_camera_lag_by_the_latency(starter, smiling):
    counter = count()
    camera = (smiling[next(counter) % 80] for _ in count())
    stream = track_expressions(camera, starter, warmup=1, latency=0.4)
    assert [row["frame"] for row in islice(stream, 70)] == list(range(70))
    assert next(counter) <= 70 + 0.4 * 30 + 1
    assert stream.episodes.label.tolist() == ["happiness"]


def test_stopping_still_gives_the_rows_that_were_read(starter, smiling):
    def camera():
        for number, frame in enumerate(cycle(smiling)):
            if number == 44:
                stream.stop()
            yield frame

    stream = track_expressions(camera(), starter)
    rows, episodes = stream.tables()
    assert len(rows) == 45
    assert episodes.offset_frame.tolist() == [44]


def test_a_camera_may_reuse_its_buffer(run, smiling):
    def camera():
        buffer = np.empty_like(smiling[0])
        for frame in smiling:
            buffer[:] = frame
            yield buffer

    assert run(camera())[0].equals(run(smiling)[0])


def test_memory_stops_growing(starter, smiling):
    stream = track_expressions(cycle(smiling[::4]), starter, fps=2)
    deque(islice(stream, 200), maxlen=0)
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        deque(islice(stream, 200), maxlen=0)
        gc.collect()
        # Threads left by other tests allocate too.
        own = [tracemalloc.Filter(True, str(Path(skfer.__file__).parent / "*"))]
        sizes.append(
            sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces(own).traces)
        )
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 200 * 1000  # One row kept for each frame would be more.


def test_times_come_from_the_video_the_pairs_or_the_rate(run, smiling, tmp_path):
    times = [0, 0.1, 0.15, 0.6, 0.65]
    write_video(tmp_path / "uneven.mp4", ((time, np.dstack([smiling[0]] * 3)) for time in times))
    assert run(tmp_path / "uneven.mp4")[0].time.tolist() == pytest.approx(times)
    assert run(zip(times, smiling, strict=False))[0].time.tolist() == times
    for number in range(11):
        Image.fromarray(smiling[4 * number]).save(tmp_path / f"{number}.png")
    rows, _ = run(tmp_path, fps=8)
    assert rows.time.tolist() == [number / 8 for number in range(11)]
    assert rows.intensity.idxmax() == 10


def test_frames_may_change_size(run, smiling):
    rows, _ = run(smiling[:12] + [np.pad(frame, 60, mode="edge") for frame in smiling[:12]])
    assert rows.person.tolist() == [1] * 24


def test_classifying_every_frame_gives_each_its_own_scores(run, smiling):
    usual, every = (run(smiling[10:], classify_every=pause)[0] for pause in (0.2, 0))
    assert usual.score_fear.nunique() < 20 < 70 == every.score_fear.nunique()
    assert (usual.label == every.label).mean() > 0.95


def test_the_threshold_can_be_raised(run, smiling):
    assert run(smiling, threshold=0.05)[1].empty


@pytest.mark.parametrize("recipe", ["fusion", "flowcorr", "dynhog"])
def test_a_users_model_answers_and_is_left_unchanged(clips, smiling, recipe):
    labels = np.where(clips.target == "happiness", "=grin", clips.target)
    model = skfer.make_expression_pipeline(recipe).fit(clips.data, labels)
    settings = repr(model.get_params())
    rows, episodes = track_expressions(smiling, model).tables()
    assert episodes.label.tolist() == ["=grin"]
    assert rows.label[0] == "neutral"
    assert list(rows.filter(like="score_")) == ["score_=grin", "score_sadness", "score_surprise"]
    assert repr(model.get_params()) == settings


def test_a_model_with_no_gate_and_two_numbered_classes(clips, smiling):
    model = make_pipeline(skfer.FaceCropper(size=64), skfer.DynHOG(), RidgeClassifier())
    model.fit(clips.data, (clips.target == "happiness").astype(int))
    rows, episodes = track_expressions(smiling, model).tables()
    assert episodes.label.tolist() == [1]
    assert set(rows.label[:20]) == {"neutral"}


def test_a_video_cut_short_gives_its_rows_and_then_raises(starter, smiling, tmp_path):
    path = tmp_path / "cut.mkv"
    write_video(path, ((n / 30, np.dstack([grey] * 3)) for n, grey in enumerate(smiling)), crf=5)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    rows = []
    with pytest.raises(InputError, match="cut short"):
        rows.extend(track_expressions(path, starter))
    assert 20 < len(rows) < 60


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (120, 160)])
def test_frames_with_no_face_are_flagged_rows(run, shape):
    rows, episodes = run(np.zeros((3, *shape, 3), np.uint8))
    assert rows.status.tolist() == ["no_face"] * 3
    assert episodes.empty


FRAME = np.zeros((40, 40), np.uint8)


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("absent.mp4", {}, MissingFileError, "does not exist"),
        (0, {}, InputError, "Give a video"),
        ([], {}, InputError, "no frames"),
        (FRAME, {}, InputError, "at most one frame"),
        ([FRAME, None], {}, InputError, "Frame 1: A frame must be"),
        ([(1.0, FRAME), (0.5, FRAME)], {}, InputError, "never fall"),
        ([(True, FRAME)], {}, InputError, "came with True"),
        ([FRAME], {"fps": 0}, SkferError, "fps must be"),
        ([FRAME], {"warmup": -1}, SkferError, "warmup must be"),
        ([FRAME], {"neutral": FRAME}, NoFaceError, "neutral photograph"),
        ([FRAME], {"model": "model.skops"}, SkferError, "load_model"),
        ([FRAME], {"model": skfer.make_expression_pipeline()}, SkferError, "must be fitted"),
    ],
)
def test_bad_input_is_explained(source, options, error, message):
    with pytest.raises(error, match=message):
        track_expressions(source, **options).tables()


def test_the_tracker_answers_each_frame_at_once(run, smiling):
    tracker = Tracker(landmarks=True)
    answers = [tracker.update(frame, number / 30) for number, frame in enumerate(smiling)]
    assert [[row["frame"] for row in rows] for rows in answers] == [[n] for n in range(80)]
    rows = pd.DataFrame([rows[0] for rows in answers])
    assert list(rows) == tracker.columns
    assert rows.label[[0, 40, 79]].tolist() == ["neutral", "happiness", "neutral"]
    (episode,) = run(smiling)[1].itertuples()
    ends = rows.index[rows.label != "neutral"][[0, -1]]
    assert ends.tolist() == pytest.approx([episode.onset_frame, episode.offset_frame], abs=8)
    assert rows.AU12[40] > 0.3 > 0.1 > rows.AU12[79]
    points = rows.filter(regex="^[xyz]_").iloc[0].to_numpy().reshape(468, 3)
    assert np.abs(points - find_faces(smiling[0])[0].landmarks).max() < 1
    assert [row["status"] for row in tracker.update(0 * smiling[0], 3)] == ["no_face"]
    with pytest.raises(InputError, match="Frame 81 came with 2 for its time, after 3"):
        tracker.update(smiling[0], 2)


def test_models_of_units_numbers_and_stills_add_their_own_columns(clips, smiling):
    smiles = clips.target == "happiness"
    units = pd.DataFrame({"AU12": smiles, "AU01": ~smiles}).astype(int)
    for options, y, column, expected in [
        ({"target_type": "action_units"}, units, "AU12", [0, 1]),
        ({"target_type": "numbers"}, 10.0 * smiles, "value", None),
        ({"recipe": "still"}, clips.target, "label", None),
    ]:
        model = skfer.make_expression_pipeline(**options).fit(clips.data, y)
        rows, _ = track_expressions(smiling[20:45], model).tables()
        rest, peak = rows[column][[0, 20]]
        assert rows.label[20] == "happiness"
        assert [rest, peak] == expected if expected else column == "label" or peak > rest + 3


def test_the_summary_adds_up_the_rows(run, smiling):
    rows, episodes = run(smiling + [0 * smiling[0]] * 10)
    (person,) = summarize(rows, episodes).to_dict("records")
    assert (person["person"], person["episodes"], person["frames_ok"]) == (1, 1, 80)
    assert person["seconds_in_view"] == pytest.approx(80 / 30)
    assert person["share_happiness"] == (rows.label == "happiness").sum() / 80
    assert person["share_fear"] == 0
    assert person["AU12"] == pytest.approx(rows.AU12.mean())


def test_a_model_answers_where_its_own_detector_finds_nothing(clips, smiling):
    model = skfer.make_expression_pipeline(detector="viola-jones").fit(clips.data, clips.target)
    rows, _ = track_expressions(smiling, model.set_params(crop__detector=lambda frame: [])).tables()
    assert rows.label[[0, 40]].tolist() == ["neutral", "happiness"]
