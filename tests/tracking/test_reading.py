"""What is read from one face: episodes, regions, and what must not pass for an expression."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks import tracking_scenes as scenes
from skfer.datasets.synthetic import HeadPose
from skfer.datasets.synthetic._framing import frame_photograph
from skfer.io import read_frame
from skfer.io._video_writer import write_video
from skfer.tracking import REGIONS
from skfer.tracking._episodes import EpisodeSpotter, Moment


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


def test_episodes_survive_head_motion_blinks_and_compression(run, face, tmp_path):
    rng = np.random.default_rng(1)
    acts = [
        scenes.make_act(face, label, apex - 16, apex, apex + 22, peak=0.04)
        for label, apex in (("surprise", 10), ("anger", 100), ("sadness", 190))
    ]
    poses, blinks = scenes.wandering_head(240, rng), scenes.random_blinks(240, rng)
    frames = scenes.perform(face, 240, acts, poses=poses, blinks=blinks)
    write_video(tmp_path / "acts.mp4", scenes.timed(frames))
    rows, episodes = run(tmp_path / "acts.mp4")
    assert set(rows.person) == {1}
    assert episodes.apex_frame.tolist() == pytest.approx([act.apex for act in acts], abs=3)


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


def test_a_wrong_first_neutral_is_replaced(run, held, smiling, smile, face):
    frames = held(smiling[smile.apex], 10) + held(face.image, 40) + held(smiling[smile.apex], 5)
    rows, _ = run(frames, fps=5, warmup=1)
    assert rows.label.iloc[[0, 49, -1]].tolist() == ["neutral", "neutral", "happiness"]


def test_a_photograph_gives_the_neutral_of_someone_who_never_rests(run, held, smiling, face):
    frames = held(smiling[40], 20)
    assert set(run(frames)[0].label) == {"neutral"}
    larger = cv2.resize(face.image, None, fx=1.7, fy=1.7)
    assert set(run(frames, neutral=larger)[0].label) == {"happiness"}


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


def test_a_far_turn_is_flagged_and_keeps_its_person(run, face):
    turns = np.interp(np.arange(70), [25, 35, 45, 55], [0, 25, 25, 0]).tolist()
    poses = [HeadPose(yaw=turn, pitch=0.6 * turn) for turn in turns]
    rows, episodes = run(scenes.perform(face, 70, poses=poses))
    assert set(rows.person) == {1}
    assert set(rows.status[36:45]) == {"turned"}
    assert rows.loc[36:44, ["label", "intensity", "score_fear"]].isna().all(axis=None)
    assert set(rows.status[:25]) == set(rows.status[56:]) == {"ok"}
    assert episodes.empty


def test_real_smiles_are_read_from_a_video_that_starts_with_one(run, held, london_pairs):
    right = 0
    for neutral, smile in london_pairs.data[-20:]:
        small = [cv2.pyrDown(read_frame(path)) for path in (smile, neutral)]
        rows, _ = run(held(small[0], 4) + held(small[1], 8), fps=3)
        right += rows.label.iloc[[0, -1]].tolist() == ["happiness", "neutral"]
    assert right >= 14


def spotted(movements, frames=None):
    episodes = []
    spotter = EpisodeSpotter(1, "neutral", episodes)
    for frame, movement in zip(frames or range(len(movements)), movements, strict=True):
        label = "fear" if movement >= 1 else "neutral"
        spotter.add(Moment(frame, frame / 30, movement, 1.0, movement, label))
    spotter.close()
    return [(one["onset_frame"], one["apex_frame"], one["offset_frame"]) for one in episodes]


def test_a_deep_valley_parts_two_episodes_and_a_shallow_one_does_not():
    def two_peaks(valley):
        return np.interp(
            np.arange(41), [0, 10, 14, 20, 26, 30, 40], [0, 7, 4.2, valley, 3.6, 6, 0]
        ).tolist()

    assert spotted(two_peaks(1.5)) == [(0, 10, 20), (21, 30, 39)]
    assert spotted(two_peaks(3.5)) == [(0, 10, 39)]


def test_a_twitch_is_no_episode_and_a_plateau_peaks_in_its_middle():
    assert spotted([0, 0, 3, 3, 0, 0]) == []
    assert spotted([0, *[3] * 21, 0]) == [(0, 11, 22)]


def test_only_a_long_gap_parts_an_episode():
    assert len(spotted([3] * 20, [*range(10), *range(14, 24)])) == 1
    assert len(spotted([3] * 20, [*range(10), *range(40, 50)])) == 2


def test_a_smile_is_not_read_as_a_nod_with_a_dropped_jaw(run, held, london_pairs):
    ratios = []
    for photograph, _ in london_pairs.data[:8]:
        face = frame_photograph(Path(photograph), 0, (288, 384), np.random.default_rng(0))
        smile = face.render({6: 0.8, 12: 0.9}, pose=HeadPose(yaw=4, pitch=3)).frame
        frames = held(face.image, 10) + held(smile, 3)
        row = run(frames, neutral=face.image)[0].iloc[-1]
        ratios.append(row["mouth_corner_left"] / row["jaw_left"])
    assert np.median(ratios) > 3  # The true motion's is about 9.
