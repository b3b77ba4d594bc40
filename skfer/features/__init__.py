"""Descriptors: from flows or faces to rows of features."""

from skfer.features._biwoof import BiWOOF
from skfer.features._descriptor import describe_each
from skfer.features._flow_templates import FlowTemplateCorrelator
from skfer.features._folded import folded_hog, folded_motion
from skfer.features._hof import HOF, HOOF
from skfer.features._hog import DynHOG, StaticHOG
from skfer.features._lmp import LMP
from skfer.features._mdmo import MDMO
from skfer.features._raw_flow import FlowResizer, RawFlow, polar, total_flow
from skfer.features._soft_hog import SoftHOG, soft_hog
from skfer.features._strain import OpticalStrain

__all__ = [
    "HOF",
    "HOOF",
    "LMP",
    "MDMO",
    "BiWOOF",
    "DynHOG",
    "FlowResizer",
    "FlowTemplateCorrelator",
    "OpticalStrain",
    "RawFlow",
    "SoftHOG",
    "StaticHOG",
    "describe_each",
    "folded_hog",
    "folded_motion",
    "polar",
    "soft_hog",
    "total_flow",
]
