"""The inner loop of reading a video."""

import numpy as np

from skfer._jit import kernel

_OFFSET = np.float32(0.5 - 16 * 255 / 219)  # The half rounds.


@kernel
def full_range(plane: np.ndarray, height: int, width: int) -> np.ndarray:
    """Stretch studio luma, from 16 to 235, over 0 to 255. OpenCV takes over twice as long."""
    grey = np.empty((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            level = np.float32(plane[y, x]) * np.float32(255 / 219) + _OFFSET
            grey[y, x] = min(max(np.int32(level), np.int32(0)), np.int32(255))
    return grey
