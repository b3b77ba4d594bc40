"""Drawing users' text, in scripts that Matplotlib's own font lacks, such as Chinese."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font


def lettering(texts: Iterable[Any]) -> tuple[list[str], dict[str, Any]]:
    """Return the texts to draw, and the Matplotlib options that draw them as they are written.

    A character that no installed font has is spelled as its code, so that labels stay distinct.
    """
    written = [str(text) for text in texts]
    families = list(matplotlib.rcParams["font.family"])
    missing = set("".join(written)) - {"\n"}
    for family in families:
        with suppress(ValueError):
            missing -= _letters(_file_of(family), missing)
    while missing and (family := _best_family(frozenset(missing))):
        families.append(family)
        missing -= _letters(_file_of(family), missing)
    if any(letter.isprintable() for letter in missing):
        _warn_once()
    codes = {ord(letter): ascii(letter)[1:-1] for letter in missing}
    return [text.translate(codes) for text in written], {
        "fontfamily": families,
        "parse_math": False,
    }


def text_and_font_file(text: str) -> tuple[str, str]:
    """As `lettering`, for Pillow, which draws a text in one font."""
    (text,), options = lettering([text])
    files = [findfont(FontProperties(family=[family])) for family in options["fontfamily"]]
    return text, max(files, key=lambda file: len(_letters(file, text)))


def _file_of(family: str) -> str:
    return findfont(FontProperties(family=[family]), fallback_to_default=False)


def _letters(file: str, wanted: Iterable[str]) -> set[str]:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return set()
    return {letter for letter in wanted if font.get_char_index(ord(letter))}


@cache
def _best_family(letters: frozenset[str]) -> str | None:
    """The installed family that has most of these letters, if any has one."""
    counts = {name: len(_letters(file, letters)) for name, file in _installed().items()}
    for name in sorted(counts, key=lambda name: (-counts[name], "Sans" not in name, name)):
        with suppress(ValueError):
            if counts[name] and _letters(_file_of(name), letters):
                return name
    return None


@cache
def _installed() -> dict[str, str]:
    """A file of each family. Matplotlib's own list misses fonts installed after its first run."""
    known = {font.fname for font in fontManager.ttflist}
    for file in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError, ValueError):  # Damaged, or bitmaps only.
            fontManager.addfont(file)
    fonts = sorted(fontManager.ttflist, key=lambda font: font.weight == 400)
    # "Last Resort" fonts have a box for every character.
    return {
        font.name: font.fname
        for font in fonts
        if "lastresort" not in font.name.replace(" ", "").lower() and Path(font.fname).is_file()
    }


@cache
def _warn_once() -> None:
    warnings.warn(
        "No installed font has all the characters of the labels, so those are drawn as their "
        "codes. Install one that has them, such as Noto Sans CJK for Chinese and Japanese.",
        stacklevel=4,
    )
