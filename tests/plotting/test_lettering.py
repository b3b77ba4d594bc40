"""Labels in scripts that Matplotlib's own font lacks."""

import io
import warnings

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager

from skfer.plotting import _lettering, plot_confusion, plot_timeline
from skfer.plotting._panels import panels
from skfer.tracking import REGIONS

LABELS = ["高兴", "かなしみ"]


@pytest.fixture
def system_fonts(monkeypatch):
    """The machine's fonts: none, until a test adds one."""
    files, manager = [], font_manager.fontManager
    own = [font for font in manager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: files)
    caches = _lettering._installed, _lettering._best_family, _lettering._warn_once
    for cached in caches:
        cached.cache_clear()
    yield files
    for cached in caches:
        cached.cache_clear()
    plt.close("all")


def draw_all():
    rows = pd.DataFrame(1.0, range(2), ["time", "person", "intensity", *REGIONS]).assign(
        time=[0, 1]
    )
    episodes = pd.DataFrame({"label": LABELS}).assign(
        person=1, onset=0, apex=0.5, offset=1, intensity=1
    )
    figures = [
        plot_confusion(pd.DataFrame(1, LABELS, LABELS)),
        plot_timeline(rows, episodes, LABELS[0]),
        panels(LABELS)[0],
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each glyph that it lacks.
        for figure in figures:
            figure.savefig(io.BytesIO(), dpi=30)
    return [text.get_text() for text in figures[0].axes[0].get_yticklabels()]


def test_an_installed_font_with_the_glyphs_is_used(system_fonts, tmp_path):
    with TTFont(font_manager.findfont("DejaVu Sans")) as font:
        for table in font["cmap"].tables:
            if table.isUnicode():
                table.cmap.update(dict.fromkeys(map(ord, "".join(LABELS)), "A"))
        for record in font["name"].names:
            record.string = record.toUnicode().replace("DejaVu", "Eastern")
        font.save(tmp_path / "eastern.ttf")
    system_fonts.append(str(tmp_path / "eastern.ttf"))
    assert draw_all() == LABELS
    assert _lettering.text_and_font_file("1: 高兴") == ("1: 高兴", system_fonts[0])


@pytest.mark.usefixtures("system_fonts")
def test_without_one_there_is_one_message_and_the_labels_stay_distinct():
    with pytest.warns(UserWarning, match="No installed font") as caught:
        names = draw_all()
    assert len(caught) == 1
    assert names == [r"\u9ad8\u5174", r"\u304b\u306a\u3057\u307f"]
