"""`skfer flow`."""

import shutil
import uuid
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skfer._files import EXPORT, naming_errors, replacing_sealed
from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._outputs import Outputs
from skfer.exceptions import InputError, NoFaceError

if TYPE_CHECKING:
    import numpy as np

    from skfer.cli._flow_steps import Step


class FlowFormat(StrEnum):
    flo = "flo"
    npy = "npy"


def flow(
    clips: options.Clips,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to export to.")],
    method: Annotated[str, typer.Option("--flow", "--method", help="The flow method.")] = "brox",
    save_as: Annotated[
        FlowFormat, typer.Option(help="The format of the flow files.")
    ] = FlowFormat.flo,
    crops: Annotated[bool, typer.Option(help="Write the face crops.")] = True,
    pictures: Annotated[bool, typer.Option(help="Write each flow as a colour picture.")] = True,
    size: Annotated[int, typer.Option(help="Side of the crops, in pixels.")] = 256,
    detector: options.Detector = None,
    frames: options.Frames = None,
    face: options.Face = None,
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
) -> None:
    """Export each clip's face crops, flow and pictures of the flow, a new folder for each clip."""
    import pandas as pd

    from skfer._samples import announce
    from skfer.cli._flow_steps import step_streams
    from skfer.cli._inputs import cache_setting, cropper_params, listed_clips, usable
    from skfer.datasets import NO_FACE
    from skfer.faces import FaceCropper
    from skfer.flow import OpticalFlow
    from skfer.io import as_clips

    if frames == "still":
        raise InputError("A flow needs two frames. Give --frames apex, last, all or a count.")
    # Every frame of a clip is too much to keep, so such a clip is judged while it is exported.
    is_seen_twice = skip_no_face and frames != "all"
    kept = cache_setting(cache) if cache or is_seen_twice else None
    cropper = FaceCropper(size, n_jobs=jobs, cache=kept, **cropper_params(detector, frames, face))
    cropper.fit(None)
    optical_flow = OpticalFlow(method, n_jobs=jobs, cache=cache and kept).fit(None)
    outputs = Outputs(False)
    outputs.add_pictures_folder(output)
    rows, numbers = [], Counter[str]()
    with progress_bars():
        dataset = listed_clips(clips, stills=False)
        outputs.spare(dataset)
        samples = as_clips(usable(dataset, cropper, is_seen_twice).data)
        for first, stream in step_streams(samples, cropper, optical_flow):
            try:
                for clip, steps in groupby(stream, lambda step: step.clip):
                    name = str(clip.path)
                    exported = _export(
                        steps, output / Path(name).stem, numbers, save_as, crops, pictures
                    )
                    rows.append((name, *exported))
                    announce("Exporting", clip.index + 1, len(samples))
            except NoFaceError:
                if not skip_no_face:
                    raise
                say(f"Skipped {first.path}: {NO_FACE}.")
    if not rows:
        raise InputError("No clip is left to work on.")
    table = pd.DataFrame(rows, columns=["clip", "folder", "flows", "mean_length"])
    emit(table, style, None)
    if style == "table":
        print_table(table)


def _export(
    steps: Iterable["Step"],
    folder: Path,
    numbers: Counter[str],
    suffix: str,
    crops: bool,
    pictures: bool,
) -> tuple[str, int, float]:
    """Return the clip's folder, which appears only when whole, its flows and their mean length."""
    import numpy as np

    from skfer.io import write_flow
    from skfer.plotting import flow_to_color

    scratch = folder.with_name(f".{uuid.uuid4().hex}.partial")
    count, length = 0, 0.0
    try:
        for step in steps:
            write_flow(scratch / f"flow_{step.numbers[0]:03}.{suffix}", step.flow)
            if pictures:
                _write_picture(scratch / f"flow_{step.numbers[0]:03}.png", flow_to_color(step.flow))
            for offset in () if not crops else (1,) if count else (0, 1):
                _write_picture(scratch / f"face_{step.numbers[offset]:03}.png", step.faces[offset])
            count += 1
            length += float(np.linalg.norm(step.flow, axis=-1).mean())
        with naming_errors(folder):
            return str(_rename_to_new(scratch, folder, numbers)), count, length / count
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _rename_to_new(scratch: Path, folder: Path, numbers: Counter[str]) -> Path:
    """Clips of one name, and earlier exports, must not be overwritten or mixed."""
    name = folder.name
    while True:
        numbers[name] += 1
        new = folder.with_name(name if numbers[name] == 1 else f"{name}-{numbers[name]}")
        try:
            if not new.exists():
                return scratch.rename(new)
        except OSError:
            if not new.exists():  # Otherwise another run has just taken the name.
                raise


def _write_picture(path: Path, pixels: "np.ndarray") -> None:
    from PIL import Image

    with replacing_sealed(path, EXPORT) as scratch:
        Image.fromarray(pixels).save(scratch, compress_level=1)
