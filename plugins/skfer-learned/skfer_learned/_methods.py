"""The networks as flow methods: finding a model file, and fitting frames to its size."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
from sklearn.base import BaseEstimator

from skfer.plugin import FlowMethodError, check_integer, check_pair, resize_flow
from skfer_learned._runtime import model_digest, open_session

_EXPORT_SCRIPT = Path(__file__).with_name("export.py")


class Network(BaseEstimator):
    """A flow network in an ONNX file that `export.py` wrote.

    A file takes frames of one size. Others are scaled to fit it and padded, and their flow is
    cropped and scaled back.

    Parameters
    ----------
    weights : path, optional
        The model file, or the folder that holds it. By default, the folder in `SKFER_WEIGHTS`.
    device : str
        "cpu", "cuda", or a numbered card such as "cuda:1".
    batch_size : int
        Most pairs to run at once.
    threads : int
        Threads for each batch on the CPU. `OpticalFlow(n_jobs=...)` runs batches side by side.
    """

    _name: ClassVar[str]
    _way_out: ClassVar[str] = "Write it with `uv run {script} {name} --folder FOLDER`"

    def __init__(
        self, weights: Any = None, *, device: str = "cpu", batch_size: int = 8, threads: int = 1
    ) -> None:
        self.weights = weights
        self.device = device
        self.batch_size = batch_size
        self.threads = threads

    @property
    def version(self) -> str | None:
        """A digest of the model file, so that new weights never meet cached flows."""
        try:
            return model_digest(self._model_file())
        except FlowMethodError:  # scikit-learn reads properties to show an estimator.
            return None

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the `(H, W, 2)` flow between two grey uint8 frames."""
        return self.estimate_batch([first], [second])[0]

    def estimate_batch(
        self, firsts: Sequence[np.ndarray], seconds: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """Return the flow of each pair."""
        check_integer("batch_size", self.batch_size, 1)
        check_integer("threads", self.threads, 1, 1024)
        for pair in zip(firsts, seconds, strict=True):
            check_pair(*pair)
        session = open_session(self._model_file(), self._name, self.device, int(self.threads))
        size = session.get_inputs()[0].shape[2:]
        flows = []
        for start in range(0, len(firsts), self.batch_size):
            batch = slice(start, start + self.batch_size)
            inputs = {
                port: np.array([_fit(frame, size)[None] for frame in frames[batch]])
                for port, frames in (("first", firsts), ("second", seconds))
            }
            for frame, flow in zip(firsts[batch], session.run(["flow"], inputs)[0], strict=True):
                height, width = _fitted_shape(frame.shape, size)
                flows.append(resize_flow(np.dstack(flow[:, :height, :width]), *frame.shape))
        return flows

    def __getstate__(self) -> dict[str, Any]:
        """Store a path as text, which a saved model can hold and any system can read."""
        state = dict(super().__getstate__())
        if isinstance(self.weights, os.PathLike):
            state["weights"] = os.fspath(self.weights)
        return state

    def _model_file(self) -> Path:
        place = os.environ.get("SKFER_WEIGHTS") if self.weights is None else self.weights
        if not isinstance(place, str | os.PathLike | None):
            raise FlowMethodError(f"weights must be the path of a file or folder; got {place!r}.")
        cause = "no folder of weights is named"
        if place:
            path = Path(place).expanduser().absolute()
            path = path / f"{self._name}.onnx" if path.is_dir() else path
            if path.is_file():
                return path
            cause = f"{path} does not exist"
        way_out = self._way_out.format(script=_EXPORT_SCRIPT, name=self._name)
        raise FlowMethodError(
            f"Flow method {self._name!r} of skfer-learned has no model file: {cause}. {way_out}, "
            "then name the folder in SKFER_WEIGHTS or in the `weights` parameter."
        )


class RAFT(Network):
    """RAFT: recurrent updates from all-pairs correlations (Teed and Deng, 2020).

    References
    ----------
    Teed and Deng (2020). "RAFT: Recurrent All-Pairs Field Transforms for Optical Flow". ECCV.
    """

    _name = "raft"


class PWCNet(Network):
    """PWC-Net: pyramid, warping and cost volume (Sun et al., 2018). Not for commercial use.

    References
    ----------
    Sun, Yang, Liu and Kautz (2018). "PWC-Net: CNNs for Optical Flow Using Pyramid, Warping, and
    Cost Volume". CVPR.
    """

    _name = "pwcnet"


class GMA(Network):
    """GMA: RAFT with attention that carries motion into hidden areas (Jiang et al., 2021).

    References
    ----------
    Jiang, Campbell, Lu, Li and Hartley (2021). "Learning to Estimate Hidden Motions with Global
    Motion Aggregation". ICCV.
    """

    _name = "gma"


class NCUP(Network):
    """NCUP: RAFT with normalised-convolution upsampling (Eldesokey and Felsberg, 2021).

    References
    ----------
    Eldesokey and Felsberg (2021). "Normalized Convolution Upsampling for Refined Optical Flow
    Estimation". VISAPP.
    """

    _name = "ncup"
    _way_out = "Export it from its authors' code as the README of skfer-learned shows"


def _fitted_shape(shape: tuple[int, ...], size: Sequence[int]) -> tuple[int, int]:
    scale = min(size[0] / shape[0], size[1] / shape[1])
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def _fit(frame: np.ndarray, size: Sequence[int]) -> np.ndarray:
    height, width = _fitted_shape(frame.shape, size)
    blend = cv2.INTER_AREA if width < frame.shape[1] else cv2.INTER_LINEAR
    scaled = cv2.resize(frame.astype(np.float32), (width, height), interpolation=blend)
    return np.pad(scaled, ((0, size[0] - height), (0, size[1] - width)), mode="edge")
