"""Atomic writes, and telling the files that skfer wrote from the user's."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from skfer.exceptions import SkferError

StrPath = str | os.PathLike[str]
# The kinds of file that are sealed. A command replaces only a result.
RESULT, EXPORT, DEMO_DATA = "result", "export", "demo data"
_TICK_NS = 100  # The finest time that Windows stores.
_SEAL_NS = 100_000_000


class WriteError(OSError):
    """A failed write, whose message names the file that the user asked for."""


@contextmanager
def naming_errors(path: StrPath) -> Iterator[None]:
    """Name `path` in the errors of writing it, which name a scratch file or none."""
    try:
        yield
    except (WriteError, SkferError, BrokenPipeError):
        raise
    except OSError as error:
        named = WriteError(
            f"{path} cannot be written ({error.strerror or error}). "
            "Check the disk's free space and the folder, or name another place."
        )
        named.errno = error.errno
        raise named from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path = Path(path)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    with naming_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        create_successor(scratch, path)
        try:
            yield scratch
            move_over(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def create_successor(scratch: Path, path: Path) -> None:
    """Create a file that did not exist, as private as the `path` that it is to replace."""
    scratch.touch(path.stat().st_mode & 0o666 | 0o600 if path.exists() else 0o666, exist_ok=False)


def move_over(scratch: Path, path: Path) -> None:
    """Rename `scratch` to `path`, which keeps its group and its mode."""
    with suppress(FileNotFoundError, PermissionError):  # A new file, or a disk without modes.
        if (group := path.stat().st_gid) != scratch.stat().st_gid:
            with suppress(OSError):  # Only its members can give a file to a group.
                shutil.chown(scratch, group=group)
        shutil.copymode(path, scratch)
    scratch.replace(path)


@contextmanager
def replacing_sealed(path: StrPath, kind: str = RESULT) -> Iterator[Path]:
    """As `replacing`, for a file that a later command may replace in its turn."""
    with replacing(path) as scratch:
        yield scratch
        seal(scratch, kind)


def write_text(path: StrPath, text: str, kind: str = RESULT) -> None:
    with replacing_sealed(path, kind) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def seal(path: StrPath, kind: str = RESULT) -> None:
    """Mark a file as skfer's, by a checksum in the last digits of its modification time.

    Content cannot tell: a CSV file has no room for a mark, and a result whose labels the user has
    corrected looks like any other. Any edit breaks this seal, and it needs no second file.
    """
    status = Path(path).stat()
    with suppress(OSError):  # Without the seal, the file is merely safe from being replaced.
        os.utime(path, ns=(status.st_atime_ns, _sealed_time(status, kind)))


def is_sealed(path: StrPath, kind: str = RESULT) -> bool:
    """Whether skfer wrote this file, and nothing has changed it since."""
    try:
        status = Path(path).stat()
    except OSError:
        return False
    return status.st_mtime_ns == _sealed_time(status, kind)


def _sealed_time(status: os.stat_result, kind: str) -> int:
    start = status.st_mtime_ns - status.st_mtime_ns % _SEAL_NS
    checksum = xxhash.xxh3_64_intdigest(f"{kind} {start} {status.st_size}".encode())
    return start + _TICK_NS * (1 + checksum % (_SEAL_NS // _TICK_NS - 1))
