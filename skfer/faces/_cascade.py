"""Running OpenCV's frontal-face Haar cascade at one window size and roll.

`cv2.CascadeClassifier` spends longer on a frame than the rest of the pipeline does. This runs the
same cascade a stage at a time over the surviving windows, without branches, and can pass over
faces that are known already.
"""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy import float32, uint32

from skfer._jit import helper, kernel
from skfer._opencv import contrib, wrong_build
from skfer.faces._kernels import sample_points

WINDOW = 24
_LEAST_DEVIATION = 2.5

# Each stump's three rectangles (x, y, width, height); its three weights, threshold and two
# answers; and each stage's last stump and threshold.
Cascade = tuple[np.ndarray, np.ndarray, np.ndarray]
# Its first pixel's place in the image, and the step to the next one in a row.
View = tuple[float, float, float, float]


@cache
def load_cascade() -> Cascade:
    path = Path(contrib("data").haarcascades) / "haarcascade_frontalface_default.xml"
    if not path.is_file():
        raise wrong_build(path.name)
    root = ElementTree.parse(path)

    def numbers(parent: ElementTree.Element, query: str) -> list[list[str]]:
        return [(element.text or "").split() for element in parent.iterfind(query)]

    features = [numbers(item, "rects/_") for item in root.iterfind("cascade/features/_")]
    rectangles = np.array([[*rects, ["0"] * 5][:3] for rects in features], float)
    stages = root.getroot().findall("cascade/stages")[0]
    nodes = np.array(numbers(stages, ".//internalNodes"), float)
    rectangles = rectangles[nodes[:, 2].astype(int)]
    answers = np.array(numbers(stages, ".//leafValues"), float)
    stumps = np.column_stack([rectangles[..., 4], nodes[:, 3], answers])
    ends = np.array(numbers(stages, "_/maxWeakCount"), float).cumsum()
    thresholds = np.array(numbers(stages, "_/stageThreshold"), float)
    return (
        rectangles[..., :4].astype(uint32),
        stumps.astype(float32),
        np.column_stack([ends, thresholds - 1e-5]),
    )


@helper
def _corners(rectangle: np.ndarray, row: uint32) -> tuple[np.uint64, ...]:
    top, width = rectangle[1] * row + rectangle[0], rectangle[2]
    bottom = top + rectangle[3] * row
    return np.uint64(top), np.uint64(top + width), np.uint64(bottom), np.uint64(bottom + width)


@helper
def _area(sums: np.ndarray, at: uint32, corners: tuple[np.uint64, ...]) -> np.int32:
    """The sums may wrap around, since the differences that matter are small."""
    a, b, c, d = corners
    return np.int32(sums[at + a] - sums[at + b] - sums[at + c] + sums[at + d])


@helper
def _middle(view: View, column: int, row: int) -> tuple[float, float]:
    """Where in the image the window that starts at a pixel of the view has its middle."""
    x, y, cos, sin = view
    across, down = column + (WINDOW - 1) / 2, row + (WINDOW - 1) / 2
    return x + cos * across - sin * down, y + sin * across + cos * down


@helper
def _integrate(
    image: np.ndarray,
    view: View,
    rows: int,
    columns: int,
    tones: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Fill the flat integral images of a view and of its squares, sampled a row at a time."""
    x, y, cos, sin = view
    row = uint32(columns + 1)
    for i in range(row):
        sums[i] = squares[i] = 0
    points, corners = np.empty((3, columns), float32), np.empty(columns, np.int32)
    xs, ys, values = points[0], points[1], points[2]
    for j in range(rows):
        start_x, start_y = float32(x - sin * j), float32(y + cos * j)
        for i in range(columns):
            xs[i] = start_x + float32(cos) * float32(np.int32(i))
            ys[i] = start_y + float32(sin) * float32(np.int32(i))
        sample_points(image, xs, ys, corners, values)
        total = total_square = np.uint64(0)
        sums[(j + 1) * row] = squares[(j + 1) * row] = 0
        for i in range(columns):
            grey = np.uint64(tones[np.uint8(values[i] + float32(0.5))])
            total, total_square = total + grey, total_square + grey * grey
            above = uint32(j * row + i + 1)
            sums[above + row] = sums[above] + total
            squares[above + row] = squares[above] + total_square


@kernel
def scan(
    image: np.ndarray,
    x: float,
    y: float,
    reach_x: float,
    reach_y: float,
    side: float,
    roll: float,
    stride: int,
    taken: np.ndarray,
    tones: np.ndarray,
    rectangles: np.ndarray,
    stumps: np.ndarray,
    stages: np.ndarray,
) -> np.ndarray:
    """Return `(x, y, margin)` for each window that passes, of those centred within reach of (x, y).

    `stride` is in 24ths of a window. No window is centred in a circle `(x, y, radius)` of `taken`.
    `tones` maps the image's grey values to those that the cascade sees.
    """
    scale = side / WINDOW
    cos, sin = np.cos(roll), np.sin(roll)
    steps_x = int((reach_x * cos + reach_y * abs(sin)) / scale * 2 / stride + 0.5)
    steps_y = int((reach_y * cos + reach_x * abs(sin)) / scale * 2 / stride + 0.5)
    columns, rows = steps_x * stride + WINDOW, steps_y * stride + WINDOW
    cos, sin, row = cos * scale, sin * scale, uint32(columns + 1)

    # The view is the turned and scaled image, in which a window is 24 pixels wide.
    left, top = (1 - columns) / 2, (1 - rows) / 2
    view = x + cos * left - sin * top, y + sin * left + cos * top, cos, sin
    places, count = np.empty((steps_x + 1) * (steps_y + 1), uint32), 0
    for j in range(steps_y + 1):
        for i in range(steps_x + 1):
            at_x, at_y = _middle(view, i * stride, j * stride)
            free = abs(at_x - x) <= reach_x + scale and abs(at_y - y) <= reach_y + scale
            for k in range(len(taken)):
                free &= (at_x - taken[k, 0]) ** 2 + (at_y - taken[k, 1]) ** 2 > taken[k, 2] ** 2
            places[count] = (j * row + i) * stride
            count += free
    if not count:
        return np.empty((0, 3))

    sums, squares = np.empty((rows + 1) * row, uint32), np.empty((rows + 1) * row, uint32)
    _integrate(image, view, rows, columns, tones, sums, squares)
    inner, pixels = (
        _corners(np.array([1, 1, WINDOW - 2, WINDOW - 2], uint32), row),
        (WINDOW - 2) ** 2,
    )
    contrasts, scores = np.empty(count, float32), np.empty(count, float32)
    for k in range(count):
        mean = _area(sums, places[k], inner) / pixels
        deviation = np.sqrt(max(_area(squares, places[k], inner) / pixels - mean * mean, 0))
        contrasts[k], scores[k] = deviation * pixels, deviation - _LEAST_DEVIATION

    first = 0
    for stage in range(len(stages) + 1):
        alive = 0
        for k in range(count):
            places[alive], contrasts[alive] = places[k], contrasts[k]
            scores[alive] = score = scores[k]
            alive += score >= 0
        count = alive
        if stage == len(stages) or not count:
            break
        for k in range(count):
            scores[k] = -stages[stage, 1]
        for stump in range(first, int(stages[stage, 0])):
            one, two = _corners(rectangles[stump, 0], row), _corners(rectangles[stump, 1], row)
            three = _corners(rectangles[stump, 2], row)
            w1, w2, w3 = stumps[stump, 0], stumps[stump, 1], stumps[stump, 2]
            limit, high, gain = (
                stumps[stump, 3],
                stumps[stump, 5],
                stumps[stump, 4] - stumps[stump, 5],
            )
            for k in range(count):
                at = places[k]
                value = w1 * float32(_area(sums, at, one)) + w2 * float32(_area(sums, at, two))
                if w3:
                    value += w3 * float32(_area(sums, at, three))
                scores[k] += high + gain * float32(value < limit * contrasts[k])
        first = int(stages[stage, 0])
    found = np.empty((count, 3))
    for k in range(count):
        found[k, 0], found[k, 1] = _middle(view, places[k] % row, places[k] // row)
        found[k, 2] = scores[k]
    return found
