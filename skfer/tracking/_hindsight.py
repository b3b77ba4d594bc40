"""Holding observations back for a moment, so that each row is judged in the light of later ones."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from skfer.tracking._observations import OK, Observation
from skfer.tracking._people import Person
from skfer.tracking._rows import Answer, Row, RowMaker

_MOST_WAITING = 480  # Frames. It bounds memory at any frame rate.
# In seconds.
_NEIGHBOUR_REACH = 0.45
_SMOOTHING = 0.06  # The deviation of the bell that steadies the intensity.


class Hindsight:
    """Rows lag behind frames: by `latency`, or by `warmup` while someone is new."""

    def __init__(self, rows: RowMaker, warmup: float, latency: float) -> None:
        self._rows, self._warmup, self._latency = rows, warmup, latency
        self._frames: deque[tuple[int, float, list[Observation]]] = deque()
        self._timelines: dict[Person, _Timeline] = {}

    def add(self, number: int, time: float, observations: list[Observation]) -> list[Row]:
        """Take a frame's observations, and return the rows that are due by now."""
        self._frames.append((number, time, observations))
        for seen in observations:
            if seen.person not in self._timelines:
                self._timelines[seen.person] = _Timeline(self._rows)
            self._timelines[seen.person].add(seen)
        return list(self._due(time))

    def close(self) -> list[Row]:
        return list(self._due(math.inf))

    def _due(self, now: float) -> Iterator[Row]:
        while self._frames:
            number, time, observations = self._frames[0]
            settled = (seen.person.first_time + self._warmup for seen in observations)
            if now < max(time + self._latency, *settled, 0) and len(self._frames) < _MOST_WAITING:
                return
            self._frames.popleft()
            if not observations:
                yield self._rows.empty(number, time)
            for seen in observations:
                timeline = self._timelines[seen.person]
                yield timeline.release()
                if not timeline.waiting and not seen.person.is_present:
                    del self._timelines[seen.person]


class _Timeline:
    """One person's observations, before and after the next that is due."""

    def __init__(self, rows: RowMaker) -> None:
        self._rows = rows
        self.waiting: deque[Observation] = deque()
        self._recent: deque[Observation] = deque(maxlen=16)
        self._keys: deque[Observation] = deque()  # Those with a look, from the last but one out.
        self._answered: Observation | None = None
        self._answer: Answer | None = None

    def add(self, seen: Observation) -> None:
        self.waiting.append(seen)
        if seen.look:
            self._keys.append(seen)

    def release(self) -> Row:
        seen = self.waiting.popleft()
        while len(self._keys) > 2 and self._keys[2].frame <= seen.frame:
            self._keys.popleft()
        self._measure_again(seen)
        intensity = math.nan
        if seen.status == OK:
            intensity = self._steadied(seen)
            if (key := self._key_for(seen)) is not self._answered:
                self._answered, self._answer = key, self._rows.answer(key, self._beside(key))
            self._recent.append(seen)
        seen.person.speech.forget(self._keys[0].time)
        return self._rows.row(seen, self._answer, intensity)

    def _measure_again(self, due: Observation) -> None:
        """From a resting face that has turned up since, for all that are still held back."""
        if due.rest is not due.person.rest:
            for seen in (due, *self.waiting):
                if seen.rest is not seen.person.rest:
                    seen.measure()

    def _key_for(self, seen: Observation) -> Observation:
        """Of the judged frames on either side, the one whose motion is more like its own."""
        keys = list(islice(self._keys, 3))
        last = max(place for place, key in enumerate(keys) if key.frame <= seen.frame)
        either = [key for key in keys[last : last + 2] if key.status == OK]
        if keys[last] is seen or either[-1].time - seen.time > _NEIGHBOUR_REACH:
            return either[0]
        return min(either, key=lambda key: math.dist(key.regions, seen.regions))

    def _beside(self, key: Observation) -> list[Observation]:
        place = self._keys.index(key)
        around = (self._keys[at] for at in (place - 1, place + 1) if 0 <= at < len(self._keys))
        near = (one for one in around if abs(one.time - key.time) <= _NEIGHBOUR_REACH)
        return [one for one in near if one.status == OK]

    def _steadied(self, seen: Observation) -> float:
        def is_near(one: Observation) -> bool:
            return abs(one.time - seen.time) < 2.5 * _SMOOTHING

        later = takewhile(is_near, self.waiting)
        total, weights = seen.intensity, 1.0
        for one in chain(takewhile(is_near, reversed(self._recent)), later):
            if one.status == OK and one.rest is seen.rest:
                weight = math.exp(-(((one.time - seen.time) / _SMOOTHING) ** 2) / 2)
                total, weights = total + weight * one.intensity, weights + weight
        return total / weights
