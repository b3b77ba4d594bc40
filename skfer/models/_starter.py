"""The model that ships with skfer. `scripts/build_starter_model.py` makes its weights."""

from importlib.resources import files

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline

from skfer.models._gated import GatedClassifier
from skfer.models._recipes import make_expression_pipeline

WEIGHTS = files("skfer.models") / "starter_weights.npz"


def make_starter_pipeline() -> Pipeline:
    """The starter model's steps, unfitted."""
    # Without the look of the apex itself, which 40 people cannot teach.
    recipe = make_expression_pipeline("fusion", detector="viola-jones").set_params(
        features__appearance__apex=0
    )
    # Class means under heavy shrinkage lean less on the generator's quirks than a margin does.
    linear = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.55)
    return Pipeline([*recipe.steps[:3], ("linear", linear)])


def load_starter_model() -> GatedClassifier:
    """Return a fitted classifier of clips into the six basic expressions and neutral.

    It was trained on synthetic expressions only. It reads facial movement, not feelings, and its
    scores are not probabilities: see docs/model-card.md.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> face = draw_face()
    >>> smile = face.render({6: 1.0, 12: 1.0, 25: 1.0}).frame
    >>> load_starter_model().predict([(face.image, smile), (face.image, face.image)]).tolist()
    ['happiness', 'neutral']
    """
    model = GatedClassifier(make_starter_pipeline())
    model.pipeline_ = pipeline = clone(model.pipeline)
    with WEIGHTS.open("rb") as file, np.load(file, allow_pickle=False) as weights:
        pipeline["gate"].threshold_ = float(weights["threshold"])
        linear = pipeline[-1]
        linear.classes_, linear.coef_ = weights["classes"], weights["coef"]
        linear.intercept_, linear.n_features_in_ = weights["intercept"], linear.coef_.shape[1]
    # Only differences between the classes count, and their common part would dwarf them.
    linear.coef_ = linear.coef_ - linear.coef_.mean(axis=0)
    linear.intercept_ = linear.intercept_ - linear.intercept_.mean()
    # The descriptors learn nothing, but scikit-learn's containers must have been fitted.
    blank = np.zeros((1, 2, pipeline["crop"].size, pipeline["crop"].size), np.uint8)
    pipeline["features"].set_output(transform="default").fit(blank, linear.classes_[:1])
    return model
