"""Who is who: loss and return, cuts, crossings and newcomers."""

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks import tracking_scenes as scenes
from skfer.datasets.synthetic import HeadPose, draw_face
from skfer.io import read_frame

WALL = np.full((160, 200), 150, np.uint8)


def test_someone_who_returns_keeps_their_number_and_neutral(run, held, face, smiling):
    elsewhere = np.roll(smiling[40], 25, axis=1)
    rows, _ = run(held(face.image, 20) + held(WALL, 20) + held(elsewhere, 20), fps=10)
    assert rows.frame.tolist() == list(range(60))
    assert set(rows.status[20:40]) == {"no_face"}
    assert rows.person[20:40].isna().all()
    assert set(rows.person.dropna()) == {1}
    assert set(rows.label[42:]) == {"happiness"}


def test_a_cut_to_someone_else_is_not_motion(run, held, face, other_face):
    rows, episodes = run(held(face.image, 15) + held(other_face.image, 15) + held(face.image, 15))
    assert rows.person.tolist() == [1] * 15 + [2] * 15 + [1] * 15
    assert episodes.empty


def test_cuts_between_real_people_in_one_studio(run, held, london_pairs):
    photographs = [cv2.pyrDown(read_frame(neutral)) for neutral, _ in london_pairs.data[-10:]]
    rows, _ = run([frame for one in photographs * 2 for frame in held(one, 3)], fps=5)
    assert rows.person.tolist() == np.repeat([*range(1, 11)] * 2, 3).tolist()


def test_two_people_who_cross_keep_their_numbers(run, held, face, other_face):
    films = [[one.image] * 90 for one in (face, other_face)]
    frames, places = zip(*scenes.crossing(face, other_face, *films), strict=True)
    rows, episodes = run(held(frame, 1)[0] for frame in frames)
    judged = rows[rows.status == "ok"]
    assert set(judged.person) == {1, 2}
    for _, own in judged.groupby("person"):
        middles = (own.box_x + own.box_side / 2).to_numpy()[:, None]
        assert np.abs(middles - np.array(places)[own.frame]).max(axis=0).min() < 10
        assert own.frame.iloc[[0, -1]].tolist() == [0, 89]
    assert episodes.empty


def test_a_newcomer_is_found_soon_and_read_apart(run, held, face, other_face, smiling):
    beside = held(WALL, 12) + held(other_face.image, 68)
    rows, episodes = run(map(np.hstack, zip(smiling, beside, strict=True)))
    assert 12 <= rows.frame[rows.person == 2].min() <= 22
    assert rows[["frame", "person"]].values.tolist() == sorted(
        rows[["frame", "person"]].values.tolist()
    )
    assert episodes[["person", "label"]].values.tolist() == [[1, "happiness"]]


def test_the_photograph_goes_to_the_person_in_it(run, held, face, other_face, smiling):
    rows, _ = run(
        held(np.hstack([read_frame(other_face.image), smiling[40]]), 10), neutral=face.image
    )
    assert set(rows.label[rows.box_x < 200]) == {"neutral"}
    assert set(rows.label[rows.box_x > 200]) == {"happiness"}


def test_a_strangers_photograph_is_not_used(run, held, face):
    stranger = draw_face((160, 200), random_state=1).image
    with pytest.warns(UserWarning, match="Nobody in the video resembles"):
        rows, _ = run(held(face.image, 10), neutral=stranger)
    assert set(rows.label) == {"neutral"}


def test_a_lookalikes_photograph_is_queried(run, held, face):
    with pytest.warns(UserWarning, match="only loosely"):
        run(held(face.image, 10), neutral=draw_face((160, 200), random_state=7).image)


def test_a_face_half_out_of_the_frame_is_flagged(run, face):
    shifts = np.interp(np.arange(50), [10, 20, 30, 40], [0, 2.2, 2.2, 0]).tolist()
    rows, episodes = run(scenes.perform(face, 50, poses=[HeadPose(x=x) for x in shifts]))
    assert "ok" not in set(rows.status[20:30])
    assert rows[["person", "status"]].iloc[-1].tolist() == [1, "ok"]
    assert episodes.empty


def test_someone_who_turns_keeps_their_number_and_is_still_read(run, held, face):
    poses = [HeadPose(yaw=turn, pitch=0.4 * turn) for turn in np.linspace(0, 25, 10).tolist()]
    turning = list(scenes.perform(face, 10, poses=poses))
    smile = face.render({6: 1, 12: 1, 25: 1}, pose=poses[-1]).frame
    frames = held(face.image, 20) + turning + held(turning[-1], 70) + held(smile, 5)
    rows, _ = run(frames, fps=10, warmup=1)
    assert set(rows.person) == {1}
    assert set(rows.status) == {"ok"}
    assert rows.yaw[99] > rows.yaw[0] + 5
    assert rows.label.iloc[[99, -1]].tolist() == ["neutral", "happiness"]


@pytest.mark.parametrize(("subject", "side"), [("120", 340), ("120", 480), ("081", 480)])
def test_a_collar_is_not_a_second_person(run, shared_data, subject, side):
    with Image.open(shared_data / "london" / "neutral" / f"{subject}.jpg") as photograph:
        frame = np.asarray(photograph.resize((side, side), Image.LANCZOS))
    assert run([frame] * 10)[0]["person"].tolist() == [1] * 10
