"""The loaders, on generated trees in each dataset's layout. Loaders open no picture or video."""

from pathlib import Path

import pandas as pd
import pytest

from skfer import datasets
from skfer.exceptions import InputError
from skfer.io import Clip


def frames(template, numbers):
    return {template.format(number): "" for number in numbers}


def mmi(session, name, emotion, view=0):
    tag = f'<Metatag Name="Emotion" Value="{emotion}"/>' if emotion else ""
    return {
        f"Sessions/{session}/{name}.avi": "",
        f"Sessions/{session}/{name}.xml": f"<ActionUnitCoding>{tag}</ActionUnitCoding>",
        f"Sessions/{session}/{name}-oao_aucs.xml": "<other/>",
        f"Sessions/{session}/session.xml": f'<session><track view="{view}"/></session>',
    }


def names(text):
    return dict.fromkeys(text.split("|"), "")


CKPLUS = {
    **frames("cohn-kanade-images/S005/001/S005_001_{:08}.png", range(1, 12)),
    **frames("cohn-kanade-images/S010/002/S010_002_{:08}.png", (1, 14)),
    **frames("cohn-kanade-images/S010/003/S010_003_{:08}.png", (1, 2)),
    **frames("cohn-kanade-images/S011/001/S011_001_{:08}.png", (14, 15, 16)),
    "Emotion_labels/Emotion/S005/001/S005_001_00000011_emotion.txt": "   3.0000000e+00\n",
    "cohn-kanade-images/S010/002/S010_002_00000014_emotion.txt": "7",
    "Emotion_labels/Emotion/S011/001/S011_001_00000016_emotion.txt": "1",
    "Landmarks/S005/001/S005_001_00000001_landmarks.txt": "   1.0e+02   2.0e+02\n" * 68,
}
CASME = [
    [
        "Subject",
        "Filename",
        "",
        "OnsetFrame",
        "ApexFrame",
        "OffsetFrame",
        "",
        "Action Units",
        "Estimated Emotion",
    ],
    [1, "EP02_01f", "", 98, 101, 104, "", 12, "happiness"],
    [2, "EP02_01f", "", 8, "/", 12, "", 4, "repression"],
    [16, "EP01_08", "", 1, 2, 3, "", 4, "others"],
]
SAMM = [["Notes on the coding", *[""] * 6]] * 13 + [
    [
        "Subject",
        "Filename",
        "Inducement Code",
        "Onset Frame",
        "Apex Frame",
        "Offset Frame",
        "Estimated Emotion",
    ],
    [6, "006_1_2", 1, "9.998E+03", "10,001", 10003, "Anger"],
    [28, "028_4_1", 4, 10, 99, 14, "Other"],
]
# Files; then each clip's subject, label, and first and last file; then the number skipped.
CASES = {
    "ckplus": (
        CKPLUS,
        [
            ("S005", "disgust", "S005_001_00000001.png", "S005_001_00000011.png"),
            ("S010", "surprise", "S010_002_00000001.png", "S010_002_00000014.png"),
        ],
        2,
    ),
    "kdef": (
        names(
            "AF01/AF01AFS.JPG|AF01/AF01NES.JPG|AF01/AF01AFHL.JPG|BF01/BF01SUS.JPG|BF01/BF01NES.JPG|AM02/AM02HAS.JPG"
        ),
        [
            ("F01", "fear", "AF01NES.JPG", "AF01AFS.JPG"),
            ("F01", "surprise", "BF01NES.JPG", "BF01SUS.JPG"),
        ],
        2,
    ),
    "kdef_dyn": (
        names(
            "S4 Stimuli (Video-clips)/1_Neutral-Happiness/F01-NE-HA.mp4|"
            "S4 Stimuli (Video-clips)/3_Neutral-Fear/M35-NE-AF.mp4"
        ),
        [("F01", "happiness", *["F01-NE-HA.mp4"] * 2), ("M35", "fear", *["M35-NE-AF.mp4"] * 2)],
        0,
    ),
    "jaffe": (
        names("NA.NE2.200.tiff|NA.NE1.199.tiff|NA.FE1.217.tiff|NA.FE2.218.tiff|KA.AN1.39.tiff"),
        [("NA", "fear", "NA.NE1.199.tiff", f"NA.FE{name}.tiff") for name in ("1.217", "2.218")],
        1,
    ),
    "oulu_casia": (
        {
            **frames("OriginalImg/VL/Strong/P012/Anger/{:03}.jpeg", range(3)),
            **frames("OriginalImg/VL/Dark/P012/Anger/{:03}.jpeg", range(4)),
            **frames("OriginalImg/NI/Strong/P012/Anger/{:03}.jpeg", range(5)),
            **frames("PreprocessImg/VL_Acropped/Strong/P012/Anger/{:03}.jpeg", range(6)),
        },
        [("P012", "anger", "000.jpeg", "002.jpeg")],
        3,
    ),
    "mmi": (
        mmi(2, "S001-002", 4)
        | mmi(3, "S001-003", 9)
        | mmi(4, "S002-004", 1, view=1)
        | mmi(5, "S002-005", None)
        | mmi(10, "S003-010", 6, view=2),
        [("S001", "happiness", *["S001-002.avi"] * 2), ("S003", "surprise", *["S003-010.avi"] * 2)],
        3,
    ),
    "adfes": (
        names(
            "a/F02-Embarrass-Face Forward.mpg|b/M07-Joy-Face Forward.mpeg|b/M07-Joy-Turn Away.mpeg"
        ),
        [
            ("F02", "embarrassment", *["F02-Embarrass-Face Forward.mpg"] * 2),
            ("M07", "happiness", *["M07-Joy-Face Forward.mpeg"] * 2),
        ],
        1,
    ),
    "ravdess": (
        names(
            "Actor_01/01-01-06-01-02-01-01.mp4|Actor_01/02-01-06-01-02-01-01.mp4|Actor_24/02-01-02-02-01-01-24.mp4|Actor_24/03-01-02-02-01-01-24.wav"
        ),
        [
            ("01", "fear", *["01-01-06-01-02-01-01.mp4"] * 2),
            ("24", "calm", *["02-01-02-02-01-01-24.mp4"] * 2),
        ],
        1,
    ),
    "casme2": (
        {
            **frames("Cropped/sub01/EP02_01f/reg_img{}.jpg", range(98, 105)),
            **frames("Cropped/sub02/EP02_01f/reg_img{}.jpg", range(8, 13)),
            "CASME2-coding-20140508.xlsx": CASME,
            "CASME2-ObjectiveClasses.xlsx": [["Subject", "Filename", "Objective Class"]],
        },
        [
            ("sub01", "happiness", "reg_img98.jpg", "reg_img101.jpg"),
            ("sub02", "repression", "reg_img8.jpg", "reg_img10.jpg"),
        ],
        1,
    ),
    "samm": (
        {
            **frames("SAMM/006/006_1_2/006_{:05}.jpg", range(9998, 10004)),
            **frames("SAMM/028/028_4_1/028_{:04}.jpg", range(10, 15)),
            "SAMM_Micro_FACS_Codes_v2.xlsx": SAMM,
        },
        [
            ("006", "anger", "006_09998.jpg", "006_10001.jpg"),
            ("028", "other", "028_0010.jpg", "028_0012.jpg"),
        ],
        0,
    ),
}


def plant(root, files, rename=str):
    for name, content in files.items():
        path = root / rename(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            pd.DataFrame(content).to_excel(path.with_suffix(".xlsx"), header=False, index=False)
        else:
            path.write_text(content)
        for litter in (f"._{path.name}", ".DS_Store", "Thumbs.db"):
            (path.parent / litter).touch()
    return root


def rows(dataset):
    ends = ([clip] if isinstance(clip, str) else clip for clip in dataset.data)
    return [
        (subject, label, Path(files[0]).name.lower(), Path(files[-1]).name.lower())
        for subject, label, files in zip(dataset.groups, dataset.target, ends, strict=True)
    ]


@pytest.mark.parametrize(
    "rename", [str, str.swapcase, "wrapper/again/{}".format], ids=["plain", "case", "wrapped"]
)
@pytest.mark.parametrize("name", CASES)
def test_a_layout_is_loaded_and_recognised(tmp_path, name, rename):
    files, expected, skipped = CASES[name]
    plant(tmp_path, files, rename)
    for dataset in (getattr(datasets, f"load_{name}")(tmp_path), datasets.load_dataset(tmp_path)):
        assert rows(dataset) == [(*row[:2], row[2].lower(), row[3].lower()) for row in expected]
        assert len(dataset.skipped) == skipped
        assert dataset.frame["subject"].tolist() == dataset.groups.tolist()
        assert dataset.cropped == (name == "casme2")


@pytest.mark.parametrize(
    ("name", "inner"),
    [
        ("oulu_casia", "OriginalImg/VL/Dark/P012"),
        ("casme2", "Cropped"),
        ("samm", "SAMM"),
        ("mmi", "Sessions"),
    ],
)
def test_a_folder_less_works_too(tmp_path, name, inner):
    files, expected, _ = CASES[name]
    assert datasets.load_dataset(plant(tmp_path, files) / inner).target.tolist() == [
        row[1] for row in expected
    ]


def test_ckplus_says_what_it_skipped_and_offers_its_landmarks(tmp_path):
    plant(tmp_path, CKPLUS)
    assert datasets.load_ckplus(tmp_path).skipped["reason"].tolist() == [
        "it has no emotion file",
        "its first frames, which are the neutral ones, are missing",
    ]
    (marked,) = datasets.load_ckplus(tmp_path, landmarks=True).data
    assert marked.landmarks.endswith("S005_001_00000001_landmarks.txt")
    assert Clip(marked).length == 11


def test_other_views_can_be_chosen(tmp_path):
    plant(
        tmp_path / "kdef",
        names("AF31/AF31V.JPG|AF31/AF31NEHL.JPG|AF31/AF31NES.JPG|AF31/AF31SAS.JPG"),
    )
    assert rows(datasets.load_kdef(tmp_path / "kdef", angle="HL")) == [
        ("F31", "sadness", "af31nehl.jpg", "af31v.jpg")
    ]
    plant(tmp_path / "oulu", CASES["oulu_casia"][0])
    assert len(datasets.load_oulu_casia(tmp_path / "oulu", camera="NI").data[0]) == 5


def test_a_label_tree_has_subjects_only_if_told_how_to_find_them(tmp_path):
    plant(
        tmp_path / "wrapper",
        names("Fear/ann_1.MP4|Fear/poster.png|wink/bob_2/1.png|wink/bob_2/2.png|wink/cy_3/1.png"),
    )
    (tmp_path / "wrapper" / "loop").symlink_to(tmp_path)
    dataset = datasets.load_dataset(tmp_path)
    assert [Path(clip).name for clip in dataset.data] == ["ann_1.MP4", "bob_2"]
    assert (dataset.target.tolist(), dataset.groups, len(dataset.skipped)) == (
        ["fear", "wink"],
        None,
        1,
    )
    assert datasets.load_folders(tmp_path, subject="^(.+)_").groups.tolist() == ["ann", "bob"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("notes.txt", "not a known dataset"),
        ("fear/1.png|fear/2.png|wink/1.png|wink/2.png", "not a known dataset"),
        ("fear/ann/1.mp4|wink/bob/1.mp4", "List its clips in a manifest"),
        (
            "S005/001/S005_001_00000001.png|S005/001/S005_001_00000002.png",
            "1 because it has no emotion file",
        ),
        ("KA.AN1.39.tiff|AF01ANS.JPG", "holds files of KDEF and JAFFE"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        datasets.load_dataset(plant(tmp_path, names(files)))


def test_oulus_cropped_frames_are_known_to_be_cropped_and_are_the_second_choice(tmp_path):
    plant(tmp_path, frames("A/VL_Acropped/Strong/P012/Anger/{:03}.jpeg", range(6)))
    assert datasets.load_dataset(tmp_path).cropped
    plant(tmp_path, frames("B/VL/Strong/P012/Anger/{:03}.jpeg", range(3)))
    both = datasets.load_dataset(tmp_path)
    assert (both.cropped, list(map(len, both.data))) == (False, [3])


def test_ckplus_has_action_units_for_sequences_without_an_emotion(tmp_path):
    facs = {
        "FACS/S005/001/S005_001_00000011_facs.txt": "   9.0000000e+00   4.0000000e+00\n"
        "   1.7000000e+01   0.0000000e+00\n\n",
        "FACS/S010/003/S010_003_00000002_facs.txt": "   1.2000000e+01   0.0000000e+00\r\n",
    }
    plant(tmp_path, CKPLUS | facs)
    for load in (datasets.load_ckplus, datasets.load_dataset):
        coded = load(tmp_path, target="action_units")
        assert coded.target.to_dict("list") == {"AU09": [1, 0], "AU12": [0, 1], "AU17": [1, 0]}
        assert coded.frame["label"].tolist() == ["disgust", ""]
        assert coded.skipped["reason"][0] == "its action units are not coded"
        assert load(tmp_path).target.tolist() == ["disgust", "surprise"]


def test_coding_sheets_give_action_units(tmp_path):
    casme = datasets.load_casme2(plant(tmp_path / "c", CASES["casme2"][0]), target="action_units")
    assert casme.target.to_dict("list") == {"AU04": [0, 1], "AU12": [1, 0]}
    codes = [""] * 13 + ["Action Units", "R14A+A1B", "17 or 24"]
    sheet = [[*row, code] for row, code in zip(SAMM, codes, strict=True)]
    plant(tmp_path / "s", CASES["samm"][0] | {"SAMM_Micro_FACS_Codes_v2.xlsx": sheet})
    samm = datasets.load_samm(tmp_path / "s", target="action_units")
    assert samm.target.to_dict("list") == {"AU01": [1], "AU14": [1]}
    assert "'17 or 24' is not a set" in samm.skipped["reason"].item()
