"""Stored work is known by its fingerprint, which is a hash of everything that a value holds.

A program's fingerprint is equal for strategies that play and count alike, however they are written,
since they compile to the same arrays. A change to those arrays changes the fingerprints, and must
come with a new `KEY_VERSION`. Stored runs then have theirs worked out again, from their strategies.
"""

import hashlib
import json
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction

import numpy as np


def fingerprint(value: object) -> str:
    """Hash plain data, arrays and dataclasses of them, alike on every machine."""
    return hashlib.sha256(json.dumps(value, default=_as_json, sort_keys=True).encode()).hexdigest()


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray):
        cells = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        return value.shape, hashlib.sha256(cells.data).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
    if isinstance(value, range):
        return value.start, value.stop
    if isinstance(value, Enum | Fraction):
        return str(value)
    raise TypeError(f"A {type(value).__name__} has no fingerprint.")
