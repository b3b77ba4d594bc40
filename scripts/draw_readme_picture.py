"""Draw the README's picture: a turned face with its mesh, its flow and its action units.

    python scripts/draw_readme_picture.py FOLDER

FOLDER holds neutral_turned/ and smiling_turned/, from the Face Research Lab London Set.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

import skfer
from skfer.faces import find_faces
from skfer.flow import estimate_flow
from skfer.models import load_starter_model
from skfer.plotting import draw_action_units, draw_flow, draw_mesh

CREDIT = "Face Research Lab London Set, DeBruine and Jones 2017, CC BY 4.0"
PICTURE = Path(__file__).parents[1] / "docs" / "result.jpg"


def draw(neutral: Path, smiling: Path, output: Path) -> None:
    pair = neutral, smiling
    row = skfer.predict_expressions(load_starter_model(), [pair]).iloc[0]
    (crops,), face = skfer.FaceCropper().transform([pair]), find_faces(smiling)[0]
    figure, (photo, flow, units) = plt.subplots(
        1, 3, figsize=(12, 4.5), width_ratios=(1, 1, 0.62), layout="constrained"
    )
    photo.imshow(np.asarray(Image.open(smiling)))
    draw_mesh(photo, face)
    x, y, width, height = face.box
    middle, reach = (x + width / 2, y + 0.45 * height), 0.72 * height
    photo.set_xlim(middle[0] - reach, middle[0] + reach)
    photo.set_ylim(middle[1] + reach, middle[1] - reach)
    photo.set_title(f"The mesh, turned by {abs(face.yaw):.0f}°")
    draw_flow(flow, crops[0], estimate_flow(*crops))
    flow.set_title("The flow from rest, unwrapped")
    for ax in (photo, flow):
        ax.set_axis_off()
        ax.set_anchor("N")
    draw_action_units(units, row)
    units.set_title(f"{row.label}, probability {row.probability:.2f}")
    photo.text(0, -0.03, CREDIT, transform=photo.transAxes, va="top", fontsize=7, color="0.35")
    figure.savefig(output, dpi=120, pil_kwargs={"quality": 82, "optimize": True})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--person", default="020")
    parser.add_argument("--output", type=Path, default=PICTURE)
    given = parser.parse_args()
    poses = "neutral_turned", "smiling_turned"
    draw(*(given.folder / pose / f"{given.person}.jpg" for pose in poses), given.output)
