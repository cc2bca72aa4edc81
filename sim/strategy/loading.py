"""Strategies are loaded by name or path: built-ins, TOML files, charts and `file.py:name`."""

import itertools
import operator
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import quantities
from ..errors import CutcardError, StrategyError, did_you_mean, warn
from ..files import read_toml
from ..game.payouts import MAX_INSURANCE
from .chart import Chart
from .counting import Count
from .layers import PlayFunction
from .strategy import (
    MAX_PLAYS,
    Strategy,
    as_builtin,
    defined_in,
    layers_of,
    seeking,
    with_classic_indices,
)

if TYPE_CHECKING:
    import pandas as pd

StrategyLike: TypeAlias = "Strategy | Count | str | os.PathLike[str] | PlayFunction | pd.DataFrame"

MAX_PARTS = 64
PERFECT = "perfect"  # the one built-in that is code
_KEYS: dict[str, type | tuple[type, ...]] = {
    "name": str,
    "description": str,
    "chart": str,
    "legend": (dict, str),
    "fill": bool,
    "overrides": list,
    "modifiers": list,
    "insurance": (int, float, str),
    "mistakes": (int, float, str),
    "count": (dict, str),
    "indices": (list, str),
    "classic_indices": bool,
}
_SOUGHT = re.compile(r"indices|top ?(?P<top>[-.0-9]*)", re.IGNORECASE)
_UNUSED = {
    "legend": "The legend changes nothing: no chart file here is read otherwise for it.",
    "fill": "fill changes nothing: no chart file here has a gap.",
}


@cache
def builtin_files() -> Mapping[str, Path]:
    folder = Path(str(resources.files("cutcard.builtin")))
    return {path.stem: path for path in sorted([*folder.glob("*.toml"), folder / f"{PERFECT}.py"])}


def must_keep_luck(strategy: Strategy) -> bool:
    """Say whether too little is known of a strategy's plays to guess what its cards are worth."""
    return strategy.live or (strategy.is_asked and not has_perfect_play(strategy))


def has_perfect_play(strategy: Strategy) -> bool:
    """Say whether a strategy is the built-in `perfect`, with or without more laid over it."""
    return any(layer.builtin == PERFECT for layer in layers_of(strategy))


def builtin_descriptions() -> dict[str, str]:
    return {name: load_strategy(name).description for name in sorted(builtin_files())}


def strategies() -> "pd.DataFrame":
    """Return a DataFrame of the built-in strategies by name, each with its description.

    >>> "hi-lo" in cutcard.strategies().index
    True
    """
    import pandas as pd

    lines = list(builtin_descriptions().items())
    return pd.DataFrame(lines, columns=["name", "description"]).set_index("name")


def load_strategy(
    source: StrategyLike, *, legend: Mapping[str, str] | str | None = None, fill: bool = False
) -> Strategy:
    """Load a strategy from a built-in's name, a path, a function, a chart or a DataFrame.

    Names and paths combine with "+", as in "my-chart.xlsx+never-split", and "book.xlsx#H17" is
    one sheet of a workbook. `legend` explains a chart's private codes, and `fill` takes its
    missing rows from basic strategy. "zen+indices" and "ko+top12" have the count's own index plays,
    which are found for each table that they are played at.

    >>> cutcard.load_strategy("hi-lo+never-split").name
    'hi-lo+never-split'
    """
    with loader(legend, fill) as load:
        return load(source)


@contextmanager
def loader(
    legend: Mapping[str, str] | str | None = None,
    fill: object = False,
    folder: Path = Path(),
    parts: bool = False,
) -> Iterator[Callable[[StrategyLike], Strategy]]:
    """Yield a function that loads strategies with one `legend` and `fill`.

    Either gets a note if no strategy uses it. The `parts` of a strategy are given no count by
    default, since another part may name one.
    """
    if legend is not None:
        from ..chart_files.play_codes import Legend

        Legend(legend, [])  # it is checked even if no chart is read
    options = _Option(legend), _Option(quantities.flag("fill", fill))

    def load(source: StrategyLike) -> Strategy:
        strategy = _loaded(source, _Context(*options, folder))
        return strategy if parts else _counting(strategy)

    yield load
    for option, note in zip(options, _UNUSED.values(), strict=True):
        if option.value and not option.used:
            warn(note)


def _counting(strategy: Strategy) -> Strategy:
    """Give a chart with indices in its cells the count that they mostly mean, if it has none."""
    in_cells = isinstance(strategy.play, Chart) and strategy.play.indices
    if strategy.count or not (in_cells and strategy.indices):
        return strategy
    warn(
        f"{strategy.name}: The indices in its cells are played by Hi-Lo. For another count, add its"
        " name, as in FILE+zen."
    )
    return strategy.replace(count=load_strategy("hi-lo").count)


def _loaded(source: StrategyLike, context: "_Context") -> Strategy:
    if isinstance(source, Strategy):
        return source
    if isinstance(source, str | os.PathLike):
        return _named(source, context)
    if isinstance(source, Count):
        return Strategy(count=source)
    if callable(source):
        return Strategy(source)
    import pandas as pd  # only now, since it is slow to import

    if isinstance(source, pd.DataFrame):
        return _from_chart(source, "chart", context)
    raise StrategyError(
        f"A strategy is a name, a path, a function or a DataFrame, not {source!r:.80}."
    )


@dataclass
class _Option:
    """This holds a legend or a `fill`, and whether a chart has needed it."""

    value: Any
    in_file: bool = False
    used: bool = False


@dataclass(frozen=True)
class _Context:
    """This says where a name is looked up, and how the charts that it leads to are read."""

    legend: _Option
    fill: _Option
    folder: Path = Path()
    within: tuple[Path, ...] = ()  # the strategy files that led here
    # Shared by every nested context, since files that each name many others multiply.
    parts: Iterator[int] = field(default_factory=lambda: itertools.count(1))


def _named(source: str | os.PathLike[str], context: _Context) -> Strategy:
    name = os.fspath(source).strip()
    builtins = builtin_files()
    if not name:
        raise StrategyError(f"The strategy's name is empty. Built-ins: {', '.join(builtins)}.")
    if not name.isprintable() and not os.path.exists(context.folder / name):  # noqa: PTH110
        raise StrategyError(f"{name!r:.200} has a control character. Write paths with /, not \\.")
    if next(context.parts) > MAX_PARTS:
        raise StrategyError(f"A strategy combines at most {MAX_PARTS} names and files.")
    if isinstance(source, str) and name.lower() in builtins:
        return _builtin(name.lower())
    path = context.folder / os.path.expanduser(name)  # noqa: PTH111 (Path raises for a bad user)
    sought = _SOUGHT.fullmatch(name) if isinstance(source, str) else None
    if sought and not os.path.isfile(path):  # noqa: PTH113
        top = sought["top"]
        return seeking(
            None if top is None else quantities.whole("The N of topN", top, 0, MAX_PLAYS)
        )
    if os.path.exists(path):  # noqa: PTH110 (Path raises for a name that is too long)
        if path.suffix.lower() == ".toml":
            return _from_toml(path, context)
        if path.suffix.lower() == ".py":
            raise StrategyError(f"{name} is Python code. To run it, name a function: {name}:name.")
        return _from_chart(path, path.stem if path.is_file() else path.resolve().name, context)
    if "#" in name and (title := _sheet_title(path)):
        return _from_chart(path, title, context)
    file, _, function = name.rpartition(":")
    # A + may be part of the path of a Python file, as in c++/mine.py:play.
    if "+" in name and ("+" in function or not os.path.isfile(context.folder / file)):  # noqa: PTH113
        first, _, last = name.rpartition("+")
        return _named(first, context) + _named(last, context)
    if file.lower().endswith(".py"):
        if context.within:
            raise StrategyError(f"A strategy file can't run code ({name}). Name it directly.")
        return _from_python(file, function, context.folder)
    known = [*builtins, "indices"]
    advice = did_you_mean(name, known) or " cutcard.strategies() lists the built-ins."
    raise StrategyError(f"{name!r:.200} is neither a built-in strategy nor a file.{advice}")


@cache
def _builtin(name: str) -> Strategy:
    if name == PERFECT:
        return as_builtin(import_module(f"cutcard.builtin.{PERFECT}").strategy, name)
    as_written = _Context(legend=_Option(None), fill=_Option(False))
    return as_builtin(_from_toml(builtin_files()[name], as_written), name)


def _sheet_title(path: Path) -> str | None:
    """Return the name for the chart at a path such as book.xlsx#Name, and None for other paths."""
    from ..chart_files.sources import has_sheets, named_sheets

    if (named := named_sheets(path)) is None:
        return None
    book, sheets = named
    # A + combines strategies, unless it is part of a sheet's name.
    return f"{book.stem}#{sheets}" if "+" not in sheets or has_sheets(book, sheets) else None


def _from_chart(source: "Path | pd.DataFrame", name: str, context: _Context) -> Strategy:
    from ..chart_files import read_chart  # it costs start-up time that most runs don't need

    legend, fill = context.legend, context.fill
    chart = read_chart(source, legend=legend.value, fill=fill.value)
    # A file may allow for gaps that its chart no longer has, without a note on every run.
    fill.used |= chart.fill or fill.in_file
    if legend.value and not legend.used:
        try:
            plain = read_chart(source, fill=fill.value)
            legend.used = (plain, plain.notes) != (chart, chart.notes)
        except StrategyError:
            legend.used = True
    for note in chart.notes:
        warn(f"{name}: {note}")
    chart = replace(chart, rules=getattr(source, "attrs", {}).get("rules"))
    return Strategy(chart, name=name, indices=chart.indices)


def _from_python(file: str, name: str, folder: Path) -> Strategy:
    found = defined_in(file, name, folder)
    if isinstance(found, Strategy):
        return found.replace(name=name) if found.name in ("custom", "chart") else found
    return Strategy(found, name=name)


def _from_toml(path: Path, context: _Context) -> Strategy:
    if path.resolve() in context.within:
        raise StrategyError(f"{path} names itself, or a file that names it.")
    context = replace(context, folder=path.parent, within=(*context.within, path.resolve()))
    try:
        return _assemble(read_toml(path), path, context)
    except CutcardError as error:
        message = str(error)
        raise StrategyError(message if str(path) in message else f"{path}: {message}") from None


def _assemble(keys: dict[str, Any], path: Path, context: _Context) -> Strategy:
    if not keys:
        raise StrategyError(f"the file is empty. Its keys may be {', '.join(_KEYS)}.")
    for key, value in keys.items():
        if key not in _KEYS:
            raise StrategyError(f"{key!r} is not a key of a strategy.{did_you_mean(key, _KEYS)}")
        if not isinstance(value, _KEYS[key]):
            raise StrategyError(f"{key} can't be {value!r:.80}.")

    options: dict[str, Any] = {key: _Option(keys[key], True) for key in _UNUSED if key in keys}
    context = replace(context, **options)

    def part(name: object) -> Strategy:
        if not isinstance(name, str):
            raise StrategyError(f"a modifier is the name of a strategy, not {name!r:.80}.")
        return _named(name, context)

    count, indices = keys.get("count"), keys.get("indices", [])
    if isinstance(indices, str):
        from ..chart_files import read_indices

        indices = read_indices(path.parent / indices)
    if isinstance(count, str) and (count := part(count).count) is None:
        raise StrategyError(f"count names {keys['count']}, which keeps no count.")
    own = Strategy(
        name=path.stem,
        overrides=keys.get("overrides", []),
        count=_count(count) if isinstance(count, dict) else count,
        indices=indices,
        mistakes=keys.get("mistakes", 0),
    )
    names = [keys["chart"]] if "chart" in keys else []
    strategy = reduce(operator.add, [*map(part, names + keys.get("modifiers", [])), own])
    if keys.get("classic_indices"):
        strategy = with_classic_indices(strategy)
    for key, option in options.items():
        if option.value and not option.used:
            warn(f"{path}: {_UNUSED[key]}")
    if "insurance" in keys:
        strategy = _insured(strategy, own, keys["insurance"], path)
    return strategy.replace(
        name=keys.get("name", "").strip() or path.stem,
        description=keys.get("description", ""),
    )


def _insured(strategy: Strategy, own: Strategy, amount: object, path: Path) -> Strategy:
    """Set a file's amount of insurance.

    It keeps the condition of the strategy that it draws on, where a `+` would drop it.
    """
    insured = strategy.replace(insurance=amount)
    inherits_condition = strategy.insures_sometimes and not own.insures_sometimes
    if inherits_condition and strategy.insurance is None and insured.insurance == MAX_INSURANCE:
        warn(
            f"{path}: insurance = {amount} changes nothing, as an index says when to insure. To"
            " insure against every ace, add the modifier always-insure."
        )
    return insured


def _count(keys: dict[str, Any]) -> Count:
    known = ("tags", "start", "start_per_deck", "ace_side_count", "conversion")
    for key in keys:
        if key not in known:
            raise StrategyError(f"count has no key {key!r}. Its keys are {', '.join(known)}.")
    if "tags" not in keys:
        raise StrategyError("count needs tags, as in tags = { 5 = 1, A = -1 }.")
    count = Count(**keys)
    # Even a start of 0 is a sign that the running count was meant.
    if "start" in keys and count.balanced and not (count.conversion or count.start_per_deck):
        raise count.needless_start()
    return count
