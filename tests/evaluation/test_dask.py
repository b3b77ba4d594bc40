"""A real cluster of worker processes on loopback, with a plugin flow that kills one of them."""

import importlib
import threading

import dask
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import skfer
from skfer._samples import map_samples
from skfer.cli import main
from skfer.datasets import load_manifest
from skfer.exceptions import SkferError
from skfer.flow import installed_plugins

# Dask reports the sockets and tasks of a killed worker whenever it next collects them.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")

PLUGIN = """
import multiprocessing, os, pathlib, signal, skfer, sklearn.base

class Fatal(sklearn.base.BaseEstimator):
    def estimate(self, first, second):
        here = pathlib.Path(__file__).parent
        with (here / "pids").open("a") as log:
            log.write(f"{os.getpid()}\\n")
        is_worker = multiprocessing.parent_process() is not None
        if is_worker and (here / "always").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        if is_worker and len((here / "pids").read_text().split()) >= 12:
            try:
                (here / "armed").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return skfer.estimate_flow(first, second, "dis")

@skfer.hookimpl
def skfer_flow_methods():
    return {"fatal": Fatal}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "fatal_flow.py").write_text(PLUGIN)
    record = folder / "fatal_flow-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: fatal-flow\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[skfer]\nfatal = fatal_flow\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        importlib.invalidate_caches()
        installed_plugins.cache_clear()
        yield folder
    installed_plugins.cache_clear()


@pytest.fixture(scope="module")
def cluster(site):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": str(site / "dask"),
    }
    # By default, a worker that is slow to restart is given up after 15 seconds.
    patience = {"deploy.lost-worker-timeout": "1h", "scheduler.allowed-failures": 1}
    with (
        dask.config.set({f"distributed.{name}": value for name, value in patience.items()}),
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
    ):
        yield cluster


@pytest.fixture
def arm(site, cluster):
    def start():
        cluster.wait_for_workers(2, timeout=300)  # With one, joblib would work in this process.
        (site / "pids").write_text("")
        (site / "armed").touch()

    yield start
    assert not (site / "armed").exists(), "no worker was killed"
    assert len(set((site / "pids").read_text().split())) >= 2


def test_a_comparison_outlives_a_worker_and_equals_the_serial_one(cluster, arm, manifest, tmp_path):
    def scores(name, *extra):
        arguments = ["--flows", "fatal,brox", "--descriptors", "mdmo,flowcorr", "--splits", "3"]
        with pytest.raises(SystemExit, match="0"):
            main(["compare", str(manifest), "-o", str(tmp_path / name), *arguments, *extra])
        return pd.read_csv(tmp_path / name / "scores.csv").drop(columns="ms_per_clip")

    serial = scores("serial", "--jobs", "1")
    arm()
    pd.testing.assert_frame_equal(scores("dask", "--scheduler", cluster.scheduler_address), serial)


def test_a_search_outlives_a_worker_and_equals_the_serial_one(cluster, arm, manifest, monkeypatch):
    # What joblib scatters can die with a worker, as docs/clusters.md says. So it scatters nothing.
    monkeypatch.setattr("joblib._dask.sizeof", lambda argument: 0)
    clips = load_manifest(manifest)
    model = make_pipeline(
        skfer.FaceCropper(64),
        skfer.OpticalFlow(cache=None),
        skfer.MDMO(),
        LinearSVC(random_state=0),
    )
    grid = {"opticalflow__method": ["brox", "fatal"], "linearsvc__C": [0.001, 1]}

    def scores():
        search = GridSearchCV(model, grid, cv=GroupKFold(3), error_score="raise", refit=False)
        return search.fit(clips.data, clips.target, groups=clips.groups).cv_results_[
            "mean_test_score"
        ]

    serial = scores()
    arm()
    with Client(cluster), joblib.parallel_config("dask"):
        np.testing.assert_array_equal(scores(), serial)


def test_a_worker_starts_no_threads_of_its_own(cluster):
    def threads_used():
        names = set()

        def compute(indices):
            names.add(threading.current_thread().name)
            return [np.zeros(1) for _ in indices]

        map_samples("", compute, 20, n_jobs=2)
        return names == {threading.current_thread().name}

    cluster.wait_for_workers(2, timeout=300)
    with Client(cluster), joblib.parallel_config("dask"):
        assert joblib.Parallel()(joblib.delayed(threads_used)() for _ in range(2)) == [True, True]


def test_a_job_that_kills_every_worker_is_named(cluster, site, manifest):
    (site / "always").touch()
    expected = pytest.raises(SkferError, match=r"clips from Sample \d+ .* killed every worker")
    try:
        with Client(cluster), joblib.parallel_config("dask"), expected:
            skfer.evaluation.compare(manifest, flows=["fatal"], descriptors=["hof"], n_splits=1)
    finally:
        (site / "always").unlink()
