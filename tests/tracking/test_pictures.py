"""The timeline and the annotated video."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from skfer.exceptions import InputError
from skfer.io._video import read_video
from skfer.plotting._annotated_video import annotate_video
from skfer.plotting._timeline import plot_timeline


@pytest.fixture(scope="module")
def tables(run, smiling):
    return run(smiling + [np.full_like(smiling[0], 99)] * 5)


def test_the_timeline_shows_the_intensity_and_keeps_labels_as_text(tables):
    rows, episodes = tables
    figure = plot_timeline(rows, episodes.assign(label=r"_$\oops$"), title=r"$\oops$")
    figure.canvas.draw()
    curve, apex = figure.axes[0].lines
    np.testing.assert_allclose(curve.get_ydata(), 100 * rows.intensity)
    assert list(apex.get_xdata()) == episodes.apex.tolist()
    assert figure.legends[0].get_texts()[0].get_text() == r"_$\oops$"
    plt.close(figure)


@pytest.mark.parametrize("kept", [slice(80, None), slice(0)])
def test_a_timeline_of_nobody_says_so(tables, kept):
    figure = plot_timeline(tables[0][kept], tables[1][:0])
    assert figure.axes[0].get_title("left") == "No face was found"
    plt.close(figure)


def test_the_video_has_a_box_in_the_colour_of_each_label(tables, smiling, tmp_path):
    rows = tables[0][:80]
    annotate_video(smiling, rows, tmp_path / "drawn.mp4")
    frames = [frame.rgb().astype(int) for frame in read_video(tmp_path / "drawn.mp4")]
    orange = [np.nonzero(frame[..., 0] - frame[..., 2] > 100) for frame in frames]
    assert len(frames) == 80
    assert not orange[0][0].size
    assert np.median(orange[40][1]) == pytest.approx(rows.box_x[40] + rows.box_side[40] / 2, abs=20)


def test_rows_of_another_video_are_refused(tables, smiling, tmp_path):
    with pytest.raises(InputError, match="no frame 10"):
        annotate_video(smiling[:10], tables[0], tmp_path / "drawn.mp4")
    assert not list(tmp_path.iterdir())


def test_the_timeline_shows_the_pose_the_units_and_a_value(tables):
    rows = tables[0].assign(value=np.arange(85) / 10)
    figure = plot_timeline(rows, tables[1])
    _, value, pose, units, _ = figure.axes
    np.testing.assert_allclose(value.lines[0].get_ydata()[:80], rows["value"][:80])
    (pitch,) = (line for line in pose.lines if line.get_label() == "pitch")
    np.testing.assert_allclose(pitch.get_ydata(), rows.pitch)
    band = [text.get_text() for text in units.get_yticklabels()].index("AU12 lip corner puller")
    np.testing.assert_allclose(units.collections[0].get_array()[band, :80], rows.AU12[:80])
    plt.close(figure)


@pytest.fixture
def drawn(tables, smiling, tmp_path):
    """The frame of the smile's apex, with a margin, as annotated by a changed row."""

    def draw(change):
        frame = np.pad(smiling[40], ((0, 100), (0, 100)), constant_values=128)
        annotate_video([frame], change(tables[0][40:41].assign(frame=0)), tmp_path / "one.mp4")
        return [frame.rgb().astype(int) for frame in read_video(tmp_path / "one.mp4")][0]  # noqa: RUF015

    return draw


def test_rows_without_pose_or_units_are_still_drawn(tables, drawn):
    def bare(rows):
        return rows.drop(columns=rows.filter(regex="^(AU|yaw|pitch|roll|prob|conf|rest)").columns)

    figure = plot_timeline(bare(tables[0]), tables[1])
    assert len(figure.axes) == 2
    plt.close(figure)
    blue = [
        (frame[..., 2] - frame[..., 0] > 100).sum() for frame in map(drawn, [bare, lambda x: x])
    ]
    assert blue[0] < 20 < 200 < blue[1]


@pytest.mark.parametrize(
    ("pose", "direction"), [((50, 0, 0), (1, 0)), ((0, -50, 0), (0, -1)), ((50, 0, 90), (0, 1))]
)
def test_the_arrow_points_where_the_head_does(tables, drawn, pose, direction):
    turned = drawn(lambda rows: rows.assign(yaw=pose[0], pitch=pose[1], roll=pose[2]))
    ahead = drawn(lambda rows: rows.assign(yaw=0, pitch=0, roll=0))
    x, y, side = tables[0].loc[40, ["box_x", "box_y", "box_side"]]
    x, y = np.rint(np.array([x, y]) + side * (0.5 + 0.3 * np.array(direction))).astype(int)
    assert (turned - ahead)[y - 1 : y + 2, x - 1 : x + 2].max() > 40


def test_a_models_value_is_written(drawn):
    first, second = (drawn(lambda rows, v=value: rows.assign(value=v)) for value in (1.0, -888.0))
    assert (np.abs(first - second).max(axis=2) > 80).sum() > 15
