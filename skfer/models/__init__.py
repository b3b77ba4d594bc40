"""Ready-made pipelines, prediction and model files."""

from skfer.models._answers import Answers, answers
from skfer.models._augment import FlowAugmenter, fit_on_versions, stacked
from skfer.models._explain import Explanation, explain_predictions
from skfer.models._fit import fit_with_groups
from skfer.models._gate import MovementGate, movement_threshold, neutral_label
from skfer.models._gated import GatedClassifier
from skfer.models._lda import ShrinkageLDA
from skfer.models._movement import measure_movement
from skfer.models._nested import best_model, nested_estimators
from skfer.models._networks import FlowCNN, FlowRNN, torch_modules
from skfer.models._one_vs_one import LinearOneVsOne
from skfer.models._per_unit import PerUnitClassifier
from skfer.models._predict import predict_expressions, predict_faces
from skfer.models._recipes import CLASSIFIERS, RECIPES, fusion_blocks, make_expression_pipeline
from skfer.models._steps import split_model
from skfer.models._storage import load_model, save_model
from skfer.models._union import SerialUnion
from skfer.models.starter._action_units import ActionUnits
from skfer.models.starter._classifier import StarterClassifier, load_starter_model
from skfer.models.starter._features import Baseline, Change
from skfer.models.starter._judge import (
    CLASSES,
    UNIT_NAMES,
    Judge,
    Look,
    allowing_for_speech,
    neutral_odds,
    speaking_odds,
    with_neutral_odds,
)
from skfer.models.starter._resting import resting_looks, typical_first
from skfer.models.starter._speech import SpeechSpotter

__all__ = [
    "CLASSES",
    "CLASSIFIERS",
    "RECIPES",
    "UNIT_NAMES",
    "ActionUnits",
    "Answers",
    "Baseline",
    "Change",
    "Explanation",
    "FlowAugmenter",
    "FlowCNN",
    "FlowRNN",
    "GatedClassifier",
    "Judge",
    "LinearOneVsOne",
    "Look",
    "MovementGate",
    "PerUnitClassifier",
    "SerialUnion",
    "ShrinkageLDA",
    "SpeechSpotter",
    "StarterClassifier",
    "allowing_for_speech",
    "answers",
    "best_model",
    "explain_predictions",
    "fit_on_versions",
    "fit_with_groups",
    "fusion_blocks",
    "load_model",
    "load_starter_model",
    "make_expression_pipeline",
    "measure_movement",
    "movement_threshold",
    "nested_estimators",
    "neutral_label",
    "neutral_odds",
    "predict_expressions",
    "predict_faces",
    "resting_looks",
    "save_model",
    "speaking_odds",
    "split_model",
    "stacked",
    "torch_modules",
    "typical_first",
    "with_neutral_odds",
]
