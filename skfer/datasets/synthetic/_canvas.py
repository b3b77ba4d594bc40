"""Soft brushes on a regular grid of points in face units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

# Centre, horizontal and vertical standard deviation, and height of a Gaussian.
Blob = tuple[complex, float, float, float]
# Three points to pass through, width and darkness.
Stroke = tuple[Sequence[complex], float, float]


def bell(distance: np.ndarray) -> np.ndarray:
    # The floor keeps products out of the subnormal range, where arithmetic crawls.
    return np.exp(np.maximum(-0.5 * distance * distance, -25))


def ramp(value: Any, start: Any, end: Any) -> np.ndarray:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def as_pairs(points: np.ndarray) -> np.ndarray:
    """View complex points as float32 ``(..., 2)``, which is how OpenCV and flows hold them."""
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)


def look_up(
    values: np.ndarray, pixels: np.ndarray, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    """Interpolate an image, real or complex, at complex pixel positions."""
    if pixels.ndim == 1:  # OpenCV wants rows, and short ones
        rows = np.resize(pixels, (len(pixels) // 256 + 1, 256))
        return look_up(values, rows, border).reshape(-1, *values.shape[2:])[: len(pixels)]
    if np.iscomplexobj(values):
        # One plane at a time: with two channels, OpenCV 5 rounds positions to 1/32 pixel.
        planes = [look_up(plane, pixels, border) for plane in cv2.split(as_pairs(values))]
        return cv2.merge(planes).view(np.complex64)[..., 0]
    no_second_map: Any = None
    return cv2.remap(values, as_pairs(pixels), no_second_map, cv2.INTER_LINEAR, borderMode=border)


@dataclass(frozen=True)
class Grid:
    """Points `step` apart, as a row of x and a column of y that broadcast together."""

    x: np.ndarray
    y: np.ndarray
    step: float

    @classmethod
    def spanning(cls, corner: complex, shape: tuple[int, int], step: float) -> "Grid":
        rows, columns = (step * np.arange(length, dtype=np.float32) for length in shape)
        return Grid(columns[None] + corner.real, rows[:, None] + corner.imag, step)

    @classmethod
    def between(cls, corner: complex, opposite: complex, step: float) -> "Grid":
        size = (opposite - corner) / step
        return cls.spanning(corner, (int(size.imag) + 2, int(size.real) + 2), step)

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.size, self.x.size

    @property
    def points(self) -> np.ndarray:
        return self.x + 1j * self.y

    def to_cells(self, points: np.ndarray) -> np.ndarray:
        return (points - complex(self.x[0, 0], self.y[0, 0])) * (1 / self.step)

    def inside(self, depth: Any, softness: float = 0.0) -> np.ndarray:
        """Anti-aliased cover of a shape, from each point's distance inside its edge."""
        half = 0.9 * self.step + softness
        return ramp(depth, -half, half)

    def gaussians(
        self, centres: np.ndarray, width: ArrayLike, height: ArrayLike, weights: ArrayLike
    ) -> np.ndarray:
        """Sum upright Gaussians. They are separable, so any number take one matrix product."""
        centres = centres.astype(np.complex64)
        across = bell((self.x.T - centres.real) / np.asarray(width, np.float32))
        down = bell((self.y - centres.imag) / np.asarray(height, np.float32))
        return (down * np.asarray(weights, np.float32)) @ across.T

    def blobs(self, *blobs: Blob) -> np.ndarray:
        return self.gaussians(*(np.array(column) for column in zip(*blobs, strict=True)))

    def paired_blobs(self, *blobs: Blob) -> np.ndarray:
        """Blobs together with their mirror images. One on the midline is drawn once."""
        mirrored = [(-blob[0].conjugate(), *blob[1:]) for blob in blobs if blob[0].real]
        return self.blobs(*blobs, *mirrored)

    def paired_stroke(self, through: Sequence[complex], width: float) -> np.ndarray:
        """A curve through three points that fades towards its ends, and its mirror image."""
        return self.paired_strokes([(through, width, 1.0)])

    def paired_strokes(self, strokes: Sequence[Stroke]) -> np.ndarray:
        """The sum of several such curves, drawn at once."""
        dabs = zip(*(self._dabs(*stroke) for stroke in strokes), strict=True)
        path, widths, weights = (np.concatenate(column) for column in dabs)
        widths, weights = np.tile(widths, 2), np.tile(weights, 2)
        return self.gaussians(np.concatenate([path, -path.conj()]), widths, widths, weights)

    def _dabs(
        self, through: Sequence[complex], width: float, darkness: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centres, widths and weights of the Gaussians that make up a stroke."""
        start, middle, end = through
        drawn_width = float(np.hypot(width, 0.5 * self.step))
        length = abs(middle - start) + abs(end - middle)
        count = int(length / drawn_width) + 4
        along = np.arange(count) / (count - 1)
        arch = along * (1 - along)
        path = start + along * (end - start) + arch * (4 * middle - 2 * (start + end))
        # A line finer than a pixel is drawn wider and fainter, with the same amount of ink.
        ink = darkness * width * length / count / (np.sqrt(2 * np.pi) * drawn_width**2)
        return path, np.full(count, drawn_width), ink * np.sqrt(4 * arch)

    def noise(self, rng: np.random.Generator, grain: float) -> np.ndarray:
        """Smooth noise with features `grain` wide, the same at every resolution."""
        return noise_at(rng, self.points * (1 / grain))


def noise_at(rng: np.random.Generator, points: np.ndarray) -> np.ndarray:
    """Smooth noise of about unit spread, with features 1 wide."""
    tile = cv2.GaussianBlur(rng.standard_normal((128, 128), np.float32), (0, 0), 0.8)
    return 2.9 * look_up(tile, 2 * points + (64 + 64j), cv2.BORDER_REFLECT)


@dataclass(frozen=True)
class Canvas(Grid):
    """A grid with float32 colour planes ``(3, H, W)`` in 0-255 to paint on."""

    planes: np.ndarray

    @classmethod
    def blank(cls, grid: Grid) -> Self:
        return cls(grid.x, grid.y, grid.step, np.zeros((3, *grid.shape), np.float32))

    def part(self, half_width: float, top: float, bottom: float) -> "Canvas":
        """A view of a box about the midline, so that small features cost little."""
        columns = slice(*np.searchsorted(self.x[0], [-half_width, half_width]))
        rows = slice(*np.searchsorted(self.y[:, 0], [top, bottom]))
        return Canvas(self.x[:, columns], self.y[rows], self.step, self.planes[:, rows, columns])

    def paint(self, colour: ArrayLike, cover: Any = 1.0, shade: Any = 1.0) -> None:
        self.planes[...] += (_column(colour) * shade - self.planes) * cover

    def tint(self, gain: ArrayLike, cover: np.ndarray) -> None:
        """Multiply by a colour, which keeps the shading and texture underneath."""
        self.planes[...] *= 1 + (_column(gain) - 1) * cover

    def to_image(self) -> np.ndarray:
        return cv2.merge(list(to_bytes(self.planes)))


def to_bytes(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def _column(colour: ArrayLike) -> np.ndarray:
    return np.asarray(colour, np.float32).reshape(-1, 1, 1)
