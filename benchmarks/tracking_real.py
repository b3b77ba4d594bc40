"""Tracking on real video, and on the real smiles of people whom the starter was not trained on.

Usage: SKFER_TEST_DATA=FOLDER python -m benchmarks.tracking_real
"""

import cv2
import numpy as np
import pandas as pd

from benchmarks.common import data_folder, show
from benchmarks.mesh import EXPRESSIONS, movable
from benchmarks.starter import held_out_pairs
from skfer import load_starter_model
from skfer.datasets.synthetic import add_noise, sample_action_units, sample_posed_action_units
from skfer.io import read_frame
from skfer.tracking import track_expressions


def clips(data, *patterns):
    """A row for each video."""
    for video in sorted(path for pattern in patterns for path in data.glob(pattern)):
        rows, episodes = track_expressions(video).tables()
        judged, closing = rows[rows.status == "ok"], rows.time > rows.time.max() - 0.5
        yield {
            "video": video.name[-28:],
            "people": rows.person.nunique(),
            "rows": len(rows),
            "ok": len(judged),
            "neutral": int((judged.label == "neutral").sum()),
            "talking": int(judged.talking.sum()),
            "last half second": "+".join(rows.label[closing].dropna().unique()),
            "episodes": episodes.label.tolist(),
        }


def london_smiles(pairs, resting, smiling):
    """The percentages right of resting and of smiling frames, in videos of two photographs."""
    rng, right = np.random.default_rng(0), []
    for pair in pairs:
        neutral, smile = (cv2.pyrDown(read_frame(path, color=True)) for path in pair)
        frames = [add_noise(one, 2, rng) for one in [neutral] * resting + [smile] * smiling]
        labels = track_expressions(frames, fps=15).tables()[0].label.to_numpy()
        right.append(labels == np.repeat(["neutral", "happiness"], [resting, smiling]))
    parts = np.split(100 * np.mean(right, axis=0), [resting])
    return [part.mean() if part.size else np.nan for part in parts]


def rising(face, units, rng, steps=10):
    shares = np.r_[0, np.linspace(0, 1, steps), 1, 1]
    scaled = (
        {unit: tuple(share * np.array(pair)) for unit, pair in units.items()} for share in shares
    )
    return [add_noise(face.render(one).frame, 2, rng) for one in scaled]


def generated(faces):
    """How often `track` and `predict` agree from rest to an expression; rows ok at strength 1.5."""
    rng, model, agree, ok = np.random.default_rng(0), load_starter_model(), [], []
    for index, face in enumerate(faces * 3):
        label, actor = EXPRESSIONS[index % 6], face.improvise(rng)
        frames = rising(actor, sample_posed_action_units(label, random_state=rng), rng)
        rows, _ = track_expressions(frames, fps=15).tables()
        agree.append(rows.label.iloc[-1] == model.predict([frames])[0])
        frames = rising(face, sample_action_units(label, strength=1.5, random_state=rng), rng)
        rows, _ = track_expressions(frames, fps=15).tables()
        ok += list(rows.status == "ok")
    return 100 * np.mean(agree), 100 * np.mean(ok)


def main(data):
    pd.set_option("display.max_colwidth", 60)
    show(clips(data, "video/grid/*", "video/crema-d/*_XX.*", "video/intel/*.*", "cases/hand_*/*"))
    pairs = held_out_pairs(data)
    for name, frames in {"half": (15, 15), "90%": (4, 36), "all": (0, 20)}.items():
        resting, smiling = london_smiles(pairs, *frames)
        print(f"Smiling for {name} of the time: resting {resting:.1f}%, smiling {smiling:.1f}%")
    agree, ok = generated([movable(neutral) for neutral, _ in pairs])
    print(f"Synthetic: track and predict agree {agree:.1f}%; ok at strength 1.5 {ok:.1f}%")


if __name__ == "__main__":
    main(data_folder())
