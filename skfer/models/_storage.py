"""Model files: skops archives, which load without running code, with a format version."""

import zipfile
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import skfer
from skfer._files import StrPath, replacing
from skfer.exceptions import ModelFileError
from skfer.flow import flow_methods
from skfer.io._frames import existing, is_path
from skfer.models._fit import best_model

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 2 * 1024**3
_MAX_SCHEMA_BYTES = 256 * 1024**2


def save_model(model: Any, path: StrPath) -> None:
    """Write a fitted model to a file, atomically. Of a search, its best estimator is written.

    Cache folders are not saved: a loaded model must not put faces on someone else's disk.
    """
    import skops.io

    if not is_path(path):
        raise ModelFileError(f"Give the model, then a path; got a {type(path).__name__} for it.")
    model = _without_folders(deepcopy(best_model(model)))
    content = {"format": FORMAT_VERSION, "skfer": skfer.__version__, "model": model}
    with replacing(path) as scratch:
        try:
            skops.io.dump(content, scratch, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        except (TypeError, skops.io.exceptions.UnsupportedTypeException) as error:
            raise ModelFileError(f"The model cannot be saved: {error}") from error
        _check_size(scratch, path)
        for name in skops.io.get_untrusted_types(file=scratch):
            if "<" in name:
                raise ModelFileError(
                    f"The model holds {name}, which could not be loaded again. "
                    "Define it with a name, at the top level of a module."
                )


def load_model(path: StrPath, *, trusted: Iterable[Any] = ()) -> Any:
    """Read a model that `save_model` wrote, without running code from the file.

    Parameters
    ----------
    path : path
    trusted : classes, functions or their full names
        What the model may hold besides the estimators of scikit-learn and skfer and the installed
        flow methods: your own detector or flow class, say.
    """
    import skops.io

    path = existing(path)
    own = [getattr(skfer, name) for name in skfer.__all__ if name[0].isupper()]

    allowed = [*own, *flow_methods().values(), *trusted]
    names = {
        item if isinstance(item, str) else f"{item.__module__}.{item.__name__}" for item in allowed
    }
    try:
        _check_size(path, path)
        unknown = set(skops.io.get_untrusted_types(file=path)) - names
        if unknown:
            raise ModelFileError(
                f"{path} holds types that skfer does not know: {', '.join(sorted(unknown))}. "
                "Install the plugin or the newer skfer that has them or, if you trust them, name "
                "them in load_model(trusted=[...]) or with --trust."
            )
        content = skops.io.load(path, trusted=sorted(names))
        file_format, model = int(content["format"]), content["model"]
    except ModelFileError:
        raise
    except Exception as error:  # Damage can surface as almost any error.
        raise ModelFileError(
            f"{path} is damaged or is not a skfer model ({type(error).__name__}: {error}). "
            "Save it again with skfer.save_model or `skfer train`."
        ) from error
    if file_format > FORMAT_VERSION:
        raise ModelFileError(
            f"{path} is in model format {file_format}, and this skfer reads up to "
            f"{FORMAT_VERSION}. Upgrade skfer."
        )
    return _without_folders(model)


def nested_estimators(value: Any, seen: set[int] | None = None) -> Iterator[BaseEstimator]:
    """Every estimator inside a model, the fitted copies too."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, BaseEstimator):
        yield value
        value = vars(value)
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list | tuple) and not (
        isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    ):
        return
    for item in list(value):
        yield from nested_estimators(item, seen)


def _without_folders(model: Any) -> Any:
    for estimator in nested_estimators(model):
        # skops stores no paths, and text serves as well.
        paths = {
            name: str(value) for name, value in vars(estimator).items() if isinstance(value, Path)
        }
        vars(estimator).update(paths)
        # Nor does it store the pandas columns that a FeatureUnion keeps under set_output.
        if columns := getattr(estimator, "_transformers_feature_names_out", None):
            estimator._transformers_feature_names_out = [
                None if names is None else np.asarray(names, object) for names in columns
            ]
        if getattr(estimator, "cache", None) is not None:
            estimator.cache = "memory"
        if getattr(estimator, "memory", None) is not None:  # joblib's cache, which unpickles.
            estimator.memory = None
    return model


def _check_size(archive_path: Path, name: StrPath) -> None:
    with zipfile.ZipFile(archive_path) as archive:
        total = sum(member.file_size for member in archive.infolist())
        if total > MAX_MODEL_BYTES or archive.getinfo("schema.json").file_size > _MAX_SCHEMA_BYTES:
            raise ModelFileError(
                f"{name} unpacks to {total:,} bytes, over the limit of {MAX_MODEL_BYTES:,} "
                f"({_MAX_SCHEMA_BYTES:,} for its description). Use a smaller model."
            )
