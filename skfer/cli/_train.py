"""`skfer train`."""

from pathlib import Path
from typing import Annotated

import typer

from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._outputs import Outputs
from skfer.exceptions import InputError


def train(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    recipe: options.Recipe = options.RecipeName.fusion,
    flow: options.Flow = "brox",
    layout: options.Layout = None,
    subject: options.Subject = None,
    detector: options.Detector = None,
    frames: options.Frames = "apex",
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a pipeline on all the labelled clips, and save it."""
    from skfer.cli._inputs import build_pipeline, labelled_clips
    from skfer.models import fit_with_groups, save_model

    outputs = Outputs(overwrite, data, detector)
    outputs.add_model(output)
    model = build_pipeline(recipe, flow, detector, frames, jobs, cache)
    with progress_bars():
        clips = labelled_clips(data, layout, subject, model["crop"], skip_no_face, outputs)
        counts = clips.frame.groupby("label").size().rename("clips").reset_index()
        if len(counts) < 2:
            raise InputError(f"Every clip is labelled {str(clips.target[0])!r}. Add another class.")
        fit_with_groups(model, clips.data, clips.target, clips.groups)
    save_model(model, output)
    emit(counts, style, None)
    if style == "table":
        print_table(counts)
    say(f"Saved {output}.")
