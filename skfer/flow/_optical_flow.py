"""Flow between faces, by any registered method."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from skfer._base import GivesArrays, StatelessStep
from skfer._cache import open_cache
from skfer._fingerprint import computation_digest, digest
from skfer._opencv import serial_opencv
from skfer._samples import map_samples
from skfer.exceptions import FlowMethodError, InputError, SkferError
from skfer.flow._registry import describe_method, resolve_method
from skfer.io import Clip, FrameReader, about, as_faces, is_flow_valued

_BATCH_SIZE = 8


class OpticalFlow(GivesArrays, StatelessStep):
    """Turn faces `(n, T, H, W)` into the flows `(n, T - 1, H, W, 2)` between successive ones.

    A vector is `(u, v)` in pixels, right and down: `first[y, x] ≈ second[y + v, x + u]`.

    Parameters
    ----------
    method : str or method object
        A name from `flow_methods()`, or an object such as `Brox(alpha=30)`. The parameters of
        either can be set and searched as `method__alpha`.
    n_jobs : int, optional
        Threads across samples.
    cache : "memory", path or None
        Where to keep each sample's flow for the next call.

    Examples
    --------
    >>> faces = np.zeros((3, 2, 32, 32), np.uint8)
    >>> OpticalFlow("farneback").transform(faces).shape
    (3, 1, 32, 32, 2)
    """

    def __init__(self, method: Any = "brox", *, n_jobs: int | None = None, cache: Any = "memory"):
        self.method = method
        self.n_jobs = n_jobs
        self.cache = cache

    def set_params(self, **params: Any) -> "OpticalFlow":
        """Set parameters; one such as `method__alpha` turns a method's name into its object."""
        if any(name.startswith("method__") for name in params):
            params["method"] = resolve_method(params.get("method", self.method))
        return super().set_params(**params)

    def transform(self, X: Any) -> np.ndarray | list[np.ndarray]:
        """Return the flows: one array, or a list where the samples differ in shape."""
        method, cache = resolve_method(self.method), open_cache(self.cache)
        faces = as_faces(X, type(self).__name__)
        settings = computation_digest("flow", method) if cache else None

        def compute(indices: list[int]) -> list[np.ndarray]:
            pairs = [(index, *pair) for index in indices for pair in pairwise(faces[index])]
            flows = _estimate(method, *zip(*pairs, strict=True))
            ends = accumulate((len(faces[index]) - 1 for index in indices), initial=0)
            return [np.stack(flows[start:stop]) for start, stop in pairwise(ends)]

        can_batch = hasattr(method, "estimate_batch") and len({f.shape[1:] for f in faces}) == 1
        return map_samples(
            "Measuring flow",
            compute,
            len(faces),
            n_jobs=self.n_jobs,
            cache=cache if settings else None,
            key=lambda index: digest(settings, faces[index]),
            batch_size=_BATCH_SIZE if can_batch else 1,
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the components on the last axis."""
        return np.array(["u", "v"], dtype=object)

    def _check_params(self) -> None:
        resolve_method(self.method)
        open_cache(self.cache)


def estimate_flow(first: Any, second: Any, method: Any = "brox") -> np.ndarray:
    """Return the float32 `(H, W, 2)` flow between two frames, uncached.

    Parameters
    ----------
    first, second : image path or array
    method : str or method object

    Examples
    --------
    >>> frame = np.zeros((20, 30, 3), np.uint8)
    >>> estimate_flow(frame, frame).shape
    (20, 30, 2)
    """
    first, second = map(FrameReader(), (first, second))
    if first.shape != second.shape:
        raise InputError(
            f"The frames differ in shape: {first.shape} and {second.shape}. "
            "Crop or resize them alike."
        )
    with serial_opencv():
        return _estimate(resolve_method(method), [0], [first], [second])[0]


def _estimate(
    method: Any,
    samples: Sequence[int],
    firsts: Sequence[np.ndarray],
    seconds: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """Run a method on pairs of one size, and hold it to its contract."""
    try:
        if hasattr(method, "estimate_batch"):
            flows = method.estimate_batch(np.stack(firsts), np.stack(seconds))
        else:
            # Copies, in case the method writes to its input or reuses its output.
            pairs = zip(firsts, seconds, strict=True)
            flows = [np.array(method.estimate(one.copy(), two.copy())) for one, two in pairs]
        flows = [np.asarray(flow, np.float32) for flow in flows]
    except (SkferError, MemoryError):
        raise
    except Exception as error:
        problem = f"{describe_method(method)} failed ({type(error).__name__}: {error})."
        raise _blame([samples[0], samples[-1]], problem) from error
    if len(flows) != len(samples):
        raise FlowMethodError(
            f"{describe_method(method)} returned {len(flows)} flows for {len(samples)} pairs."
        )
    shape = (*firsts[0].shape, 2)
    for sample, flow in zip(samples, flows, strict=True):
        if flow.shape != shape or not is_flow_valued(flow):
            got = "NaN or huge values" if flow.shape == shape else f"shape {flow.shape}"
            raise _blame(
                [sample],
                f"{describe_method(method)} returned {got}. "
                f"It must return finite (u, v) in pixels, of shape {shape}.",
            )
    return flows


def _blame(samples: list[int], problem: str) -> SkferError:
    return about([Clip(None, sample) for sample in samples], FlowMethodError(problem))
