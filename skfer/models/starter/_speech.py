"""Telling speech from an expression: the mouth opens and closes again and again."""

from bisect import bisect_left, bisect_right

import cv2
import numpy as np

from skfer.faces import SkinMotion

_UPPER_LIP, _LOWER_LIP = np.s_[19:22, 13:19], np.s_[25:29, 13:19]
_LEAST_STROKE = 0.012  # Face widths. Syllables in GRID make 0.015 to 0.06, and noise under 0.005.
_LEAST_REVERSALS = 3  # One expression makes one, and a quick second one two more.
_BEFORE, _AFTER, _PAUSE = 1.0, 0.7, 2  # Seconds.


class SpeechSpotter:
    """Takes one face's motions in order."""

    def __init__(self) -> None:
        self._reversals: list[float] = []
        self._extreme, self._extreme_time, self._direction = 0.0, 0.0, 0

    def add(self, time: float, motion: SkinMotion) -> None:
        opening = cv2.mean(motion.skin[_LOWER_LIP])[1] - cv2.mean(motion.skin[_UPPER_LIP])[1]
        step = opening - self._extreme
        if step * self._direction <= 0:
            if abs(step) < _LEAST_STROKE:
                return
            if self._direction:
                self._reversals.append(self._extreme_time)
            self._direction = 1 if step > 0 else -1
        self._extreme, self._extreme_time = opening, time

    def restart(self) -> None:
        """The motions to come are from another resting face."""
        self._extreme, self._direction = 0.0, 0

    def is_talking(self, time: float) -> bool:
        """By the motions so far, which may include later ones."""
        start = bisect_left(self._reversals, time - _BEFORE)
        return bisect_right(self._reversals, time + _AFTER) - start >= _LEAST_REVERSALS

    def is_speaker(self, time: float) -> bool:
        """Whether they are talking, or only pausing."""
        return any(self.is_talking(time + shift) for shift in (0, -1, 1, -_PAUSE))

    def forget(self, time: float) -> None:
        """Nothing before this will be asked about."""
        del self._reversals[: bisect_left(self._reversals, time - _PAUSE - _BEFORE)]
