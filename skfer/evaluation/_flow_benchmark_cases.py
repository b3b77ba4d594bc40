"""The pairs of the face-flow benchmark: face crops with their true flow and facial regions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from skfer.datasets.synthetic import (
    Face,
    HeadPose,
    Rendering,
    add_noise,
    draw_face,
    frame_photograph,
    sample_action_units,
)
from skfer.faces import PUPIL_DISTANCE
from skfer.io import read_frame

# Boxes of |x| and y, in pupil distances from the point between the pupils. Earlier ones win.
_REGION_BOXES = {
    "brows": (0.95, -0.6, -0.17),
    "eyes": (0.85, -0.17, 0.2),
    "nose": (0.32, 0.2, 0.82),
    "mouth": (0.62, 0.82, 1.42),
    "chin": (0.55, 1.42, 1.75),
    "cheeks": (0.9, 0.2, 1.25),
}
REGIONS = tuple(_REGION_BOXES)
_LABELS = "happiness", "anger", "sadness", "disgust", "fear", "surprise"
_MICRO_PEAK = 0.8  # Pixels.
_CAMERA_NOISE = 1.0  # Grey levels, in every condition.

Spoil = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Case:
    """Two grey frames, the true flow, and for each pixel its place in `REGIONS`, or -1."""

    subject: int
    condition: str
    first: np.ndarray
    second: np.ndarray
    flow: np.ndarray
    regions: np.ndarray


def _relit(pair: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dim the second frame by a tenth, and by up to 15% more or less towards its sides."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in pair.shape[1:]), indexing="ij")
    angle = rng.uniform(0, 2 * np.pi)
    gain = 0.9 + 0.15 * (x * np.cos(angle) + y * np.sin(angle))
    return np.stack([pair[0], np.rint(pair[1] * gain).clip(0, 255).astype(np.uint8)])


def _grainy(pair: np.ndarray, rng: np.random.Generator, noise: float = 6.0) -> np.ndarray:
    return np.stack([read_frame(add_noise(read_frame(f, color=True), noise, rng)) for f in pair])


def _compressed(pair: np.ndarray, _rng: np.random.Generator) -> np.ndarray:
    files = (cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 30))[1] for frame in pair)
    return np.array([cv2.imdecode(file, cv2.IMREAD_GRAYSCALE) for file in files])


# Each condition's motion, and what is then done to the frames.
_CONDITIONS: dict[str, tuple[str, Spoil | None]] = {
    "micro": ("micro", None),
    "ordinary": ("ordinary", None),
    "large": ("large", None),
    "open mouth": ("open mouth", None),
    "light": ("ordinary", _relit),
    "noise": ("ordinary", _grainy),
    "compression": ("ordinary", _compressed),
}
CONDITIONS = tuple(_CONDITIONS)


def make_cases(
    subject: int, photograph: Any, size: int, conditions: Sequence[str], seed: int
) -> Iterator[Case]:
    """One person's pairs. A pair does not depend on which other people and conditions are run."""
    rng = np.random.default_rng([seed, subject])
    # At this size a whole head's pupils are as far apart as those of a `size` px crop.
    pupil_distance = size * PUPIL_DISTANCE
    frame_size = round(4.5 * pupil_distance), round(3.5 * pupil_distance)
    if photograph is None:
        face = draw_face(frame_size, random_state=rng)
    else:
        face = frame_photograph(photograph, subject, frame_size, rng)
    x, y, side = face.render().box
    left, top = (max(round(corner + (side - size) / 2), 0) for corner in (x, y))
    crop = np.s_[top : top + size, left : left + size]
    regions = _regions(face)[crop]

    moved: dict[str, Rendering] = {}
    for condition in conditions:
        motion, spoil = _CONDITIONS[condition]
        if motion not in moved:
            rng = np.random.default_rng([seed, subject, 1, CONDITIONS.index(motion)])
            moved[motion] = _move(face, motion, _LABELS[subject % len(_LABELS)], rng)
        rng = np.random.default_rng([seed, subject, 2, CONDITIONS.index(condition)])
        pair = np.stack([read_frame(frame[crop]) for frame in (face.image, moved[motion].frame)])
        pair = _grainy(pair, rng, _CAMERA_NOISE)
        first, second = spoil(pair, rng) if spoil else pair
        yield Case(subject, condition, first, second, moved[motion].displacement[crop], regions)


def _move(face: Face, motion: str, label: str, rng: np.random.Generator) -> Rendering:
    if motion == "open mouth":
        return face.render({25: 1.0, 26: 1.0, 27: rng.uniform(0.4, 0.8)})
    if motion == "micro":
        units = sample_action_units(label, strength=0.05, random_state=rng)
        peak = np.linalg.norm(face.render(units).displacement, axis=-1).max()
        share = min(_MICRO_PEAK / peak, 10)
        return face.render({unit: (a * share, b * share) for unit, (a, b) in units.items()})
    strength, shift, turn = (1.2, 0.15, 5.0) if motion == "large" else (0.6, 0.02, 1.0)
    units = sample_action_units(label, strength=strength, random_state=rng)
    x, y, roll, yaw, pitch = (rng.uniform(-1, 1, 5) * [shift, shift, turn, turn, turn]).tolist()
    return face.render(units, pose=HeadPose(x=x, y=y, roll=roll, yaw=yaw, pitch=pitch))


def _regions(face: Face) -> np.ndarray:
    rows, columns = np.ogrid[: face.image.shape[0], : face.image.shape[1]]
    middle_x, middle_y = face.pupils.mean(axis=0)
    x, y = np.abs(columns - middle_x) / face.pupil_distance, (rows - middle_y) / face.pupil_distance
    boxes = [(x < side) & (y >= top) & (y < bottom) for side, top, bottom in _REGION_BOXES.values()]
    return np.select(boxes, list(range(len(boxes))), -1)
