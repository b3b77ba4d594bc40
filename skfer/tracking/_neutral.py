"""Deciding which of a person's looks is their neutral one."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from skfer.faces._align import mean_face, normalize_contrast
from skfer.faces._regions import FACE, SIZE, correlation
from skfer.tracking._head_shape import TURN
from skfer.tracking._motion import EYES, Motion, MotionMeter
from skfer.tracking._snapshot import Snapshot

OK, TURNED, OBSCURED = "ok", "turned", "obscured"
_MOST_TURN = 22.0
_LEAST_SAME = 0.55
_LEAST_MATCHES = 0.76, 0.76, 0.7

_MOST_CANDIDATES = 48
_SAMPLING_PAUSES = 0.25, 1.5  # Seconds between candidates: at first, and in the long run.
_REVIEW_EVERY = 3  # Candidates.
_SMILE_WIDTHS = 0.015, 0.04  # By how much a mouth that may be smiling, or surely is, is wider.
_ALIKE_WITHIN = 0.001, 0.004  # Face widths, for a clean video and for a noisy one.
# In likeness to the mean face.
_DOUBLED_TIME_WORTH = 0.045
_INCUMBENT_BONUS = 0.03
_RADIAN_COST = 0.25  # Of a turn away from the usual pose.
_SMILE_COST = 0.1  # Of the expression that people hold longest.
_LID_COST = 3  # Of a face width of blinking.


class Comparison(NamedTuple):
    """A face, moved to undo its head's motion, beside a neutral one."""

    status: str
    face: Snapshot
    motion: Motion | None


class Reference:
    """A neutral face."""

    def __init__(self, face: Snapshot) -> None:
        self.face = face
        self.meter = MotionMeter(face.crop(SIZE))

    def compare(self, face: Snapshot, sameness: float | None = None) -> Comparison:
        """Measure a face. Give its `sameness` if its pose was fitted to this reference already."""
        if sameness is None:
            face, sameness = self.face.find_in(face)
        if sameness < _LEAST_SAME:
            return Comparison(TURNED, face, None)
        motion = self.meter.measure(face.crop(SIZE))
        if motion.turn > _MOST_TURN:
            return Comparison(TURNED, face, None)
        if any(map(float.__lt__, motion.matches, _LEAST_MATCHES)):
            return Comparison(OBSCURED, face, None)
        return Comparison(OK, face, motion)


@dataclass(eq=False)
class _Candidate:
    face: Snapshot
    plainness: float
    motion: Motion | None = None


class NeutralEstimate:
    """The look that a face rests in, judged from a bounded sample of its last minute or so.

    Time alone would take a long smile for the resting look, so looks also score by their plainness.
    """

    def __init__(self, faces: list[Snapshot], *, fixed: bool = False) -> None:
        self.is_fixed = fixed
        self._candidates = sample = [_candidate(face) for face in faces]
        self._seconds_sampled, self._last_sampled, self._sampled = 0.0, -np.inf, 0
        self._adopt(max(sample, key=lambda one: one.plainness))
        if 2 * len(self._candidates) < len(sample):  # It was the odd one out: covered, perhaps.
            others = [one for one in sample if one not in self._candidates]
            self._candidates = sample
            self._adopt(max(others, key=lambda one: one.plainness))
        self._review(bonus=0)

    def looks(self) -> list[Snapshot]:
        """A few faces to recognise the person by."""
        others = self._candidates[:: -max(len(self._candidates) // 3, 1)][:3]
        return [self.reference.face, *(one.face for one in others if one is not self._chosen)]

    def observe(self, time: float, seen: Comparison) -> None:
        """Take note of a face that was compared with the present reference."""
        pause = min(max(self._seconds_sampled / 20, _SAMPLING_PAUSES[0]), _SAMPLING_PAUSES[1])
        if seen.status != OK or time - self._last_sampled < pause:
            return
        self._last_sampled, self._seconds_sampled = time, self._seconds_sampled + pause
        self._candidates.append(_candidate(seen.face, seen.motion))
        if len(self._candidates) > _MOST_CANDIDATES:
            del self._candidates[int(self._candidates[0] is self._chosen)]
        self._sampled += 1
        if self._sampled % _REVIEW_EVERY == 0:
            self._review(_INCUMBENT_BONUS)

    def shrink(self) -> None:
        """Keep less of someone who has left."""
        kept = self._candidates[:: len(self._candidates) // 12 + 1]
        self._candidates = kept if self._chosen in kept else [self._chosen, *kept]

    def _review(self, bonus: float) -> None:
        judged = [one for one in self._candidates if one.motion]
        motions = [one.motion for one in judged if one.motion]
        if len(judged) < 2:
            return
        shapes = self.reference.meter.learn_shape(motions)
        scores = _score(motions, shapes, np.array([one.plainness for one in judged]))
        scores += [bonus * (one is self._chosen) for one in judged]
        if (best := judged[scores.argmax()]) is not self._chosen and not self.is_fixed:
            self._adopt(best)

    def _adopt(self, chosen: _Candidate) -> None:
        self._chosen, self.reference = chosen, Reference(chosen.face)
        for candidate in self._candidates:
            candidate.motion = self.reference.compare(candidate.face).motion
        self._candidates = [one for one in self._candidates if one.motion or one is chosen]
        if motions := [one.motion for one in self._candidates if one.motion]:
            self.reference.meter.learn_shape(motions)


def _candidate(face: Snapshot, motion: Motion | None = None) -> _Candidate:
    """Expressions lead away from the mean face, and most add creases."""
    face = face.aligned()[0]
    crop = face.crop(SIZE)
    likeness = correlation(normalize_contrast(crop, SIZE)[FACE], _mean_face())
    tones = np.log(crop + np.float32(20))
    creases = cv2.GaussianBlur(tones, (0, 0), 0.7) - cv2.GaussianBlur(tones, (0, 0), 2.5)
    return _Candidate(face, likeness - 0.2 * np.log(np.abs(creases[FACE]).mean() + 1e-4), motion)


@cache
def _mean_face() -> np.ndarray:
    return mean_face()[FACE].astype(np.float32)


def _score(motions: list[Motion], shapes: np.ndarray, plainness: np.ndarray) -> np.ndarray:
    """How well each sample would serve as the neutral face."""
    distances = cdist(shapes, shapes)
    nearest = np.sort(distances, axis=1)[:, len(shapes) // 5]
    alike = np.exp(-((distances / np.clip(np.median(nearest), *_ALIKE_WITHIN)) ** 2))
    # The samples are in order. A look that is held counts for more than one that speech passes by.
    held = np.pad(np.diagonal(alike, 1), 1, mode="edge")
    time_spent = alike @ (0.1 + held[1:] * held[:-1])
    # Averaged over like looks, or the pick would be whichever twitch flatters the face most.
    plainness = alike @ plainness / alike.sum(axis=1)
    turns = np.array([motion.head[TURN] for motion in motions])
    lids = np.array([motion.regions[EYES] for motion in motions])
    off_centre = np.linalg.norm(turns - np.median(turns, axis=0), axis=1)
    blinking = np.maximum(lids - np.median(lids, axis=0), 0).mean(axis=1)
    # These two are mainly to choose among like looks, so each look's best case counts half.
    awkwardness = _RADIAN_COST * off_centre + _LID_COST * blinking
    awkwardness -= np.where(alike > 0.05, awkwardness, np.inf).min(axis=1) / 2
    widths = np.array([motion.width for motion in motions])
    smiling = np.interp(widths - np.percentile(widths, 15), _SMILE_WIDTHS, [0, _SMILE_COST])
    return plainness + _DOUBLED_TIME_WORTH * np.log2(time_spent) - awkwardness - smiling
