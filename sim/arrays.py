"""A record is a block of named fields that a kernel reaches through one pointer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = Any
Array = NDArray[Any]

_CACHE_LINE = 64


def aligned_zeros(length: int, dtype: Any) -> Array:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = length * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return np.frombuffer(raw, dtype, length, start)
