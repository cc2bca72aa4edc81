"""How many cores this process may keep busy, and how much memory it may fill."""

from contextlib import suppress
from pathlib import Path

import loky
import psutil

# A container's own limit, in versions 2 and 1 of cgroups. psutil gives only its host's memory.
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def usable_cores() -> int:
    """Count the cores that this process may run on, within any container's quota."""
    return int(loky.cpu_count())


def usable_memory() -> int:
    """Return the bytes of memory that there are, within any container's limit."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    return min(limits)
