"""Synthetic videos whose episodes and people are known, for the tracking benchmarks and tests."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle

import av
import cv2
import numpy as np

from skfer._labels import BASIC_EXPRESSIONS
from skfer.datasets.synthetic import HeadPose, add_noise, sample_action_units
from skfer.datasets.synthetic._canvas import ramp

FPS = 30
_BLINK = (0.4, 0.9, 1.0, 0.7, 0.35, 0.1)


@dataclass(frozen=True)
class Act:
    """One expression: its frames, and its action units at the apex."""

    onset: int
    apex: int
    offset: int
    label: str
    units: dict

    def units_at(self, frame):
        share = float(ramp(frame, self.onset, self.apex) * ramp(frame, self.offset, self.apex))
        return scaled(self.units, share) if share else {}


def scaled(units, factor):
    return {unit: tuple(np.minimum(np.multiply(pair, factor), 2)) for unit, pair in units.items()}


def make_act(face, label, onset, apex, offset, peak=0.05, seed=0):
    """An act in which the skin that moves most goes `peak` face widths."""
    units = sample_action_units(label, random_state=seed)
    for _ in range(2):
        rendering = face.render(units)
        moved = np.linalg.norm(rendering.displacement, axis=-1).max() / rendering.box[2]
        units = scaled(units, peak / moved)
    return Act(onset, apex, offset, label, units)


def random_acts(face, n_frames, rng):
    """Acts of 2 to 6% of the face's width. The first may have begun before the video does."""
    acts, onset = [], int(rng.integers(-12, 40))
    while onset < n_frames - 70:
        apex = max(onset + int(rng.integers(9, 24)), 6)
        offset = apex + int(rng.integers(12, 30))
        label = str(rng.choice(BASIC_EXPRESSIONS))
        acts.append(make_act(face, label, onset, apex, offset, rng.uniform(0.02, 0.06), rng))
        onset = offset + int(rng.integers(20, 80))
    return acts


def wandering_head(n_frames, rng, degrees=10.0):
    """Poses that reach `degrees` on each axis, and half a face's width from side to side."""
    seconds = np.arange(n_frames)[:, None, None] / FPS
    waves = np.sin(2 * np.pi * (rng.uniform(0.05, 0.4, (6, 3)) * seconds + rng.random((6, 3))))
    path = waves.sum(axis=-1) / np.abs(waves.sum(axis=-1)).max(axis=0)
    path *= 1.35, 0.3, degrees, degrees, degrees, 0.05
    return [
        HeadPose(x=x, y=y, roll=roll, yaw=yaw, pitch=pitch, zoom=1 + zoom)
        for x, y, roll, yaw, pitch, zoom in path.tolist()
    ]


def random_blinks(n_frames, rng):
    """The closure of the eyes in each frame: a blink every three seconds or so."""
    closure, start = np.zeros(n_frames), int(rng.integers(0, 60))
    while start < n_frames - len(_BLINK):
        closure[start : start + len(_BLINK)] = _BLINK
        start += int(rng.integers(40, 140))
    return closure


def speech(n_frames, rng):
    """Action units for each frame: about five syllables a second, of uneven size."""
    ends = np.cumsum(rng.uniform(4, 9, n_frames))
    syllable = np.interp(np.arange(n_frames), [0, *ends], np.arange(n_frames + 1))
    opening = np.sin(np.pi * syllable) ** 2 * rng.uniform(0.3, 1, n_frames)[syllable.astype(int)]
    return [{25: 0.2 + 0.7 * amount, 26: 0.6 * amount} for amount in opening.tolist()]


def perform(face, n_frames, acts=(), *, poses=None, blinks=None, extra=None, noise=2.0, seed=0):
    """Yield RGB frames. `poses`, `blinks` and `extra` action units have an entry a frame."""
    rng, last, picture = np.random.default_rng(seed), None, None
    for frame in range(n_frames):
        units = dict(extra[frame]) if extra else {}
        for act in acts:
            units |= act.units_at(frame)
        state = units, poses[frame] if poses else None, 0 if blinks is None else blinks[frame]
        if state != last:
            picture = face.render(state[0], pose=state[1], blink=state[2]).frame
        last = state
        yield add_noise(picture, noise, rng)


def crossing(back, front, back_frames, front_frames):
    """Yield frames in which two heads swap sides, with the x of each, the one behind first."""
    height, width = back.image.shape[:2]
    y, x = np.mgrid[:height, :width]
    pairs = list(zip(back_frames, front_frames, strict=True))
    for progress, pictures in zip(np.linspace(-0.3, 1.3, len(pairs)), pairs, strict=True):
        canvas, places = np.full((height, 2 * width, 3), 150, np.float32), []
        share = float(ramp(progress, 0, 1))
        for face, picture, left in zip((back, front), pictures, (share, 1 - share), strict=True):
            middle_x, middle_y = face.to_pixels([(0, 0.25)])[0]
            radius = np.hypot((x - middle_x) / 1.35, (y - middle_y) / 1.9) / face.pupil_distance
            cover = np.clip(20 * (1 - radius), 0, 1)[..., None]
            window = canvas[:, round(left * width) :][:, :width]
            window += cover * (picture - window)
            places.append(round(left * width) + middle_x)
        yield cv2.convertScaleAbs(canvas), places


def timed(frames):
    return ((number / FPS, frame) for number, frame in enumerate(frames))


def repeat_video(video, n_frames):
    """The path of a copy that plays a video over and over, without encoding it again."""
    path = video.with_stem(f"{video.stem}-{n_frames}")
    if not path.exists():
        with av.open(video) as source, av.open(path, "w") as copy:
            stream = copy.add_stream_from_template(source.streams.video[0], opaque=True)
            packets = [(bytes(one), one.is_keyframe) for one in source.demux(video=0) if one.size]
            for number, (data, is_keyframe) in zip(range(n_frames), cycle(packets)):
                packet = av.Packet(data)
                packet.stream, packet.is_keyframe = stream, is_keyframe
                packet.time_base, packet.pts, packet.dts = Fraction(1, FPS), number, number
                copy.mux(packet)
    return path
