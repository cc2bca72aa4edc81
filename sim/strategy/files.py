"""Strategies from names and paths: built-ins, TOML files, charts and `file.py:name`."""

import os
import runpy
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import CutcardError, StrategyError, did_you_mean, warn
from ..text import read_text
from .counting import Count
from .strategy import PlayFunction, Strategy

if TYPE_CHECKING:
    import pandas as pd

StrategyLike: TypeAlias = "Strategy | str | os.PathLike[str] | PlayFunction | pd.DataFrame"

MAX_NESTING = 8
MAX_PARTS = 16
_KEYS: dict[str, type | tuple[type, ...]] = {
    "name": str,
    "description": str,
    "chart": str,
    "legend": dict,
    "fill": bool,
    "overrides": list,
    "modifiers": list,
    "insurance": (int, float, str),
    "count": (dict, str),
    "indices": (list, str),
}


def builtin_files() -> dict[str, Path]:
    folder = Path(str(resources.files("cutcard.builtin")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_strategy(
    source: StrategyLike, *, legend: Mapping[str, str] | str | None = None, fill: bool = False
) -> Strategy:
    """A strategy from a built-in's name, a path, a function, a chart or a DataFrame.

    Names and paths combine with "+", as in "my-chart.xlsx+never-split". `legend` explains a
    chart's private codes, and `fill` takes its missing rows from basic strategy.
    """
    if isinstance(source, Strategy):
        return source
    if isinstance(source, str | os.PathLike):
        return _named(source, Path(), legend, fill, depth=0)
    if callable(source):
        return Strategy(source)
    if hasattr(source, "columns"):
        return _from_chart(source, "chart", legend, fill)
    raise StrategyError(
        f"A strategy is a name, a path, a function or a DataFrame, not {source!r:.80}."
    )


def _named(
    source: str | os.PathLike[str], folder: Path, legend: Any, fill: bool, depth: int
) -> Strategy:
    name = os.fspath(source).strip()
    builtins = builtin_files()
    if not name:
        raise StrategyError(f"The strategy's name is empty. Built-ins: {', '.join(builtins)}.")
    if depth > MAX_NESTING:
        raise StrategyError(f"{name} is nested too deep. Does it name itself?")
    if isinstance(source, str) and name.lower() in builtins:
        return _from_toml(builtins[name.lower()], depth)
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)
    if os.path.exists(path):  # noqa: PTH110 (Path raises for a name that is too long)
        if path.suffix.lower() == ".toml":
            return _from_toml(path, depth)
        if path.suffix.lower() == ".py":
            raise StrategyError(f"{name} is Python code. To run it, name a function: {name}:name.")
        return _from_chart(path, path.stem if path.is_file() else path.resolve().name, legend, fill)
    if "+" in name:
        first, _, last = name.rpartition("+")
        if name.count("+") >= MAX_PARTS:
            raise StrategyError(f"At most {MAX_PARTS} strategies combine with +.")
        return _named(first, folder, legend, fill, depth) + _named(
            last, folder, legend, fill, depth
        )
    file, _, function = name.rpartition(":")
    if file.lower().endswith(".py"):
        if depth:
            raise StrategyError(f"A strategy file can't run code ({name}). Name it directly.")
        return _from_python(folder / file, function)
    advice = did_you_mean(name, builtins) or " `cutcard strategies` lists the built-ins."
    raise StrategyError(f"{name!r:.200} is neither a built-in strategy nor a file.{advice}")


def _from_chart(source: Any, name: str, legend: Any, fill: bool) -> Strategy:
    from .reading import read_chart  # it costs start-up time that most runs don't need

    chart = read_chart(source, legend=legend, fill=fill)
    for note in chart.notes:
        warn(f"{name}: {note}")
    return Strategy(chart, name=name)


def _from_python(path: Path, name: str) -> Strategy:
    try:
        defined = runpy.run_path(str(path), run_name=path.stem)
    except (Exception, SystemExit) as error:
        raise StrategyError(f"Can't run {path}: {type(error).__name__}: {error}") from error
    found = defined.get(name)
    if isinstance(found, Strategy):
        return found.replace(name=name) if found.name in ("custom", "chart") else found
    if not callable(found):
        public = [key for key, value in defined.items() if callable(value)]
        raise StrategyError(f"{path} has no strategy {name!r}.{did_you_mean(name, public)}")
    return Strategy(found, name=name)


def _from_toml(path: Path, depth: int) -> Strategy:
    try:
        return _assemble(tomllib.loads(read_text(path)), path, depth + 1)
    except (CutcardError, tomllib.TOMLDecodeError, RecursionError) as error:
        message = str(error)
        raise StrategyError(message if str(path) in message else f"{path}: {message}") from None


def _assemble(keys: dict[str, Any], path: Path, depth: int) -> Strategy:
    if not keys:
        raise StrategyError(f"the file is empty. Its keys may be {', '.join(_KEYS)}.")
    for key, value in keys.items():
        if key not in _KEYS:
            raise StrategyError(f"{key!r} is not a key of a strategy.{did_you_mean(key, _KEYS)}")
        if not isinstance(value, _KEYS[key]):
            raise StrategyError(f"{key} can't be {value!r:.80}.")

    def part(name: object) -> Strategy:
        return _named(str(name), path.parent, keys.get("legend"), keys.get("fill", False), depth)

    count, indices = keys.get("count"), keys.get("indices", [])
    if isinstance(indices, str):
        from .index_lists import read_indices

        indices = read_indices(path.parent / indices)
    if isinstance(count, str) and (count := part(count).count) is None:
        raise StrategyError(f"count names {keys['count']}, which keeps no count.")
    strategy = Strategy(
        overrides=keys.get("overrides", []),
        insurance=keys.get("insurance"),
        count=_count(count) if isinstance(count, dict) else count,
        indices=indices,
    )
    if "chart" in keys:
        strategy = part(keys["chart"]) + strategy
    if len(keys.get("modifiers", [])) > MAX_PARTS:
        raise StrategyError(f"a strategy takes at most {MAX_PARTS} modifiers.")
    for modifier in keys.get("modifiers", []):
        strategy += part(modifier)
    return strategy.replace(
        name=keys.get("name", path.stem), description=keys.get("description", "")
    )


def _count(keys: dict[str, Any]) -> Count:
    known = ("tags", "start", "start_per_deck")
    for key in keys:
        if key not in known:
            raise StrategyError(f"count has no key {key!r}. Its keys are {', '.join(known)}.")
    if "tags" not in keys:
        raise StrategyError("count needs tags, as in tags = { 5 = 1, A = -1 }.")
    return Count(**keys)
