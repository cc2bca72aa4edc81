"""A saved result is a zip file of one JSON manifest and some .npy arrays."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array
from ..errors import ResultError, warn
from ..files import PathLike, as_path, replacing
from ..version import KEY_VERSION
from .migrations import FORMAT_VERSION, upgraded

Stored = TypeVar("Stored")

FORMAT = "cutcard"
MAX_MANIFEST_BYTES, MAX_UNPACKED_BYTES = 20_000_000, 500_000_000
_ARRAY_HEADER_BYTES = 128
_MANIFEST = "manifest.json"
_OTHER_FORMATS = ".csv", ".tsv", ".xlsx", ".json", ".parquet"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError),
)


def format_header() -> dict[str, Any]:
    """Return the keys with which every manifest begins."""
    return {"format": FORMAT, "version": FORMAT_VERSION, "key_version": KEY_VERSION}


def check_archive_name(path: PathLike) -> None:
    """Refuse a name that promises a file which a spreadsheet or another program could read."""
    if (suffix := as_path(path).suffix.lower()) in _OTHER_FORMATS:
        raise ResultError(
            f"A result is saved in cutcard's own format, not as {suffix}. Name the file"
            f" {as_path(path).stem}.cutcard. For its figures alone, use the command's --json or the"
            " DataFrame's to_csv."
        )


def write_archive(path: PathLike, manifest: dict[str, Any], arrays: Mapping[str, Array]) -> None:
    """Save a manifest and its arrays, and replace any file at `path` only once they are whole."""
    check_archive_name(path)
    text = json.dumps(format_header() | manifest, indent=1)
    size = len(text) + sum(array.nbytes + _ARRAY_HEADER_BYTES for array in arrays.values())
    if size > MAX_UNPACKED_BYTES:  # it could never be opened
        raise ResultError(
            f"This result is too large to save: {size / 1e6:,.0f} MB, where the limit is"
            f" {MAX_UNPACKED_BYTES / 1e6:,.0f}. Play fewer strategies at a time, or drop every_cut."
        )
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST, text)
        for name, array in arrays.items():
            content = io.BytesIO()
            np.save(content, np.ascontiguousarray(array, array.dtype.newbyteorder("<")))
            archive.writestr(f"{name}.npy", content.getvalue())


class Archive:
    """An open archive has its manifest in hand, and reads each array when it is asked for."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        if sum(member.file_size for member in file.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
        if _MANIFEST not in file.namelist():
            raise ValueError("it is some other kind of zip file")
        with file.open(_MANIFEST) as member:
            self.manifest: dict[str, Any] = json.loads(member.read(MAX_MANIFEST_BYTES))

    def array(self, name: str, shape: tuple[int, ...], dtype: str = "<i8") -> Array:
        """Read an array that must have this shape and type.

        Its header is checked and never trusted, so a file can't ask for memory or run code.
        """
        with self._file.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            if np.lib.format.read_array_header_1_0(member) != (shape, False, np.dtype(dtype)):
                raise ValueError(f"{name} has the wrong shape or type")
            # Asking for a byte more reads to the end, where zipfile checks the CRC.
            content = member.read(math.prod(shape) * np.dtype(dtype).itemsize + 1)
        return np.frombuffer(content, dtype).reshape(shape).copy()


@contextmanager
def reading(path: PathLike) -> Iterator[Archive]:
    """Open an archive of any format as one of today's, and report any damage met in the block."""
    with reporting_damage(path):
        if not as_path(path).is_file():
            raise ResultError(f"{path} is not a file. Save one with Result.save.")
        with zipfile.ZipFile(as_path(path)) as file:
            archive = Archive(file)
            check_format(path, archive.manifest)
            archive.manifest = upgraded(archive.manifest)
            yield archive


def unless_damaged(
    path: PathLike, read: Callable[[Archive], Stored], played: str = "rounds"
) -> Stored | None:
    """Read a file of stored work, or warn that what it held will be played again."""
    try:
        with reading(path) as archive:
            return read(archive)
    except ResultError as error:
        warn(f"{error} Its {played} will be played again.")
        return None


def check_format(path: PathLike, manifest: dict[str, Any]) -> None:
    """Refuse a manifest that isn't cutcard's, or that a newer release wrote."""
    if manifest["format"] != FORMAT or not manifest["version"] >= 1:
        raise ValueError("it is in another format")
    if manifest["version"] > FORMAT_VERSION:
        raise ResultError(
            f"{path} was saved by a newer cutcard, in format version {manifest['version']}. This"
            f" one reads up to {FORMAT_VERSION}. Upgrade cutcard."
        )


@contextmanager
def reporting_damage(path: PathLike) -> Iterator[None]:
    """Whatever goes wrong while a file is being understood is put down to the file."""
    try:
        yield
    except ResultError:
        raise
    except PermissionError:
        raise ResultError(f"Can't read {path}: permission denied.") from None
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ResultError(f"{path} is damaged, or isn't a saved result: {cause}.") from None
