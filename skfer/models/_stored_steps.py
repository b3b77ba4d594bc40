"""Keeping a saved model's steps as they were when it was trained.

Two optional class attributes describe how a step has changed:

- `feature_version`, 1 if absent, rises whenever the same parameters give other values. It may be a
  property, where only some settings are affected.
- `older_defaults` maps a parameter that was added to the value that does what the step did before,
  where the default does not.
"""

import inspect
from collections import defaultdict
from typing import Any

from skfer.exceptions import ModelFileError
from skfer.flow import OpticalFlow, flow_methods
from skfer.models._augment import FlowAugmenter
from skfer.models._nested import nested
from skfer.models._stored_names import own_classes


def feature_versions(model: Any) -> dict[str, list[int]]:
    """The versions of a model's steps by class name, with those of flows that it only names."""
    versions, methods = defaultdict(set), flow_methods()
    for step in nested(model, tuple(own_classes())):
        versions[type(step).__name__].add(int(getattr(step, "feature_version", 1)))
        if isinstance(step, OpticalFlow | FlowAugmenter):
            flow = step.method if isinstance(step, OpticalFlow) else step.flow
            if isinstance(flow, str) and flow in methods:
                versions[methods[flow].__name__].add(getattr(methods[flow], "feature_version", 1))
    return {name: sorted(found) for name, found in versions.items()}


def check_feature_versions(model: Any, stored: dict[str, list[int]], source: str) -> None:
    """Refuse a model whose steps no longer compute what it was trained on."""
    for name, current in feature_versions(model).items():
        trained = stored.get(name, [1])  # Format 1 has none, and is older than any change.
        if current != trained:
            raise ModelFileError(
                f"{source} was trained on version {trained[-1]} of {name}, and version "
                f"{current[-1]} is installed, which computes other values. Train the model again, "
                "or install the release that saved it."
            )


def add_newer_parameters(model: Any) -> None:
    """Give each step the parameters that its class gained after the model was saved."""
    for step in nested(model, tuple(own_classes())):
        parameters = inspect.signature(type(step)).parameters.values()
        defaults = {one.name: one.default for one in parameters if one.default is not one.empty}
        for name, value in (defaults | getattr(step, "older_defaults", {})).items():
            if not hasattr(step, name):
                setattr(step, name, value)
