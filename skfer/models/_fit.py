"""Fitting with subject ids and weights, without the user setting up metadata routing."""

from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.metadata_routing import get_routing_for_object

from skfer.exceptions import SkferError
from skfer.models._nested import nested_estimators
from skfer.models._steps import flat_steps


def fit_with_groups(model: Any, X: Any, y: Any, groups: Any) -> Any:
    """Fit a model, routing `groups` to the steps that ask for them, if there are any."""
    return _fit_routed(model, X, y, groups=groups)


def fit_copy(model: Any, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Any:
    """Fit a copy of a model. The weights go to every step that takes them and has not declined."""
    model = clone(model)
    if sample_weight is not None:
        with config_context(enable_metadata_routing=True):
            for estimator in list(nested_estimators(model)):
                _request_weights(estimator)
            last = flat_steps(model)[-1]
            if not get_routing_for_object(last).consumes("fit", ["sample_weight"]):
                raise SkferError(
                    f"{type(last).__name__} takes no sample_weight. Leave the weights out, or use "
                    "an estimator that takes them."
                )
    return _fit_routed(model, X, y, groups=groups, sample_weight=sample_weight)


def _fit_routed(model: Any, X: Any, y: Any, **metadata: Any) -> Any:
    if given := [name for name, values in metadata.items() if values is not None]:
        with config_context(enable_metadata_routing=True):
            if wanted := get_routing_for_object(model).consumes("fit", given):
                return model.fit(X, y, **{name: metadata[name] for name in wanted})
    return model.fit(X, y)


def _request_weights(estimator: Any) -> None:
    routing = get_routing_for_object(estimator)
    for method in ("fit", "score"):  # A router has no requests of its own.
        if getattr(getattr(routing, method, None), "requests", {}).get("sample_weight", 0) is None:
            getattr(estimator, f"set_{method}_request")(sample_weight=True)
