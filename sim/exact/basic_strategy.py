"""Basic strategy: the total-dependent chart for a set of rules.

A row's play is the best on average over its hands, each weighted by how often it arises. Those
weights and the hands' values depend on the other rows, so a column is revised until it settles.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..game.cards import ACE, CARDS, TEN
from ..game.hand import Action, Hand, hand_of, legal_actions, splits_free
from ..game.round import outliner_for
from ..game.rules import Rules, choosing_rules, playing_rules
from ..strategy.chart import CODES, HARD_ROWS, SOFT_ROWS, Chart, Row, fallbacks, total_row
from ..strategy.policy import Policy
from ..strategy.strategy import Strategy
from .hand_values import Facing, as_plays, facings
from .hands import Flags, Floats, Integers, fresh_shoe
from .kernels import ACTIONS, DOUBLE, HIT, SPLIT, STAND, SURRENDER, TIE
from .rule_tables import Stage, tables_for

CODE_FOR = {actions: code for code, actions in CODES.items()}

Cells = Mapping[tuple[Row, int], str]


def actions_for(row: Row, rules: Rules) -> frozenset[Action]:
    """Return all that a special row's hands could do, were their total the most promising."""
    hand, split_card = Hand(10, size=row.size or 2), TEN if row.free else None
    return legal_actions(rules, hand, TEN, split_card, rules.max_hands, row.doubled)


def code_at(cells: Cells, row: Row, upcard: int, rules: Rules) -> str:
    """Return the row's own code, or else what the row that stands in for it comes to there."""
    if code := cells.get((row, upcard)):
        return code
    code = next((cells[other, upcard] for other in fallbacks(row) if (other, upcard) in cells), "S")
    possible = tuple(action for action in CODES[code] if action in actions_for(row, rules))
    return CODE_FOR[possible or (Action.STAND,)]


def with_telling_rows(cells: Cells, rules: Rules) -> Cells:
    """Return `cells`, keeping a special row, whole, only if it changes some play.

    A free hand has a chart of its own, which is kept whole if any of it does.
    """
    kept = {(row, upcard): code for (row, upcard), code in cells.items() if not row.qualifier}
    sections: dict[Row | None, list[Row]] = {}
    for row in Chart(cells).special_rows:
        sections.setdefault(None if row == row.plain._replace(free=True) else row, []).append(row)
    for rows in sections.values():
        usual = {(row, up): code_at(kept, row, up, rules) for row in rows for up in CARDS}
        if any(cells.get(spot, code) != code for spot, code in usual.items()):
            kept |= {spot: cells.get(spot, code) for spot, code in usual.items()}
    return kept


def key_to(chart: Chart, rules: Rules) -> Iterator[str]:
    """Yield what a reader needs to know of the special rows."""
    outliner, rows = outliner_for(rules), chart.special_rows
    if any(row.size == outliner.longest - 1 for row in rows) and not outliner.is_charlie:
        yield f"Rows with {outliner.longest - 1} cards are for longer hands too."
    if any(row.bonus for row in rows):
        yield "Toward a bonus: two cards of 6-7-8 or 7-7-7."
    if any(row.doubled for row in rows):
        yield "On a doubled hand, D redoubles and R rescues. With no row, it stands."
    if any(row.doubled > 1 for row in rows):
        yield "A redoubled hand with no row of its own uses the row for one double fewer."


_MAX_REVISIONS = 20  # two or three are usual
# The weight of hands that the chart never makes, which decide only rows that have no others.
_SELDOM = 1e-9
# Valuing a split exactly takes most of the time, so a rough value settles the clear choices. It
# leaves out resplits, which can tip only a choice that is closer than this, in bets.
_CLOSE_SPLIT = 0.05
# It also leaves the other hand's card in the shoe, which is worth less than this over the shoe's
# size. The most found, over nine single-deck games, is 3.9.
_ONE_CARD_REMOVED = 6.0


def basic_chart(rules: Rules) -> Chart:
    """Return basic strategy for these rules."""
    return _basic_chart(choosing_rules(rules))


def policy_for(strategy: Strategy, rules: Rules, tabulated: bool = True) -> Policy:
    """Return the strategy as it is played under these rules, with basic strategy beneath it."""
    return Policy(strategy, rules, basic_chart, tabulated)


class _Column(NamedTuple):
    """These arrays hold the play of each row of totals against one upcard."""

    first: Integers  # where it is legal
    fallback: Integers  # hit or stand
    open: Flags  # some hand of the row has a choice

    def codes(self) -> list[str]:
        return list(map(_code, self.first.tolist(), self.fallback.tolist()))


class _Rows(NamedTuple):
    """This gives each *kind* of holding, a shape doubled so many times, its row of totals."""

    rows: list[Row]
    row_of: Integers  # by kind
    kind_of: Integers  # by holding
    example_of: Integers  # by kind: one of its holdings


@lru_cache(maxsize=256)
def _basic_chart(rules: Rules) -> Chart:
    totals = _total_rows(rules)
    has_free_hands = rules.free_bets and rules.max_hands > 1
    cells: dict[tuple[Row, int], str] = {}
    for facing in facings(rules, fresh_shoe(rules)):
        real, values = _settle(facing, Stage.UNSPLIT, totals)
        free = _settle(facing, Stage.FREE, totals)[0] if has_free_hands else real
        for row, code, is_open in zip(totals.rows, real.codes(), real.open, strict=True):
            if is_open or not row.qualifier:
                cells[row, facing.upcard] = code
        if has_free_hands:
            for row, code in compress(zip(totals.rows, free.codes(), strict=True), free.open):
                cells[row._replace(free=True), facing.upcard] = code
        legal = facing.legal.take(totals.example_of, axis=1)
        staged = [
            _actions(free if stage.free else real, legal[stage], totals.row_of)
            for stage in facing.stages
        ]
        plays = facing.without_resplits(as_plays(np.array(staged)).take(totals.kind_of, axis=1))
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
    rows = _total_rows(playing_rules(rules)).rows
    return rows + [row._replace(free=True) for row in rows if rules.free_bets]


def _total_rows(rules: Rules) -> _Rows:
    tables = tables_for(rules)
    hands, levels = tables.hands, np.arange(tables.levels)[:, None]
    numbers = {row: number for number, row in enumerate(HARD_ROWS + SOFT_ROWS)}
    row_of = [
        # Hands of under two cards carry no weight, so any row will do for them.
        numbers.setdefault(total_row(rules, shape, doubled), len(numbers)) if shape.size >= 2 else 0
        for doubled in range(tables.levels)
        for shape in hands.shapes.hands
    ]
    kind_of = levels * len(hands.example_of) + hands.shape_of
    example_of = levels * hands.size + hands.example_of
    return _Rows(list(numbers), np.array(row_of), kind_of.ravel(), example_of.ravel())


def _settle(facing: Facing, stage: Stage, totals: _Rows) -> tuple[_Column, Floats]:
    """Return the column and the values under it. Free hands are weighted as unsplit ones are."""
    legal = facing.legal[stage]
    splittable = facing.legal[Stage.UNSPLIT, : facing.hands.size, SPLIT]
    start = np.where(splittable, 0.0, facing.openings)  # such pairs have their own rows
    seldom = _SELDOM * facing.reach(legal, facing.openings)
    values, legal_by_kind = facing.values(legal, stage), legal[totals.example_of]
    actions = values.best
    plays = as_plays(actions)
    for _ in range(_MAX_REVISIONS):
        weights = facing.reach(plays, start) + seldom
        column = _best_column(values.actions, weights, legal_by_kind, totals)
        previous, actions = actions, _actions(column, legal_by_kind, totals.row_of)[totals.kind_of]
        if np.array_equal(actions, previous):
            break
        plays = as_plays(actions)
        values = facing.values(plays, stage)
    return column, values.actions


def _best_column(values: Floats, weights: Floats, legal: Flags, totals: _Rows) -> _Column:
    """Return each row's best play, given `values` and `weights` by holding, and `legal` by kind."""
    row_of, rows = totals.row_of, len(totals.rows)
    weight = np.bincount(totals.kind_of, weights)
    sums: dict[int, Floats] = {
        action: np.asarray(np.bincount(totals.kind_of, weights * values[:, action]), float)
        for action in (HIT, STAND, DOUBLE, SURRENDER)
    }

    def mean_gain(action: int, over: Floats, among: Flags) -> Floats:
        total = np.bincount(row_of, weight * among, rows)
        gained = np.bincount(row_of, (sums[action] - over) * among, rows)
        return gained / np.where(total > 0, total, 1.0)

    # Hands that double or surrender count here too: the fallback is the play for the whole total.
    fallback = np.where(mean_gain(HIT, sums[STAND], legal[:, HIT]) > TIE, HIT, STAND)
    plain = np.where(fallback[row_of] == HIT, sums[HIT], sums[STAND])
    first, most = fallback, np.zeros(rows)
    for action in DOUBLE, SURRENDER:
        # A pair that could be split comes to its total's row only after a split.
        gained = mean_gain(action, plain, legal[:, action] & ~legal[:, SPLIT])
        first, most = np.where(gained > most + TIE, action, first), np.maximum(gained, most)
    has_choice = np.bincount(row_of, weight * (legal.sum(axis=1) > 1), rows) > 0
    return _Column(first, fallback, has_choice)


def _actions(column: _Column, legal: Flags, row_of: Integers) -> Integers:
    """Return the column's action on each kind of holding."""
    first = column.first[row_of]
    fallback = np.where(legal[:, HIT], column.fallback[row_of], STAND)
    return np.where(legal[np.arange(len(first)), first], first, fallback)


def _pair_code(facing: Facing, card: int, plays: Flags, unsplit: Floats, rough_split: float) -> str:
    """Return a pair's code, given the values of its other actions and a rough one of a split."""
    values = unsplit.tolist()
    legal = facing.legal[Stage.UNSPLIT, facing.hands.pairs[card]].tolist()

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
    on_bonus = (card, card) in facing.hands.bonus_cards
    if close or card == ACE or on_bonus or splits_free(facing.rules, card):
        values[SPLIT] = facing.resplit_value(card, plays)  # a chart that splits a pair resplits it
    first = best(HIT, DOUBLE, SPLIT, SURRENDER)
    return _code(first, best(HIT) if first == DOUBLE else best(HIT, SPLIT))


@cache
def _code(first: int, fallback: int) -> str:
    actions: tuple[Action, ...] = (ACTIONS[first], ACTIONS[fallback])
    return CODE_FOR[actions[:1] if first == fallback else actions]
