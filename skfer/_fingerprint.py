"""Digests of arrays, files and code, from which cache keys are made."""

import hashlib
import inspect
import pickle
import sys
import uuid
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
import cv2
import numpy as np
import xxhash

from skfer._files import StrPath


def digest(*parts: Any) -> str:
    """Hash arrays by content, and anything else by its `repr`."""
    state = xxhash.xxh3_128()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            state.update(f"{part!r}\n".encode())
    return state.hexdigest()


def file_digest(path: StrPath) -> str:
    """Hash a file's content."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def computation_digest(*settings: Any) -> str | None:
    """Identify a computation by its settings and code, or return None if that cannot be done."""
    try:
        return digest(_own_digest(), cv2.__version__, *map(_describe, settings))
    except (pickle.PicklingError, TypeError):
        return None


def _describe(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if hasattr(value, "get_params"):
        params = {name: _describe(item) for name, item in value.get_params(deep=False).items()}
        kind: Any = type(value)
        return _code_digest(kind), sorted(params.items()), getattr(value, "version", None)
    code: Any = value if inspect.isfunction(value) else type(value)
    return _code_digest(code), digest(cloudpickle.dumps(value))


@lru_cache(maxsize=256)
def _code_digest(code: Any) -> str:
    """Identify a class or function by the text of the package, script or cell that defines it."""
    if "<locals>" in code.__qualname__:
        return uuid.uuid4().hex  # Its twins may close over other values.
    if code.__module__.startswith("skfer."):  # Its text is in every key already.
        return digest(code.__module__, code.__qualname__)
    if code.__module__ != "__main__":
        return digest(code.__module__, code.__qualname__, _package_digest(code.__module__))
    members = [
        code,
        *(item for base in getattr(code, "__mro__", ()) for item in vars(base).values()),
    ]
    own = [item for item in members if inspect.isfunction(item) and item.__module__ == "__main__"]
    return digest(code.__qualname__, *(_script_digest(function.__code__) for function in own))


def _script_digest(code: CodeType) -> str:
    # Code typed at a prompt has no file, and a new definition must not meet the old one's results.
    return file_digest(code.co_filename) if Path(code.co_filename).is_file() else uuid.uuid4().hex


@lru_cache
def _own_digest() -> str:
    return _package_digest("skfer")


def _package_digest(module_name: str) -> str:
    """Hash the source of a module's whole package, or of the module if it is in none."""
    if module_name.startswith("sklearn."):  # Too large to read, and its version says as much.
        return sys.modules["sklearn"].__version__
    path = Path(getattr(sys.modules.get(module_name), "__file__", None) or "")
    if not path.is_file():
        return ""
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    files = sorted(packages[-1].rglob("*.py")) if packages else [path]
    return digest(*(file_digest(file) for file in files if file.is_file()))
