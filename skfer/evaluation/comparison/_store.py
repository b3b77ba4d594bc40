"""Where a comparison keeps finished work, so that memory stays flat and a killed run can resume."""

import io
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from skfer._cache import FolderCache
from skfer._fingerprint import computation_digest
from skfer.exceptions import SkferError

Record = dict[str, np.ndarray]


class Store:
    """Records of named arrays on disk, with checksums. Only the calling process touches it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._cache = folder, FolderCache(folder)
        self._held: dict[str, Record] = {}

    def hold(self, key: str, record: Record) -> None:
        """Keep a record in memory only."""
        self._held[key] = record

    def __contains__(self, key: str) -> bool:
        return key in self._held or self._cache.get(key) is not None

    def __getitem__(self, key: str) -> Record:
        if key in self._held:
            return self._held[key]
        if (packed := self._cache.get(key)) is None:
            raise SkferError(f"Work kept in {self._folder} was lost. Run again to compute it anew.")
        with np.load(io.BytesIO(packed.data), allow_pickle=False) as arrays:
            return dict(arrays)

    def __setitem__(self, key: str, record: Record) -> None:
        buffer = io.BytesIO()
        np.savez(buffer, **record)  # type: ignore[arg-type]
        self._cache.write(key, np.frombuffer(buffer.getbuffer(), np.uint8))


def identity(*settings: Any) -> str:
    """A key for these settings. Those that cannot be identified get one that never comes again."""
    return computation_digest(*settings) or uuid.uuid4().hex
