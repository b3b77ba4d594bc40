"""Sparse matches between two frames."""

from collections.abc import Callable
from copy import copy
from typing import NamedTuple

import cv2
import numpy as np

from skfer.plugin import Brox
from skfer_matching._patches import (
    Patches,
    census_patches,
    has_structure,
    hog_patches,
    walsh_features,
)
from skfer_matching._search import Field

_LEAST_STRUCTURE = 1 / 8
_CENSUS_STEPS = 8, 4, 2, 1
_CENSUS_RADII = 8, 6
# How many times a match's cost its rivals must cost. Chosen on generated streets and warped faces.
_CLEAR_LEAD = 1.2
_SAME_VECTOR = 1.5  # Pixels: what rounding can part two estimates of one vector by.
_PATCH_REACH = 12  # Pixels around a match whose patches mostly overlap its own.
_ISLAND_JUMP = 3  # Pixels by which neighbouring vectors of one island may differ.
_DROPPED = np.iinfo(np.int16).min


class Matches(NamedTuple):
    """What a search found. Vectors are rows of `x, y, u, v`."""

    trusted: np.ndarray
    distinctness: np.ndarray  # (d2 − d1) / d1, of each trusted match.
    smooth: np.ndarray  # A pyramid's flow, at other points where the search found nothing better.


def hog_matches(
    first: np.ndarray, second: np.ndarray, stride: int, tolerance: float, island: int
) -> Matches:
    """Matches of HOG patches that a backward search confirms."""
    forward, backward = _both_ways(first, second, stride)
    one, two = hog_patches(first), hog_patches(second)
    for field, patches in ((forward, (one, two)), (backward, (two, one))):
        field.improve(*patches, reach=2)
        field.settle(*patches)
    mutual = forward.agrees_with(backward, tolerance)
    return _vetted(forward, mutual, island, (first, second), (one, two), hog_patches)


def census_matches(
    first: np.ndarray, second: np.ndarray, stride: int, tolerance: float, island: int
) -> Matches:
    """Matches of census patches, coarse to fine, that two backward searches confirm."""
    forward, backward = _both_ways(first, second, stride)
    backwards = backward, copy(backward)
    for step in _CENSUS_STEPS:
        ones, twos = (census_patches(frame, step, _CENSUS_RADII) for frame in (first, second))
        searches = (forward, ones[0], twos[0]), *zip(backwards, twos, ones, strict=True)
        for field, source, target in searches:
            field.improve(source, target, step)
    for field, source, target in searches:
        field.settle(source, target)
    mutual = np.all([forward.agrees_with(field, tolerance) for field in backwards], axis=0)

    def describe(frame: np.ndarray) -> Patches:
        return census_patches(frame, _CENSUS_STEPS[-1], _CENSUS_RADII)[0]

    return _vetted(forward, mutual, island, (first, second), (ones[0], twos[0]), describe)


def _both_ways(first: np.ndarray, second: np.ndarray, stride: int) -> tuple[Field, Field]:
    one, two = walsh_features(first), walsh_features(second)
    return Field(one, two, stride), Field(two, one, stride)


def _vetted(
    field: Field,
    mutual: np.ndarray,
    island: int,
    frames: tuple[np.ndarray, np.ndarray],
    patches: tuple[Patches, Patches],
    describe: Callable[[np.ndarray], Patches],
) -> Matches:
    """Keep the mutual matches that have structure and a clear lead over their rivals.

    On a plain or repeating wall, and in noise, wrong matches are mutual too, and agree with their
    neighbours. What gives them away is that a smooth flow explains the patch just as well.
    """
    flow = Brox().estimate(*frames)
    smooth = np.moveaxis(field.sample(np.moveaxis(flow, -1, 0)), 0, -1)
    smooth_costs = field.costs_in_place(patches[0], describe(_moved_back(frames[1], flow)))
    departs = np.linalg.norm(field.vectors - smooth, axis=-1) > _SAME_VECTOR
    second_best = field.second_best(*patches)
    rivals = np.minimum(second_best, np.where(departs, smooth_costs, np.inf))

    likely = mutual & field.sample(has_structure(frames[0], _LEAST_STRUCTURE))
    clear = _without_islands(field, likely & (rivals > _CLEAR_LEAD * field.costs), island)
    # At an object's rim a patch is half backdrop, so a match there has no clear lead of its own.
    kept = likely & _beside_its_like(field, clear)

    side = 2 * (_PATCH_REACH // field.stride) + 1
    overruled = cv2.dilate((kept & departs).astype(np.uint8), np.ones((side, side), np.uint8))
    is_smooth = ~kept & (overruled == 0) & (smooth_costs <= field.costs)
    return Matches(
        np.hstack([field.points[kept], field.vectors[kept]], dtype=np.float32),
        (second_best / field.costs - 1)[kept],
        np.hstack([field.points[is_smooth], smooth[is_smooth]], dtype=np.float32),
    )


def _moved_back(second: np.ndarray, flow: np.ndarray) -> np.ndarray:
    y, x = np.indices(second.shape, np.float32)
    places = x + flow[..., 0], y + flow[..., 1]
    return cv2.remap(second, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _beside_its_like(field: Field, chosen: np.ndarray) -> np.ndarray:
    """Where a point or one of its eight neighbours is chosen, and has the same vector."""
    vectors = np.where(chosen[..., None], field.vectors, _DROPPED).astype(np.int32)
    padded = np.pad(vectors, ((1, 1), (1, 1), (0, 0)), mode="edge")
    rows, columns = chosen.shape
    found = np.zeros_like(chosen)
    for y, x in np.ndindex(3, 3):
        gap = np.abs(padded[y : y + rows, x : x + columns] - field.vectors)
        found |= np.maximum(gap[..., 0], gap[..., 1]) <= _SAME_VECTOR
    return found


def _without_islands(field: Field, kept: np.ndarray, island: int) -> np.ndarray:
    """Drop groups of up to `island` matches that move unlike everything around them."""
    for axis in range(2):
        values = np.where(kept, field.vectors[..., axis], _DROPPED).astype(np.int16)
        kept = cv2.filterSpeckles(values, _DROPPED, island, _ISLAND_JUMP)[0] != _DROPPED
    return kept
