"""`skfer track`."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import tee
from pathlib import Path
from typing import Annotated, Any

import typer

from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._options import Jobs, OutputFormat, Overwrite
from skfer.cli._outputs import Outputs
from skfer.cli._signals import INTERRUPTED, first_interrupt
from skfer.cli._track_video import Files, Row, Settings, Tally, summary_table, write_results
from skfer.exceptions import SkferError

# The warmup and the latency, in seconds. Someone at a camera is waiting for the rows.
_DELAYS, _CAMERA_DELAYS = (8.0, 1.0), (1.0, 0.2)


def track(
    videos: Annotated[
        list[Path] | None,
        typer.Argument(help="Videos, folders of frames, or folders of either.", show_default=False),
    ] = None,
    camera: Annotated[
        int | None, typer.Option(min=0, help="Read this camera until Ctrl-C; 0 is the first.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a row a frame and person to a .csv or .json."),
    ] = None,
    episodes: Annotated[
        Path | None, typer.Option(help="Write the episodes to a .csv or .json file.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the timeline in a .png, .pdf or .svg file.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(help="Write the video, faces and all, with boxes and labels.")
    ] = None,
    summary: Annotated[
        Path | None, typer.Option(help="Write a row a video and person to a .csv or .json.")
    ] = None,
    landmarks: Annotated[
        bool, typer.Option("--landmarks", help="Add the mesh's 468 points to each row.")
    ] = False,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", help="A model from `skfer train`, in place of the starter."),
    ] = None,
    trust: Annotated[
        list[str] | None, typer.Option(help="The full name of a type of yours in the model.")
    ] = None,
    neutral: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="A photograph of the neutral face.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least intensity of an expression, in face widths.")
    ] = None,
    warmup: Annotated[
        float | None,
        typer.Option(
            help="Seconds to watch someone before choosing their neutral face.",
            show_default="8, or 1 for a camera",
        ),
    ] = None,
    latency: Annotated[
        float | None,
        typer.Option(
            help="Seconds to look ahead, to steady the labels.",
            show_default="1, or 0.2 for a camera",
        ),
    ] = None,
    classify_every: Annotated[
        float, typer.Option(help="Seconds between the model's answers; 0 is every frame.")
    ] = 0.2,
    fps: Annotated[
        float | None, typer.Option(help="Frames a second: a folder's (30), or to retime a video.")
    ] = None,
    jobs: Jobs = -1,
    style: Annotated[
        OutputFormat,
        typer.Option("--format", help="Print the episodes as a table, or the rows as they come."),
    ] = OutputFormat.table,
    overwrite: Overwrite = False,
) -> None:
    """Follow each face through videos, and list its expressions. Ctrl-C keeps what was read.

    For several videos, -o, --episodes, --plot and --annotate each name a folder, or a pattern.

    In a pattern such as 'out/{name}.json' the video's name is filled in. Videos done are skipped.
    """
    from skfer.cli._track_study import listed_videos, track_study

    if bool(videos) == (camera is not None):
        raise SkferError("Name the videos to track, or give --camera 0, but not both.")
    if camera is not None and fps is not None:
        raise SkferError("A camera's frames are timed as they come. Leave out --fps.")
    usual_warmup, usual_latency = _DELAYS if videos else _CAMERA_DELAYS
    options = {
        "warmup": usual_warmup if warmup is None else warmup,
        "latency": usual_latency if latency is None else latency,
        "threshold": threshold,
        "classify_every": classify_every,
        "fps": fps,
        "landmarks": landmarks,
    }
    settings = Settings(model, trust or [], neutral, options)
    files, outputs = Files(output, episodes, plot, annotate), Outputs(overwrite, model, neutral)
    found = listed_videos(videos or [])
    outputs.spare_clips(found)
    outputs.add(summary)
    if videos and (len(videos) > 1 or found != videos or files.are_patterns):
        track_study(videos, found, files, summary, settings, outputs, jobs, style)
        return
    outputs.add_each(files.with_suffixes())
    if videos:
        if _track_one(videos[0], str(videos[0]), files, summary, settings, style):
            say("Stopped early: the results cover the frames that were read.")
            raise typer.Exit(INTERRUPTED)
    elif camera is not None:
        _track_camera(camera, files, summary, settings, style)


def _track_camera(
    number: int, files: Files, summary: Path | None, settings: Settings, style: str
) -> None:
    from skfer.tracking import camera_frames

    frames: Any = camera_frames(number)
    say(f"Reading camera {number}. Ctrl-C ends it.")
    with closing(frames):
        if not _track_one(frames, f"camera {number}", files, summary, settings, style):
            raise SkferError(
                f"Camera {number} stopped giving frames. The results cover those that it gave."
            )


def _track_one(
    source: Any, name: str, files: Files, summary: Path | None, settings: Settings, style: str
) -> bool:
    """Return whether Ctrl-C ended it."""
    from skfer.io import RowWriter

    is_live, again = not isinstance(source, Path), source
    if is_live and files.annotate:  # Each frame is kept until its rows come.
        source, again = tee(source)
    stream, tally = settings.open(source), Tally(source)
    takers: list[Callable[[Row], None]] = [tally.add]
    with ExitStack() as stack:
        interrupts = stack.enter_context(first_interrupt(stream.stop))
        if style == "table":
            stack.enter_context(progress_bars())
        else:
            printer = RowWriter(sys.stdout, stream.columns, style)
            takers.append(stack.enter_context(closing(printer)).write)
        people = write_results(stream, again, Path(name).name, files, takers, say)
    emit(summary_table({name: people}), "table", summary)
    found = stream.episodes
    if style == "table" and len(found):
        times = {mark: found[mark].map("{:.2f}".format) for mark in ("onset", "apex", "offset")}
        print_table(found[["person", "label"]].assign(**times, intensity=found.intensity))
    say(tally.in_words(len(found)))
    return bool(interrupts)
