"""The starter model's figures in docs/model-card.md, on people it was not trained on.

Usage: SKFER_TEST_DATA=FOLDER python -m benchmarks.starter
"""

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.common import data_folder, show
from benchmarks.mesh import movable
from scripts.starter_samples import HELD_OUT, single_unit
from skfer import ActionUnits, FaceCropper
from skfer._labels import BASIC_EXPRESSIONS
from skfer.datasets import load_manifest, make_expressions
from skfer.datasets.synthetic import (
    HeadPose,
    draw_face,
    sample_mixed_action_units,
    sample_speech_action_units,
)
from skfer.datasets.synthetic._canvas import to_bytes
from skfer.io import read_frame
from skfer.models import load_starter_model


def held_out_pairs(data, name="pairs.csv"):
    pairs = load_manifest(data / "london" / name)
    return [
        pair for pair, one in zip(pairs.data, pairs.groups, strict=True) if int(one) in HELD_OUT
    ]


def shifted(photograph, rng):
    matrix = np.c_[np.eye(2), rng.uniform(-20, 20, 2)]
    return cv2.warpAffine(
        photograph, matrix, photograph.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )


def relit(photograph, rng):
    return to_bytes(255 * (photograph / 255) ** rng.uniform(0.7, 1.4) * rng.uniform(0.6, 1.3))


def lit_from_one_side(photograph, rng):
    y, x = np.indices(photograph.shape[:2]) / len(photograph) - 0.5
    angle = rng.uniform(0, 2 * np.pi)
    slope = rng.uniform(0.2, 0.8) * (x * np.cos(angle) + y * np.sin(angle))
    return to_bytes(photograph * (1 + slope[..., None]))


def noisy(photograph, rng):
    return to_bytes(photograph + rng.normal(0, rng.uniform(2, 12), (*photograph.shape[:2], 1)))


def recompressed(photograph, rng):
    _, data = cv2.imencode(
        ".jpg", photograph, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 76))]
    )
    return cv2.imdecode(data, cv2.IMREAD_COLOR)


def all_at_once(photograph, rng):
    for change in (shifted, relit, lit_from_one_side, noisy, recompressed):
        photograph = change(photograph, rng)
    return photograph


STILL_CHANGES = shifted, relit, lit_from_one_side, noisy, recompressed, all_at_once


def tally(name, labels, expected):
    """A row of the share of `labels` that are as expected, and what the others were."""
    others = pd.Series([label for label in labels if label != expected]).value_counts()
    return {
        "clips": name,
        "expected": expected,
        "right": f"{len(labels) - others.sum()} of {len(labels)}",
        "%": 100 * (1 - others.sum() / len(labels)),
        "others": ", ".join(f"{count} {label}" for label, count in others.items()),
    }


def stills(model, photographs, rng):
    for change in STILL_CHANGES:
        labels = [model.predict([(photo, change(photo, rng))])[0] for photo in photographs * 3]
        yield tally(change.__name__.replace("_", " "), labels, "neutral")


def synthetic_recall(model, name, **people):
    clips = make_expressions(**people, return_flow=False, random_state=2027)
    labels = model.predict(clips.data)
    return [tally(name, labels[clips.target == label], label) for label in BASIC_EXPRESSIONS]


def real_photographs(model, data):
    frontal, turned = held_out_pairs(data), held_out_pairs(data, "pairs_turned.csv")
    (neutrals, smiles), (turned_neutrals, turned_smiles) = zip(*frontal), zip(*turned)  # noqa: B905
    for name, expected, *frames in [
        ("frontal pair", "happiness", neutrals, smiles),
        ("turned pair", "happiness", turned_neutrals, turned_smiles),
        ("frontal pair, backwards", "happiness", smiles, neutrals),
        ("frontal smile alone", "happiness", smiles),
        ("turned smile alone", "happiness", turned_smiles),
        ("frontal and turned at rest", "neutral", neutrals, turned_neutrals),
        ("two people at rest", "neutral", neutrals, neutrals[1:] + neutrals[:1]),
        ("frontal at rest alone", "neutral", neutrals),
        ("turned at rest alone", "neutral", turned_neutrals),
    ]:
        yield tally(name, model.predict(list(zip(*frames, strict=True))), expected)


def real_clips(model, data):
    yield tally("GRID", model.predict(sorted((data / "video" / "grid").glob("*.mpg"))), "neutral")
    cases = pd.read_csv(data / "cases" / "cases.csv")
    for (name, expected), rows in cases.groupby(["case", "expected"]):
        if expected in model.classes_:
            paths = [data / "cases" / path for path in rows["path"]]
            yield tally(name, model.predict(paths), expected)


def skin_tones(model, pairs, rng):
    """The darkest and the lightest quarter, by the cheeks, on smiles and on dim, grainy stills."""
    cheeks = FaceCropper(32).transform(pairs)[:, 0, 15:20][..., [8, 9, 22, 23]]
    order, quarter = np.argsort(cheeks.mean(axis=(1, 2))), len(pairs) // 4
    for name, people in {"darkest": order[:quarter], "lightest": order[-quarter:]}.items():
        chosen = [pairs[index] for index in people]
        yield tally(f"{name}: smiles", model.predict(chosen), "happiness")
        dim = [cv2.pyrDown(read_frame(neutral)) * 0.3 for neutral, _ in chosen * 3]
        clips = [to_bytes(frame + rng.normal(0, 4, (12, *frame.shape))) for frame in dim]
        yield tally(f"{name}: dim and still", model.predict(clips), "neutral")


def movements(model, faces, rng):
    """Generated movements that are no expression."""
    for name, movement in {
        "turn of 3°": lambda: {"pose": HeadPose(yaw=3)},
        "turn of 10°": lambda: {"pose": HeadPose(yaw=10)},
        "nod of 10°": lambda: {"pose": HeadPose(pitch=rng.choice([-10, 10]))},
        "eyes shut": lambda: {"blink": 1.0},
        "glance": lambda: {"gaze": tuple(rng.uniform(-1, 1, 2))},
        "speech": lambda: {"action_units": sample_speech_action_units(random_state=rng)},
    }.items():
        pairs = [(face.image, face.improvise(rng).render(**movement()).frame) for face in faces]
        yield tally(f"synthetic: {name}", model.predict(pairs), "neutral")


def unit_intensities(pairs):
    faces = FaceCropper(128, cache=None).transform(pairs)
    return ActionUnits().set_output(transform="pandas").transform(faces)


def unit_aucs(faces, rng, mixed=600, each_alone=16):
    """Each unit's AUC on unseen faces: in random combinations, and alone against the others."""
    numbers, columns = [int(name[2:]) for name in ActionUnits().get_feature_names_out()], {}
    for name, actions in {
        "in combination": [sample_mixed_action_units(random_state=rng) for _ in range(mixed)],
        "alone": [single_unit(unit, rng) for unit in numbers * each_alone],
    }.items():
        actors = (
            faces[index].improvise(rng) for index in rng.integers(len(faces), size=len(actions))
        )
        pairs = [
            (one.image, one.render(units).frame) for one, units in zip(actors, actions, strict=True)
        ]
        truth = np.array([[np.mean(units.get(unit, 0)) for unit in numbers] for units in actions])
        found = unit_intensities(pairs)
        columns[name] = pd.Series(roc_auc_score(truth > 0, found, average=None), found.columns)
    return pd.DataFrame(columns)


def main(data):
    model, pairs, rng = load_starter_model(), held_out_pairs(data), np.random.default_rng(0)
    photographs = [read_frame(neutral, color=True) for neutral, _ in pairs]
    faces = [movable(neutral) for neutral, _ in pairs]
    show([*real_photographs(model, data), *real_clips(model, data), *skin_tones(model, pairs, rng)])
    show([*stills(model, photographs, rng), *movements(model, faces, rng)])
    labels = BASIC_EXPRESSIONS
    show(synthetic_recall(model, "synthetic, drawn", n_subjects=100, labels=labels))
    show(synthetic_recall(model, "synthetic, London", photographs=photographs, labels=labels * 3))
    print("Real smiles with AU12 over 0.1:", (unit_intensities(pairs)["AU12"] > 0.1).sum())
    drawn = [draw_face(random_state=2027 + index) for index in range(len(faces))]
    print(unit_aucs(faces + drawn, rng).round(3).T.to_string())


if __name__ == "__main__":
    main(data_folder())
