"""Frames, from image files or arrays, as uint8."""

import io
import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pi_heif
from natsort import natsorted, ns
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from skfer._files import StrPath
from skfer.exceptions import InputError, MissingFileError

MAX_PIXELS = 80_000_000
IMAGE_SUFFIXES = frozenset(
    ".avif .bmp .heic .heif .hif .jfif .jp2 .jpe .jpeg .jpg .pbm .pgm .png .pnm .ppm .tif .tiff "  # noqa: SIM905
    ".webp".split()
)
_SMALL_FILE = 1024**2
_DECIMAL = re.compile(r"(\D*)(\d+)\.(\d+)\D*")
_DECODING_ERRORS = (
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    ValueError,
    Image.DecompressionBombError,
    Image.DecompressionBombWarning,
)

pi_heif.register_heif_opener()


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def existing(path: StrPath) -> Path:
    path = Path(path)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise MissingFileError(f"{path} does not exist. Check the path.")
    return path


def list_files(folder: Path, suffixes: Container[str]) -> list[Path]:
    """A folder's files of some kinds in numeric order, without hidden ones."""
    files = (file for file in folder.iterdir() if file.suffix.lower() in suffixes)
    visible = sorted(file for file in files if not file.name.startswith("."))
    if times := _times([file.stem for file in visible]):
        return [file for _, file in sorted(zip(times, visible, strict=True))]
    return natsorted(visible, key=lambda file: file.stem, alg=ns.IGNORECASE)


def _times(names: list[str]) -> list[float]:
    """The times that the names give, such as 0.25 and 0.5, unless their dots may part counts."""
    parts = [match.groups() for name in names if (match := _DECIMAL.fullmatch(name))]
    if not parts or len(parts) < len(names):
        return []
    prefixes, wholes, fractions = map(set, zip(*parts, strict=True))
    if len(prefixes) > 1 or any(len(digits) > 1 and digits[-1] == "0" for digits in fractions):
        return []
    if len(wholes) == 1 and (int(parts[0][1]) or parts[0][0][-1:].isalpha()):  # S1.3 and S1.12.
        return []
    return [float(f"{whole}.{fraction}") for _, whole, fraction in parts]


def check_pixel_count(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(
            f"A frame of {width}×{height} is over the limit of {MAX_PIXELS:,} pixels. Shrink it."
        )


class FrameReader:
    """Reads the frames of one clip.

    Floats may be in 0-1 or 0-255, and 16-bit containers often hold 10 or 12 bits. The first such
    frame settles the scale for the rest, so that brightness cannot jump within a clip.
    """

    def __init__(self, color: bool = False) -> None:
        self._color = color
        self._white: dict[bool, float] = {}

    def __call__(self, frame: Any) -> np.ndarray:
        pixels = _decode(frame, self._color) if is_path(frame) else as_pixels(frame)
        if pixels.dtype != np.uint8:
            pixels = self._to_uint8(pixels[..., :3] if pixels.ndim == 3 else pixels)  # No alpha.
        if pixels.ndim == 2:
            return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if self._color else pixels
        return pixels[..., :3] if self._color else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)

    def _to_uint8(self, pixels: np.ndarray) -> np.ndarray:
        is_float = pixels.dtype.kind == "f"
        low, high = float(pixels.min()), float(pixels.max())
        if not np.isfinite([low, high]).all():
            raise InputError("A frame holds NaN or infinity. Replace those pixels.")
        # Resampling overshoots a little, so floats get some slack at both ends.
        whites = (1, 255) if is_float else (255, 1023, 4095, 16383, 65535)
        slack = 0.25 if is_float else 0
        fitting = [white for white in whites if high <= white * (1 + slack)]
        if not fitting or low < -slack * min(fitting[0], abs(high)):
            raise InputError(
                f"A frame's values run from {low:g} to {high:g}. "
                "Give uint8, uint16, or floats in 0-1 or 0-255."
            )
        white = self._white.setdefault(is_float, fitting[0])
        if high > 2 * white:
            raise InputError(
                f"One frame's values are within 0-{white:g} and another's reach {high:g}. "
                "Put the frames of a clip on one scale."
            )
        scaled = pixels.astype(np.float32) * np.float32(255 / white)
        return np.rint(scaled.clip(0, 255)).astype(np.uint8)


def read_frame(frame: Any, *, color: bool = False) -> np.ndarray:
    """Read an image path or array as uint8: grey `(H, W)`, or RGB `(H, W, 3)` with `color`.

    Examples
    --------
    >>> read_frame(np.array([[0.0, 0.2, 1.0]]))
    array([[  0,  51, 255]], dtype=uint8)
    """
    return FrameReader(color)(frame)


def _decode(path: StrPath, color: bool) -> np.ndarray:
    try:
        # A small file is read in one go: at each system call, threads take turns with the GIL.
        with io.FileIO(path) as file:
            content = file.read(_SMALL_FILE)
        is_whole = len(content) < _SMALL_FILE
        with Image.open(io.BytesIO(content) if is_whole else path) as image:
            check_pixel_count(image.height, image.width)
            pixels = None
            if _is_deep_color(image) or image.format == "JPEG":
                content = content if is_whole else Path(path).read_bytes()
                pixels = _decode_with_opencv(content, image, color)
            return _upright_pixels(image) if pixels is None else pixels
    except _DECODING_ERRORS as error:
        existing(path)
        cause = "its format is unknown" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(
            f"{path} cannot be read as an image ({cause}). Replace the file or leave it out."
        ) from error


def _decode_with_opencv(content: bytes, image: Image.Image, color: bool) -> np.ndarray | None:
    """Upright pixels, or None to leave it to Pillow. OpenCV lets other threads run meanwhile."""
    # It would pad a JPEG that was cut short, where Pillow raises.
    if image.format == "JPEG" and (image.mode != "RGB" or not content.endswith(b"\xff\xd9")):
        return None
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if pixels is None:
        return None
    keeps_color = color or pixels.dtype != np.uint8  # The depth is judged from all channels.
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if keeps_color else cv2.COLOR_BGR2GRAY)


def _is_deep_color(image: Any) -> bool:
    """Pillow keeps only the high byte of 16-bit colour, in which 10 or 12 bits are near black."""
    if not image.mode.startswith("RGB"):
        return False
    if image.format == "PPM":  # A lower maximum states the true depth, and Pillow scales by it.
        return image.tile[0][3][-1] == 65535
    if image.format == "TIFF":
        return 16 in image.tag_v2.get(ExifTags.Base.BitsPerSample, ())
    if image.format == "PNG":
        return any(";16" in tile[3] for tile in image.tile)
    return image.format == "JPEG2000"  # Pillow does not tell its depth.


def _upright_pixels(image: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("L", "RGB", "F") or image.mode.startswith("I"):
        return np.asarray(image)
    return np.asarray(image.convert("RGBA"))


def as_pixels(frame: Any) -> np.ndarray:
    if isinstance(frame, Image.Image):
        return _upright_pixels(frame.copy())
    try:
        pixels = np.asarray(frame)
    except ValueError as error:
        raise InputError("A frame has rows of unequal length. Give a regular array.") from error
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not is_image or pixels.size == 0 or pixels.dtype.kind not in "uif":
        got = f"{pixels.dtype} of shape {pixels.shape}" if pixels.ndim else repr(frame)
        raise InputError(
            "A frame must be an image path, or a numeric array of shape (H, W), (H, W, 3) or "
            f"(H, W, 4); got {got}."
        )
    check_pixel_count(*pixels.shape[:2])
    return np.ascontiguousarray(pixels)
