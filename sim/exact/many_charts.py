"""This module finds the exact house edges of many charts at once.

Start from a player who always stands. Any other action on a hand then has a *gain*: the chance of
that hand's cards in one given order, times what the action adds if the player stands afterwards.
Gains depend only on the rules, so they are worked out once. A chart's return is that of standing,
plus the gain of each action that it takes, once for every order of cards that leads it there. That
sum needs no arithmetic but addition, and is taken for a block of charts side by side.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..compiling.kernels import lean_kernel
from ..errors import StrategyError
from ..game.cards import CARDS
from ..game.hand import Action
from ..game.rules import Rules, RulesLike, as_rules, playing_rules
from ..game.view import DEALER_HANDS, column_name
from ..strategy.chart import CODES, Chart, Row, play_of
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, rules_for
from ..strategy.unused_plays import warn_of_idle_parts
from .basic_strategy import basic_chart, policy_for, possible_rows
from .charting import UPCARD_NAMES
from .edge import edge
from .hand_values import Facing, as_plays, facings
from .hands import BUST, Flags, Floats, Integers, fresh_shoe
from .kernels import ACTIONS, DOUBLE, HIT, SPLIT, STAND, SURRENDER, VALUES
from .rule_tables import NO_CHOICE, Stage, tables_for

Bytes: TypeAlias = NDArray[np.int8]
Layout: TypeAlias = tuple[Row, ...]  # a chart's rows, in the order that it lists them
Charts: TypeAlias = "Iterable[Any] | Mapping[Any, Any] | StrategyLike"

_BLOCK = 64  # charts at a time: enough to vectorise, and few enough to stay in the cache
_DEALER_HANDS = [column_name(column) for column in DEALER_HANDS]
_CODE_NUMBERS = {code: number for number, code in enumerate(CODES)}
_LEFT_OUT = -1


def edges(rules: RulesLike, strategies: Charts) -> "pd.Series[float]":
    """Return the exact house edge of each strategy, as `edge` gives it.

    `strategies` is a list or a dict of anything that `edge` takes, or an array of codes shaped
    charts by rows by upcards, in the layout of `cutcard.chart(rules)`. Charts are graded
    together, by the thousand. A strategy with a function, overrides, insurance or mistakes takes
    as long as `edge` does, and so does any chart under `exposed`.

    The Series is indexed by a dict's keys, by the names of strategies that all have different
    ones, and otherwise by position.

    >>> edges("6D S17 DAS LS", ["basic", "never-split"]).round(4).to_dict()
    {'basic': 0.0033, 'never-split': 0.009}
    """
    labels, sources = _labelled(strategies)
    game = as_rules(rules_for(rules, *sources))
    playing, found, names = playing_rules(game), np.empty(len(sources)), []
    by_layout: dict[Layout, dict[int, Bytes]] = {}
    for place, source in enumerate(sources):
        try:
            chart = _read(source, playing)
            if isinstance(chart, Strategy):
                found[place] = edge(game, chart)
            else:
                by_layout.setdefault(chart.layout, {})[place] = chart.codes
        except StrategyError as error:
            label = place if labels is None else labels[place]
            raise StrategyError(f"strategies[{label!r}]: {error}") from None
        names.append(chart.name)
    for layout, charts in by_layout.items():
        _warn_of_idle_rows(playing, layout)
        found[list(charts)] = _grade(playing, layout, np.array(list(charts.values())))
    if labels is None and len(set(names) - {"chart"}) == len(names):
        labels = names
    graded = pd.Series(found, labels, name="house_edge")
    graded.attrs["rules"] = str(game)
    return graded


class _CodedChart(NamedTuple):
    """This strategy is only a chart, with a code for every choice."""

    name: str
    layout: Layout
    codes: Bytes  # by row and upcard: the code's place in CODES


def _labelled(strategies: Charts) -> tuple[Any, list[Any]]:
    """Return the labels that the strategies came with, if any, and the strategies in a list."""
    if isinstance(strategies, Mapping):
        return list(strategies), list(strategies.values())
    if isinstance(strategies, pd.Series):
        return strategies.index, list(strategies)
    is_one = isinstance(strategies, str | os.PathLike | pd.DataFrame)
    is_one |= isinstance(strategies, np.ndarray) and strategies.ndim == 2
    if is_one or not isinstance(strategies, Iterable):
        return None, [strategies]
    return None, list(strategies)


def _read(source: Any, rules: Rules) -> _CodedChart | Strategy:
    """Return a chart's codes as numbers, or a strategy that is more than a chart as it is.

    A table that is written just as `cutcard.chart` writes one is spared the reader of chart files.
    """
    columns, across = (_DEALER_HANDS, "columns") if rules.exposed else (UPCARD_NAMES, "upcards")
    if isinstance(source, np.ndarray | list | tuple):
        layout, cells = _basic_layout(rules), np.asarray(source, object)
        if cells.shape != (len(layout), len(columns)):
            raise StrategyError(
                f"A chart's codes must be {len(layout)} rows by {len(columns)} {across} under these"
                f" rules, as in cutcard.chart(rules), not {cells.shape}."
            )
        if chart := _coded("chart", layout, cells.ravel().tolist(), rules):
            return chart
        source = pd.DataFrame(cells, pd.Index(map(str, layout), name="hand"), columns)
    elif isinstance(source, pd.DataFrame) and source.columns.tolist() == UPCARD_NAMES:
        layout = _layout_named(rules, tuple(source.index.tolist()))
        if chart := _coded("chart", layout, source.to_numpy().ravel().tolist(), rules):
            return chart
    strategy = load_strategy(source)
    play = basic_chart(rules) if strategy.play is None else strategy.play
    more = strategy.overrides, strategy.count, strategy.indices, strategy.seeks_indices
    if not isinstance(play, Chart) or any(more) or strategy.mistakes or play.fill:
        return strategy
    if strategy.insurance or strategy.insure or play.has_dealer_hands:
        return strategy
    layout = tuple(dict.fromkeys(row for row, _ in play.cells))
    codes = [play.cells.get((row, upcard)) for row in layout for upcard in CARDS]
    return _coded(strategy.name, layout, codes, rules) or strategy


def _coded(name: str, layout: Layout, cells: Sequence[Any], rules: Rules) -> _CodedChart | None:
    """Return the chart, or None unless its rows are complete and hold only codes that suit them."""
    if rules.exposed or (reading := _reading(rules, layout)) is None:
        return None
    try:
        codes = np.fromiter(map(_CODE_NUMBERS.__getitem__, cells), np.int8).reshape(-1, len(CARDS))
    except (KeyError, TypeError):
        return None
    suitable = np.take_along_axis(reading.suitable, codes, axis=1).all()
    return _CodedChart(name, layout, codes) if suitable else None


@lru_cache(maxsize=32)
def _basic_layout(rules: Rules) -> Layout:
    return tuple(basic_chart(rules).rows)


@lru_cache(maxsize=32)
def _layout_named(rules: Rules, labels: tuple[object, ...]) -> Layout:
    """Return the rows that have these labels, or no rows if a label is strange or repeated."""
    rows = {str(row): row for row in (*_basic_layout(rules), *possible_rows(rules))}
    known = {rows[label]: None for label in labels if isinstance(label, str) and label in rows}
    return tuple(known) if len(known) == len(labels) else ()


class _Reading(NamedTuple):
    """This says how charts of one layout answer each of `Tables.situations`."""

    rows: Integers  # by situation: the place of the row that answers it
    actions: Bytes  # by situation and code: the action that is taken
    suitable: Flags  # by row and code: a chart file may have the code there


def _blank_chart(layout: Layout) -> Chart:
    return Chart({(row, upcard): "S" for row in layout for upcard in CARDS})


@lru_cache(maxsize=32)
def _reading(rules: Rules, layout: Layout) -> _Reading | None:
    """Return None if a row is missing, or if a pair might be split at first and not again."""
    if any(row.kind == "pair" and row.qualifier for row in layout):
        return None
    chart, situations = _blank_chart(layout), tables_for(rules).situations
    rows = np.zeros(len(situations), np.int64)
    actions = np.full((len(situations), len(CODES)), STAND, np.int8)
    for number, situation in enumerate(situations[1:], start=1):
        if (row := chart.row_for(situation)) in layout:
            rows[number] = layout.index(row)
            actions[number] = [ACTIONS.index(play_of(code, situation)) for code in CODES]
        elif not situation.doubled:  # a doubled hand with no row stands
            return None
    suitable = [[_suits(row, named) for named in CODES.values()] for row in layout]
    return _Reading(rows, actions, np.array(suitable))


def _suits(row: Row, actions: tuple[Action, ...]) -> bool:
    """Say whether a code's actions make sense in a row. The reader explains any that don't."""
    splits_a_total = Action.SPLIT in actions and row.kind != "pair"
    return not splits_a_total and not (row.doubled and Action.HIT in actions)


def _warn_of_idle_rows(rules: Rules, layout: Layout) -> None:
    warn_of_idle_parts(policy_for(Strategy(_blank_chart(layout)), rules))


def _grade(rules: Rules, layout: Layout, codes: Bytes) -> Floats:
    """Return the house edges of charts whose codes are given by chart, row and upcard."""
    reading, house_edges = _reading(rules, layout), np.zeros(len(codes))
    assert reading
    situations = np.arange(len(reading.rows))[:, None]
    for place, gains in enumerate(_gains_by_upcard(rules)):
        # The charts of a search have most of their columns in common.
        columns = np.ascontiguousarray(codes[:, :, place]).view(f"V{len(layout)}").ravel()
        _, firsts, alike = np.unique(columns, return_index=True, return_inverse=True)
        actions = reading.actions[situations, codes[firsts, :, place].T[reading.rows]]
        house_edges -= gains.facing.chance * gains.returns(actions)[alike]
    return house_edges


class _Tree(NamedTuple):
    """This lists the holdings that some first two cards lead to, ascending, with their gains.

    Holdings that have no choice are left out, since their gains are 0.
    """

    starts: Integers  # the place of the first two cards, once for each way of being dealt them
    choices: Integers  # by place: the holding's number among `Tables.situations`
    legal: Flags  # by place and action
    following: NDArray[np.int32]  # the next place, if any, by place, hit or double, and card
    gains: Floats  # by place and action

    def gained(self, actions: Bytes) -> Floats:
        """Return each chart's sum of gains, given its `actions` by situation and chart."""
        totals, scratch = np.zeros(actions.shape[1]), np.empty((len(self.gains) + 1, _BLOCK))
        _sum_gains(self, np.ascontiguousarray(actions), scratch, totals)
        return totals


class _Gains:
    """This holds every action's gain against one upcard. A split's are found when needed."""

    def __init__(self, facing: Facing) -> None:
        self.facing, hands = facing, facing.hands
        self._choices = facing.tables.choices(facing.upcard)
        self._standing = as_plays(np.full(self._choices.shape, STAND))
        values = facing.values(self._standing[Stage.UNSPLIT]).actions
        self._stood = facing.openings * values[: hands.size, STAND]
        chances = self._order_chances(np.array(facing.shoe.counts), hands.counts)
        gains = self._gains(values, chances, hands.numbers)
        self._unsplit = self._tree(Stage.UNSPLIT, hands.two_cards.ravel(), gains)
        self._split = cache(self._split_gains)

    def returns(self, actions: Bytes) -> Floats:
        """Return the value of a round for each chart, given its actions by situation and chart."""
        returns = self._stood.sum() + self._unsplit.gained(actions)
        for card, pair in self.facing.hands.pairs.items():
            splitting = np.flatnonzero(actions[self._choices[Stage.UNSPLIT, pair]] == SPLIT)
            if len(splitting):
                stood, trees = self._split(card)
                own = actions.take(splitting, axis=1)
                value = stood + sum(tree.gained(own) for tree in trees)
                returns[splitting] += self.facing.openings[pair] * value - self._stood[pair]
        return np.asarray(returns)

    def _split_gains(self, card: int) -> tuple[float, list[_Tree]]:
        """Return the value of splitting and then standing, and the gains of playing on.

        A chart that splits a pair also resplits it. A hand that pairs again and can't be split
        counts with another weight than the rest, so it has a tree of its own.
        """
        facing, position = self.facing, CARDS.index(card)
        plays, seconds = facing.with_resplits(card, self._standing), facing.hands.second_cards(card)
        parts = facing.split_hands(card, plays)
        shoes, held = facing.split_shoes(card, parts), facing.hands.containing(card)
        drawn = facing.hands.counts[held] - (np.arange(len(CARDS)) == position)
        chances = [self._order_chances(left, drawn) for left in shoes.seconds]
        by_stage: dict[Stage, Floats] = {}
        for part, values in zip(parts, facing.split_values(parts, shoes, held), strict=True):
            gains = by_stage.setdefault(part.stage, np.zeros((2, *values.actions.shape[1:])))
            for matches, all_match in enumerate(shoes.chances):
                own = self._gains(values.actions[matches], all_match * chances[matches], held)
                for sign, term in part.terms_for(matches):
                    gains[0] += sign * term.unpaired * own
                    gains[1] += sign * term.paired * own
        starts = np.delete(seconds, position), seconds[[position]]
        trees = [
            self._tree(stage, own_starts, own)
            for stage, gains in by_stage.items()
            for own_starts, own in zip(starts, gains, strict=True)
        ]
        return facing.split_value(card, plays), trees

    def _order_chances(self, shoe: Integers, counts: Integers) -> Floats:
        """Return the chance of drawing each set of cards in `counts` in one given order."""
        sizes = counts.sum(axis=1)
        gone = self.facing.shoe.depletion * np.arange(sizes.max())
        left = np.maximum(np.append(shoe, shoe.sum())[:, None] - gone, 0.0)
        ways = np.column_stack([np.ones(len(left)), left.cumprod(axis=1)])
        return np.asarray(ways[np.arange(len(CARDS)), counts].prod(axis=1) / ways[-1, sizes])

    def _gains(self, values: Floats, chances: Floats, hands: Integers) -> Floats:
        """Return the gains by holding and action, given the values and chances of `hands`."""
        by_level = values.reshape(-1, self.facing.hands.size, len(ACTIONS))
        gains, own = np.zeros(by_level.shape), by_level[:, hands]
        gains[:, hands] = chances[:, None] * (own - own[..., [STAND]])
        return gains.reshape(values.shape)

    def _tree(self, stage: Stage, starts: Integers, gains: Floats) -> _Tree:
        hands, legal, choices = self.facing.hands, self.facing.legal[stage], self._choices[stage]
        reach = self.facing.reach(legal, np.bincount(starts, minlength=hands.size).astype(float))
        holdings = np.flatnonzero((reach > 0) & (choices != NO_CHOICE))
        places = np.full(len(choices) + hands.size, _LEFT_OUT, np.int32)
        places[holdings] = np.arange(len(holdings))
        made = hands.successors[holdings % hands.size]
        level = (holdings - holdings % hands.size)[:, None]
        following = np.stack([places[level + made], places[level + hands.size + made]], axis=1)
        following = np.where(made[:, None] == BUST, _LEFT_OUT, following)
        firsts = places[starts][places[starts] != _LEFT_OUT]
        return _Tree(firsts, choices[holdings], legal[holdings], following, gains[holdings])


@lru_cache(maxsize=2)  # each takes some 30 MB
def _gains_by_upcard(rules: Rules) -> list[_Gains]:
    return [_Gains(facing) for facing in facings(rules, fresh_shoe(rules))]


@lean_kernel
def _sum_gains(tree: _Tree, actions: Bytes, scratch: Floats, totals: Floats) -> None:
    """Add to `totals` what each chart gains over standing, from the longest hands back.

    A row of `scratch` holds what a block of charts gains from one holding on. The last row holds
    what they would gain by the action that is being weighed.
    """
    weighed = scratch[len(tree.gains)]
    for first in range(0, len(totals), _BLOCK):
        lanes = min(_BLOCK, len(totals) - first)
        for place in range(len(tree.gains) - 1, -1, -1):
            own, chosen = scratch[place], actions[tree.choices[place], first:]
            for lane in range(lanes):
                own[lane] = 0.0
            for action in HIT, DOUBLE, SURRENDER:
                if not tree.legal[place, action]:
                    continue
                gain = tree.gains[place, action]
                for lane in range(lanes):
                    weighed[lane] = gain
                for card in range(0 if action == SURRENDER else VALUES):
                    following = tree.following[place, 1 if action == DOUBLE else 0, card]
                    if following != _LEFT_OUT:
                        later = scratch[following]
                        for lane in range(lanes):
                            weighed[lane] += later[lane]
                for lane in range(lanes):
                    own[lane] += weighed[lane] * (chosen[lane] == action)
        for start in tree.starts:
            for lane in range(lanes):
                totals[first + lane] += scratch[start, lane]
