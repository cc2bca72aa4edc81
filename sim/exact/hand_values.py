"""This module finds what each action is worth to every hand, and which is best.

Values are in initial bets, and are taken before any peek: they include the dealer's naturals.
*Plays* are flags by stage, holding and action, with one action set for each that can arise. For a
mixed strategy they are the actions' chances. An undoubled hand's holding has the hand's own number.

A split hand is played by its own cards and the upcard, without regard to the other hands.
"""

import operator
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from ..game.cards import CARDS
from ..game.hand import splits_free
from ..game.rules import Rules
from ..game.view import View, games_seen
from .dealer import chances_beside_every_hand, chances_beside_split_hands, dealer_showing
from .hands import Flags, Floats, Integers, Shoe
from .kernels import ACTIONS, NATURAL, NO_CARD, SPLIT, STAND, Payoffs, find_values, spread_reach
from .rule_tables import Stage, paired_stage, stage_after_splitting, tables_for
from .splits import Resplits, Term, split_terms

Plays: TypeAlias = Flags | Floats

_ONE_ACTION = np.eye(len(ACTIONS), dtype=np.bool_)
_ONE_CARD = np.eye(len(CARDS))
_NOT_SPLIT = 1.0 - _ONE_ACTION[SPLIT]
_NO_CHANCES = np.zeros((0, len(ACTIONS)))


def as_plays(actions: Integers) -> Flags:
    """Turn actions' numbers into plays, each with one flag set."""
    return _ONE_ACTION.take(actions, axis=0)


class Values(NamedTuple):
    """This says what each holding is worth. Several shoes, if valued, are the first axis."""

    actions: Floats  # by holding and action; a split's is left at 0
    best: Integers  # by holding: the best of its options, a split aside
    worth: Floats  # by holding: of that option, or of the mix, if there is no split


class SplitHands(NamedTuple):
    """These split hands are played and paid alike, and `counted` says how often they count."""

    stage: Stage
    plays: Plays  # by holding and action: whether it is an option, or else its chance
    paired_again: Plays  # by action, for the one hand that may be split again
    payoffs: Payoffs
    counted: tuple[tuple[int, tuple[Term, ...]], ...]  # each sum of terms, with its sign

    def terms_for(self, matches: int) -> list[tuple[int, Term]]:
        """Return the terms that have so many matching cards out, each after its sign."""
        return [(sign, terms[matches]) for sign, terms in self.counted if matches < len(terms)]


class SplitShoes(NamedTuple):
    """A split hand is played from one of these shoes, by how many later cards matched the pair."""

    counts: Integers  # by matches and card; the hand's own cards are still in it
    seconds: Integers  # the same, less the hand's first card
    chances: list[float]  # that so many given cards all match


class Facing:
    """This values the player's hands against the dealer's cards in view, dealt from `shoe`.

    Two cards are worth the same in either order, so `views` and `chance` take in both orders.
    """

    def __init__(self, rules: Rules, shoe: Shoe, upcard: int, hole: int | None = None) -> None:
        self.rules, self.upcard, self.view = rules, upcard, View(upcard, hole)
        self.chance, self.shoe = shoe.chance(upcard), shoe.without([upcard])
        self.views = [self.view]
        if hole is not None:
            self.views += [View(hole, upcard)] if hole != upcard else []
            self.chance *= len(self.views) * self.shoe.chance(hole)
            self.shoe = self.shoe.without([hole])
        self.tables = tables_for(rules)
        self._dealer = dealer_showing(self.tables.game, upcard, hole)
        self.hands, self.stages = self.tables.hands, self.tables.stages
        self._paired_stages = [stage for stage in self.stages if stage.paired_again]
        self._cards = np.array([self.shoe.counts], np.int64)
        # A game's edge asks again for the splits that were valued to find its chart.
        self._last_splits: dict[int, tuple[object, float]] = {}

    @property
    def legal(self) -> Flags:
        """This says whether each action is legal, by stage, holding and action."""
        legal = self.tables.legal(self.upcard)
        return legal & _ONE_ACTION[STAND] if self.view.is_natural else legal

    @cached_property
    def openings(self) -> Floats:
        """This is each hand's chance of being the first two cards."""
        counts = np.array(self.shoe.counts, np.float64)
        seconds = counts - self.shoe.depletion * _ONE_CARD
        chances = counts[:, None] * seconds / (counts.sum() * (counts.sum() - self.shoe.depletion))
        hands = self.hands.two_cards.ravel()
        return np.bincount(hands, chances.ravel(), self.hands.size).astype(np.float64)

    @property
    def dealer_chances(self) -> Floats:
        """This is the chance of each dealer result, beside each unsplit hand."""
        return chances_beside_every_hand(self._dealer, self.shoe, self.hands)

    def reach(self, plays: Flags, start: Floats) -> Floats:
        """Return the chance of each holding, given a stage's plays and the chances to `start`."""
        return self._reach(plays, start, self._cards[0])[: len(plays)]

    def values(self, options: Plays, stage: Stage = Stage.UNSPLIT) -> Values:
        """Return every holding's values, for a player who takes the best of a stage's `options`."""
        payoffs, hands = self.tables.payoffs(stage, stage is Stage.UNSPLIT), self.hands.numbers
        found = self._values(options, payoffs, self._cards, hands, self.dealer_chances, True)
        return Values(found.actions[0], found.best[0], found.worth[0])

    def worth(self, options: Plays, stage: Stage = Stage.UNSPLIT, last: bool = True) -> Floats:
        """Return just each hand's worth. Of split hands, the `last` carries the original bet."""
        payoffs, hands = self.tables.payoffs(stage, last), self.hands.numbers
        found = self._values(options, payoffs, self._cards, hands, self.dealer_chances, False)
        return found.worth[0, : self.hands.size]

    def expected(self, plays: Plays) -> float:
        """Return the value of a round that is played by `plays`, without insurance."""
        values = self.worth(plays[Stage.UNSPLIT])
        for card, pair in self.hands.pairs.items():
            if (splits := float(plays[Stage.UNSPLIT, pair, SPLIT])) and self.openings[pair]:
                values[pair] = (1 - splits) * values[pair] + splits * self.split_value(card, plays)
        return float((self.openings * values).sum())

    def split_value(self, card: int, plays: Plays) -> float:
        """Return the value of splitting a pair of `card`, over all the hands that it makes."""
        parts, pair = self.split_hands(card, plays), self.hands.pairs[card]
        shoes, start = self.split_shoes(card, parts), np.zeros(self.hands.size)
        start[self.hands.second_cards(card)] = 1
        taken = np.logical_or(parts[0].plays, parts[-1].plays)
        taken[pair] |= np.logical_or(parts[0].paired_again, parts[-1].paired_again)
        reach = self._reach(taken, start, shoes.counts[0]).reshape(-1, self.hands.size)
        held = np.flatnonzero(reach.sum(axis=0) > 0)
        holdings = np.add.outer(np.arange(0, len(taken), self.hands.size), held)
        question = [
            (part.counted, part.paired_again.tobytes(), part.plays.take(holdings, 0).tobytes())
            for part in parts
        ]
        asked, value = self._last_splits.get(card, (None, 0.0))
        if asked != question:
            dealer = chances_beside_split_hands(
                self._dealer,
                shoes.counts.tobytes(),
                self.shoe.depletion,
                self.hands,
                held.tobytes(),
            )
            values = [
                self._values(part.plays, part.payoffs, shoes.counts, held, dealer, False)
                for part in parts
            ]
            value = self._sum_of_terms(card, parts, shoes, values)
            self._last_splits[card] = question, value
        return value

    def split_hands(self, card: int, plays: Plays) -> list[SplitHands]:
        """Count every split hand as if it were an earlier one, and then put the last one right."""
        pair, free = self.hands.pairs[card], splits_free(self.rules, card)
        resplits = Resplits(*(float(plays[paired_stage(on), pair, SPLIT]) for on in (free, False)))

        def own(free: bool, last: bool, *counted: tuple[int, tuple[Term, ...]]) -> SplitHands:
            stage, paired_again = stage_after_splitting(card, free), plays[paired_stage(free), pair]
            hands = plays[stage]
            if not any(resplits):
                hands = hands.copy()
                hands[pair] = paired_again
            payoffs = self.tables.payoffs(Stage.FREE if free else Stage.SPLIT, last)
            return SplitHands(stage, hands, paired_again, payoffs, counted)

        most = self.rules.max_hands if any(resplits) else 2
        every = split_terms(most, resplits)
        if not free and self._dealer.natural_card == NO_CARD:  # nothing tells the last from those
            return [own(free, False, (1, every))]
        last = split_terms(most, resplits, last_only=True)
        return [own(free, False, (1, every), (-1, last)), own(False, True, (1, last))]

    def split_shoes(self, card: int, parts: list[SplitHands]) -> SplitShoes:
        """Return a shoe for each number of matches that `parts` count and the cards allow."""
        most = max(len(terms) for part in parts for _, terms in part.counted)
        position, held, size = CARDS.index(card), self.shoe.held(card), sum(self.shoe.counts)
        gone, chances = self.shoe.depletion, [1.0]
        for out in range(2, most + 1):  # the pair itself is out first
            if held > gone * out:
                chances.append(chances[-1] * ((held - gone * out) / (size - gone * out)))
        counts = self._cards.repeat(len(chances) + 1, axis=0)
        counts[:, position] -= gone * np.arange(1, len(counts) + 1)
        return SplitShoes(counts[:-1], counts[1:], chances)

    def split_values(
        self, parts: list[SplitHands], shoes: SplitShoes, hands: Integers
    ) -> list[Values]:
        """Return each part's values of every action in each shoe, filled in only for `hands`."""
        dealer = self._dealer.chances(shoes.counts, self.shoe.depletion, self.hands.counts, hands)
        return [
            self._values(part.plays, part.payoffs, shoes.counts, hands, dealer, True)
            for part in parts
        ]

    def _sum_of_terms(
        self, card: int, parts: list[SplitHands], shoes: SplitShoes, values: list[Values]
    ) -> float:
        """Return a split's value from those of single hands, as splits.py explains."""
        position, pair, value = CARDS.index(card), self.hands.pairs[card], 0.0
        for part, found in zip(parts, values, strict=True):
            worths = found.worth.take(self.hands.second_cards(card), axis=1).tolist()
            for matches, left in enumerate(shoes.seconds.tolist()):
                by_card = list(map(operator.mul, left, worths[matches]))
                paired, chance = by_card.pop(position), shoes.chances[matches] / sum(left)
                for sign, term in part.terms_for(matches):
                    total = term.unpaired * sum(by_card) + term.paired * paired
                    if term.kept and (unsplit := part.paired_again * _NOT_SPLIT).any():
                        kept = np.average(found.actions[matches, pair], weights=unsplit)
                        total += term.kept * left[position] * float(kept)
                    value += sign * chance * total
        return value

    def rough_split_values(self, plays: Flags) -> Floats:
        """Return, by card, the value of two split hands that take no cards from each other."""
        hands = plays[Stage.SPLIT]
        earlier = last = self.worth(hands, Stage.SPLIT, last=False)
        if self._dealer.natural_card != NO_CARD:
            last = self.worth(hands, Stage.SPLIT)
        left = self._cards - 2 * self.shoe.depletion * _ONE_CARD
        both = (earlier + last)[self.hands.two_cards]
        return np.asarray((left * both).sum(axis=1) / left.sum(axis=1))

    def resplit_value(self, card: int, plays: Flags) -> float:
        """Return the value of a split for a player who resplits as often as the rules allow."""
        return self.split_value(card, self.with_resplits(card, plays))

    def with_resplits(self, card: int, plays: Flags) -> Flags:
        """Return `plays`, with a split `card` that pairs again split wherever that is allowed."""
        pair = self.hands.pairs[card]
        if self.legal[Stage.PAIRED_AGAIN, pair, SPLIT]:
            plays = plays.copy()
            for stage in self._paired_stages:
                plays[stage, pair] = _ONE_ACTION[SPLIT]
        return plays

    def without_resplits(self, plays: Flags) -> Flags:
        """Return `plays`, with a hand that pairs again played as if it couldn't be split."""
        plays = plays.copy()
        for stage in self._paired_stages:
            for card, pair in self.hands.pairs.items():
                plays[stage, pair] = plays[stage_after_splitting(card, stage.free), pair]
        return plays

    def natural_chance(self, hand: int) -> float:
        """Return the chance that the dealer has a natural, beside an unsplit hand."""
        if self._dealer.natural_card == NO_CARD:
            return float(self.view.is_natural)
        return float(self.dealer_chances[hand, NATURAL])

    def _reach(self, plays: Flags, start: Floats, cards: Integers) -> Floats:
        reach, hands = np.zeros(len(start) + len(plays)), self.hands
        reach[: len(start)] = start
        spread_reach(hands.successors, cards, self.shoe.depletion, hands.counts, plays, reach)
        return reach

    def _values(
        self,
        options: Plays,
        payoffs: Payoffs,
        shoes: Integers,
        hands: Integers,
        dealer: Floats,
        every_action: bool,
    ) -> Values:
        worth = np.zeros((len(shoes), len(payoffs.pays), self.hands.size))
        actions = np.empty((len(shoes), *options.shape))
        best = np.empty(actions.shape[:2], np.int64)
        find_values(
            self.hands.successors,
            shoes,
            self.shoe.depletion,
            self.hands.counts,
            hands,
            dealer,
            self._dealer.natural_card,
            self.hands.shape_of,
            payoffs,
            options.astype(np.bool_, copy=False),
            _NO_CHANCES if options.dtype == np.bool_ else options.astype(np.float64),
            self.hands.size if every_action else self.hands.first_of_three_cards,
            worth,
            actions,
            best,
        )
        return Values(actions, best, worth.reshape(len(shoes), -1))


@lru_cache(maxsize=8)
def facings(rules: Rules, shoe: Shoe) -> tuple[Facing, ...]:
    """Return the player's prospects against each upcard, or under `exposed` each two cards."""
    upcards = [upcard for upcard in CARDS if shoe.held(upcard)]
    if not rules.exposed:
        return tuple(Facing(rules, shoe, upcard) for upcard in upcards)
    return tuple(
        Facing(rules, shoe, upcard, hole)
        for upcard in upcards
        for hole in upcards
        if hole <= upcard and shoe.without([upcard]).held(hole)
    )


def deals(rules: Rules, shoe: Shoe, sees_hole_card: float) -> Iterator[tuple[float, Facing, View]]:
    """Yield each view of the dealer's cards that a round can have, after its chance and values."""
    for game, share in games_seen(rules, sees_hole_card).items():
        for facing in facings(game, shoe):
            for view in facing.views:
                yield share * facing.chance / len(facing.views), facing, view


def best_return(facing: Facing) -> float:
    """Return the value of a round against the dealer's cards, without insurance."""
    values = facing.values(facing.legal[Stage.UNSPLIT]).worth[: facing.hands.size]
    plays = best_split_plays(facing)
    for card, pair in facing.hands.pairs.items():
        if facing.legal[Stage.UNSPLIT, pair, SPLIT] and facing.openings[pair]:
            values[pair] = max(values[pair], best_split_value(facing, card, plays))
    return float((facing.openings * values).sum())


def best_split_plays(facing: Facing) -> Flags:
    """Return the best plays of split hands, for a player who doesn't resplit."""
    plays = np.zeros_like(facing.legal)
    for stage in facing.stages:
        if stage is not Stage.UNSPLIT and not stage.paired_again:
            plays[stage] = as_plays(facing.values(facing.legal[stage], stage).best)
    return facing.without_resplits(plays)


def best_split_value(facing: Facing, card: int, plays: Flags) -> float:
    """Return the better of splitting once and of resplitting as often as the rules allow."""
    once = facing.split_value(card, plays)
    if not facing.legal[Stage.PAIRED_AGAIN, facing.hands.pairs[card], SPLIT]:
        return once
    return max(once, facing.resplit_value(card, plays))
