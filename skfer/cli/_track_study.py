"""Tracking several videos, each into files of its own."""

import os
from collections import Counter
from pathlib import Path

import joblib
import typer

from skfer._labels import unit_numbers
from skfer._samples import announce
from skfer.cli._console import emit, print_table, progress_bars, say
from skfer.cli._inputs import report_skipped
from skfer.cli._outputs import Outputs
from skfer.cli._signals import INTERRUPTED, first_interrupt
from skfer.cli._track_receipts import Receipt
from skfer.cli._track_video import Files, Row, Settings, summary_table
from skfer.cli._track_workers import Task, Workers
from skfer.datasets import find_videos
from skfer.exceptions import InputError, SkferError


def listed_videos(arguments: list[Path]) -> list[Path]:
    """Each video and folder of frames that the arguments name or hold, once."""
    videos: dict[str, Path] = {}
    for argument in arguments:
        found = [argument]
        if argument.is_dir():
            report_skipped(listed := find_videos(argument))
            found = list(map(Path, listed.data))
        for video in found:
            videos.setdefault(os.path.abspath(video), video)  # noqa: PTH100 (links keep their names)
    if arguments and not videos:
        raise InputError("No video is left to track. Name videos, or folders of frames.")
    return list(videos.values())


def track_study(
    arguments: list[Path],
    videos: list[Path],
    patterns: Files,
    summary: Path | None,
    settings: Settings,
    outputs: Outputs,
    jobs: int,
    style: str,
) -> None:
    for path in patterns.single_files():
        raise SkferError(
            f"{path} is one file, and each video needs its own. Name a folder, or a pattern such "
            f"as '{path.with_stem('{name}')}'. --summary gives one table for all."
        )
    files = dict(zip(videos, map(patterns.named, _names(arguments, videos)), strict=True))
    outputs.add_each([file for own in files.values() for file in own.with_suffixes()])
    settings.open(())  # A fault in these would otherwise be blamed on every video.
    tasks, people, failed = _plan(files, settings, outputs.overwrite)
    skipped = len(people)
    workers = Workers(min(joblib.effective_n_jobs(jobs), len(tasks)))
    with workers, first_interrupt(workers.stop) as interrupts, progress_bars():
        announce("Tracking videos", 0, len(tasks))
        for count, (video, outcome) in enumerate(workers.run(tasks), 1):
            for message in outcome.messages:
                say(f"{video}: {message}")
            if outcome.people is None:
                failed.append(video)
            else:
                people[video] = outcome.people
            announce("Tracking videos", count, len(tasks))

    table = summary_table({str(video): people[video] for video in videos if video in people})
    emit(table, style, summary if people else None)
    if style == "table" and people:
        brief = table.drop(columns=["frames", *unit_numbers(table)])
        brief = brief.rename(columns=lambda name: name.removeprefix("share_")).round(2)
        print_table(brief.astype({"person": "string"}).fillna({"person": "nobody"}))
    say(f"Videos: {len(people) - skipped} tracked, {skipped} done already, {len(failed)} failed.")
    if interrupts:
        say("Stopped early: the summary covers the videos that were finished.")
        raise typer.Exit(INTERRUPTED)
    if failed:
        raise SkferError(f"These could not be tracked: {', '.join(map(str, failed))}.")


def _plan(
    files: dict[Path, Files], settings: Settings, overwrite: bool
) -> tuple[list[Task], dict[Path, list[Row]], list[Path]]:
    """The videos to track, the summaries of those that are done, and those that cannot be read."""
    tasks, people, failed, digest = [], {}, [], settings.digest()
    for video, own in files.items():
        try:
            receipt = Receipt(video, digest, own)
        except (InputError, OSError) as error:
            say(f"{video}: Error: {error}")
            failed.append(video)
            continue
        if not overwrite and (other := receipt.other_video()):
            raise SkferError(
                f"The results of {video} would replace those of {other}. Track both in one "
                "command, name another folder, or give --overwrite."
            )
        if (done := receipt.people()) is None:
            tasks.append(Task(video, own, settings, receipt))
        else:
            people[video] = done
    return tasks, people, failed


def _names(arguments: list[Path], videos: list[Path]) -> list[str]:
    """Each path from the folder that holds all the arguments, with a suffix only if it needs it."""

    def absolute(path: Path) -> Path:
        return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)

    paths = list(map(absolute, videos))
    holders = [path.parent if path in paths else path for path in map(absolute, arguments)]
    # Without the anchors, since two drives have no folder in common.
    root = os.path.commonpath([holder.relative_to(holder.anchor) for holder in holders])
    whole = [path.relative_to(Path(path.anchor, root)).as_posix() for path in paths]
    short = [
        name if path.is_dir() else name.removesuffix(path.suffix)
        for name, path in zip(whole, paths, strict=True)
    ]
    uses = Counter(name.casefold() for name in short)
    return [
        name if uses[name.casefold()] == 1 else full
        for name, full in zip(short, whole, strict=True)
    ]
