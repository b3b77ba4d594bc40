"""Flow networks, run from ONNX files by ONNX Runtime."""

from skfer.plugin import hookimpl
from skfer_learned._methods import GMA, NCUP, RAFT, PWCNet

__all__ = ["GMA", "NCUP", "RAFT", "PWCNet"]


@hookimpl
def skfer_flow_methods() -> dict[str, type]:
    return {"raft": RAFT, "pwcnet": PWCNet, "gma": GMA, "ncup": NCUP}
