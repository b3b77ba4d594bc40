"""Figures of one dataset's rows of `Comparison.ranking`."""

from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skfer.plotting._lettering import lettering

_PARTS = ["flow", "descriptor", "classifier", "frames"]


def method_names(ranking: pd.DataFrame) -> list[str]:
    """Name each method of a ranking, as the figures do, by the parts in which they differ."""
    varying = [part for part in _PARTS if ranking[part].nunique() > 1] or _PARTS[:2]
    rows = ranking[varying].to_numpy()
    return [" · ".join(part for part in row if part != "none") for row in rows]


def plot_differences(ranking: pd.DataFrame, most: int = 25) -> Figure:
    """Draw how far the leading methods are behind the best, with paired 95% intervals."""
    (names, font), rows = lettering(method_names(ranking)[:most]), ranking.head(most)
    figure, ax = plt.subplots(figsize=(6, 1.1 + 0.24 * len(rows)), layout="constrained")
    places = np.arange(len(rows))
    colors = np.where(rows["behind_best_low"] > 0, "#8a8f98", "#1f6fb2").tolist()
    ax.axvline(0, color="black", linewidth=0.8)
    ax.hlines(places, 100 * rows["behind_best_low"], 100 * rows["behind_best_high"], colors)
    ax.scatter(100 * rows["behind_best"], places, c=colors, s=18, zorder=3)
    ax.set_yticks(places, names, **font)
    ax.invert_yaxis()
    ax.set_xlabel("Points behind the best (grey: clearly behind)")
    return figure


def plot_score_against_time(ranking: pd.DataFrame) -> Figure:
    """Draw each method's score and time: a colour for each flow, a marker for each descriptor."""
    figure, ax = plt.subplots(figsize=(6.4, 4.4), layout="constrained")
    kinds = ranking["descriptor"].where(ranking["descriptor"] != "none", ranking["classifier"])
    colors = {flow: f"C{index}" for index, flow in enumerate(sorted(set(ranking["flow"])))}
    markers = dict(zip(sorted(set(kinds)), cycle("os^Dv<>PX*ph"), strict=False))
    for (flow, kind), rows in ranking.groupby(["flow", kinds]):
        ax.scatter(rows["ms_per_clip"], 100 * rows["score"], c=colors[flow], marker=markers[kind])
    handles = [ax.plot([], [], color=color, linewidth=6)[0] for color in colors.values()]
    handles += [ax.plot([], [], marker, color="#444")[0] for marker in markers.values()]
    labels, font = lettering(
        [*("no flow" if flow == "none" else flow for flow in colors), *markers]
    )
    legend = figure.legend(handles, [f" {label}" for label in labels], loc="outside right upper")
    for text in legend.get_texts():
        text.set(**font)
    ax.set(xlabel="Milliseconds a clip, from file to label", ylabel="Score (%)")
    if ranking["ms_per_clip"].max() > 20 * ranking["ms_per_clip"].min():
        ax.set_xscale("log")
    return figure
