"""From one clip to its face crops."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from skfer.exceptions import InputError, NoFaceError
from skfer.faces._detectors import Detector, first_pose
from skfer.faces._geometry import Pyramid, box_pose
from skfer.faces._head import Head
from skfer.faces._key_frames import KeyFrameSpotter
from skfer.faces._landmarks import landmark_poses
from skfer.faces._regions import SIZE
from skfer.io import Clip
from skfer.io._landmarks import read_landmarks

# A frame's number, its pixels, and the pose of the face in it, or None where it was lost.
Sighting = tuple[int, Pyramid, np.ndarray | None]
Reader = tuple[int, Callable[[], np.ndarray]]
_BLACK = 2  # The mean grey level of a black frame, at most.
_FADE_PAUSE = 8  # Frames. A change of frame rate repeats fewer than this.


def crop_clip(
    clip: Clip,
    *,
    size: int,
    frames: str | int,
    by_motion: bool,
    detector: Detector | None,
    align: bool,
    stabilize: bool,
    landmark_box: bool,
) -> np.ndarray:
    """Return uint8 `(T, size, size)`, holding one full frame at a time besides the first."""
    first, readers = open_clip(clip, detector)
    pose, framing = locate(clip, first, detector, align, landmark_box)

    def cut(sighting: Sighting) -> np.ndarray:
        number, pyramid, found = sighting
        if found is None:
            raise _lost(f"frame {number}")
        return pyramid.crop(found if framing is None else found @ framing, size)

    if frames == "last" or (frames == "apex" and clip.length == 2):
        frames, readers = "all", iter(deque(readers, maxlen=1))
    later = ((number, Pyramid(read())) for number, read in readers)
    tracker = _Tracker(first, pose, detector)

    if frames == "all":
        sightings = tracker.follow(later) if stabilize else tracker.hold(later)
        return np.stack([cut((0, first, pose)), *map(cut, sightings)])

    poses = {}
    spotter = KeyFrameSpotter(first.crop(pose, SIZE))
    for number, pyramid, found in tracker.follow(later):
        if found is not None:
            poses[number] = found
            spotter.add(number, pyramid.crop(found, SIZE))
    if not poses:
        raise _lost("any later frame")
    numbers = spotter.key_frames(2 if frames == "apex" else int(frames), by_motion)
    wanted = sorted(set(numbers) - {0})
    again = zip(wanted, map(Pyramid, clip.frames(only=set(wanted))), strict=False)
    sightings = ((n, frame, poses[n]) for n, frame in again) if stabilize else tracker.hold(again)
    crops = {0: cut((0, first, pose))} | {seen[0]: cut(seen) for seen in sightings}
    return np.stack([crops[number] for number in numbers])


def open_clip(clip: Clip, detector: Detector | None) -> tuple[Pyramid, Iterator[Reader]]:
    """The first frame, and the numbered readers of the others.

    A video that opens on black starts where it has finished fading in.
    """
    readers: Iterator[Reader] = enumerate(clip.readers())
    first = next(readers)[1]()
    may_skip = clip.length is None and detector is not None and clip.landmarks is None
    if may_skip and first.mean() < _BLACK:
        readers = islice(enumerate(clip.readers()), _end_of_fade(clip), None)
        first = next(readers)[1]()
    return Pyramid(first), readers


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


def locate(
    clip: Clip, first: Pyramid, detector: Detector | None, align: bool, landmark_box: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The pose to follow and, if another part is to be cropped, that part's place within it."""
    if clip.landmarks is not None and detector is not None:
        pose, box = landmark_poses(read_landmarks(clip.landmarks), first.shape)
        return pose, np.linalg.solve(pose, box) if landmark_box else None
    if landmark_box:
        raise InputError(
            "detector='landmarks' needs each clip's landmarks. Load the dataset with "
            "landmarks=True, or wrap the clip in skfer.io.WithLandmarks."
        )
    found = first_pose(detector, first, align)
    if found is None:
        raise NoFaceError(
            "No face was found in the first frame. Trim the clip to start on a frontal face, or "
            "leave it out (skfer.datasets.drop_faceless, or --skip-no-face); for frames that are "
            "cropped already, train with detector=None."
        )
    return found, None


def normalize_grey(faces: np.ndarray) -> np.ndarray:
    """Map a clip's grey levels alike, so that its first face has mean 128 and deviation 40."""
    levels = (np.arange(256) - faces[0].mean()) * 40 / max(faces[0].std(), 1) + 128
    return np.rint(levels.clip(0, 255)).astype(np.uint8)[faces]


class _Tracker:
    def __init__(self, first: Pyramid, pose: np.ndarray, detector: Detector | None) -> None:
        self._first, self._pose, self._detector = first, pose, detector

    def follow(self, frames: Iterable[tuple[int, Pyramid]]) -> Iterator[Sighting]:
        """Move the box with the head."""
        head = Head(self._first, self._pose, self._detector)
        guess, shape = self._pose, self._first.shape
        for number, pyramid in frames:
            if pyramid.shape != shape:
                guess, shape = self._rescaled(guess, shape, pyramid), pyramid.shape
            found = head.follow(pyramid, guess)
            guess = guess if found is None else found
            yield number, pyramid, found

    def hold(self, frames: Iterable[tuple[int, Pyramid]]) -> Iterator[Sighting]:
        """Keep the first frame's box."""
        shape = self._first.shape
        for number, pyramid in frames:
            if pyramid.shape != shape and self._detector is not None:
                raise InputError(
                    f"Frame {number} has shape {pyramid.shape} and the first {shape}, so one "
                    "box cannot serve both. Resize them alike, or use stabilize=True."
                )
            yield number, pyramid, self._rescaled(self._pose, shape, pyramid)

    def _rescaled(self, pose: np.ndarray, shape: tuple[int, ...], pyramid: Pyramid) -> np.ndarray:
        height, width = pyramid.shape
        if self._detector is None:
            return box_pose(0, 0, width, height)
        scale = min(height / shape[0], width / shape[1])
        return np.diag([scale, scale, 1]) @ pose


def _lost(where: str) -> NoFaceError:
    return NoFaceError(
        f"The first frame's face was not found in {where}. Check that the frames show one person "
        "from the front, trim the clip, or leave the sample out."
    )
