"""Knowing that a video is done, by a hidden file beside its first output.

It is written last, so a killed run leaves none that fits. It also holds the video's summary.
"""

import json
import os
from pathlib import Path
from typing import Any

from skfer._files import is_sealed, write_text
from skfer.cli._track_video import Files, Row
from skfer.io import Clip


class Receipt:
    """Of one video, tracked with some settings into some files. Without files there is none."""

    def __init__(self, video: Path, settings: str | None, files: Files) -> None:
        self._video, self._settings = video, settings
        self._kinds = {kind: path for kind, path in files._asdict().items() if path}
        self._files = list(self._kinds.values())
        self._path = next((path.with_name(f".{path.name}.done") for path in self._files), None)
        self._earlier: dict[str, Any] = {}
        if self._path and is_sealed(self._path):
            self._earlier = json.loads(self._path.read_text(encoding="utf-8"))
        self._content = Clip(video).digest() if self._path else None

    def people(self) -> list[Row] | None:
        """The summary, if the outputs are all there as they were written."""
        earlier = self._earlier
        is_same = earlier and earlier["input"] == [self._content, self._settings]
        are_there = is_same and all(path.is_file() for path in self._files)
        is_done = are_there and self._stamps().items() <= earlier["outputs"].items()
        return earlier["people"] if is_done else None

    def other_video(self) -> str | None:
        """The video whose results lie under these names, if that is another."""
        earlier = self._earlier
        if not earlier or not self._files[0].exists() or earlier["input"][0] == self._content:
            return None
        return None if earlier["video"] == os.path.realpath(self._video) else earlier["video"]

    def write(self, people: list[Row]) -> None:
        if self._path:
            content = {
                "video": os.path.realpath(self._video),
                "input": [self._content, self._settings],
                "outputs": self._stamps(),
                "people": people,
            }
            write_text(self._path, json.dumps(content))

    def _stamps(self) -> dict[str, list[Any]]:
        """By kind and not by place, so that the results can be moved."""
        return {
            f"{kind}{path.suffix}": [path.stat().st_size, path.stat().st_mtime_ns]
            for kind, path in self._kinds.items()
        }
