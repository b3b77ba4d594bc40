"""Rebuild the weights of the starter model and the action units (see NOTICE).

Usage: python -m scripts.build_starter_model LONDON_FOLDER

The folder holds the Face Research Lab London Set as docs/architecture.md describes it. The people
in `starter_samples.HELD_OUT` are not read.
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import joblib
import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, Ridge

from scripts import starter_samples as samples
from scripts.starter_traits import COVERS, with_cover, with_traits
from skfer import FaceCropper
from skfer._files import replacing
from skfer._labels import BASIC_EXPRESSIONS, NEUTRAL
from skfer.exceptions import NoFaceError
from skfer.faces import mirrored_alike, still_crop
from skfer.io import Clip
from skfer.models.starter import _features as features
from skfer.models.starter._judge import CLASSES, UNITS, WEIGHTS

SEED = 5_047_666  # Not a small number, so that people who try drawn faces meet new ones.
TAKES = {"generated": 816, "real": 408, "plain": 170}
SMILES, NUISANCES = ["smile", "turned smile"], ["turn", "stranger"]
SLIGHT_SMILE = "slight smile"
ROWS = [*CLASSES, SLIGHT_SMILE, *(f"plain {label}" for label in BASIC_EXPRESSIONS)]
FOLDS = 3
# All set by cross-validation over the training people.
LOOK_SHRINKAGE, MOTION_SHRINKAGE = 0.15, 0.5
# Units that move a lid or a lip by a pixel or two need fine weights. Coarse ones carry over better.
RIDGES = np.where(np.isin(UNITS, [5, 7, 14, 15, 23]), 1.5, 20)
TURN_SHARE, BUILD_SHARE, BUILD_REACH = 0.3, 0.5, 0.1
LOOK_IN_MOTION = 0.6
CLASS_WEIGHTS, UNIT_WEIGHTS = {"turn": 0.5, "stranger": 0.5}, {"mixed": 3, "single": 3}

people_in = cache(samples.london_people)


class Data(NamedTuple):
    table: pd.DataFrame  # Each sample's kind, label and subject.
    units: np.ndarray  # (n, 2, units)
    looks: np.ndarray  # (n, 2, features)
    altered_looks: np.ndarray  # The same with other traits.
    patterns: np.ndarray
    amounts: np.ndarray
    covered: np.ndarray  # (n, covers, texture): the second face behind each kind of cover.

    def rows(self, chosen):
        return Data(*(field[np.asarray(chosen)] for field in self))

    def of_kind(self, kinds):
        return self.rows(self.table["kind"].isin(kinds))

    def row_names(self):
        kind, label = self.table["kind"], self.table["label"]
        return label.mask(kind.isin(SMILES), SLIGHT_SMILE).mask(kind == "plain", "plain " + label)

    def generated_classes(self):
        return self.rows(~self.table["kind"].isin(SMILES + NUISANCES) & (self.table["label"] != ""))


def crop(frames):
    """The pair's crops, each frame's still crop and its mesh; None where a face is not found."""
    try:
        opened = FaceCropper().open(Clip(frames))
        both = opened.start, *opened.sightings()
    except NoFaceError:
        return None
    faces = [opened.follower.mesh(pyramid, place) for _, pyramid, place in both]
    if None in faces:
        return None
    crops = [place.crop(pyramid, features.SIZE) for _, pyramid, place in both]
    return (
        mirrored_alike(crops, [sighting.place.mirroring for sighting in both]),
        [
            still_crop(one.pyramid, face, features.SIZE)
            for one, face in zip(both, faces, strict=True)
        ],
        [face.shape for face in faces],
    )


def take(folder, kind, number):
    """The cropped samples of one person."""
    cv2.setNumThreads(1)
    people, rng = people_in(folder), np.random.default_rng([SEED + list(TAKES).index(kind), number])
    person = people[number % len(people)]
    if kind == "real":
        stranger = people[(number + rng.integers(2, len(people) - 2)) % len(people)]
        drawn = samples.real_samples(person, stranger, rng)
    else:
        drawn = getattr(samples, f"{kind}_samples")(person, rng)
    return [
        (sample.kind, sample.label, person.subject, sample.units, *crops)
        for sample in drawn
        if (crops := crop(sample.frames))
    ]


def described(cropped):
    rng, rows = np.random.default_rng(SEED), []
    for *_, units, pair, stills, shapes in cropped:
        change, versions = features.Baseline(pair[0]).change_to(pair[1]), [(stills, shapes)]
        versions.append(with_traits(stills, shapes, rng))
        looks = (list(map(features.look_of, *version)) for version in versions)
        crops, shapes = versions[rng.integers(2)]
        covered = [features.texture_of(with_cover(crops[1], shapes[1], k, rng)) for k in COVERS]
        rows.append((units, *looks, change.pattern(), change.amount(), covered))
    table = pd.DataFrame([sample[:3] for sample in cropped], columns=["kind", "label", "subject"])
    return Data(table, *(np.array(column, np.float32) for column in zip(*rows, strict=True)))


def discriminants(X, labels, shrinkage, weights=None, nuisance=0):
    """LDA. Class means under heavy shrinkage lean less on the generator's quirks than a margin."""
    weights = np.float32(np.ones(len(X)) if weights is None else weights)
    codes = np.array([ROWS.index(label) for label in labels])
    means = np.array([np.average(X[codes == k], 0, weights[codes == k]) for k in range(len(ROWS))])
    spread = (X - means[codes]) * np.sqrt(weights / weights.sum())[:, None]
    covariance = spread.T @ spread + nuisance
    ridge = shrinkage * np.trace(covariance) / len(covariance)
    covariance *= 1 - shrinkage
    covariance[np.diag_indices_from(covariance)] += ridge
    center = means.mean(axis=0)
    coef = solve(covariance, (means - center).T, assume_a="pos").T
    return coef, -np.sum(coef * (center + means) / 2, axis=1)


def look_model(data):
    generated, smiles = data.generated_classes(), data.of_kind(SMILES)
    X, labels = [], []
    for version in ("looks", "altered_looks"):
        real = getattr(smiles, version)
        X += [getattr(generated, version)[:, 1], real[:, 0], real[:, 1]]
        labels += [*generated.row_names(), *np.repeat([NEUTRAL, SLIGHT_SMILE], len(real))]
    # Only neutral and smiling faces exist turned, so a turn is noise that all classes share.
    turns = np.diff(data.of_kind(["turn"]).looks, axis=1)[:, 0]
    nuisance = TURN_SHARE * turns.T @ turns / len(turns) + BUILD_SHARE * builds(generated)
    return discriminants(np.vstack(X), labels, LOOK_SHRINKAGE, nuisance=nuisance)


def builds(data):
    """How people's resting looks differ, as if each part of the face varied by itself."""
    people = pd.DataFrame(data.looks[:, 0]).groupby(data.table["subject"].to_numpy()).mean()
    places = features.look_places()
    distances = np.square(places[:, None] - places).sum(axis=2)
    return np.float32(np.cov(people.T) * np.exp(-distances / (2 * BUILD_REACH**2)))


def motion_model(data):
    data = data.rows(data.table["label"] != "")
    weights = data.table["kind"].map(CLASS_WEIGHTS).fillna(1).to_numpy()
    X = np.c_[data.patterns, LOOK_IN_MOTION * data.altered_looks[:, 1]]
    coef, intercept = discriminants(X, data.row_names(), MOTION_SHRINKAGE, weights)
    coef[:, data.patterns.shape[1] :] *= LOOK_IN_MOTION
    return coef, intercept


def calibrated(fit, inputs, data):
    """A model whose scores are the log-odds for generated expressions of unseen people."""
    folds, scores, labels = pd.factorize(data.table["subject"], sort=True)[0] % FOLDS, [], []
    for fold in range(FOLDS):
        coef, intercept = fit(data.rows(folds != fold))
        unseen = data.rows(folds == fold).of_kind(["expression", "still", "speech"])
        scores.append((inputs(unseen) @ coef.T + intercept)[:, : len(CLASSES)])
        labels += list(unseen.table["label"])
    scores, codes = np.vstack(scores), np.searchsorted(CLASSES, labels)
    weights, truth = 1 / np.bincount(codes)[codes], (np.arange(len(codes)), codes)
    temperature = minimize_scalar(
        lambda value: -weights @ log_softmax(scores / value, axis=1)[truth], bounds=(0.1, 100)
    ).x
    return (part / temperature for part in fit(data))


def unit_models(data):
    coded, turns = data.rows(~np.isnan(data.units[:, 0, 0])), data.of_kind(["turn"])
    changes = np.diff(coded.units, axis=1)[:, 0]
    X, y = np.r_[coded.amounts, turns.amounts], np.r_[changes, np.zeros_like(turns.units[:, 0])]
    weights = np.r_[coded.table["kind"].map(UNIT_WEIGHTS).fillna(1), np.ones(len(turns.table))]
    # With no intercept, no change is no action.
    change = Ridge(RIDGES, fit_intercept=False).fit(X, y, weights)
    looks = np.r_[coded.looks[:, 1], coded.altered_looks[:, 1], turns.looks[:, 1]]
    levels = np.r_[coded.units[:, 1], coded.units[:, 1], np.zeros_like(turns.units[:, 0])]
    texture = Ridge(RIDGES).fit(looks[:, : features.TEXTURE_LENGTH], levels)
    return {
        "change_units_coef": change.coef_,
        "texture_units_coef": texture.coef_,
        "texture_units_intercept": texture.intercept_,
    }


def cover_model(data):
    """A score for each kind of cover, which is above 0 where the odds of it are over 20 to 1."""
    clear = np.r_[data.looks[:, 1], data.altered_looks[:, 1]][:, : features.TEXTURE_LENGTH]
    y = np.repeat([0, 1], [len(clear), len(data.covered)])
    models = [
        LogisticRegression(C=3, max_iter=300).fit(np.r_[clear, data.covered[:, kind]], y)
        for kind in range(len(COVERS))
    ]
    return {
        "cover_coef": np.vstack([model.coef_ for model in models]),
        "cover_intercept": np.hstack([model.intercept_ for model in models]) - np.log(20),
    }


def write_weights(data):
    weights = unit_models(data) | cover_model(data)
    for name, fit, inputs in [
        ("look", look_model, lambda part: part.looks[:, 1]),
        ("motion", motion_model, lambda part: np.c_[part.patterns, part.looks[:, 1]]),
    ]:
        weights[f"{name}_coef"], weights[f"{name}_intercept"] = calibrated(fit, inputs, data)
    with replacing(str(WEIGHTS)) as scratch:
        np.savez_compressed(scratch, **{name: np.float32(one) for name, one in weights.items()})
    print(data.table["kind"].value_counts().to_string())


def main(folder):
    jobs = (joblib.delayed(take)(folder, kind, n) for kind in TAKES for n in range(TAKES[kind]))
    write_weights(described([sample for one in joblib.Parallel(-1)(jobs) for sample in one]))


if __name__ == "__main__":
    from scripts import build_starter_model  # By that name, workers keep the people they load.

    build_starter_model.main(Path(sys.argv[1]))
