"""What the figures share."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from skfer._files import StrPath, replacing_sealed
from skfer.plotting._lettering import lettering


def panels(titles: Sequence[str], rows: int = 1, inches: float = 3.0) -> tuple[Figure, list[Any]]:
    """A grid of titled axes for pictures."""
    columns = len(titles) // rows
    size = columns * inches, rows * (inches + 0.3)
    figure, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained")
    titles, letters = lettering(titles)
    for ax, title in zip(axes.flat, titles, strict=True):
        ax.set_title(title, **letters)
        ax.set_axis_off()
    return figure, list(axes.flat)


def show_grey(ax: Any, image: np.ndarray, **options: Any) -> None:
    ax.imshow(image, cmap="gray", **{"vmin": 0, "vmax": 255} | options)


def save_figure(figure: Figure, path: StrPath) -> None:
    """Write a figure atomically, in the format that the suffix names, and close it."""
    with replacing_sealed(path) as scratch:
        figure.savefig(scratch, dpi=110)
    plt.close(figure)
