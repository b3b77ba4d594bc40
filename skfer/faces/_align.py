"""Levelling and centring a face by matching it to a mean face, without landmarks."""

import math
from functools import cache, partial
from importlib.resources import files

import cv2
import numpy as np

from skfer.faces._geometry import Pyramid, center_of, side_of, square_pose
from skfer.faces._light import normalize_contrast
from skfer.io import read_frame

MEAN_FACE_SIZE = 64
LEAST_CORRELATION = 0.4  # Below this, an alignment is no better than the detector's box.
# Side of the face in pixels, most steps, and the step at which to stop.
_STAGES = ((16, 20, 0.01), (48, 12, 0.002))
# Zoom, turn and the two shifts, in the six numbers of an affine map.
_SIMILARITIES = np.array([[1, 0, 0, 0, 1, 0], [0, -1, 0, 1, 0, 0], *np.eye(6)[[2, 5]]])
_CONTEXT = 1.5
_WITH_CONTEXT = square_pose(0.5, 0.5, _CONTEXT)
# Of the face's brightness. A dark wall or dark hair reverses the contrast of the face's outline.
_DARK_SHARE, _DARKEST_SHARE = 0.6, 0.4
# Correlations, from London faces cut out on black: a weaker fit may owe this much to the outline.
_BEYOND_AN_OUTLINE, _OUTLINE_WORTH = 0.7, 0.2


def align_face(pyramid: Pyramid, pose: np.ndarray) -> tuple[np.ndarray, float]:
    """Refine a rough pose, and give its correlation with the mean face: 0 if the fit strays."""
    face, surround = _face_and_surround(pyramid.sample(pose @ _WITH_CONTEXT, 24))
    if surround >= _DARK_SHARE * face:
        return _align(pyramid, pose, dark_surround=False)
    # Against black, the face's outline would outweigh its eyes and mouth.
    align = partial(_align, pyramid, darkest=round(_DARKEST_SHARE * face))
    fit = align(pose, dark_surround=True)
    if fit[1] > _BEYOND_AN_OUTLINE:
        return fit
    pose, correlation = max(fit, align(pose, dark_surround=False), key=lambda fit: fit[1])
    return pose, correlation if correlation > _BEYOND_AN_OUTLINE else max(
        correlation - _OUTLINE_WORTH, 0
    )


def _align(
    pyramid: Pyramid, pose: np.ndarray, dark_surround: bool, darkest: int = 0
) -> tuple[np.ndarray, float]:
    from skfer.faces._kernels import match_template

    aligned, correlation = pose, 0.0
    for size, steps, tolerance in _STAGES:
        side = round(size * _CONTEXT)
        patch = pyramid.sample(aligned @ _WITH_CONTEXT, side)
        patch = np.maximum(patch, darkest) if darkest else patch
        probes = _probes(size, dark_surround)
        middle = (side - 1) / 2
        warp = np.array([[size, 0, middle], [0, size, middle]])
        correlation = match_template(
            normalize_contrast(patch, size), probes, warp, steps, tolerance
        )
        # The affine fit absorbs a long or a wide face. Only its similarity part moves the crop.
        (a, b, x), (c, d, y) = warp.tolist()
        zoom, roll = math.hypot(a + d, c - b) / (2 * size), math.atan2(c - b, a + d)
        stretch = math.hypot(a - d, c + b) / (2 * size)
        if not (correlation > 0.3 and 0.6 < zoom < 1.5 and abs(roll) < 0.6 and stretch < 0.2):
            return pose, 0.0
        shift = (x - middle) / size, (y - middle) / size
        aligned = aligned @ square_pose(0.5 + shift[0], 0.5 + shift[1], zoom, roll)
    if math.dist(center_of(aligned), center_of(pose)) > 0.25 * side_of(pose):
        return pose, 0.0
    return aligned, correlation


def _face_and_surround(patch: np.ndarray) -> tuple[float, float]:
    """The brightness of a face, and of what is beside it on the brighter side."""
    sixth = len(patch) // 6
    rows = patch[2 * sixth : -2 * sixth]
    left, right = cv2.mean(rows[:, :sixth])[0], cv2.mean(rows[:, -sixth:])[0]
    return cv2.mean(rows[:, 2 * sixth : -2 * sixth])[0], max(left, right)


def clip_to_face(patch: np.ndarray, face_size: int) -> np.ndarray:
    """Limit a patch to the grey values of the face in its middle.

    Otherwise the outline of a dark face on a bright wall outweighs its eyes and mouth.
    """
    from skfer.faces._contrast_kernels import brightest_of_face

    return np.minimum(patch, brightest_of_face(patch, face_size))


def mean_face(dark_surround: bool = False) -> np.ndarray:
    """The contrast-normalised mean of the London faces (see NOTICE), as uint8."""
    both = read_frame(str(files("skfer.faces") / "mean_face.png"))
    return np.hsplit(both, 2)[int(dark_surround)]


@cache
def _probes(size: int, dark_surround: bool) -> np.ndarray:
    """All that `match_template` needs of the mean face at one size."""
    face = cv2.resize(mean_face(dark_surround), (size, size), interpolation=cv2.INTER_AREA).astype(
        float
    )
    y, x = (np.mgrid[:size, :size] + 0.5) / size - 0.5
    # Hair, background and the ends of the jaw differ too much between people to help.
    weights = np.clip(4 * (1 - (x / 0.47) ** 2 - (y / 0.5) ** 2), 0, 1)
    weights *= np.interp(y, [0.1, 0.2], [1, 0.3])  # The mouth may not be at rest.
    used = weights > 0
    dy, dx = (size * slope[used] for slope in np.gradient(face))
    x, y, face, weights = x[used], y[used], face[used], weights[used] / weights.sum()
    face -= weights @ face
    freedoms = np.eye(6) if size > _STAGES[0][0] else _SIMILARITIES  # Fewer stray less.
    slopes = freedoms @ [dx * x, dx * y, dx, dy * x, dy * y, dy]
    basis = np.vstack([slopes, face, np.ones_like(x)])
    solve = freedoms.T @ np.linalg.solve((basis * weights) @ basis.T, basis * weights)[:-2]
    spread = math.sqrt(weights @ face**2)
    return np.vstack([x, y, weights, weights * face / spread, solve * spread], dtype=np.float32)
