"""Optical flow: the transformer, the built-in methods and the plugin registry."""

from skfer.flow._brox import Brox
from skfer.flow._opencv import DIS, Farneback
from skfer.flow._optical_flow import OpticalFlow, estimate_flow
from skfer.flow._pyramid import FlowTo, PyramidMethod, check_pair, resize_flow, staged_solver
from skfer.flow._registry import describe_method, flow_methods, installed_plugins, resolve_method
from skfer.flow._tvl1 import TVL1

__all__ = [
    "DIS",
    "TVL1",
    "Brox",
    "Farneback",
    "FlowTo",
    "OpticalFlow",
    "PyramidMethod",
    "check_pair",
    "describe_method",
    "estimate_flow",
    "flow_methods",
    "installed_plugins",
    "resize_flow",
    "resolve_method",
    "staged_solver",
]
