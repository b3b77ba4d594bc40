"""Ready-made pipelines, prediction and model files."""

from skfer.models._augment import FlowAugmenter
from skfer.models._explain import Explanation, explain_predictions
from skfer.models._fit import fit_with_groups
from skfer.models._gate import MovementGate, measure_movement
from skfer.models._lda import ShrinkageLDA
from skfer.models._networks import FlowCNN, FlowRNN
from skfer.models._one_vs_one import LinearOneVsOne
from skfer.models._predict import GatedClassifier, predict_expressions
from skfer.models._recipes import CLASSIFIERS, RECIPES, make_expression_pipeline
from skfer.models._starter import load_starter_model
from skfer.models._storage import load_model, save_model

__all__ = [
    "CLASSIFIERS",
    "RECIPES",
    "Explanation",
    "FlowAugmenter",
    "FlowCNN",
    "FlowRNN",
    "GatedClassifier",
    "LinearOneVsOne",
    "MovementGate",
    "ShrinkageLDA",
    "explain_predictions",
    "fit_with_groups",
    "load_model",
    "load_starter_model",
    "make_expression_pipeline",
    "measure_movement",
    "predict_expressions",
    "save_model",
]
