"""Lists of indices that were found before, kept beside the compiled kernels.

A file is named by all that its list depends on, the package's own code included, and holds a
checksum. So a list that is read is the very one that a search would find.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..errors import ResultError
from ..kernel_cache import cache_folder
from ..writing import replacing
from .index_lines import IndexLine

_MOST_IN_MEMORY = 256
_in_memory: dict[str, list[IndexLine]] = {}  # for when no folder can be written to


def remembered(key: object, find: Callable[[], list[IndexLine]]) -> list[IndexLine]:
    """`key` must be plain data."""
    name = f"{_version()}-{_digest(json.dumps(key, sort_keys=True))}.indices"
    if (lines := _in_memory.get(name)) is None:
        folder = cache_folder(remembered)
        if (lines := _read(folder / name) if folder else None) is None:
            lines = find()
            if folder:
                _write(folder / name, lines)
        if len(_in_memory) >= _MOST_IN_MEMORY:
            _in_memory.clear()
        _in_memory[name] = lines
    return lines


def _read(path: Path) -> list[IndexLine] | None:
    with suppress(OSError):
        checksum, _, text = path.read_text("ascii", errors="replace").partition("\n")
        if checksum == _digest(path.name + text):
            return [IndexLine(*fields) for fields in json.loads(text)]
    return None


def _write(path: Path, lines: list[IndexLine]) -> None:
    text = json.dumps(lines)
    with suppress(OSError, ResultError):
        with replacing(path) as file:
            file.write(f"{_digest(path.name + text)}\n{text}".encode())
        for other in path.parent.glob(f"*{path.suffix}"):
            if not other.name.startswith(_version()):
                other.unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@cache
def _version() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
