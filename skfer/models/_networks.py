"""Allaert et al.'s CNN and RNN as scikit-learn classifiers of flows."""

from types import ModuleType
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from skfer._params import check_integer, check_number
from skfer.exceptions import SkferError
from skfer.features import FlowResizer, polar, total_flow
from skfer.io import as_flows


def torch_modules() -> ModuleType:
    try:
        from skfer.models import _torch_modules
    except ModuleNotFoundError as error:
        raise ImportError(
            'The CNN and the RNN need PyTorch. Run `pip install ".[torch]"` in a clone of skfer, '
            "or `pip install torch`."
        ) from error
    return _torch_modules


class FlowCNN(ClassifierMixin, BaseEstimator):
    """A small CNN on the direction and magnitude of the flow, summed over time.

    Parameters
    ----------
    size : int
        The side to which flows are resampled.
    epochs, batch_size : int
    learning_rate : float
        Adam's.
    device : str
        A PyTorch device, such as "cuda". The fitted weights are plain arrays, so a model trained
        on one device runs on another.
    random_state : int, RandomState or None
        Seeds the first weights and the order of the samples.

    Attributes
    ----------
    classes_ : ndarray
    weights_ : dict of ndarray

    References
    ----------
    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.
    """

    def __init__(
        self,
        *,
        size: int = 50,
        epochs: int = 10,
        batch_size: int = 8,
        learning_rate: float = 1e-3,
        device: str = "cpu",
        random_state: Any = 0,
    ) -> None:
        self.size = size
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train on flows `(n, T - 1, H, W, 2)`."""
        check_integer("size", self.size, 8, 512)
        check_integer("epochs", self.epochs, 1)
        check_integer("batch_size", self.batch_size, 1)
        check_number("learning_rate", self.learning_rate, 0)
        modules, samples, y = self._modules(), self._inputs(X), column_or_1d(y, warn=True)
        check_classification_targets(y)
        check_consistent_length(samples, y)
        self.classes_, targets = np.unique(y, return_inverse=True)
        seed = check_random_state(self.random_state).randint(2**31)
        self.weights_ = modules.train(
            *modules.seeded_network(seed, self.size, len(self.classes_), self._hidden()),
            samples,
            targets,
            epochs=self.epochs,
            batch_size=int(self.batch_size),
            learning_rate=self.learning_rate,
            device=self.device,
        )
        return self

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The log of the softmax, which is not calibrated."""
        check_is_fitted(self)
        modules, samples = self._modules(), self._inputs(X)
        network, _ = modules.seeded_network(0, self.size, len(self.classes_), self._hidden())
        return modules.log_probabilities(network, self.weights_, samples, self.device)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax, which is not calibrated."""
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Any) -> np.ndarray:
        """The log of the softmax or, for two classes, the log odds of the second."""
        scores = self.predict_log_proba(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The label of each sample."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _modules(self) -> ModuleType:
        modules = torch_modules()
        try:
            modules.torch.zeros(1, device=self.device)
        except (RuntimeError, AssertionError) as error:
            raise SkferError(
                f"device {self.device!r} cannot be used ({error}). Try 'cpu'."
            ) from error
        return modules

    def _inputs(self, X: Any) -> list[np.ndarray]:
        flows = FlowResizer(self.size).transform(as_flows(X, type(self).__name__))
        return [polar(sample if self._hidden() else total_flow(sample)[None]) for sample in flows]

    def _hidden(self) -> int:
        return 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class FlowRNN(FlowCNN):
    """The trunk of `FlowCNN` on each flow of a sample, then an LSTM of 128 units.

    The samples may differ in length; Allaert et al. use `FaceCropper(frames=10)`. The parameters
    are those of `FlowCNN`.

    References
    ----------
    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.
    """

    def _hidden(self) -> int:
        return 128
