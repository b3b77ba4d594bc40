"""`skfer predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars
from skfer.cli._outputs import Outputs
from skfer.exceptions import ModelFileError


def predict(
    clips: options.Clips,
    model: Annotated[
        Path | None,
        typer.Option(
            "--model", "-m", help="A model from `skfer train`.", show_default="the starter model"
        ),
    ] = None,
    explain: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Save here a picture of each face, with the regions that drove its label.",
        ),
    ] = None,
    trust: Annotated[
        list[str] | None,
        typer.Option(help="The full name of a type of yours that the model holds."),
    ] = None,
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    output: options.Output = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Name the expression in each clip, or "neutral" where the face does not move."""
    from skfer.cli._inputs import cache_setting, listed_clips, usable
    from skfer.datasets._bunch import clip_names
    from skfer.faces import FaceCropper
    from skfer.flow import OpticalFlow
    from skfer.models import load_model, load_starter_model, predict_expressions
    from skfer.models._storage import nested_estimators

    outputs = Outputs(overwrite, model)
    outputs.spare_clips(clips)
    outputs.add(output)
    if explain:
        outputs.add_pictures_folder(explain)
    pipeline = load_model(model, trusted=trust or ()) if model else load_starter_model()
    steps = list(nested_estimators(pipeline))
    croppers = [step for step in steps if isinstance(step, FaceCropper)]
    if not croppers or not hasattr(pipeline, "classes_"):
        raise ModelFileError(f"{model} is not a fitted pipeline from FaceCropper to a classifier.")
    for step in steps:
        if isinstance(step, FaceCropper | OpticalFlow):
            is_seen_twice = skip_no_face or explain
            step.set_params(
                n_jobs=jobs, cache=cache_setting(cache) if cache or is_seen_twice else None
            )
    with progress_bars():
        dataset = listed_clips(clips)
        outputs.spare(dataset)
        dataset = usable(dataset, croppers[0], skip_no_face)
        names = clip_names(dataset.data)
        pictures = _picture_paths(names, explain) if explain else []
        outputs.add_files(pictures)
        table = predict_expressions(pipeline, dataset.data)
    table.insert(0, "clip", names)
    if explain:
        _save_explanations(pipeline, dataset.data, pictures)
        table["explanation"] = list(map(str, pictures))
    given = dataset.frame.rename(columns=lambda name: f"given_{name}" if name in table else name)
    emit(table.join(given.loc[:, ~given.columns.duplicated()]), style, output)
    if style == "table":
        print_table(table.filter(["clip", "label", "movement", "explanation"]))


def _picture_paths(names: list[str], folder: Path) -> list[Path]:
    """Numbered, because clips in different folders may have the same name."""
    return [folder / f"{row:03d}_{Path(name).stem[:50]}.png" for row, name in enumerate(names, 1)]


def _save_explanations(model: Any, clips: list[Any], paths: list[Path]) -> None:
    from skfer.models import explain_predictions
    from skfer.plotting._explanation import plot_explanation
    from skfer.plotting._panels import save_figure

    for clip, path in zip(clips, paths, strict=True):
        save_figure(plot_explanation(*explain_predictions(model, [clip])), path)
