"""This module works out basic strategy, which is the total-dependent chart for a set of rules.

A row's play is the best on average over its hands, each weighted by how often it arises. Those
weights and the hands' values depend on the other rows, so a column is revised until it settles.
With both of the dealer's cards in view, the average is also over the cards that make their total.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..game.cards import ACE, TEN
from ..game.hand import Action, Hand, hand_of, legal_actions, splits_free
from ..game.round import outliner_for
from ..game.rules import Rules, choosing_rules, playing_rules
from ..game.view import columns_at, games_seen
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


def code_at(cells: Cells, row: Row, column: int, rules: Rules) -> str:
    """Return the row's own code, or else what the row that stands in for it comes to there."""
    if code := cells.get((row, column)):
        return code
    code = next((cells[other, column] for other in fallbacks(row) if (other, column) in cells), "S")
    possible = tuple(action for action in CODES[code] if action in actions_for(row, rules))
    return CODE_FOR[possible or (Action.STAND,)]


def with_telling_rows(cells: Cells, rules: Rules) -> Cells:
    """Return `cells`, keeping a special row, whole, only if it changes some play.

    A free hand has a chart of its own, which is kept whole if any of it does.
    """
    kept = {(row, column): code for (row, column), code in cells.items() if not row.qualifier}
    chart = Chart(cells)
    sections: dict[Row | None, list[Row]] = {}
    for row in chart.special_rows:
        sections.setdefault(None if row == row.plain._replace(free=True) else row, []).append(row)
    for rows in sections.values():
        usual = {(row, at): code_at(kept, row, at, rules) for row in rows for at in chart.columns}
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


def basic_chart(rules: Rules, sees_hole_card: float = 0) -> Chart:
    """Return basic strategy, for a player who glimpses the hole card in this share of rounds."""
    first, *others = map(_basic_chart, games_seen(choosing_rules(rules), sees_hole_card))
    if not others:
        return first
    return Chart(with_telling_rows({**first.cells, **others[0].cells}, rules))


def policy_for(
    strategy: Strategy, rules: Rules, tabulated: bool = True, sees_hole_card: float = 0
) -> Policy:
    """Return the strategy as it is played under these rules, with basic strategy beneath it."""
    basic = partial(basic_chart, sees_hole_card=sees_hole_card)
    return Policy(strategy, rules, basic, tabulated, sees_hole_card)


class _Column(NamedTuple):
    """A column of a chart holds the play of each row of totals against one view of the dealer."""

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
    for at in columns_at(rules.exposed):
        alike = [each for each in facings(rules, fresh_shoe(rules)) if each.view.column == at]
        real, values = _settle(alike, Stage.UNSPLIT, totals)
        free = _settle(alike, Stage.FREE, totals)[0] if has_free_hands else real
        for row, code, is_open in zip(totals.rows, real.codes(), real.open, strict=True):
            if is_open or not row.qualifier:
                cells[row, at] = code
        if has_free_hands:
            for row, code in compress(zip(totals.rows, free.codes(), strict=True), free.open):
                cells[row._replace(free=True), at] = code
        facing = alike[0]  # the same actions are legal against all of them
        legal = facing.legal.take(totals.example_of, axis=1)
        staged = [
            _actions(free if stage.free else real, legal[stage], totals.row_of)
            for stage in facing.stages
        ]
        plays = facing.without_resplits(as_plays(np.array(staged)).take(totals.kind_of, axis=1))
        rough = np.array([each.rough_split_values(plays) for each in alike])
        for (card, pair), splits in zip(facing.hands.pairs.items(), rough.T, strict=True):
            if facing.legal[Stage.UNSPLIT, pair, SPLIT]:
                code = _pair_code(alike, card, plays, [own[pair] for own in values], splits)
            else:
                code = cells[total_row(rules, hand_of([card, card])), at]
            cells[Row("pair", card), at] = code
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


def _settle(alike: Sequence[Facing], stage: Stage, totals: _Rows) -> tuple[_Column, list[Floats]]:
    """Return the column for some facings, and each one's values under it.

    Free hands are weighted as unsplit ones are.
    """
    legal, chance = alike[0].legal[stage], sum(facing.chance for facing in alike)
    splittable = alike[0].legal[Stage.UNSPLIT, : alike[0].hands.size, SPLIT]
    openings = [facing.openings * (facing.chance / chance) for facing in alike]
    starts = [np.where(splittable, 0.0, own) for own in openings]  # such pairs have their own rows
    seldom = [_SELDOM * each.reach(legal, own) for each, own in zip(alike, openings, strict=True)]
    values = [facing.values(legal, stage) for facing in alike]
    actions, legal_by_kind = [own.best for own in values], legal[totals.example_of]
    for _ in range(_MAX_REVISIONS):
        weights = [
            facing.reach(as_plays(own), start) + rare
            for facing, own, start, rare in zip(alike, actions, starts, seldom, strict=True)
        ]
        column = _best_column([own.actions for own in values], weights, legal_by_kind, totals)
        chosen = _actions(column, legal_by_kind, totals.row_of)[totals.kind_of]
        if all(np.array_equal(own, chosen) for own in actions):
            break
        actions = [chosen] * len(alike)
        values = [facing.values(as_plays(chosen), stage) for facing in alike]
    return column, [own.actions for own in values]


def _best_column(
    values: list[Floats], weights: list[Floats], legal: Flags, totals: _Rows
) -> _Column:
    """Return each row's best play.

    `values` and `weights` are by facing and holding, and `legal` is by kind.
    """
    row_of, rows = totals.row_of, len(totals.rows)
    weight = np.bincount(totals.kind_of, sum(weights))
    both = list(zip(weights, values, strict=True))
    sums: dict[int, Floats] = {
        action: np.asarray(
            np.bincount(totals.kind_of, sum(often * worth[:, action] for often, worth in both)),
            float,
        )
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


def _pair_code(
    alike: Sequence[Facing], card: int, plays: Flags, unsplit: list[Floats], rough_splits: Floats
) -> str:
    """Return a pair's code, given each facing's values of other actions, and roughly of a split."""
    facing, pair = alike[0], alike[0].hands.pairs[card]
    weights = np.array([each.chance * each.openings[pair] for each in alike])
    weights /= weights.sum()
    values, legal = (weights @ unsplit).tolist(), facing.legal[Stage.UNSPLIT, pair].tolist()

    def best(*actions: int) -> int:
        choice = STAND
        for action in actions:
            if legal[action] and values[action] > values[choice] + TIE:
                choice = action
        return choice

    values[SPLIT] = weights @ rough_splits
    margin = _CLOSE_SPLIT + _ONE_CARD_REMOVED * facing.shoe.depletion / sum(facing.shoe.counts)
    rivals = best(HIT), best(HIT, DOUBLE, SURRENDER)
    close = any(abs(values[SPLIT] - values[rival]) < margin for rival in rivals)
    # The rough value knows nothing of split aces, of a bonus's cards or of a free split.
    on_bonus = (card, card) in facing.hands.bonus_cards
    if close or card == ACE or on_bonus or splits_free(facing.rules, card):
        # A chart that splits a pair resplits it.
        values[SPLIT] = weights @ [each.resplit_value(card, plays) for each in alike]
    first = best(HIT, DOUBLE, SPLIT, SURRENDER)
    return _code(first, best(HIT) if first == DOUBLE else best(HIT, SPLIT))


@cache
def _code(first: int, fallback: int) -> str:
    actions: tuple[Action, ...] = (ACTIONS[first], ACTIONS[fallback])
    return CODE_FOR[actions[:1] if first == fallback else actions]
