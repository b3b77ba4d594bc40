"""The compiled loops of the interpolation. Importing Numba is slow, so import this on first use."""

import numpy as np
from numpy import float32

from skfer.plugin import kernel

_FAR = float32(1e30)
_MOST_LINKS = 16
# Holds the slopes at zero where the neighbours lie on a line, in squared pixels.
_RIDGE = 1.0
# Neighbours whose vectors are this far off belong to something else, even with no edge between.
_OTHER_MOTION = 5


@kernel
def claim_pixels(cost: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's geodesically nearest point, and its distance, by raster sweeps."""
    height, width = cost.shape
    owner, distance = np.zeros((height, width), np.int32), np.full((height, width), _FAR)
    for index in range(len(points)):
        x, y = int(points[index, 0]), int(points[index, 1])
        owner[y, x], distance[y, x] = index, 0
    for turn in range(4):
        down, right = 1 - 2 * (turn & 1), 1 - 2 * ((turn + 1) >> 1 & 1)
        for i in range(height):
            y = i if down > 0 else height - 1 - i
            for j in range(width):
                x = j if right > 0 else width - 1 - j
                from_y, from_x = y - down if i else y, x - right if j else x
                if j and (not i or distance[y, from_x] < distance[from_y, x]):
                    from_y = y
                else:
                    from_x = x
                if distance[from_y, from_x] + cost[y, x] < distance[y, x]:
                    distance[y, x] = distance[from_y, from_x] + cost[y, x]
                    owner[y, x] = owner[from_y, from_x]
    return owner, distance


@kernel
def link_owners(
    owner: np.ndarray, distance: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's bordering points, padded with -1, and the shortest path to each."""
    links = np.full((count, _MOST_LINKS), -1, np.int32)
    lengths = np.full((count, _MOST_LINKS), _FAR)
    height, width = owner.shape
    for y in range(height):
        for x in range(width):
            for side in range(2):
                to_y, to_x = min(y + side, height - 1), min(x + 1 - side, width - 1)
                a, b = owner[y, x], owner[to_y, to_x]
                for _ in range(2 if a != b else 0):
                    slot = 0
                    while slot < _MOST_LINKS - 1 and links[a, slot] != b and links[a, slot] >= 0:
                        slot += 1
                    length = distance[y, x] + distance[to_y, to_x]
                    if length < lengths[a, slot]:
                        links[a, slot], lengths[a, slot] = b, length
                    a, b = b, a
    return links, lengths


@kernel
def fit_motions(
    matches: np.ndarray, links: np.ndarray, lengths: np.ndarray, neighbors: int
) -> np.ndarray:
    """For each match, the affine motion of its nearest matches, weighted by exp(−distance).

    The result is `(n, 2, 3)`: a component is `a·x + b·y + c`.
    """
    count = len(matches)
    motions = np.empty((count, 2, 3), float32)
    seen_from, distance = np.full(count, -1, np.int32), np.empty(count, float32)
    frontier, sums = np.empty(count, np.int32), np.empty((3, 5))
    for centre in range(count):
        frontier[0], size, seen_from[centre], distance[centre] = centre, 1, centre, 0
        sums[:] = 0
        # Dijkstra's search. The frontier is so short that a scan beats a heap.
        for _ in range(neighbors):
            if size == 0:
                break
            place, reach = 0, _FAR
            for k in range(size):
                if distance[frontier[k]] < reach:
                    place, reach = k, distance[frontier[k]]
            near, size = frontier[place], size - 1
            frontier[place] = frontier[size]
            off_u, off_v = (
                matches[near, 2] - matches[centre, 2],
                matches[near, 3] - matches[centre, 3],
            )
            weight = np.exp(-reach) * (off_u * off_u + off_v * off_v <= _OTHER_MOTION**2)
            x, y = matches[near, 0] - matches[centre, 0], matches[near, 1] - matches[centre, 1]
            for row, factor in enumerate((weight * x, weight * y, weight)):
                for column, value in enumerate(
                    (x, y, float32(1), matches[near, 2], matches[near, 3])
                ):
                    sums[row, column] += factor * value
            for slot in range(_MOST_LINKS):
                other = links[near, slot]
                if other < 0:
                    break
                if seen_from[other] != centre:
                    seen_from[other], distance[other], frontier[size] = centre, _FAR, other
                    size += 1
                distance[other] = min(distance[other], reach + lengths[near, slot])
        total = sums[2, 2]
        mean_x, mean_y = sums[2, 0] / total, sums[2, 1] / total
        xx = sums[0, 0] - mean_x * sums[0, 2] + _RIDGE * total
        yy = sums[1, 1] - mean_y * sums[1, 2] + _RIDGE * total
        xy = sums[0, 1] - mean_x * sums[1, 2]
        for axis in range(2):
            mean = sums[2, 3 + axis] / total
            with_x, with_y = (
                sums[0, 3 + axis] - mean * sums[0, 2],
                sums[1, 3 + axis] - mean * sums[1, 2],
            )
            a = (yy * with_x - xy * with_y) / (xx * yy - xy * xy)
            b = (xx * with_y - xy * with_x) / (xx * yy - xy * xy)
            c = mean - a * (mean_x + matches[centre, 0]) - b * (mean_y + matches[centre, 1])
            motions[centre, axis, 0], motions[centre, axis, 1], motions[centre, axis, 2] = a, b, c
    return motions
