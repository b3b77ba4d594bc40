import pytest
from hypothesis import given
from hypothesis import strategies as st

from skfer.datasets import load_manifest, select
from skfer.exceptions import InputError

CLEAN = "subject,label,path\nNA,happiness,clips/a.mp4\n007,Wink,clips/b.mp4\n007,Wink,c\n"


def load(folder, text, **options):
    (folder / "clips.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_manifest(folder / "clips.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        "My study, 2026\n,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("subject,label,path", '"Subject","LABEL"," Path "'),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("happiness", " Happiness").replace("Wink,c\n", "WINK ,c\n"),
        CLEAN + "subject,label,path\n",
    ],
)
def test_a_manifest_as_spreadsheets_save_it(tmp_path, text):
    clips = load(tmp_path, text)
    assert clips.data == [str(tmp_path / name) for name in ("clips/a.mp4", "clips/b.mp4", "c")]
    assert clips.target.tolist() == clips.frame["label"].tolist() == ["happiness", "Wink", "Wink"]
    assert clips.groups.tolist() == ["NA", "007", "007"]


def test_pairs_and_paths_mix_and_other_columns_are_kept(tmp_path):
    clips = load(
        tmp_path, "subject,label,path,neutral,apex,age\ns1,a,v.mp4,,,30\nS1,b,,n.png,a.png,31"
    )
    assert clips.data == [
        str(tmp_path / "v.mp4"),
        (str(tmp_path / "n.png"), str(tmp_path / "a.png")),
    ]
    assert clips.groups.tolist() == ["s1", "s1"]
    assert clips.frame["age"].tolist() == ["30", "31"]


def test_paths_survive_a_change_of_directory(tmp_path, monkeypatch):
    load(tmp_path, CLEAN)
    monkeypatch.chdir(tmp_path)
    assert load_manifest("clips.csv").data[2] == str(tmp_path / "c")


def test_subjects_and_labels_may_be_absent(tmp_path):
    assert load(tmp_path, "label,path\na,v.mp4").groups is None
    assert load(tmp_path, "path\nv.mp4", require_labels=False).target is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("subject,label,file\n1,a,v.mp4", "no header with a 'path' column.*subject,label,file"),
        ("subject,emotion,path\n1,a,v.mp4", "no 'label' column; its columns are subject, emotion"),
        ("subject,label,path\n", "lists no clips"),
        (CLEAN + ",fear,d.mp4", "line 5: the subject is empty"),
        (CLEAN + "9,,d.mp4", "line 5: the label is empty"),
        (CLEAN + "9,fear", "line 5: a clip needs"),
        (CLEAN + "9,fear,a,b.mp4", "line 5: there are more cells"),
        (CLEAN + "9,fear,c", "line 5: line 4 lists c under another subject"),
        (CLEAN + '9,fear,"d\n9,fear,e\n', "line 5: a value opens a quotation mark"),
        ("subject,label,label,path\n", "'label' appears twice"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_manifest_names_the_line_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


@given(st.text(',;"\n\r\x00\\ aé1', max_size=40))
def test_any_rows_give_clips_or_a_clear_error(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("any")
    try:
        clips = load(folder, "subject,label,path\n" + rows)
        is_sound = len(clips.data) == len(clips.target) == len(clips.groups) > 0
    except InputError as error:
        is_sound = "clips.csv" in str(error)
    assert is_sound


@pytest.mark.parametrize("last_note", ["", '"7 inch'])
def test_an_open_quote_does_not_swallow_rows(tmp_path, last_note):
    rows = ["label,path,note", "fear,a,", 'fear,b,"5 inch', "anger,c,", f"anger,d,{last_note}"]
    with pytest.raises(InputError, match="line 3: a value opens a quotation mark"):
        load(tmp_path, "\n".join(rows))


def test_a_note_may_have_several_lines(tmp_path):
    dataset = load(tmp_path, '"label";"path";"note"\nfear;a;"one\n""two""" \nanger;b;\n')
    assert dataset.frame["note"].tolist() == ['one\n"two"', ""]


@pytest.mark.parametrize("again", ["n2.png,a1.png", "n2.png,x/../a1.png", "n1.png,a2.png"])
def test_one_picture_cannot_show_two_subjects(tmp_path, again):
    with pytest.raises(InputError, match=r"line 3: line 2 lists \w1.png under another subject"):
        load(tmp_path, f"subject,label,neutral,apex\n1,fear,n1.png,a1.png\n2,fear,{again}\n")


def test_a_workbook_reads_as_its_csv(tmp_path):
    clean = load(tmp_path, CLEAN)
    clean.frame.to_excel(tmp_path / "clips.xlsx", index=False, startrow=2)
    workbook = load_manifest(tmp_path / "clips.xlsx")
    assert (workbook.data, workbook.groups.tolist()) == (clean.data, ["NA", "007", "007"])


@pytest.mark.parametrize("keep", [[2, 0, 1], [0, 1], [True]])
def test_select_does_not_take_indices_for_a_mask(tmp_path, keep):
    with pytest.raises(InputError, match="true or false for each of the 3 clips"):
        select(load(tmp_path, CLEAN), keep, "unwanted")
