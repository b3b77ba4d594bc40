"""Rebuild skfer/faces/mean_face.png from the Face Research Lab London Set (see NOTICE).

Usage: python scripts/build_mean_face.py LONDON_FOLDER

The folder holds neutral/<subject>.jpg and neutral_landmarks.csv, with the columns subject, point,
x and y, in which points 0 and 1 are the pupils.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from skfer.faces._align import MEAN_FACE_SIZE
from skfer.faces._geometry import Pyramid, square_pose
from skfer.faces._landmarks import pupil_pose
from skfer.faces._light import normalize_contrast
from skfer.io import read_frame

MARGIN = MEAN_FACE_SIZE // 4


def normalized_crops(path, pupils):
    """The face against the set's bright wall, and against a dark one."""
    left, right = sorted((complex(*pupil) for pupil in pupils), key=lambda point: point.real)
    side = MEAN_FACE_SIZE + 2 * MARGIN
    pose = pupil_pose(left, right) @ square_pose(0.5, 0.5, side / MEAN_FACE_SIZE)
    patch = Pyramid(read_frame(path)).crop(pose, side)
    y, x = (np.mgrid[:side, :side] - (side - 1) / 2) / MEAN_FACE_SIZE
    inside = np.clip(8 * (1 - np.hypot(x / 0.47, (y + 0.03) / 0.64)), 0, 1)
    crops = (
        normalize_contrast(version, MEAN_FACE_SIZE) for version in (patch, np.uint8(patch * inside))
    )
    return [crop[MARGIN:-MARGIN, MARGIN:-MARGIN] for crop in crops]


def main(folder):
    points = pd.read_csv(folder / "neutral_landmarks.csv", dtype={"subject": str})
    crops = [
        normalized_crops(folder / "neutral" / f"{subject}.jpg", pupils[["x", "y"]].to_numpy())
        for subject, pupils in points[points["point"] < 2].groupby("subject")
    ]
    bright, dark = (mean + mean[:, ::-1] for mean in np.mean(crops, axis=0))
    means = bright, bright + dark  # Outlines on dark vary too much to lean on.
    pixels = np.hstack(
        [np.rint(255 * (mean - mean.min()) / np.ptp(mean)) for mean in means]
    ).astype(np.uint8)
    Image.fromarray(pixels).save(Path(__file__).parents[1] / "skfer" / "faces" / "mean_face.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
