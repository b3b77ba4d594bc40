"""What is read from one face: episodes, regions, and what must not pass for an expression."""

from itertools import count
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks import tracking_scenes as scenes
from skfer.datasets.synthetic import HeadPose
from skfer.datasets.synthetic._framing import frame_photograph
from skfer.faces import MEAN_MESH, Face, Pyramid
from skfer.io import read_frame
from skfer.io._video_writer import write_video
from skfer.tracking import REGIONS
from skfer.tracking._episodes import EpisodeSpotter
from skfer.tracking._observations import status_of
from skfer.tracking._view import View


def test_a_smile_is_one_episode(run, smiling, smile, face):
    rows, episodes = run(smiling)
    (episode,) = episodes.itertuples()
    assert (episode.person, episode.label) == (1, "happiness")
    assert abs(episode.apex_frame - smile.apex) <= 2
    assert smile.onset <= episode.onset_frame < smile.onset + 8
    assert smile.offset - 8 < episode.offset_frame <= smile.offset
    assert episode.apex == pytest.approx(episode.apex_frame / 30)
    assert rows.frame.tolist() == list(range(80))
    assert set(rows.label[: smile.onset]) == {"neutral"}
    box = rows[["box_x", "box_y", "box_side"]].median()
    assert box.tolist() == pytest.approx(face.render().box, abs=10)
    best = rows.filter(like="score_").idxmax(axis=1).str.removeprefix("score_")
    assert best.tolist() == rows.label.tolist()


@pytest.fixture(scope="module")
def wandering(run, face, tmp_path_factory):
    """Three acts with head motion, blinks and compression, and what was read from them."""
    tmp_path = tmp_path_factory.mktemp("wandering")
    rng = np.random.default_rng(1)
    acts = [
        scenes.make_act(face, label, apex - 16, apex, apex + 22, peak=0.04)
        for label, apex in (("surprise", 10), ("anger", 100), ("sadness", 190))
    ]
    poses, blinks = scenes.wandering_head(240, rng), scenes.random_blinks(240, rng)
    frames = scenes.perform(face, 240, acts, poses=poses, blinks=blinks)
    write_video(tmp_path / "acts.mp4", scenes.timed(frames))
    return acts, *run(tmp_path / "acts.mp4")


def test_episodes_survive_head_motion_blinks_and_compression(wandering):
    acts, rows, episodes = wandering
    assert set(rows.person) == {1}
    assert episodes.label.tolist() == [act.label for act in acts]
    for episode in episodes.itertuples():
        own = rows[episode.onset_frame : episode.offset_frame + 1]
        assert own.intensity.idxmax() == episode.apex_frame
        assert own.label[episode.apex_frame] == episode.label
        assert "neutral" not in set(own.label)


@pytest.mark.parametrize("place", range(3))
def test_the_apex_is_timed_through_head_motion(wandering, place):
    acts, _, episodes = wandering
    assert episodes.apex_frame[place] == pytest.approx(acts[place].apex, abs=3)


@pytest.mark.parametrize(
    ("units", "region", "place"),
    [
        ({1: (1.2, 0), 2: (1.2, 0)}, "brow_left", (0.46, -0.31)),
        ({12: (0, 0.5)}, "mouth_corner_right", (-0.42, 1.08)),
    ],
)
def test_a_region_reports_its_own_side_in_face_widths(run, held, face, units, region, place):
    moved = face.render(units)
    rows, _ = run(held(face.image, 12) + held(moved.frame, 3), fps=10)
    last = rows.iloc[-1]
    x, y = face.to_pixels([place])[0].round().astype(int)
    truth = np.linalg.norm(moved.displacement[y, x]) / moved.box[2]
    assert last[list(REGIONS)].astype(float).idxmax() == region
    assert last[region] == pytest.approx(truth, rel=0.5)


def test_a_blink_moves_the_eyes_and_is_no_episode(run, held, face):
    shut = face.render(blink=1).frame
    rows, episodes = run(held(shut, 8) + held(face.image, 40))
    assert episodes.empty
    assert rows.eye_left[:8].min() > 4 * rows.eye_left[8:].max()


def test_a_video_may_start_in_an_expression(run, smiling, smile):
    rows, episodes = run([smiling[smile.apex]] * 15 + smiling[smile.apex :])
    assert rows.label.iloc[[0, -1]].tolist() == ["happiness", "neutral"]
    assert episodes.onset_frame.tolist() == [0]


def test_a_resting_face_is_taken_up_when_it_comes(run, held, smiling, smile, face):
    frames = held(smiling[smile.apex], 10) + held(face.image, 40) + held(smiling[smile.apex], 5)
    rows, _ = run(frames, fps=5, warmup=1, latency=0.4)
    assert rows.label.iloc[[0, 49, -1]].tolist() == ["happiness", "neutral", "happiness"]
    assert rows.rest_frame.isna()[0]
    assert 10 <= rows.rest_frame.iloc[-1] < 50


def test_someone_who_never_rests_is_read_by_their_look(run, held, smiling, face):
    frames, larger = held(smiling[40], 20), cv2.resize(face.image, None, fx=1.7, fy=1.7)
    (alone, _), (with_photograph, _) = run(frames), run(frames, neutral=larger)
    assert set(alone.label) == set(with_photograph.label) == {"happiness"}
    assert alone.rest_frame.isna().all()
    assert set(with_photograph.rest_frame) == {-1}
    assert with_photograph.intensity.min() > 5 * alone.intensity.max()


@pytest.mark.parametrize(
    "relight",
    [
        lambda grey: 0.5 * grey,
        lambda grey: grey * np.linspace(0.4, 1.1, grey.shape[1]),
        lambda grey: 255 * (grey / 255) ** 1.6,
    ],
    ids=["dimmer", "from one side", "harsher"],
)
def test_a_change_of_light_is_no_episode(run, smiling, smile, relight):
    rows, episodes = run(smiling[:15] * 3 + [cv2.convertScaleAbs(relight(f)) for f in smiling])
    assert set(rows.person) == {1}
    assert episodes.label.tolist() == ["happiness"]
    assert episodes.onset_frame[0] >= 45 + smile.onset


def test_talking_is_no_episode_but_a_smile_during_it_is(run, face):
    smile = scenes.make_act(face, "happiness", 90, 105, 120, peak=0.06)
    speech = [{}] * 30 + scenes.speech(110, np.random.default_rng(0))
    rows, episodes = run(scenes.perform(face, 140, [smile], extra=speech))
    assert not rows.talking[:10].any()
    assert rows.talking[40:90].all()
    assert episodes.apex_frame.tolist() == pytest.approx([smile.apex], abs=5)


def test_opening_the_mouth_now_and_then_is_not_talking(run, face):
    opening = ([{}] * 20 + [{25: 1, 26: 0.6}] * 4) * 4
    rows, _ = run(scenes.perform(face, len(opening), extra=opening), fps=10)
    assert not rows.talking.any()


@pytest.mark.parametrize(("yaw", "status"), [(50, "ok"), (60, "turned"), (-60, "turned")])
def test_turned_means_past_55_degrees(face, yaw, status):
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    mesh = Face(60 * MEAN_MESH @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]] + 50, presence=20)
    assert mesh.yaw == pytest.approx(yaw, abs=0.1)
    assert status_of(View.of(Pyramid(read_frame(face.image)), mesh), is_covered=False) == status


def test_a_covered_mouth_has_no_measures(run, held, face):
    covered = face.image.copy()
    x, y = face.to_pixels([(0, 1.1)])[0].round().astype(int).tolist()
    cv2.ellipse(covered, (x, y), (int(face.pupil_distance), 18), 0, 0, 360, (150, 120, 100), -1)
    rows, episodes = run(held(face.image, 15) + held(covered, 15) + held(face.image, 15))
    assert set(rows.person) == {1}
    assert rows.status.tolist() == ["ok"] * 15 + ["obscured"] * 15 + ["ok"] * 15
    assert rows.loc[15:29, ["label", "intensity", "score_fear", "AU12"]].isna().all(axis=None)
    assert episodes.empty


def test_real_smiles_are_read_from_a_video_that_starts_with_one(run, held, london_pairs):
    right = 0
    for neutral, smile in london_pairs.data[-20:]:
        small = [cv2.pyrDown(read_frame(path)) for path in (smile, neutral)]
        rows, _ = run(held(small[0], 4) + held(small[1], 8), fps=3)
        right += rows.label.iloc[[0, -1]].tolist() == ["happiness", "neutral"]
    assert right >= 18


def spotted(movements, frames=None, labels=None):
    spotter = EpisodeSpotter()
    for place, (frame, movement) in enumerate(zip(frames or count(), movements, strict=False)):
        label = "neutral" if movement < 1 else labels[place] if labels else "fear"
        row = {"frame": frame, "time": frame / 30, "person": 1, "status": "ok"}
        spotter.add(row | {"label": label, "intensity": movement / 100})
    spotter.close()
    marks = "onset_frame", "apex_frame", "offset_frame"
    return [tuple(episode[mark] for mark in marks) for episode in spotter.episodes]


def test_a_deep_valley_parts_two_episodes_and_a_shallow_one_does_not():
    def two_peaks(valley):
        return np.interp(
            np.arange(41), [0, 10, 14, 20, 26, 30, 40], [0, 7, 4.2, valley, 3.6, 6, 0]
        ).tolist()

    assert spotted(two_peaks(1.5)) == [(2, 10, 19), (20, 30, 38)]
    assert spotted(two_peaks(3.5)) == [(2, 10, 38)]


def test_a_twitch_is_no_episode():
    assert spotted([0, 0, 3, 3, 0, 0]) == []


def test_only_a_label_that_lasts_starts_another_episode():
    strengths = [3] * 10 + [4] + [3] * 59
    assert spotted(strengths, labels=["fear"] * 30 + ["anger"] * 10 + ["fear"] * 30) == [
        (0, 10, 69)
    ]
    assert spotted(strengths, labels=["fear"] * 30 + ["anger"] * 40) == [(0, 10, 29), (30, 30, 69)]


def test_only_a_long_gap_parts_an_episode():
    assert len(spotted([3] * 20, [*range(10), *range(14, 24)])) == 1
    assert len(spotted([3] * 20, [*range(10), *range(40, 50)])) == 2


def test_a_smile_is_not_read_as_a_nod_with_a_dropped_jaw(run, held, london_pairs):
    measured, truths = [], []
    for photograph, _ in london_pairs.data[:8]:
        face = frame_photograph(Path(photograph), 0, (288, 384), np.random.default_rng(0))
        smile = face.render({6: 0.8, 12: 0.9}, pose=HeadPose(yaw=4, pitch=3)).frame
        rows, _ = run(held(face.image, 10) + held(smile, 3), neutral=face.image)
        measured.append(rows[["mouth_corner_left", "jaw_left"]].iloc[-1])
        level = face.render({6: 0.8, 12: 0.9})
        x, y = face.to_pixels([(0.42, 1.08), (0.27, 1.54)]).round().astype(int).T
        truths.append(np.linalg.norm(level.displacement[y, x], axis=1) / level.box[2])
    (corner, jaw), (true_corner, true_jaw) = np.median(measured, axis=0), np.median(truths, axis=0)
    # A region is a mean, which is below the peak at its middle.
    assert corner == pytest.approx(true_corner, rel=0.5)
    assert jaw == pytest.approx(true_jaw, abs=0.1 * float(true_corner))
