"""The figure of one sample's action units."""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from skfer._labels import ACTIVE_UNIT, unit_numbers
from skfer.datasets.synthetic import ACTION_UNITS
from skfer.exceptions import InputError
from skfer.io import FrameReader
from skfer.models import UNIT_NAMES

_ACTIVE, _INACTIVE = "#0072b2", "#b8c4cc"


def unit_titles(columns: Iterable[Any]) -> dict[str, str]:
    """The columns that are action units, each with its plain name where it has one."""
    return {
        name: f"{name} {ACTION_UNITS.get(number, '')}".strip()
        for name, number in unit_numbers(columns).items()
    }


def plot_action_units(units: Any, face: Any = None) -> Figure:
    """Draw one sample's action units as bars, with their plain names.

    Parameters
    ----------
    units : Series, dict or array of shape (19,)
        A row of `predict_expressions`, of `track_expressions` or of `ActionUnits`. Entries that are
        not named as `AU06` is are passed over.
    face : image path or array, optional
        A picture to show beside them.

    Examples
    --------
    >>> figure = plot_action_units({"AU06": 0.7, "AU12": 1.0})
    >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
    ['AU06 cheek raiser', 'AU12 lip corner puller']
    """
    intensities = _intensities(units)
    picture = None if face is None else FrameReader(True)(face)
    count = 1 if picture is None else 2
    size = 4.6 * count, max(0.8 + 0.2 * len(intensities), 1.6 * count)
    figure, (axes,) = plt.subplots(1, count, figsize=size, squeeze=False, layout="constrained")
    if picture is not None:
        axes[0].imshow(picture)
        axes[0].set_axis_off()
    draw_action_units(axes[-1], intensities)
    return figure


def draw_action_units(ax: Any, units: Any) -> None:
    """Draw the bars of `plot_action_units`. Those of the active units stand out."""
    intensities = _intensities(units)
    are_active = intensities >= ACTIVE_UNIT
    places = range(len(intensities))
    ax.barh(places, intensities, 0.7, color=np.where(are_active, _ACTIVE, _INACTIVE).tolist())
    ax.set_yticks(places, list(unit_titles(intensities.index).values()), fontsize=9)
    for label, is_active in zip(ax.get_yticklabels(), are_active, strict=True):
        label.set(fontweight="bold" if is_active else "normal")
    ax.axvline(ACTIVE_UNIT, color=_INACTIVE, linewidth=0.7, linestyle=":", zorder=0)
    ax.set(xlim=(0, max(1.0, 1.05 * intensities.max())), ylim=(len(places) - 0.4, -0.6))
    ax.set_xlabel("Intensity (1 is a full action)")
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)


def _intensities(units: Any) -> pd.Series:
    if isinstance(units, pd.DataFrame) and len(units) == 1:
        units = units.iloc[0]
    if isinstance(units, Mapping | pd.Series):
        if names := unit_numbers(units.keys()):
            return pd.Series({name: units[name] for name in names}, dtype=float)
    elif not isinstance(units, pd.DataFrame) and np.squeeze(units).shape == (len(UNIT_NAMES),):
        return pd.Series(np.squeeze(units), UNIT_NAMES, dtype=float)
    raise InputError(
        f"units must be one sample's: a row with entries such as AU06, or {len(UNIT_NAMES)} "
        "numbers from ActionUnits. Of a table, give one row, as in table.iloc[0]."
    )
