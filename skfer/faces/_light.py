"""Putting a face in the light of its neutral crop, since flow reads a change of light as motion."""

import cv2
import numpy as np

from skfer.faces._regions import EYE_COVER, FACE, SIZE, X

# Gathering into these bumps and spreading out again blurs by a tenth of the face, in few steps.
_BUMPS = 1e-5 + np.exp(-(((X[0] - np.linspace(0.05, 0.95, 10)[:, None]) / 0.1) ** 2), dtype="f4")
_BLUR = _BUMPS.T @ _BUMPS
_EVERYWHERE = np.ones((SIZE, SIZE), np.float32)


class Lighting:
    """The local brightness and contrast of a neutral crop. Crops are shrunk to `SIZE`.

    The light is judged from the pixels that have `weights`.

    Attributes
    ----------
    neutral : ndarray
        That crop as float32, with a standard brightness and contrast.
    """

    def __init__(self, neutral: np.ndarray, weights: np.ndarray = _EVERYWHERE) -> None:
        self._weights, self._per_weight = weights, 1 / (_BLUR @ weights @ _BLUR)
        small = _small(neutral)
        mean, deviation = cv2.meanStdDev(small, mask=FACE.view(np.uint8))
        brightness, contrast, detail = self._split(small)
        gain = 30 / (deviation.item() + 0.5)
        self._brightness, self._contrast = (brightness - mean.item()) * gain, contrast * gain
        self.neutral = self._lit(detail)

    def apply(self, crop: np.ndarray) -> np.ndarray:
        """Return a crop's own detail, in this light."""
        return self._lit(self._split(_small(crop))[2])

    def with_neutral_eyes(self, relit: np.ndarray) -> np.ndarray:
        """Cover the eyes, or each blink would drag the brows and cheeks along."""
        return relit + EYE_COVER * (self.neutral - relit)

    def _lit(self, detail: np.ndarray) -> np.ndarray:
        return detail * self._contrast + self._brightness

    def _split(self, small: np.ndarray) -> np.ndarray:
        from skfer.faces._contrast_kernels import split_light

        return split_light(small, self._weights, self._per_weight, _BUMPS)


def _small(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
