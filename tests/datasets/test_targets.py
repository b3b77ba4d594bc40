"""Action units and numbers as a manifest's target."""

import pytest

from skfer.datasets import load_dataset, select
from skfer.exceptions import InputError


def load(folder, header, cells, **options):
    rows = [f"{index}.mp4\t{cell}" for index, cell in enumerate(cells)]
    (folder / "clips.tsv").write_text("\n".join([f"path\t{header}", *rows]), encoding="utf-8")
    return load_dataset(folder, **options)


@pytest.mark.parametrize(
    ("cell", "units"),
    [
        ("6+12", "AU06 AU12"),
        ("AU6+AU12", "AU06 AU12"),
        ("au 12 + AU06", "AU06 AU12"),
        ("6, 12", "AU06 AU12"),
        ("R12", "AU12"),
        ("12B", "AU12"),
        ("12.0", "AU12"),
        ("L12A+R12C", "AU12"),
        ("L4+7", "AU04 AU07"),
        ("0", ""),
        ("none", ""),
    ],
)
def test_a_coding_becomes_a_row_of_flags(tmp_path, cell, units):
    target = load(tmp_path, "Action Units", [cell, "1"], target="action_units").target
    assert list(target) == ["AU01", *units.split()]
    count = len(units.split())
    assert target.to_numpy().tolist() == [[0] + [1] * count, [1] + [0] * count]


def test_a_column_for_each_unit(tmp_path):
    dataset = load(tmp_path, "AU12\tAU6", ["1\t0", "0\t0", "1\t1"], target="action_units")
    assert dataset.target.to_dict("list") == {"AU06": [0, 0, 1], "AU12": [1, 0, 1]}
    kept = select(dataset, [False, True, True], "unwanted").target
    assert kept.to_dict() == {"AU06": {0: 0, 1: 1}, "AU12": {0: 0, 1: 1}}


def test_an_empty_coding_is_doubted_unless_the_face_is_neutral(tmp_path):
    options = {"header": "label\taus", "target": "action_units"}
    assert load(tmp_path, cells=["Neutral\t", "a\t4"], **options).target["AU04"].tolist() == [0, 1]
    with pytest.warns(UserWarning, match="line 2: an empty cell is read as no action unit"):
        load(tmp_path, cells=["fear\t", "a\t4"], **options)


@pytest.mark.parametrize(
    ("header", "cells", "options", "kind", "expected"),
    [
        ("Intensity", ["1", "5"], {}, "numbers", [1.0, 5.0]),
        ("valence", ["-0,5", "1e+2"], {}, "numbers", [-0.5, 100.0]),
        ("label", ["1", "07"], {}, "classes", ["1", "07"]),
        ("label", ["6+12", "4"], {}, "classes", ["6+12", "4"]),
        ("category", ["1", "2"], {}, "classes", ["1", "2"]),
        ("mood", ["Calm", "calm"], {}, "classes", ["Calm", "Calm"]),
        ("grade", ["1", "2"], {"target_type": "classes"}, "classes", ["1", "2"]),
        ("label", ["1", "2.5"], {"target_type": "numbers"}, "numbers", [1.0, 2.5]),
    ],
)
def test_the_type_of_a_named_column(tmp_path, header, cells, options, kind, expected):
    dataset = load(tmp_path, header, cells, target=header, **options)
    assert (dataset.target_type, dataset.target.tolist()) == (kind, expected)


def test_codings_are_recognised_in_a_column_of_any_name(tmp_path):
    assert list(load(tmp_path, "code", ["4", "6+12"], target="code").target) == [
        "AU04",
        "AU06",
        "AU12",
    ]


@pytest.mark.parametrize(
    ("header", "cells", "target", "message"),
    [
        ("aus", ["4", "smile"], "action_units", "line 3: 'smile' is not a set"),
        ("aus", ["4", "6.12"], "action_units", "line 3: '6.12' is not a set"),
        ("AU12", ["1", "3"], "action_units", "line 3: au12 is '3', not 0 or 1"),
        ("label", ["a"], "action_units", "no 'action_units' column; its columns are path, label"),
        ("pain", ["1", "n/a"], "pain", "line 3: the pain 'n/a' is not a number"),
        ("pain", ["1", "nan"], "pain", "line 3: the pain 'nan' is not a number"),
        ("pain", ["1", ""], "pain", "line 3: the pain is empty"),
        ("pain", ["1", "1,234"], "pain", "line 3: the comma in '1,234' may mark thousands"),
    ],
)
def test_a_bad_target_names_its_line(tmp_path, header, cells, target, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, header, cells, target=target)
