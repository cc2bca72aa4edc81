"""The cache of compiled kernels."""

import errno
import functools
import os
import runpy
import subprocess
import sys
import types
from collections import namedtuple
from pathlib import Path

import numba
import pytest

from cutcard import compiling, kernel_cache
from cutcard.engine.cpu import vectors
from cutcard.engine.cpu.scalar import play_scalar

SOURCE = """
from typing import NamedTuple
import numpy as np
from cutcard.compiling import subroutine

LIMIT, UNUSED, TABLE = 21, 5, np.arange(3)

class Pair(NamedTuple):
    low: int
    high: int

@subroutine
def inner(x, step=1):
    'Says what it does.'
    return Pair(x, min(x + step, LIMIT)).high + TABLE[1] + other.ACE

def unrelated():
    return UNUSED

def outer(x):
    return inner(x)  # a comment
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("21", "22", True),
        ("21", "21.0", True),
        ("arange(3)", "arange(1, 4)", True),
        ("step=1", "step=2", True),
        ("x + step", "x - step", True),
        ("low: int\n    high", "high: int\n    low", True),
        ("import subroutine", "import rare_subroutine as subroutine", True),
        ("def unrelated", "other.ACE = 11\ndef unrelated", True),
        ("def unrelated", "other.TEN = 11\ndef unrelated", False),
        ("21, 5", "21, 6", False),
        ("return UNUSED", "return 0", False),
        ("Says what", "Tells what", False),
        ("# a comment", "", False),
        ("@subroutine", "\n\n@subroutine", False),
    ],
)
def test_only_an_edit_that_a_kernel_reaches_changes_its_hash(old, new, matters):
    def hashed(source):
        scope = {"__name__": "small", "other": types.ModuleType("other")}
        scope["other"].ACE = 1
        exec(source, scope)
        return kernel_cache.fingerprint(scope["outer"])

    assert old in SOURCE
    assert (hashed(SOURCE.replace(old, new)) != hashed(SOURCE)) == matters


def test_the_order_of_an_arguments_fields_is_part_of_its_hash():
    one, other = (namedtuple("Pair", fields)(1, 2) for fields in ("low high", "high low"))
    assert len({kernel_cache.fingerprint(numba.typeof(each)) for each in (one, other)}) == 2


def test_a_kernel_has_the_same_hash_in_every_process():
    program = (
        "from cutcard.engine.cpu.scalar import play_scalar as k;"
        "from cutcard.kernel_cache import fingerprint; print(fingerprint(k))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == kernel_cache.fingerprint(play_scalar)


@pytest.mark.parametrize(
    "name",
    [
        "_dynfunc.make_function",
        "extending._Intrinsic",
        "misc.appdirs.user_cache_dir",
        "core.caching.NullCache.load_overload",
        "core.caching.NullCache.save_overload",
        "core.ccallback.CFunc.compile",
        "core.codegen.JITCodeLibrary._get_module_for_linking",
        "core.codegen.JITCodeLibrary._optimize_functions",
        "core.codegen.JITCodeLibrary.finalize",
        "core.codegen.JITCPUCodegen.magic_tuple",
        "core.compiler.CompileResult._rebuild",
        "core.compiler.CompileResult._reduce",
        "core.compiler.Compiler.compile_extra",
        "core.compiler.Flags.no_compile",
        "core.cpu.CPUContext.insert_user_function",
        "core.serialize.dumps",
        "core.sigutils.normalize_signature",
        "dispatcher._cache",
        "dispatcher._compiler.pipeline_class",
        "intrinsic._defn",
        "intrinsic._prefer_literal",
        "library._codegen._data_layout",
        "library._final_module",
        "library._finalized",
        "library._linking_libraries",
        "library._shared_module",
    ],
)
def test_numba_still_has_the_private_name(name):
    dispatcher = numba.njit(lambda: 0)
    library = dispatcher.targetctx.codegen().create_library("empty")
    samples = {"dispatcher": dispatcher, "library": library, "intrinsic": vectors.load}
    first, *rest = name.split(".")
    owner = functools.reduce(getattr, rest[:-1], samples.get(first) or getattr(numba, first))
    assert hasattr(owner, rest[-1]), f"numba {numba.__version__} has moved {name}"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Defines a kernel afresh, as a new process would, and tells whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run(factor=2):
        (tmp_path / "small.py").write_text(f"def times(x):\n    return {factor} * x\n")
        kernel_cache._say_once.cache_clear()
        times = compiling.kernel(runpy.run_path(str(tmp_path / "small.py"))["times"])
        assert times(21) == 21 * factor
        return "cached" if times.stats.cache_hits else "compiled"

    return run


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:500] + bytes(1000) + content[1500:],
    ],
    ids=["empty", "truncated", "a lost block"],
)
def test_a_damaged_file_is_compiled_again_once(damage, start, tmp_path):
    assert (start(), start()) == ("compiled", "cached")
    for path in (tmp_path / "__pycache__").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert (start(), start()) == ("compiled", "cached")


def test_a_full_disk_costs_only_the_cache(start, tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert start() == "compiled"
    assert "the next run compiles too" in capsys.readouterr().err
    assert not list((tmp_path / "__pycache__").iterdir())
    assert (start(), start()) == ("compiled", "cached")


def test_the_files_of_earlier_sources_are_removed(start, tmp_path):
    start(factor=2)
    folder = tmp_path / "__pycache__"
    (folder / "gone.kernel_0123456789-93.py311.nbi").touch()
    outdated = set(folder.iterdir())
    (folder / "small.cpython-311.pyc").touch()
    assert start(factor=3) == "compiled"
    assert {path.suffix for path in folder.iterdir()} == {".pyc", ".nbc"}
    assert not outdated & set(folder.iterdir())


def test_a_read_only_cache_is_probed_once_and_still_read(start, tmp_path, monkeypatch):
    assert start() == "compiled"
    touch, refused = Path.touch, []

    def refusing(path, **options):
        if path.parent == tmp_path / "__pycache__":
            refused.append(path)
            raise PermissionError(errno.EACCES, "Access is denied")
        touch(path, **options)

    monkeypatch.setattr(Path, "touch", refusing)
    monkeypatch.setattr(kernel_cache, "user_cache_dir", lambda *_: tmp_path / "home")
    kernel_cache._is_writable.cache_clear()
    assert (start(), start(factor=3), start(factor=3)) == ("cached", "compiled", "cached")
    assert len(refused) == len(list((tmp_path / "home").rglob("*.nbc"))) == 1
