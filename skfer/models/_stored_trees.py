"""Checking loaded decision trees, whose indices scikit-learn follows without looking at them."""

from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import BaseDecisionTree

from skfer.models._nested import nested

# The estimators that hand their input to trees. Forests go through their members.
_TREE_RUNNERS = (
    BaseDecisionTree,
    ensemble.GradientBoostingClassifier,
    ensemble.GradientBoostingRegressor,
    ensemble.HistGradientBoostingClassifier,
    ensemble.HistGradientBoostingRegressor,
)


def check_trees(model: Any) -> None:
    """Raise a `ValueError` if a prediction could leave a tree or its input, or never end."""
    for estimator in nested(model, _TREE_RUNNERS):
        for part in nested(getattr(estimator, "estimators_", estimator)):
            if type(part).__name__ == "Tree":
                _check_tree(part, estimator.n_features_in_)
            elif type(part).__name__ == "TreePredictor":
                _check_histogram_tree(part.nodes, estimator.n_features_in_)


def _check_tree(tree: Any, n_features: int) -> None:
    if tree.node_count != tree.capacity:
        raise ValueError("a decision tree miscounts its nodes")
    children = np.array([tree.children_left, tree.children_right])
    _check_nodes(children, tree.feature, children[0] != -1, min(n_features, tree.n_features))
    if tree.compute_node_depths().max() > tree.max_depth + 1:
        raise ValueError("a decision tree is deeper than it says")


def _check_histogram_tree(nodes: np.ndarray, n_features: int) -> None:
    if nodes["is_categorical"].any():
        raise ValueError("a boosted tree splits on categories, which model files do not support")
    children = np.array([nodes["left"], nodes["right"]])
    _check_nodes(children, nodes["feature_idx"], nodes["is_leaf"] == 0, n_features)


def _check_nodes(
    children: np.ndarray, features: np.ndarray, is_split: np.ndarray, n_features: int
) -> None:
    count = len(is_split)
    leads_on = ((np.arange(count) < children) & (children < count)).all(axis=0)
    is_sound = leads_on & (features >= 0) & (features < n_features)
    if not count or not is_sound[is_split].all():
        raise ValueError("a decision tree points to a node or a feature that it cannot use")
