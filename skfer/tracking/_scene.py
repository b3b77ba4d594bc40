"""All the faces in view: following the known ones, and looking out for new ones."""

import math
from itertools import combinations

import cv2
import numpy as np

from skfer.faces._detectors import BoxDetector, Detector
from skfer.faces._geometry import Pyramid, center_of, overlap, side_of, square_pose
from skfer.faces._viola_jones import cascade_faces
from skfer.tracking._snapshot import Snapshot
from skfer.tracking._track import Track

_SMALLEST_FACE = 36  # Pixels. Below this, an expression is lost in the noise.
# Shares of the frame's shorter side. Most of a search's time goes on its smallest windows.
_LARGE_SHARE, _SMALL_SHARE = 1 / 6, 1 / 20
# Seconds between searches for large faces, and for all.
_PAUSES_AT_REST = 1.5, 6.0
_PAUSES_AFTER_CHANGE = 0.3, 2.0
_PAUSES_WHILE_MISSING = 0.1, 1.0
_MISSED_FOR = 2.0  # Seconds after a loss during which the search stays keen.
_COLLISION = 0.55  # Face widths. Any closer, and one face hides the other.
_CROWDED = 0.85  # Any closer, and a new face is too hidden to start from.
# Likenesses to the mean face. Collars and folds of cloth reach 0.6.
_LEAST_AT_A_NECK, _SURELY_A_FACE = 0.65, 0.75


class Scene:
    """Turns frames into the tracks that are seen in each."""

    def __init__(self, detector: Detector | None, size: int) -> None:
        self._detector, self._size = detector, size
        self._tracks: list[Track] = []
        self._searched, self._pauses = [-math.inf, -math.inf], list(_PAUSES_AT_REST)
        self._backdrop, self._compared = np.empty(0), -math.inf
        self._last_loss, self._lost_side, self._expected = -math.inf, math.inf, 0

    def advance(self, frame: np.ndarray, time: float) -> list[Track]:
        pyramid, before = Pyramid(frame), self._tracks
        self._tracks = [track for track in before if track.follow(pyramid, time)]
        self._drop_hidden()
        if lost := [track for track in before if track not in self._tracks]:
            self._expected = max(len(before), self._expected if self._is_missing(time) else 0)
            self._last_loss, self._searched[0] = time, -math.inf
            self._lost_side = min(side_of(track.face.pose) for track in lost)
        for pose in self._search(pyramid, time):
            self._admit(Snapshot(pyramid, pose), time, [one for one in lost if one.has_strayed])
        for track in before:
            track.is_over = track not in self._tracks
        return list(self._tracks)

    def close(self) -> None:
        for track in self._tracks:
            track.is_over = True

    def _drop_hidden(self) -> None:
        for pair in combinations(list(self._tracks), 2):
            if pair[0].distance_to(pair[1].face.pose) < _COLLISION:
                hidden = min(pair, key=lambda track: track.sameness)
                self._tracks = [track for track in self._tracks if track is not hidden]

    def _search(self, pyramid: Pyramid, time: float) -> list[np.ndarray]:
        just_lost = self._is_missing(time)
        if just_lost or not self._tracks:
            self._hasten(_PAUSES_WHILE_MISSING)
        elif any(track.is_stale for track in self._tracks) or self._has_changed(pyramid, time):
            self._hasten(_PAUSES_AFTER_CHANGE)
        large, small = (
            time - then >= pause - 1e-3
            for then, pause in zip(self._searched, self._pauses, strict=True)
        )
        if not (large or small):
            return []
        self._searched = [time, time if small else self._searched[1]]
        self._pauses = [_PAUSES_AT_REST[0], _PAUSES_AT_REST[1] if small else self._pauses[1]]
        self._backdrop = self._thumbnail(pyramid)
        if isinstance(self._detector, BoxDetector):
            return self._detector.candidates(pyramid, np.eye(3))
        least = min(pyramid.shape) * (_SMALL_SHARE if small else _LARGE_SHARE)
        least = max(min(least, 0.8 * self._lost_side) if just_lost else least, _SMALLEST_FACE)
        known = [track.face.pose for track in self._tracks if not track.is_stale]
        faces = cascade_faces(pyramid, smallest=least, known=known)
        if small and not faces and not self._tracks and self._detector is not None:
            # With nobody else to attend to, there is time to look into the shadows.
            found = self._detector.begin(pyramid, quick=True)
            faces = [] if found is None else [found.pose]
        return faces

    def _is_missing(self, time: float) -> bool:
        """Whether someone was lost a moment ago, and has not been found again."""
        return time - self._last_loss < _MISSED_FOR and len(self._tracks) < self._expected

    def _hasten(self, pauses: tuple[float, float]) -> None:
        """A reason to search holds until the search is made, even if the scene settles first."""
        self._pauses = list(map(min, self._pauses, pauses))

    def _has_changed(self, pyramid: Pyramid, time: float) -> bool:
        """Whether anything but the known people has moved since the last search."""
        if time - max(self._compared, self._searched[0]) < _PAUSES_AFTER_CHANGE[0]:
            return False
        self._compared, now = time, self._thumbnail(pyramid)
        if now.shape != self._backdrop.shape:
            return True
        return bool(np.count_nonzero(np.abs(now - self._backdrop) > 20) > 0.004 * now.size)

    def _thumbnail(self, pyramid: Pyramid) -> np.ndarray:
        """A small copy of the frame, with NaN over the known heads and the shoulders below them."""
        image, shrink = pyramid.nearest_level(min(pyramid.shape) / 48)
        thumbnail = image.astype(np.float32)
        for track in self._tracks:
            (x, y), side = center_of(track.face.pose), side_of(track.face.pose)
            for reach, top in ((0.75, y - side), (1.4, y + 0.6 * side)):
                edges = np.maximum([top, x - reach * side, x + reach * side], 0) / shrink
                row, left, right = edges.astype(int)
                thumbnail[row:, left : right + 1] = np.nan
        return thumbnail

    def _admit(self, face: Snapshot, time: float, strayed: list[Track]) -> None:
        near = [
            track for track in self._tracks + strayed if track.distance_to(face.pose) < _CROWDED
        ]
        if (
            any(not (track.is_stale or track.has_strayed) for track in near)
            or side_of(face.pose) < _SMALLEST_FACE
        ):
            return
        if not isinstance(self._detector, BoxDetector) and not self._is_convincing(face):
            return
        self._tracks = [track for track in self._tracks if track not in near]
        self._tracks.append(Track(face, self._size, time, near[0] if len(near) == 1 else None))

    def _is_convincing(self, face: Snapshot) -> bool:
        """A second opinion. Over thousands of searches, some pattern would pass one."""
        likeness = face.aligned()[1]
        if likeness < _LEAST_AT_A_NECK and any(_is_at_neck(face, one.face) for one in self._tracks):
            return False
        return likeness > _SURELY_A_FACE or _is_face_in_mirror(face)


def _is_at_neck(face: Snapshot, other: Snapshot) -> bool:
    across, down, _ = np.linalg.solve(other.pose, (*center_of(face.pose), 1))
    return 0 < across < 1 and 1.1 < down < 1.7


def _is_face_in_mirror(face: Snapshot) -> bool:
    mirrored = cv2.flip(face.pyramid.crop(face.pose @ square_pose(0.5, 0.5, 1.5), 96), 1)
    found = cascade_faces(Pyramid(mirrored), smallest=45)
    return any(overlap(pose, square_pose(47.5, 47.5, 64)) for pose in found)
