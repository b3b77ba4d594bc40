"""`skfer track`."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import skfer
from benchmarks import tracking_scenes as scenes
from skfer._files import write_text
from skfer.datasets.synthetic import draw_face
from skfer.io._row_files import RowFile
from skfer.io._video import read_video
from skfer.io._video_writer import write_video

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file limits")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    face, path = draw_face((160, 200), random_state=3), tmp_path_factory.mktemp("in") / "smile.mp4"
    frames = scenes.perform(face, 60, [scenes.make_act(face, "happiness", 20, 32, 45)])
    write_video(path, scenes.timed(frames), crf=12)
    return path


def test_by_default_it_prints_episodes_and_writes_nothing(
    skfer_command, video, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    printed = skfer_command("track", video)
    assert "happiness" in printed.out
    assert "Frames: 60. People: 1. Episodes: 1." in printed.err
    assert not list(tmp_path.iterdir())


def test_every_output_is_written(skfer_command, video, tmp_path):
    names = {"-o": "rows.csv", "--episodes": "found.json", "--plot": "a.png", "--annotate": "a.mp4"}
    write_text(tmp_path / "rows.csv", "earlier")
    skfer_command(
        "track", video, *(x for flag, name in names.items() for x in (flag, tmp_path / name))
    )
    assert {path.name for path in tmp_path.iterdir()} == set(names.values())
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows.time.tolist() == pytest.approx(np.arange(60) / 30, abs=1e-6)
    assert rows.label[32] == "happiness"
    (episode,) = json.loads((tmp_path / "found.json").read_text())
    assert abs(episode["apex_frame"] - 32) <= 3
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.width > 1000
    assert len(list(read_video(tmp_path / "a.mp4"))) == 60


def test_rows_can_be_piped_as_csv_or_json(skfer_command, video):
    from_csv = pd.read_csv(io.StringIO(skfer_command("track", video, "--format", "csv").out))
    from_json = pd.DataFrame(json.loads(skfer_command("track", video, "--format", "json").out))
    assert len(from_csv) == 60
    pd.testing.assert_frame_equal(from_csv, from_json)


def test_a_users_labels_stay_text(skfer_command, video, clips, tmp_path):
    labels = np.where(clips.target == "happiness", "=1+1", clips.target)
    skfer.save_model(skfer.make_expression_pipeline().fit(clips.data, labels), tmp_path / "m.skops")
    rows, episodes = tmp_path / "rows.csv", tmp_path / "episodes.csv"
    skfer_command("track", video, "-m", tmp_path / "m.skops", "-o", rows, "--episodes", episodes)
    assert pd.read_csv(rows).label[[0, 32]].tolist() == ["neutral", "'=1+1"]
    assert pd.read_csv(episodes).label.tolist() == ["'=1+1"]


def test_a_neutral_photograph_is_used(skfer_command, video, tmp_path):
    frames = [frame.rgb() for frame in read_video(video)]
    write_video(tmp_path / "held.mp4", scenes.timed([frames[32]] * 12))
    Image.fromarray(frames[0]).save(tmp_path / "rest.png")
    printed = skfer_command("track", tmp_path / "held.mp4", "--neutral", tmp_path / "rest.png")
    assert "happiness" in printed.out


def test_a_video_cut_short_fails_and_spares_the_earlier_output(skfer_command, video, tmp_path):
    cut, rows = tmp_path / "cut.mkv", tmp_path / "rows.csv"
    write_video(cut, ((frame.time, frame.rgb()) for frame in read_video(video)), crf=5)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    write_text(rows, "earlier")
    printed = skfer_command("track", cut, "-o", rows, status=1)
    assert "cut short" in printed.err
    assert "rows.partial.csv" in printed.err
    assert rows.read_text() == "earlier"
    assert 10 < len(pd.read_csv(tmp_path / "rows.partial.csv")) < 60


def test_bad_outputs_are_refused_before_the_work(skfer_command, video, tmp_path):
    assert "also an input" in skfer_command("track", video, "--annotate", video, status=1).err
    assert "must end in" in skfer_command("track", video, "--plot", tmp_path / "a", status=1).err
    twice = "-o", tmp_path / "a.csv", "--episodes", tmp_path / "a.csv"
    assert "same file" in skfer_command("track", video, *twice, status=1).err


def stop_midway(video, number, rows, *options):
    """Send a signal to a run that has written some rows, and return its exit status."""
    growing = rows.with_name("rows.partial.csv")
    arguments = ["track", scenes.repeat_video(video, 6000), "-o", rows, *options]
    with subprocess.Popen([sys.executable, "-m", "skfer", *arguments]) as process:
        while process.poll() is None and not (growing.exists() and growing.stat().st_size > 5000):
            time.sleep(0.02)
        process.send_signal(number)
    return process.returncode


@posix_only
def test_ctrl_c_leaves_whole_files(video, tmp_path):
    rows, episodes = tmp_path / "rows.csv", tmp_path / "episodes.csv"
    assert stop_midway(video, signal.SIGINT, rows, "--episodes", episodes) == 130
    table = pd.read_csv(rows)
    assert 200 < len(table) < 6000
    assert table.frame.tolist() == list(range(len(table)))
    assert table.notna().all(axis=None)
    assert set(pd.read_csv(episodes).label) == {"happiness"}


def test_json_is_closed_after_a_second_ctrl_c(tmp_path):
    def write_and_abort():
        with RowFile(tmp_path / "rows.json", ["a", "b"]) as writer:
            writer.write({"a": 1, "b": float("nan")})
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_abort()
    assert json.loads((tmp_path / "rows.json").read_text()) == [{"a": 1, "b": None}]


@posix_only
def test_a_killed_run_leaves_nothing_under_the_final_name(video, tmp_path):
    stop_midway(video, signal.SIGKILL, tmp_path / "rows.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["rows.partial.csv"]


@posix_only
def test_sigterm_spares_finished_results(video, tmp_path):
    rows, episodes, boxes = (tmp_path / name for name in ("rows.csv", "episodes.csv", "boxes.mp4"))
    for path in (rows, episodes, boxes):
        write_text(path, "earlier")
    options = "--episodes", episodes, "--annotate", boxes
    assert stop_midway(video, signal.SIGTERM, rows, *options) == 143
    assert {path.read_text() for path in (rows, episodes, boxes)} == {"earlier"}
    assert len(pd.read_csv(tmp_path / "rows.partial.csv")) > 10
    assert len(list(tmp_path.iterdir())) == 4


def test_two_runs_on_one_output_do_not_mix(tmp_path):
    rows = tmp_path / "rows.csv"
    with RowFile(rows, ["run"]) as slow:
        slow.write({"run": "slow"})
        with RowFile(rows, ["run"]) as quick:
            quick.write({"run": "quick"})
        assert rows.read_text() == "run\nquick\n"
        slow.write({"run": "slow"})
    assert rows.read_text() == "run\nslow\nslow\n"
    assert list(tmp_path.iterdir()) == [rows]


def test_partial_rows_replace_only_earlier_partial_rows(tmp_path):
    def fail(value):
        rows = RowFile(tmp_path / "rows.csv", ["a"])
        with suppress(ZeroDivisionError), rows:
            rows.write({"a": value})
            raise ZeroDivisionError
        return rows.partial.name, rows.partial.read_text()

    assert [fail(1), fail(2)] == [("rows.partial.csv", "a\n1\n"), ("rows.partial.csv", "a\n2\n")]
    (tmp_path / "rows.partial.csv").write_text("mine")
    assert fail(3) == ("rows.partial-2.csv", "a\n3\n")
    assert (tmp_path / "rows.partial.csv").read_text() == "mine"


@posix_only
@pytest.mark.parametrize("name", ["rows.csv", "plot.png", "boxes.mp4"])
def test_a_full_disk_is_named_and_leaves_no_cut_result(skfer_command, video, tmp_path, name):
    import resource

    option = {"rows.csv": "-o", "plot.png": "--plot", "boxes.mp4": "--annotate"}[name]
    skfer_command("track", video, option, tmp_path / name)
    earlier, limits = (tmp_path / name).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) // 2, limits[1]))
    try:
        printed = skfer_command("track", video, option, tmp_path / name, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"{name} cannot be written" in printed.err
    assert (tmp_path / name).read_bytes() == earlier
    for partial in set(tmp_path.iterdir()) - {tmp_path / name}:
        assert partial.name == "rows.partial.csv"
        assert partial.read_text().endswith("\n")
        assert earlier.startswith(partial.read_bytes())


def test_a_recording_is_not_replaced_by_annotating_another(skfer_command, video, tmp_path):
    first = shutil.copy(video, tmp_path / "a.mp4")
    assert "--overwrite" in skfer_command("track", "--annotate", first, video, status=1).err
    assert first.read_bytes() == video.read_bytes()
    skfer_command("track", "--annotate", first, video, "--overwrite")
    assert first.read_bytes() != video.read_bytes()
    again = skfer_command("track", first, "--annotate", first, "--overwrite", status=1)
    assert "also an input" in again.err
