"""Drawing, moving and wrapping single faces."""

import os
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

from skfer.datasets.synthetic import (
    ACTION_UNITS,
    EXPRESSIONS,
    HeadPose,
    draw_face,
    make_expressions,
    sample_action_units,
    sample_mixed_action_units,
    sample_posed_action_units,
    sample_speech_action_units,
    wrap_photograph,
)
from skfer.datasets.synthetic._studio import photograph_pair
from skfer.exceptions import SkferError

# In face units, on the person's left.
INNER_BROW, OUTER_BROW, MOUTH_CORNER, CHIN = (0.25, -0.3), (0.7, -0.33), (0.47, 1.08), (0, 1.65)
NOSE_TIP, NOSE_WING, PUPIL = (0, 0.55), (0.25, 0.62), (0.5, 0)


@pytest.fixture(scope="module")
def face():
    return draw_face((320, 280), skin_tone=0.4, random_state=1)


@pytest.fixture(scope="module")
def london():
    if not os.environ.get("SKFER_TEST_DATA"):
        pytest.skip("SKFER_TEST_DATA is unset, so the London photographs are not available")
    folder = Path(os.environ["SKFER_TEST_DATA"]) / "london"
    points = pd.read_csv(folder / "neutral_landmarks.csv")[["x", "y"]].to_numpy()
    return sorted((folder / "neutral").iterdir()), points.reshape(-1, 189, 2)


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def at(face, values, point):
    x, y = np.rint(face.to_pixels([point])[0]).astype(int)
    return values[y, x]


def region(face, values, corner, opposite):
    (left, top), (right, bottom) = np.rint(face.to_pixels([corner, opposite])).astype(int)
    return values[top:bottom, left:right]


def estimate(first, second):
    """OpenCV's view of the motion, which knows nothing of the renderer."""
    method = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    method.setFinestScale(0)
    return method.calc(grey(first), grey(second), None)


def pull_back(frame, flow):
    y, x = np.indices(flow.shape[:2], np.float32)
    return cv2.remap(frame.astype(np.float32), x + flow[..., 0], y + flow[..., 1], cv2.INTER_LINEAR)


@pytest.mark.parametrize("skin_tone", [0, 0.5, 1])
@pytest.mark.parametrize("shrink", [2, 4])
def test_viola_jones_finds_the_faces_in_their_boxes(skin_tone, shrink):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    for seed in range(5):
        rendering = draw_face(skin_tone=skin_tone, random_state=seed).render()
        small = cv2.resize(
            grey(rendering.frame), None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA
        )
        found = np.reshape(cascade.detectMultiScale(small, 1.1, 3), (-1, 4))[:, :3] * shrink
        assert (np.abs(found - rendering.box).max(axis=1) < 0.2 * rendering.box[2]).any()


def test_a_seed_is_the_same_person_at_every_size():
    large = cv2.resize(draw_face((480, 640)).image, (320, 240), interpolation=cv2.INTER_AREA)
    assert np.abs(large.astype(int) - draw_face().image).mean() < 2
    assert np.abs(large.astype(int) - draw_face(random_state=1).image).mean() > 10


def test_skin_tone_runs_from_light_to_dark():
    faces = [draw_face((96, 96), skin_tone=tone) for tone in (0, 0.5, 1)]
    light, medium, dark = (int(at(face, grey(face.image), (0.5, 0.5))) for face in faces)
    assert light > medium + 20 > dark + 40


@pytest.mark.parametrize(
    ("unit", "point", "direction"),
    [
        (1, INNER_BROW, (0, -1)),
        (2, OUTER_BROW, (0, -1)),
        (4, INNER_BROW, (-1, 1)),
        (9, NOSE_WING, (0, -1)),
        (12, MOUTH_CORNER, (1, -1)),
        (15, MOUTH_CORNER, (0, 1)),
        (20, MOUTH_CORNER, (1, 0)),
        (26, CHIN, (0, 1)),
    ],
)
def test_units_move_the_picture_the_way_their_muscles_pull(face, unit, point, direction):
    seen = at(face, estimate(face.image, face.render({unit: 0.6}).frame), point)
    assert np.linalg.norm(seen) > 1
    assert seen @ direction > 0.8 * np.linalg.norm(seen) * np.linalg.norm(direction)


@pytest.mark.parametrize("unit", ACTION_UNITS)
def test_every_unit_shows(face, unit):
    assert np.abs(face.render({unit: 1}).frame.astype(int) - face.image).max() > 15


def test_the_persons_left_is_on_the_right_of_the_picture(face):
    change = np.abs(face.render({12: (1, 0)}).frame.astype(int) - face.image)
    assert region(face, change, (0.3, 0.8), (0.8, 1.3)).mean() > 5
    assert region(face, change, (-0.8, 0.8), (-0.3, 1.3)).mean() < 0.5


def test_lids_slide_over_an_eyeball_that_stays_still(face):
    def eye_white(rendering):
        eye = region(face, rendering.frame, (0.25, -0.2), (0.75, 0.15)).astype(int)
        return np.sum((np.ptp(eye, axis=2) < 20) & (eye.min(axis=2) > 110))

    wide, rest, narrow = face.render({5: 1}), face.render(), face.render({7: 1})
    assert eye_white(wide) > eye_white(rest) > eye_white(narrow) > 0
    assert eye_white(face.render(blink=1)) == 0
    assert np.abs(at(face, wide.displacement, PUPIL)).max() < 0.01


def test_parted_lips_show_teeth_and_a_dropped_jaw_shows_darkness(face):
    def mouth(action_units):
        return region(face, face.render(action_units).frame, (-0.2, 0.95), (0.2, 1.4))

    assert mouth({12: 1}).min(axis=2).max() < 170 < mouth({12: 1, 25: 1}).min(axis=2).max()
    assert np.mean(grey(mouth({27: 1})) < 50) > 0.1 > np.mean(grey(mouth({})) < 50)


@pytest.mark.parametrize("label", EXPRESSIONS)
def test_flow_between_two_moved_frames_carries_one_onto_the_other(face, label):
    units = EXPRESSIONS[label][0]
    first = face.render(dict.fromkeys(units, 0.7), pose=HeadPose(yaw=-4, roll=2))
    second = face.render(dict.fromkeys(units, 1.0), pose=HeadPose(x=0.1, pitch=5, zoom=1.03))
    flow = first.flow_to(second)

    def miss(offset):
        error = np.abs(pull_back(second.frame, flow + np.float32(offset)) - first.frame)
        return region(face, error, (-1, -0.6), (1, 1.7)).mean()

    assert miss((0, 0)) < 1.5
    assert all(miss((0, 0)) < miss(offset) for offset in [(0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1)])


def test_the_rendering_map_is_inverted_even_under_every_unit_at_once(face):
    rendering = face.render(dict.fromkeys(ACTION_UNITS, 0.8), pose=HeadPose(yaw=20, pitch=-10))
    assert np.percentile(np.abs(rendering.flow_to(rendering)), 99.9) < 0.1


def test_roll_and_zoom_are_a_similarity_of_the_stated_size(face):
    flow = face.render(pose=HeadPose(roll=10, zoom=1.1)).displacement
    step = complex(*(flow[100, 200] - flow[100, 100])) / 100 + 1
    assert (np.angle(step, deg=True), abs(step)) == pytest.approx((10, 1.1), abs=1e-3)


def test_yaw_moves_the_nose_more_than_the_cheek_and_leaves_the_backdrop(face):
    flow = face.render(pose=HeadPose(yaw=10)).displacement[..., 0]
    assert at(face, flow, NOSE_TIP) > 1.5 * at(face, flow, (1, 0.5)) > 0
    assert flow[0, 0] == pytest.approx(0, abs=1e-3)


def test_contempt_is_one_sided_and_other_expressions_are_as_even_as_asked():
    dimples = [sample_action_units("contempt", random_state=seed)[14] for seed in range(20)]
    assert {tuple(np.sign(sides)) for sides in dimples} == {(0, 1), (1, 0)}
    assert np.ptp(sample_action_units("happiness", asymmetry=0)[12]) == 0
    assert np.ptp(sample_action_units("happiness", asymmetry=0.5)[12]) > 0


def test_a_tilted_grey_photograph_moves_along_its_own_axes(face):
    tilted = face.render(pose=HeadPose(roll=30))
    pupils = face.pupils + [at(face, tilted.displacement, (x, 0)) for x in (-0.5, 0.5)]
    wrapped = wrap_photograph(grey(tilted.frame), pupils)
    u, v = at(wrapped, wrapped.render({26: 1}).displacement, CHIN)
    assert np.degrees(np.arctan2(-u, v)) == pytest.approx(30, abs=5)


def test_the_mouth_of_a_real_face_opens_between_its_lips(london):
    for path, points in list(zip(*london, strict=True))[::17]:
        face = wrap_photograph(cv2.imread(str(path))[::2, ::2, ::-1], points[:2] / 2)
        x, y = points[96] / 2
        fall = face.render({27: 1}).displacement[:, round(x), 1]
        assert abs(np.argmax(np.diff(fall)) + 0.5 - y) < 0.06 * face.pupil_distance


def test_real_photographs_need_no_landmarks(london):
    paths = london[0][:2]
    photographs = [paths[0], cv2.imread(str(paths[1]))[..., ::-1]]
    clips = make_expressions(labels=["happiness"], photographs=photographs, noise=0)
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    assert list(clips.groups) == ["S001", "S002"]
    for clip, box in zip(clips.data, clips.frame.filter(like="box").to_numpy(), strict=True):
        found = cascade.detectMultiScale(grey(clip[0]), 1.1, 3, minSize=(80, 80))
        assert np.abs(found[0, :3] - box).max() < 0.2 * box[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda face: face.render({3: 1}), r"among \[1, 2, 4.*got 3"),
        (lambda face: face.render([12]), "must map unit numbers"),
        (lambda face: face.render({12: -1}), "action unit 12.*got -1"),
        (lambda face: face.render({12: (1, 1, 1)}), r"\(left, right\)"),
        (lambda face: face.render(blink=2), "blink.*got 2"),
        (lambda face: face.render(gaze=0.5), r"gaze must be \(x, y\)"),
        (lambda face: face.render(gaze=(0, 2)), "gaze.*got 2"),
        (lambda face: face.render(pose=(1, 2)), "HeadPose"),
        (lambda face: HeadPose(yaw=60), "yaw.*got 60"),
        (lambda face: face.render().flow_to(draw_face((48, 48)).render()), "same Face"),
        (lambda face: wrap_photograph(face.image / 255, face.pupils), "uint8.*got float64"),
        (lambda face: wrap_photograph(face.image, face.pupils[::-1]), "left first"),
        (lambda face: wrap_photograph(face.image, face.pupils + 999), "inside the image"),
        (lambda face: wrap_photograph(face.image, face.pupils, mouth=(5, 5)), "mouth must lie"),
    ],
)
def test_bad_arguments_are_explained(face, call, message):
    with pytest.raises(SkferError, match=message):
        call(face)


def test_improvising_changes_the_movement_but_not_the_face(face):
    units = {6: 1, 12: 1, 25: 1}
    before = face.render(units).frame
    one, again, other = (face.improvise(seed).render(units).frame for seed in (0, 0, 1))
    np.testing.assert_array_equal(one, again)
    np.testing.assert_array_equal(face.improvise().image, face.image)
    np.testing.assert_array_equal(face.render(units).frame, before)
    assert min(np.abs(one.astype(int) - frame).max() for frame in (before, other)) > 50


@pytest.mark.parametrize("seed", range(3))
def test_an_improvised_face_keeps_its_true_flow(face, seed):
    rendering = face.improvise(seed).render({1: 1, 7: 1, 12: 1, 17: 0.5, 26: 1})
    assert np.percentile(np.abs(rendering.flow_to(rendering)), 99.9) < 0.1
    misses = [
        np.abs(pull_back(rendering.frame, share * rendering.displacement) - face.image).mean()
        for share in (0.7, 1, 1.3)
    ]
    assert np.argmin(misses) == 1


def test_posed_anger_mostly_presses_the_lips_and_sometimes_bares_the_teeth():
    poses = [sample_posed_action_units("anger", random_state=seed) for seed in range(1000)]
    assert all(4 in units for units in poses)
    assert 0.1 < np.mean([25 in units for units in poses]) < 0.3
    with pytest.raises(SkferError, match="got 'contempt'"):
        sample_posed_action_units("contempt")


def mean_improvised_flow(face, action_units):
    return np.mean([face.improvise(seed).render(action_units).displacement for seed in range(6)], 0)


def test_a_sneer_lifts_the_nose_and_a_smile_does_not(face):
    sneer, smile = (mean_improvised_flow(face, {unit: 1})[..., 1] for unit in (9, 12))
    assert at(face, sneer, NOSE_WING) < 2 * at(face, smile, NOSE_WING)
    assert abs(at(face, smile, NOSE_TIP)) < 0.1 * abs(at(face, smile, MOUTH_CORNER))


def test_each_improvised_unit_can_be_told_from_every_other():
    face = draw_face((128, 112), skin_tone=0.4)

    def changes(seed):
        actor = face.improvise(seed)
        frames = np.array([grey(actor.render({unit: 1}).frame) for unit in ACTION_UNITS], float)
        change = (frames - grey(face.image)).reshape(len(frames), -1)
        return change / np.linalg.norm(change, axis=1, keepdims=True)

    known, new = (sum(changes(seed) for seed in seeds) for seeds in (range(4), range(4, 8)))
    likeness = new @ (known.T / np.linalg.norm(known, axis=1))
    assert likeness.argmax(axis=1).tolist() == list(range(len(ACTION_UNITS)))


def test_improvised_teeth_stay_put_while_the_lips_stretch(face):
    actor = face.improvise()
    grin, grimace = actor.render({10: 1, 25: 1}), actor.render({10: 1, 20: 1, 25: 1})
    flow = grin.flow_to(grimace)
    assert np.abs(at(face, flow, (0.15, face._anatomy.mouth_y - 0.02))).max() < 0.01
    assert at(face, flow, MOUTH_CORNER)[0] > 0.05 * face.pupil_distance


@pytest.mark.parametrize("gaze", [(1, 0), (-1, 0), (0.7, -1)])
def test_a_glance_moves_both_irises_and_not_the_face(face, gaze):
    glance = face.render(gaze=gaze)
    seen = estimate(face.image, glance.frame)
    for pupil in [(-0.5, 0), (0.5, 0)]:
        true = at(face, glance.displacement, pupil)
        assert np.sign(true.round(2)).tolist() == np.sign(gaze).tolist()
        assert at(face, seen, pupil) @ true > 0.5 * true @ true
    assert not region(face, glance.frame != face.image, (-1, 0.4), (1, 1.7)).any()
    assert np.abs(glance.flow_to(glance)).max() < 0.01


def test_speech_opens_spreads_rounds_and_closes_the_mouth():
    face = draw_face((96, 96))
    frames = [sample_speech_action_units(random_state=seed) for seed in range(60)]
    flows = [face.render(units).displacement / face.pupil_distance for units in frames]
    widening = [at(face, flow, MOUTH_CORNER)[0] for flow in flows]
    fall = [at(face, flow, CHIN)[1] for flow in flows]
    assert min(widening) < -0.04
    assert 0.01 < max(widening) < 0.06
    assert min(fall) < 0.01
    assert 0.08 < max(fall) < 0.3
    assert not {4, 5, 6, 7, 9, 15} & set().union(*frames)


def test_mixed_units_are_possible_and_independent_of_their_usual_company():
    mixes = [sample_mixed_action_units(random_state=seed) for seed in range(1000)]
    present = pd.DataFrame(mixes).notna()
    assert set(present) == set(ACTION_UNITS)
    assert present.mean().min() > 0.08
    assert not (present[24] & present[25]).any()
    assert present[25][present[26] | present[27]].all()
    for one, other in [(1, 2), (6, 12), (4, 7), (15, 17)]:
        assert abs(present[one].corr(present[other])) < 0.15


def test_posed_fear_stretches_the_mouth_where_surprise_drops_the_jaw():
    def means(label):
        poses = [sample_posed_action_units(label, random_state=seed) for seed in range(300)]
        return {unit: np.mean([pose.get(unit, (0, 0)) for pose in poses]) for unit in ACTION_UNITS}

    fear, surprise = means("fear"), means("surprise")
    assert fear[20] > 2 * (fear[26] + fear[27])
    assert surprise[26] + surprise[27] > 10 * surprise[20]


def test_the_studio_pair_differs_most_where_the_expression_is(face):
    pairs = [photograph_pair(face, {27: 1.2}, np.random.default_rng(seed)) for seed in range(6)]
    fall = np.mean([estimate(*np.stack([pair] * 3, axis=-1))[..., 1] for pair in pairs], axis=0)
    assert at(face, fall, CHIN) - at(face, fall, NOSE_TIP) > 0.1 * face.pupil_distance
    assert np.ptp([pair[0].mean() for pair in pairs]) > 20
