import cv2
import numpy as np
import pytest

from skfer import FaceCropper, OpticalFlow
from skfer.datasets import drop_faceless, make_expressions
from skfer.datasets.synthetic import HeadPose, draw_face
from skfer.exceptions import InputError, NoFaceError, SkferError
from skfer.faces import locate_face
from skfer.io import Clip, WithLandmarks, read_frame

SMILE = {12: 1.0, 6: 0.7, 25: 0.5}


def person(seed, units=None, **options):
    return read_frame(draw_face((240, 320), random_state=seed).render(units or {}, **options).frame)


def scene(*placed, size=(900, 500)):
    """Paste frames, each given with its centre, zoom and turn in degrees, on a grey wall."""
    canvas = np.full(size[::-1], 170, np.uint8)
    for frame, center, zoom, turn in placed:
        matrix = cv2.getRotationMatrix2D((90, 120), turn, zoom)
        matrix[:, 2] += np.subtract(center, (90, 120))
        head = cv2.GaussianBlur(frame[:, 70:250], (0, 0), 0.4 / zoom)
        cv2.warpAffine(head, matrix, size, canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return canvas


def crop(*frames, **options):
    return FaceCropper(size=96, **options).transform([frames])[0]


def likeness(one, other):
    inner = np.s_[12:-8, 16:-16]
    return np.corrcoef(one[inner].ravel(), other[inner].ravel())[0, 1]


@pytest.fixture(scope="module")
def pair():
    return person(1), person(1, SMILE)


@pytest.mark.parametrize(
    ("place", "size"),
    [
        (((74, 62), 1, 0), (900, 500)),
        (((832, 418), 1, 0), (900, 500)),
        (((1500, 300), 0.5, 0), (1920, 1080)),
        (((450, 250), 1.5, 15), (900, 500)),
        (((450, 250), 1.5, -15), (900, 500)),
    ],
    ids=["corner", "other corner", "small", "tilted left", "tilted right"],
)
def test_the_crop_does_not_depend_on_where_the_face_is(pair, place, size):
    frames = [scene((frame, *place), size=size) for frame in pair]
    moved, plain = (crop(*both, detector="viola-jones") for both in (frames, pair))
    assert min(map(likeness, moved, plain)) > 0.93
    # The mesh places the crop to within a pixel or two, and both frames alike.
    moved, plain = crop(*frames), crop(*pair)
    assert np.linalg.norm(OpticalFlow().transform([[plain[0], moved[0]]]), axis=-1).mean() < 2
    smiles = OpticalFlow().transform([moved, plain])[:, 0, 12:-8, 16:-16].reshape(2, -1)
    assert np.corrcoef(smiles)[0, 1] > 0.9


@pytest.mark.parametrize(
    "place", [((520, 260), 1.5, 0), ((600, 200), 1.2, 12), ((330, 230), 1.9, -8)]
)
def test_a_face_that_has_moved_in_the_second_photograph_is_followed(pair, place):
    first = scene((pair[0], (300, 250), 1.5, 0))
    still = crop(first, scene((pair[1], (300, 250), 1.5, 0)))
    assert likeness(crop(first, scene((pair[1], *place)))[1], still[1]) > 0.985


@pytest.mark.parametrize("other", range(2, 8))
def test_it_takes_the_largest_face_and_stays_on_that_person(pair, other):
    first = scene((pair[0], (250, 250), 1.5, 0), (person(other), (650, 250), 1.15, 0))
    swapped = scene((pair[1], (650, 250), 1.4, 0), (person(other), (250, 250), 1.6, 0))
    assert min(map(likeness, crop(first, swapped), crop(*pair))) > 0.97


def test_a_bystander_does_not_stand_in_for_a_person_who_left(pair):
    bystander = person(2), (650, 250), 1.25, 0
    with pytest.raises(NoFaceError, match="not found in frame 1"):
        crop(scene((pair[0], (250, 250), 1.5, 0), bystander), scene(bystander))


def test_head_motion_is_removed_only_on_request():
    frames = person(3), person(3, pose=HeadPose(x=0.05, y=-0.03, roll=5, zoom=1.04))
    lengths = [
        np.linalg.norm(OpticalFlow().transform([crop(*frames, stabilize=on)]), axis=-1).mean()
        for on in (True, False)
    ]
    assert lengths[0] < 0.15 < 3 < lengths[1]


@pytest.mark.parametrize(
    ("units", "peak"), [(SMILE, 1), ({14: (0.9, 0)}, 1), ({1: 1, 4: 0.6, 15: 1}, 0.5)]
)
@pytest.mark.parametrize("blink_at", [3, 10, 17])
def test_the_apex_is_spotted_through_a_blink_and_a_return_to_neutral(units, peak, blink_at):
    strengths = peak * np.sin(np.linspace(0, np.pi, 21)) ** 2
    blinks = np.maximum(1 - np.abs(np.arange(21) - blink_at) / 2, 0)
    face = draw_face((240, 320), random_state=4)
    frames = [
        face.render(
            {unit: tuple(strength * np.broadcast_to(level, 2)) for unit, level in units.items()},
            pose=HeadPose(x=0.01 * index, roll=0.3 * index),
            blink=blink,
        ).frame
        for index, (strength, blink) in enumerate(zip(strengths, blinks, strict=True))
    ]
    apex, every = crop(*frames)[1], crop(*frames, frames="all")
    (chosen,) = np.flatnonzero((every == apex).all(axis=(1, 2)))
    assert blinks[chosen] == 0
    assert strengths[chosen] > 0.75 * peak


def test_a_passing_shadow_is_not_the_apex():
    frames = np.array([person(4, {12: 0.35 * level}) for level in (0, 0, 0, 0, 0.5, 1, 0.5)], float)
    frames[2] *= np.interp(np.arange(320), [100, 220], [0.5, 1])
    np.testing.assert_array_equal(crop(*frames)[1], crop(*frames, frames="all")[5])


def test_a_deep_clip_keeps_one_scale_when_its_apex_is_read_again():
    frames = [person(4, {12: level}).astype(np.uint16) * 4 for level in (0, 0.5, 1, 0.5)]
    frames[0][0, 0] = 4095  # Only this highlight tells 12 bits from 10.
    np.testing.assert_array_equal(crop(*frames)[1], crop(*frames, frames="all")[2])


def test_a_squint_is_not_mistaken_for_a_blink():
    frames = [person(4, dict.fromkeys((4, 6, 7, 9), level)) for level in np.linspace(0, 1, 12)]
    np.testing.assert_array_equal(crop(*frames)[1], crop(*frames, frames="all")[-1])


def test_a_camera_on_its_side(pair):
    for quarters in (1, 3):
        assert min(map(likeness, crop(*np.rot90(pair, quarters, (1, 2))), crop(*pair))) > 0.97


def test_landmarks_replace_detection_or_give_the_box(tmp_path):
    ramp = np.add.outer(np.arange(120), np.arange(120)).astype(np.uint8)
    points = np.tile([60.0, 60.0], (68, 1))
    points[36:42], points[42:48], points[8] = (42, 45), (79, 45), (60, 105.5)
    points[0], points[16], points[19] = (11.5, 50), (107.5, 50), (40, 9.5)
    np.savetxt(tmp_path / "points.txt", points)
    cropper = FaceCropper(96, detector="landmarks", stabilize=False)
    for landmarks in (points, tmp_path / "points.txt"):
        box = cropper.transform([WithLandmarks([ramp] * 2, landmarks)])
        np.testing.assert_array_equal(box[0, 0], ramp[10:106, 12:108])
    standard = FaceCropper(100, stabilize=False).transform([WithLandmarks([ramp] * 2, points)])
    assert standard[0, 0, 34:36, 31].mean() == pytest.approx(ramp[45, 42], abs=1)
    with pytest.raises(NoFaceError, match="No face was found"):
        cropper.transform([[ramp] * 2])
    with pytest.raises(InputError, match=r"Sample 0: .* 68 rows"):
        cropper.transform([WithLandmarks([ramp] * 2, points[:5])])


def test_grey_levels_are_normalized_by_one_map_a_clip(pair):
    faces = crop(pair[0] // 2, pair[0] // 2 + 4, normalize=True, stabilize=False)
    assert (faces[0].mean(), faces[0].std()) == pytest.approx((128, 40), abs=2)
    assert faces[1].mean() > 131


def test_a_wink_is_an_apex():
    still, closed = person(5), person(5, blink=1)
    wink = np.hstack([closed[:, :160], still[:, 160:]])
    frames = [still] * 5 + [wink] * 3 + [still] * 5
    noisy = np.clip(frames + np.random.default_rng(0).normal(0, 2, (13, 240, 320)), 0, 255)
    apex, every = crop(*noisy)[1], crop(*noisy, frames="all")
    assert np.flatnonzero((every == apex).all(axis=(1, 2))).item() in (5, 6, 7)


def test_a_video_gives_the_faces_of_its_frames(tmp_path, save_video):
    clip = make_expressions(1, labels=["surprise"], n_frames=13, return_to_neutral=True).data[0]
    from_video = FaceCropper(size=96).transform([save_video(tmp_path / "clip.mp4", clip)])[0]
    assert min(map(likeness, from_video, crop(*clip))) > 0.98
    assert likeness(from_video[1], from_video[0]) < 0.95


def test_the_choice_of_frames():
    frames = [person(1, {12: level}) for level in (0, 0, 0, 0.3, 0.6, 0.6, 0.6, 1, 0.2)]
    every = crop(*frames, frames="all", stabilize=False)
    for options, expected in [
        ({"frames": "last"}, [0, 8]),
        ({"frames": "apex"}, [0, 7]),
        ({"frames": 4}, [0, 3, 4, 7]),
        ({"frames": 4, "spacing": "even"}, [0, 2, 5, 7]),
        ({"frames": 10}, [0, 1, 2, 2, 3, 4, 5, 5, 6, 7]),
    ]:
        np.testing.assert_array_equal(crop(*frames, stabilize=False, **options), every[expected])


def test_clips_of_different_lengths_give_a_list(pair):
    result = FaceCropper(32, "all").transform([pair, pair * 2, pair])
    assert [faces.shape[0] for faces in result] == [2, 4, 2]
    np.testing.assert_array_equal(result[0], result[2])


def test_no_detector_takes_the_whole_frame():
    frames = np.random.default_rng(0).integers(0, 256, (2, 96, 96), dtype=np.uint8)
    np.testing.assert_array_equal(crop(*frames, detector=None, stabilize=False), frames)


def test_a_callable_gives_the_boxes(pair):
    boxes = [(0, 0, 20, 20), (100, 60, 96, 96)]
    faces = crop(*pair, detector=lambda frame: boxes, align=False, stabilize=False)
    np.testing.assert_array_equal(faces, np.array(pair)[:, 60:156, 100:196])
    aligned = crop(*pair, detector=lambda frame: (108, 72, 110, 110))
    assert likeness(aligned[0], crop(*pair, detector="viola-jones")[0]) > 0.98
    with pytest.raises(NoFaceError):
        crop(*pair, detector=lambda frame: [])
    with pytest.raises(SkferError, match=r"Sample 0: The detector must return .* got 'face'"):
        crop(*pair, detector=lambda frame: "face")


def test_yunet_is_asked_for_large_faces_first_and_its_boxes_are_scaled_back(tmp_path, monkeypatch):
    sizes = []

    class FakeYuNet:
        create = classmethod(lambda cls, *arguments: cls())
        setInputSize = staticmethod(sizes.append)

        def detect(self, image):
            assert image.shape == (*sizes[-1][::-1], 3)
            return 1, np.float32([[50, 20, 48, 48, *[0] * 11]]) if len(sizes) > 1 else None

    monkeypatch.setattr(cv2, "FaceDetectorYN", FakeYuNet)
    (tmp_path / "yunet.onnx").write_text("weights")
    frame = np.random.default_rng(0).integers(0, 256, (1080, 1920), dtype=np.uint8)
    faces = crop(frame, frame, detector=tmp_path / "yunet.onnx", align=False, stabilize=False)
    assert sizes == [(320, 180), (960, 540)]
    np.testing.assert_array_equal(faces[0], frame[40:136, 100:196])


def test_a_file_that_is_not_yunet_is_named(tmp_path, pair):
    (tmp_path / "model.onnx").write_text("not a network")
    with pytest.raises(SkferError, match=r"model\.onnx does not run as a YuNet model"):
        crop(*pair, detector=tmp_path / "model.onnx")


def test_one_box_cannot_serve_two_frame_sizes(pair):
    larger = cv2.resize(pair[1], None, fx=2, fy=2)
    assert likeness(crop(pair[0], larger)[1], crop(*pair)[1]) > 0.99
    with pytest.raises(InputError, match="Frame 1 has shape"):
        crop(pair[0], larger, stabilize=False)


def test_no_face_is_an_error_or_a_listed_omission(clips):
    noise = np.random.default_rng(0).integers(0, 256, (2, 240, 320), dtype=np.uint8)
    dataset = type(clips)(**clips)
    dataset.data = [clips.data[0], noise, *clips.data[2:]]
    with pytest.raises(NoFaceError, match="Sample 1: No face"):
        FaceCropper().transform(dataset.data)
    kept = drop_faceless(dataset)
    assert kept.skipped.to_numpy().tolist() == [["sample 1", "no face found"]]
    assert list(kept.target) == list(np.delete(clips.target, 1)) == list(kept.frame["label"])
    assert len(kept.data) == len(kept.groups) == 17


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (23, 23), (300, 400)])
def test_a_blank_frame_has_no_face(shape):
    assert locate_face(np.zeros(shape, np.uint8)) is None


@pytest.mark.parametrize(
    "bad", [{"size": 3}, {"frames": "peak"}, {"frames": 1}, {"detector": "dlib"}, {"cache": 5}]
)
def test_a_bad_parameter_is_named(bad):
    ((name, value),) = bad.items()
    with pytest.raises(SkferError, match=f"^{name} must .* got {value!r}"):
        FaceCropper(**bad).fit(None)


@pytest.mark.parametrize("fade", [[0], [0, 0, 0.2, 0.4, 0.6, 0.8], np.arange(30) // 3 / 10])
def test_a_video_may_open_on_black(tmp_path, save_video, fade):
    clip = make_expressions(1, labels=["surprise"], n_frames=6).data[0]
    frames = [*(np.uint8(clip[0] * level) for level in fade), clip[0], *clip]
    faces = FaceCropper(size=96).transform([save_video(tmp_path / "clip.mp4", frames)])[0]
    assert np.abs(faces.astype(int) - crop(*clip)).mean() < 4


def test_an_error_names_both_files_of_a_pair(tmp_path, pair):
    cv2.imwrite(str(tmp_path / "blank.png"), np.zeros_like(pair[0]))
    cv2.imwrite(str(tmp_path / "smile.png"), pair[1])
    with pytest.raises(NoFaceError, match=r"blank\.png to .*smile\.png\): No face .* first frame"):
        crop(tmp_path / "blank.png", tmp_path / "smile.png")


def test_a_parameter_picks_among_faces_and_they_are_counted(pair):
    other = person(2), person(2, {1: 1, 2: 1, 26: 1})
    frames = [
        scene((one, (250, 250), 1.5, 0), (two, (650, 250), 1.1, 0))
        for one, two in zip(pair, other, strict=True)
    ]
    for face, own, others in ((0, pair, other), (1, other, pair)):
        apex = crop(*frames, face=face)[1]
        assert likeness(apex, crop(*own)[1]) > 0.93 > likeness(apex, crop(*others)[1])
    assert FaceCropper().count_faces([frames, pair]).tolist() == [2, 1]
    with pytest.raises(NoFaceError, match="No face number 2"):
        crop(*frames, face=2)


@pytest.mark.parametrize("detector", ["mesh", "viola-jones"])
@pytest.mark.parametrize("frames", ["apex", "last", "all", 2])
def test_frames_without_the_face_are_passed_over(pair, frames, detector):
    wall = np.full_like(pair[0], 150)
    options = {"frames": frames, "detector": detector}
    faces = crop(wall, wall, pair[0], wall, pair[1], wall, **options)
    assert np.abs(faces.astype(int) - crop(*pair, **options)).mean() < 1


@pytest.mark.parametrize(("axis", "most"), [("yaw", 20), ("pitch", 10), ("pitch", -10)])
def test_a_turn_or_nod_is_not_the_apex(axis, most):
    smiles, turns = [0, 0.2, 0.5, 0.2, 0, 0, 0, 0], [0, 0, 0, *np.linspace(0, most, 5)]
    frames = [
        person(4, {12: smile}, pose=HeadPose(**{axis: turn}))
        for smile, turn in zip(smiles, turns, strict=True)
    ]
    np.testing.assert_array_equal(crop(*frames)[1], crop(*frames, frames="all")[2])


def test_a_still_is_a_photograph_or_the_apex_of_a_clip(tmp_path, pair):
    cv2.imwrite(str(tmp_path / "smile.png"), pair[1])
    samples = [tmp_path / "smile.png", [pair[1]], pair, [*pair, pair[0]], [pair[0]]]
    *smiles, neutral = FaceCropper(96, "still").transform(samples)
    assert neutral.shape == (1, 96, 96)
    assert min(likeness(smiles[0][0], smile[0]) for smile in smiles) > 0.93
    assert likeness(smiles[0][0], neutral[0]) < 0.9
    with pytest.raises(InputError, match="frames='still'"):
        FaceCropper().transform(samples)


def test_the_mesh_gives_the_landmark_box_where_a_clip_has_none():
    face = draw_face((240, 320), random_state=1)
    place = FaceCropper(detector="landmarks").open(Clip([face.image] * 2)).start.place
    (left, top), (right, bottom) = place.outline.min(axis=0), place.outline.max(axis=0)
    (x, y), distance = face.pupils.mean(axis=0), face.pupil_distance
    # From just above the brows to the chin, and from jaw to jaw.
    reach = np.array([x - left, right - x, y - top, bottom - y]) / distance
    np.testing.assert_allclose(reach, [1.1, 1.1, 0.42, 1.8], atol=0.2)
