"""Model files: skops archives, which load without running code, with a format version."""

import io
import warnings
import zipfile
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

import skfer
from skfer._files import StrPath, replacing
from skfer.exceptions import ModelFileError
from skfer.io import existing, is_path
from skfer.models import _stored_names as names
from skfer.models._nested import best_model, nested, nested_estimators
from skfer.models._stored_steps import (
    add_newer_parameters,
    check_feature_versions,
    feature_versions,
)

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 2 * 1024**3
_MAX_SCHEMA_BYTES = 256 * 1024**2


def save_model(model: Any, path: StrPath, *, trusted: Iterable[Any] = ()) -> None:
    """Write a fitted model to a file, atomically. Of a search, its best estimator is written.

    The file is read back before it takes its name, and a model that would not load is refused.
    Cache folders are not saved: a loaded model must not put faces on someone else's disk.

    Parameters
    ----------
    model : fitted estimator
    path : path
    trusted : classes, functions or their full names
        As for `load_model`. A warning names any others that it will need.
    """
    import skops.io

    if not is_path(path):
        raise ModelFileError(f"Give the model, then a path; got a {type(path).__name__} for it.")
    model = best_model(model)
    try:
        check_is_fitted(model)
    except (NotFittedError, TypeError) as error:
        raise ModelFileError(
            f"This {type(model).__name__} is not a fitted model. Call its fit, and then save it."
        ) from error
    with replacing(path) as scratch:
        try:
            content = {"format": FORMAT_VERSION, "skfer": skfer.__version__}
            content |= {"versions": feature_versions(model), "model": _storable_copy(model)}
            plain = io.BytesIO(skops.io.dumps(content))
            names.copy_renamed(plain, scratch, names.public_name, zipfile.ZIP_DEFLATED)
            archive, unknown = _open(scratch, path)
            _construct(archive, unknown, path)
        except (ModelFileError, OSError):
            raise
        except Exception as error:  # Whatever the model holds has a say in this.
            raise ModelFileError(
                f"The model was not saved, since it would not load ({type(error).__name__}: "
                f"{error}). Define your own functions and classes with a name, at the top level "
                "of a module, or replace the part that cannot be stored."
            ) from error
    if unnamed := sorted(unknown - set(map(names.full_name, trusted))):
        warnings.warn(
            f"{path} will load only with trusted={unnamed} or with --trust. Give save_model the "
            "same list to confirm this.",
            stacklevel=2,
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
    path = existing(path)
    try:
        archive, unknown = _open(path, path)
        if unnamed := sorted(unknown - set(map(names.full_name, trusted))):
            raise ModelFileError(
                f"{path} holds types that skfer does not know: {', '.join(unnamed)}. "
                "Install the plugin or the newer skfer that has them or, if you trust them, name "
                "them in load_model(trusted=[...]) or with --trust."
            )
        return _construct(archive, unknown, path)
    except ModelFileError:
        raise
    except Exception as error:  # Damage can surface as almost any error.
        raise ModelFileError(
            f"{path} is damaged or is not a skfer model ({type(error).__name__}: {error}). "
            "Save it again with skfer.save_model or `skfer train`."
        ) from error


def _open(file: Path, name: StrPath) -> tuple[bytes, set[str]]:
    """A file's archive under today's names, and those of them that need the user's trust."""
    import skops.io

    _check_size(file, name)
    names.copy_renamed(file, buffer := io.BytesIO(), names.defining_name)
    archive = buffer.getvalue()
    return archive, set(skops.io.get_untrusted_types(data=archive)) - names.known_names()


def _construct(archive: bytes, trusted: set[str], name: StrPath) -> Any:
    import skops.io

    from skfer.models._stored_trees import check_trees  # It imports all of the ensembles.

    content = skops.io.loads(archive, trusted=sorted(names.known_names() | trusted))
    file_format, model = int(content["format"]), content["model"]
    if file_format > FORMAT_VERSION:
        raise ModelFileError(
            f"{name} is in model format {file_format}, and this skfer reads up to "
            f"{FORMAT_VERSION}. Upgrade skfer."
        )
    check_trees(model)
    add_newer_parameters(model)
    source = f"{name} (saved by skfer {content.get('skfer')})"
    check_feature_versions(model, content.get("versions", {}), source)
    return _without_folders(model)


def _storable_copy(model: Any) -> Any:
    """A copy without folders, and with text and arrays for the paths and columns skops refuses."""
    stand_ins: dict[int, Any] = {id(path): str(path) for path in nested(model, PurePath)}
    stand_ins |= {id(columns): np.array(columns, object) for columns in nested(model, pd.Index)}
    return _without_folders(deepcopy(model, stand_ins))


def _without_folders(model: Any) -> Any:
    for estimator in nested_estimators(model):
        if getattr(estimator, "cache", None) is not None:
            estimator.cache = "memory"
        if getattr(estimator, "memory", None) is not None:  # joblib's cache, which unpickles.
            estimator.memory = None
    return model


def _check_size(archive_path: Path, name: StrPath) -> None:
    with zipfile.ZipFile(archive_path) as archive:
        total = sum(member.file_size for member in archive.infolist())
        if total > MAX_MODEL_BYTES or archive.getinfo(names.SCHEMA).file_size > _MAX_SCHEMA_BYTES:
            raise ModelFileError(
                f"{name} unpacks to {total:,} bytes, over the limit of {MAX_MODEL_BYTES:,} "
                f"({_MAX_SCHEMA_BYTES:,} for its description). Use a smaller model."
            )
