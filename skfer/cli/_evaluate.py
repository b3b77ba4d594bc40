"""`skfer evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars
from skfer.cli._outputs import FIGURES, Outputs

if TYPE_CHECKING:
    from skfer.evaluation import Evaluation


def evaluate(
    data: options.Data,
    recipe: options.Recipe = options.RecipeName.fusion,
    flow: options.Flow = "brox",
    protocol: Annotated[
        options.ProtocolName, typer.Option(help="How to split the subjects.")
    ] = options.ProtocolName.kfold,
    splits: options.Splits = None,
    seed: options.Seed = 0,
    layout: options.Layout = None,
    subject: options.Subject = None,
    detector: options.Detector = None,
    frames: options.Frames = "apex",
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    output: options.Output = None,
    figure: Annotated[Path | None, typer.Option(help="Draw the confusion matrix here.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Cross-validate a pipeline on labelled clips, testing on people it was not trained on."""
    from skfer import evaluation
    from skfer.cli._inputs import build_pipeline, labelled_clips

    options.check_splits(protocol, splits)
    outputs = Outputs(overwrite, data, detector)
    outputs.add(output)
    outputs.add(figure, FIGURES)
    model = build_pipeline(recipe, flow, detector, frames, jobs, cache)
    with progress_bars():
        clips = labelled_clips(data, layout, subject, model["crop"], skip_no_face, outputs)
        by_subject = clips.groups is not None
        cv = evaluation.ProtocolSplit(
            str(protocol), splits, by_subject=by_subject, random_state=seed
        )
        result = evaluation.evaluate(model, clips.data, clips.target, clips.groups, cv=cv)
    report(result, style, output, skipped=clips.skipped.to_dict("records"))
    if figure:
        from skfer.plotting import plot_confusion, save_figure

        save_figure(plot_confusion(result.confusion), figure)


def report(result: "Evaluation", style: str, output: Path | None, **facts: Any) -> None:
    """Print and write recall per class, its mean and spread, accuracy and the confusion matrix."""
    import pandas as pd

    summary = facts | result.summary()
    spread = result.split_scores.std(ddof=0)
    totals = pd.DataFrame(
        {"recall": result.scores, "std": spread, "tests": len(result.predictions)}
    ).loc[["balanced_accuracy", "accuracy"]]
    totals.index = ["(mean recall)", "(accuracy)"]
    rows = result.recall.join(result.confusion.add_prefix("as_").astype("Int64"))
    emit(pd.concat([rows, totals]).rename_axis("class").reset_index(), style, output, summary)
    if style != "table":
        return
    percent = (100 * result.recall[["recall", "std"]]).round(1).add_suffix(" %")
    table = pd.concat([percent, result.confusion], axis=1).rename_axis("true class")
    print_table(table.reset_index(allow_duplicates=True), "Recall, and how often each was read as:")
    kind = "by subject" if result.subject_independent else "NOT subject-independent"
    print(
        f"\nMean recall {100 * summary['balanced_accuracy']:.1f}% "
        f"± {100 * spread['balanced_accuracy']:.1f}, accuracy {100 * summary['accuracy']:.1f}% "
        f"({summary['splits']} splits, {kind})"
    )
