"""The figure of what drove a prediction."""

import numpy as np
from matplotlib.figure import Figure

from skfer.exceptions import SkferError
from skfer.models import Explanation
from skfer.plotting._panels import panels, show_grey


def plot_explanation(explanation: Explanation) -> Figure:
    """Draw the faces that were read, and the regions for (red) and against (blue) the label.

    Parameters
    ----------
    explanation : Explanation
        One item of what `explain_predictions` returns.
    """
    if not isinstance(explanation, Explanation):
        raise SkferError(
            "explanation must be one item of what explain_predictions returns; "
            f"got {type(explanation).__name__}."
        )
    faces, evidence, label = explanation.faces, explanation.evidence, explanation.label
    verdict = f"{label}: too little movement" if explanation.is_still else f"Why {label}"
    shown = {"Neutral": faces[0], "Apex": faces[-1]} if len(faces) > 1 else {"Face": faces[0]}
    figure, axes = panels([*shown, verdict])
    for ax, face in zip(axes, (*shown.values(), faces[-1]), strict=True):
        show_grey(ax, face)
    strongest = float(np.abs(evidence).max())
    if strongest:
        opacity = 0.75 * np.sqrt(np.abs(evidence) / strongest)
        image = axes[-1].imshow(
            evidence, cmap="bwr", vmin=-strongest, vmax=strongest, alpha=opacity
        )
        scale = figure.colorbar(image, cax=axes[-1].inset_axes((1.03, 0.1, 0.04, 0.8)))
        scale.set_ticks([-strongest, strongest], labels=["against", "for"])
    return figure
