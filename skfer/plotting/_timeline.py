"""The figure of a tracked video."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from skfer._params import check_integer
from skfer.exceptions import InputError
from skfer.plotting._label_colors import UNJUDGED, LabelColors
from skfer.plotting._lettering import lettering
from skfer.tracking import REGIONS

TIMELINE_COLUMNS = ("time", "person", "intensity", *REGIONS)
_MOST_COLUMNS = 1500  # Of the map of regions: about one a pixel.


def plot_timeline(
    rows: pd.DataFrame, episodes: pd.DataFrame, title: str = "", max_people: int = 6
) -> Figure:
    """Draw each person's intensity and episodes over time, above the motion of each region.

    Parameters
    ----------
    rows, episodes : DataFrame
        From `track_expressions(...).tables()`, or read from the files of `skfer track`.
    title : str
    max_people : int
        Of more people than this, those who were seen for longest are drawn.
    """
    check_integer("max_people", max_people, 1, 100)
    if missing := [name for name in TIMELINE_COLUMNS if name not in rows]:
        raise InputError(f"rows lacks {', '.join(missing)}. Give the rows of track_expressions.")
    seen = rows.person.dropna().value_counts()
    people = sorted(seen.index[:max_people])
    figure, axes = plt.subplots(
        2 * max(len(people), 1),
        figsize=(11, 0.9 + 3.1 * max(len(people), 1)),
        sharex=True,
        layout="constrained",
    )
    times, colors = np.unique(rows.time.to_numpy(float)), LabelColors()
    for person, above, below in zip(people, axes[::2], axes[1::2], strict=False):
        own = rows[rows.person.eq(person).fillna(False)].drop_duplicates("time")
        percent = 100 * own.set_index("time")[["intensity", *REGIONS]].reindex(times).astype(float)
        _draw_intensity(above, percent.intensity, episodes[episodes.person == person], colors)
        _draw_regions(below, percent[list(REGIONS)])
        above.set_title(f"Person {int(person)}", loc="left")
    if not people:
        axes[0].set_title("No face was found", loc="left")
    axes[-1].set_xlabel("Seconds")
    if len(seen) > len(people):
        title = f"{title} ({len(people)} of {len(seen)} people)".strip()
    (title, *names), letters = lettering([title, *colors, "absent or not judged"])
    figure.suptitle(title, **letters)
    patches = [Patch(color=color, alpha=0.6) for color in colors.values()]
    patches.append(Patch(color=UNJUDGED, alpha=0.4))
    # Named afterwards, since some Matplotlib versions drop a label that starts with an underscore.
    blanks = ["label"] * len(names)
    legend = figure.legend(patches, blanks, loc="outside lower center", ncols=8, frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **letters)
    return figure


def _draw_intensity(
    ax: Any, intensity: pd.Series, episodes: pd.DataFrame, colors: LabelColors
) -> None:
    ax.plot(intensity.index, intensity, color="black", linewidth=0.9)
    height = {"transform": ax.get_xaxis_transform(), "linewidth": 0}
    unjudged = intensity.isna().to_numpy()
    unjudged = unjudged | np.r_[False, unjudged[:-1]]  # A frame lasts until the next.
    ax.fill_between(intensity.index, 0, 1, where=unjudged, color=UNJUDGED, alpha=0.4, **height)
    for label, alike in episodes.groupby("label", sort=False):
        spans = np.column_stack([alike.onset, alike.offset - alike.onset])
        ax.broken_barh(spans, (0, 1), color=colors[label], alpha=0.45, **height)
        ax.plot(alike.apex, 100 * alike.intensity, "o", color=colors[label], markeredgecolor="k")
    ax.set_ylim(0, max(1.0, 1.15 * intensity.max()))
    ax.set_ylabel("Intensity\n(% of face width)")
    ax.margins(x=0)


def _draw_regions(ax: Any, regions: pd.DataFrame) -> None:
    end = regions.index[-1] + (np.diff(regions.index[-2:]).sum() or 1)
    stretch = np.arange(len(regions)) // (len(regions) // _MOST_COLUMNS + 1)
    edges = np.r_[regions.index.to_series().groupby(stretch).first(), end]
    peaks = regions.groupby(stretch).max()
    mesh = ax.pcolormesh(
        edges,
        np.arange(len(REGIONS) + 1) - 0.5,
        peaks.T,
        cmap="magma",
        vmin=0,
        vmax=max(2.0, peaks.quantile(0.99).max()),
        rasterized=True,
    )
    ax.set_facecolor((UNJUDGED, 0.4))
    ax.set_yticks(range(len(REGIONS)), [name.replace("_", " ") for name in REGIONS], fontsize=7)
    ax.invert_yaxis()
    ax.figure.colorbar(mesh, ax=ax, label="% of face width", pad=0.01, aspect=12)
