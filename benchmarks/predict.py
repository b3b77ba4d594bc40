"""`predict` beside MediaPipe FaceMesh, on one core with caches off.

Usage: python -m benchmarks.predict PYTHON_WITH_MEDIAPIPE

MediaPipe brings an OpenCV of its own, so install mediapipe==0.10.21 in another environment.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import LABELS, best_times, london_frames, show, use_one_core
from skfer import load_starter_model, make_expression_pipeline

PEER = """
import sys, time, mediapipe, numpy
frames = numpy.load(sys.argv[1])
mesh = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True)
times = []
for _ in range(3):
    start = time.process_time()
    found = [mesh.process(frame).multi_face_landmarks for frame in frames]
    times.append(time.process_time() - start)
assert all(found)
print(min(times))
"""


def peer_seconds(python, pairs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "frames.npy"
        np.save(path, np.concatenate(pairs))
        run = subprocess.run([python, "-c", PEER, path], capture_output=True, text=True, check=True)
    return float(run.stdout)


def measure(python, face_scale):
    pairs = london_frames(face_scale)
    labels, starter = np.resize(LABELS, len(pairs)), load_starter_model()
    mesh, flat = (
        make_expression_pipeline(detector=detector, cache=None).fit(pairs, labels)
        for detector in ("mesh", "viola-jones")
    )
    photographs = [[frame] for pair in pairs for frame in pair]
    readings, judge = list(map(starter.read, pairs)), starter.judge()
    jobs = {
        "fusion": lambda: mesh.predict(pairs),
        "fusion, one pair a call": lambda: [mesh.predict([pair]) for pair in pairs],
        "fusion, Viola-Jones": lambda: flat.predict(pairs),
        "fusion, Viola-Jones, one pair a call": lambda: [flat.predict([pair]) for pair in pairs],
        "starter": lambda: starter.predict(pairs),
        "starter, as photographs": lambda: starter.predict(photographs),
        "starter, one photograph a call": lambda: [starter.predict([one]) for one in photographs],
        "its action units alone": lambda: [judge.units(one.look, one.change) for one in readings],
    }
    peer, times = peer_seconds(python, pairs), best_times(jobs, repeats=3)
    peer = min(peer, peer_seconds(python, pairs))
    return [
        {
            "face px": round(290 * face_scale),
            "model": name,
            "ms for two frames": 1000 * seconds / len(pairs),
            "MediaPipe ms": 1000 * peer / len(pairs),
            "time ratio": seconds / peer,
        }
        for name, seconds in times.items()
    ]


if __name__ == "__main__":
    use_one_core()
    show([row for scale in (1, 0.7) for row in measure(sys.argv[1], scale)])
