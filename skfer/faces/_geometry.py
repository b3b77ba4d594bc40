"""Where a face is in a frame, and sampling it from there.

A *pose* is a 3×3 matrix from the unit square of a crop to the pixels of a frame.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

_SAMPLING = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
Affine = tuple[float, float, float, float, float, float]  # The first two rows of a matrix.


def square_pose(center_x: float, center_y: float, side: float, roll: float = 0.0) -> np.ndarray:
    """The pose of a square, turned clockwise by `roll` radians."""
    a, b = side * math.cos(roll), side * math.sin(roll)
    return np.array([[a, -b, center_x - (a - b) / 2], [b, a, center_y - (a + b) / 2], [0, 0, 1]])


def box_pose(x: float, y: float, width: float, height: float) -> np.ndarray:
    """The pose of a box whose first pixel is `(x, y)`."""
    return np.array([[width, 0, x - 0.5], [0, height, y - 0.5], [0, 0, 1]])


def side_of(pose: np.ndarray) -> float:
    return math.hypot(pose[0, 0], pose[1, 0])


def center_of(pose: np.ndarray) -> tuple[float, float]:
    (a, b, x), (c, d, y), _ = pose.tolist()
    return x + (a + b) / 2, y + (c + d) / 2


def gap(one: np.ndarray, other: np.ndarray) -> float:
    """About how far apart the edges of two squares are."""
    return math.dist(center_of(one), center_of(other)) + side_of(one - other) / 2


def overlap(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two poses are on the same face."""
    return math.dist(center_of(one), center_of(other)) < 0.45 * max(side_of(one), side_of(other))


def room_beside(pose: np.ndarray, shape: tuple[int, ...]) -> float:
    """The widest strip of a frame that a square leaves free, in sides of the square."""
    (x, y), (height, width) = center_of(pose), shape
    return max(x, y, width - x, height - y) / side_of(pose) - 0.5


@lru_cache
def from_pixels(width: int, height: int | None = None) -> np.ndarray:
    """The matrix from a crop's pixels to its unit square."""
    height = height or width
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


class Pyramid:
    """A grey frame and its halvings, made when first needed."""

    def __init__(self, frame: np.ndarray) -> None:
        self.shape = frame.shape
        self._levels = [np.ascontiguousarray(frame)]
        # A part of a frame starts at some place in it, and may lack the finest levels.
        self._left = self._top = self._finest = 0

    @property
    def frame(self) -> np.ndarray:
        return self._levels[0]

    def part(self, x: float, y: float, reach: float, spacing: float) -> "Pyramid":
        """A copy of the square around a point, fine enough for samples `spacing` pixels apart.

        It takes the same poses as the whole.
        """
        shrink = 2**self._finest
        (height, width), span = self.frame.shape, 2 * reach / shrink
        left, right = _extent((x - reach - self._left) / shrink, span, 0, width)
        top, bottom = _extent((y - reach - self._top) / shrink, span, 0, height)
        image, level = self.frame[top:bottom, left:right], max(_level_for(spacing), self._finest)
        for _ in range(level - self._finest):
            image = cv2.pyrDown(image)
        part = Pyramid(image if image.base is None else image.copy())
        part.shape, part._finest = self.shape, level
        part._left, part._top = self._left + left * shrink, self._top + top * shrink
        return part

    def sample(self, pose: np.ndarray, width: int, height: int | None = None) -> np.ndarray:
        """A quick crop for searching and fitting, from the nearest level."""
        return self.warp(pose @ from_pixels(width, height), width, height or width)

    def warp(self, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
        """As `sample`, by a matrix from the crop's pixels to the frame's."""
        level = max(_level_for(side_of(matrix)), self._finest)
        return _warp(self._level(level), self._on_level(matrix, level), width, height)

    def view(self, pose: np.ndarray, size: int) -> np.ndarray:
        """A crop as the networks are used to it: sharp, and black beyond the frame."""
        matrix = pose @ from_pixels(size)
        level = max(math.ceil(math.log2(side_of(matrix))) - 1, self._finest)
        affine = self._on_level(matrix, level)
        return _warp(self._level(level), affine, size, size, cv2.BORDER_CONSTANT)

    def nearest_level(self, spacing: float) -> tuple[np.ndarray, int]:
        """The level of a whole frame that suits samples this many pixels apart, and its factor."""
        level = _level_for(spacing)
        return self._level(level), 2**level

    def crop(self, pose: np.ndarray, size: int) -> np.ndarray:
        """A crop blurred in proportion to its shrinking, so that it looks alike at any scale."""
        matrix = pose @ from_pixels(size)
        (a, b, _), (c, d, _), _ = matrix.tolist()
        scale = min(math.hypot(a, c), math.hypot(b, d))
        level, taps = self._blur_for(scale)
        image, (a, b, x, c, d, y) = self._level(level), self._on_level(matrix, level)
        if taps is not None:
            left, right = _extent(x, a * size, b * size, image.shape[1])
            top, bottom = _extent(y, c * size, d * size, image.shape[0])
            image = cv2.sepFilter2D(image[top:bottom, left:right], -1, taps, taps)
            x, y = x - left, y - top
        return _warp(image, (a, b, x, c, d, y), size, size)

    def remap(self, places: np.ndarray, size: int, width: float) -> np.ndarray:
        """As `crop`, by a coarse map from the crop to the frame, of a face that is `width` wide."""
        level, taps = self._blur_for(width / size)
        image, shrink = self._level(level), 0.5**level
        x, y = -self._left * shrink, -self._top * shrink
        if taps is not None:
            low_x, low_y, span_x, span_y = cv2.boundingRect(places.reshape(-1, 2))
            left, right = _extent(low_x * shrink + x, span_x * shrink, 0, image.shape[1])
            top, bottom = _extent(low_y * shrink + y, span_y * shrink, 0, image.shape[0])
            image = cv2.sepFilter2D(image[top:bottom, left:right], -1, taps, taps)
            x, y = x - left, y - top
        places = cv2.transform(places, np.array([[shrink, 0, x], [0, shrink, y]]))
        places = cv2.resize(places, (size, size), interpolation=cv2.INTER_CUBIC)
        return cv2.remap(image, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def _blur_for(self, scale: float) -> tuple[int, np.ndarray | None]:
        """The level to shrink by `scale` from, and the taps of the blur that it still needs."""
        # Each halving blurs too: take the smallest level that is not yet too blurred.
        variance = (0.4 * scale) ** 2 if scale > 1.3 else 0
        level = max(int(math.log(3 * variance + 1, 4)), self._finest)
        sigma = math.sqrt(max(variance - (4**level - 1) / 3, 0)) / 2**level
        return level, _gaussian(round(100 * sigma)) if sigma > 0.3 else None

    def _level(self, level: int) -> np.ndarray:
        while len(self._levels) <= level - self._finest:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[level - self._finest]

    def _on_level(self, matrix: np.ndarray, level: int) -> Affine:
        (a, b, x), (c, d, y), _ = matrix.tolist()
        k = 0.5**level
        return a * k, b * k, (x - self._left) * k, c * k, d * k, (y - self._top) * k


@lru_cache
def _gaussian(percent: int) -> np.ndarray:
    """The taps for a deviation in hundredths of a pixel."""
    return cv2.getGaussianKernel(2 * round(0.024 * percent) + 1, percent / 100, cv2.CV_32F)


def _level_for(spacing: float) -> int:
    return max(int(math.log2(spacing) + 0.25), 0)


def _extent(origin: float, across: float, down: float, length: int) -> tuple[int, int]:
    """The pixels along one axis that a crop reads, with a margin for its blur."""
    low, high = origin + min(across, 0) + min(down, 0), origin + max(across, 0) + max(down, 0)
    return int(min(max(low - 4, 0), length - 1)), int(min(max(high + 4, 0), length - 1)) + 1


def _warp(
    image: np.ndarray, affine: Affine, width: int, height: int, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    matrix = np.array(affine).reshape(2, 3)
    return cv2.warpAffine(image, matrix, (width, height), None, _SAMPLING, border)
