"""Tracking a 640×480 video of one face beside MediaPipe FaceMesh, on one core, decoding included.

Usage: python -m benchmarks.tracking_speed FOLDER PYTHON_WITH_MEDIAPIPE

The video is rendered into FOLDER, and reused from there. MediaPipe brings an OpenCV of its own, so
install mediapipe==0.10.21 in another environment. The two take turns, and are timed in CPU time
from opening the file to the last frame's result, once their models are loaded.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import show, use_one_core
from benchmarks.tracking_accuracy import episode_video, subjects
from benchmarks.tracking_scenes import repeat_video
from skfer.models import load_starter_model
from skfer.tracking import track_expressions

PEER = """
import sys, time, cv2, mediapipe
cv2.setNumThreads(1)
mesh = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=False, max_num_faces=1)
for path in sys.stdin:
    start, found = time.process_time(), 0
    video = cv2.VideoCapture(path.strip(), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (frame := video.read()[1]) is not None:
        found += bool(mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks)
    print(found / (time.process_time() - start), flush=True)
"""


def own_rate(video, model, **options):
    start = time.process_time()
    judged = sum(row["status"] == "ok" for row in track_expressions(video, model, **options))
    return judged / (time.process_time() - start)


def peer_rate(peer, video):
    print(video, file=peer.stdin, flush=True)
    return float(peer.stdout.readline())


def measure(peer, video, model, rounds=8, **options):
    """Medians. The ratio is taken within each round, since a machine's speed drifts."""
    rates = [(own_rate(video, model, **options), peer_rate(peer, video)) for _ in range(rounds)]
    own, theirs = np.transpose(rates[1:])  # In the first, both load what they need.
    return {
        "skfer fps": round(np.median(own)),
        "MediaPipe fps": round(np.median(theirs)),
        "ratio": np.median(own / theirs),
        "least": min(own / theirs),
        "most": max(own / theirs),
    }


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    use_one_core()
    folder, model = Path(sys.argv[1]), load_starter_model()
    folder.mkdir(parents=True, exist_ok=True)
    short = episode_video(folder, subjects()[0], (480, 640))[0]
    cases = {
        "600 frames": (short, {}),
        "2,000 frames": (repeat_video(short, 2000), {}),
        "600 frames, classify_every=0": (short, {"classify_every": 0}),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.argv[2], "-c", PEER], text=True, **pipes) as peer:
        show(
            [
                {"video": name} | measure(peer, video, model, **options)
                for name, (video, options) in cases.items()
            ]
        )
