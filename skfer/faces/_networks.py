"""Running MediaPipe's face networks (see NOTICE) on grey pictures, with LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

_DIMMEST_WHITE = 200  # A picture with nothing this bright is brightened until it has.
_starting = threading.Lock()


class Network:
    """One network, whose input is a square picture with values from `black` to 1.

    An interpreter serves one thread at a time and is slow to start, so idle ones are kept.
    """

    def __init__(self, name: str, size: int, black: float) -> None:
        self.size, self._name, self._black = size, name, black
        self._idle: list[_Interpreter] = []

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        """The outputs for a uint8 picture."""
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = _Interpreter(self._name)
        gain = max(_DIMMEST_WHITE / max(int(picture.max()), 1), 1) * (1 - self._black) / 255
        outputs = interpreter.run(picture * np.float32(gain) + np.float32(self._black))
        self._idle.append(interpreter)
        return outputs


class _Interpreter:
    def __init__(self, name: str) -> None:
        from ai_edge_litert.interpreter import Interpreter

        path = files("skfer.faces") / "networks" / f"{name}.tflite"
        if not path.is_file():
            raise ImportError(f"{path} is missing. Install skfer again: its build fetches it.")
        with _starting, _no_greeting():
            self._litert: Any = Interpreter(model_content=path.read_bytes(), num_threads=1)
            self._litert.allocate_tensors()
        self._input = self._litert.tensor(self._litert.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._litert.get_output_details()]

    def run(self, grey: np.ndarray) -> list[np.ndarray]:
        cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB, self._input()[0])
        self._litert.invoke()
        return [self._litert.get_tensor(index)[0] for index in self._outputs]


@contextmanager
def _no_greeting() -> Iterator[None]:
    """LiteRT announces itself on the process's standard error, and has no setting against it."""
    try:
        saved = os.dup(2)
    except OSError:  # A program with no console.
        yield
        return
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


NEAR_DETECTOR = Network("face_detection_short_range", 128, black=-1)
FAR_DETECTOR = Network("face_detection_full_range_sparse", 192, black=-1)
MESH = Network("face_landmark", 192, black=0)
