"""Time every public estimator and command, on a small input and one ten times larger.

Usage: python -m benchmarks.everything [estimators] [videos] [commands]

The inputs are synthetic, of a size and seed that nothing was tuned to. One core, caches off. The
networks are timed if PyTorch is installed.
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import av
import cv2
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import skfer
from benchmarks import peers
from benchmarks.common import LABELS, best_times, show, use_one_core
from skfer.cli._demo import write_clips
from skfer.datasets import load_manifest, make_expressions
from skfer.faces import find_faces
from skfer.tracking import Tracker, timed_frames, track_expressions

SUBJECTS, FRAME, SEED = (3, 30), (400, 528), 4242
MOVING_FRAMES, RESTING_FRAMES = 30, 20  # Of the video, for each subject.


def write_inputs(folder, subjects):
    write_clips(
        make_expressions(subjects, frame_size=FRAME, return_flow=False, random_state=SEED), folder
    )
    options = {
        "labels": ["surprise"],
        "n_frames": MOVING_FRAMES,
        "return_to_neutral": True,
        "return_flow": False,
    }
    (frames,) = make_expressions(
        1, frame_size=FRAME, head_motion=0, random_state=SEED, **options
    ).data
    with av.open(str(folder / "clip.mp4"), "w") as video:
        stream = video.add_stream("libx264", rate=30, width=FRAME[1], height=FRAME[0])
        for frame in [*frames, *[frames[0]] * RESTING_FRAMES] * subjects:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        video.mux(stream.encode())


def estimator_cases(folder):
    """Yield a name, skfer's job, and the peer's name and job."""
    clips = load_manifest(folder / "clips.csv")
    X, y, cropper = clips.data, clips.target, skfer.FaceCropper(cache=None)
    faces = cropper.transform(X)
    flows = skfer.OpticalFlow(cache=None).transform(faces)

    def transform(step, samples):
        step.fit(samples, y)
        return lambda: step.transform(samples)

    for detector in ("mesh", "viola-jones"):
        yield (
            f"FaceCropper, {detector}",
            transform(skfer.FaceCropper(detector=detector, cache=None), X),
            "OpenCV's cascade at 160 px",
            lambda: peers.plain_crop(X, 256, 160),
        )
    photographs = [apex for _, apex in X]
    still_cropper = skfer.FaceCropper(frames="still", cache=None)
    yield "FaceCropper, stills", transform(still_cropper, photographs), None, None
    yield "find_faces", lambda: [find_faces(path) for path in photographs], None, None
    for method, peer in [
        ("brox", "farneback"),
        ("tvl1", None),
        ("farneback", "farneback"),
        ("dis", "dis"),
    ]:
        job = transform(skfer.OpticalFlow(method, cache=None), faces)
        yield (
            f"OpticalFlow, {method}",
            job,
            peer and f"OpenCV's {peer}",
            lambda peer=peer: peers.plain_flow(faces, peer),
        )
    yield (
        "estimate_flow",
        lambda: [skfer.estimate_flow(*pair) for pair in faces],
        "OpenCV's farneback",
        lambda: peers.plain_flow(faces, "farneback"),
    )
    correlator = skfer.FlowTemplateCorrelator()
    yield (
        "FlowTemplateCorrelator",
        transform(correlator, flows),
        "NumPy",
        lambda: peers.plain_flowcorr(flows, correlator.templates_),
    )
    yield (
        "StaticHOG",
        transform(skfer.StaticHOG(), faces),
        "OpenCV's HOG",
        lambda: peers.plain_hog(faces[:, 1]),
    )
    yield (
        "DynHOG",
        transform(skfer.DynHOG(), faces),
        "OpenCV's HOG",
        lambda: peers.plain_hog([cv2.subtract(*pair) for pair in faces]),
    )
    plain = {
        "polar": skfer.RawFlow("polar", size=50),
        "hof": skfer.HOF(),
        "hoof": skfer.HOOF(),
        "strain": skfer.OpticalStrain(),
    }
    for name, step in plain.items():
        yield (
            type(step).__name__,
            transform(step, flows),
            "NumPy",
            lambda name=name: peers.plain_describe(flows[:, 0], name),
        )
    for step in (skfer.LMP(), skfer.BiWOOF(), skfer.MDMO(), skfer.FlowResizer()):
        yield type(step).__name__, transform(step, flows), None, None
    yield "SoftHOG", transform(skfer.SoftHOG(), faces), None, None
    yield "ActionUnits", transform(skfer.ActionUnits(), faces), None, None
    yield "MovementGate, fit", lambda: skfer.MovementGate().fit(faces, y), None, None

    features = skfer.SoftHOG().transform(faces)
    ours, theirs = (
        kind(LinearSVC()).fit(features, y) for kind in (skfer.LinearOneVsOne, OneVsOneClassifier)
    )
    yield (
        "LinearOneVsOne",
        lambda: ours.predict(features),
        "OneVsOneClassifier",
        lambda: theirs.predict(features),
    )
    yield (
        "ShrinkageLDA, fit",
        lambda: skfer.ShrinkageLDA().fit(features, y),
        "scikit-learn's LDA",
        lambda: LinearDiscriminantAnalysis().fit(features, y),
    )
    augmenter = skfer.FlowAugmenter(
        make_pipeline(skfer.HOF(normalize=True), LinearSVC()), extra_flows=["dis"], cache=None
    )
    yield "FlowAugmenter, fit", lambda: augmenter.fit(faces, y), None, None
    for network in (skfer.FlowCNN(), skfer.FlowRNN()) if find_spec("torch") else ():
        yield (
            f"{type(network).__name__}, fit",
            lambda network=network: network.fit(flows, y),
            None,
            None,
        )
    for recipe in skfer.models.RECIPES:
        model = skfer.make_expression_pipeline(recipe, cache=None).fit(X, y)
        yield f"{recipe} recipe, files", lambda model=model: model.predict(X), None, None
    lda = skfer.make_expression_pipeline(classifier="lda", cache=None).fit(X, y)
    yield "fusion recipe with LDA, files", lambda: lda.predict(X), None, None
    starter = skfer.load_starter_model()
    yield "starter model, photographs", lambda: starter.predict(photographs), None, None
    yield "starter model, pairs", lambda: starter.predict(X), None, None


def video_cases(folder):
    video, starter = folder / "clip.mp4", skfer.load_starter_model()

    def update():
        tracker = Tracker()
        for time, frame in timed_frames(video, None):
            tracker.update(frame, time)

    for name, job in {
        "FaceCropper, mesh": lambda: skfer.FaceCropper(cache=None).transform([video]),
        "FaceCropper, viola-jones": lambda: skfer.FaceCropper(
            detector="viola-jones", cache=None
        ).transform([video]),
        "starter model": lambda: starter.predict([video]),
        "Tracker.update": update,
        "track_expressions": lambda: list(track_expressions(video)),
    }.items():
        yield name, job, "decoding alone", lambda: sum(1 for _ in timed_frames(video, None))


def time_cases(cases, unit, count_a_subject, folders):
    rows = {}
    for size, folder, subjects in zip(("small", "large"), folders, SUBJECTS, strict=True):
        for name, job, peer, peer_job in cases(folder):
            times = best_times(
                {"skfer": job} | ({"peer": peer_job} if peer else {}), 3 if size == "small" else 1
            )
            row = rows.setdefault(name, {"estimator": name, "peer": peer or ""})
            row[f"{size} ms a {unit}"] = 1000 * times["skfer"] / (subjects * count_a_subject)
            row[f"{size} ratio"] = times["skfer"] / times.get("peer", np.nan)
    return rows.values()


def time_commands(folders):
    lines = [
        "plugins",
        "demo --subjects {subjects}",
        "evaluate clips.csv",
        "train clips.csv --output model.skops",
        "predict --model model.skops clips.csv",
        "predict clips.csv",
        "predict --stills clips",
        "predict clip.mp4",
        "track clip.mp4 --output rows.csv",
        "flow clips.csv --output exported",
        "compare clips.csv --flows brox,dis --output {fresh}",
        "benchmark --subjects {few} --flow brox",
    ]

    def seconds(line, folder, subjects):
        arguments = line.format(
            subjects=subjects, few=subjects // 3, fresh=tempfile.mkdtemp(dir=folder)
        ).split()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [sys.executable, "-m", "skfer", *arguments], cwd=folder, capture_output=True, check=True
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    for line in lines:
        small = min(
            seconds(line, folders[0], SUBJECTS[0]) for _ in range(2)
        )  # The first may compile.
        yield {
            "command": line.partition(" --output")[0],
            "small s": small,
            "large s": seconds(line, folders[1], SUBJECTS[1]),
        }


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root) / str(subjects) for subjects in SUBJECTS]
        for folder, subjects in zip(folders, SUBJECTS, strict=True):
            write_inputs(folder, subjects)
        parts = {
            "estimators": partial(time_cases, estimator_cases, "clip", len(LABELS)),
            "videos": partial(time_cases, video_cases, "frame", MOVING_FRAMES + RESTING_FRAMES),
            "commands": time_commands,
        }
        for part in sys.argv[1:] or parts:
            show(parts[part](folders))
