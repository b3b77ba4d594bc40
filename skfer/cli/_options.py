"""Options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from skfer.exceptions import SkferError


class RecipeName(StrEnum):
    fusion = "fusion"
    flowcorr = "flowcorr"
    dynhog = "dynhog"
    still = "still"


class ClassifierName(StrEnum):
    svm = "svm"
    lda = "lda"


class TargetTypeName(StrEnum):
    classes = "classes"
    action_units = "action_units"
    numbers = "numbers"


class ProtocolName(StrEnum):
    kfold = "kfold"
    halves = "halves"
    sixty_forty = "60-40"
    loso = "loso"


class OutputFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _check_jobs(jobs: int) -> int:
    if jobs == 0:
        raise typer.BadParameter("give a number of cores, or -1 for all")
    return jobs


def check_splits(protocol: str | None, splits: int | None) -> None:
    if protocol == ProtocolName.loso and splits is not None:
        raise SkferError(
            "--splits cannot be used with loso, which makes one split for each subject. "
            "Leave it out, or choose another protocol."
        )


def split_commas(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


Data = Annotated[Path, typer.Argument(help="A CSV manifest, or the folder of a dataset.")]
Clips = Annotated[
    list[Path],
    typer.Argument(help="Videos, folders and manifests; or two images, neutral then apex."),
]
Recipe = Annotated[RecipeName, typer.Option(help="The pipeline; still takes single photographs.")]
Classifier = Annotated[
    ClassifierName | None,
    typer.Option(help="The last step; lda gives probabilities.", show_default="svm"),
]
Target = Annotated[
    str,
    typer.Option(help="What to learn: label, action_units, or another column of the manifest."),
]
TargetType = Annotated[
    TargetTypeName | None,
    typer.Option(help="How to read that column.", show_default="by its name and cells"),
]
Face = Annotated[
    int | None,
    typer.Option(
        min=0, help="Which of several faces to read, by size.", show_default="0, the largest"
    ),
]
Flow = Annotated[str, typer.Option(help="The flow method; `skfer plugins` lists them.")]
Jobs = Annotated[
    int, typer.Option("--jobs", "-j", help="Cores to use; -1 is all.", callback=_check_jobs)
]
Cache = Annotated[
    Path | None, typer.Option(help="Keep face crops and flows in this folder, for later runs.")
]
Detector = Annotated[
    str | None,
    typer.Option(
        help="mesh, viola-jones, a YuNet .onnx file, or none for cropped frames.",
        show_default="mesh",
    ),
]
Layout = Annotated[
    str | None,
    typer.Option(help="The folder's layout, such as ckplus or folders; else recognised."),
]
Subject = Annotated[
    str | None,
    typer.Option(help="In a label/clip tree, a regular expression for a name's subject."),
]
Frames = Annotated[
    str | None,
    typer.Option(help="Frames to use: apex, last, all, or a count.", show_default="apex"),
]
SkipNoFace = Annotated[
    bool, typer.Option("--skip-no-face", help="List and leave out clips with no face, and go on.")
]
Splits = Annotated[int | None, typer.Option(help="Number of folds or of random splits.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seed of the random choices.")]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the result.")]
Overwrite = Annotated[
    bool,
    typer.Option("--overwrite", help="Replace files that skfer did not write, but never an input."),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Also write the result to a .csv or .json file."),
]
