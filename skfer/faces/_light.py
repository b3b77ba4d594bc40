"""Taking the light out of a crop, as a whole or part by part.

Flow reads a change of light as motion, and finds less of it in dark skin or dim light.
"""

import cv2
import numpy as np

from skfer.faces._regions import EYE_COVER, FACE, SIZE, X

# Gathering into these bumps and spreading out again blurs by a tenth of the face, in few steps.
_BUMPS = 1e-5 + np.exp(-(((X[0] - np.linspace(0.05, 0.95, 10)[:, None]) / 0.1) ** 2), dtype="f4")
_BLUR = _BUMPS.T @ _BUMPS
_PER_WEIGHT = 1 / (_BLUR @ np.ones((SIZE, SIZE), np.float32) @ _BLUR)


def exposure(pixels: np.ndarray, mask: np.ndarray | None = None) -> tuple[float, float]:
    """The mean grey level, and the gain that gives a standard contrast."""
    mean, deviation = cv2.meanStdDev(pixels, mask=mask)
    return mean.item(), 30 / (deviation.item() + 0.5)


def normalize_grey(faces: np.ndarray) -> np.ndarray:
    """Map a clip's grey levels alike, so that its first face has mean 128 and deviation 40."""
    levels = (np.arange(256) - faces[0].mean()) * 40 / max(faces[0].std(), 1) + 128
    return np.rint(levels.clip(0, 255)).astype(np.uint8)[faces]


def normalize_contrast(patch: np.ndarray, face_size: int) -> np.ndarray:
    """Subtract a square patch's local mean, and divide by its local deviation.

    It is for telling faces apart. `Lighting` keeps enough of a face's shading for flow.
    """
    from skfer.faces._contrast_kernels import local_contrast

    return local_contrast(patch, face_size)


class Lighting:
    """The local brightness and contrast of a neutral crop. Crops are shrunk to `SIZE`.

    Attributes
    ----------
    neutral : ndarray
        That crop as float32, with a standard brightness and contrast.
    """

    def __init__(self, neutral: np.ndarray) -> None:
        small = _small(neutral)
        mean, gain = exposure(small, FACE.view(np.uint8))
        brightness, contrast, detail = self._split(small)
        self._brightness, self._contrast = (brightness - mean) * gain, contrast * gain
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

        return split_light(small, _PER_WEIGHT, _BUMPS)


def _small(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
