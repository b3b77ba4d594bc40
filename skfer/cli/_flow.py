"""`skfer flow`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skfer._files import replacing
from skfer.cli import _options as options
from skfer.cli._console import emit, print_table, progress_bars
from skfer.cli._outputs import check_folder
from skfer.exceptions import SkferError

if TYPE_CHECKING:
    import numpy as np

_CLIPS_AT_ONCE = 16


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
    frames: options.Frames = "apex",
    skip_no_face: options.SkipNoFace = False,
    jobs: options.Jobs = -1,
    cache: options.Cache = None,
    style: options.Format = options.OutputFormat.table,
) -> None:
    """Export each clip's face crops, flow and pictures of the flow, a new folder for each clip."""
    import numpy as np
    import pandas as pd

    from skfer._samples import announce
    from skfer.cli._inputs import cache_setting, cropper_params, listed_clips
    from skfer.datasets._bunch import clip_names
    from skfer.faces import FaceCropper
    from skfer.flow import OpticalFlow
    from skfer.io._clips import as_clips, renamed

    cropper = FaceCropper(
        size, n_jobs=jobs, cache=cache_setting(cache), **cropper_params(detector, frames)
    )
    optical_flow = OpticalFlow(method, n_jobs=jobs, cache=cache and cropper.cache).fit(None)
    check_folder(output)
    rows, numbers = [], Counter[str]()
    with progress_bars():
        dataset = listed_clips(clips, cropper, skip_no_face)
        names, all_faces = clip_names(dataset.data), cropper.transform(dataset.data)
        for start in range(0, len(names), _CLIPS_AT_ONCE):
            batch = slice(start, start + _CLIPS_AT_ONCE)
            try:
                all_flows = optical_flow.transform(all_faces[batch])
            except SkferError as error:
                raise renamed(error, as_clips(dataset.data)[batch]) from error
            for name, faces, flows in zip(names[batch], all_faces[batch], all_flows, strict=True):
                folder = _new_folder(output, Path(name).stem, numbers)
                _export(folder, faces if crops else [], flows, save_as, pictures)
                rows.append((name, str(folder), len(flows), np.linalg.norm(flows, axis=-1).mean()))
                announce("Exporting", len(rows), len(names))
    table = pd.DataFrame(rows, columns=["clip", "folder", "flows", "mean_length"])
    emit(table, style, None)
    if style == "table":
        print_table(table)


def _new_folder(parent: Path, name: str, numbers: Counter[str]) -> Path:
    """Clips of one name, and earlier exports, must not be overwritten or mixed."""
    while True:
        numbers[name] += 1
        folder = parent / (name if numbers[name] == 1 else f"{name}-{numbers[name]}")
        if not folder.exists():
            folder.mkdir(parents=True)
            return folder


def _export(
    folder: Path, faces: "np.ndarray | list", flows: "np.ndarray", suffix: str, pictures: bool
) -> None:
    from PIL import Image

    from skfer.io import write_flow
    from skfer.plotting import flow_to_color

    images = {f"face_{index:03}.png": face for index, face in enumerate(faces)}
    for index, field in enumerate(flows):
        write_flow(folder / f"flow_{index:03}.{suffix}", field)
        if pictures:
            images[f"flow_{index:03}.png"] = flow_to_color(field)
    for name, pixels in images.items():
        with replacing(folder / name) as scratch:
            Image.fromarray(pixels).save(scratch, compress_level=1)
