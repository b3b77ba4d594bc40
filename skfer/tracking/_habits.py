"""What one face does while it shows no expression, against which a slight one stands out."""

import math
from collections import deque

import numpy as np

from skfer.faces import Leftover

_FEWEST, _MOST, _LEARN_EVERY = 12, 96, 4  # Samples, of which there are about three a second.
_TYPICAL_TURN = math.radians(10)
_RIDGE = np.diag([1.0, 0.1, 0.1, 0.3, 0.3, 0.3])  # Samples' worth of no flow, for each term.
# Face widths. Noise, or a change behind the head, can make the first. Generated faces at rest stay
# under the second, and someone who is over it fidgets.
_LEAST_STIR, _MOST_STIR = 0.0015, 0.003
_PROMINENT = 1.3  # Nine in ten generated frames at rest are under 1.1 times the usual intensity.
_BRIEF = 1.5  # Seconds. A change that outlasts this on either side is a new posture, or new light.


class Habits:
    """The skin's usual flow at each turn of the head, and how far it usually strays from that.

    The mesh's depth is too coarse to take all of a turn out, and no resting frame is perfect.

    Attributes
    ----------
    flows : ndarray, or None before anything is learned
        The flow that goes with each of a `Deviation`'s terms.
    classes : ndarray
        The mean log-probabilities, which show the expressions that this face leans to.
    """

    def __init__(self) -> None:
        self._samples: deque[tuple[Deviation, np.ndarray]] = deque(maxlen=_MOST)
        self._covariance, self._stir, self._count = np.linalg.inv(_RIDGE), math.inf, 0
        self.flows: np.ndarray | None = None
        self.classes = np.empty(0)

    def add(self, deviation: "Deviation", classes: np.ndarray) -> None:
        """Take a frame that has been judged neutral."""
        self._samples.append((deviation, classes))
        self._count += 1
        step = _LEARN_EVERY * (1 + 2 * len(self._samples) // _MOST)  # Many samples change slowly.
        if self._count % step == 0:
            self._learn()

    def explain(self, deviation: "Deviation") -> bool:
        """Whether a face that keeps still does no more than usual."""
        return self._stir <= _MOST_STIR and deviation.size < _PROMINENT * self._stir

    def excess(self, deviation: "Deviation", intensity: float) -> float:
        """By what share an intensity is above all that the face does at rest, if it keeps still."""
        if self._stir > _MOST_STIR or self.explain(deviation):
            return 0
        terms, time = deviation.terms, deviation.time
        # Less is explained at a turn that is large, or is new.
        doubt = terms @ self._covariance @ terms + (terms[3] + terms[5]) / 2
        usual = self._stir * math.sqrt(1 + doubt)
        most = _PROMINENT * max(usual, self._calmest(time - _BRIEF), self._calmest(time))
        # A steadied intensity spreads a sudden act to the frame before it.
        return max(intensity / most - 1, 0) if deviation.size > most else 0

    def _calmest(self, start: float) -> float:
        if start < self._samples[0][0].time:  # The video may have opened in the middle of an act.
            return 0
        near = (one for one, _ in self._samples if start <= one.time <= start + _BRIEF)
        return min((one.size for one in near), default=0)

    def _learn(self) -> None:
        """Least squares in which the samples that fit worst, such as slight acts, count little."""
        terms = np.array([one.terms for one, _ in self._samples])
        flows = np.array([one.leftover.flow for one, _ in self._samples])
        for _ in range(2):
            left = flows if self.flows is None else flows - terms @ self.flows
            misses = np.sqrt(2 * np.einsum("ij,ij->i", left, left) / left.shape[1])
            usual = float(np.median(misses))
            weighted = terms.T / (1 + (misses / (usual + _LEAST_STIR / 3)) ** 4)
            self._covariance = np.linalg.inv(weighted @ terms + _RIDGE)
            self.flows = (self._covariance @ weighted).astype(np.float32) @ flows
        if len(flows) >= _FEWEST:
            self._stir = max(usual, _LEAST_STIR)
            self.classes = np.mean([classes for _, classes in self._samples], axis=0)


class Deviation:
    """One frame's flow, beside habits that are still being learned."""

    def __init__(self, habits: Habits, time: float, leftover: Leftover) -> None:
        self._habits, self.time, self.leftover = habits, time, leftover
        yaw, pitch = leftover.yaw / _TYPICAL_TURN, leftover.pitch / _TYPICAL_TURN
        self.terms = np.array([1, yaw, pitch, yaw * yaw, yaw * pitch, pitch * pitch], np.float32)
        self._size = math.nan
        self._known: np.ndarray | None = None

    @property
    def size(self) -> float:
        """The root mean square of the flow that habit does not explain."""
        usual = self._habits.flows
        if usual is not self._known or math.isnan(self._size):
            flow = self.leftover.flow if usual is None else self.leftover.flow - self.terms @ usual
            self._size, self._known = math.sqrt(2 * (flow @ flow) / len(flow)), usual
        return self._size
