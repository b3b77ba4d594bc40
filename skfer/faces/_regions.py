"""The parts of a small aligned crop, as masks. Lengths are in face widths."""

import math

import cv2
import numpy as np

from skfer.faces._landmarks import CROP_PUPILS

SIZE = 64
Y, X = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE


def oval(
    center_x: float,
    center_y: float,
    half_width: float,
    half_height: float,
    x: np.ndarray = X,
    y: np.ndarray = Y,
) -> np.ndarray:
    return ((x - center_x) / half_width) ** 2 + ((y - center_y) / half_height) ** 2 < 1


def face_at(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return oval(0.5, 0.54, 0.38, 0.46, x, y)


def eyes_at(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return [oval(pupil.real, pupil.imag, 0.11, 0.055, x, y) for pupil in CROP_PUPILS]


FACE, EYES = face_at(X, Y), eyes_at(X, Y)
EYE_COVER = np.minimum(1.5 * cv2.blur(np.float32(1) * (EYES[0] | EYES[1]), (3, 3)), 1)


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Between two sets of pixels; 0 if either is flat."""
    first, second = ((pixels - pixels.mean()).ravel() for pixels in (first, second))
    return float(first @ second) / math.sqrt(float(first @ first) * float(second @ second) + 1e-12)
