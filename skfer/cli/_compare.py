"""`skfer compare`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._outputs import Outputs

if TYPE_CHECKING:
    from skfer.evaluation import Comparison


class Preset(StrEnum):
    paper_a = "paper-a"
    paper_b = "paper-b"


def _list_option(*names: str, help: str) -> Any:
    return typer.Option(*names, help=f"{help} Separate them with commas.", show_default=False)


def compare(
    data: Annotated[list[Path], typer.Argument(help="Manifests, or folders of datasets.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the scores, tables and report.")
    ] = Path("comparison"),
    preset: Annotated[Preset | None, typer.Option(help="Repeat a paper's study.")] = None,
    flows: Annotated[
        list[str] | None, _list_option("--flows", "--flow", help="Flow methods.")
    ] = None,
    descriptors: Annotated[
        list[str] | None,
        _list_option(
            "--descriptors",
            "--descriptor",
            "--recipe",
            help="polar, hof, hoof, lmp, biwoof, mdmo, strain, u, v, "
            "flowcorr, hog, dynhog, fusion, still.",
        ),
    ] = None,
    classifiers: Annotated[
        list[str] | None,
        _list_option("--classifiers", "--classifier", help="svm, plain-svm, cnn, rnn."),
    ] = None,
    frames: Annotated[
        list[str] | None, _list_option(help="apex, last, all, still, or counts.")
    ] = None,
    labels: Annotated[list[str] | None, _list_option(help="Keep only these classes.")] = None,
    augment: Annotated[
        list[str] | None,
        _list_option(help="A base flow, and up to four to add to the CNN's training."),
    ] = None,
    protocol: Annotated[options.ProtocolName | None, typer.Option(help="How to split.")] = None,
    splits: options.Splits = None,
    seed: options.Seed = 0,
    metric: Annotated[
        str | None, typer.Option(help="Rank by balanced_accuracy, accuracy, f1 or auc.")
    ] = None,
    train_first: Annotated[
        bool,
        typer.Option("--train-first", help="Train on the first dataset, and test on each other."),
    ] = False,
    same_people: Annotated[
        bool | None,
        typer.Option(
            "--same-people/--different-people", help="What a subject id in two datasets means."
        ),
    ] = None,
    size: Annotated[int | None, typer.Option(help="Side of the crops, in pixels.")] = None,
    detector: options.Detector = None,
    layout: options.Layout = None,
    subject: options.Subject = None,
    skip_no_face: options.SkipNoFace = False,
    faces: Annotated[
        bool, typer.Option("--faces", help="Show misread faces in the report.")
    ] = False,
    jobs: options.Jobs = -1,
    scheduler: Annotated[
        str | None, typer.Option(help="Run on the Dask cluster at this address.")
    ] = None,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare flows × descriptors × classifiers on datasets. Run it again to resume."""
    from skfer import evaluation
    from skfer.cli._inputs import cache_setting, cropper_params, frames_param, report_skipped
    from skfer.datasets import load_dataset

    lists = {
        "flows": flows,
        "descriptors": descriptors,
        "classifiers": classifiers,
        "labels": labels,
        "augment": augment,
    }
    settings: dict[str, Any] = {
        name: options.split_commas(values) for name, values in lists.items()
    }
    settings |= {
        "frames": [frames_param(choice) for choice in options.split_commas(frames)],
        "metric": metric,
    }
    settings |= {"protocol": protocol and str(protocol), "n_splits": splits, "random_state": seed}
    options.check_splits(protocol, splits)
    outputs = Outputs(overwrite, *data, detector)
    outputs.add_files([output / name for name in evaluation.Comparison.FILES])
    given = {name: value for name, value in settings.items() if value not in (None, [])}
    if detector:
        given["detector"] = cropper_params(detector)["detector"]
    study = evaluation.make_study(preset and str(preset), **given)
    study.cropper.set_params(size=size or study.cropper.size).fit(None)
    for note in study.notes:
        say(note)
    datasets = [
        load_dataset(path, layout, subject=subject, **study.loader_options()) for path in data
    ]
    for dataset in datasets:
        outputs.spare(dataset)
    with _cluster(scheduler), progress_bars():
        result = evaluation.compare(
            datasets,
            study,
            train_on=datasets[0].name if train_first else None,
            same_people=same_people,
            skip_no_face=skip_no_face,
            n_jobs=jobs,
            cache=cache and cache_setting(cache),
            progress_folder=output / "progress",
        )
    for dataset in result.datasets.values():
        report_skipped(dataset)
    result.save(output, faces=faces)
    emit(result.ranking, style, None)
    if style == "table":
        _print_tables(result)
    say(f"Wrote {', '.join(result.FILES)} in {output}.")


def _print_tables(result: "Comparison") -> None:
    parts = ["flow", "descriptor", "classifier", "frames"]
    for name, rows in result.ranking.groupby("dataset", sort=False):
        percent = (100 * rows[["score", "score_low", "score_high"]]).round(1)
        table = rows[parts].join(percent).join(rows["ms_per_clip"].round(1))
        is_independent = result.outcomes[rows.index[0]].evaluation.subject_independent
        caveat = "" if is_independent else ", NOT subject-independent"
        print_table(
            table.head(20),
            f"\n{name}: {result.metric} (%) with its 95% interval{caveat}\n"
            f"Crop: {result.crops[str(name)]}",
        )
        if len(beside := result.published[result.published["dataset"] == name]):
            print_table(
                beside[parts].join((100 * beside[["measured", "published"]]).round(1)),
                f"\nMean recall (%) beside that of {beside['source'].iloc[0]}, "
                f"on {beside['published_on'].iloc[0]}",
            )


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise ImportError(
            '--scheduler needs Dask. Run `pip install ".[dask]"` in a clone of skfer.'
        ) from error
    with Client(address), joblib.parallel_config("dask"):
        yield
