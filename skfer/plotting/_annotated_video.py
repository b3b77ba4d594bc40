"""A copy of a video with each face's box, label, pose and action units drawn on it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from PIL import Image, ImageColor, ImageDraw, ImageFont

from skfer._files import StrPath, seal
from skfer.exceptions import InputError
from skfer.io import is_path, write_video
from skfer.plotting._face_notes import FaceNotes
from skfer.plotting._label_colors import UNJUDGED, LabelColors
from skfer.plotting._lettering import text_and_font_file
from skfer.tracking import REGIONS, timed_frames

_FULL_BAR = 0.05  # Face widths.


def annotate_video(
    source: Any, rows: pd.DataFrame | Iterable[Mapping[str, Any]], path: StrPath
) -> None:
    """Write the frames that have rows as an H.264 video, without sound.

    Beside each box, five bars a side show the motion of brow, eye, nose, mouth corner and jaw.
    If the rows have them, an arrow shows where the head points, and a note gives its angles, a
    model's `value` and the strongest action units.

    Parameters
    ----------
    source : path or iterable
        The video or frames that were tracked. It is read once more, a frame at a time.
    rows : DataFrame or iterable of dicts
        In order of frames. The stream from `track_expressions` will do.
    path : path
        Ending in .mp4, .mov or .mkv.
    """
    if is_path(source) and Path(path).exists() and Path(path).samefile(source):
        raise InputError(f"The output {path} is also the input. Choose another name.")
    if isinstance(rows, pd.DataFrame):
        columns = rows.columns
        rows = (dict(zip(columns, row, strict=True)) for row in rows.itertuples(index=False))
    write_video(path, _annotated(timed_frames(source, None, color=True), rows))
    seal(path)


def _annotated(
    frames: Iterator[tuple[float, np.ndarray]], rows: Iterable[Mapping[str, Any]]
) -> Iterator[tuple[float, np.ndarray]]:
    numbered, colors, notes = enumerate(frames), LabelColors(), FaceNotes()
    for wanted, group in groupby(rows, key=lambda row: row["frame"]):
        frame = next((frame for number, (_, frame) in numbered if number == wanted), None)
        if frame is None:
            raise InputError(
                f"The source has no frame {wanted}. Give the one that was tracked, with its rows "
                "in order."
            )
        frame, people = np.array(frame, order="C"), list(group)
        notes.draw(frame, [row for row in people if pd.notna(row["box_side"])])
        for row in people:
            _draw_row(frame, row, colors)
        yield row["time"], frame


def _draw_row(frame: np.ndarray, row: Mapping[str, Any], colors: LabelColors) -> None:
    letters = max(min(frame.shape[:2]) // 24, 11)
    is_judged = row["status"] == "ok"
    has_label = is_judged and pd.notna(row["label"])
    color = colors[row["label"]] if has_label else UNJUDGED
    words = str(row["label"]) if has_label else row["status"].replace("_", " ")
    if pd.isna(row["box_side"]):
        _paste(frame, _caption(words, color, letters), 0, 0)
        return
    if pd.notna(row["person"]):
        words = f"{int(row['person'])}: {words}"
    if is_judged and row["talking"]:
        words += ", talking"
    x, y, side = (round(row[name]) for name in ("box_x", "box_y", "box_side"))
    rgb, line = ImageColor.getrgb(color), max(round(letters / 8), 1)
    cv2.rectangle(frame, (x, y), (x + side, y + side), rgb, line)
    for place, region in enumerate(REGIONS if is_judged else ()):
        edge, outward = (x + side, 1) if region.endswith("left") else (x, -1)
        length = round(outward * min(row[region] / _FULL_BAR, 1) * side / 4)
        top = y + round(side * (0.18 + 0.17 * (place // 2)))
        cv2.rectangle(frame, (edge, top), (edge + length, top + side // 16), rgb, cv2.FILLED)
    if pd.notna(row.get("yaw")):
        _draw_direction(frame, row, line)
    caption = _caption(words, color, letters)
    _paste(frame, caption, x - line // 2, y - len(caption))


def _draw_direction(frame: np.ndarray, row: Mapping[str, Any], line: int) -> None:
    """An arrow out of the face, as the camera sees it: a dot when the head points at the camera."""
    yaw, pitch, roll = np.radians([row["yaw"], row["pitch"], row["roll"]])
    start = complex(row["box_x"], row["box_y"]) + row["box_side"] * (0.5 + 0.5j)
    upright = complex(np.sin(yaw) * np.cos(pitch), np.sin(pitch))
    end = start + 0.7 * row["box_side"] * upright * np.exp(1j * roll)
    ends = [(round(point.real), round(point.imag)) for point in (start, end)]
    cv2.arrowedLine(frame, ends[0], ends[1], (255, 255, 255), line, cv2.LINE_AA, tipLength=0.2)


@lru_cache(maxsize=256)
def _caption(words: str, color: str, letters: int) -> np.ndarray:
    """Drawn by Pillow, since OpenCV 4 has no letters beyond ASCII."""
    words, file = text_and_font_file(" ".join(words.split())[:60])
    font = ImageFont.truetype(file, letters)
    image = Image.new("RGB", (round(font.getlength(words) + letters / 2), letters * 4 // 3), color)
    ink = "black" if ImageColor.getcolor(color, "L") > 140 else "white"  # type: ignore[operator]
    ImageDraw.Draw(image).text((letters / 4, letters / 12), words, ink, font)
    return np.asarray(image)


def _paste(frame: np.ndarray, patch: np.ndarray, x: int, y: int) -> None:
    """At the nearest place to `(x, y)` at which it fits."""
    height, width = np.minimum(patch.shape[:2], frame.shape[:2])
    x, y = np.clip([x, y], 0, [frame.shape[1] - width, frame.shape[0] - height])
    frame[y : y + height, x : x + width] = patch[:height, :width]
