"""This module has the public `chart`, and gathers all that goes on a strategy card."""

import re
from typing import TYPE_CHECKING, NamedTuple, Unpack

from ..betting.ramp_search import RampSearch
from ..betting.stakes import Stakes
from ..errors import RulesError, StrategyError, warn
from ..exact.basic_strategy import policy_for
from ..exact.charting import MarkedChart, marked_chart
from ..game.rules import Rules, RulesLike, as_rules
from ..layout import Table, signed
from ..results.heading import bet_steps
from ..results.result import priced_of
from ..spec.conditions import Conditions, ConversionOptions, ViewOptions
from ..spec.conflicts import refuse_at_table
from ..spec.keywords import takes_options
from ..spec.spec import ALL_CORES, SpreadOptions, for_bets, read_bets, run_options
from ..statistics.run import keeps_no_count
from ..strategy.counting import Counter
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, rules_for
from ..strategy.unused_plays import warn_of_idle_parts
from .indices import check_ramp, run_at
from .own_indices import USUAL_SEED, counted_by, counter_at, with_indices

if TYPE_CHECKING:
    import pandas as pd

    from .found_indices import IndexSet


@takes_options
def chart(
    strategy: "StrategyLike | Rules" = "basic",
    rules: RulesLike = None,
    **options: Unpack[ViewOptions],
) -> "pd.DataFrame":
    """Return a strategy's code for each hand and upcard. cutcard reads back its `to_csv`.

    Rules in place of the strategy, as in `chart("6D H17")`, give basic strategy for them.

    The codes are those at a count of 0, and a notebook shows the index numbers under them.
    `true_count` and `deck_estimate` are those that `+indices` is found for.

    Where both of the dealer's cards are seen, the columns are the dealer's totals, such as
    "hard 16". With a glimpse in only some rounds, those follow the upcards.

    >>> cutcard.chart(rules="6D H17 DAS").loc["hard 12", "4"]
    'S'
    """
    strategy, rules = strategy_and_rules(strategy, rules)
    table = Conditions.checked(rules_for(rules, strategy), **options)
    from ..exact.frames import chart_frame  # pandas, which the command line goes without

    return chart_frame(noted_chart(load_strategy(strategy), table))


def strategy_and_rules(
    strategy: "StrategyLike | Rules", rules: RulesLike
) -> tuple[StrategyLike, RulesLike]:
    """Return a chart's two arguments. If the first is rules, the strategy is basic."""
    if isinstance(strategy, Rules):
        if rules is not None:
            raise StrategyError("Both arguments are rules. The strategy comes first.")
        return "basic", strategy
    if rules is not None or not isinstance(strategy, str) or not strategy.strip():
        return strategy, rules
    try:
        return load_strategy(strategy), None
    except StrategyError as no_strategy:
        try:
            return "basic", as_rules(strategy)
        except RulesError as no_rules:
            raise (no_rules if re.match(r"(?i)\s*[0-9]D ", strategy) else no_strategy) from None


def noted_chart(strategy: Strategy, table: Conditions, converts: bool = False) -> MarkedChart:
    """Return a strategy's chart, with a note on whatever it can't show, or that changes nothing.

    `converts` says that the way of working out the count has some other use.
    """
    converts |= strategy.seeks_indices
    if table.conversion != Conditions(table.rules).conversion and not converts:
        warn("true_count and deck_estimate change no chart but that of +indices or +top20.")
    found = with_indices(strategy, table)
    marked = marked_chart(found, table.rules, sees_hole_card=table.sees_hole_card)
    warn_of_idle_parts(policy_for(found, table.rules, sees_hole_card=table.sees_hole_card))
    for note in marked.chart.notes:
        warn(f"{strategy.name}: {note}")
    return marked


class StrategyCard(NamedTuple):
    strategy: Strategy  # with any indices found
    marked: MarkedChart  # at the count of a fresh shoe
    counter: Counter
    counted_by: str
    stakes: Stakes

    @property
    def name(self) -> str:
        return self.strategy.name

    def bets(self) -> Table:
        """Return a table with a column for each step of the ramp."""
        counts, bets = zip(*bet_steps(self.stakes), strict=True)
        label = "units" if self.stakes.in_units else "bet"
        return Table([["count", *map(signed, counts)], [label, *bets]])


class CardOptions(SpreadOptions, ConversionOptions, total=False):
    """These options give the bets and the count that a card is made for."""


def read_card(source: StrategyLike, rules: RulesLike, options: CardOptions) -> StrategyCard:
    """Check the arguments of a card, find its indices and bets, and return all that it shows."""
    strategy, run = load_strategy(source), run_options(**options)
    table, bets = Conditions.read(rules_for(rules, strategy), run), read_bets(run)
    refuse_at_table("a strategy card", table.rules, table.sees_hole_card)
    if strategy.count is None:
        raise StrategyError(f"A card has bets by the count, and {keeps_no_count(strategy.name)}")
    found = with_indices(for_bets([strategy], [bets], [table])[0], table)
    check_ramp(bets, found, table)
    if isinstance(bets, RampSearch):
        bets = priced_of(run_at(found, table, bets, USUAL_SEED, ALL_CORES)).stakes
    return _card(found, table, bets)


def card_of(found: "IndexSet") -> StrategyCard:
    return _card(found.strategy, found.table, found.stakes)


def _card(strategy: Strategy, table: Conditions, stakes: Stakes) -> StrategyCard:
    counter = counter_at(strategy, table)
    marked = marked_chart(strategy, table.rules, counter.start)
    return StrategyCard(strategy, marked, counter, counted_by(counter, table), stakes)
