"""The note beside a face in a video: the head's angles, a model's value and the action units."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from skfer._labels import ACTIVE_UNIT
from skfer.plotting._action_units import unit_titles
from skfer.plotting._lettering import text_and_font_file

Row = Mapping[str, Any]
_MOST_UNITS = 4
_WIDTH, _LINE = 16, 1.35  # In heights of a letter.
_BAR = np.array([0, 114, 178], np.uint8)


class FaceNotes:
    """Puts each note where it hides least of the faces, and keeps it there while that holds."""

    def __init__(self) -> None:
        self._sides: dict[Any, int] = {}
        self._titles: dict[str, str] | None = None

    def draw(self, frame: np.ndarray, rows: Sequence[Row]) -> None:
        letters = max(min(frame.shape[:2]) // 36, 9)
        width, step = _WIDTH * letters, round(_LINE * letters)
        taken = [
            np.array([row[name] for name in ("box_x", "box_y", *["box_side"] * 2)]) for row in rows
        ]
        for row, box in zip(rows, list(taken), strict=True):
            if not (lines := self._lines(row)):
                continue
            # With room for every line, so that the note does not jump when a unit comes or goes.
            size = width, step * (1 + ("value" in row) + _MOST_UNITS)
            taken.append(place := self._place(row["person"], box, size, taken, frame))
            x, y = place[:2]
            for number, (words, share) in enumerate(lines):
                strip = frame[y + number * step : y + (number + 1) * step, x : x + width]
                strip //= 4
                strip[1:-1, : round(share * width)] = _BAR
                ink = _ink(words, letters)[: strip.shape[0], : strip.shape[1], None]
                strip += ((255 - strip) * ink).astype(np.uint8)

    def _lines(self, row: Row) -> list[tuple[str, float]]:
        """Each line's words, and the share of it that a bar fills."""
        if self._titles is None:
            self._titles = unit_titles(row)
        lines = []
        if pd.notna(row.get("yaw")):
            angles = (f"{name} {round(row[name])}°" for name in ("yaw", "pitch", "roll"))
            lines.append((" ".join(angles), 0.0))
        if pd.notna(row.get("value")):
            lines.append((f"value {row['value']:.3g}", 0.0))
        active = [name for name in self._titles if pd.notna(row[name]) and row[name] >= ACTIVE_UNIT]
        strongest = sorted(active, key=lambda name: -row[name])[:_MOST_UNITS]
        return lines + [
            (self._titles[name], min(row[name], 1)) for name in active if name in strongest
        ]

    def _place(
        self,
        person: Any,
        box: np.ndarray,
        size: tuple[int, int],
        taken: list[np.ndarray],
        frame: np.ndarray,
    ) -> np.ndarray:
        """Its x, y, width and height: under the box, or past the bars to its right or left."""
        x, y, side, _ = box
        corners = (x, y + side + 3), (x + 1.27 * side, y), (x - 0.27 * side - size[0], y)
        limit = np.maximum(np.subtract(frame.shape[1::-1], size), 0)
        places = [np.r_[np.clip(corner, 0, limit), size].astype(int) for corner in corners]
        hidden = [sum(_overlap(place, other) for other in taken) for place in places]
        last = self._sides.get(person)
        self._sides[person] = best = min(range(3), key=lambda one: (hidden[one], one != last))
        return places[best]


def _overlap(first: np.ndarray, second: np.ndarray) -> float:
    ends = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
    return float(np.maximum(ends - np.maximum(first[:2], second[:2]), 0).prod())


@lru_cache(maxsize=256)
def _ink(words: str, letters: int) -> np.ndarray:
    """From 0 to 1, how much of each pixel of a line the letters cover."""
    image = Image.new("L", (_WIDTH * letters, round(_LINE * letters)))
    ImageDraw.Draw(image).text((letters / 4, letters / 12), words, 255, _font(letters))
    return np.asarray(image, np.float32) / 255


@cache
def _font(letters: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(text_and_font_file("°")[1], letters)
