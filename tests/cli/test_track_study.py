"""`skfer track` on several videos, on a camera, and with each kind of model."""

import json
import shutil
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import skfer
from benchmarks import tracking_scenes as scenes
from skfer.datasets.synthetic import draw_face
from skfer.io import read_video, write_video


@pytest.fixture(scope="module")
def frames():
    face = draw_face((160, 200), random_state=3)
    return list(scenes.perform(face, 36, [scenes.make_act(face, "happiness", 10, 20, 30)]))


@pytest.fixture(autouse=True)
def study(frames, tmp_path, monkeypatch):
    """One person smiles and one does not, in videos of one name."""
    monkeypatch.chdir(tmp_path)
    write_video("in/ann/clip.mp4", scenes.timed(frames), crf=12)
    write_video("in/bob/clip.mp4", scenes.timed(frames[:9]), crf=12)


@pytest.fixture
def track(skfer_command):
    return lambda line, status=0: skfer_command("track", "-j", 1, *line.split(), status=status)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_videos_stop_no_other_and_names_do_not_collide(track, tmp_path, jobs):
    (tmp_path / "in/bad.mp4").write_text("no video")
    write_video("in/ann/clip.mkv", scenes.timed([np.zeros((64, 64, 3), np.uint8)] * 3))
    printed = track(f"in gone.mp4 -o out --episodes out/{{name}}.json --summary s.csv -j {jobs}", 1)
    assert {"in/bad.mp4", "gone.mp4"} <= set(printed.err.replace(",", "")[:-2].split()[-2:])
    assert "24 pixels" in printed.err
    names = "in/ann/clip.mkv", "in/ann/clip.mp4", "in/bob/clip"
    assert files_in(tmp_path / "out") == [
        f"{one}.{end}" for one in names for end in ("csv", "json")
    ]
    summary, rows = pd.read_csv("s.csv", index_col="video"), pd.read_csv("out/in/ann/clip.mp4.csv")
    assert summary.frames.to_dict() == dict(
        zip([*names[:2], "in/bob/clip.mp4"], [0, 36, 9], strict=True)
    )
    ann = summary.loc["in/ann/clip.mp4"]
    assert (ann.episodes, ann.seconds_in_view) == (1, pytest.approx(1.2))
    assert ann.share_happiness == pytest.approx((rows.label == "happiness").mean(), abs=1e-5)
    assert pytest.approx(rows.AU12.mean(), abs=1e-5) == ann.AU12


def test_only_what_has_changed_is_done_again(track, tmp_path):
    command = "in -o out --episodes out --summary s.csv"
    track(command)
    first = (tmp_path / "s.csv").read_text()
    assert "0 tracked, 2 done" in track(command).err
    assert (tmp_path / "s.csv").read_text() == first
    (tmp_path / "out/bob/clip.episodes.csv").unlink()
    assert "1 tracked, 1 done" in track(command).err
    (tmp_path / "out/bob/clip.csv").write_text("corrected")
    assert "--overwrite" in track(command, 1).err
    assert "1 tracked, 1 done" in track(f"{command} --overwrite").err
    shutil.copy("in/ann/clip.mp4", "in/bob/clip.mp4")
    assert "1 tracked, 1 done" in track(command).err
    assert "2 tracked, 0 done" in track(f"{command} --landmarks").err
    assert pd.read_csv("out/bob/clip.csv").z_467.notna().all()


def test_another_videos_results_are_not_replaced(track):
    track("in/ann -o out")
    assert "would replace" in track("in/bob -o out", 1).err
    assert len(pd.read_csv("out/clip.csv")) == 36


def test_outputs_among_the_videos_do_not_become_inputs(track, tmp_path):
    for expected in ("1 tracked, 0 done", "0 tracked, 1 done"):
        assert expected in track("in/bob --annotate in/bob --plot in/bob").err
    assert files_in(tmp_path / "in/bob") == ["clip.annotated.mp4", "clip.mp4", "clip.timeline.png"]


def test_a_folder_of_frames_is_one_video(track, frames, tmp_path):
    (tmp_path / "in/cy").mkdir()
    for number in range(4):
        Image.fromarray(frames[number]).save(f"in/cy/{number}.png")
    track("in/cy -o rows.csv --summary s.json")
    assert json.loads((tmp_path / "s.json").read_text())[0]["frames"] == 4
    assert [row["frames"] for row in json.loads(track("in --format json").out)] == [4, 36, 9]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in -o rows.csv", "'{name}.csv'"),
        ("in --annotate in/ann/{name}.txt", "must end in"),
        ("in --annotate in/{name}.mp4 --overwrite", "also an input"),
        ("in -o {name}.csv --episodes {name}.csv", "same file"),
        ("in -o out --warmup -1", "warmup"),
        ("", "--camera 0"),
        ("in --camera 0", "not both"),
        ("--camera 0 --fps 10", "--fps"),
    ],
)
def test_a_bad_command_is_refused_before_the_work(track, tmp_path, line, message):
    printed = track(line, 1)
    assert message in printed.err
    assert printed.err.count("Error") == 1
    assert len(files_in(tmp_path)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_video_that_was_stopped_is_not_done(tmp_path, name, status):
    long = scenes.repeat_video(tmp_path / "in/ann/clip.mp4", 6000)
    command = [sys.executable, "-m", "skfer", "track", long, "in/bob/clip.mp4", "-o", "out", "-j2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not all(
            any(tmp_path.glob(f"out/{pattern}")) for pattern in ("bob/.*.done", "ann/*.partial.csv")
        ):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        process.communicate()  # It returns only when the workers have ended too.
    assert process.returncode == status
    assert [path.name for path in (tmp_path / "out/ann").iterdir()] == [f"{long.stem}.partial.csv"]


@pytest.mark.parametrize("is_unplugged", [False, True])
def test_a_camera_is_read_once_until_it_ends(track, frames, monkeypatch, is_unplugged):
    events, left = [], list(frames)

    class Camera:
        def __init__(self, number):
            events.append(number)

        def isOpened(self):
            return True

        def read(self):
            if len(left) == 1 and not is_unplugged:
                signal.raise_signal(signal.SIGINT)
            return (True, left.pop(0)[..., ::-1].copy()) if left else (False, None)

        def release(self):
            events.append("released")

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    printed = track("--camera 2 -o rows.csv --annotate a.mp4 --summary s.csv", int(is_unplugged))
    assert ("stopped giving frames" in printed.err) == is_unplugged
    assert events == [2, "released"]
    assert pd.read_csv("rows.csv").frame.tolist() == list(range(36))
    assert pd.read_csv("s.csv").video.tolist() == ["camera 2"]
    drawn = [frame.rgb() for frame in read_video("a.mp4")]
    assert len(drawn) == 36
    assert np.median(np.abs(drawn[20].astype(int) - frames[20])) < 6


@pytest.mark.parametrize(("kind", "column"), [("action_units", "AU12"), ("numbers", "value")])
def test_a_model_of_units_or_of_a_number_works(track, clips, kind, column):
    smiles = clips.target == "happiness"
    units = pd.DataFrame({"AU12": smiles, "AU01": ~smiles}, dtype=int)
    model = skfer.make_expression_pipeline(target_type=kind)
    skfer.save_model(model.fit(clips.data, smiles * 0.9 if kind == "numbers" else units), "m.skops")
    track("in/ann/clip.mp4 -m m.skops -o rows.csv --plot a.png --annotate a.mp4 --summary s.csv")
    values = pd.read_csv("rows.csv")[column]
    assert values[20] > values[0] + 0.2
    assert pd.read_csv("s.csv")[column].item() == pytest.approx(values.mean(), abs=1e-4)
