"""The pairs of frames that the starter model and the action units learn from (see NOTICE)."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd

from skfer._labels import BASIC_EXPRESSIONS, NEUTRAL
from skfer.datasets.synthetic import (
    draw_face,
    sample_action_units,
    sample_mixed_action_units,
    sample_posed_action_units,
    sample_speech_action_units,
    wrap_photograph,
)
from skfer.datasets.synthetic._canvas import Grid
from skfer.datasets.synthetic._studio import photograph_pair, record, resting_units
from skfer.faces import find_faces
from skfer.io import read_frame
from skfer.models.starter._judge import UNITS

# A third of the London people, from the darkest to the lightest, who are kept for testing.
HELD_OUT = {
    *(5, 6, 10, 20, 25, 29, 30, 31, 43, 45, 61, 63, 68, 81, 82, 86, 87),
    *(90, 96, 97, 99, 100, 101, 103, 104, 105, 108, 113, 120, 122, 126, 130, 139, 144),
}
FRAME_SIZE, PUPIL_DISTANCE = (272, 224), 62
PUPILS_AND_MOUTH = [0, 1, 96]
DRAWN_SHARE, TEXTBOOK_SHARE = 0.08, 0.12


class Sample(NamedTuple):
    kind: str
    label: str  # Empty for units that make no one expression.
    frames: np.ndarray
    units: np.ndarray  # In the first frame and the second; NaN where they are not known.


class Person:
    """One London subject's photographs, framed alike, and a neutral one that can be moved."""

    def __init__(self, folder, subject, points, turned, mirror):
        self.subject, flip = subject, np.s_[:, ::mirror]
        scale = PUPIL_DISTANCE / np.linalg.norm(points[1] - points[0])

        def framed(path, middle=None):
            photograph = read_frame(folder / path, color=True)
            if middle is None:
                middle = find_faces(photograph)[0].landmarks[168, :2]
            shift = np.multiply(FRAME_SIZE[::-1], (0.5, 0.42)) - scale * middle
            blurred = cv2.GaussianBlur(photograph, (0, 0), 0.3 / scale)
            matrix = np.c_[scale * np.eye(2), shift]
            return cv2.warpAffine(blurred, matrix, FRAME_SIZE[::-1])[flip].copy(), shift

        name = f"{subject:03d}.jpg"
        neutral, shift = framed(f"neutral/{name}", points[:2].mean(axis=0))
        moved = scale * points + shift
        moved[:, 0] = moved[:, 0] if mirror > 0 else FRAME_SIZE[1] - 1 - moved[:, 0]
        self.face = wrap_photograph(
            neutral, moved[:2][::mirror], mouth=moved[2], random_state=subject
        )
        others = [framed(path)[0] for path in (f"smiling/{name}", turned.neutral, turned.apex)]
        self.neutral, self.smiling, self.turned_neutral, self.turned_smiling = (
            read_frame(photograph) for photograph in (neutral, *others)
        )


def london_people(folder, held_out=False):
    """Each training subject, or each held-out one, and their mirror image."""
    landmarks = pd.read_csv(folder / "neutral_landmarks.csv").set_index(["subject", "point"])
    return [
        Person(folder, row.subject, points, row, mirror)
        for row in pd.read_csv(folder / "pairs_turned.csv").itertuples()
        if (row.subject in HELD_OUT) == held_out
        for points in [landmarks.loc[row.subject].loc[PUPILS_AND_MOUTH, ["x", "y"]].to_numpy()]
        for mirror in (1, -1)
    ]


def generated_samples(person, rng):
    """One take: the six expressions, movements that are none, and units for their own sake."""
    is_drawn = rng.uniform() < DRAWN_SHARE
    face = (draw_face(FRAME_SIZE, random_state=rng) if is_drawn else person.face).improvise(rng)

    sample = partial(_sample, face, rng)

    def speech():
        return sample_speech_action_units(random_state=rng)

    for label in BASIC_EXPRESSIONS:
        yield sample("expression", label, _expression(label, rng))
    yield sample("still", NEUTRAL, resting_units(rng), turn=rng.choice([1, 2.5]))
    yield sample("speech", NEUTRAL, speech(), speech() if rng.uniform() < 0.2 else None)
    if rng.uniform() < 0.5:
        yield sample("blink", NEUTRAL, {43: min(rng.uniform(0.3, 1.2), 1)})
    yield sample("mixed", "", sample_mixed_action_units(random_state=rng))
    yield sample("mixed", "", sample_mixed_action_units(random_state=rng))
    yield sample("single", "", single_unit(int(rng.choice(UNITS)), rng))


def plain_samples(person, rng):
    """Textbook expressions without an actor's manner, many of them weak."""
    face = draw_face(FRAME_SIZE, random_state=rng) if rng.uniform() < 0.4 else person.face
    for label in BASIC_EXPRESSIONS:
        units = sample_action_units(label, strength=rng.uniform(0.45, 1.1), random_state=rng)
        yield _sample(face, rng, "plain", label, units, turn=0.5)
    yield _sample(face, rng, "still", NEUTRAL, resting_units(rng))


def _sample(face, rng, kind, label, units, resting=None, turn=1.0):
    resting = resting_units(rng) if resting is None else resting
    levels = [[np.mean(frame.get(unit, 0)) for unit in UNITS] for frame in (resting, units)]
    return Sample(kind, label, photograph_pair(face, units, rng, resting, turn), np.array(levels))


def single_unit(unit, rng):
    level = rng.uniform(0.5, 1 if unit == 43 else 1.2)
    return {unit: level} | ({25: min(level, 1)} if unit in (26, 27) else {})  # The lips part.


def _expression(label, rng):
    if rng.uniform() > TEXTBOOK_SHARE:
        return sample_posed_action_units(label, random_state=rng)
    return sample_action_units(label, strength=rng.uniform(0.5, 1.3), random_state=rng)


def real_samples(person, stranger, rng):
    """Pairs of real photographs, each recorded anew."""
    origin = complex(*np.multiply(FRAME_SIZE[::-1], (0.5, 0.42)))
    grid = Grid.spanning(-origin / PUPIL_DISTANCE, FRAME_SIZE, 1 / PUPIL_DISTANCE)
    for kind, label, *frames in [
        ("smile", "happiness", person.neutral, person.smiling),
        ("turned smile", "happiness", person.turned_neutral, person.turned_smiling),
        ("turn", NEUTRAL, person.neutral, person.turned_neutral),
        ("stranger", NEUTRAL, stranger.neutral, person.neutral),
    ]:
        yield Sample(kind, label, record(frames, grid, 1, rng), np.full((2, len(UNITS)), np.nan))
