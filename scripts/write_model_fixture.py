"""Store a model and its predictions in tests/models/format-N, for every later release to repeat.

Usage: python scripts/write_model_fixture.py NAME [DETECTOR]

NAME is a recipe, which is trained on synthetic faces, or "starter". Run it with the oldest
supported scikit-learn and skops, and never write a released fixture again.
"""

import sys
from pathlib import Path

import skfer
from skfer.datasets import make_expressions
from skfer.models._storage import FORMAT_VERSION

MODELS = Path(__file__).parents[1] / "tests" / "models"
PICTURES = MODELS / "format-1"
LABELS = ["happiness", "sadness", "surprise"]


def write_fixture(model, path):
    """Write a fitted model, and beside it a table of its answers."""
    apexes = [f"{label}.png" for label in [*LABELS, "neutral"]]
    clips = [(PICTURES / "neutral.png", PICTURES / apex) for apex in apexes]
    skfer.save_model(model, path)
    table = skfer.predict_expressions(model, clips).assign(apex=apexes)
    table.to_csv(path.with_suffix(".csv"), index=False, float_format="%.5g")


def trained(recipe, detector):
    clips = make_expressions(6, labels=LABELS, strength=0.9, stray_units=0, return_flow=False)
    model = skfer.make_expression_pipeline(recipe)
    model.set_params(crop__size=64, crop__detector=detector or model["crop"].detector)
    return model.fit(clips.data, clips.target)


def main(name, detector=None):
    path = MODELS / f"format-{FORMAT_VERSION}" / f"{'-'.join(filter(None, [name, detector]))}.skops"
    if path.exists():
        sys.exit(f"{path} exists, and later releases must go on opening it.")
    write_fixture(
        skfer.load_starter_model() if name == "starter" else trained(name, detector), path
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
