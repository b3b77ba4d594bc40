"""The descriptors and classifiers that a comparison knows by name."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics.pairwise import linear_kernel
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from skfer import features
from skfer.models import FlowCNN, FlowRNN, fusion_blocks, make_expression_pipeline


class SpreadScaler(TransformerMixin, BaseEstimator):
    """Centre the features and scale them all by one factor, so that C means the same for any."""

    def __init__(self, spread: float = 3.0) -> None:
        self.spread = spread

    def fit(self, X: Any, y: Any = None) -> Self:
        self.mean_ = np.mean(X, axis=0)
        self.scale_ = self.spread / (float(np.sqrt(np.var(X, axis=0).sum())) or 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return (X - self.mean_) * self.scale_


# A descriptor is a transformer of flows or of faces, or a tuple of them whose features are joined.
DESCRIPTORS: dict[str, Callable[[], Any]] = {
    "polar": lambda: features.RawFlow("polar", size=50),
    "hof": features.HOF,
    "hoof": features.HOOF,
    "lmp": features.LMP,
    "biwoof": features.BiWOOF,
    "mdmo": features.MDMO,
    "strain": features.OpticalStrain,
    "u": lambda: features.RawFlow("u"),
    "v": lambda: features.RawFlow("v"),
    "flowcorr": features.FlowTemplateCorrelator,
    "hog": features.StaticHOG,
    "dynhog": features.DynHOG,
    "fusion": fusion_blocks,
    "still": lambda: make_expression_pipeline("still")["features"],
}

# A function as the kernel has BLAS do the products, which libsvm's own linear kernel does not.
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "svm": lambda: make_pipeline(
        SpreadScaler(), SVC(kernel=linear_kernel, class_weight="balanced")
    ),
    "plain-svm": lambda: SVC(kernel=linear_kernel),
    "cnn": FlowCNN,
    "rnn": FlowRNN,
}
