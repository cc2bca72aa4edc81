"""This module reads users' files, and writes files whole and never over an input.

Outputs are noted before any work, and inputs as they are read. Whichever comes second is refused.
"""

import csv
import io
import itertools
import math
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from .errors import CutcardError, ResultError, warn

if TYPE_CHECKING:
    from filelock import BaseFileLock

PathLike: TypeAlias = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"


def as_path(path: PathLike) -> Path:
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(text, str) or not text or "\0" in text:
        raise ResultError(f"A path must name a file or a folder, not {path!r:.80}.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path raises for an unknown user)


def folder_with(inner: str, out: PathLike) -> Path:
    """Make a folder with another inside it, unless they are there already, and return the outer."""
    try:
        (as_path(out) / inner).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ResultError(f"Can't make the folder {out}: {error.strerror or error}.") from None
    return as_path(out)


def check_writable(path: PathLike) -> None:
    """Refuse a path that can't be written, before a long run and not after it.

    This also clears its folder of the partial files that killed processes have left.
    """
    with _beside(path) as (partial, target):
        _remove_abandoned(target.parent)
        partial.write_bytes(b"\0")
        try:
            with suppress(FileNotFoundError):
                target.open("r+b").close()
        except PermissionError:  # Windows says so while Excel has the file open
            raise ResultError(
                f"Can't write {path}: another program has it open. Close it there first."
            ) from None


@contextmanager
def replacing(path: PathLike, instead: Callable[[], PathLike] | None = None) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path`, and its permissions, once it is on the disk.

    Only then is `instead` asked, if it is given, for the path in the same folder to go to.
    """
    with _beside(path) as (partial, target):
        with _created_like(target, partial) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if instead:
            target = as_path(instead()).resolve()
        try:
            partial.replace(target)
        except PermissionError:
            if not target.exists():
                raise
            spare = partial.replace(_reserved(target, f"{target.stem}.new", target.suffix))
            raise ResultError(
                f"Can't replace {path}, which another program may have open. What was to go there"
                f" is in {spare}."
            ) from None


def fragment_path(path: PathLike) -> PathLike:
    """Return where interrupted work goes: to `path`, or beside it if that holds earlier work."""
    earlier = as_path(path)
    if not earlier.exists() or not earlier.stat().st_size:
        return path
    beside = earlier.resolve() if earlier.is_symlink() else earlier
    spare = _reserved(beside, f"{earlier.stem}.interrupted", earlier.suffix)
    warn(f"{path} is left as it was. The interrupted work goes to {spare}.")
    return spare


def keep_copy(path: PathLike) -> Path:
    """Copy a file to the first free name of FILE.bak, FILE.2.bak and so on."""
    original = as_path(path)
    copy = _reserved(original, original.name, ".bak")
    with replacing(copy) as file:
        file.write(original.read_bytes())
    return copy


def _reserved(original: Path, stem: str, suffix: str) -> Path:
    """Make an empty file beside `original` and as private, numbered if the plain name is taken."""
    numbers = itertools.chain([""], (f".{number}" for number in itertools.count(2)))
    while True:
        spare = original.with_name(f"{stem}{next(numbers)}{suffix}")
        with suppress(FileExistsError), _created_like(original, spare):
            return spare


def _created_like(model: Path, path: Path) -> BinaryIO:
    """Open a new file that has the permissions and the owner of `model`, if there is one."""
    if not model.exists():
        return path.open("xb")
    # Until it has them, nobody else may open it.
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    with suppress(OSError):  # some file systems have no permissions, and only root may give away
        shutil.copystat(model, path)
        os.utime(path)
        if hasattr(os, "chown"):
            os.chown(path, -1, model.stat().st_gid)
            os.chown(path, model.stat().st_uid, -1)
    return file


@contextmanager
def _beside(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """Yield the name of a partial file, which is removed afterwards, and the file it is for."""
    target = Path(os.path.realpath(as_path(path)))
    partial = target.parent / f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}"
    try:
        if target.exists() and not target.is_file():
            raise ResultError(f"Can't write {path}: it is a folder or a device. Name a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ResultError(f"Can't write {path}: the file is read-only.")
        target.parent.stat()  # or taking the lock would make the folder
        with ExitStack() as cleaning:
            cleaning.callback(_remove, partial)
            with suppress(OSError, NotImplementedError):  # some file systems have no locks
                cleaning.enter_context(_lock_of(partial))
            yield partial, target
    except FileNotFoundError:
        raise ResultError(f"Can't write {path}: its folder doesn't exist.") from None
    except OSError as error:
        raise ResultError(f"Can't write {path}: {error.strerror or error}.") from None


def _lock_of(partial: Path) -> "BaseFileLock":
    """Return the lock that marks a partial file as in use. The system drops it if we are killed."""
    from filelock import FileLock

    return FileLock(partial.with_suffix(".lock"), timeout=0)


def _remove(partial: Path) -> None:
    for path in partial, partial.with_suffix(".lock"):
        with suppress(OSError):
            path.unlink()


def _remove_abandoned(folder: Path) -> None:
    for partial in folder.glob(f".{'[0-9a-f]' * 12}{PARTIAL_SUFFIX}"):
        with suppress(OSError, NotImplementedError):  # the Timeout of a held lock is an OSError
            with _lock_of(partial):
                partial.unlink(missing_ok=True)
            _remove(partial)


@dataclass
class _Footprint:
    inputs: set[str] = field(default_factory=set)
    outputs: dict[str, PathLike] = field(default_factory=dict)  # by role, such as "--out"


_current: ContextVar[_Footprint | None] = ContextVar("footprint", default=None)


@contextmanager
def one_command() -> Iterator[None]:
    """Note the files that are read and written within the block. Outside one, nothing is noted."""
    token = _current.set(_Footprint())
    try:
        yield
    finally:
        _current.reset(token)


def note_input(path: PathLike) -> None:
    if footprint := _current.get():
        for role, output in footprint.outputs.items():
            if same_file(path, output):
                raise over_an_input(output, role)
        footprint.inputs.add(os.fspath(path))


def note_output(path: PathLike, role: str) -> None:
    if footprint := _current.get():
        if any(same_file(path, read) for read in footprint.inputs):
            raise over_an_input(path, role)
        for other_role, output in footprint.outputs.items():
            if same_file(path, output):
                raise ResultError(f"{other_role} and {role} name the same file. Give each its own.")
        footprint.outputs[role] = path


def same_file(first: PathLike, second: PathLike) -> bool:
    """Tell whether two paths lead to one file, however they are spelt, even if it is yet to be."""
    with suppress(OSError):
        return as_path(first).samefile(as_path(second))
    one, other = (os.path.realpath(as_path(path)) for path in (first, second))
    ignores_case = sys.platform in ("darwin", "win32")
    return one.casefold() == other.casefold() if ignores_case else one == other


def over_an_input(output: PathLike, role: str) -> ResultError:
    return ResultError(
        f"{role} would write over {output}, which this command reads. Write somewhere else."
    )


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
    from charset_normalizer import from_bytes  # only now, so that --help is quick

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
    import tomllib  # only now, so that --help is quick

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


_FORMULA = r"\s*[=+\-@'].*|[\t\r\n].*"
_NUMBER = r"(?=.*\d)(?:[\d\s.,/%$€£¥e+\-()]+|[\d\s.:]+|[\d\s./\-]+[t\s][\d\s.:+\-z]+)"
_CONSTANT = r"\s*(?:true|false|#n/a|#(?:div/0|value|ref|num|null)!|#name\?)\s*"
_NOT_TEXT = re.compile(f"{_FORMULA}|{_NUMBER}|{_CONSTANT}", re.I | re.S)

# In English, German, French, Spanish, Italian, Portuguese and Dutch, without their accents.
_MONTHS = """
    january januar janvier enero gennaio janeiro januari
    february februar fevrier febrero febbraio fevereiro februari
    march marz mrz mars marzo marco maart mrt
    april avril abril aprile
    may mai mayo maggio maio mei
    june juni juin junio giugno junho
    july juli juillet julio luglio julho
    august aout agosto augustus
    september septembre septiembre settembre setembro
    october oktober octobre octubre ottobre outubro
    november novembre noviembre novembro
    december dezember decembre diciembre dicembre dezembro
"""
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATE_NAMES = {
    name[:length] for name in f"{_MONTHS} {_DAYS}".split() for length in range(3, len(name) + 1)
}
_DATE_WORDS = {*_DATE_NAMES, "am", "pm", "a", "p", "st", "nd", "rd", "th"}


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([map(_cell, row) for row in rows])
    # Excel reads UTF-8 only after a byte-order mark, which other programs are better without.
    content = text.getvalue()
    return content.encode("ascii" if content.isascii() else "utf-8-sig", "replace")


def _cell(value: object) -> object:
    if isinstance(value, str) and (_NOT_TEXT.fullmatch(value) or _is_date_or_time(value)):
        return f"'{value}"
    return None if isinstance(value, float) and math.isnan(value) else value


def _is_date_or_time(text: str) -> bool:
    """Return whether text such as Mar-1 or 3 PM has a digit, and no word but the calendar's."""
    letters = unicodedata.normalize("NFKD", text.lower())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = set(re.findall(r"[^\W\d]+", bare))
    return bool(words and words <= _DATE_WORDS and re.search(r"\d", bare))
