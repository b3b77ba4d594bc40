"""Telling speech from an expression: the mouth opens and closes again and again."""

from bisect import bisect_left, bisect_right

import cv2
import numpy as np

from skfer.faces import SkinMotion

_UPPER_LIP, _LOWER_LIP = np.s_[19:22, 13:19], np.s_[25:29, 13:19]
_LEAST_STROKE = 0.015  # Face widths. Syllables in GRID make 0.015 to 0.06, and noise under 0.005.
_FEWEST_STROKES = 4  # One expression makes two.
_BEFORE, _AFTER, _PAUSE = 1.0, 0.7, 2  # Seconds.


class SpeechSpotter:
    """Takes one face's motions in order."""

    def __init__(self) -> None:
        self._strokes: list[float] = []  # When the mouth began to open, or to close.
        self._extreme = self._last = 0.0
        self._direction = 0
        self._footing: object = None

    def add(self, time: float, motion: SkinMotion) -> None:
        opening = cv2.mean(motion.flow[_LOWER_LIP])[1] - cv2.mean(motion.flow[_UPPER_LIP])[1]
        footing = motion.meter, bool(motion.turned)
        if footing != self._footing:  # The measure jumps, though the mouth does not.
            self._extreme, self._footing = self._extreme + opening - self._last, footing
        step, self._last = opening - self._extreme, opening
        if step * self._direction <= 0:
            if abs(step) < _LEAST_STROKE:
                return
            self._strokes.append(time)
            self._direction = 1 if step > 0 else -1
        self._extreme = opening

    def is_talking(self, time: float) -> bool:
        """By the motions so far, which may include later ones."""
        start = bisect_left(self._strokes, time - _BEFORE)
        return bisect_right(self._strokes, time + _AFTER) - start >= _FEWEST_STROKES

    def is_speaker(self, time: float) -> bool:
        """Whether they are talking, or only pausing."""
        return any(self.is_talking(time + shift) for shift in (0, -1, 1, -_PAUSE))

    def forget(self, time: float) -> None:
        """Nothing before this will be asked about."""
        del self._strokes[: bisect_left(self._strokes, time - _PAUSE - _BEFORE)]
