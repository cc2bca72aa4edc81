"""This module reads users' files, however they were saved."""

import tomllib
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from .errors import CutcardError
from .footprint import note_input

MAX_TEXT_BYTES = 2_000_000
# Left to choose among all encodings, the library guesses wrongly on short files.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_MAX_TOML_CHARACTERS, _MAX_DOTS = 200_000, 200
_DOS_END_OF_FILE = "\x1a"


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise CutcardError(f"Can't read {path}: {cause}.") from None
    note_input(path)
    if len(data) > limit:
        raise CutcardError(f"{path} is too large. The limit is {limit / 1e6:g} MB.")
    return data


def read_text(path: Path) -> str:
    """Return the text of a file in a UTF or in Windows-1252 or 1251, with plain line ends."""
    # A chart is no prose, so the library's measure of a mess must neither rule out a reading nor
    # outrank valid UTF-8. Left to itself, it takes a grid of minus signs for Windows-1252.
    readings = from_bytes(read_bytes(path, MAX_TEXT_BYTES), cp_isolation=_ENCODINGS, threshold=inf)
    utf_8 = (one for one in readings if "utf_8" in one.could_be_from_charset)
    decoded = next((one for one in utf_8 if "\0" not in str(one).rstrip("\0")), readings.best())
    text = str(decoded)
    if decoded is None or "\0" in text.rstrip("\0"):
        raise CutcardError(f"{path} is not a text file, or is damaged. Save it again as UTF-8.")
    # Files that were joined keep a byte-order mark each.
    text = text.replace("\ufeff", "").rstrip("\0" + _DOS_END_OF_FILE)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    # tomllib takes time and memory in the square of a dotted key's length.
    dots = max(line.count(".") for line in text.split("\n"))
    if len(text) > _MAX_TOML_CHARACTERS or dots > _MAX_DOTS:
        raise CutcardError(
            f"{path} is too large. The limit is {_MAX_TOML_CHARACTERS:,} characters, and"
            f" {_MAX_DOTS} dots in a line."
        )
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:  # text pasted from a web page has no-break spaces
            return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
    except (ValueError, RecursionError) as error:
        advice = ' Use straight quotes (").' if "\u201c" in text else ""
        raise CutcardError(f"{path} is not valid TOML: {error!s:.200}.{advice}") from None
