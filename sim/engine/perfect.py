"""This module values each action and the next round by every unseen card, fast enough to simulate.

The exact analyser takes tens of milliseconds for a shoe. Two shortcuts bring that under a
microsecond, and benchmarks/perfect_play.py has the analyser grade what they cost:

- At a decision the dealer's chances are exact, but are worked out only once, and the player's
  later cards all come at the chances of the next one. Where the choice is close, both are worked
  out again for each card that a hit or a double may draw.
- Before a deal every card comes at fixed chances. What that leaves out depends mostly on how many
  cards are left, and is added from the analyser's value of a fresh shoe.

The rules arrive as the analyser's arrays, and the formulas become circuits (see cpu/circuits.py).
Cards are positions in CARDS, and values are in initial bets, with the dealer's naturals included.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.kernels import kernel, subroutine
from ..exact.dealer import DealerDraws, dealer_showing
from ..exact.edge import optimal_edge
from ..exact.hands import BUST, EMPTY, Shoe
from ..exact.kernels import (
    ACTIONS,
    DEALER_BUST,
    DOUBLE,
    HIT,
    NO_CARD,
    RESULTS,
    SPLIT,
    STAND,
    SURRENDER,
    UPCARD_ALONE,
    VALUES,
)
from ..exact.rule_tables import Stage, Tables, paired_stage, stage_after_splitting, tables_for
from ..game.cards import ACE, CARDS, TEN
from ..game.hand import Action, splits_free
from ..game.payouts import MAX_INSURANCE, DealerResult, insurance_pays
from ..game.round import Dealer, Drawing, showing
from ..game.rules import Rules, playing_rules
from ..strategy.situation import PLAYS
from ..tables.answers import Situations
from .cpu.circuits import Circuits, Formulas, Number, evaluate

# Choices that are within this, over the number of unseen cards, are looked at again.
_CLOSE = 1.0
# A bet doesn't allow for an action that is this many bets behind the best in a fresh shoe.
_FAR_BEHIND = 0.3
_FEWEST_CARDS = 13  # with fewer, what fixed chances leave out is taken to grow no more
_HIT_PLAY, _DOUBLE_PLAY = PLAYS.index(Action.HIT), PLAYS.index(Action.DOUBLE)
_INSURANCE_WINS, _INSURANCE_LOSES = (
    float(insurance_pays(MAX_INSURANCE, result))
    for result in (DealerResult.NATURAL, DealerResult.UNPLAYED)
)


class _Hands:
    """This writes formulas for what hands are worth, if cards come at fixed `chances`.

    `dealer` has the chance of each of the dealer's results. A hand is given by its stage, whether
    it is the `last`, which carries the original bet, its stake as in `Payoffs`, and its shape.
    If `usual` gives the formulas' values in a fresh shoe, actions far behind there are left out.
    """

    def __init__(
        self,
        formulas: Formulas,
        tables: Tables,
        upcard: int,
        chances: Sequence[Number],
        dealer: Sequence[Number],
        usual: Callable[[Number], float] | None = None,
    ) -> None:
        self.formulas, self.tables, self.chances, self.dealer = formulas, tables, chances, dealer
        self.successors, self.legal = tables.hands.shapes.successors, tables.legal(upcard)
        self.usual, self.worth = usual, cache(self._worth)

    def action(self, stage: Stage, last: bool, stake: int, shape: int, action: int) -> Number:
        """Return what an action is worth, with the best play after it."""
        formulas, payoffs = self.formulas, self.tables.payoffs(stage, last)
        if action in (STAND, SURRENDER):
            pays = map(formulas.constant, payoffs.pays[stake, shape, action].tolist())
            return formulas.products(zip(self.dealer, pays, strict=True))
        if action == SPLIT:
            return self._split(stage, last, shape)
        return formulas.mean(self.chances, self.by_card(stage, last, stake, shape, action))

    def by_card(
        self, stage: Stage, last: bool, stake: int, shape: int, action: int
    ) -> list[Number]:
        """Return what a hit or a double is worth with each card that it may draw."""
        if action == DOUBLE:
            stake = int(self.tables.payoffs(stage, last).doubling[stake, shape])
        return [self.worth(stage, last, stake, each) for each in self.successors[shape]]

    def options(self, stage: Stage, stake: int, shape: int) -> list[int]:
        """Return the actions that are legal on a hand."""
        if shape == BUST or stake >= self.tables.levels:
            return [STAND]
        holding = stake * self.tables.hands.size + self.tables.hands.example_of[shape]
        return [action for action, legal in enumerate(self.legal[stage, holding].tolist()) if legal]

    def _worth(self, stage: Stage, last: bool, stake: int, shape: int) -> Number:
        options = self.options(stage, stake, shape)
        return self._best([self.action(stage, last, stake, shape, action) for action in options])

    def _best(self, values: list[Number]) -> Number:
        if self.usual:
            least = max(map(self.usual, values)) - _FAR_BEHIND
            values = [value for value in values if self.usual(value) > least]
        return self.formulas.largest(values)

    def _split(self, stage: Stage, last: bool, pair: int) -> Number:
        """Return the value of both hands. After a first split, each may be split once more."""
        formulas, card = self.formulas, self.tables.hands.shapes.hands[pair].pair
        assert card
        free, hands = splits_free(self.tables.rules, card), []
        for own_free, own_last in (free, False), (stage.free, last):
            own, again = stage_after_splitting(card, own_free), paired_stage(own_free)
            seconds = self.successors[self.successors[EMPTY][CARDS.index(card)]]
            values = [self.worth(own, own_last, 0, shape) for shape in seconds]
            if stage is Stage.UNSPLIT and SPLIT in self.options(again, 0, pair):
                kept, resplit = values[CARDS.index(card)], self._split(own, own_last, pair)
                gain = self._best([formulas.minus(resplit, kept), formulas.zero])
                hands.append(formulas.times(self.chances[CARDS.index(card)], gain))
            hands.append(formulas.mean(self.chances, values))
        return formulas.total(hands)


class _Actions(NamedTuple):
    """These circuits turn the chances of the next card and of the dealer's results into values."""

    first: Circuits  # of each of PLAYS
    later: Circuits  # of a hit and of a double, once the card has been drawn
    numbers: Array  # of the first circuit, by holding
    drawn: Array  # of the later circuit, by holding and card


class PerfectPlay:
    """This values hands and shoes in one game. `unseen` has a row of counts for each table."""

    def __init__(self, rules: Rules) -> None:
        self.tables = tables_for(rules)
        self._depletion = self.tables.game.pack.depletion
        outlines = self.tables.hands.shapes.hands
        # This has the shapes by total, softness, whether they are a pair, and size.
        self._shapes = np.zeros((22, 2, 2, 1 + max(hand.size for hand in outlines)), np.int64)
        self._toward_bonus: dict[int, list[int]] = {}  # the cards of shapes that have their own
        for shape, (total, soft, size, pair, cards) in enumerate(outlines):
            if not cards:
                self._shapes[total, int(soft), int(bool(pair)), size] = shape
            elif size == 2:
                self._toward_bonus[shape] = [cards.count(card) for card in CARDS]

    def actions(self, hands: Situations) -> Array:
        """Return the best legal action for each hand, as its place in PLAYS."""
        asked = hands.unseen, hands.upcard, self._holdings(hands), hands.legal
        return _decide(self._chances, self._actions, *asked, self._depletion)

    def _holdings(self, hands: Situations) -> Array:
        """Return a number for each hand, which stands for its stage, its doubles and its shape."""
        count = len(self.tables.hands.shapes.hands)
        sizes = self._shapes.shape[-1]
        kinds = 4 * hands.total + 2 * hands.soft + (hands.pair > 0)
        shapes = self._shapes.take(kinds * sizes + np.minimum(hands.size, sizes - 1))
        for shape, cards in self._toward_bonus.items():
            shapes[(hands.cards == cards).all(axis=1)] = shape
        stages = hands.after_split * 1 + hands.free
        return np.asarray((stages * self.tables.levels + hands.doubled) * count + shapes)

    def insures(self, unseen: Array) -> Array:
        """Return whether insurance wins on average, once the hand and the ace have been seen."""
        tens = unseen[:, CARDS.index(TEN)]
        return np.asarray(_INSURANCE_WINS * tens + _INSURANCE_LOSES * (unseen.sum(1) - tens) > 0)

    def advantages(self, unseen: Array) -> Array:
        """Return what the next round is worth to a player who plays and insures perfectly."""
        return self._round.evaluate(unseen, np.zeros(len(unseen), np.uint16))[:, 0]

    @cached_property
    def _chances(self) -> Circuits:
        """For each upcard, this finds the chances of the next card and of the dealer's results."""
        formulas, results = Formulas(VALUES), []
        for upcard in CARDS:
            draws = dealer_showing(self.tables.game, upcard)
            cards = _next_card(formulas, draws.natural_card, self._depletion)
            results.append([*cards, *_exact_dealer(formulas, draws, self._depletion)])
        return formulas.circuits(results)

    @cached_property
    def _actions(self) -> _Actions:
        formulas, tables = Formulas(VALUES + RESULTS), self.tables
        hands = _Hands(formulas, tables, TEN, formulas.inputs[:VALUES], formulas.inputs[VALUES:])
        first, later = dict[tuple[Number, ...], int](), dict[tuple[Number, ...], int]()
        stages = (Stage.UNSPLIT, Stage.SPLIT, Stage.FREE)[: 2 + tables.rules.free_bets]
        shapes, numbers, drawn = tables.hands.shapes.hands, [], []
        for stage, stake, shape in product(stages, range(tables.levels), range(len(shapes))):
            hand, values = (stage, not stage.free, stake, shape), [formulas.zero] * len(ACTIONS)
            for action in range(len(ACTIONS)):
                if action != SPLIT or (shapes[shape].pair and not stake):
                    values[PLAYS.index(ACTIONS[action])] = hands.action(*hand, action)
            numbers.append(first.setdefault(tuple(values), len(first)))
            by_card = zip(hands.by_card(*hand, HIT), hands.by_card(*hand, DOUBLE), strict=True)
            drawn.append([later.setdefault(each, len(later)) for each in by_card])
        circuits = formulas.circuits([*first]), formulas.circuits([*later])
        return _Actions(*circuits, np.array(numbers, np.uint16), np.array(drawn, np.uint16))

    @cached_property
    def _round(self) -> Circuits:
        """This circuit finds the value of the next round."""
        formulas, tables = Formulas(VALUES), self.tables
        size, successors = formulas.total(formulas.inputs), tables.hands.shapes.successors
        chances = [formulas.quotient(held, size) for held in formulas.inputs]

        @cache
        def results(dealer: Dealer) -> list[Number]:
            if not isinstance(dealer, Drawing):
                return [formulas.constant(dealer is result) for result in DealerResult]
            drawn = [results(tables.steps.draw(dealer, card)) for card in CARDS]
            return [formulas.mean(chances, each) for each in zip(*drawn, strict=True)]

        openings = [shape for first in successors[EMPTY] for shape in successors[first]]
        dealt = [formulas.times(first, second) for first in chances for second in chances]
        by_upcard, usual = [], formulas.valuer(tables.game.pack.counts)
        for upcard in CARDS:
            hands = _Hands(formulas, tables, upcard, chances, results(showing(upcard)), usual)
            values = [hands.worth(Stage.UNSPLIT, True, 0, shape) for shape in openings]
            by_upcard.append(formulas.mean(dealt, values))
        playing = formulas.mean(chances, by_upcard)
        parts = playing, self._correction(formulas, playing), _insurance(formulas, self._depletion)
        return formulas.circuits([[formulas.total(parts)]])

    def _correction(self, formulas: Formulas, playing: Number) -> Number:
        """Return what `playing`, a round's value at fixed chances, is short of the exact one.

        That is a constant, and an amount that is divided by the number of cards left. They make the
        value exact for an infinite shoe and for a fresh one.
        """
        pack = self.tables.game.pack
        # The analyser's last digits may differ between processors, and a seed's bets must not.
        infinite, fresh = (
            round(-optimal_edge(self.tables.rules, Shoe(pack.counts, depletion)), 7)
            for depletion in (0, pack.depletion)
        )
        constant = formulas.constant(infinite - formulas.valuer(pack.counts)(playing))
        amount = formulas.constant((fresh - infinite) * pack.size)
        size = formulas.largest([formulas.total(formulas.inputs), formulas.constant(_FEWEST_CARDS)])
        return formulas.total([constant, formulas.quotient(amount, size)])


@subroutine
def _best_of(values: Array, legal: Array, hand: int) -> tuple[int, float]:
    """Return a hand's best legal action, and how far it is ahead of the next best."""
    best, first, second = 0, -np.inf, -np.inf
    for action in range(values.shape[1]):
        value = values[hand, action] if legal[hand, action] else -np.inf
        best = action if value > first else best
        first, second = max(first, value), max(second, min(first, value))
    return best, first - second


@kernel
def _decide(
    chances: Circuits,
    actions: _Actions,
    unseen: Array,
    upcards: Array,
    holdings: Array,
    legal: Array,
    depletion: int,
) -> Array:
    """Return each hand's best legal action. The upcard and the hand's own cards have been seen."""
    hands = len(unseen)
    shoes, sizes = np.empty((hands, VALUES), np.float32), np.zeros(hands, np.int64)
    ranks, numbers = np.empty(hands, np.int64), np.empty(hands, np.int64)
    for hand in range(hands):
        ranks[hand], numbers[hand] = upcards[hand] - CARDS[0], actions.numbers[holdings[hand]]
        for card in range(VALUES):
            shoes[hand, card] = unseen[hand, card]
            sizes[hand] += unseen[hand, card]
    values = evaluate(actions.first, evaluate(chances, shoes, ranks), numbers)
    best, close, count = np.empty(hands, np.int64), np.empty(hands, np.int64), 0
    for hand in range(hands):
        best[hand], lead = _best_of(values, legal, hand)
        close[count] = hand
        count += depletion * (lead * sizes[hand] < _CLOSE)

    # A close hand gets a row for each card that it may draw, with that card gone from the shoe.
    shoes = np.empty((count * VALUES, VALUES), np.float32)
    ranks, numbers = np.empty(len(shoes), np.int64), np.empty(len(shoes), np.int64)
    for row in range(len(shoes)):
        hand, drawn = close[row // VALUES], row % VALUES
        ranks[row], numbers[row] = upcards[hand] - CARDS[0], actions.drawn[holdings[hand], drawn]
        for card in range(VALUES):
            shoes[row, card] = max(unseen[hand, card] - (card == drawn), 0)
    later = evaluate(actions.later, evaluate(chances, shoes, ranks), numbers)
    for place in range(count):
        hand, hit, double = close[place], 0.0, 0.0
        for card in range(VALUES):
            chance = unseen[hand, card] / max(sizes[hand], 1)
            hit += chance * later[place * VALUES + card, 0]
            double += chance * later[place * VALUES + card, 1]
        values[hand, _HIT_PLAY], values[hand, _DOUBLE_PLAY] = hit, double
        best[hand] = _best_of(values, legal, hand)[0]
    return best


def _less(formulas: Formulas, cards: Number, gone: int) -> Number:
    return formulas.total([cards, formulas.constant(-gone)])


def _next_card(formulas: Formulas, natural_card: int, depletion: int) -> list[Number]:
    """Return the chances of the player's next card, given that the dealer has no natural.

    That is when the card matters. The hole card is then not `natural_card`, so the next card is
    that one a little more often.
    """
    unseen, size = formulas.inputs, formulas.total(formulas.inputs)
    if natural_card == NO_CARD:
        return [formulas.quotient(held, size) for held in unseen]
    others = formulas.minus(size, unseen[natural_card])
    after_hole = _less(formulas, size, depletion)
    not_in_hole = formulas.quotient(_less(formulas, others, depletion), others)
    return [
        formulas.quotient(
            held if card == natural_card else formulas.times(held, not_in_hole), after_hole
        )
        for card, held in enumerate(unseen)
    ]


def _exact_dealer(formulas: Formulas, dealer: DealerDraws, depletion: int) -> list[Number]:
    """Return the chance of each of the dealer's results, as `find_dealer_chances` works it out."""
    size = formulas.total(formulas.inputs)

    def per_card(drawn: int) -> Number:
        return formulas.quotient(formulas.one, _less(formulas, size, depletion * drawn))

    drawing = {UPCARD_ALONE: per_card(0)}
    ends: list[dict[int, list[tuple[Number, Number]]]] = [{} for _ in range(RESULTS)]
    for source, target, card, alike, drawn, orders in dealer.draws.tolist():
        held = _less(formulas, formulas.inputs[card], depletion * alike)
        if target < RESULTS:
            ends[target].setdefault(orders, []).append((drawing[source], held))
        else:
            drawing[target] = formulas.times(
                drawing[source], formulas.times(held, per_card(drawn + 1))
            )
    results = [
        formulas.products(
            (formulas.constant(n), formulas.products(sets)) for n, sets in end.items()
        )
        for end in ends
    ]
    results[DEALER_BUST] = formulas.minus(formulas.one, formulas.total(results))
    return results


def _insurance(formulas: Formulas, depletion: int) -> Number:
    """Return exactly what insurance adds to a round, for a player who has seen two cards more."""
    size = formulas.total(formulas.inputs)
    tens, aces = (formulas.inputs[CARDS.index(card)] for card in (TEN, ACE))
    others = formulas.minus(size, tens)
    values = []
    for hand in (0, 0), (0, 1), (1, 0), (1, 1):  # whether each of the player's cards is a ten
        ways, gone = aces, [1, 0]  # of the others, of which the upcard is one, and of the tens
        for is_ten in hand:
            held = _less(formulas, tens if is_ten else others, depletion * gone[is_ten])
            ways, gone[is_ten] = formulas.times(ways, held), gone[is_ten] + 1
        losing = _less(formulas, others, depletion * gone[0])
        winning = _less(formulas, tens, depletion * gone[1])
        pays = map(formulas.constant, [_INSURANCE_LOSES, _INSURANCE_WINS])
        gain = formulas.mean([losing, winning], pays)
        values.append((ways, formulas.largest([gain, formulas.zero])))
    value = formulas.products(values)
    for drawn in range(4):
        value = formulas.quotient(value, _less(formulas, size, depletion * drawn))
    return value


@lru_cache(maxsize=16)
def perfect_play(rules: Rules) -> PerfectPlay:
    """Return the perfect play of a game, which all its penetrations share."""
    return _perfect_play(playing_rules(rules))


_perfect_play = lru_cache(maxsize=16)(PerfectPlay)
