"""Time per frame and peak memory of `skfer track`, on 2,000 and on 20,000 frames of 640×480.

Usage: python -m benchmarks.tracking_length FOLDER

The videos are rendered into FOLDER, and reused from there. Each run is a process of its own, and
its clock starts after a short run has loaded the libraries. It needs Linux, to read the peak.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import show, use_one_core
from benchmarks.tracking_accuracy import episode_video, subjects
from benchmarks.tracking_scenes import repeat_video

RUN = """
import re, sys, time
from pathlib import Path
from skfer.cli._track import track
primer, video = map(Path, sys.argv[1:])
track([primer])
start = time.process_time()
track([video], output=video.with_suffix(".rows.csv"))
peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(time.process_time() - start, int(peak) / 1024)
"""


def measure(video, n_frames):
    videos = repeat_video(video, 30), repeat_video(video, n_frames)
    run = subprocess.run([sys.executable, "-c", RUN, *videos], capture_output=True, check=True)
    seconds, megabytes = map(float, run.stdout.splitlines()[-1].split())
    return {"frames": n_frames, "ms a frame": 1000 * seconds / n_frames, "peak MB": megabytes}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    use_one_core()
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    video = episode_video(folder, subjects()[0], (480, 640))[0]
    short, long = measure(video, 2000), measure(video, 20_000)
    show([short, long, {name: long[name] / short[name] for name in short} | {"frames": "ratio"}])
