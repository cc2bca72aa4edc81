"""This module finds whether a GPU can be used, and if not, what is missing.

The driver is asked directly, so that nobody installs the extra only to learn that they have no GPU.
"""

import ctypes
import os
import sys
from importlib import metadata
from typing import Any, NamedTuple

from ..errors import CutcardError

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_NO_DEVICE, _STUB_LIBRARY = 100, 34  # among the driver's results
_LEAST_CAPABILITY = {12: (5, 0), 13: (7, 5)}  # by the version of CUDA that has an extra
_CAPABILITY_ATTRIBUTES = 75, 76  # the driver's numbers for its major and minor parts
_NEWEST_PYTHON = 3, 14  # for which numba-cuda has a wheel


class FoundGpu(NamedTuple):
    name: str
    cuda: int  # the newest major version that its driver runs
    capability: tuple[int, ...]


def find_gpu() -> FoundGpu:
    """Return the first GPU that CUDA_VISIBLE_DEVICES leaves, or say what is missing."""
    installed = _installed_cuda()
    try:
        found = _ask_driver()
    except CutcardError as error:
        also = "" if installed else " The extra cuda12 or cuda13 is not installed either."
        raise CutcardError(f"{error}{also}") from None
    able = [cuda for cuda, least in _LEAST_CAPABILITY.items() if found.capability >= least]
    has = f"The {found.name} has compute capability {'.'.join(map(str, found.capability))}"
    if not able:
        raise CutcardError(f"{has}, which is too old for CUDA {min(_LEAST_CAPABILITY)}.")
    if found.cuda < min(able):
        raise CutcardError(
            f"The driver of the {found.name} is for CUDA {found.cuda}, which is too old. Update it."
        )
    install = f'In the project\'s folder: pip install ".[cuda{min(found.cuda, max(able))}]"'
    if not installed and sys.version_info[:2] > _NEWEST_PYTHON:
        newest = ".".join(map(str, _NEWEST_PYTHON))
        raise CutcardError(f"The {found.name} needs Python {newest} or earlier, for its extra.")
    if not installed:
        raise CutcardError(f"The {found.name} needs an extra that is not installed. {install}")
    if installed in _LEAST_CAPABILITY and installed not in able:
        raise CutcardError(f"{has}, which CUDA {installed} dropped. Change the extra. {install}")
    if installed > found.cuda:
        raise CutcardError(
            f"The extra for CUDA {installed} is installed, and the driver of the {found.name} is"
            f" for CUDA {found.cuda}. Update the driver, or change the extra. {install}"
        )
    return found


def _installed_cuda() -> int | None:
    """Return the major version of CUDA that numba-cuda's packages are for."""
    try:
        metadata.version("numba-cuda")
        return int(metadata.version("cuda-bindings").partition(".")[0])
    except metadata.PackageNotFoundError:
        return None


def _ask_driver() -> FoundGpu:
    driver, version, device = _load_driver(), ctypes.c_int(), ctypes.c_int()
    status = _STUB_LIBRARY if driver is None else driver.cuInit(0)
    if status == _STUB_LIBRARY:
        raise CutcardError("No NVIDIA driver was found, and only NVIDIA's GPUs can be used.")
    if status == _NO_DEVICE:
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES")
        hint = "" if hidden is None else f" CUDA_VISIBLE_DEVICES is {hidden!r:.80}."
        raise CutcardError(f"NVIDIA's driver is installed, and finds no GPU.{hint}")
    name = ctypes.create_string_buffer(256)
    status = (
        status
        or driver.cuDriverGetVersion(ctypes.pointer(version))
        or driver.cuDeviceGet(ctypes.pointer(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    capability = [ctypes.c_int() for _ in _CAPABILITY_ATTRIBUTES]
    for part, attribute in zip(capability, _CAPABILITY_ATTRIBUTES, strict=True):
        status = status or driver.cuDeviceGetAttribute(ctypes.pointer(part), attribute, device)
    if status:
        raise CutcardError(
            f"NVIDIA's driver doesn't work: CUDA error {status}. nvidia-smi may say why."
        )
    parts = tuple(part.value for part in capability)
    return FoundGpu(name.value.decode(errors="replace"), version.value // 1000, parts)


def _load_driver() -> Any:
    try:
        return ctypes.CDLL(_DRIVER)
    except OSError:
        return None
