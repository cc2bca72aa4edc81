"""The GPU's own code for a thread and a block, compiled for the CPU, with a loop for the grid."""

import importlib
import sys
import types
from functools import cache

import numba
import numpy as np

from cutcard import gpu
from cutcard.gpu.backend import Resident, tallies_of
from cutcard.gpu.packing import CELLS, LUCK_CELLS, Outputs, obstacle
from cutcard.tally import GROUPS

THREADS, ROWS = 3, 2


def _jit(function):
    """Python can call a block's steps. They keep the interpreter's lock, so `add` is atomic."""
    inner = not function.__module__.endswith("blocks")
    return numba.njit(no_cpython_wrapper=inner, no_cfunc_wrapper=True, _nrt=False)(function)


def _add(array, index, amount):
    array[index] += amount
    return array[index] - amount


def _compiled_for_the_cpu():
    """A second import of the package, with another toolkit."""
    package = types.ModuleType("cutcard.twin")
    package.__path__ = gpu.__path__
    sys.modules[package.__name__] = package
    toolkit = types.SimpleNamespace(device_function=_jit, add=_jit(_add))
    sys.modules[f"{package.__name__}.toolkit"] = toolkit
    return importlib.import_module(f"{package.__name__}.blocks")


blocks = _compiled_for_the_cpu()


@numba.njit(nogil=True, _nrt=False)
def _grid(variant, inputs, counters, first, stop, outputs):
    for own_first in range(first, min(first + GROUPS, stop)):
        for row in range(min(ROWS, (stop - own_first - 1) // (GROUPS * THREADS) + 1)):
            for own in range(THREADS):
                blocks.clear_counters(inputs, counters, (own, THREADS))
            for own in range(THREADS):
                grid = own_first, stop, row, ROWS
                blocks.play_shoes(variant, inputs, counters, (own, THREADS), grid, outputs[3])
            for own in range(THREADS):
                group = own_first % GROUPS
                blocks.file_counters(variant, inputs, counters, (own, THREADS), group, outputs)


class TwinLauncher:
    def upload(self, inputs):
        return inputs

    def launch(self, variant, uploaded, first, stop, zeros):
        # Shared memory starts with whatever was there.
        counters = np.full(CELLS, 12345, np.uint32), np.full(LUCK_CELLS, 12345)
        _grid(tuple(variant), tuple(uploaded), counters, first, stop, tuple(zeros))
        return Outputs(*zeros)


class Twin:
    """A back end that doesn't check itself against the others."""

    def supports(self, plan):
        return obstacle(plan) is None

    def play(self, plan, first, stop):
        resident = cache(lambda own: Resident(TwinLauncher(), own))
        return tallies_of(plan, first, stop, lambda own, *span: resident(own).launch(*span))
