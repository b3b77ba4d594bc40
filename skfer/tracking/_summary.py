"""A row for each person in a video."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import dropwhile
from typing import Any

import pandas as pd

from skfer.tracking._regions import REGIONS

# All but the action units and the numbers of a user's model.
_NOT_AVERAGED = re.compile(r"score_.*|[xyz]_\d+|" + "|".join(REGIONS))


class Summary:
    """Takes a video's rows in order, and keeps a few sums for each person."""

    def __init__(self) -> None:
        self._sums: dict[int, Counter[str]] = defaultdict(Counter)
        self._labels: dict[int, Counter[str]] = defaultdict(Counter)
        self._averaged: list[str] | None = None
        self._classes: list[str] = []
        self._frame, self._time, self._step = -1, 0.0, 0.0
        self._present: list[int] = []

    def add(self, row: Mapping[str, Any]) -> None:
        if self._averaged is None:
            models = list(dropwhile(lambda name: name != "rest_frame", row))[1:]
            self._averaged = [name for name in models if not _NOT_AVERAGED.fullmatch(name)]
            scored = [name.removeprefix("score_") for name in row if name.startswith("score_")]
            self._classes = [name for name in scored if name not in self._averaged]
        if row["frame"] != self._frame:  # A frame lasts until the next.
            self._step = row["time"] - self._time
            for person in self._present:
                self._sums[person]["seconds"] += self._step
            self._frame, self._time, self._present = row["frame"], row["time"], []
        if pd.isna(person := row["person"]):
            return
        self._present.append(person := int(person))
        sums = self._sums[person]
        sums["frames"] += 1
        if row["status"] == "ok":
            sums["frames_ok"] += 1
            sums["talking"] += bool(row["talking"])
            self._labels[person][str(row["label"])] += 1
            for name in self._averaged:
                sums[name] += row[name]

    def table(self, episodes: pd.DataFrame) -> pd.DataFrame:
        labels = sorted({*self._classes, *(name for own in self._labels.values() for name in own)})
        counted, averaged = ["frames", "frames_ok"], ["talking", *(self._averaged or ())]
        rows = []
        for person, sums in sorted(self._sums.items()):
            judged = sums["frames_ok"] or float("nan")
            rows.append(
                [person, sums["seconds"] + self._step * (person in self._present)]
                + [sums[name] for name in counted]
                + [int((episodes["person"] == person).sum())]
                + [self._labels[person][label] / judged for label in labels]
                + [sums[name] / judged for name in averaged]
            )
        shares = [f"share_{label}" for label in labels]
        columns = ["person", "seconds_in_view", *counted, "episodes", *shares, *averaged]
        return pd.DataFrame(rows, columns=columns)


def summarize(rows: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    """Give each person's time in view, share of each label, episodes and mean action units.

    Shares and means are over the frames whose status is "ok".
    """
    summary = Summary()
    for row in rows.to_dict("records"):
        summary.add(row)
    return summary.table(episodes)
