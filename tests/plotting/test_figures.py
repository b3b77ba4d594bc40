import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skfer import FlowTemplateCorrelator, plotting


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_box_is_drawn_around_the_face(clips):
    (box,) = plotting.plot_face_crop(clips.data[0]).axes[0].lines
    x, y, side = clips.frame.loc[0, ["box_x", "box_y", "box_side"]]
    corners = box.get_xydata().min(axis=0), box.get_xydata().max(axis=0)
    np.testing.assert_allclose(corners, [(x, y), (x + side, y + side)], atol=0.1 * side)


def test_arrows_point_where_the_skin_goes(faces):
    ax = plotting.plot_flow(faces[0], np.full((64, 64, 2), (1.0, 3.0))).axes[2]
    (arrows,) = ax.collections
    assert (set(arrows.U), set(arrows.V), arrows.angles, ax.yaxis_inverted()) == (
        {1},
        {3},
        "xy",
        True,
    )


def test_each_template_has_a_panel(flows, clips):
    figure = plotting.plot_templates(FlowTemplateCorrelator().fit(flows, clips.target))
    assert [ax.get_title() for ax in figure.axes[2:4]] == ["surprise 1", "happiness 2"]


def test_hog_strokes_run_along_the_edges():
    stripes = np.tile(np.uint8([0, 0, 200, 200] * 8)[:, None], (1, 32))
    for figure in (plotting.plot_hog(stripes), plotting.plot_dynhog([stripes, 0 * stripes])):
        strokes = np.diff(figure.axes[-1].collections[0].get_segments(), axis=1)[:, 0]
        across, down = np.abs(strokes).sum(axis=0)
        assert across > 20 * down


def test_confusion_is_by_row_and_labels_stay_text(tmp_path):
    names = ["$x^$", "b"]
    figure = plotting.plot_confusion(pd.DataFrame([[3, 1], [0, 8]], names, names))
    assert [text.get_text() for text in figure.axes[0].texts] == ["75", "25", "100"]
    plotting.save_figure(figure, tmp_path / "confusion.png")
    with Image.open(tmp_path / "confusion.png") as image:
        assert image.format == "PNG"
