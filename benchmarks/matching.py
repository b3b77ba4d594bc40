"""skfer-matching on a small fast patch, streets and Middlebury, and its time beside DeepFlow."""

import runpy
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.common import best_times, london, show, use_one_core
from benchmarks.flow import mean_error, middlebury
from skfer import FaceCropper, estimate_flow
from skfer.flow import Brox

METHODS = {name: name for name in ("ldof", "epicflow", "flowfields", "deepflow", "brox")}
METHODS["brox accurate"] = Brox("accurate")


def patch_error(estimate, seed):
    """Median error on a 24 px patch that moves 40 px, in a random direction, in a 256 px frame."""
    random = np.random.default_rng(seed)
    blur, angle = random.uniform(0.7, 2.5), random.uniform(0, 2 * np.pi)
    backdrop, patch = (gaussian_filter(random.normal(size=(n, n)), blur) for n in (256, 24))
    u, v = round(40 * np.cos(angle)), round(40 * np.sin(angle))
    x, y = random.integers(60, 170, 2)
    frames = np.stack([backdrop, backdrop])
    frames[0, y : y + 24, x : x + 24] = frames[1, y + v : y + v + 24, x + u : x + u + 24] = patch
    frames = 128 + 40 * frames / backdrop.std() + random.normal(0, 2, frames.shape)
    flow = estimate(*frames.clip(0, 255).astype(np.uint8))
    return np.median(np.linalg.norm(flow[y : y + 24, x : x + 24] - (u, v), axis=2))


if __name__ == "__main__":
    use_one_core()
    runs = {name: partial(estimate_flow, method=method) for name, method in METHODS.items()}
    scenes = runpy.run_path(Path(__file__).parents[1] / "plugins/skfer-matching/tests/scenes.py")
    streets = {  # The methods' constants were chosen on seeds below 10.
        name: [scenes["street"](seed, noise=noise) for seed in range(2000, 2020)]
        for name, noise in (("street", 1), ("noisy street", 6))
    }
    rows = {}
    for name, run in runs.items():
        errors = [patch_error(run, seed) for seed in range(30)]
        rows[name] = {
            "method": name,
            "patch, median": np.median(errors),
            "patch, worst": max(errors),
            **{kind: mean_error(run, pairs) for kind, pairs in streets.items()},
            "Middlebury": mean_error(run, middlebury()),
        }
    faces = FaceCropper().transform(london().data[:4])
    jobs = {name: lambda run=run: [run(*pair) for pair in faces] for name, run in runs.items()}
    times = best_times(jobs, 5, time.thread_time)
    for name, seconds in times.items():
        rows[name] |= {"ms": 1000 * seconds / len(faces), "÷ DeepFlow": seconds / times["deepflow"]}
    show(list(rows.values()))
