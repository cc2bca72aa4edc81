"""This module builds and launches the CUDA kernels, and copies arrays to and from the GPU."""

import atexit
from functools import cache
from typing import Any

from numba import int64, uint32

from ..arrays import Array
from ..tally import GROUPS
from .blocks import clear_counters, file_counters, play_shoes
from .packing import CELLS, LUCK_CELLS, THREADS, Inputs, Outputs, Variant
from .toolkit import cuda

_MOST_ROWS = 8  # of blocks. With few, much of a large GPU is idle while the last of them finish.


@cache
def kernel_for(variant: Variant) -> Any:
    counting, has_hole_card, removes_luck = variant
    luck_cell_count = LUCK_CELLS if removes_luck else 1

    def kernel(
        setup: Array,
        entries: Array,
        places: Array,
        nets: Array,
        guess_places: Array,
        guesses: Array,
        effects: Array,
        first: int,
        stop: int,
        sums: Array,
        histogram: Array,
        shoe_luck: Array,
        unfinished: Array,
    ) -> None:
        constants = counting, has_hole_card, removes_luck
        inputs = setup, entries, places, nets, guess_places, guesses, effects
        outputs = sums, histogram, shoe_luck, unfinished
        cells = cuda.shared.array(CELLS, uint32)
        luck_cells = cuda.shared.array(luck_cell_count, int64)
        counters, thread = (cells, luck_cells), (int64(cuda.threadIdx.x), int64(cuda.blockDim.x))
        own_first = first + cuda.blockIdx.x
        grid = own_first, stop, int64(cuda.blockIdx.y), int64(cuda.gridDim.y)
        clear_counters(inputs, counters, thread)
        cuda.syncthreads()
        play_shoes(constants, inputs, counters, thread, grid, unfinished)
        cuda.syncthreads()
        file_counters(constants, inputs, counters, thread, own_first % GROUPS, outputs)

    return cuda.jit(kernel)


class CudaLauncher:
    def __init__(self) -> None:
        # At exit the main thread would free what is left, though it isn't the GPU's owner and the
        # GPU may have failed. That is left to the driver.
        atexit.register(cuda.current_context().defer_cleanup().__enter__)

    def upload(self, inputs: Inputs) -> Inputs:
        return Inputs(*map(cuda.to_device, inputs))

    def launch(
        self, variant: Variant, uploaded: Inputs, first: int, stop: int, zeros: Outputs
    ) -> Outputs:
        rows = min(max((stop - first) // (GROUPS * THREADS), 1), _MOST_ROWS)
        outputs = [cuda.to_device(array) for array in zeros]
        kernel_for(variant)[(GROUPS, rows), THREADS](*uploaded, first, stop, *outputs)
        return Outputs(*(array.copy_to_host() for array in outputs))
