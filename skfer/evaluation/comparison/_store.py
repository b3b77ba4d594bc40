"""Where a comparison keeps finished work, so that memory stays flat and a killed run can resume."""

import uuid
from pathlib import Path
from typing import Any

import numpy as np

from skfer._cache import FolderCache
from skfer._fingerprint import computation_digest
from skfer.exceptions import SkferError


class Store:
    """Named arrays on disk, each with a checksum. Only the calling process touches it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._cache = folder, FolderCache(folder)
        self._held: dict[str, np.ndarray] = {}

    def hold(self, key: str, array: np.ndarray) -> None:
        """Keep an array in memory only."""
        self._held[key] = array

    def __contains__(self, key: str) -> bool:
        return key in self._held or self._cache.get(key) is not None

    def __getitem__(self, key: str) -> np.ndarray:
        array = self._held[key] if key in self._held else self._cache.get(key)
        if array is None:
            raise SkferError(f"Work kept in {self._folder} was lost. Run again to compute it anew.")
        return array

    def __setitem__(self, key: str, array: np.ndarray) -> None:
        self._cache.write(key, array)


def identity(*settings: Any) -> str:
    """A key for these settings. Those that cannot be identified get one that never comes again."""
    return computation_digest(*settings) or uuid.uuid4().hex
