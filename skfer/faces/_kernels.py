"""The inner loops of alignment and of fitting head motion."""

import numpy as np
from numpy import float32

from skfer._jit import brief_kernel, helper, kernel

_LONGEST_STEP = 0.08


@helper
def sample_points(
    image: np.ndarray, xs: np.ndarray, ys: np.ndarray, corners: np.ndarray, values: np.ndarray
) -> None:
    """Fill `values` bilinearly from an image of at least 2×2 pixels, whose edges extend outward.

    `xs`, `ys` and the int32 `corners` are overwritten: the addresses come first, in a loop of their
    own that can be vectorised.
    """
    height, width = np.int32(image.shape[0]), np.int32(image.shape[1])
    zero, pixels = np.int32(0), image.reshape(-1)
    for i in range(len(xs)):
        x = min(max(xs[i], float32(0)), float32(width - 1))
        y = min(max(ys[i], float32(0)), float32(height - 1))
        left = min(max(np.int32(x), zero), np.int32(width - 2))
        top = min(max(np.int32(y), zero), np.int32(height - 2))
        xs[i], ys[i], corners[i] = x - float32(left), y - float32(top), top * width + left
    one, row = np.uint64(1), np.uint64(width)
    for i in range(len(xs)):
        at = np.uint64(np.uint32(corners[i]))
        a, b = float32(pixels[at]), float32(pixels[at + one])
        c, d = float32(pixels[at + row]), float32(pixels[at + row + one])
        upper, lower = a + xs[i] * (b - a), c + xs[i] * (d - c)
        values[i] = upper + ys[i] * (lower - upper)


@helper
def sample_grid(image: np.ndarray, matrix: np.ndarray, height: int, width: int) -> np.ndarray:
    """Sample an image under an affine `matrix` from the result's pixels to its own."""
    points, corners = np.empty((3, height * width), float32), np.empty(height * width, np.int32)
    xs, ys = points[0].reshape(height, width), points[1].reshape(height, width)
    step_x, step_y = float32(matrix[0, 0]), float32(matrix[1, 0])
    for y in range(height):
        start_x = float32(matrix[0, 1] * y + matrix[0, 2])
        start_y = float32(matrix[1, 1] * y + matrix[1, 2])
        for x in range(width):
            xs[y, x] = start_x + step_x * float32(np.int32(x))
            ys[y, x] = start_y + step_y * float32(np.int32(x))
    sample_points(image, points[0], points[1], corners, points[2])
    return points[2].reshape(height, width)


@brief_kernel
def match_template(
    image: np.ndarray, probes: np.ndarray, warp: np.ndarray, steps: int, tolerance: float
) -> float:
    """Improve in place the affine `warp` from a template's centred unit square to `image`.

    This is the inverse compositional form of ECC (Evangelidis and Psarakis, 2008). The rows of
    `probes` are x, y, the weights, the weighted template, and the six steps' linear maps.
    Returns the correlation.
    """
    count = probes.shape[1]
    xs, ys, weights = probes[0], probes[1], probes[2]
    values, sums = np.empty(count, float32), np.empty(8)
    at_x, at_y, corners = (
        np.empty(count, float32),
        np.empty(count, float32),
        np.empty(count, np.int32),
    )
    correlation = 0.0
    for _ in range(steps):
        a, b, c = float32(warp[0, 0]), float32(warp[0, 1]), float32(warp[0, 2])
        d, e, f = float32(warp[1, 0]), float32(warp[1, 1]), float32(warp[1, 2])
        if max(abs(a), abs(b), abs(c), abs(d), abs(e), abs(f)) > 1e4:
            return 0.0
        energy = float32(0)
        for i in range(count):
            at_x[i], at_y[i] = a * xs[i] + b * ys[i] + c, d * xs[i] + e * ys[i] + f
        sample_points(image, at_x, at_y, corners, values)
        for i in range(count):
            energy += weights[i] * values[i] * values[i]
        for row in range(8):
            probe, total = probes[row + 2], float32(0)
            for i in range(count):
                total += probe[i] * values[i]
            sums[row] = total
        correlation = sums[1] / np.sqrt(max(energy - sums[0] ** 2, 0) + 1e-9)
        if correlation < 0.02:
            return 0.0
        change = 0.0
        for row in range(2, 8):
            sums[row] /= -sums[1]
            change = max(change, abs(sums[row]))
        # Far from the optimum the correlation is weak, and a full step would overshoot.
        damping = min(1.0, _LONGEST_STEP / change)
        for row in range(2):
            p, q = warp[row, 0], warp[row, 1]
            for column in range(3):
                warp[row, column] += damping * (p * sums[2 + column] + q * sums[5 + column])
        if change < tolerance:
            break
    return correlation


@helper
def _compose(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    product = np.zeros((3, 3))
    for row in range(3):
        for column in range(3):
            for k in range(3):
                product[row, column] += outer[row, k] * inner[k, column]
    return product


@helper
def _fit_similarity(points: np.ndarray, softness: float32) -> np.ndarray:
    """The similarity nearest to the motion of centred points, given as rows x, y, u and v.

    It minimises the sum of distances, not of their squares, so that moving skin counts for little.
    """
    x, y, u, v = points[0], points[1], points[2], points[3]
    zoom = turn = shift_x = shift_y = float32(0)
    for step in range(8):
        total = sum_x = sum_y = sum_u = sum_v = square = dot = cross = float32(0)
        for i in range(len(x)):
            miss_x = zoom * x[i] - turn * y[i] + shift_x - u[i]
            miss_y = turn * x[i] + zoom * y[i] + shift_y - v[i]
            miss = np.sqrt(miss_x * miss_x + miss_y * miss_y) if step else float32(0)
            weight = float32(1) / (miss + softness)
            total += weight
            sum_x, sum_y = sum_x + weight * x[i], sum_y + weight * y[i]
            sum_u, sum_v = sum_u + weight * u[i], sum_v + weight * v[i]
            square += weight * (x[i] * x[i] + y[i] * y[i])
            dot += weight * (x[i] * u[i] + y[i] * v[i])
            cross += weight * (x[i] * v[i] - y[i] * u[i])
        spread = square - (sum_x * sum_x + sum_y * sum_y) / total
        zoom = (dot - (sum_x * sum_u + sum_y * sum_v) / total) / spread
        turn = (cross - (sum_x * sum_v - sum_y * sum_u) / total) / spread
        shift_x = (sum_u - zoom * sum_x + turn * sum_y) / total
        shift_y = (sum_v - turn * sum_x - zoom * sum_y) / total
    motion = np.zeros((3, 3))
    motion[0, 0], motion[0, 1], motion[0, 2] = 1 + zoom, -turn, shift_x
    motion[1, 0], motion[1, 1], motion[1, 2] = turn, 1 + zoom, shift_y
    motion[2, 2] = 1
    return motion


@brief_kernel
def fit_head(
    look: np.ndarray,
    flow: np.ndarray,
    band: np.ndarray,
    pose: np.ndarray,
    from_pixels: np.ndarray,
    softness: float,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Move a pose by the similarity that best explains a band of the flow to its crop, `look`.

    Returns the new pose, the mean distance moved, and the crop as it would be there.
    """
    to_frame = _compose(pose, from_pixels)
    a, b, c, d = to_frame[0, 0], to_frame[0, 1], to_frame[1, 0], to_frame[1, 1]
    top, bottom, left, right = band[0], band[1], band[2], band[3]
    middle_x, middle_y = (left + right - 1) / 2, (top + bottom - 1) / 2
    # In the frame's proportions, since the crop of a whole frame may be stretched.
    points, count = np.empty((4, (bottom - top) * (right - left)), float32), 0
    for row in range(top, bottom):
        for column in range(left, right):
            x, y, u, v = (
                column - middle_x,
                row - middle_y,
                flow[row, column, 0],
                flow[row, column, 1],
            )
            points[0, count], points[1, count] = a * x + b * y, c * x + d * y
            points[2, count], points[3, count] = a * u + b * v, c * u + d * v
            count += 1
    motion = _fit_similarity(points, float32(softness))
    zoom, turn = motion[0, 0] - 1, motion[1, 0]
    radius = (right - left) / 3 * np.sqrt(a * a + c * c)
    distance = np.sqrt(motion[0, 2] ** 2 + motion[1, 2] ** 2 + (zoom**2 + turn**2) * radius**2)
    center_x = a * middle_x + b * middle_y + to_frame[0, 2]
    center_y = c * middle_x + d * middle_y + to_frame[1, 2]
    motion[0, 2] -= zoom * center_x - turn * center_y
    motion[1, 2] -= turn * center_x + zoom * center_y

    to_crop, area = np.zeros((3, 3)), a * d - b * c
    to_crop[0, 0], to_crop[0, 1], to_crop[1, 0], to_crop[1, 1] = (
        d / area,
        -b / area,
        -c / area,
        a / area,
    )
    for row in range(2):
        to_crop[row, 2] = -to_crop[row, 0] * to_frame[0, 2] - to_crop[row, 1] * to_frame[1, 2]
    to_crop[2, 2] = 1
    move = _compose(to_crop, _compose(motion, to_frame))
    return _compose(motion, pose), distance, sample_grid(look, move, look.shape[0], look.shape[1])


@brief_kernel
def gradient_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Correlate two crops by their gradients, which tell faces apart better than shading does."""
    height, width = first.shape
    dot = first_energy = second_energy = float32(1e-6)
    for y in range(3, height - 2):
        for k in range(width - 8):
            ax, ay = first[y, k + 5] - first[y, k + 3], first[y + 1, k + 4] - first[y - 1, k + 4]
            bx = second[y, k + 5] - second[y, k + 3]
            by = second[y + 1, k + 4] - second[y - 1, k + 4]
            dot += ax * bx + ay * by
            first_energy += ax * ax + ay * ay
            second_energy += bx * bx + by * by
    return dot / np.sqrt(np.float64(first_energy) * second_energy)


@kernel
def weighted_sums(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`weights @ rows.T`, without the threads that BLAS would start."""
    sums = np.empty((len(weights), len(rows)), float32)
    for i in range(len(weights)):
        for j in range(len(rows)):
            total = float32(0)
            for k in range(rows.shape[1]):
                total += weights[i, k] * rows[j, k]
            sums[i, j] = total
    return sums


@brief_kernel
def look_ahead(places: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Sample a square map where a flow, in units of its side, leads. It runs on past its edges."""
    side, result = len(places), np.empty_like(places)
    for row in range(side):
        for column in range(side):
            x, y = column + flow[row, column, 0] * side, row + flow[row, column, 1] * side
            left, top = min(max(int(x), 0), side - 2), min(max(int(y), 0), side - 2)
            x, y = x - left, y - top
            for axis in range(2):
                upper = (1 - x) * places[top, left, axis] + x * places[top, left + 1, axis]
                lower = (1 - x) * places[top + 1, left, axis] + x * places[top + 1, left + 1, axis]
                result[row, column, axis] = upper + y * (lower - upper)
    return result
