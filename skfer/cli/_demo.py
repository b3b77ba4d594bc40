"""`skfer demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skfer._files import DEMO_DATA, is_sealed, replacing_sealed, write_text
from skfer.cli import _options as options
from skfer.cli._console import progress_bars, say
from skfer.exceptions import SkferError

if TYPE_CHECKING:
    from sklearn.utils import Bunch

    from skfer.evaluation import Evaluation


def demo(
    subjects: Annotated[int, typer.Option(min=2, help="How many people to draw.")] = 20,
    recipe: options.Recipe = options.RecipeName.fusion,
    flow: options.Flow = "brox",
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    style: options.Format = options.OutputFormat.table,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write the clips, their manifest and figures to this folder."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Draw synthetic faces, then train and test on them. Needs no data and no network."""
    from skfer.cli._reports import report
    from skfer.datasets import make_expressions
    from skfer.evaluation import evaluate
    from skfer.flow import resolve_method
    from skfer.models import make_expression_pipeline

    if output:
        _check_folder(output, overwrite)
    resolve_method(flow)
    model = make_expression_pipeline(str(recipe), flow=flow, n_jobs=jobs)
    say(f"Drawing {subjects} synthetic people, each with seven expressions.")
    clips = make_expressions(subjects, return_flow=False, random_state=seed)
    say(f"Testing the {recipe} recipe on people it has not seen. A first run also compiles it.")
    with progress_bars():
        result = evaluate(model, clips.data, clips.target, clips.groups)
        if output:
            write_clips(clips, output)
            _write_figures(clips, result, output)
    report(result, style, None, data="synthetic")
    say("These faces are synthetic, so the scores say nothing about real ones.")
    manifest = output / "clips.csv" if output else "your-clips.csv"
    say(f"Next: skfer evaluate {manifest}")


def _check_folder(folder: Path, overwrite: bool) -> None:
    if folder.is_file():
        raise SkferError(f"{folder} is a file, so nothing can be written in it. Name a folder.")
    for path in () if overwrite else folder.rglob("[!.]*"):
        if path.is_file() and not (is_sealed(path) or is_sealed(path, DEMO_DATA)):
            raise SkferError(
                f"{folder} holds {path.name}, which skfer did not write. "
                "Name a new or empty folder, or give --overwrite."
            )


def write_clips(clips: "Bunch", folder: Path) -> None:
    from PIL import Image

    from skfer.io import to_csv

    table = clips.frame[["subject", "label"]].copy()
    for column, frame in (("neutral", 0), ("apex", -1)):
        table[column] = "clips/" + table["subject"] + "_" + table["label"] + f"_{column}.jpg"
        for name, clip in zip(table[column], clips.data, strict=True):
            with replacing_sealed(folder / name, DEMO_DATA) as scratch:
                Image.fromarray(clip[frame]).save(scratch, quality=95)
    write_text(folder / "clips.csv", to_csv(table), DEMO_DATA)


def _write_figures(clips: "Bunch", result: "Evaluation", folder: Path) -> None:
    from skfer import FaceCropper, FlowTemplateCorrelator, OpticalFlow, plotting

    faces = FaceCropper().transform(clips.data)
    templates = FlowTemplateCorrelator().fit(
        OpticalFlow().transform(faces), clips.target, clips.groups
    )
    shown = clips.frame["strength"].where(clips.target == "happiness").idxmax()
    figures = {
        "crop": plotting.plot_face_crop(clips.data[shown]),
        "flow": plotting.plot_flow(faces[shown]),
        "templates": plotting.plot_templates(templates),
        "hog": plotting.plot_hog(faces[shown][-1]),
        "dynhog": plotting.plot_dynhog(faces[shown]),
        "confusion": plotting.plot_confusion(result.confusion, "Recall (%), synthetic faces"),
    }
    for name, figure in figures.items():
        plotting.save_figure(figure, folder / f"{name}.png")
