"""The public interface: `track_expressions` and the stream that it returns."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from skfer._opencv import serial_opencv
from skfer._params import check_number
from skfer.exceptions import InputError, NoFaceError
from skfer.faces._geometry import Pyramid
from skfer.io import read_frame
from skfer.tracking._episodes import EPISODE_COLUMNS
from skfer.tracking._model import FaceClassifier
from skfer.tracking._reader import Row
from skfer.tracking._snapshot import Snapshot
from skfer.tracking._sources import timed_frames
from skfer.tracking._tracker import Tracker


class ExpressionStream:
    """An iterator over rows, as dicts, that keeps no row. `track_expressions` makes one.

    Attributes
    ----------
    columns : list of str
        The keys of every row.
    """

    def __init__(self, frames: Iterator[tuple[float, np.ndarray]], tracker: Tracker) -> None:
        self.columns = tracker.columns
        self._tracker, self._is_stopped = tracker, False
        self._rows = self._run(frames)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        return next(self._rows)

    @property
    def episodes(self) -> pd.DataFrame:
        """The episodes that have ended so far, by onset."""
        table = pd.DataFrame(self._tracker.episodes, columns=EPISODE_COLUMNS)
        return table.sort_values(["onset", "person"], ignore_index=True)

    def stop(self) -> None:
        """Read no further frames. The rows of those that were read still come."""
        self._is_stopped = True

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Run to the end, and return the rows that were not yet taken, and the episodes."""
        rows = pd.DataFrame(list(self), columns=self.columns)
        return rows.astype({"person": "Int64", "talking": "boolean"}), self.episodes

    def _run(self, frames: Iterator[tuple[float, np.ndarray]]) -> Iterator[Row]:
        failure, is_empty = None, True
        while not self._is_stopped:
            try:
                time, frame = next(frames)
            except StopIteration:
                break
            except InputError as error:  # What came before the damage is still worth having.
                failure = error
                break
            with serial_opencv():
                rows = self._tracker.add(time, frame)
            is_empty = False
            yield from rows
        with serial_opencv():
            rows = self._tracker.close()
        yield from rows
        if failure:
            raise failure
        if is_empty and not self._is_stopped:
            raise InputError("There are no frames to track. Check the video, folder or iterator.")
        if self._tracker.people.unclaimed_photograph is not None:
            warnings.warn(
                "Nobody in the video resembles the neutral photograph, so it was not used. "
                "Give one of the same person, seen from the same side.",
                stacklevel=3,
            )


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
) -> ExpressionStream:
    """Follow everyone in a video, and read their expressions as the frames come.

    Parameters
    ----------
    source : path or iterable
        A video, a folder of frames, or any iterable of frames or of `(seconds, frame)` pairs.
    model : fitted model, optional
        A Pipeline from a `FaceCropper`, a search over one, or a `GatedClassifier`. By default, the
        starter model.
    neutral : image path or array, optional
        A photograph of one person's neutral face. Anyone else's is estimated from the video.
    fps : float, optional
        The rate of frames that come without a time: 30 by default. It overrides a video's times.
    threshold : float, optional
        The intensity, in face widths, below which a face is neutral. By default it follows the
        model's `MovementGate`, up to 0.0028. Noise, a turned head and talking raise it.
    warmup : float
        Seconds for which someone new is watched before their neutral face is chosen. Rows are held
        back meanwhile, so that these frames are judged by it too.
    latency : float
        Seconds by which rows may lag behind frames at other times. Less is slower, and notices
        talking later.
    classify_every : float
        Seconds for which one answer of the model stands while a face moves; 0 asks on every frame.
        Everything else is measured on every frame.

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
    check_number("classify_every", classify_every, 0)
    if threshold is not None:
        check_number("threshold", threshold, 0, 1)
    frames, classifier = timed_frames(source, fps), FaceClassifier(model, threshold, classify_every)
    photograph = None if neutral is None else _face_in(neutral, classifier)
    return ExpressionStream(frames, Tracker(classifier, photograph, warmup, latency))


def _face_in(photograph: Any, classifier: FaceClassifier) -> Snapshot:
    pyramid = Pyramid(read_frame(photograph))
    found = classifier.detector.begin(pyramid)
    if found is None:
        raise NoFaceError(
            "No face was found in the neutral photograph. Give a frontal one, or leave it out."
        )
    return Snapshot(pyramid, found.pose).cut_out(classifier.size)
