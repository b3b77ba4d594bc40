"""Removing the light from a small patch, in one call."""

import numpy as np
from numpy import float32

from skfer._jit import brief_kernel, helper, kernel


@helper
def _box_mean(image: np.ndarray, reach: int) -> np.ndarray:
    """The mean within `reach` pixels in a square image, mirrored at its edges."""
    side, scale = len(image), float32(1 / (2 * reach + 1))
    total = np.empty(side, float32)
    for _ in range(2):  # Down the columns, writing them as rows; twice.
        turned = np.empty_like(image)
        total[:] = 0
        for y in range(-reach, reach):
            for x in range(side):
                total[x] += image[abs(y), x]
        for y in range(side):
            entering, leaving = side - 1 - abs(side - 1 - y - reach), abs(y - reach)
            for x in range(side):
                total[x] += image[entering, x]
            for x in range(side):
                turned[x, y] = total[x] * scale
            for x in range(side):
                total[x] -= image[leaving, x]
        image = turned
    return image


@helper
def _mean_and_deviation(pixels: np.ndarray) -> tuple[float, float]:
    total = squares = 0
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            grey = int(pixels[y, x])
            total, squares = total + grey, squares + grey * grey
    mean = total / pixels.size
    return mean, np.sqrt(max(squares / pixels.size - mean * mean, 0))


@kernel
def brightest_of_face(patch: np.ndarray, face_size: int) -> int:
    """Three deviations above the mean of the face in the middle of a square patch."""
    margin = round((len(patch) - 0.6 * face_size) / 2)
    end = len(patch) - margin
    mean, deviation = _mean_and_deviation(patch[margin:end, margin:end])
    return min(int(mean + 3 * deviation + 1), 255)


@brief_kernel
def local_contrast(patch: np.ndarray, face_size: int) -> np.ndarray:
    side, reach, ceiling = len(patch), round(face_size / 6), brightest_of_face(patch, face_size)
    detail, squares = np.empty((side, side), float32), np.empty((side, side), float32)
    for y in range(side):
        for x in range(side):
            detail[y, x] = min(float32(patch[y, x]), float32(ceiling))
    shading = _box_mean(detail, reach)
    for y in range(side):
        for x in range(side):
            detail[y, x] -= shading[y, x]
            squares[y, x] = detail[y, x] * detail[y, x]
    energy, total = _box_mean(squares, reach), float32(0)
    for y in range(side):
        for x in range(side):
            total += energy[y, x]
    floor = float32(0.2 * total / energy.size + 0.01)
    for y in range(side):
        for x in range(side):
            detail[y, x] /= np.sqrt(max(energy[y, x], float32(0)) + floor)
    return detail


@helper
def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product. At these sizes, calling BLAS would take longer than the sums."""
    product = np.zeros((len(left), right.shape[1]), float32)
    for row in range(len(left)):
        for k in range(len(right)):
            factor = left[row, k]
            for column in range(right.shape[1]):
                product[row, column] += factor * right[k, column]
    return product


@helper
def _blurred(image: np.ndarray, bumps: np.ndarray) -> np.ndarray:
    rows, middle = _product(bumps, image), np.empty((len(bumps), len(bumps)), float32)
    for j in range(len(bumps)):
        for i in range(len(bumps)):
            total = float32(0)
            for x in range(len(image)):
                total += rows[j, x] * bumps[i, x]
            middle[j, i] = total
    return _product(bumps.T, _product(middle, bumps))


@kernel
def split_light(crop: np.ndarray, per_weight: np.ndarray, bumps: np.ndarray) -> np.ndarray:
    """A square crop's local brightness and contrast, which the light sets, and the detail left.

    `per_weight` is one over the blur of a crop of ones.
    """
    side, total = len(crop), float32(0)
    parts = np.empty((3, side, side), float32)
    brightness, contrast, detail = parts[0], parts[1], parts[2]
    for y in range(side):
        for x in range(side):
            contrast[y, x] = float32(crop[y, x])
    blurred = _blurred(contrast, bumps)
    for y in range(side):
        for x in range(side):
            brightness[y, x] = blurred[y, x] * per_weight[y, x]
        for x in range(side):
            detail[y, x] = float32(crop[y, x]) - brightness[y, x]
        for x in range(side):
            contrast[y, x] = detail[y, x] * detail[y, x]
    energy = _blurred(contrast, bumps)
    for y in range(side):
        for x in range(side):
            energy[y, x] *= per_weight[y, x]
            total += energy[y, x]
    floor = float32(0.1 * total / energy.size + 0.25)
    for y in range(side):
        for x in range(side):
            contrast[y, x] = np.sqrt(energy[y, x] + floor)
        for x in range(side):
            detail[y, x] /= contrast[y, x]
    return parts
