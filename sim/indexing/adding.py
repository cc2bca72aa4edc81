"""`+indices` and `+top20`: a count's own indices for the table at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import CutcardError, StrategyError, warn
from ..results.run import Conditions, keeps_no_count
from ..runs.preparing import counter_for
from ..runs.progress import progress_bar
from ..runs.workers import hired
from ..strategy.counting import Counter
from ..strategy.strategy import Strategy, with_found
from .cache import remembered
from .index_lines import IndexLine, by_play
from .sampling import Sampler
from .search import PRICING_STARTS, SEARCH_STARTS, priced, search, usual_betting

USUAL_SEED = 0
NOTHING_TO_COUNT = "Under CSM every round has a fresh shoe, so a count has no indices."


def with_indices(
    strategy: Strategy, table: Conditions, workers: object = None, progress: bool | None = None
) -> Strategy:
    """With the index plays that it asks to have found. They don't depend on who else is seated."""
    if not strategy.seeks_indices:
        return strategy
    counter = counter_at(strategy, table)
    if table.rules.csm:
        warn(f"{NOTHING_TO_COUNT} {strategy.name} plays without them.")
        return with_found(strategy, lambda _: [])

    def find() -> list[IndexLine]:
        with sampling(table, counter, USUAL_SEED, workers, progress) as sampler:
            return priced(sampler, search(sampler), usual_betting(sampler))

    conversion = table.conversion if counter.is_true else None
    lines = remembered([counter.count.keywords(), str(table.rules), conversion], find)
    return with_found(strategy, lambda top: list(by_play(lines[:top])))


def before_search(strategy: Strategy, table: Conditions) -> Strategy:
    """Less the indices that it seeks, so that the rest of it can be checked at once."""
    if strategy.seeks_indices:
        counter_at(strategy, table)
    return with_found(strategy, lambda _: [])


def counter_at(strategy: Strategy, table: Conditions) -> Counter:
    counter = counter_for(Strategy(name=strategy.name, count=strategy.count), table)
    if counter is None:
        raise StrategyError(f"Indices are found for a count, and {keeps_no_count(strategy.name)}")
    return replace(counter, window=None)


@contextmanager
def sampling(
    table: Conditions,
    counter: Counter,
    seed: int,
    workers: object,
    progress: bool | None,
    searches: int = 1,
) -> Iterator[Sampler]:
    if table.rules.csm:
        raise CutcardError(f"{NOTHING_TO_COUNT} Name a game that is dealt to a cut card.")
    with hired(workers) as pool, progress_bar("shoes", progress) as update:
        done = 0

        def report(starts: int) -> None:
            nonlocal done
            done += starts
            update(done, searches * SEARCH_STARTS + PRICING_STARTS)

        yield Sampler(table.rules, counter, seed, pool, report)
