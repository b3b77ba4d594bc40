"""Tracking one video into its files."""

import math
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from skfer.cli._console import emit
from skfer.cli._outputs import FIGURES, TABLES

if TYPE_CHECKING:
    import pandas as pd

    from skfer.tracking import ExpressionStream

Row = dict[str, Any]
_NAME = "{name}"
_ENDINGS = ".csv", ".episodes.csv", ".timeline.png", ".annotated.mp4"  # In the order of `Files`.


class Settings(NamedTuple):
    """All that decides a video's rows."""

    model: Path | None
    trust: list[str]
    neutral: Path | None
    options: dict[str, Any]

    def open(self, source: Any) -> "ExpressionStream":
        from skfer.models import load_model
        from skfer.tracking import track_expressions

        model = load_model(self.model, trusted=self.trust) if self.model else None
        return track_expressions(source, model, neutral=self.neutral, **self.options)

    def digest(self) -> str | None:
        from skfer._fingerprint import computation_digest, file_digest

        files = [path and file_digest(path) for path in (self.model, self.neutral)]
        return computation_digest(files, sorted(self.options.items()))


class Files(NamedTuple):
    """One video's outputs, or the folders and patterns that give those of several."""

    rows: Path | None
    episodes: Path | None
    plot: Path | None
    annotate: Path | None

    @property
    def are_patterns(self) -> bool:
        return any(_NAME in str(path) or path.is_dir() for path in self if path)

    def named(self, name: str) -> "Files":
        def filled(path: Path, ending: str) -> Path:
            is_pattern = _NAME in str(path)
            return Path(str(path).replace(_NAME, name)) if is_pattern else path / f"{name}{ending}"

        return Files(
            *(path and filled(path, end) for path, end in zip(self, _ENDINGS, strict=True))
        )

    def single_files(self) -> list[Path]:
        """Those that can serve only one video."""
        return [
            path
            for path, suffixes in self.with_suffixes()
            if path.suffix.lower() in suffixes and _NAME not in str(path)
        ]

    def with_suffixes(self) -> list[tuple[Path, tuple[str, ...]]]:
        from skfer.io import VIDEO_SUFFIXES

        kinds = zip(self, (TABLES, TABLES, FIGURES, VIDEO_SUFFIXES), strict=True)
        return [(path, suffixes) for path, suffixes in kinds if path]


def write_results(
    stream: "ExpressionStream",
    frames: Any,
    title: str,
    files: Files,
    takers: list[Callable[[Row], None]],
    say: Callable[[str], None],
) -> list[Row]:
    """Run a stream to its end, past the `takers`, and return a summary of each person."""
    from skfer.io import RowFile
    from skfer.tracking import Summary

    summary, timeline = Summary(), _Timeline(stream.columns) if files.plot else None
    rows = RowFile(files.rows, stream.columns) if files.rows else None
    takers = [*takers, summary.add, *([timeline.add] if timeline else [])]

    def passed_on() -> Iterator[Row]:
        for row in stream:
            if rows:
                rows.write(row)
            for take in takers:
                take(row)
            yield row

    try:
        with rows or nullcontext():
            if files.annotate:
                from skfer.plotting import annotate_video

                annotate_video(frames, passed_on(), files.annotate)
            else:
                deque(passed_on(), maxlen=0)
    finally:
        if rows and rows.partial:
            say(f"The rows so far are in {rows.partial}.")
    episodes = stream.episodes
    emit(episodes, "table", files.episodes)
    if files.plot and timeline:
        timeline.save(episodes, title, files.plot)
    return summary.table(episodes).to_dict("records")


def summary_table(people: dict[str, list[Row]]) -> "pd.DataFrame":
    """A row for each video and person. A video of nobody has one too, so that it is not missed."""
    import pandas as pd

    nobody = {"person": None, "seconds_in_view": 0.0, "frames": 0, "frames_ok": 0, "episodes": 0}
    rows = [{"video": video} | row for video, own in people.items() for row in own or [nobody]]
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["video", *nobody])
    shares = sorted(name for name in table if name.startswith("share_"))
    for name in shares:  # A model without scores names only the labels that it gave.
        table[name] = table[name].mask(table[name].isna() & (table["frames_ok"] > 0), 0.0)
    ordered = dict.fromkeys(["video", *nobody, *shares, *table])
    return table[list(ordered)].astype({"person": "Int64"})


class Tally:
    """Counts the rows, and shows progress in seconds of video."""

    def __init__(self, source: Any = None) -> None:
        from skfer.io import stated_duration

        is_file = isinstance(source, Path) and source.is_file()
        self._seconds = math.ceil(stated_duration(source) or 0) if is_file else 0
        self._statuses: Counter[str] = Counter()
        self._people: set[int | None] = set()
        self._frames = 0

    def add(self, row: Row) -> None:
        from skfer._samples import announce

        self._statuses[row["status"]] += 1
        self._people.add(row["person"])
        self._frames = row["frame"] + 1
        if row["frame"] % 30 == 0:
            done = int(row["time"])
            announce("Tracking, in seconds", done, max(self._seconds, done + 1))

    def in_words(self, episodes: int) -> str:
        rows = ", ".join(f"{count:,} {status}" for status, count in self._statuses.most_common())
        people = len(self._people - {None})
        counts = (
            f"Frames: {self._frames:,}. People: {people}. Episodes: {episodes}. Rows: {rows or 0}."
        )
        if people:
            return counts
        return f"{counts} No face was found: it may be in any pose, but 24 pixels wide or more."


class _Timeline:
    """Keeps only the numbers that the plot needs."""

    def __init__(self, columns: list[str]) -> None:
        from skfer.plotting import timeline_columns

        self._columns = {name: array("d") for name in timeline_columns(columns)}

    def add(self, row: Row) -> None:
        for name, values in self._columns.items():
            values.append(math.nan if row[name] is None else row[name])

    def save(self, episodes: "pd.DataFrame", title: str, path: Path) -> None:
        import pandas as pd

        from skfer.plotting import plot_timeline, save_figure

        save_figure(plot_timeline(pd.DataFrame(self._columns), episodes, title), path)
