"""The figure of a confusion matrix."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skfer.plotting._lettering import lettering


def plot_confusion(confusion: pd.DataFrame, title: str = "Recall (%)") -> Figure:
    """Draw counts such as `Evaluation.confusion`, as percentages of each true class."""
    counts = confusion.to_numpy()
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = 1.8 + 0.45 * len(counts)
    figure, ax = plt.subplots(figsize=(side, side), layout="constrained")
    ax.imshow(percent, cmap="Blues", vmin=0, vmax=100)
    for (row, column), value in np.ndenumerate(percent):
        if counts[row, column]:
            color = "white" if value > 55 else "black"
            ax.text(column, row, f"{value:.0f}", ha="center", va="center", color=color)
    places = range(len(counts))
    (title, *names), letters = lettering([title, *confusion.index])
    ax.set_xticks(places, names, rotation=45, ha="right", **letters)
    ax.set_yticks(places, names, **letters)
    ax.set(xlabel="Predicted", ylabel="True")
    ax.set_title(title, **letters)
    return figure
