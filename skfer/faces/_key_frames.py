"""Choosing a clip's apex, and the frames that lead up to it."""

import numpy as np

from skfer.faces._movement import Motion, expressive_change

_WINK_WORTH = 0.004  # The movement that one eye closing counts for.
_NEAR_PEAK = 0.6  # How far below the peak a frame may be taken, to avoid a blink.
_BLINK = 0.1  # A change of both eyes by this much more than in a nearly equal frame.
_LATE_EYES = 0.5  # Room for eyes that narrow or widen only near the peak.
_SMOOTHED_FROM = 10  # Shorter clips are separate photographs, or close to it.


class KeyFrameSpotter:
    """Takes the motion of a clip's frames in order, and keeps a few numbers for each."""

    def __init__(self, number: int, first: np.ndarray) -> None:
        self._previous = first
        self._numbers, self._strengths, self._eyes, self._changes = [number], [0.0], [0.0], [0.0]

    def add(self, number: int, motion: Motion) -> None:
        # The eyes are judged apart: a blink is not an expression, though a wink is.
        less, more = sorted(motion.eye_changes)
        wink = _WINK_WORTH * max(more - 3 * less - 0.1, 0)
        self._numbers.append(number)
        self._strengths.append(motion.strength + wink)
        self._eyes.append(less)
        self._changes.append(expressive_change(self._previous, motion.crop))
        self._previous = motion.crop

    def key_frames(self, count: int, by_motion: bool) -> list[int]:
        """The numbers of `count` frames from the first to the apex, which repeat if too few."""
        apex = self._apex()
        if by_motion and apex >= count:
            inner = 1 + np.argsort(self._changes[1:apex], kind="stable")[::-1][: count - 2]
            places = [0, *sorted(inner), apex]
        else:
            places = np.linspace(0, apex, count).round().astype(int).tolist()
        return [self._numbers[place] for place in places]

    def _apex(self) -> int:
        strengths, eyes = np.array(self._strengths[1:]), np.array(self._eyes[1:])
        if len(self._numbers) >= _SMOOTHED_FROM:
            strengths = np.convolve(np.pad(strengths, 1, mode="edge"), [0.2, 0.6, 0.2], "valid")
        near_peak = np.flatnonzero(strengths >= _NEAR_PEAK * strengths.max())
        for place in near_peak[np.argsort(-strengths[near_peak], kind="stable")]:
            # Expressions change the eyes too. A blink changes them by far more than the other
            # strong frames would, if those were scaled up to this one's strength.
            gain = np.maximum((strengths[place] + 1e-9) / (strengths[near_peak] + 1e-9), 1)
            expected = eyes[near_peak] * gain**2 + _LATE_EYES * (1 - 1 / gain)
            if eyes[place] <= expected.min() + _BLINK:
                break
        return 1 + int(place)
