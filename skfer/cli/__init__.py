"""The `skfer` command. Subcommands import what they need when they run, so that help is quick."""

import atexit
import gc
import importlib
import io
import signal
import sys
import warnings
from typing import Annotated

import typer

import skfer
from skfer.cli import (
    _benchmark,
    _compare,
    _demo,
    _evaluate,
    _flow,
    _plugins,
    _predict,
    _track,
    _train,
)
from skfer.cli._console import say
from skfer.cli._signals import exit_on_signal, handling
from skfer.exceptions import SkferError

_OUT_OF_MEMORY = "Memory ran out. Use fewer --jobs, or fewer or smaller frames."

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    _demo.demo,
    _evaluate.evaluate,
    _train.train,
    _predict.predict,
    _track.track,
    _compare.compare,
    _flow.flow,
    _benchmark.benchmark,
    _plugins.plugins,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _top_level(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Facial expression recognition from motion."""
    if version:
        print(skfer.__version__)
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    """Run a command, showing the problems that the user can mend as one line each."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label must not crash an ASCII terminal.
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), handling(signal.SIGTERM, exit_on_signal):
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        try:
            if arguments is None and sys.argv[1:] and not {"--help", "--version"} & set(sys.argv):
                _load_libraries()
            app(arguments, prog_name="skfer")
        except (SkferError, OSError, ImportError, MemoryError) as error:
            say(f"Error: {_OUT_OF_MEMORY if isinstance(error, MemoryError) else error}")
            sys.exit(1)


def _load_libraries() -> None:
    """Collecting garbage among the libraries' lasting objects would take a fifth of a short run.

    This is for a process of skfer's own: a caller's objects must not be frozen.
    """
    gc.disable()
    try:
        importlib.import_module("skfer.flow")
    finally:
        gc.freeze()
        gc.enable()
    atexit.register(gc.freeze)
