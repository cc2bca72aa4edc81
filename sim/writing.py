"""Writing files whole or not at all, and without losing what was there."""

import itertools
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from .errors import ResultError, warn

if TYPE_CHECKING:
    from filelock import BaseFileLock

PathLike: TypeAlias = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"


def as_path(path: PathLike) -> Path:
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(text, str) or not text or "\0" in text:
        raise ResultError(f"A path must name a file or a folder, not {path!r:.80}.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path raises for an unknown user)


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
    partial = target.parent / f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}"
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
