"""The gain from a second thread or job, memory, and work saved by the cache, on files of pairs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import skfer
from benchmarks.common import LABELS, best_times, peak_gigabytes, show, write_pairs
from skfer.datasets import load_manifest

# Run at the start of every process of the search, to log each crop and flow that is computed.
COUNTER = """
import os, skfer.faces._cropper as cropper, skfer.flow._optical_flow as flow
def logged(function, line):
    def run(*arguments, **options):
        with open(os.environ["WORK_LOG"], "a") as log:
            log.write(line(arguments))
        return function(*arguments, **options)
    return run
cropper.OpenClip = logged(cropper.OpenClip, lambda arguments: "c")
flow._estimate = logged(flow._estimate, lambda arguments: "f" * len(arguments[1]))
"""


def search(manifest, cache, n_jobs):
    clips = load_manifest(manifest)
    steps = [
        ("crop", skfer.FaceCropper(cache=cache)),
        ("flow", skfer.OpticalFlow(cache=cache)),
        ("features", skfer.FlowTemplateCorrelator()),
        ("svm", OneVsOneClassifier(LinearSVC())),
    ]
    grid = {"flow__method": ["brox", "farneback", "tvl1"]}
    model = GridSearchCV(Pipeline(steps), grid, cv=GroupKFold(5), n_jobs=int(n_jobs))
    start = time.perf_counter()
    model.fit(clips.data, clips.target, groups=clips.groups)
    print(time.perf_counter() - start)


def run_search(manifest, cache, n_jobs, **environment):
    """Seconds that a search takes in a new process, with the start of its workers."""
    command = [
        sys.executable,
        "-W",
        "error",
        "-m",
        __spec__.name,
        "search",
        manifest,
        cache,
        str(n_jobs),
    ]
    return float(subprocess.check_output(command, env=os.environ | environment))


def jobs(manifest):
    times = [[run_search(manifest, "memory", count) for count in (1, 2)] for _ in range(3)]
    one, two = np.min(times, axis=0)
    return {"1 job s": one, "2 jobs s": two, "speed-up": one / two}


def count_work(folder, manifest, cache, n_jobs):
    log = folder / "work.log"
    log.write_text("")
    (folder / "sitecustomize.py").write_text(COUNTER)
    path = os.pathsep.join([str(folder), *sys.path])
    run_search(manifest, cache, n_jobs, PYTHONPATH=path, WORK_LOG=str(log))
    work = log.read_text()
    return {
        "cache": "memory" if cache == "memory" else "folder",
        "processes": n_jobs,
        "crops (327 needed)": work.count("c"),
        "flows (981 needed)": work.count("f"),
    }


def threads(manifest):
    pairs = load_manifest(manifest).data
    runs = {}
    for count in (1, 2):
        model = skfer.make_expression_pipeline(n_jobs=count, cache=None)
        model.fit(pairs[:70], np.resize(LABELS, 70))
        runs[count] = lambda model=model: model.predict(pairs)
    with threadpool_limits(1):
        times = best_times(runs, 3, time.perf_counter)
    row = {
        "pairs": len(pairs),
        "1 thread s": times[1],
        "2 threads s": times[2],
        "speed-up": times[1] / times[2],
        "peak GB": peak_gigabytes(),
        "decoded frames GB": len(pairs) * 2 * 640 * 490 * 3 / 1e9,
    }
    print(json.dumps(row))


def main(parts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "threads" in parts:
            command = [
                sys.executable,
                "-m",
                __spec__.name,
                "time-threads",
                write_pairs(folder, 2000),
            ]
            show([json.loads(subprocess.check_output(command))])
        if "jobs" in parts:
            show([jobs(write_pairs(folder, 327))])
        if "cache" in parts:
            manifest = write_pairs(folder, 327)
            cases = ("memory", 1), ("memory", 2), (folder / "cache", 2)
            show([count_work(folder, manifest, *case) for case in cases])


if __name__ == "__main__":
    if sys.argv[1:2] == ["search"]:
        search(*sys.argv[2:])
    elif sys.argv[1:2] == ["time-threads"]:
        threads(sys.argv[2])
    else:
        main(sys.argv[1:] or ["threads", "jobs", "cache"])
