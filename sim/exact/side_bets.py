"""This module finds what a side bet is worth on a fresh shoe, and what each card's removal adds."""

import math
from collections import Counter
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..game.cards import ACE, CARDS, DECK, FACES, TEN, copies_in
from ..game.hand import EMPTY_HAND, add_card, hand_of
from ..game.round import Game, game_of
from ..game.rules import Rules, RulesLike, as_rules, rules_rows
from ..game.side_bets import MOST_BUST_CARDS
from ..layout import Block, Table, Verbose, as_html, as_text, facts_table
from ..strategy.side_bets import PaysLike, PayTable, SideBetLike, pay_table
from .hands import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd

_VALUES = np.array([card.value for card in DECK])
_ALIKE = 1e-9  # effects that are closer differ by rounding


def side_bet(
    name: SideBetLike, rules: RulesLike = None, *, pays: PaysLike | None = None
) -> "SideBetOdds":
    """Return the exact odds of a side bet with a fresh shoe.

    name: a built-in such as "21+3", a function of the opening cards, or "file.py:name".
    pays: to one, the best line first, as in "25/12/6". By default, a common table.

    >>> print(f"{cutcard.side_bet('21+3').house_edge:.1%}")
    3.2%
    """
    return SideBetOdds(pay_table(name, pays), as_rules(rules))


class SideBetOdds:
    """`side_bet` returns this. Figures are of one unit, and `hit_rate` is the chance of a win."""

    def __init__(self, table: PayTable, rules: Rules) -> None:
        self.rules, self.side_bet, self.pays = str(rules), table.name, table.written
        game, nets = game_of(rules), np.array(table.pays, float)
        chances = line_chances(table, game)
        self.house_edge, self.hit_rate = -float(chances @ nets), float(chances[nets > 0].sum())
        self.sd = math.sqrt(chances @ (nets + self.house_edge) ** 2)
        self._lines = [
            {"line": line, "pays": net, "chance": chance, "return": net * chance}
            for line, net, chance in zip(table.lines, nets.tolist(), chances.tolist(), strict=True)
        ]
        self._table, self._game = table, game

    @cached_property
    def _effects(self) -> list[dict[str, Any]]:
        depletes = self._game.pack.depletion
        return _effects_of_removal(self._table, self._game, -self.house_edge) if depletes else []

    @property
    def lines(self) -> "pd.DataFrame":
        """This table has what each line pays, its chance, and its part of the return."""
        return _frame(self._lines, ["line", "pays", "chance", "return"])

    @property
    def effects(self) -> "pd.DataFrame":
        """This is what removing one card adds to the return, by face or if need be by suit."""
        return _frame(self._effects, ["card", "effect"])

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        figures = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return figures | {
            "lines": list(map(dict, self._lines)),
            "effects": list(map(dict, self._effects)),
        }

    def _blocks(self) -> list[Block]:
        facts = [
            ["Side bet", f"{self.side_bet}, paying {self.pays}"],
            ["House edge", f"{self.house_edge:z.4%}"],
            ["SD", f"{self.sd:.3f}"],
            ["Hit rate", f"{self.hit_rate:.4%}"],
        ]
        lines = [["line", "pays", "chance", "one in", "return"]]
        for line, pays, chance, part in (row.values() for row in self._lines):
            odds = f"{1 / chance:,.1f}" if chance else "never"
            lines.append([line, f"{pays:,.10g}", f"{chance:.6%}", odds, f"{part:+z.4%}"])
        effects = [[row["card"], f"{row['effect']:+z.4%}"] for row in self._effects]
        return [
            facts_table(facts),
            Table(lines),
            Verbose([Table([["card", "effect of removal"], *effects])] if effects else []),
            facts_table(rules_rows(Rules.parse(self.rules), exact=True)),
        ]

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def _frame(rows: list[dict[str, Any]], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd  # which the command line goes without

    return pd.DataFrame(rows, columns=columns).set_index(columns[0])


def _effects_of_removal(table: PayTable, game: Game, fresh: float) -> list[dict[str, Any]]:
    nets, held = np.array(table.pays, float), copies_in(game.pack.counts)
    effects = {
        card: float(line_chances(table, game, removed=identity) @ nets) - fresh
        for identity, card in enumerate(DECK)
        if held[identity]
    }
    named: dict[str, float] = {}
    for face in FACES:
        own = {str(card): effect for card, effect in effects.items() if card.face == face}
        alike = own and max(own.values()) - min(own.values()) < _ALIKE
        named |= {face: next(iter(own.values()))} if alike else own
    return [{"card": card, "effect": effect} for card, effect in named.items()]


def line_chances(table: PayTable, game: Game, removed: int | None = None) -> Floats:
    """Return each line's chance from the game's pack, less any card of the identity `removed`.

    Whatever the players draw, the dealer's cards are as likely to be any as those off the top.
    """
    held = np.array(copies_in(game.pack.counts), float) - (np.arange(len(DECK)) == removed)
    chances = _bust_chances(game, held) if table.on_bust else _opening_chances(game, held)
    lines = np.broadcast_to(table.line_of, chances.shape)
    return np.asarray(np.bincount(lines.ravel(), chances.ravel(), len(table.lines)), float)


def _opening_chances(game: Game, held: Floats) -> Floats:
    """Return the chances by our two cards, the upcard, and whether the dealer has a natural."""
    taken = game.pack.depletion
    first, second, upcard = np.ix_(*[range(len(DECK))] * 3)
    ways = held[first] * (held[second] - taken * (second == first))
    ways = ways * (held[upcard] - taken * (upcard == first) - taken * (upcard == second))
    completes = _VALUES[:, None] + _VALUES == ACE + TEN
    left = (completes @ held)[upcard] - taken * completes[upcard, first]
    natural = (left - taken * completes[upcard, second]) / (held.sum() - 3 * taken)
    return np.asarray(np.stack([ways * (1 - natural), ways * natural], axis=-1) / ways.sum())


def _bust_chances(game: Game, held: Floats) -> Floats:
    """Return the chances by the number of cards in the dealer's bust, with no bust at 0."""
    drawn, orders = _busts(game)
    by_value = np.bincount(_VALUES, held)[list(CARDS)]
    steps = game.pack.depletion * np.arange(drawn.sum(axis=1).max())

    def ways(cards: float) -> Floats:
        """Count the ways to draw each number of cards, in order, from so many."""
        return np.concatenate([[1], np.cumprod(cards - steps)])

    chances = orders / ways(by_value.sum())[drawn.sum(axis=1)]
    for cards, taken in zip(by_value, drawn.T, strict=True):
        chances = chances * ways(cards)[taken]
    by_size = np.bincount(np.minimum(drawn.sum(axis=1), MOST_BUST_CARDS), chances)
    return np.concatenate([[1 - by_size.sum()], by_size[1:]])


@lru_cache(maxsize=8)
def _busts(game: Game) -> tuple[Integers, Integers]:
    """Find each set of cards with which the dealer busts, and how many orders lead to it."""
    drawing, busts = Counter({EMPTY_HAND.cards: 1}), Counter[tuple[int, ...]]()
    while drawing:
        earlier, drawing = drawing, Counter()
        for cards, orders in earlier.items():
            for hand in (add_card(hand_of(cards or ()), card) for card in CARDS):
                assert hand.cards
                if game.dealer_result(hand) is None:
                    drawing[hand.cards] += orders
                elif hand.total > 21:
                    busts[hand.cards] += orders
    drawn = [[cards.count(card) for card in CARDS] for cards in busts]
    return np.array(drawn), np.array(list(busts.values()))


def describe_odds(odds: SideBetOdds) -> list[Block]:
    """Return a side bet's edge and lines. The long form adds its effects of removal."""
    return odds._blocks()
