"""The mesh crop on the London photographs. The tests assert on these same figures."""

import importlib
import os
import sys
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

import skfer
from benchmarks.london import block_correlations, fusion_blocks
from skfer.datasets import load_manifest
from skfer.datasets.synthetic import (
    HeadPose,
    sample_action_units,
    wrap_photograph,
)
from skfer.faces import find_faces
from skfer.io import Clip, read_frame

DETECTORS = "mesh", "viola-jones"
EXPRESSIONS = "anger", "disgust", "fear", "happiness", "sadness", "surprise"


def reference_crops(folder, pairs):
    """The crops of the plain statement of the method, in `folder`."""
    sys.path.insert(0, str(folder))
    try:
        frontal = importlib.import_module("frontal")
    finally:
        sys.path.pop(0)
    networks, crops = frontal.Networks(files("skfer.faces") / "networks"), []
    for pair in pairs:
        neutral, apex = map(read_frame, pair)
        rest = networks.points(neutral)
        peak = networks.points(apex, frontal.square_around(rest))
        crops.append(frontal.crop_pair(neutral, apex, rest, peak))
    return np.array(crops)


def reference_agreement(folder, pairs):
    ours = skfer.FaceCropper(128).transform(pairs)
    return block_correlations(fusion_blocks(ours), fusion_blocks(reference_crops(folder, pairs)))


def sideways_tilts(photographs):
    """How far from level the eyes are, in degrees, for the mesh and for the flat crop."""
    tilts = []
    for index, photograph in enumerate(photographs):
        quarters = 1 + 2 * (index % 2)
        frame = np.rot90(read_frame(photograph), quarters)
        sample = Clip([frame], allow_still=True)
        poses = (skfer.FaceCropper(detector=one).open(sample).start.place.pose for one in DETECTORS)
        rolls = [np.degrees(np.arctan2(pose[1, 0], pose[0, 0])) for pose in poses]
        tilts.append((np.add(rolls, 90 * quarters) + 180) % 360 - 180)
    return np.abs(tilts)


def movable(photograph):
    """A half-size photograph, ready to be moved by the generator."""
    small = cv2.pyrDown(read_frame(photograph, color=True))
    return wrap_photograph(small, _pupils(small))


def _pupils(image):
    return find_faces(image)[0].landmarks[[[159, 145], [386, 374]], :2].mean(axis=1)


def hard_pairs(pairs, faces):
    """Pairs with one frame at a third of the exposure, and with very strong expressions."""
    for index, (pair, face) in enumerate(zip(pairs, faces, strict=True)):
        frames = list(map(read_frame, pair))
        frames[index % 2] = frames[index % 2] // 3
        yield frames
        units = sample_action_units(EXPRESSIONS[index % 6], strength=1.5, random_state=index)
        yield face.image, face.render(units).frame


def turned_smile_accuracy(frontal, turned):
    """Train on half the people's frontal smiles and their reverses; test on the others, turned."""
    half = len(frontal) // 2
    train, test = (
        [order for pair in pairs for order in (pair, pair[::-1])]
        for pairs in (frontal[:half], turned[half:])
    )
    model = skfer.make_expression_pipeline().fit(train, np.resize(["start", "end"], len(train)))
    return model.score(test, np.resize(["start", "end"], len(test)))


def flow_left_by(faces, axis):
    """The mean flow after a turn or nod of 10°, as a share of what the Viola-Jones crop leaves."""
    pairs = [
        (face.image, face.render({}, pose=HeadPose(**{axis: (-1) ** index * 10})).frame)
        for index, face in enumerate(faces)
    ]
    crops = (skfer.FaceCropper(128, detector=one).transform(pairs) for one in DETECTORS)
    mesh, flat = (np.linalg.norm(skfer.OpticalFlow().transform(one), axis=-1) for one in crops)
    return mesh.mean() / flat.mean()


def main(data):
    frontal, turned = (
        load_manifest(data / "london" / name).data for name in ("pairs.csv", "pairs_turned.csv")
    )
    photographs = [photograph for pair in (*frontal, *turned) for photograph in pair]
    counts = [len(find_faces(photograph)) for photograph in photographs]
    print(f"Photographs with just one face found: {counts.count(1)} of {len(counts)}")
    tilts = sideways_tilts([neutral for neutral, _ in frontal])
    print("Sideways faces within 15° of upright, mesh and flat:", (tilts < 15).sum(axis=0))
    faces = [movable(neutral) for neutral, _ in frontal]
    hard = list(hard_pairs(frontal, faces))
    for detector in DETECTORS:
        accepted = skfer.FaceCropper(128, detector=detector).has_face(hard)
        print(f"Dim or strong pairs accepted, {detector}: {accepted.sum()} of {len(hard)}")
    print(f"Turned smiles told from their reverses: {turned_smile_accuracy(frontal, turned):.1%}")
    for axis in ("yaw", "pitch"):
        print(f"Flow left by 10° of {axis}, over Viola-Jones's: {flow_left_by(faces, axis):.2f}")
    if (reference := data.parent / "reference").exists():
        for name, pairs in (("frontal", frontal), ("turned", turned)):
            print(
                f"Against the plain crop, {name}:", reference_agreement(reference, pairs).round(3)
            )


if __name__ == "__main__":
    main(Path(os.environ["SKFER_TEST_DATA"]))
