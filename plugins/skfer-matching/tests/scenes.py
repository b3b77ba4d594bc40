"""Generated streets, whose flow is known."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

WALLS = "plain", "windows", "stripes", "rough"


def street(seed, walls=WALLS, noise=1.0, size=256):
    """Two frames and the true flow of six buildings before a rough backdrop, as a camera passes.

    Each moves affinely, and the nearest by about 16 px.
    """
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:size, :size].astype(np.float32)
    frames, flow = np.zeros((2, size, size)), np.zeros((size, size, 2))
    angle = random.uniform(0, 2 * np.pi)
    for layer, speed in enumerate(np.linspace(4, 16, 7)):
        shift = speed * np.array([np.cos(angle), np.sin(angle)])
        linear = np.eye(2) + random.normal(0, 0.01, (2, 2))
        motion = np.column_stack([linear, shift + (np.eye(2) - linear).sum(axis=1) * size / 2])
        # Layers are drawn on a larger canvas, so that what enters the frame is there to be seen.
        margin, side = 32, size + 64
        picture = _wall(random.choice(walls) if layer else "rough", side, random)
        cover = np.full((side, side), layer == 0, np.float32)
        left, top = random.integers(0, size - 32, 2)
        width, height = random.integers(size // 4, size // 2, 2)
        cover[top : top + height, left : left + width] = 1
        back = cv2.invertAffineTransform(motion).astype(np.float32)
        places = (x, y), [row[0] * x + row[1] * y + row[2] for row in back]
        for frame, (at_x, at_y) in zip(frames, places, strict=True):
            seen, share = (
                cv2.remap(image, at_x + margin, at_y + margin, cv2.INTER_CUBIC).clip(0)
                for image in (picture, cover)
            )
            frame += share.clip(0, 1) * (seen - frame)
        shown = cover[margin:-margin, margin:-margin] > 0
        flow[shown] = (np.dstack([x, y, np.ones_like(x)]) @ (motion - np.eye(2, 3)).T)[shown]
    frames += random.normal(0, noise, frames.shape)
    return *np.rint(frames).clip(0, 255).astype(np.uint8), flow


def _wall(kind, side, random):
    y, x = np.mgrid[:side, :side]
    across, down = random.integers(8, 24, 2)
    grain = gaussian_filter(random.normal(size=(side, side)), 1.5)
    pattern = {
        "plain": 0,
        "windows": (x % across < across / 2) & (y % down < down / 2),
        "stripes": x % across < across / 2,
        "rough": 3 * grain,
    }[kind]
    shade = random.uniform(50, 170) + random.normal(0, 0.05) * (x - side / 2)
    return gaussian_filter(shade + random.uniform(20, 60) * pattern, 0.7).astype(np.float32)
