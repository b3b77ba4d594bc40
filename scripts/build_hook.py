"""Hatchling build hook: put MediaPipe's face networks, which are never committed, in the package.

They come from the folder that SKFER_MODELS names, or else out of Google's `mediapipe` wheel, which
the user's own installer fetches. That package cannot be a dependency: it needs NumPy 1 and a second
OpenCV.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "skfer/faces/networks"
LICENCE = Path(__file__).with_name("Apache-2.0.txt")
SHA256 = {
    "face_detection_short_range.tflite": (
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
    ),
    "face_detection_full_range_sparse.tflite": (
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
    ),
    "face_landmark.tflite": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
}
# One wheel for every machine, since none of its code is run.
WHEEL = ["mediapipe==0.10.21", "--no-deps", "--only-binary=:all:", "--python-version=3.12"]
PIP_DOWNLOAD = ["pip", "download", *WHEEL, "--platform=manylinux_2_28_x86_64"]
UV_INSTALL = ["pip", "install", *WHEEL, "--python-platform=x86_64-manylinux_2_28"]
WAY_OUT = f"""
skfer needs three face networks from Google's mediapipe wheel. Either name a package index that has
it, in PIP_INDEX_URL or UV_DEFAULT_INDEX, or run this on a machine that reaches one:

    {" ".join(PIP_DOWNLOAD)}

then unzip the wheel into a folder, set SKFER_MODELS to its absolute path, and install skfer again.
"""


class NetworksHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        scratch, folder = Path(self._scratch.name), Path(self.root, FOLDER)
        if not os.access(folder.parent, os.W_OK) and version != "editable":
            folder = scratch / "networks"
        files = _networks_in(Path(self.root, FOLDER))
        if len(files) < len(SHA256):
            files = _fetch(scratch / "download")
        folder.mkdir(exist_ok=True)
        for name, content in (files | {"LICENSE": LICENCE.read_bytes()}).items():
            _write(folder / name, content)
            if version != "editable":
                build_data["force_include"][str(folder / name)] = f"{FOLDER}/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _fetch(scratch: Path) -> dict[str, bytes]:
    if named := os.environ.get("SKFER_MODELS"):
        files, source = _networks_in(Path(named).expanduser()), f"SKFER_MODELS ({named})"
    else:
        _download(scratch)
        files, source = _networks_in(scratch), "The downloaded wheel"
    if lacking := [name for name in SHA256 if name not in files]:
        sys.exit(f"{source} has no {', '.join(lacking)} with the right SHA-256.\n{WAY_OUT}")
    return files


def _networks_in(folder: Path) -> dict[str, bytes]:
    """The networks at any depth in a folder, leaving out those whose content is wrong."""
    found = ((name, path.read_bytes()) for name in SHA256 for path in folder.rglob(name))
    return {name: data for name, data in found if hashlib.sha256(data).hexdigest() == SHA256[name]}


def _download(folder: Path) -> None:
    """Unpack the wheel in a folder. Only uv knows uv's indexes, and it sets UV when it builds."""
    commands = [[sys.executable, "-m", *PIP_DOWNLOAD, f"--dest={folder}"]]
    if uv := os.environ.get("UV"):
        commands.insert(0, [uv, *UV_INSTALL, f"--python={sys.executable}", f"--target={folder}"])
    if all(subprocess.run([*command, "--quiet"]).returncode for command in commands):
        sys.exit(f"{WHEEL[0]} could not be downloaded.\n{WAY_OUT}")
    for path in folder.glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(folder, [one for one in wheel.namelist() if Path(one).name in SHA256])


def _write(path: Path, content: bytes) -> None:
    """Replace the file in one step: an editable install may be reading it."""
    scratch = path.with_name(f".{os.getpid()}.part")
    scratch.write_bytes(content)
    scratch.replace(path)
