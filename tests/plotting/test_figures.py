import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skfer import FlowTemplateCorrelator, plotting
from skfer.exceptions import InputError
from skfer.models import ActionUnits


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


def test_action_units_are_bars_with_plain_names(faces):
    row = pd.Series({"label": "happiness", "AU04": 0.1, "AU12": 0.9, "AU99": 0.2})
    picture, bars = plotting.plot_action_units(row, faces[0, -1]).axes
    assert len(picture.images) == 1
    assert [bar.get_width() for bar in bars.patches] == [0.1, 0.9, 0.2]
    names = [text.get_text() for text in bars.get_yticklabels()]
    assert names == ["AU04 brow lowerer", "AU12 lip corner puller", "AU99"]
    (bars,) = plotting.plot_action_units(ActionUnits().transform(faces[:1])).axes
    longest = np.argmax([bar.get_width() for bar in bars.patches])
    assert bars.get_yticklabels()[longest].get_text() == "AU12 lip corner puller"


@pytest.mark.parametrize("units", [[1, 2], {"label": 1}, pd.DataFrame({"AU01": [0, 1]}), None])
def test_action_units_of_no_one_sample_are_refused(units):
    with pytest.raises(InputError, match="one sample's"):
        plotting.plot_action_units(units)
