"""Cutting rows into episodes, as they come."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from skfer._labels import NEUTRAL

EPISODE_COLUMNS = (
    *("person", "label", "onset", "apex", "offset"),
    *("onset_frame", "apex_frame", "offset_frame", "intensity"),
)
# In seconds.
_SHORTEST = 0.15
_LONGEST_GAP = 0.4  # Of frames in which the face is lost, covered or turned away.
_NEW_LABEL_AFTER = 0.7  # A face can pass through another expression on its way, but not for long.
_VALLEY = 0.5  # A dip to this share of the peaks on both sides parts two episodes.
_LEAST_PEAK = 0.006  # Face widths. Smaller rises, from a face that is not at rest, part nothing.


class Moment(NamedTuple):
    frame: int
    time: float
    intensity: float
    label: Any


class _Run:
    """The marks of a stretch of moments, without the moments."""

    def __init__(self, first: Moment) -> None:
        self.onset = self.apex = self.offset = first

    def extend(self, later: "_Run") -> None:
        self.offset = later.offset
        if later.apex.intensity > self.apex.intensity:
            self.apex = later.apex

    @property
    def seconds(self) -> float:
        return self.offset.time - self.onset.time


class _PersonEpisodes:
    """An episode is `_run`. What may be the start of the next is kept apart in `_tail`."""

    def __init__(self, person: int, episodes: list[dict[str, Any]]) -> None:
        self._person, self._episodes = person, episodes
        self._run: _Run | None = None
        self._tail: _Run | None = None
        self.last = Moment(-1, 0.0, 0.0, None)

    def add(self, moment: Moment) -> None:
        self.last = moment
        if moment.label is None or str(moment.label).lower() == NEUTRAL:
            self.close()
        elif self._run is None:
            self._run = _Run(moment)
        else:
            self._extend(self._run, moment)

    def close(self) -> None:
        self._join_tail()
        if run := self._run:
            frames = max(run.offset.frame - run.onset.frame, 1)
            if run.seconds * (frames + 1) / frames >= _SHORTEST:
                marks = run.onset, run.apex, run.offset
                values = (self._person, run.apex.label, *(mark.time for mark in marks))
                values += (*(mark.frame for mark in marks), run.apex.intensity)
                self._episodes.append(dict(zip(EPISODE_COLUMNS, values, strict=True)))
        self._run = None

    def _extend(self, run: _Run, moment: Moment) -> None:
        is_low = moment.intensity < _VALLEY * run.apex.intensity
        if tail := self._tail:
            is_valley = tail.onset.intensity < _VALLEY * run.apex.intensity
            is_deeper = is_low and moment.intensity <= tail.onset.intensity
            if is_deeper or (not is_valley and moment.label != tail.onset.label):
                self._join_tail()
        if tail := self._tail:
            tail.extend(_Run(moment))
            has_risen = tail.onset.intensity < _VALLEY * min(moment.intensity, run.apex.intensity)
            is_other = tail.apex.label != run.apex.label and moment.label == tail.onset.label
            if (has_risen and moment.intensity > _LEAST_PEAK) or (
                is_other and min(tail.seconds, run.seconds) >= _NEW_LABEL_AFTER
            ):
                self._tail = None
                self.close()
                self._run = tail
        elif is_low or (moment.label != run.apex.label and run.seconds >= _NEW_LABEL_AFTER):
            self._tail = _Run(moment)
        else:
            run.extend(_Run(moment))

    def _join_tail(self) -> None:
        if self._run and self._tail:
            self._run.extend(self._tail)
        self._tail = None


class EpisodeSpotter:
    """An episode is a run of one person's rows that are not neutral. Its strongest row names it.

    Attributes
    ----------
    episodes : list of dict
        Those that have ended.
    """

    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []
        self._people: dict[int, _PersonEpisodes] = {}

    def add(self, row: Mapping[str, Any]) -> None:
        for person, own in list(self._people.items()):
            if row["frame"] > own.last.frame + 1 and row["time"] - own.last.time > _LONGEST_GAP:
                self._people.pop(person).close()
        if row["status"] == "ok":
            if (person := row["person"]) not in self._people:
                self._people[person] = _PersonEpisodes(person, self.episodes)
            self._people[person].add(Moment(*(row[name] for name in Moment._fields)))

    def close(self) -> None:
        while self._people:
            self._people.popitem()[1].close()
