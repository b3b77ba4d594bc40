import pandas as pd
import pytest
from PIL import Image

QUICK = "--flows", "dis", "--descriptors", "dynhog", "--splits", 1, "--size", 64


@pytest.fixture(scope="module")
def kdef_dyn(clips, save_video, tmp_path_factory):
    """Synthetic clips in KDEF-dyn's layout, and a manifest of them."""
    root, rows = tmp_path_factory.mktemp("videos"), []
    for clip, label, subject in zip(clips.data[:12], clips.target, clips.groups, strict=False):
        path = save_video(root / f"1_Neutral-{label}" / f"F{subject[-2:]}.mp4", clip)
        rows.append({"path": path, "label": label, "subject": subject})
    pd.DataFrame(rows).to_csv(listing := tmp_path_factory.mktemp("list") / "clips.csv")
    return {"folder": root, "manifest": listing}


@pytest.mark.parametrize(
    ("source", "options", "crop"),
    [
        ("folder", (), "whole frame, 64 px"),
        ("folder", ("--detector", "viola-jones"), "Viola-Jones box, 64 px"),
        ("manifest", (), "Viola-Jones box, 64 px"),
        ("manifest", ("--detector", "none"), "whole frame, 64 px"),
    ],
)
def test_every_output_of_paper_a_names_its_crop(
    skfer_command, kdef_dyn, tmp_path, source, options, crop
):
    command = "compare", kdef_dyn[source], "--preset", "paper-a", "-o", tmp_path
    printed = skfer_command(*command, *QUICK, *options).out
    files = {file.name: file.read_text(encoding="utf-8") for file in tmp_path.glob("*.*")}
    assert files.keys() == {"scores.csv", "table.csv", "table.md", "table.tex", "report.html"}
    assert all(crop in text for text in (printed, *files.values()))
    for text in (printed, files["report.html"]):
        assert ("Anthwal" in text and "86" in text) == (source == "folder")


def test_the_still_recipe_takes_a_tree_of_photographs(skfer_command, clips, tmp_path):
    for clip, label, subject in zip(clips.data, clips.target, clips.groups, strict=True):
        (folder := tmp_path / "photos" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(clip[-1]).save(folder / f"{subject}.jpg")
    options = "--recipe", "still", "--subject", ".+", "--splits", 2, "-o", tmp_path / "out"
    assert "Crop: face mesh" in skfer_command("compare", tmp_path / "photos", *options).out
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert scores["subject_independent"].all()
    assert scores["accuracy"].mean() > 0.7


def test_two_manifests_of_the_same_clips_are_refused(skfer_command, kdef_dyn, tmp_path):
    table = pd.read_csv(kdef_dyn["manifest"])
    table.assign(subject="other " + table["subject"]).to_csv(tmp_path / "b.csv")
    command = "compare", kdef_dyn["manifest"], tmp_path / "b.csv", "--train-first", "-o", tmp_path
    assert "share a picture" in skfer_command(*command, status=1).err
