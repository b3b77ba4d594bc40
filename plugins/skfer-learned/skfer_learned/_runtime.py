"""Opening model files with ONNX Runtime, once for each process."""

import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from skfer.plugin import FlowMethodError, file_digest

_opening = threading.Lock()


def model_digest(path: Path) -> str:
    return _digest(path, _stamp(path))


def open_session(path: Path, name: str, device: str, threads: int) -> Any:
    """Return a session, which threads can share."""
    if not isinstance(device, str) or not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise FlowMethodError(f"device must be 'cpu', 'cuda' or such as 'cuda:1'; got {device!r}.")
    with _opening:
        return _session(path, _stamp(path), name, device, threads)


def _stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file is exported again."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=64)
def _digest(path: Path, _stamp: tuple[int, ...]) -> str:
    return file_digest(path)


@lru_cache(maxsize=8)
def _session(path: Path, _stamp: tuple[int, ...], name: str, device: str, threads: int) -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise FlowMethodError(
            f"{name} needs ONNX Runtime. Run `pip install onnxruntime`, or onnxruntime-gpu."
        ) from error

    kind, _, number = device.partition(":")
    provider = f"{kind.upper()}ExecutionProvider"
    no_device = FlowMethodError(
        f"{name} cannot run on {device!r}. That takes onnxruntime-gpu in place of onnxruntime, and "
        "the CUDA libraries that it needs. Install them, or use device='cpu'."
    )
    if provider not in onnxruntime.get_available_providers():
        raise no_device
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    providers = [(provider, {"device_id": number} if number else {})]
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=providers)
    except Exception as error:  # ONNX Runtime's errors have no base of their own.
        raise FlowMethodError(
            f"{path} cannot be opened as the {name} model ({error}). Export it again."
        ) from error
    if provider not in session.get_providers():  # It would fall back to the CPU.
        raise no_device
    # Other exports take other value ranges, and would give a wrong flow without any error.
    if session.get_modelmeta().custom_metadata_map.get("skfer_method") != name:
        raise FlowMethodError(
            f"{path} was not written as {name!r} by skfer-learned's export.py. Export it with that."
        )
    return session
