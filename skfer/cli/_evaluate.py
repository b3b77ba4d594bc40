"""`skfer evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from skfer.cli import _options as options
from skfer.cli._console import progress_bars
from skfer.cli._outputs import FIGURES, Outputs


def evaluate(
    data: options.Data,
    recipe: options.Recipe = options.RecipeName.fusion,
    flow: options.Flow = "brox",
    classifier: options.Classifier = None,
    target: options.Target = "label",
    target_type: options.TargetType = None,
    protocol: Annotated[
        options.ProtocolName, typer.Option(help="How to split the subjects.")
    ] = options.ProtocolName.kfold,
    splits: options.Splits = None,
    seed: options.Seed = 0,
    layout: options.Layout = None,
    subject: options.Subject = None,
    detector: options.Detector = None,
    frames: options.Frames = None,
    face: options.Face = None,
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    output: options.Output = None,
    figure: Annotated[
        Path | None,
        typer.Option(help="Draw the confusion matrix, or the scores of other targets, here."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Cross-validate a pipeline on labelled clips, testing on people it was not trained on."""
    from skfer import evaluation
    from skfer.cli._inputs import cropper_params
    from skfer.cli._reports import report
    from skfer.cli._training import model_and_clips

    options.check_splits(protocol, splits)
    outputs = Outputs(overwrite, data, detector)
    outputs.add(output)
    outputs.add(figure, FIGURES)
    with progress_bars():
        model, clips = model_and_clips(
            data,
            outputs,
            recipe=recipe,
            flow=flow,
            classifier=classifier,
            crop=cropper_params(detector, frames, face),
            skip_no_face=skip_no_face,
            jobs=jobs,
            cache=cache,
            layout=layout,
            subject=subject,
            target=target,
            target_type=target_type and str(target_type),
        )
        by_subject = clips.groups is not None
        cv = evaluation.ProtocolSplit(
            str(protocol), splits, by_subject=by_subject, random_state=seed
        )
        result = evaluation.evaluate(model, clips.data, clips.target, clips.groups, cv=cv)
    if clips.target_type == "numbers":
        result.predictions["target"] = target  # An array has no name of its own.
    report(result, style, output, skipped=clips.skipped.to_dict("records"))
    if figure:
        _draw(result, clips.target_type, figure)


def _draw(result: Any, target_type: str, path: Path) -> None:
    from skfer import plotting

    if target_type == "classes":
        figure = plotting.plot_confusion(result.confusion)
    elif target_type == "numbers":
        figure = plotting.plot_predicted_numbers(result.predictions)
    else:
        figure = plotting.plot_unit_scores(result.by_target)
    plotting.save_figure(figure, path)
