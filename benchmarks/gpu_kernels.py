"""Compile every GPU kernel to PTX, and assemble it. This needs a CUDA extra, and no GPU."""

import itertools
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from cuda.pathfinder import find_nvidia_binary_utility
from numba.cuda.typing.typeof import typeof

from cutcard.gpu.launching import kernel_for
from cutcard.gpu.packing import Variant, inputs_for, outputs_for
from cutcard.gpu.toolkit import cuda
from cutcard.layout import Table, as_text
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.strategy.strategy import Strategy

CAPABILITIES = (7, 5), (9, 0)  # of a T4 and an H100
FIGURES = {
    "registers": r"Used (\d+) registers",
    "shared bytes": r"(\d+) bytes smem",
    "stack bytes": r"(\d+) bytes stack frame",
    "spilled bytes": r"(\d+) bytes spill stores",
}


def ptx_of(variant: Variant, capability: tuple[int, int]) -> str:
    plan = plan_for(Conditions.checked(), [Strategy()], seed=0)
    plan = replace(plan, remove_luck=variant.removes_luck)
    arguments = *inputs_for(plan), 0, 0, *outputs_for(plan, 0)
    types = tuple(map(typeof, arguments))
    # numba-cuda asks the current device what to compile a device function for.
    device = SimpleNamespace(compute_capability=capability)
    with mock.patch("numba.cuda.dispatcher.get_current_device", return_value=device):
        return cuda.compile_ptx(kernel_for(variant).py_func, types, cc=capability)[0]


def assembled(ptx: str, capability: tuple[int, int], ptxas: str) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [ptxas, "--verbose", "--gpu-name=sm_{}{}".format(*capability), "kernel.ptx"]
        said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return {name: max(map(int, re.findall(each, said.stderr))) for name, each in FIGURES.items()}


def main() -> None:
    ptxas, rows, spills = find_nvidia_binary_utility("ptxas"), [], False
    for capability, *flags in itertools.product(CAPABILITIES, *[(False, True)] * 3):
        ptx = ptx_of(variant := Variant(*flags), capability)
        figures = {"PTX lines": ptx.count(";\n")}
        if ptxas:
            figures |= assembled(ptx, capability, ptxas)
            spills |= figures["stack bytes"] + figures["spilled bytes"] > 0
        rows.append([str(variant), "{}.{}".format(*capability), *map(str, figures.values())])
    print(as_text([Table([["kernel", "capability", *figures], *rows])]))
    if not ptxas:
        print("No ptxas was found, so nothing was assembled.")
    if spills:
        sys.exit("A kernel no longer keeps its shoe in registers.")


if __name__ == "__main__":
    main()
