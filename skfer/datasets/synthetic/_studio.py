"""Photograph a face twice, with all that differs between two real photographs.

Between real neutral and smiling photographs, the skin of parts that take no part in the smile moves
by 1 to 3% of the distance between the pupils, and hair and backdrop by 5 to 10%. A model that has
only seen clean renderings reads meaning into that.
"""

from collections.abc import Sequence

import av
import cv2
import numpy as np

from skfer.datasets.synthetic._action_units import Intensities
from skfer.datasets.synthetic._canvas import Grid, bell, look_up, ramp, to_bytes
from skfer.datasets.synthetic._face import Face
from skfer.datasets.synthetic._pose import HeadPose

# What a face that is meant to be neutral may be doing, and how strongly at most.
_RESTING = {1: 0.15, 2: 0.15, 4: 0.15, 5: 0.3, 7: 0.3, 12: 0.2, 17: 0.2, 24: 0.3, 25: 0.4, 43: 0.2}
_DIM_SHARE, _DARKENED_SHARE, _VIDEO_SHARE = 0.2, 0.3, 0.5


def photograph_pair(
    face: Face,
    action_units: Intensities,
    rng: np.random.Generator,
    resting: Intensities | None = None,
    turn: float = 1.0,
) -> np.ndarray:
    """Return grey uint8 `(2, H, W)`: a level face nearly at rest, then making the expression.

    `turn` scales how far the head turns and nods between the two.
    """
    if resting is None:
        resting = resting_units(rng)
    # Frames of one video differ little; photographs taken a minute apart differ a lot.
    unrest = rng.uniform(0, 1.3)
    x, y, roll, yaw, pitch, zoom = unrest * np.clip(rng.normal(size=6), -3, 3)
    yaw, pitch = np.clip([3 * turn * yaw, 4 * turn * pitch], -15, 15).tolist()
    pose = HeadPose(
        x=0.05 * x, y=0.07 * y, roll=2 * roll, yaw=yaw, pitch=pitch, zoom=1 + 0.025 * zoom
    )
    first, later = np.clip(
        rng.normal(size=(2, 2)) * rng.choice([0.05, 0.45], p=[0.75, 0.25]), -1, 1
    )
    frames = (
        face.render(resting, gaze=tuple(first / 2)).frame,
        face.render(action_units, pose=pose, gaze=tuple(later)).frame,
    )
    origin, scale = complex(*face.pupils.mean(axis=0)), face.pupil_distance
    grid = Grid.spanning(-origin / scale, frames[0].shape[:2], 1 / scale)

    build = _other_build(grid, rng)
    shifts = build, build + unrest * _drift(grid, rng)
    shifted = [
        look_up(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), grid.to_cells(grid.points + shift))
        for frame, shift in zip(frames, shifts, strict=True)
    ]
    return record(shifted, grid, unrest, rng)


def resting_units(rng: np.random.Generator) -> dict[int, float]:
    return {unit: rng.uniform(0, most) for unit, most in _RESTING.items() if rng.uniform() < 0.1}


def record(
    frames: Sequence[np.ndarray], grid: Grid, unrest: float, rng: np.random.Generator
) -> np.ndarray:
    """Pass grey frames through some light, skin tone, backdrop, lens, sensor and codec."""
    light = rng.normal(0, 0.12) * grid.x + rng.normal(0, 0.08) * grid.y + rng.normal(0.05, 0.2)
    if rng.uniform() < _DIM_SHARE:
        light -= rng.uniform(0.3, 1.3)
    gamma, noise = rng.lognormal(0.1, 0.25), rng.uniform(0.5, 3.5)
    blur = rng.uniform(0.3, 1.0) if rng.uniform() < 0.7 else rng.uniform(1.0, 1.8)
    outside = _outside(grid, rng.uniform(1.0, 1.25))
    # Dark skin keeps its highlights, and the white of the eyes and teeth.
    darkening = rng.uniform(0.2, 0.6) * (rng.uniform() < _DARKENED_SHARE) * (1 - outside)
    backdrop, backdrop_grey = outside * (rng.uniform() < 0.4), rng.uniform(0, 0.5)
    recorded = []
    for frame in frames:
        grey = frame.astype(np.float32) / 160
        skin = np.median(grey[outside == 0])
        grey *= 1 - darkening * (1 - 0.7 * ramp(grey / skin, 1.1, 1.6))
        grey += (backdrop_grey - grey) * backdrop
        change = rng.normal(0, 0.03) + 0.014 * grid.noise(rng, 0.6) + 0.008 * grid.noise(rng, 0.12)
        grey = cv2.GaussianBlur(160 * grey**gamma * np.exp(light + unrest * change), (0, 0), blur)
        recorded.append(to_bytes(grey + noise * rng.standard_normal(grid.shape, np.float32)))
    is_video = rng.uniform() < _VIDEO_SHARE
    return np.stack(_compressed(recorded, int(rng.integers(18, 32))) if is_video else recorded)


def _compressed(frames: list[np.ndarray], quality: int) -> list[np.ndarray]:
    """The frames after H.264 at a constant rate factor."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.height, encoder.width = frames[0].shape
    encoder.pix_fmt = "yuv420p"
    encoder.options = {"crf": str(quality), "preset": "veryfast", "threads": "1"}
    pictures = [av.VideoFrame.from_ndarray(frame, "gray") for frame in frames]
    packets = [packet for picture in (*pictures, None) for packet in encoder.encode(picture)]
    decoded = (picture for packet in (*packets, None) for picture in decoder.decode(packet))
    return [picture.to_ndarray(format="gray") for picture in decoded]


def _outside(grid: Grid, half_width: float) -> np.ndarray:
    return ramp(np.hypot(grid.x, (grid.y - 0.5) / 1.55), half_width, half_width + 0.12)


def _wobble(grid: Grid, grain: float, rng: np.random.Generator) -> np.ndarray:
    return grid.noise(rng, grain) + 1j * grid.noise(rng, grain)


def _other_build(grid: Grid, rng: np.random.Generator) -> np.ndarray:
    """A warp of both frames alike, which makes many people out of one."""
    wider, longer, lower_brows = rng.normal(0, (0.03, 0.05, 0.025)).tolist()
    brows = lower_brows * bell((grid.y + 0.4) / 0.2)
    return wider * grid.x + 1j * (longer * grid.y + brows) + 0.015 * _wobble(grid, 0.8, rng)


def _drift(grid: Grid, rng: np.random.Generator) -> np.ndarray:
    """Movement that means nothing: of the skin, the gaze, and what lies around the head."""
    gaze, around = (complex(*rng.normal(0, spread, 2)) for spread in (0.015, 0.06))
    irises = grid.paired_blobs((0.5, 0.08, 0.05, 1))
    skin = 0.008 * _wobble(grid, 0.7, rng) + 0.003 * _wobble(grid, 0.2, rng)
    return skin + gaze * irises + around * _outside(grid, 1.1)
