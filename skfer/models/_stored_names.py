"""The classes and functions that a model file may hold, and what it calls them.

skops names each by the module that defines it. A file has its public name instead, so that code can
move between private modules.
"""

import io
import json
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, BinaryIO

from sklearn import feature_selection, model_selection
from sklearn.metrics import pairwise

import skfer
from skfer._files import StrPath
from skfer.flow import flow_methods

SCHEMA = "schema.json"
# Parts of scikit-learn's estimators that some supported skops does not vouch for. They only hold
# data, and the trees are checked once they are loaded.
_FITTED_PARTS = {
    "_loss.CyHalfMultinomialLoss",
    "numpy.dtype",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.link.MultinomialLogit",
    "sklearn._loss.loss.HalfBinomialLoss",
    "sklearn._loss.loss.HalfMultinomialLoss",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
}

Name = tuple[str, str]


def full_name(item: Any) -> str:
    return item if isinstance(item, str) else f"{item.__module__}.{item.__name__}"


def own_classes() -> set[type]:
    """The classes that `skfer` exports, and the installed flow methods."""
    exported = (getattr(skfer, name) for name in skfer.__all__ if name[0].isupper())
    return {*(item for item in exported if isinstance(item, type)), *flow_methods().values()}


def known_names() -> set[str]:
    """What loads without being named as trusted, besides scikit-learn's estimators."""
    splitters = [
        item
        for item in vars(model_selection).values()
        if isinstance(item, type) and hasattr(item, "get_n_splits")
    ]
    functions = [
        *pairwise.kernel_metrics().values(),
        feature_selection.chi2,
        feature_selection.f_classif,
        feature_selection.mutual_info_classif,
    ]
    return _FITTED_PARTS | set(map(full_name, [*own_classes(), *splitters, *functions]))


def public_name(module: str, name: str) -> Name:
    """A name in the outermost package that exports it."""
    found = list(_namesakes(module, name))
    homes = [package for package, item in found if item is found[0][1]]
    return homes[-1] if homes else module, name


def defining_name(module: str, name: str) -> Name:
    """Where a name is defined today. Format 1's private modules need no longer exist."""
    for _, item in _namesakes(module, name):
        return item.__module__, item.__name__
    return module, name


def copy_renamed(
    source: StrPath | io.BytesIO,
    target: StrPath | BinaryIO,
    rename: Callable[[str, str], Name],
    compression: int = zipfile.ZIP_STORED,
) -> None:
    """Copy a skops archive, with each class and function under another name."""
    rename = cache(rename)

    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("__loader__"), str):
            node["__module__"], node["__class__"] = rename(node["__module__"], node["__class__"])
        return node

    with (
        zipfile.ZipFile(source) as old,
        zipfile.ZipFile(target, "w", compression, compresslevel=1) as new,
    ):
        for member in old.namelist():
            content = old.read(member)
            if member == SCHEMA:
                content = json.dumps(json.loads(content, object_hook=renamed)).encode()
            new.writestr(member, content)


def _namesakes(module: str, name: str) -> Iterator[tuple[str, Any]]:
    """What a module and then each package around it has by a name. A file causes no import."""
    plugins = {method.__module__.partition(".")[0] for method in flow_methods().values()}
    if module.partition(".")[0] not in {"skfer", "sklearn", *plugins}:
        return
    while module:
        # Only skfer's own names are loaded on first use.
        names = (
            skfer.__all__ if module == "skfer" else getattr(sys.modules.get(module), "__dict__", ())
        )
        if name in names and hasattr(item := getattr(sys.modules[module], name), "__qualname__"):
            yield module, item
        module = module.rpartition(".")[0]
