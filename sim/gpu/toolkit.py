"""All that is CUDA's own in a thread's code is here. The tests swap it, to compile for the CPU.

numba widens every integer operation to 64 bits, which a GPU does at half speed or worse. So a
device function wraps each result in `uint32` or `int32`, which lets LLVM narrow it again.
"""

from typing import Any

import numpy as np

from ..arrays import Array

# numba-cuda 0.30.4 needs this name, and numpy 2.5 has dropped it.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402

__all__ = ["add", "cuda", "device_function"]

device_function = cuda.jit(device=True, forceinline=True)


@device_function
def add(array: Array, index: Any, amount: int) -> Any:
    """Add to a cell in one step, whatever other threads do, and return what was there."""
    return cuda.atomic.add(array, index, amount)
