"""Basic strategy: the total-dependent chart for a set of rules.

A row's play is the best on average over its hands, each weighted by how often it arises. Those
weights and the hands' values depend on the other rows, so a column is revised until it settles.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..game.cards import ACE
from ..game.hand import Action, hand_of, splits_free
from ..game.rules import Rules, choosing_rules, playing_rules
from ..strategy.chart import HARD_ROWS, SOFT_ROWS, Chart, Row, total_row
from ..strategy.policy import Policy
from ..strategy.strategy import Strategy
from .facing import Facing, as_plays, facings
from .hands import Flags, Floats, Integers
from .kernels import ACTIONS, DOUBLE, HIT, SPLIT, STAND, SURRENDER, TIE
from .shoe import fresh_shoe
from .special_rows import CODE_FOR, with_telling_rows
from .tables import Stage, tables_for

_MAX_REVISIONS = 20  # two or three are usual
# The weight of hands that the chart never makes, which decide only rows that have no others.
_SELDOM = 1e-9
# Valuing a split exactly takes most of the time, so a rough value settles the clear choices. It
# leaves out resplits, which can tip only a choice that is closer than this, in bets.
_CLOSE_SPLIT = 0.05
# It also leaves the other hand's card in the shoe, which is worth less than this over its size.
_ONE_CARD_REMOVED = 8.0


def basic_chart(rules: Rules) -> Chart:
    """Return basic strategy for these rules."""
    return _basic_chart(choosing_rules(rules))


def policy_for(strategy: Strategy, rules: Rules, tabulated: bool = True) -> Policy:
    """Return the strategy as it is played under these rules, with basic strategy beneath it."""
    return Policy(strategy, rules, basic_chart, tabulated)


class _Column(NamedTuple):
    """The plays of the rows of totals against one upcard, as arrays by row."""

    first: Integers  # where it is legal
    fallback: Integers  # hit or stand
    open: Flags  # some hand of the row has a choice

    def code(self, row: int) -> str:
        return _code(self.first[row], self.fallback[row])


@lru_cache(maxsize=256)
def _basic_chart(rules: Rules) -> Chart:
    rows, row_of = _total_rows(rules)
    has_free_hands = rules.free_bets and rules.max_hands > 1
    cells: dict[tuple[Row, int], str] = {}
    for facing in facings(rules, fresh_shoe(rules)):
        real, values = _settle(facing, Stage.UNSPLIT, row_of, len(rows))
        free = _settle(facing, Stage.FREE, row_of, len(rows))[0] if has_free_hands else real
        for number, row in enumerate(rows):
            if real.open[number] or not row.qualifier:
                cells[row, facing.upcard] = real.code(number)
            if free.open[number] and has_free_hands:
                cells[row._replace(free=True), facing.upcard] = free.code(number)
        staged = [
            _actions(free if stage.free else real, facing.legal[stage], row_of)
            for stage in facing.stages
        ]
        plays = facing.without_resplits(as_plays(np.array(staged)))
        rough = facing.rough_split_values(plays).tolist()
        for (card, pair), split in zip(facing.hands.pairs.items(), rough, strict=True):
            if facing.legal[Stage.UNSPLIT, pair, SPLIT]:
                code = _pair_code(facing, card, plays, values[pair], split)
            else:
                code = cells[total_row(rules, hand_of([card, card])), facing.upcard]
            cells[Row("pair", card), facing.upcard] = code
    return Chart(with_telling_rows(cells, rules))


def possible_rows(rules: Rules) -> list[Row]:
    """Return every row of totals that these rules tell apart."""
    rows, _ = _total_rows(playing_rules(rules))
    return rows + [row._replace(free=True) for row in rows if rules.free_bets]


def _total_rows(rules: Rules) -> tuple[list[Row], Integers]:
    """Return the rows of totals, and each holding's place among them."""
    tables = tables_for(rules)
    numbers = {row: number for number, row in enumerate(HARD_ROWS + SOFT_ROWS)}
    by_shape = [
        [
            # Hands of under two cards carry no weight, so any row will do for them.
            numbers.setdefault(total_row(rules, shape, doubled), len(numbers))
            if shape.size >= 2
            else 0
            for shape in tables.hands.shapes.hands
        ]
        for doubled in range(tables.levels)
    ]
    return list(numbers), np.array(by_shape, np.int64)[:, tables.hands.shape_of].ravel()


def _settle(facing: Facing, stage: Stage, row_of: Integers, rows: int) -> tuple[_Column, Floats]:
    """Return the column and the values under it. Free hands are weighted as unsplit ones are."""
    legal = facing.legal[stage]
    splittable = facing.legal[Stage.UNSPLIT, : facing.hands.size, SPLIT]
    start = np.where(splittable, 0.0, facing.openings)  # such pairs have their own rows
    seldom = _SELDOM * facing.reach(legal, facing.openings)
    values = facing.values(legal, stage)
    actions = values.best
    for _ in range(_MAX_REVISIONS):
        weights = facing.reach(as_plays(actions), start) + seldom
        column = _best_column(values.actions, weights, legal, row_of, rows)
        previous, actions = actions, _actions(column, legal, row_of)
        if np.array_equal(actions, previous):
            break
        values = facing.values(as_plays(actions), stage)
    return column, values.actions


def _best_column(
    values: Floats, weights: Floats, legal: Flags, row_of: Integers, rows: int
) -> _Column:
    def gain(action: int, over: Floats, among: Flags) -> tuple[Floats, Flags]:
        """Return the mean gain by row over some hands, and whether the row has any of them."""
        counted = weights * among
        total = np.bincount(row_of, counted, rows)
        gained = np.bincount(row_of, counted * (values[:, action] - over), rows)
        return gained / np.where(total > 0, total, 1.0), total > 0

    # Hands that double or surrender count here too: the fallback is the play for the whole total.
    hitting, _ = gain(HIT, values[:, STAND], legal[:, HIT])
    fallback = np.where(hitting > TIE, HIT, STAND)
    plain = np.where(fallback[row_of] == HIT, values[:, HIT], values[:, STAND])
    first, most = fallback, np.zeros(rows)
    for action in DOUBLE, SURRENDER:
        # A pair that could be split comes to its total's row only after a split.
        gained, _ = gain(action, plain, legal[:, action] & ~legal[:, SPLIT])
        first, most = np.where(gained > most + TIE, action, first), np.maximum(gained, most)
    choosing = legal[:, HIT] | legal[:, DOUBLE] | legal[:, SPLIT] | legal[:, SURRENDER]
    has_choice = np.bincount(row_of, weights * choosing, rows) > 0
    return _Column(first, fallback, has_choice)


def _actions(column: _Column, legal: Flags, row_of: Integers) -> Integers:
    first = column.first[row_of]
    fallback = np.where(legal[:, HIT], column.fallback[row_of], STAND)
    return np.where(legal[np.arange(len(first)), first], first, fallback)


def _pair_code(facing: Facing, card: int, plays: Flags, unsplit: Floats, rough_split: float) -> str:
    """Return a pair's code, given the values of its other actions and a rough one of a split."""
    values = unsplit.tolist()
    legal = facing.legal[Stage.UNSPLIT, facing.hands.pairs[card]]

    def best(*actions: int) -> int:
        choice = STAND
        for action in actions:
            if legal[action] and values[action] > values[choice] + TIE:
                choice = action
        return choice

    values[SPLIT] = rough_split
    margin = _CLOSE_SPLIT + _ONE_CARD_REMOVED * facing.shoe.depletion / sum(facing.shoe.counts)
    rivals = best(HIT), best(HIT, DOUBLE, SURRENDER)
    close = any(abs(values[SPLIT] - values[rival]) < margin for rival in rivals)
    # The rough value knows nothing of split aces, of a bonus's cards or of a free split.
    on_bonus = total_row(facing.rules, hand_of([card, card])).bonus
    if close or card == ACE or on_bonus or splits_free(facing.rules, card):
        values[SPLIT] = facing.resplit_value(card, plays)  # a chart that splits a pair resplits it
    first = best(HIT, DOUBLE, SPLIT, SURRENDER)
    return _code(first, best(HIT) if first == DOUBLE else best(HIT, SPLIT))


def _code(first: int, fallback: int) -> str:
    actions: tuple[Action, ...] = (ACTIONS[first], ACTIONS[fallback])
    return CODE_FOR[actions[:1] if first == fallback else actions]
