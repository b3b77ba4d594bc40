"""The results of evaluating action units and numbers."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skfer.plotting._lettering import lettering


def plot_unit_scores(by_target: pd.DataFrame) -> Figure:
    """Draw each unit's F1 and AUC, from a table such as `UnitEvaluation.by_target`."""
    places = np.arange(len(by_target))
    figure, ax = plt.subplots(figsize=(2.5 + 0.45 * len(places), 3.5), layout="constrained")
    for column, shift in (("f1", -0.2), ("auc", 0.2)):
        ax.bar(places + shift, 100 * by_target[column], 0.4, label=column.upper())
    names, letters = lettering(by_target.index)
    ax.set_xticks(places, names, rotation=45, ha="right", **letters)
    ax.set(ylim=(0, 100), ylabel="%")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def plot_predicted_numbers(predictions: pd.DataFrame) -> Figure:
    """Draw predicted against true values, from a table such as `NumberEvaluation.predictions`."""
    targets = predictions.groupby("target", sort=False)
    size = 4 * len(targets), 4
    figure, axes = plt.subplots(1, len(targets), figsize=size, squeeze=False, layout="constrained")
    for ax, (name, rows) in zip(axes.flat, targets, strict=True):
        ax.scatter(rows["label"], rows["predicted"], s=12, alpha=0.6)
        ax.axline((rows["label"].mean(),) * 2, slope=1, color="grey", linewidth=1)
        ax.set(xlabel="True", ylabel="Predicted")
        (title,), letters = lettering([name])
        ax.set_title(title, **letters)
    return figure
