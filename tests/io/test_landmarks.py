import numpy as np
import pytest

from skfer.exceptions import InputError
from skfer.io._landmarks import read_landmarks

POINTS = np.column_stack([np.arange(68) + 100.25, np.arange(68) * 2.0])


def saved(tmp_path, row="{x} {y}", before="", after="", decimal="."):
    cells = ([f"{value:g}".replace(".", decimal) for value in point] for point in POINTS)
    lines = [row.format(x=x, y=y) for x, y in cells]
    path = tmp_path / "points.txt"
    path.write_text(before + "\n".join(lines) + after, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "form",
    [
        {"row": "   {x}e+00   {y}e+00\r"},
        {"row": "{x},{y}", "before": "\ufeffSubject 5\n\nX,Y\n", "after": "\n,\n,\n"},
        {"row": "7;{y};{x}", "before": "point;y;x\n", "decimal": ","},
        {"row": "{x};{y}", "decimal": ","},
        {"row": "{x}\t{y}\n", "decimal": ","},
        {"row": '"{x}","{y}"', "decimal": ","},
        {"before": "version: 1\nn_points: 68\n{\n", "after": "\n}\n"},
    ],
    ids=["ck+", "titled csv", "named columns", "semicolons", "tabs", "quoted", "pts"],
)
def test_each_way_of_saving_gives_the_same_points(tmp_path, form):
    np.testing.assert_array_equal(read_landmarks(saved(tmp_path, **form)), POINTS)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"before": "y x\n"}, "line 1 puts y first"),
        ({"row": "{x} ?"}, r"found 0, and line 68 is '167.25 \?'"),
        ({"after": "\n1 2"}, r"shape \(69, 2\)"),
        ({"row": "{x} {y} 0"}, "68 rows of x and y"),
        ({"row": "1,2,3"}, "68 rows of x and y"),
        ({"row": "1,5,2,5"}, "68 rows of x and y"),
    ],
)
def test_a_file_in_doubt_is_refused(tmp_path, form, message):
    with pytest.raises(InputError, match=message):
        read_landmarks(saved(tmp_path, **form))
