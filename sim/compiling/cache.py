"""This module keeps compiled kernels on disk.

numba's own cache notices edits to a kernel's own file only, trusts damaged files, and hangs on
Windows where its folder is read-only. Here each file has a checksum, and is named by all that was
compiled into it: `module.kernel-machine-code-arguments.nbc`, where the last three are hashes.
"""

import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.misc.appdirs import user_cache_dir

from ..errors import ResultError
from ..files import replacing

_CHECKSUM_BYTES = 32
_PLAIN = {type(None), bool, int, float, str, bytes}
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "llvmlite"}  # known by their versions


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """This loads and saves the machine code of one kernel, when numba asks."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._source = Path(function.__code__.co_filename)

    @property
    def cache_path(self) -> str | None:
        folder = cache_folder(self._function)
        return str(folder) if folder else None

    def holds(self, signature: Any, context: Any) -> bool:
        return self._read(signature, context) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (pickled := self._read(signature, context)) is None:
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(pickled))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        folder = cache_folder(self._function)
        if folder is None or compiled.library.has_dynamic_globals:  # addresses in this process
            return
        path = folder / self._file_name(signature, compiled.target_context)
        pickled = serialize.dumps(compiled._reduce())
        try:
            self._remove_outdated(path)
            with replacing(path) as file:
                file.write(hashlib.sha256(pickled).digest() + pickled)
        except (OSError, ResultError):
            _say_once(
                f"Can't keep the compiled code in {folder}, so the next run compiles too."
                " Is the disk full?"
            )

    def _read(self, signature: Any, context: Any) -> bytes | None:
        for folder in _folders(self._source.parent):
            with suppress(OSError):
                content = (folder / self._file_name(signature, context)).read_bytes()
                checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == hashlib.sha256(pickled).digest():
                    return pickled
        return None

    @cached_property
    def _code_hash(self) -> str:
        # This waits for the first call, by when all of the kernel's globals have been defined.
        return fingerprint((self._function, self._options))

    def _file_name(self, signature: Any, context: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        settings = bool(numba.config.BOUNDSCHECK), int(numba.config.OPT)
        machine = fingerprint((versions, settings, context.codegen().magic_tuple()))
        arguments = fingerprint(tuple(getattr(signature, "args", signature)))
        name = f"{self._source.stem}.{self._function.__name__}"
        return f"{name}-{machine}-{self._code_hash}-{arguments}.nbc"

    def _remove_outdated(self, new: Path) -> None:
        """Remove this kernel's earlier code, and the files of modules that no longer exist."""
        kernel, machine, code, _ = new.name.split("-")
        for path in new.parent.glob("*.nb[ci]"):
            parts, module = path.name.split("-"), path.name.partition(".")[0]
            replaced = len(parts) != 4 or (parts[:2] == [kernel, machine] and parts[2] != code)
            if replaced or not self._source.with_name(f"{module}.py").exists():
                with suppress(OSError):
                    path.unlink()


def cache_folder(function: Callable[..., Any]) -> Path | None:
    """Return where kernels from this function's file are saved, or None if nowhere is writable."""
    folder = _folders(Path(function.__code__.co_filename).parent)[-1]
    return folder if _is_writable(folder) else None


def _folders(package: Path) -> list[Path]:
    """List the places where numba would keep a package's kernels, up to the first writable one.

    Those before it are still read, since an administrator may have filled them.
    """
    own = f"{package.name}_{fingerprint(str(package))}"
    chosen = [Path(numba.config.CACHE_DIR, own)] if numba.config.CACHE_DIR else []
    folders = [*chosen, package / "__pycache__", Path(user_cache_dir("numba", False), own)]
    writable = (place for place, folder in enumerate(folders) if _is_writable(folder))
    return folders[: next(writable, len(folders)) + 1]


@cache
def _is_writable(folder: Path) -> bool:
    # On Windows, `tempfile` takes a refusal for a clash of names, and tries two billion more.
    probe = folder / f"{uuid.uuid4().hex}.probe"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def fingerprint(value: Any) -> str:
    """Hash a value, with all the functions, types and constants that it reaches.

    Comments, docstrings, line numbers and the rest of a function's file make no difference.
    """
    return hashlib.sha256("\n".join(_describe(value, {})).encode()).hexdigest()[:12]


def _describe(value: Any, seen: dict[Any, int]) -> Iterator[str]:
    """Yield lines that are the same in every process, and differ if compiled code could."""
    parts: Any = ()
    if type(value) in _PLAIN:
        yield repr(value)
        return
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        parts = value.py_func, repr(value.targetoptions), value._compiler.pipeline_class
    elif isinstance(value, numba.extending._Intrinsic):
        parts = value._defn, value._prefer_literal
    elif isinstance(value, FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__} {seen.get(value, '')}"
        if value not in seen and not _is_from_library(value.__module__):
            seen[value] = len(seen)
            parts = _class_parts(value) if isinstance(value, type) else _function_parts(value)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames} {value.co_argcount}"
        parts = value.co_exceptiontable, value.co_consts
    elif isinstance(value, numba.types.BaseNamedTuple):
        parts = value.instance_class, value.types
    elif isinstance(value, np.ndarray):
        parts = value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, Enum):
        parts = type(value), value.value
    elif isinstance(value, tuple | list):
        parts = value if type(value) is tuple else (type(value), *value)
    elif isinstance(value, dict):
        parts = tuple(value.items())
    elif isinstance(value, set | frozenset):
        parts = sorted(map(fingerprint, value))
    elif isinstance(value, ModuleType):
        yield value.__name__
    else:
        yield repr(value)
    yield str(len(parts))
    for part in parts:
        yield from _describe(part, seen)


def _is_from_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    code = function.__code__
    if function.__doc__ and code.co_consts[0] == function.__doc__:
        code = code.replace(co_consts=("", *code.co_consts[1:]))
    names = dict.fromkeys(_names_in(code))
    closed_over = [cell.cell_contents for cell in function.__closure__ or ()]
    return code, function.__defaults__, closed_over, _look_up(names, function.__globals__, set())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _look_up(names: dict[str, None], scope: dict[str, Any], opened: set[Any]) -> list[Any]:
    """List the values that have these names in a scope, or in a module that is among them."""
    found = [(name, scope[name]) for name in names if name in scope]
    for _, value in found.copy():
        ours = isinstance(value, ModuleType) and not _is_from_library(value.__name__)
        if ours and value not in opened:
            found += _look_up(names, vars(value), opened | {value})
    return found


def _class_parts(kind: type) -> tuple[Any, ...]:
    if issubclass(kind, numba.types.Type):
        # Its operators are registered with numba, where no name leads to them.
        return (Path(sys.modules[kind.__module__].__file__ or "").read_bytes(),)
    if issubclass(kind, Enum):
        return tuple((member.name, member.value) for member in kind)
    if issubclass(kind, tuple):
        return getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", {})
    return tuple(each for each in vars(kind).values() if isinstance(each, FunctionType))


@cache
def _say_once(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)
