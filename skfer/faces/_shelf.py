"""Keeping the frames of a clip that may be wanted again, since decoding twice is slow."""

import heapq

import numpy as np

_MOST_BYTES = 2**25  # For each of the two kinds. That is about 100 frames of 640×480.
_STRONGEST = 5  # Enough to hold the apex, which may lie beside a blink.


class Shelf:
    """Holds the frames that move most, and evenly spaced ones: all of them in a short clip."""

    def __init__(self) -> None:
        self._strongest: list[tuple[float, int, np.ndarray]] = []
        self._even: list[tuple[int, np.ndarray]] = []
        self._latest: list[tuple[int, np.ndarray]] = []
        self._count, self._step = 0, 1

    def add(self, number: int, frame: np.ndarray, strength: float) -> None:
        room = max(_MOST_BYTES // frame.nbytes, 1)
        heapq.heappush(self._strongest, (strength, number, frame))
        while len(self._strongest) > min(_STRONGEST, room):
            heapq.heappop(self._strongest)
        self._latest = [(number, frame)]
        if self._count % self._step == 0:
            self._even += self._latest
        if len(self._even) > room:
            self._even, self._step = self._even[::2], 2 * self._step
        self._count += 1

    def evenly_spaced(self) -> list[int]:
        """Their numbers, from the first to the last."""
        return list(dict(self._even + self._latest))

    def frames(self) -> dict[int, np.ndarray]:
        return dict([*self._even, *self._latest, *(entry[1:] for entry in self._strongest)])
