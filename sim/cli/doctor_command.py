"""These commands say what this installation can use, and compile it ahead."""

import itertools
import os
import platform
from dataclasses import replace
from importlib import metadata
from typing import Any

import click

from ..errors import CutcardError
from ..layout import Table, as_text
from ..version import VERSION
from . import options
from .output import print_json, say

_PACKAGES = "numba", "numpy", "distributed", "numba-cuda"
_VECTOR_UNITS = {"avx512bw": "AVX-512", "avx2": "AVX2", "sse4.1": "SSE4", "neon": "NEON"}


@click.command("doctor")
@options.as_json
def doctor_command(as_json: bool) -> None:
    """Show what this installation can use: cores, vector unit, cache and GPU.

    With a GPU, each of its kernels is compiled and checked against the CPU.
    """
    facts = _cpu_facts() | _gpu_facts()
    if as_json:
        print_json(facts)
    else:
        click.echo(as_text([Table(_rows(facts), text_columns=2)]))
    if failed := sum(check["problem"] is not None for check in facts["gpu_checks"]):
        raise CutcardError(f"{failed} of the GPU's kernels failed the check, and would be refused.")


def _cpu_facts() -> dict[str, Any]:
    from llvmlite import binding

    from ..engine.cpu.lockstep import play_lockstep
    from ..runs.executor import usable_cores

    try:
        features = binding.get_host_cpu_features()
    except RuntimeError:  # LLVM can't tell, on some systems
        features = {}
    units = (name for feature, name in _VECTOR_UNITS.items() if features.get(feature))
    versions = {"cutcard": VERSION, "python": platform.python_version()}
    return {
        "versions": versions | {package: _version(package) for package in _PACKAGES},
        "cores": usable_cores(),
        "processor": binding.get_host_cpu_name(),
        "vector_unit": next(units, None),
        "compiled_for": os.environ.get("NUMBA_CPU_NAME"),
        "cache": play_lockstep.stats.cache_path,  # type: ignore[attr-defined]
    }


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _gpu_facts() -> dict[str, Any]:
    from ..gpu.backend import open_gpu
    from ..gpu.packing import Variant
    from ..runs.planning import plan_for
    from ..spec.conditions import Conditions
    from ..strategy.loading import load_strategy

    try:
        gpu = open_gpu()
    except CutcardError as error:
        return {"gpu": None, "gpu_problem": str(error), "gpu_checks": []}
    say(f"Compiling and checking each kernel on the {gpu.name}.")
    checks = []
    games = itertools.product(["basic", "hi-lo-i18"], ["6D H17 DAS LS", "2D DAS RSA ENHC"])
    for (strategy, rules), remove_luck in itertools.product(games, [False, True]):
        plan = plan_for(Conditions.checked(rules), [load_strategy(strategy)], seed=1)
        plan, problem = replace(plan, remove_luck=remove_luck), None
        try:
            gpu.warm_up(plan)
        except CutcardError as error:
            problem = str(error)
        checks.append({"kernel": str(Variant.of(plan)), "problem": problem})
    return {"gpu": gpu.name, "gpu_problem": None, "gpu_checks": checks}


def _rows(facts: dict[str, Any]) -> list[tuple[str, str]]:
    versions = facts["versions"]
    unit = f"{facts['vector_unit'] or 'none that is known'} ({facts['processor']})"
    if facts["compiled_for"]:
        unit += f", but NUMBA_CPU_NAME has the kernels compiled for {facts['compiled_for']}"
    return [
        ("Versions", ", ".join(f"{name} {each}" for name, each in versions.items() if each)),
        ("Cores", str(facts["cores"])),
        ("Vector unit", unit),
        ("Compiled cache", facts["cache"] or "none, so every run compiles. Set NUMBA_CACHE_DIR."),
        ("Dask", "installed" if versions["distributed"] else "not installed: the extra is dask"),
        ("GPU", facts["gpu"] or f"none. {facts['gpu_problem']}"),
        *(
            (
                "GPU kernel",
                f"{check['kernel']}: {check['problem'] or 'the same tallies as the CPU'}",
            )
            for check in facts["gpu_checks"]
        ),
    ]


@click.command("warm-up")
def warm_up_command() -> None:
    """Compile everything now, so that no later run waits.

    Run it once before a class, or while building a container's image. It uses all cores.
    """
    from ..warming_up import warm_up

    warm_up()
    say("Everything is compiled for this processor.")
