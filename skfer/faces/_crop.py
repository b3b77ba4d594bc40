"""From one clip to its face crops."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from skfer.exceptions import NoFaceError
from skfer.faces._detectors import Detector
from skfer.faces._followers import Follower, Place
from skfer.faces._geometry import Pyramid
from skfer.faces._key_frames import KeyFrameSpotter
from skfer.faces._shelf import Shelf
from skfer.faces._unwrap import mirrored_alike
from skfer.io import Clip, read_landmarks

Reader = tuple[int, Callable[[], np.ndarray]]
_BLACK = 2  # The mean grey level of a black frame, at most.
_FADE_PAUSE = 8  # Frames. A change of frame rate repeats fewer than this.
_THOROUGH_EVERY = 30  # Frames, while no face has been found.


class Sighting(NamedTuple):
    number: int
    pyramid: Pyramid
    place: Place


class OpenClip:
    """A clip at its first frame with a face.

    Attributes
    ----------
    start : Sighting
    follower : Follower
    """

    def __init__(self, clip: Clip, detector: Detector, rank: int = 0) -> None:
        self._clip, self._detector, self._rank = clip, detector, rank
        self._shelf = Shelf()
        self._places: dict[int, Place] = {}
        self._open()
        if clip.length == 2:
            self.follower.expect_one_frame()

    def crops(self, size: int, frames: str | int, by_motion: bool, stabilize: bool) -> np.ndarray:
        """Return uint8 `(T, size, size)`, for the parameters of `FaceCropper`."""
        if frames == "still":
            _, pyramid, place = self.start if self._clip.length == 1 else self._peak(stabilize)
            return self.follower.still(pyramid, place, size)[None]
        later: Iterable[Sighting]
        if frames == "all":
            later = self._later(self._readers, stabilize)
        elif frames in ("last", "apex"):
            later = [self._last(stabilize) if frames == "last" else self._peak(stabilize)]
        else:
            later = self._key_frames(int(frames), by_motion, stabilize)
        cut = [(place.crop(pyramid, size), place.mirroring) for _, pyramid, place in later]
        first = self.start.place.crop(self.start.pyramid, size), self.start.place.mirroring
        return mirrored_alike(*zip(first, *cut, strict=True))

    def sightings(self) -> Iterator[Sighting]:
        """Follow the face through the later frames, and pass over those in which it is lost."""
        return self._later(self._readers, stabilize=True)

    def survey(self, watch: Callable[[int], None] | None = None) -> KeyFrameSpotter:
        """Follow the face to the end, and call `watch` with each frame's number on the way."""
        spotter = KeyFrameSpotter(self.start.number, self.follower.first_crop)
        for number, pyramid, place in self.sightings():
            self._places[number], motion = place, self.follower.motion(pyramid)
            spotter.add(number, motion)
            self._shelf.add(number, pyramid.frame, motion.strength)
            if watch:
                watch(number)
        return spotter

    def spread(self, count: int) -> list[int]:
        """The numbers of `count` surveyed frames at about even steps, up to the last."""
        numbers = self._shelf.evenly_spaced()
        numbers = numbers if len(numbers) > count else list(self._places)
        return [numbers[round(at)] for at in np.linspace(0, len(numbers) - 1, count + 1)[1:]]

    def again(self, numbers: Iterable[int]) -> Iterator[Sighting]:
        """Some of the surveyed frames, in order."""
        wanted, kept = set(numbers), self._shelf.frames()
        read = self._clip.frames(only=wanted - kept.keys())
        for number in sorted(wanted):
            frame = kept[number] if number in kept else next(read)
            yield Sighting(number, Pyramid(frame), self._places[number])

    def count_faces(self) -> int:
        """The number of faces in the frame that it starts at."""
        return max(self._detector.count(self.start.pyramid, self.start.place.pose), self._rank + 1)

    def _open(self) -> None:
        clip = self._clip
        self._readers: Iterator[Reader] = enumerate(clip.readers())
        for number, frame in self._openings():
            pyramid = Pyramid(frame)
            follower: Follower | None
            if clip.landmarks is not None:
                follower = self._detector.begin_at(pyramid, read_landmarks(clip.landmarks))
            else:
                follower = self._detector.begin(pyramid, self._rank, number % _THOROUGH_EVERY > 0)
            if follower:
                self.follower = follower
                self.start = Sighting(number, pyramid, follower.first_place)
                return
        face = f"No face number {self._rank}" if self._rank else "No face"
        where = {1: "the picture", 2: "the first frame"}.get(clip.length or 0, "any frame")
        raise NoFaceError(
            f"{face} was found in {where}. Give one with a clear face, or leave the sample out "
            "(--skip-no-face, or skfer.datasets.drop_faceless). A model for frames that are "
            "cropped already is trained with detector=None."
        )

    def _openings(self) -> Iterator[tuple[int, np.ndarray]]:
        """The frames that the clip may start at. One that opens on black has to fade in first."""
        clip, first = self._clip, next(self._readers)[1]()
        may_skip = clip.length is None and clip.landmarks is None and self._detector.can_miss
        if may_skip and first.mean() < _BLACK:
            self._readers = islice(enumerate(clip.readers()), _end_of_fade(clip), None)
        else:
            yield 0, first
        if clip.length != 2:
            yield from ((number, read()) for number, read in self._readers)

    def _later(self, readers: Iterable[Reader], stabilize: bool) -> Iterator[Sighting]:
        follower, is_found = self.follower, False
        for number, read in readers:
            pyramid = Pyramid(read())
            place = follower.follow(pyramid) if stabilize else follower.held(number, pyramid)
            if place is not None:
                is_found = True
                yield Sighting(number, pyramid, place)
        if not is_found:
            where = "frame 1" if self._clip.length == 2 else "any later frame"
            raise NoFaceError(
                f"The face of frame {self.start.number} was not found in {where}. Check that the "
                "frames show one person, or leave the sample out."
            )

    def _last(self, stabilize: bool) -> Sighting:
        try:
            return next(self._later(deque(self._readers, maxlen=1), stabilize))
        except NoFaceError:
            if self._clip.length == 2:
                raise
        self._open()
        return deque(self.sightings(), maxlen=1)[0]

    def _peak(self, stabilize: bool) -> Sighting:
        if self._clip.length == 2:
            return self._last(stabilize)
        return next(self._key_frames(2, False, stabilize))

    def _key_frames(self, count: int, by_motion: bool, stabilize: bool) -> Iterator[Sighting]:
        """All but the first of `count` frames up to the apex."""
        numbers = self.survey().key_frames(count, by_motion)[1:]
        yield from [self.start] * numbers.count(self.start.number)
        for number, pyramid, followed in self.again(set(numbers) - {self.start.number}):
            place = followed if stabilize else self.follower.held(number, pyramid)
            yield from [Sighting(number, pyramid, place)] * numbers.count(number)


def _end_of_fade(clip: Clip) -> int:
    """The first frame that is about as bright as the video becomes."""
    levels: list[float] = []
    for frame in clip.frames():
        levels.append(frame.mean())
        earlier = levels[-_FADE_PAUSE] if len(levels) >= _FADE_PAUSE else 0
        if earlier >= _BLACK and levels[-1] < 1.02 * earlier:
            break
    bright = 0.96 * max(levels)
    lit = next(number for number, level in enumerate(levels) if level >= bright)
    return min(lit, len(levels) - 2) if levels[lit] >= _BLACK else 0
