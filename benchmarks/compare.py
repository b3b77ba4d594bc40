"""A comparison beside the same search in plain library calls, and at ten times the size.

Usage: python -m benchmarks.compare [speed] [scale]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.model_selection import GridSearchCV, GroupShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import skfer
from benchmarks.common import peak_gigabytes, show, use_one_core, write_pairs
from benchmarks.peers import plain_crop, plain_describe, plain_flow
from skfer.datasets import load_manifest
from skfer.evaluation import compare

CLIPS, SPLITS = 327, 10
# The plain search is timed on this many clips and splits, and scaled up in proportion.
PART_CLIPS, PART_SPLITS = 28, 1
FLOWS, DESCRIPTORS = ["farneback", "dis", "tvl1"], ["polar", "hof", "hoof", "strain"]


def plain_seconds(clips, folder):
    steps = [
        (step.__name__, FunctionTransformer(step))
        for step in (plain_crop, plain_flow, plain_describe)
    ]
    model = Pipeline([*steps, ("svm", SVC(kernel="linear"))], memory=str(folder / "memory"))
    grid = {
        "plain_flow__kw_args": [{"method": name} for name in FLOWS],
        "plain_describe__kw_args": [{"descriptor": name} for name in DESCRIPTORS],
    }
    cv = GroupShuffleSplit(PART_SPLITS, test_size=0.4, random_state=0)
    part, start = slice(PART_CLIPS), time.process_time()
    search = GridSearchCV(model, grid, cv=cv, refit=False, error_score="raise")
    search.fit(clips.data[part], clips.target[part], groups=clips.groups[part])
    return (time.process_time() - start) * CLIPS / PART_CLIPS * SPLITS / PART_SPLITS


def run_skfer(manifest):
    """In a new process, with nothing cached but the compiled code."""
    marks = {}
    with tempfile.TemporaryDirectory() as folder:
        with skfer.report_progress(
            lambda task, *_: marks.update({task.split()[0]: time.process_time()})
        ):
            result = compare(manifest, flows=FLOWS, descriptors=DESCRIPTORS, n_splits=SPLITS)
        result.save(folder)
    row = {
        "clips": len(result.trials[0].y),
        "extraction s": marks["Describing"] - marks["Reading"],
        "whole s": time.process_time(),
        "peak GB": peak_gigabytes(),
    }
    print(json.dumps(row))


def skfer_row(manifest):
    return json.loads(
        subprocess.check_output([sys.executable, "-m", __spec__.name, "run", manifest])
    )


def main(parts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        manifest = write_pairs(folder, CLIPS)
        compare(
            write_pairs(folder, 42), flows=FLOWS, descriptors=DESCRIPTORS, n_splits=1
        )  # Compile.
        small = skfer_row(write_pairs(folder, CLIPS))
        if "speed" in parts:
            plain = plain_seconds(load_manifest(manifest), folder)
            show(
                [
                    small
                    | {"plain search s (scaled up)": plain, "speed-up": plain / small["whole s"]}
                ]
            )
        if "scale" in parts:
            large = skfer_row(write_pairs(folder, 10 * CLIPS))
            show([large | {"extraction ratio": large["extraction s"] / small["extraction s"]}])


if __name__ == "__main__":
    use_one_core()
    if sys.argv[1:2] == ["run"]:
        run_skfer(sys.argv[2])
    else:
        main(sys.argv[1:] or ["speed", "scale"])
