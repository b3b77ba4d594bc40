"""The public interface: `track_expressions` and the stream that it returns."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from skfer._opencv import serial_opencv
from skfer._params import check_number
from skfer.exceptions import InputError
from skfer.tracking._episodes import EPISODE_COLUMNS, EpisodeSpotter
from skfer.tracking._hindsight import Hindsight
from skfer.tracking._rows import Row
from skfer.tracking._sources import timed_frames
from skfer.tracking._tracker import Tracker


class ExpressionStream:
    """An iterator over rows, as dicts, that keeps no row. `track_expressions` makes one.

    Attributes
    ----------
    columns : list of str
        The keys of every row.
    """

    def __init__(
        self, frames: Iterator[tuple[float, np.ndarray]], tracker: Tracker, hindsight: Hindsight
    ) -> None:
        self.columns = tracker.columns
        self._tracker, self._hindsight, self._is_stopped = tracker, hindsight, False
        self._spotter = EpisodeSpotter()
        self._rows = self._run(frames)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        return next(self._rows)

    @property
    def episodes(self) -> pd.DataFrame:
        """The episodes that have ended so far, by onset."""
        table = pd.DataFrame(self._spotter.episodes, columns=EPISODE_COLUMNS)
        return table.sort_values(["onset", "person"], ignore_index=True)

    def stop(self) -> None:
        """Read no further frames. The rows of those that were read still come."""
        self._is_stopped = True

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Run to the end, and return the rows that were not yet taken, and the episodes."""
        rows = pd.DataFrame(list(self), columns=self.columns)
        types = {"person": "Int64", "rest_frame": "Int64", "talking": "boolean"}
        return rows.astype(types), self.episodes

    def _run(self, frames: Iterator[tuple[float, np.ndarray]]) -> Iterator[Row]:
        failure, count = None, 0
        while not self._is_stopped:
            try:
                time, frame = next(frames)
            except StopIteration:
                break
            except InputError as error:  # What came before the damage is still worth having.
                failure = error
                break
            with serial_opencv():
                rows = self._hindsight.add(count, time, self._tracker.observe(frame, time))
            count += 1
            yield from map(self._noted, rows)
        with serial_opencv():
            rows = self._hindsight.close()
        yield from map(self._noted, rows)
        self._spotter.close()
        if failure:
            raise failure
        if not count and not self._is_stopped:
            raise InputError("There are no frames to track. Check the video, folder or iterator.")
        if self._tracker.people.unclaimed_photograph is not None:
            warnings.warn(
                "Nobody in the video resembles the neutral photograph, so it was not used. "
                "Give one of the same person, best from the same sitting.",
                stacklevel=3,
            )

    def _noted(self, row: Row) -> Row:
        self._spotter.add(row)
        return row


def track_expressions(
    source: Any,
    model: Any = None,
    *,
    neutral: Any = None,
    fps: float | None = None,
    threshold: float | None = None,
    warmup: float = 8.0,
    latency: float = 1.0,
    classify_every: float = 0.2,
    landmarks: bool = False,
) -> ExpressionStream:
    """Follow everyone in a video, and read their expressions as the frames come.

    Parameters
    ----------
    source : path or iterable
        A video, a folder of frames, or any iterable of frames or of `(seconds, frame)` pairs.
    model, neutral, threshold, classify_every, landmarks
        As in `Tracker`.
    fps : float, optional
        The rate of frames that come without a time: 30 by default. It overrides a video's times.
    warmup : float
        Seconds for which the rows of someone new are held back, so that they are measured from the
        best resting face that turns up in that time.
    latency : float
        Seconds by which rows lag behind frames at other times. The frames in between steady the
        labels, and show whether someone is starting to talk.

    Returns
    -------
    ExpressionStream
        It yields a dict for each frame and person, in order; docs/video.md lists the keys.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> face = draw_face()
    >>> smiles = [0] * 10 + [0.3, 0.6, 0.9, 1, 0.9, 0.6, 0.3] + [0] * 10
    >>> frames = (face.render({6: smile, 12: smile}).frame for smile in smiles)
    >>> rows, episodes = track_expressions(frames, fps=10).tables()
    >>> len(rows), episodes[["label", "apex"]].values.tolist()
    (27, [['happiness', 1.3]])
    """
    check_number("warmup", warmup, 0)
    check_number("latency", latency, 0)
    frames = timed_frames(source, fps)
    tracker = Tracker(
        model,
        neutral=neutral,
        threshold=threshold,
        classify_every=classify_every,
        landmarks=landmarks,
    )
    return ExpressionStream(frames, tracker, Hindsight(tracker.rows, warmup, latency))
