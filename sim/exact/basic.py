"""Basic strategy: the total-dependent chart for a set of rules.

A row's play is the best on average over its hands, each weighted by how often it arises. Those
weights and the hands' values depend on the other rows, so a column is revised until it settles.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..game.cards import ACE, CARDS
from ..game.hand import Action, Hand, hand_of
from ..game.rules import Rules, playing_rules
from ..strategy.chart import CODES, HARD_ROWS, SOFT_ROWS, Chart, Row
from ..strategy.policy import Policy
from ..strategy.strategy import Strategy
from .facing import Facing, as_plays, facings
from .hands import Flags, Floats, Integers, hand_table
from .kernels import ACTIONS, DOUBLE, HIT, SPLIT, STAND, SURRENDER, TIE
from .shoe import fresh_shoe
from .tables import Stage

_CODE_FOR = {actions: code for code, actions in CODES.items()}

_MAX_REVISIONS = 20  # two or three are usual
# The weight of hands that the chart never makes, which decide only rows that have no others.
_SELDOM = 1e-9
# Resplits take most of the time, and can tip only a choice that is closer than this, in bets.
# Aces are the exception, since a split ace that pairs again is otherwise stuck with a 12.
_CLOSE_SPLIT = 0.05


def basic_chart(rules: Rules) -> Chart:
    return _basic_chart(playing_rules(rules))


def policy_for(strategy: Strategy, rules: Rules) -> Policy:
    return Policy(strategy, rules, basic_chart)


class _Column(NamedTuple):
    """The plays of the rows of totals against one upcard, as arrays by row."""

    first: Integers  # where it is legal
    fallback: Integers  # hit or stand
    open: Flags  # some hand of the row has a choice


@lru_cache(maxsize=256)
def _basic_chart(rules: Rules) -> Chart:
    rows, row_of = _total_rows(rules.charlie)
    cells: dict[tuple[Row, int], str] = {}
    for facing in facings(rules, fresh_shoe(rules)):
        column, plays, values = _settle(facing, row_of, len(rows))
        for number, row in enumerate(rows):
            if column.open[number] or not row.size:
                cells[row, facing.upcard] = _code(column.first[number], column.fallback[number])
        for card, pair in facing.hands.pairs.items():
            if facing.legal[Stage.UNSPLIT, pair, SPLIT]:
                code = _pair_code(facing, card, plays, values[pair])
            else:
                code = cells[total_row(hand_of([card, card]), rules.charlie), facing.upcard]
            cells[Row("pair", card), facing.upcard] = code
    return Chart(with_telling_sizes(cells))


def with_telling_sizes(cells: dict[tuple[Row, int], str]) -> dict[tuple[Row, int], str]:
    """`cells`, keeping a row for a number of cards, whole, only if it changes some play."""
    kept = {(row, upcard): code for (row, upcard), code in cells.items() if not row.size}
    for row in sorted({row for row, _ in cells if row.size}):
        plain = {up: kept.get((row._replace(size=0), up)) for up in CARDS}
        usual = {up: _fallback_code(code) for up, code in plain.items() if code}
        sized = usual | {up: cells[row, up] for up in CARDS if (row, up) in cells}
        if sized != usual:
            kept |= {(row, upcard): code for upcard, code in sized.items()}
    return kept


def code_at(chart: Chart, row: Row, upcard: int) -> str:
    """A row for a number of cards that the chart lacks plays as its total does."""
    return chart.cells.get((row, upcard)) or _fallback_code(
        chart.cells[row._replace(size=0), upcard]
    )


def _fallback_code(code: str) -> str:
    """What a total's code comes to for a hand of three or more cards."""
    return _CODE_FOR[CODES[code][-1:]]


def total_row(hand: Hand, charlie: int | None) -> Row:
    """The row of a hand that isn't to be split. Only under a Charlie does its size matter."""
    size = hand.size if charlie and hand.size > 2 else 0
    return Row("soft" if hand.soft else "hard", hand.total, size)


@cache
def _total_rows(charlie: int | None) -> tuple[list[Row], Integers]:
    """The rows of totals, and each hand's place among them."""
    table = hand_table(charlie)
    numbers = {row: number for number, row in enumerate(HARD_ROWS + SOFT_ROWS)}
    by_shape = [
        # Hands of under two cards carry no weight, so any row will do for them.
        numbers.setdefault(total_row(shape, charlie), len(numbers)) if shape.size >= 2 else 0
        for shape in table.shapes.hands
    ]
    return list(numbers), np.array(by_shape, np.int64)[table.shape_of]


def _settle(facing: Facing, row_of: Integers, rows: int) -> tuple[_Column, Flags, Floats]:
    """The column, its plays for a player who never resplits, and the values under them."""
    legal = facing.legal[Stage.UNSPLIT]
    start = np.where(legal[:, SPLIT], 0.0, facing.openings)  # such pairs have their own rows
    seldom = _SELDOM * facing.reach(legal, facing.openings)
    values = facing.values(legal)
    actions = values.best
    for _ in range(_MAX_REVISIONS):
        weights = facing.reach(as_plays(actions), start) + seldom
        column = _best_column(values.actions, weights, legal, row_of, rows)
        previous, actions = actions, _actions(column, legal, row_of)
        if np.array_equal(actions, previous):
            break
        values = facing.values(as_plays(actions))
    staged = np.array([_actions(column, options, row_of) for options in facing.legal])
    return column, facing.without_resplits(as_plays(staged)), values.actions


def _best_column(
    values: Floats, weights: Floats, legal: Flags, row_of: Integers, rows: int
) -> _Column:
    def gain(action: int, over: Floats, among: Flags) -> tuple[Floats, Flags]:
        """The mean by row over some hands, and whether the row has any of them."""
        counted = weights * among
        total = np.bincount(row_of, counted, rows)
        gained = np.bincount(row_of, counted * (values[:, action] - over), rows)
        return gained / np.where(total > 0, total, 1.0), total > 0

    # Hands that double or surrender count here too: the fallback is the play for the whole total.
    hitting, has_choice = gain(HIT, values[:, STAND], legal[:, HIT])
    fallback = np.where(hitting > TIE, HIT, STAND)
    plain = np.where(fallback[row_of] == HIT, values[:, HIT], values[:, STAND])
    first, most = fallback, np.zeros(rows)
    for action in DOUBLE, SURRENDER:
        # A pair that could be split comes to its total's row only after a split.
        gained, _ = gain(action, plain, legal[:, action] & ~legal[:, SPLIT])
        first, most = np.where(gained > most + TIE, action, first), np.maximum(gained, most)
    return _Column(first, fallback, has_choice)


def _actions(column: _Column, legal: Flags, row_of: Integers) -> Integers:
    first = column.first[row_of]
    fallback = np.where(legal[:, HIT], column.fallback[row_of], STAND)
    return np.where(legal[np.arange(len(first)), first], first, fallback)


def _pair_code(facing: Facing, card: int, plays: Flags, unsplit: Floats) -> str:
    values = unsplit.tolist()
    legal = facing.legal[Stage.UNSPLIT, facing.hands.pairs[card]]

    def best(*actions: int) -> int:
        choice = STAND
        for action in actions:
            if legal[action] and values[action] > values[choice] + TIE:
                choice = action
        return choice

    values[SPLIT] = facing.split_value(card, plays)
    rivals = best(HIT), best(HIT, DOUBLE, SURRENDER)
    close = any(abs(values[SPLIT] - values[rival]) < _CLOSE_SPLIT for rival in rivals)
    if close or card == ACE:
        values[SPLIT] = facing.resplit_value(card, plays)  # a chart that splits a pair resplits it
    first = best(HIT, DOUBLE, SPLIT, SURRENDER)
    return _code(first, best(HIT) if first == DOUBLE else best(HIT, SPLIT))


def _code(first: int, fallback: int) -> str:
    actions: tuple[Action, ...] = (ACTIONS[first], ACTIONS[fallback])
    return _CODE_FOR[actions[:1] if first == fallback else actions]
