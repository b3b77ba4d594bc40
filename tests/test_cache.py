import importlib
import os
import subprocess
import sys
import threading
from multiprocessing import AuthenticationError

import cv2
import joblib
import numpy as np
import pytest
from PIL import Image
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import skfer
from skfer import HOF, FaceCropper, OpticalFlow
from skfer._cache import MemoryCache, open_cache
from skfer._cache_link import BorrowedCache, lend


@pytest.fixture
def logged_flow(tmp_path):
    """A method that logs its calls to a file, which works across processes too."""
    log = tmp_path / "calls.log"
    log.touch()

    class Logged(BaseEstimator):
        def __init__(self, gain=1.0):
            self.gain = gain

        def estimate(self, first, second):
            with log.open("a") as file:
                file.write(f"{threading.get_ident()}\n")
            return self.gain * np.dstack([first, second]) / 255

    return Logged, lambda: log.read_text().split()


@pytest.fixture(params=["memory", "folder"])
def cache(request, tmp_path):
    skfer.clear_memory_cache()
    return "memory" if request.param == "memory" else tmp_path / "cache"


def test_the_key_is_content_parameters_and_version(logged_flow, faces, cache):
    method, calls = logged_flow
    first = OpticalFlow(method(), cache=cache).transform(faces[:4])
    again = OpticalFlow(method(), cache=cache).transform(faces[5::-1].copy())
    assert len(calls()) == 6
    np.testing.assert_array_equal(again[:1:-1], first)
    np.testing.assert_allclose(
        OpticalFlow(method(2.0), cache=cache).transform(faces[:4]), 2 * first
    )
    method.version = "new weights"
    OpticalFlow(method(), cache=cache).transform(faces[:4])
    assert len(calls()) == 14


def test_changing_a_result_does_not_change_the_cache(faces, cache):
    step, ragged = OpticalFlow(cache=cache), [faces[0], faces[1:3].reshape(4, 64, 64)]
    expected = step.transform(faces[:1]).copy()
    step.transform(faces[:1])[:] = 0
    step.transform(ragged)[0][:] = 0
    step.transform(ragged[::-1])[1][:] = 0
    np.testing.assert_array_equal(step.transform(faces[:1]), expected)


def test_a_file_changed_in_place_is_read_again(tmp_path, cache):
    path, cropper = tmp_path / "frame.bmp", FaceCropper(16, detector=None, cache=cache)
    for grey in (10, 200):
        Image.new("L", (16, 16), grey).save(path)
        os.utime(path, (0, 0))
        assert cropper.transform([(path, path)]).mean() == grey


def test_detectors_that_close_over_different_boxes_are_told_apart(clips, cache):
    def cropper(x):
        return FaceCropper(32, detector=lambda frame: [(x, 60, 99, 99)], align=False, cache=cache)

    assert not np.array_equal(*(cropper(x).transform(clips.data[:1]) for x in (100, 110)))


@pytest.mark.parametrize(
    "damage", [lambda b: b[:200], lambda b: b[:300] + b"xx" + b[302:], lambda b: b""]
)
def test_a_damaged_entry_is_computed_again(tmp_path, faces, flows, damage):
    step = OpticalFlow(cache=tmp_path)
    step.transform(faces[:1])
    (entry,) = (path for path in tmp_path.rglob("*") if path.is_file())
    entry.write_bytes(damage(entry.read_bytes()))
    np.testing.assert_array_equal(step.transform(faces[:1]), flows[:1])


def test_a_full_disk_costs_only_the_caching(tmp_path, faces, flows, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_half)
    with pytest.warns(UserWarning, match="No space left"):
        np.testing.assert_array_equal(OpticalFlow(cache=tmp_path).transform(faces[:2]), flows[:2])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_process_killed_while_writing_blocks_nobody(tmp_path, faces, flows):
    np.save(tmp_path / "faces.npy", faces[:2])
    script = (
        "import os, pathlib, numpy, skfer\n"
        "pathlib.Path.replace = lambda *paths: os._exit(9)\n"
        "skfer.OpticalFlow(cache='cache').transform(numpy.load('faces.npy'))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    result = OpticalFlow(cache=tmp_path / "cache").transform(faces[:2])
    np.testing.assert_array_equal(result, flows[:2])


def test_an_edited_plugin_does_not_meet_its_old_results(tmp_path):
    script = (
        "import numpy, skfer, mine\n"
        "faces = numpy.zeros((1, 2, 8, 8), 'uint8')\n"
        "print(skfer.OpticalFlow(mine.Flow(), cache='cache').transform(faces).mean())"
    )
    for value in (1.0, 2.0):
        (tmp_path / "mine.py").write_text(
            "import numpy, sklearn.base\n"
            "class Flow(sklearn.base.BaseEstimator):\n"
            f"    def estimate(self, a, b): return numpy.full((*a.shape, 2), {value})"
        )
        assert (
            float(subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path)) == value
        )


def test_memory_is_bounded_by_forgetting_the_least_recent():
    cache = MemoryCache(250)
    for key in "abac":
        cache.get(key) is None and cache.put(key, np.zeros(100, np.uint8))
    cache.put("too large", np.zeros(300, np.uint8))
    assert [cache.get(key) is not None for key in "abc"] == [True, False, True]


class FileLoggedFlow(BaseEstimator):
    def __init__(self, log=None, gain=1.0):
        self.log = log
        self.gain = gain

    def estimate(self, first, second):
        with open(self.log, "a") as file:  # noqa: PTH123
            file.write("f")
        return self.gain * skfer.estimate_flow(first, second, "dis")


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky"])
def test_a_search_computes_each_flow_once(tmp_path, clips, backend, cache):
    log = tmp_path / "log"
    flow = OpticalFlow(FileLoggedFlow(str(log)), cache=cache)
    model = make_pipeline(FaceCropper(48, cache=cache), flow, HOF(normalize=True), LinearSVC())
    grid = {"opticalflow__method__gain": [1.0, 2.0], "linearsvc__C": [0.1, 1, 10]}
    with joblib.parallel_config(backend):
        GridSearchCV(model, grid, cv=GroupKFold(3), n_jobs=2).fit(
            clips.data, clips.target, groups=clips.groups
        )
    assert len(log.read_text()) == 2 * len(clips.data)


def test_workers_keep_their_results_in_the_callers_memory(tmp_path, faces):
    def work(step, samples):
        return step, step.transform(samples), skfer._cache._memory._entries.currsize

    log = tmp_path / "log"
    step = OpticalFlow(FileLoggedFlow(str(log)))
    halves = list(faces[:2]), list(faces[2:4])
    steps, flows, held = zip(
        *joblib.Parallel(2)(joblib.delayed(work)(step, half) for half in halves), strict=True
    )
    assert held == (0, 0)
    np.testing.assert_array_equal(steps[0].transform(faces[:4]), np.concatenate(flows))
    assert len(log.read_text()) == 4
    assert isinstance(open_cache("memory"), MemoryCache)


@pytest.mark.parametrize("shape", [(0,), (3, 5), (2, 300, 301)])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_borrower_gets_what_another_computed(shape, dtype):
    array = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype).T
    ticket = lend(MemoryCache(10**7))
    BorrowedCache(ticket).fill({0: "key"}, lambda indices: [(0, array)], False)
    found = BorrowedCache(ticket).fill({7: "key"}, pytest.fail, False)
    np.testing.assert_array_equal(found[7], array, strict=True)


def test_a_borrowers_claim_holds_until_it_fails():
    borrower = BorrowedCache(lend(MemoryCache(100)))

    def fail(indices):
        assert borrower.fill({0: "key"}, pytest.fail, False) == {}
        raise KeyError

    with pytest.raises(KeyError):
        borrower.fill({0: "key"}, fail, False)
    assert borrower.fill({0: "key"}, lambda indices: [(0, np.ones(1))], True) == {0: 1}


def test_a_cache_is_lent_only_to_those_with_its_secret():
    ticket = lend(MemoryCache(100))
    with pytest.raises(AuthenticationError):
        BorrowedCache(ticket._replace(secret=b"another")).fill({0: "key"}, pytest.fail, False)
    assert BorrowedCache(ticket).fill({0: "key"}, lambda indices: [(0, np.ones(1))], False)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere an empty socket file may stay.")
def test_a_killed_lender_leaves_no_file(tmp_path):
    script = (
        "import os, numpy, skfer._cache as c\n"
        "borrower = c.BorrowedCache(c.lend(c.MemoryCache(100)))\n"
        "borrower.fill({0: 'key'}, lambda indices: [(0, numpy.ones(1))], False)\n"
        "os.kill(os.getpid(), 9)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == -9
    assert not list(tmp_path.iterdir())


def test_threads_inside_workers_do_not_multiply(logged_flow, faces):
    method, calls = logged_flow

    def work():
        OpticalFlow(method(), n_jobs=4, cache=None).transform(faces)
        return str(threading.get_ident())

    workers = joblib.Parallel(2, backend="threading")(joblib.delayed(work)() for _ in range(2))
    assert set(calls()) == set(workers)


def test_the_callers_opencv_threads_are_restored(clips):
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        expected = cv2.getNumThreads()
        FaceCropper(32, n_jobs=2, cache=None).transform(clips.data[:3])
        assert cv2.getNumThreads() == expected
    finally:
        cv2.setNumThreads(before)


def test_progress_counts_every_sample(faces):
    seen = []
    with skfer.report_progress(lambda *step: seen.append(step)):
        OpticalFlow(n_jobs=2).transform(faces[:3])
    assert seen == [("Measuring flow", done, 3) for done in (1, 2, 3)]


def test_a_reloaded_method_is_computed_afresh(tmp_path, monkeypatch):
    source = """
import numpy, sklearn.base
class Constant(sklearn.base.BaseEstimator):
    def estimate(self, first, second):
        return numpy.full((*first.shape, 2), {})
"""
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 20):
        (tmp_path / "edited_flow.py").write_text(source.format(value))
        importlib.invalidate_caches()
        module = importlib.reload(importlib.import_module("edited_flow"))
        assert OpticalFlow(module.Constant()).transform(np.zeros((1, 2, 8, 8), "u1")).max() == value
