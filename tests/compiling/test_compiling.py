"""Compiling kernels: their cache, lazy subroutines, and compiling ahead."""

import contextlib
import errno
import functools
import json
import multiprocessing
import os
import subprocess
import sys
import time
import types
from collections import namedtuple
from pathlib import Path

import filelock
import numba
import psutil
import pytest

from cutcard.compiling import ahead, cache, kernels
from cutcard.engine.cpu import vectors
from cutcard.engine.cpu.scalar import play_scalar
from cutcard.runs import executor
from cutcard.spec.spec import Hardware

SOURCE = """
from typing import NamedTuple
import numpy as np
from cutcard.compiling.kernels import subroutine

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
        return cache.fingerprint(scope["outer"])

    assert old in SOURCE
    assert (hashed(SOURCE.replace(old, new)) != hashed(SOURCE)) == matters


def test_the_order_of_an_arguments_fields_is_part_of_its_hash():
    one, other = (namedtuple("Pair", fields)(1, 2) for fields in ("low high", "high low"))
    assert len({cache.fingerprint(numba.typeof(each)) for each in (one, other)}) == 2


def test_a_kernel_has_the_same_hash_in_every_process():
    program = (
        "from cutcard.engine.cpu.scalar import play_scalar as k;"
        "from cutcard.compiling.cache import fingerprint; print(fingerprint(k))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == cache.fingerprint(play_scalar)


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
        "core.compiler.Compiler.define_pipelines",
        "core.compiler.Flags.no_compile",
        "core.cpu.CPUContext.insert_user_function",
        "core.serialize.dumps",
        "core.sigutils.normalize_signature",
        "dispatcher._cache",
        "dispatcher._compiler.pipeline_class",
        "dispatcher.get_call_template",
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
def define(tmp_path, monkeypatch):
    """Makes a module afresh from its source, as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(ahead, "_state", ahead._State())

    def module_of(source):
        module, path = types.ModuleType("small"), tmp_path / "small.py"
        path.write_text(source)
        monkeypatch.setitem(sys.modules, "small", module)
        exec(compile(source, path, "exec"), vars(module))
        return module

    return module_of


@pytest.fixture
def start(define):
    """Defines and calls a kernel, and tells whether it came from the cache."""

    def run(factor=2):
        module = define(f"def times(x):\n    return {factor} * x\n")
        cache._say_once.cache_clear()
        times = kernels.kernel(module.times)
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
    assert {path.suffix for path in (tmp_path / "__pycache__").iterdir()} <= {".lock"}
    assert (start(), start()) == ("compiled", "cached")


def test_the_files_of_earlier_sources_are_removed(start, tmp_path):
    start(factor=2)
    folder = tmp_path / "__pycache__"
    (folder / "gone.kernel_0123456789-93.py311.nbi").touch()
    outdated = set(folder.glob("*.nb?"))
    (folder / "small.cpython-311.pyc").touch()
    assert start(factor=3) == "compiled"
    assert {path.suffix for path in folder.iterdir()} - {".lock"} == {".pyc", ".nbc"}
    assert not outdated & set(folder.glob("*.nb?"))


def test_a_read_only_cache_is_probed_once_and_still_read(start, tmp_path, monkeypatch):
    assert start() == "compiled"
    touch, refused = Path.touch, []

    def refusing(path, **options):
        if path.parent == tmp_path / "__pycache__":
            refused.append(path)
            raise PermissionError(errno.EACCES, "Access is denied")
        touch(path, **options)

    monkeypatch.setattr(Path, "touch", refusing)
    monkeypatch.setattr(cache, "user_cache_dir", lambda *_: tmp_path / "home")
    cache._is_writable.cache_clear()
    assert (start(), start(factor=3), start(factor=3)) == ("cached", "compiled", "cached")
    assert len(refused) == len(list((tmp_path / "home").rglob("*.nbc"))) == 1


LAZY = """
from cutcard.compiling.kernels import lazy_subroutine, lean_kernel

@lazy_subroutine
def inner(x: int) -> int:
    if x > 9:
        raise OverflowError("too large")
    return 2 * x

@lean_kernel
def outer(x):
    return inner(x) + 1 if x else 0
"""


def test_a_lazy_subroutine_is_compiled_when_reached_and_apart_from_its_caller(define):
    module = define(LAZY)
    assert module.outer(0) == 0
    assert not module.inner.dispatcher.overloads
    assert module.outer(3) == 7
    with pytest.raises(OverflowError, match="too large"):
        module.outer(10)
    edited = define(LAZY.replace("2 * x", "5 * x"))
    assert edited.outer(3) == 16
    assert edited.outer.stats.cache_hits


def test_a_subroutine_is_compiled_once_for_constants_and_signed_numbers():
    halved = kernels.subroutine(lambda number: number // 2)
    assert numba.njit(lambda n: halved(0) + halved(8) + halved(numba.int16(n)))(-6) == 1
    assert halved.signatures == [(numba.int64,)]


def test_a_failure_to_compile_a_lazy_subroutine_reaches_the_caller(define):
    with pytest.raises(numba.TypingError, match="nonsense"):
        define(LAZY.replace("2 * x", "x.nonsense")).outer(3)


def test_a_wait_says_once_what_it_is_for(define, capsys):
    assert define(LAZY).outer(3) == define(LAZY).outer(3)
    assert capsys.readouterr().err.count("Compiling the simulator") == 1


@pytest.fixture
def launched(monkeypatch):
    """The compilers that are started on a machine with four idle cores. They all fail."""
    commands = []

    def failing(command, **_):
        commands.append(command)
        return types.SimpleNamespace(poll=lambda: 1)

    monkeypatch.setattr(subprocess, "Popen", failing)
    monkeypatch.setattr(executor, "usable_cores", lambda: 4)
    monkeypatch.setattr(ahead, "_idle_cores", lambda: 4)
    return commands


def test_compilers_start_once_for_a_cold_cache_and_may_fail(start, launched):
    assert start() == "compiled"
    with executor.open_workers(Hardware(1)):
        assert start(factor=3) == "compiled"
    with executor.open_workers(Hardware()):
        assert start(factor=3) == "cached"
    assert not launched
    for factor in 4, 5:
        with executor.open_workers(Hardware(3)):
            assert start(factor) == "compiled"
        assert len(launched) == 2


@pytest.mark.parametrize(
    "patch",
    [(multiprocessing, "parent_process", object), (ahead, "_idle_cores", lambda: 1)],
    ids=["in a worker", "on a busy machine"],
)
def test_no_compiler_starts(patch, start, launched, monkeypatch):
    monkeypatch.setattr(*patch)
    with executor.open_workers(Hardware()):
        assert start() == "compiled"
    assert not launched


def test_a_kernel_that_another_process_holds_is_skipped_or_waited_for(start, tmp_path, monkeypatch):
    monkeypatch.setattr(ahead, "_PATIENCE_SECONDS", 0.01)
    start()
    with filelock.FileLock(tmp_path / "__pycache__" / "small.times.lock"):
        assert start(factor=3) == "compiled"  # once its patience has run out
        ahead.never_wait()
        with pytest.raises(ahead.BeingCompiled):
            start(factor=4)


def test_a_compiler_ends_when_its_parent_is_killed(tmp_path):
    program = (
        "import time; from cutcard.compiling import ahead as c; c._state.cores_ordered = 2;"
        "c._start_compilers(); print(c._state.compilers[0].pid, flush=True); time.sleep(60)"
    )
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", program], stdout=-1, env=empty) as parent:
        compiler = psutil.Process(int(parent.stdout.readline()))
        while compiler.status() != psutil.STATUS_ZOMBIE and not any(tmp_path.rglob("*.lock")):
            time.sleep(0.05)
        parent.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        while compiler.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    assert any(tmp_path.rglob("*.lock"))
    assert len(list(tmp_path.rglob("*.nbc"))) < 3  # of the dozens that it had to compile


WARM_UP = """
import json, pkgutil, importlib, cutcard
from cutcard import warming_up
from cutcard.compiling.cache import KernelCache
cutcard.warm_up()
for task in warming_up._largest_subroutines():
    task()
variants = {}
for found in pkgutil.walk_packages(cutcard.__path__, "cutcard."):
    if found.name.split(".")[1] in ("engine", "exact", "bankroll") and ".gpu" not in found.name:
        for name, value in vars(importlib.import_module(found.name)).items():
            value = getattr(value, "dispatcher", value)
            if isinstance(getattr(value, "_cache", None), KernelCache):
                variants[f"{value.__module__}.{value.__name__}"] = len(value.overloads)
print(json.dumps(variants))
"""


def test_warming_up_compiles_every_kernel_for_one_signature():
    variants = json.loads(subprocess.check_output([sys.executable, "-c", WARM_UP]))
    assert variants["cutcard.engine.cpu.round.play_round"] == 1
    assert not {name: count for name, count in variants.items() if count != 1}
