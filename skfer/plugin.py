"""What a flow plugin may use of skfer. `skfer.testing` has the checks for its tests."""

from skfer._fingerprint import file_digest
from skfer._hooks import hookimpl
from skfer._jit import helper, kernel
from skfer._opencv import contrib
from skfer._params import check_choice, check_integer, check_number
from skfer.exceptions import FlowMethodError, InputError
from skfer.flow import DIS, TVL1, Brox, Farneback, check_pair, resize_flow

__all__ = [
    "DIS",
    "TVL1",
    "Brox",
    "Farneback",
    "FlowMethodError",
    "InputError",
    "check_choice",
    "check_integer",
    "check_number",
    "check_pair",
    "contrib",
    "file_digest",
    "helper",
    "hookimpl",
    "kernel",
    "resize_flow",
]
