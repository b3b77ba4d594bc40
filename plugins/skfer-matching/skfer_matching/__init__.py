"""Flow methods that match patches before they smooth, and so keep small, fast objects."""

from skfer.plugin import hookimpl
from skfer_matching._deepflow import DeepFlow
from skfer_matching._methods import LDOF, EpicFlow, FlowFields

__all__ = ["LDOF", "DeepFlow", "EpicFlow", "FlowFields"]


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"ldof": LDOF, "epicflow": EpicFlow, "flowfields": FlowFields, "deepflow": DeepFlow}
