"""This module finds a count's own indices for `+indices` and `+top20`, and keeps them on disk.

A file is named by all that its list depends on, the package's own code included, and holds a
checksum. So a list that is read is the very one that a search would find.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..compiling.cache import cache_folder
from ..errors import CutcardError, ResultError, StrategyError, warn
from ..files import replacing
from ..game.rules import MAX_ROUNDS_PER_SHUFFLE, Rules
from ..game.shoe import fixed_rounds
from ..runs.executor import open_workers, progress_bar
from ..runs.planning import counter_for
from ..spec.conditions import Conditions
from ..spec.conflicts import refuse_at_table
from ..spec.spec import ALL_CORES, Hardware
from ..statistics.run import keeps_no_count
from ..strategy.counting import Counter, conversion_text
from ..strategy.strategy import Strategy, tags_of, with_found
from .index_list import IndexLine, by_play
from .questions import Sampler
from .search import PRICING_STARTS, SEARCH_STARTS, priced, search, usual_betting

USUAL_SEED = 0
NOTHING_TO_COUNT = "Under CSM every round has a fresh shoe, so a count has no indices."
_MOST_IN_MEMORY = 256
_in_memory: dict[str, list[IndexLine]] = {}  # for when no folder can be written to


def remembered(key: object, find: Callable[[], list[IndexLine]]) -> list[IndexLine]:
    """Return the indices that are kept under `key`, which is plain data, or find and keep them."""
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


def with_indices(strategy: Strategy, table: Conditions, hardware: Hardware = ALL_CORES) -> Strategy:
    """Find the index plays that a strategy seeks, which don't depend on how the others play."""
    if not strategy.seeks_indices:
        return strategy
    counter = counter_at(strategy, table)
    if table.rules.csm:
        warn(f"{NOTHING_TO_COUNT} {strategy.name} plays without them.")
        return with_found(strategy, lambda _: [])

    def find() -> list[IndexLine]:
        with sampling(table, counter, USUAL_SEED, hardware) as sampler:
            return priced(sampler, search(sampler), usual_betting(sampler))

    conversion = table.conversion if counter.is_true else None
    lines = remembered([counter.count.keywords(), str(_for_one_seat(table)), conversion], find)
    return with_found(strategy, lambda top: list(by_play(lines[:top])))


def _for_one_seat(table: Conditions) -> Rules:
    """Return rules under which one seat's last round starts about as deep as this table's does."""
    if (rounds := fixed_rounds(table.rules, table.seats)) is None:
        return table.rules
    alone = 1 + round((rounds - 1) * (table.seats + 1) / 2)
    return table.rules.replace(rounds_per_shuffle=min(alone, MAX_ROUNDS_PER_SHUFFLE))


def before_search(strategy: Strategy, table: Conditions) -> Strategy:
    """Return a strategy without the indices that it seeks, so that the rest can be checked now."""
    if strategy.seeks_indices:
        counter_at(strategy, table)
    return with_found(strategy, lambda _: [])


def counter_at(strategy: Strategy, table: Conditions) -> Counter:
    """Return the counter that a search goes by, or refuse a strategy or table that has none."""
    refuse_at_table("a search for indices", table.rules)
    count = strategy.count and tags_of(strategy, "A search for indices")
    counter = counter_for(Strategy(name=strategy.name, count=count), table)
    if counter is None:
        raise StrategyError(f"Indices are found for a count, and {keeps_no_count(strategy.name)}")
    return replace(counter, window=None)


def counted_by(counter: Counter, table: Conditions) -> str:
    if counter.is_true:
        return f"by the {conversion_text(table.conversion)}"
    return "by the running count"


@contextmanager
def sampling(
    table: Conditions, counter: Counter, seed: int, hardware: Hardware, searches: int = 1
) -> Iterator[Sampler]:
    """Open a sampler, with a progress bar that spans so many searches and their pricing."""
    if table.rules.csm:
        raise CutcardError(f"{NOTHING_TO_COUNT} Name a game that is dealt to a cut card.")
    with open_workers(hardware.local) as pool, progress_bar("shoes", hardware.progress) as update:
        done = 0

        def report(starts: int) -> None:
            nonlocal done
            done += starts
            update(done, searches * SEARCH_STARTS + PRICING_STARTS)

        yield Sampler(_for_one_seat(table), counter, seed, pool, report)
