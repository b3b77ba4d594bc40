"""`skfer predict`."""

from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skfer._labels import ACTIVE_UNIT, unit_numbers
from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars
from skfer.cli._outputs import Outputs
from skfer.exceptions import ModelFileError

if TYPE_CHECKING:
    import pandas as pd

_FIRST_COLUMNS = ["clip", "label", "probability"]


def predict(
    clips: Annotated[
        list[Path],
        typer.Argument(
            help="Videos, folders, manifests or a photograph; or two images, neutral then apex."
        ),
    ],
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
    stills: Annotated[
        bool | None,
        typer.Option(
            "--stills/--clips",
            help="Read each picture by itself, or pictures that lie together as a clip's frames.",
            show_default=False,
        ),
    ] = None,
    face: options.Face = None,
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    output: options.Output = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Name the expression in each clip or photograph."""
    from skfer.cli._inputs import cache_setting, cropper_params, listed_clips, usable
    from skfer.datasets import clip_names
    from skfer.faces import FaceCropper
    from skfer.flow import OpticalFlow
    from skfer.models import load_model, load_starter_model, nested_estimators, predict_expressions

    outputs = Outputs(overwrite, model)
    outputs.spare_clips(clips)
    outputs.add(output)
    if explain:
        outputs.add_pictures_folder(explain)
    pipeline = load_model(model, trusted=trust or ()) if model else load_starter_model()
    steps = list(nested_estimators(pipeline))
    croppers = [step for step in steps if isinstance(step, FaceCropper)]
    if not croppers or not _can_predict(pipeline):
        raise ModelFileError(f"{model} is not a fitted pipeline from FaceCropper to a prediction.")
    for step in steps:
        if isinstance(step, FaceCropper | OpticalFlow):
            is_seen_twice = skip_no_face or explain
            step.set_params(
                n_jobs=jobs, cache=cache_setting(cache) if cache or is_seen_twice else None
            )
    for cropper in croppers:
        cropper.set_params(**cropper_params(None, face=face))
    if stills is None and model and all(cropper.frames == "still" for cropper in croppers):
        stills = True
    with progress_bars():
        dataset = listed_clips(clips, stills)
        outputs.spare(dataset)
        dataset = usable(dataset, croppers[0], skip_no_face)
        names = clip_names(dataset.data)
        pictures = _picture_paths(names, explain) if explain else []
        outputs.add_files(pictures)
        table = predict_expressions(pipeline, dataset.data)
        if "faces" not in table:
            place = table.columns.isin([*_FIRST_COLUMNS, "value", "movement"]).nonzero()[0]
            table.insert(max(place, default=-1) + 1, "faces", croppers[0].count_faces(dataset.data))
    table.insert(0, "clip", names)
    if explain:
        _save_explanations(pipeline, dataset.data, pictures)
        table["explanation"] = list(map(str, pictures))
    given = dataset.frame.rename(columns=lambda name: f"given_{name}" if name in table else name)
    emit(table.join(given.loc[:, ~given.columns.duplicated()]), style, output)
    if style == "table":
        print_table(_in_brief(table))


def _can_predict(model: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except (NotFittedError, TypeError):
        return False
    return hasattr(model, "predict")


def _in_brief(table: "pd.DataFrame") -> "pd.DataFrame":
    """Without scores and columns that say nothing, and with the active units in one column."""
    units = unit_numbers(table)
    brief = table.drop(columns=[*units, *table.filter(regex="^score_")])
    if "faces" in brief and brief["faces"].max() < 2:
        brief = brief.drop(columns="faces")
    if units:
        numbers, active = list(map(str, units.values())), table[list(units)] >= ACTIVE_UNIT
        codings = ["+".join(compress(numbers, row)) or "none" for row in active.to_numpy()]
        brief.insert(brief.columns.isin(_FIRST_COLUMNS).sum(), "action_units", codings)
    return brief.dropna(axis=1, how="all")


def _picture_paths(names: list[str], folder: Path) -> list[Path]:
    """Numbered, because clips in different folders may have the same name."""
    return [folder / f"{row:03d}_{Path(name).stem[:50]}.png" for row, name in enumerate(names, 1)]


def _save_explanations(model: Any, clips: list[Any], paths: list[Path]) -> None:
    from skfer.models import explain_predictions
    from skfer.plotting import plot_explanation, save_figure

    for clip, path in zip(clips, paths, strict=True):
        save_figure(plot_explanation(*explain_predictions(model, [clip])), path)
