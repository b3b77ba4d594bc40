"""Numba settings shared by every kernel.

Importing Numba is slow, so define kernels only in modules that load on first use.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

_OPTIONS: dict[str, Any] = {"fastmath": True, "nogil": True, "error_model": "numpy"}
_MAY_HOLD_KERNELS = re.compile(rb"skfer\._jit|skfer\b.*\bplugin\b")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile to serial machine code that releases the GIL, so that threads can share samples."""
    return _cached(function, _OPTIONS)


def brief_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel of a few microseconds. It keeps the GIL, which would take longer to get back."""
    return _cached(function, _OPTIONS | {"nogil": False})


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import is_jitted

    # Numba's cache notices edits to a kernel's own file, but not to the helpers that it calls.
    helpers = [one.py_func for one in function.__globals__.values() if is_jitted(one)]
    folders = {Path(one.__code__.co_filename).parent for one in (function, *helpers)}
    function.__qualname__ += "_" + "".join(map(_kernel_digest, sorted(folders)))
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No writable cache folder: compile again in each process.
        return numba.njit(**options)(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call, which spares building its Python wrapper."""
    import numba

    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


@cache
def _kernel_digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return xxhash.xxh3_64_hexdigest(b"".join(filter(_MAY_HOLD_KERNELS.search, sources)))
