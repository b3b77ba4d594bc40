"""`skfer benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from skfer.cli._console import emit, print_table, progress_bars
from skfer.cli._options import Format, Output, OutputFormat, Overwrite, Seed, split_commas
from skfer.cli._outputs import FIGURES, Outputs


def benchmark(
    photographs: Annotated[
        Path | None,
        typer.Argument(help="A folder of frontal, neutral faces. Without it, faces are drawn."),
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--flow", "--method", help="Measure only these methods, with commas."),
    ] = None,
    subjects: Annotated[int, typer.Option(min=1, help="How many faces to use, at most.")] = 6,
    size: Annotated[int, typer.Option(help="Side of the crops, in pixels.")] = 256,
    peers: Annotated[
        bool, typer.Option("--peers", help="Add the other methods of OpenCV and scikit-image.")
    ] = False,
    seed: Seed = 0,
    style: Format = OutputFormat.table,
    output: Output = None,
    figure: Annotated[Path | None, typer.Option(help="Draw error against time here.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure the error and time of flow methods on faces that are moved by a known flow."""
    from skfer.evaluation import benchmark_flow

    outputs = Outputs(overwrite)
    outputs.spare_clips([photographs] if photographs else [])
    outputs.add(output)
    outputs.add(figure, FIGURES)
    with progress_bars():
        result = benchmark_flow(
            split_commas(methods) or None,
            photographs=photographs,
            n_subjects=subjects,
            size=size,
            peers=peers,
            random_state=seed,
        )
    emit(result.scores, style, output)
    if style == "table":
        tables = {
            "Over the face: endpoint error (px), angular error (°), time": result.summary(),
            "\nEndpoint error by condition (px)": result.by("condition"),
            "\nEndpoint error by region (px)": result.by("region"),
            "\nAngular error by region (°)": result.by("region", "angular_error"),
        }
        for title, table in tables.items():
            print_table(table.reset_index(), title)
    if figure:
        from skfer.plotting import plot_flow_benchmark, save_figure

        save_figure(plot_flow_benchmark(result.summary()), figure)
