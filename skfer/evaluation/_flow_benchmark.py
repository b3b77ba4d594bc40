"""The face-flow benchmark: error against the true flow, by facial region, and time."""

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from skfer._params import check_choice, check_integer
from skfer._samples import announce
from skfer.evaluation._flow_benchmark_cases import CONDITIONS, REGIONS, Case, make_cases
from skfer.evaluation._flow_benchmark_peers import peer_methods
from skfer.exceptions import InputError, SkferError
from skfer.flow import PyramidMethod, estimate_flow, flow_methods, resolve_method
from skfer.io import existing, is_path, list_frames

_WHOLE_FACE = "face"
_COLUMNS = ["method", "subject", "condition", "region", "endpoint_error", "angular_error", "ms"]


@dataclass(frozen=True)
class FlowBenchmark:
    """The result of `benchmark_flow`.

    Attributes
    ----------
    scores : DataFrame
        A row for each method, subject, condition and region, with the mean `endpoint_error` in
        pixels and `angular_error` in degrees, and the pair's time in `ms`. The region "face" is
        all the others together.
    failures : dict
        For each method that was left out, its error message.
    """

    scores: pd.DataFrame
    failures: dict[str, str]

    def summary(self) -> pd.DataFrame:
        """Each method's mean errors over the face and its median time, most accurate first."""
        methods = self.scores[self.scores["region"] == _WHOLE_FACE].groupby("method")
        table = methods.agg({"endpoint_error": "mean", "angular_error": "mean", "ms": "median"})
        return table.sort_values("endpoint_error")

    def by(self, axis: str, error: str = "endpoint_error") -> pd.DataFrame:
        """A mean error for each method, with a column for each "region" or "condition"."""
        check_choice("axis", axis, ("region", "condition"))
        check_choice("error", error, ("endpoint_error", "angular_error"))
        rows = self.scores[(self.scores["region"] == _WHOLE_FACE) == (axis == "condition")]
        table = rows.pivot_table(error, index="method", columns=axis, sort=False)
        return table.loc[self.summary().index]


def benchmark_flow(
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    photographs: Any = None,
    n_subjects: int = 6,
    conditions: Sequence[str] = CONDITIONS,
    size: int = 256,
    peers: bool = False,
    random_state: int = 0,
) -> FlowBenchmark:
    """Measure flow methods on faces that are moved by a known flow.

    A method that fails, such as a network without its weights, is left out with a warning.

    Parameters
    ----------
    methods : names, or dict of label to name or method object, optional
        By default every installed method, and the accurate presets of Brox and TV-L1.
    photographs : folder, or sequence of paths or arrays, optional
        Frontal, neutral faces to move, in place of drawn ones.
    n_subjects : int
        Faces to draw, or the most photographs to use.
    conditions : sequence of str
        Of "micro", "ordinary", "large", "open mouth", "light", "noise" and "compression".
    size : int
        Side of the face crops, in pixels.
    peers : bool
        Add the other dense methods of OpenCV, and those of scikit-image if it is installed.
    random_state : int

    Examples
    --------
    >>> result = benchmark_flow(["brox", "farneback"], n_subjects=1, size=64)
    >>> result.by("region").columns.tolist()
    ['brows', 'eyes', 'nose', 'mouth', 'chin', 'cheeks']
    """
    check_integer("n_subjects", n_subjects, 1, 10_000)
    # OpenCV's sparse-to-dense methods crash when a frame gives them too few points.
    check_integer("With peers, size" if peers else "size", size, 128 if peers else 48, 2048)
    check_integer("random_state", random_state, 0)
    conditions = list(dict.fromkeys([conditions] if isinstance(conditions, str) else conditions))
    for condition in conditions:
        check_choice("A condition", condition, CONDITIONS)
    running = _entrants(methods)
    running |= peer_methods(running) if peers else {}
    if not running or not conditions:
        raise SkferError("The benchmark needs at least one method and one condition.")
    people = [None] * n_subjects if photographs is None else _listed(photographs)[:n_subjects]
    cases = (
        case
        for subject, photograph in enumerate(people)
        for case in make_cases(subject, photograph, size, conditions, random_state)
    )

    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in running}
    failures = {}
    with threadpool_limits(1):
        # The methods take turns on each pair, so that they meet the same load on the machine.
        for done, case in enumerate(cases, 1):
            for name in list(rows):
                try:
                    if done == 1:  # Compiling and loading are not part of a pair's time.
                        estimate_flow(case.first, case.second, running[name])
                    rows[name] += [(name, *row) for row in _measure(running[name], case)]
                except SkferError as error:
                    failures[name] = str(error)
                    del rows[name]
            if not rows:
                raise SkferError(f"Every method failed. {' '.join(failures.values())}")
            announce("Measuring flow error", done, len(people) * len(conditions))
    for name, failure in failures.items():
        warnings.warn(f"{name} is left out of the benchmark. {failure}", stacklevel=2)
    scores = pd.DataFrame([row for own in rows.values() for row in own], columns=_COLUMNS)
    return FlowBenchmark(scores, failures)


def flow_errors(flow: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's endpoint error in pixels, and the angle between `(u, v, 1)`s in degrees.

    References
    ----------
    Baker, Scharstein, Lewis, Roth, Black and Szeliski (2011). "A Database and Evaluation
    Methodology for Optical Flow". IJCV 92(1).

    Examples
    --------
    >>> [round(float(error), 6) for error in flow_errors(np.array([1.0, 0.0]), np.zeros(2))]
    [1.0, 45.0]
    """
    found, true = (np.insert(field.astype(float), 2, 1, axis=-1) for field in (flow, truth))
    sine, cosine = np.linalg.norm(np.cross(found, true), axis=-1), np.vecdot(found, true)
    return np.linalg.norm(found - true, axis=-1), np.degrees(np.arctan2(sine, cosine))


def _measure(method: Any, case: Case) -> Iterator[tuple[Any, ...]]:
    start = time.perf_counter()  # Processor time ticks only every 15.6 ms on Windows.
    flow = estimate_flow(case.first, case.second, method)
    ms = 1000 * (time.perf_counter() - start)
    on_face = case.regions >= 0
    regions, errors = case.regions[on_face], flow_errors(flow[on_face], case.flow[on_face])
    masks = {name: regions == index for index, name in enumerate(REGIONS)}
    for name, mask in {_WHOLE_FACE: slice(None), **masks}.items():
        yield case.subject, case.condition, name, *(error[mask].mean() for error in errors), ms


def _entrants(methods: Sequence[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    if methods is None:
        chosen: dict[str, Any] = {}
        for name, kind in flow_methods().items():
            chosen[name] = name
            if issubclass(kind, PyramidMethod):
                chosen[f"{name} accurate"] = kind().set_params(preset="accurate")
        return chosen
    if not isinstance(methods, Mapping):
        methods = {str(item): item for item in ([methods] if isinstance(methods, str) else methods)}
    return {label: resolve_method(method) for label, method in methods.items()}


def _listed(photographs: Any) -> list[Any]:
    listed: list[Any] = [Path(photographs)] if is_path(photographs) else list(photographs)
    if is_path(photographs) and existing(photographs).is_dir():
        listed = list_frames(Path(photographs))
    if not listed:
        raise InputError(f"There are no photographs in {photographs}. Give frontal, neutral faces.")
    return listed
