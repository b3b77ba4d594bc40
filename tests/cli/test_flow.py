"""`skfer flow` on long clips, and when it is stopped."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

from skfer import FaceCropper, estimate_flow
from skfer.cli import _flow, _flow_steps
from skfer.flow import Brox
from skfer.io import read_flow, read_frame

OPTIONS = "--frames", "all", "--size", 64, "--no-pictures"


@pytest.fixture
def short_runs(monkeypatch):
    monkeypatch.setattr(_flow_steps, "_BYTES_AT_ONCE", 10 * 64 * 64)


@pytest.fixture
def drifting(clips):
    return [np.roll(clips.data[0][number // 8 % 2], number, axis=1) for number in range(24)]


@pytest.mark.usefixtures("short_runs")
def test_a_streamed_clip_is_cropped_as_a_whole_one(skfer_command, drifting, save_video, tmp_path):
    video = save_video(tmp_path / "long.mp4", [0 * drifting[0], *drifting])
    skfer_command("flow", video, "-o", tmp_path, *OPTIONS)
    faces = np.array([read_frame(path) for path in sorted(tmp_path.glob("long/face_*"))])
    (whole,) = FaceCropper(64, "all").transform([video])
    assert faces.shape == whole.shape == (24, 64, 64)
    assert np.abs(faces - whole.astype(int)).mean(axis=(1, 2)).max() < 2
    flows = [read_flow(path) for path in sorted(tmp_path.glob("long/flow_*"))]
    np.testing.assert_array_equal(flows, list(map(estimate_flow, faces[:-1], faces[1:])))


@pytest.mark.usefixtures("short_runs")
def test_memory_does_not_grow_with_the_clip(skfer_command, clips, save_video, tmp_path):
    def peak(count):
        video = save_video(tmp_path / f"{count}.mp4", [clips.data[0][0]] * count)
        tracemalloc.start()
        try:
            skfer_command("flow", video, "-o", tmp_path, *OPTIONS)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, short, long = map(peak, (12, 20, 120))
    assert long - short < 100 * 64 * 64 * 8 / 4  # A quarter of the extra flows.


@pytest.mark.usefixtures("short_runs")
def test_a_lost_face_leaves_a_gap_and_no_face_leaves_nothing(skfer_command, drifting, tmp_path):
    black = 0 * drifting[0]
    clips = {"bad": [drifting[0], black, black], "good": [drifting[0], black, *drifting[2:4]]}
    for name, frames in clips.items():
        (tmp_path / name).mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(tmp_path / name / f"{number}.png", compress_level=1)
    arguments = "flow", tmp_path / "bad", tmp_path / "good", "-o", tmp_path / "out", *OPTIONS
    assert "not found in any later frame" in skfer_command(*arguments, status=1).err
    assert "bad: no face found" in skfer_command(*arguments, "--skip-no-face").err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good"]
    names = sorted(path.stem for path in (tmp_path / "out" / "good").iterdir())
    assert names == ["face_000", "face_002", "face_003", "flow_000", "flow_002"]


def test_a_folder_has_its_name_only_when_it_is_whole(
    skfer_command, manifest, tmp_path, monkeypatch
):
    seen, write = [], _flow._write_picture

    def watch(path, pixels):
        write(path, pixels)
        seen.extend(folder.name for folder in tmp_path.iterdir())

    monkeypatch.setattr(_flow, "_write_picture", watch)
    skfer_command("flow", *map(manifest.with_name, ("0a.png", "0b.png")), "-o", tmp_path)
    assert [name.endswith(".partial") for name in seen] == [True] * 3
    assert [path.name for path in tmp_path.iterdir()] == ["0b"]


def test_a_lack_of_memory_is_not_the_methods_fault(skfer_command, manifest, tmp_path, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(Brox, "estimate_batch", exhaust)
    (line,) = skfer_command("flow", manifest, "-o", tmp_path, status=1).err.splitlines()
    assert line.startswith("Error: Memory ran out")
