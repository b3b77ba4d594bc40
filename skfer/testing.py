"""Checks for the authors of flow plugins."""

import pickle
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.base import clone

from skfer._params import check_choice
from skfer.flow import describe_method, resolve_method
from skfer.io import is_flow_valued

__all__ = ["FLOW_CHECKS", "check_flow_method", "shifted_pair"]

_SHAPE = 96, 128
_AWKWARD_SHAPES = (1, 1), (2, 3), (1, 40), (40, 1), (7, 5), (15, 17), (33, 47), (9, 300), (300, 9)
_SAME = 1e-3  # Pixels by which two runs may differ: batches and cards round differently.


def check_flow_method(method: Any, *, skip: Collection[str] = ()) -> None:
    """Raise an `AssertionError` that lists each way in which a method breaks the contract.

    Parameters
    ----------
    method : registered name, or method object
    skip : names from `FLOW_CHECKS`
        Checks to leave out. A network with untrained weights cannot pass "direction",
        "identical" or "flat".

    Examples
    --------
    >>> check_flow_method("farneback")
    """
    method, failures = resolve_method(method), []
    for name in skip:
        check_choice("A check to skip", name, FLOW_CHECKS)
    for name, check in FLOW_CHECKS.items():
        try:
            if name not in skip:
                check(method)
        except Exception as error:
            failures.append((f"- {name}: {_reason(error)}", error))
    if failures:
        lines = [f"{describe_method(method)} fails these checks:", *(line for line, _ in failures)]
        raise AssertionError("\n".join(lines)) from failures[0][1]


def shifted_pair(
    u: int, v: int, shape: tuple[int, int] = _SHAPE, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return two grey uint8 views of a random texture, whose true flow is `(u, v)` everywhere.

    Examples
    --------
    >>> first, second = shifted_pair(2, -1)
    >>> bool(first[10, 10] == second[9, 12])
    True
    """
    (height, width), margin = shape, max(abs(u), abs(v)) + 8
    noise = np.random.default_rng(seed).normal(size=(height + 2 * margin, width + 2 * margin))
    # Detail at two scales, for methods that look at either.
    texture = 128 + 130 * gaussian_filter(noise, 1.5) + 300 * gaussian_filter(noise[::-1], 5)
    texture = texture.clip(0, 255).astype(np.uint8)
    first, second = texture[margin:, margin:], texture[margin - v :, margin - u :]
    return first[:height, :width].copy(), second[:height, :width].copy()


def _check_shape(method: Any) -> None:
    _flow(method, *shifted_pair(1, 1))


def _check_direction(method: Any) -> None:
    for shift in (2, -1), (-1, 3):
        inner = _flow(method, *shifted_pair(*shift))[16:-16, 16:-16]
        u, v = np.median(inner, axis=(0, 1))
        slips = {
            "Swap the components: (u, v) is right, then down.": (v, u),
            "Flip the sign: the flow leads from the first frame to the second.": (-u, -v),
            "Swap the components and flip the sign.": (-v, -u),
            "Flip v: down is positive.": (u, -v),
        }
        hints = [hint for hint, mended in slips.items() if np.allclose(mended, shift, atol=0.4)]
        _require(
            np.allclose((u, v), shift, atol=0.4),
            " ".join([f"a shift of {shift} px was read as ({u:.2f}, {v:.2f}).", *hints]),
        )


def _check_identical(method: Any) -> None:
    _require_still(method, shifted_pair(0, 0)[0], 0.1)


def _check_flat(method: Any) -> None:
    black, grey, white = (np.full(_SHAPE, level, np.uint8) for level in (0, 128, 255))
    for frame in black, grey, white:
        _require_still(method, frame, 0.5)
    _flow(method, black, white)
    _flow(method, grey, shifted_pair(0, 0)[0])


def _check_sizes(method: Any) -> None:
    for shape in _AWKWARD_SHAPES:
        try:
            _flow(method, *shifted_pair(1, 0, shape))
        except Exception as error:
            raise AssertionError(f"on frames of shape {shape}, {_reason(error)}") from error


def _check_repeatability(method: Any) -> None:
    before = _flow(method, *shifted_pair(2, 1))
    _flow(method, *shifted_pair(-3, 0, seed=1))
    _require_same([before], [_flow(method, *shifted_pair(2, 1))], "a second call")


def _check_copies(method: Any) -> None:
    pair = shifted_pair(2, 1)
    expected = _flow(method, *pair)  # First, since a method may keep something once it has run.
    _require_same([expected], [_flow(pickle.loads(pickle.dumps(method)), *pair)], "a pickled copy")
    _require_same([expected], [_flow(clone(method), *pair)], "sklearn.clone")


def _check_threads(method: Any) -> None:
    pairs = _distinct_pairs()
    expected = [_flow(method, *pair) for pair in pairs]
    with ThreadPoolExecutor(len(pairs)) as pool:
        found = list(pool.map(lambda pair: _flow(method, *pair), 3 * pairs))
    _require_same(3 * expected, found, "sharing the method between threads")


def _check_batch(method: Any) -> None:
    if hasattr(method, "estimate_batch"):
        pairs = _distinct_pairs()
        found = method.estimate_batch(*map(np.stack, zip(*pairs, strict=True)))
        _require_same([_flow(method, *pair) for pair in pairs], found, "estimate_batch")


FLOW_CHECKS: dict[str, Callable[[Any], None]] = {
    "shape": _check_shape,
    "direction": _check_direction,
    "identical": _check_identical,
    "flat": _check_flat,
    "sizes": _check_sizes,
    "repeatability": _check_repeatability,
    "pickling": _check_copies,
    "threads": _check_threads,
    "batch": _check_batch,
}


def _flow(method: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    frames = first.copy(), second.copy()
    flow, shape = np.array(method.estimate(*frames)), (*first.shape, 2)
    _require(flow.shape == shape, f"it returned shape {flow.shape}, not {shape}.")
    _require(flow.dtype.kind in "if", f"it returned {flow.dtype}, which cannot hold (u, v).")
    _require(is_flow_valued(flow), "it returned NaN, infinity or huge values.")
    _require(np.array_equal(frames, (first, second)), "it wrote to the frames it was given.")
    return flow


def _distinct_pairs() -> list[tuple[np.ndarray, np.ndarray]]:
    return [shifted_pair(seed - 2, 1, seed=seed) for seed in range(4)]


def _require_still(method: Any, frame: np.ndarray, tolerance: float) -> None:
    length = np.linalg.norm(_flow(method, frame, frame), axis=-1).mean()
    _require(length <= tolerance, f"it found {length:.2f} px of motion between equal frames.")


def _require_same(expected: Any, found: Any, cause: str) -> None:
    same = np.shape(found) == np.shape(expected) and np.allclose(found, expected, atol=_SAME)
    _require(same, f"{cause} gives another flow.")


def _require(condition: Any, message: str) -> None:
    if not condition:  # Not `assert`, which `python -O` removes.
        raise AssertionError(message)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
