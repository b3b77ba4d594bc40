import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.utils import Bunch

from skfer import FaceCropper
from skfer.datasets import select
from skfer.evaluation import compare

ODD = r"=a|b_c & 5% <i>*x*</i> \input{y} [z](w) $#~^"


@pytest.fixture(scope="module")
def few(clips):
    return select(clips, np.arange(18) < 12, "")


@pytest.fixture(scope="module")
def result(few):
    anonymous = Bunch(**few | {"groups": None, "cropped": True})
    with pytest.warns(UserWarning, match="no subject ids"):
        return compare(
            {ODD: few, "plain": anonymous},
            flows=["dis"],
            descriptors={ODD: "hoof", "hog": "hog"},
            cropper=FaceCropper(64, detector="viola-jones"),
            n_splits=2,
        )


def figures(result, dataset, descriptor):
    rows = result.ranking.set_index(["dataset", "descriptor"])
    return 100 * rows.loc[(dataset, descriptor), ["score", "score_low", "score_high"]]


def cell(result, dataset, descriptor):
    return "{:.1f} ({:.1f} to {:.1f})".format(*figures(result, dataset, descriptor))


def test_the_csv_has_methods_down_and_datasets_across(result):
    table = pd.read_csv(io.StringIO(result.paper_table.to_csv()), index_col="descriptor")
    assert table.index.tolist() == [f"'{ODD}", "hog"]
    for column, dataset in ((f"'{ODD}", ODD), ("plain", "plain")):
        row = table.loc["hog", [column, f"{column} low", f"{column} high"]]
        assert row.tolist() == pytest.approx(figures(result, dataset, "hog").tolist(), abs=0.006)
    assert table.loc["hog", "plain crop"].startswith("whole frame")
    assert table.loc["hog", "plain crop"].endswith("NOT subject-independent")


def test_the_markdown_reads_back_as_the_text_that_went_in(result):
    tokens = MarkdownIt().enable("table").parse(result.paper_table.to_markdown())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} == {"text"}
    *cells, caption = ("".join(part.content for part in parts) for parts in inline)
    assert np.reshape(cells, (3, 4)).tolist() == [
        ["Flow", "Descriptor", ODD, "plain"],
        ["dis", ODD, cell(result, ODD, ODD), cell(result, "plain", ODD)],
        ["—", "hog", cell(result, ODD, "hog"), cell(result, "plain", "hog")],
    ]
    assert f"Crop of {ODD}: Viola-Jones box, aligned" in caption


def test_the_latex_escapes_every_special_sign(result):
    escaped = (
        r"=a\textbar{}b\_c \& 5\% \textless{}i\textgreater{}{*}x{*}\textless{}/i\textgreater{} "
        r"\textbackslash{}input\{y\} {[}z{]}(w) \$\#\textasciitilde{}\textasciicircum{}"
    )
    lines = result.paper_table.to_latex().splitlines()
    assert r"\begin{tabular}{llrr}" in lines
    assert rf"Flow & Descriptor & {escaped} & plain \\" in lines
    assert rf"--- & hog & {cell(result, ODD, 'hog')} & {cell(result, 'plain', 'hog')} \\" in lines
    assert f"Crop of {escaped}:" in next(line for line in lines if line.startswith(r"\caption"))


def test_published_figures_go_only_beside_the_dataset_that_they_are_of(few, tmp_path):
    options = {"flows": ["dis"], "descriptors": ["hog"], "n_splits": 1}
    namesakes = {"CK+": few, "KDEF-dyn": Bunch(**few | {"name": "KDEF-dyn"})}
    synthetic = compare(namesakes, "paper-a", **options)
    synthetic.save(tmp_path)
    assert synthetic.published.empty
    assert "published figures" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_labels_and_names_in_any_script_are_drawn_without_warnings(few, tmp_path, recwarn):
    compare(few, flows={"流れ": "dis"}, descriptors=["hof"], n_splits=1).save(tmp_path)
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]
