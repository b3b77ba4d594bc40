"""The figure of a tracked video."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from skfer._labels import unit_numbers
from skfer._params import check_integer
from skfer.exceptions import InputError
from skfer.plotting._action_units import unit_titles
from skfer.plotting._label_colors import UNJUDGED, LabelColors
from skfer.plotting._lettering import lettering
from skfer.tracking import REGIONS

_NEEDED = ("time", "person", "intensity", *REGIONS)
_POSE = {"yaw": "#0072b2", "pitch": "#d55e00", "roll": "#009e73"}
_MOST_COLUMNS = 1500  # Of a map: about one a pixel.
_CURVE, _MAP_ROW = 1.15, 0.135  # Heights in inches.


def timeline_columns(columns: Iterable[str]) -> list[str]:
    """Those of the rows' columns that `plot_timeline` draws."""
    return [name for name in columns if name in (*_NEEDED, *_POSE, "value") or unit_numbers([name])]


def plot_timeline(
    rows: pd.DataFrame, episodes: pd.DataFrame, title: str = "", max_people: int = 6
) -> Figure:
    """Draw each person's intensity and episodes over time, above the motion of each region.

    A model's `value`, the head's pose and the action units are drawn too, if the rows have them.

    Parameters
    ----------
    rows, episodes : DataFrame
        From `track_expressions(...).tables()`, or read from the files of `skfer track`.
    title : str
    max_people : int
        Of more people than this, those who were seen for longest are drawn.
    """
    check_integer("max_people", max_people, 1, 100)
    if missing := [name for name in _NEEDED if name not in rows]:
        raise InputError(f"rows lacks {', '.join(missing)}. Give the rows of track_expressions.")
    seen = rows.person.dropna().value_counts()
    people = sorted(seen.index[:max_people])
    units = list(unit_numbers(rows))
    heights = {
        "intensity": 1.2 * _CURVE,
        "value": _CURVE * ("value" in rows),
        "pose": _CURVE * all(name in rows for name in _POSE),
        "units": _MAP_ROW * max(len(units), 6) * bool(units),
        "regions": _MAP_ROW * len(REGIONS),
    }
    heights = {name: height for name, height in heights.items() if height}
    ratios = [*heights.values()] * len(people) or [_CURVE]
    figure, grid = plt.subplots(
        len(ratios),
        figsize=(11, 1.1 + sum(ratios) + 0.15 * len(ratios) + 0.3 * len(people)),
        height_ratios=ratios,
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    axes, times, colors = grid[:, 0], np.unique(rows.time.to_numpy(float)), LabelColors()
    for place, person in enumerate(people):
        own = rows.loc[rows.person.eq(person).fillna(False), timeline_columns(rows)]
        own = own.drop_duplicates("time").set_index("time").reindex(times).astype(float)
        panels = dict(zip(heights, axes[place * len(heights) :], strict=False))
        _draw_person(panels, own, episodes[episodes.person == person], colors)
        panels["intensity"].set_title(f"Person {int(person)}", loc="left")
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


def _draw_person(
    panels: dict[str, Any], own: pd.DataFrame, episodes: pd.DataFrame, colors: LabelColors
) -> None:
    _draw_intensity(panels["intensity"], 100 * own.intensity, episodes, colors)
    if ax := panels.get("value"):
        ax.plot(own.index, own["value"], color="black", linewidth=0.9)
        ax.set_ylabel("The model's\nvalue")
    if ax := panels.get("pose"):
        _draw_pose(ax, own)
    if ax := panels.get("units"):
        titles = unit_titles(own)
        _draw_map(ax, own[list(titles)].rename(columns=titles), 1.0, "Action unit", "Blues")
    regions = 100 * own[list(REGIONS)].rename(columns=lambda name: name.replace("_", " "))
    top = max(2.0, regions.quantile(0.99).max())
    _draw_map(panels["regions"], regions, top, "% of face width", "Oranges")


def _draw_pose(ax: Any, own: pd.DataFrame) -> None:
    ax.axhline(0, color=UNJUDGED, linewidth=0.5)
    for name, color in _POSE.items():
        ax.plot(own.index, own[name], color=color, linewidth=1.1, label=name)
    reach = max(15.0, 1.1 * own[list(_POSE)].abs().max().max())
    ax.set(ylim=(-reach, reach), ylabel="Head\n(degrees)")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8, handlelength=1)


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


def _draw_map(ax: Any, table: pd.DataFrame, top: float, scale: str, palette: str) -> None:
    """A band for each column, which keeps its peaks however long the video is."""
    end = table.index[-1] + (np.diff(table.index[-2:]).sum() or 1)
    stretch = np.arange(len(table)) // (len(table) // _MOST_COLUMNS + 1)
    edges = np.r_[table.index.to_series().groupby(stretch).first(), end]
    bands, peaks = np.arange(table.shape[1] + 1) - 0.5, table.groupby(stretch).max()
    mesh = ax.pcolormesh(edges, bands, peaks.T, cmap=palette, vmin=0, vmax=top, rasterized=True)
    ax.set_facecolor((UNJUDGED, 0.4))
    ax.set_yticks(range(table.shape[1]), list(table), fontsize=7)
    ax.invert_yaxis()
    ax.figure.colorbar(mesh, cax=ax.inset_axes((1.012, 0, 0.012, 1)), label=scale)
