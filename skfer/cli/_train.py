"""`skfer train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._outputs import Outputs
from skfer.exceptions import InputError

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.utils import Bunch


def train(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    recipe: options.Recipe = options.RecipeName.fusion,
    flow: options.Flow = "brox",
    classifier: options.Classifier = None,
    target: options.Target = "label",
    target_type: options.TargetType = None,
    layout: options.Layout = None,
    subject: options.Subject = None,
    detector: options.Detector = None,
    frames: options.Frames = None,
    face: options.Face = None,
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a pipeline on all the labelled clips, and save it."""
    from skfer.cli._inputs import cropper_params
    from skfer.cli._training import model_and_clips
    from skfer.models import fit_with_groups, save_model

    outputs = Outputs(overwrite, data, detector)
    outputs.add_model(output)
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
        counts = _summary(clips, target)
        fit_with_groups(model, clips.data, clips.target, clips.groups)
    save_model(model, output)
    emit(counts, style, None)
    if style == "table":
        print_table(counts)
    say(f"Saved {output}.")


def _summary(clips: "Bunch", name: str) -> "pd.DataFrame":
    """What there is to learn from, which must vary."""
    import pandas as pd

    if clips.target_type == "action_units":
        table = clips.target.sum().rename_axis("unit").reset_index(name="clips")
    elif clips.target_type == "numbers":
        values = clips.target
        spread = {"least": values.min(), "mean": values.mean(), "most": values.max()}
        table = pd.DataFrame([{"target": name, "clips": len(values), **spread}])
    else:
        counts = pd.Series(clips.target).value_counts().sort_index()
        table = counts.rename_axis("label").reset_index(name="clips")
    if len(pd.DataFrame(clips.target).drop_duplicates()) < 2:
        raise InputError(f"Every clip has the same {name}. Add clips that differ in it.")
    return table
