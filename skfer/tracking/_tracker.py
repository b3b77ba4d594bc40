"""Frames in, rows out: the order in which following, recognising and reading happen."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from skfer.tracking._model import FaceClassifier
from skfer.tracking._motion import REGIONS
from skfer.tracking._neutral import NeutralEstimate
from skfer.tracking._people import People
from skfer.tracking._reader import Row, TrackReader
from skfer.tracking._scene import Scene
from skfer.tracking._snapshot import Snapshot
from skfer.tracking._track import Track

NO_FACE = "no_face"
_MOST_WAITING = 480  # Frames. It bounds memory at any frame rate.
_WARMUP_SAMPLE = 32
# Seconds. Less is a glance aside by someone known, or too brief a sight to be sure of a stranger.
_SHORTEST_NEW_VIEW, _SHORTEST_VISIT = 3.0, 0.25


class Tracker:
    """Rows lag behind frames: by `latency`, or by `warmup` while someone new is being learned."""

    def __init__(
        self,
        classifier: FaceClassifier,
        photograph: Snapshot | None,
        warmup: float,
        latency: float,
    ) -> None:
        self._classifier = classifier
        self._warmup, self._latency = warmup, latency
        self._scene, self.people = Scene(classifier.detector, classifier.size), People(photograph)
        self.episodes: list[Row] = []
        self._blank: Row = (
            dict.fromkeys(("frame", "time", "person", "status"))
            | dict.fromkeys(("box_x", "box_y", "box_side"), math.nan)
            | {"label": None, "intensity": math.nan, "talking": None}
            | dict.fromkeys((*classifier.score_columns, *REGIONS), math.nan)
        )
        self.columns = list(self._blank)
        self._readers: dict[Track, TrackReader] = {}
        self._frames: deque[list[Row]] = deque()
        self._count = self._count_when_read = 0
        self._time_when_read = -math.inf

    def add(self, time: float, frame: np.ndarray) -> list[Row]:
        """Take a grey frame, and return the rows that are complete by now."""
        blank, rows = self._blank | {"frame": self._count, "time": time}, []
        tracks = self._scene.advance(frame, time)
        for track in tracks:
            if track not in self._readers:
                self._readers[track] = TrackReader(track, self._classifier)
            rows.append(blank.copy())
            self._readers[track].see(rows[-1], tracks)
        self._frames.append(rows or [blank | {"status": NO_FACE}])
        self._count += 1
        # Half of the latency gathers a batch for the model; the other half is a look ahead.
        is_full = self._count - self._count_when_read >= _MOST_WAITING / 8
        if time - self._time_when_read < self._latency / 2 and not is_full:
            return []
        self._time_when_read, self._count_when_read = time, self._count
        until = time - self._latency / 2
        if len(self._frames) > _MOST_WAITING:
            until = max(until, self._frames[-_MOST_WAITING // 2][0]["time"])
        return list(self._complete(time, until))

    def close(self) -> list[Row]:
        """Return the rows that are left."""
        self._scene.close()
        return list(self._complete(math.inf, math.inf))

    def _complete(self, now: float, until: float) -> Iterator[Row]:
        waiting_from = math.inf
        for reader in list(self._readers.values()):
            if reader.view is None and reader.waiting:
                self._introduce(reader, now)
            if reader.view is not None:
                reader.read(math.inf if reader.track.is_over else until)
            elif reader.waiting:
                waiting_from = min(waiting_from, reader.waiting[0].row["frame"])
            if reader.is_done:
                reader.finish()
                del self._readers[reader.track]
        while self._frames:
            first = self._frames[0][0]
            if first["time"] > until or first["frame"] >= waiting_from:
                return
            yield from sorted(self._frames.popleft(), key=lambda row: row["person"] or math.inf)

    def _introduce(self, reader: TrackReader, now: float) -> None:
        """Find a track's neutral face: a known one, the photograph, or after a wait a new one."""
        track, people = reader.track, self.people
        is_due = track.is_over or now - reader.waiting[0].row["time"] >= self._warmup
        is_due |= len(self._frames) > _MOST_WAITING
        faces = reader.sample(4) if is_due else reader.sample(2)[-1:]
        rivals = [other.face for other in self._readers if other is not track and not other.is_over]
        view = people.recognise(track, faces) or people.claim_photograph(track, faces, rivals)
        if view is None and is_due:
            known = people.continued_by(track)
            shortest = _SHORTEST_NEW_VIEW if known else _SHORTEST_VISIT if now < math.inf else 0
            if not faces or (track.is_over and track.end - track.start < shortest):
                reader.give_up(known.number if known else None)
                return
            view = people.add(track, NeutralEstimate(reader.sample(_WARMUP_SAMPLE)), [])
        if view is not None:
            reader.begin(view, self.episodes)
