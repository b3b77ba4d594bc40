"""Reading one photograph, pair or clip: which frame is at rest, and which shows the expression."""

import math
from typing import NamedTuple

import numpy as np

from skfer._labels import NEUTRAL
from skfer.exceptions import NoFaceError
from skfer.faces import (
    MeshDetector,
    MeshFollower,
    OpenClip,
    Sighting,
    degrees_between,
    mirrored_alike,
)
from skfer.models.starter._features import SIZE, Baseline, Change
from skfer.models.starter._judge import CLASSES, Judge, Look, allowing_for_speech
from skfer.models.starter._resting import NOT_AT_REST, resting_looks, typical_first
from skfer.models.starter._speech import SpeechSpotter

_PHOTOGRAPH_ALLOWANCE = 1 / 3  # A photograph that is given by itself often does show something.
_BACKWARD_RARER = 1.0  # The log of how much more often a pair is in the right order.
_DEGREES_A_DOUBT = 40  # A turn that moves restfulness by about 1. Set on all the London people.
_LATER_PROBES = 9  # Frames of a clip whose look is judged, beside its first and its apex.
_USUAL_RATE = 25  # Frames a second, for the rhythm of speech.


class Reading(NamedTuple):
    """What one sample shows."""

    classes: np.ndarray  # Log-probabilities.
    look: Look
    crops: np.ndarray  # The resting face and the expression, or the expression's still alone.
    change: Change | None = None
    movement: float = math.nan

    @property
    def neutrality(self) -> float:
        return self.classes[CLASSES.index(NEUTRAL)]


class _Probe(NamedTuple):
    sighting: Sighting
    look: Look


class SampleReader:
    def __init__(self, opened: OpenClip, judge: Judge) -> None:
        self._opened, self._judge = opened, judge
        self._speech, self._movements = SpeechSpotter(), {opened.start.number: 0.0}
        first = self._probe(opened.start)
        if first is None or not isinstance(opened.follower, MeshFollower):
            raise NoFaceError(
                "The mesh does not fit the face. Check the landmarks, keep the cropper's detector "
                "'mesh' with align=True, or leave the sample out."
            )
        self._first, self._follower = first, opened.follower

    def read(self, length: int | None) -> Reading:
        if length == 1:
            return self._alone(self._first, _PHOTOGRAPH_ALLOWANCE)
        return self._read_pair() if length == 2 else self._read_clip()

    def _read_pair(self) -> Reading:
        first, (sighting,) = self._first, self._opened.sightings()
        self._movements[sighting.number] = self._follower.latest.intensity
        if (second := self._probe(sighting)) is None:
            raise NoFaceError("The mesh does not fit the face in frame 1. Leave the sample out.")
        if max(first.look.restfulness, second.look.restfulness) < NOT_AT_REST:
            return self._alone(second)
        forward = self._between(first, second) if first.look.restfulness >= NOT_AT_REST else None
        # Looks from different sides compare less well.
        doubt = (
            _BACKWARD_RARER + degrees_between(first.look.face, second.look.face) / _DEGREES_A_DOUBT
        )
        if forward and second.look.restfulness < first.look.restfulness + doubt:
            return forward
        backward = self._between(second, first)
        if forward and forward.neutrality < backward.neutrality + _BACKWARD_RARER:
            return forward
        return backward

    def _read_clip(self) -> Reading:
        def watch(number: int) -> None:
            self._movements[number] = self._follower.latest.intensity
            self._speech.add(number / _USUAL_RATE, self._follower.latest)

        first, apex = self._first, self._opened.survey(watch).key_frames(2, by_motion=False)[1]
        later = self._opened.again([apex, *self._opened.spread(_LATER_PROBES)])
        probes = [first, *filter(None, map(self._probe, later))]
        boldest = min(probes, key=lambda probe: probe.look.restfulness)
        if (rest := self._resting(probes)) is None:
            return self._alone(boldest)
        peaks = [one for one in probes if one.sighting.number == apex and rest is first]
        peaks += [] if peaks and peaks[0] is boldest else [boldest]
        return min((self._between(rest, peak) for peak in peaks), key=lambda one: one.neutrality)

    def _resting(self, probes: list[_Probe]) -> _Probe | None:
        """The first frame, unless the face looks more at rest later or it is in mid-speech."""
        is_speaker = any(map(self._is_talking, probes))
        resting = [probes[at] for at in resting_looks([one.look for one in probes], is_speaker)]
        if not resting:
            return None
        if resting[0] is self._first and not is_speaker:
            return self._first
        return resting[typical_first([probe.look for probe in resting])[0]]

    def _between(self, rest: _Probe, peak: _Probe) -> Reading:
        (_, before, start), (number, after, place) = rest.sighting, peak.sighting
        movement = self._movements.get(number, math.nan)
        if rest is not self._first:
            follower = MeshFollower(before, rest.look.face, MeshDetector().candidates)
            follower.pose, start = peak.look.face.pose, follower.first_place
            if (found := follower.follow(after)) is None:
                return self._alone(peak)
            place, movement = found, follower.latest.intensity
        crops = start.crop(before, SIZE), place.crop(after, SIZE)
        pair = mirrored_alike(crops, (start.mirroring, place.mirroring))
        change = Baseline(pair[0]).change_to(pair[1])
        classes = self._judge.together(peak.look, change)
        classes = allowing_for_speech(classes, peak.look) if self._is_talking(peak) else classes
        return Reading(classes, peak.look, pair, change, movement)

    def _alone(self, probe: _Probe, allowance: float = 1.0) -> Reading:
        classes = self._judge.alone(probe.look, allowance)
        classes = allowing_for_speech(classes, probe.look) if self._is_talking(probe) else classes
        return Reading(classes, probe.look, probe.look.crop[None])

    def _probe(self, sighting: Sighting) -> _Probe | None:
        face = self._opened.follower.mesh(sighting.pyramid, sighting.place)
        return _Probe(sighting, self._judge.look(sighting.pyramid, face)) if face else None

    def _is_talking(self, probe: _Probe) -> bool:
        return self._speech.is_speaker(probe.sighting.number / _USUAL_RATE)
