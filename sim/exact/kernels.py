"""The exact analyser's three loops know no blackjack: the rules reach them as arrays.

Cards are positions in CARDS. `shoe` holds every card but the upcard, so each hand's own cards,
`counts[hand]`, are still to be taken from it. A hand that the shoe can't make has no chance of
being drawn, and its figures are finite but mean nothing.

A *holding* is a hand and how often it has been doubled, numbered `doubled * hands + hand`. There
are as many levels of them as have choices: one, unless a double can be redoubled or rescued.
"""

from typing import NamedTuple

import numpy as np

from ..compiling.kernels import lean_kernel, subroutine
from ..game.cards import CARDS
from ..game.hand import Action
from ..game.payouts import DealerResult
from .hands import BUST, Flags, Floats, Integers

ACTIONS = tuple(Action)
HIT, STAND, DOUBLE, SPLIT, SURRENDER = (
    ACTIONS.index(Action[name]) for name in ("HIT", "STAND", "DOUBLE", "SPLIT", "SURRENDER")
)
VALUES, RESULTS = len(CARDS), len(DealerResult)
UNPLAYED, NATURAL = int(DealerResult.UNPLAYED), int(DealerResult.NATURAL)
DEALER_BUST = int(DealerResult.BUST)
NO_CARD = -1

# A play must gain more than this to displace a plainer one, so that rounding never decides.
TIE = 1e-11

# The columns of a dealer's draws, and the rows of the scratch array after the results.
SOURCE, TARGET, CARD, ALIKE, DRAWN, ORDERS = range(6)
MAX_DRAWS = 16
LEFT = RESULTS
ALL_LEFT = LEFT + VALUES
PER_CARD = ALL_LEFT + 1
UPCARD_ALONE = PER_CARD + MAX_DRAWS
BLOCK = 128  # hands at a time: enough to vectorise, and few enough to stay in the cache
_VECTOR = 16  # a loop over a multiple of this many lanes has no slow remainder


@subroutine
def _cards_left(shoe: Integers, depletion: int, counts: Integers, hand: int) -> int:
    left = 0
    for card in range(VALUES):
        left += shoe[card] - depletion * counts[hand, card]
    return left


@subroutine
def _share(part: int, whole: int) -> float:
    return part / whole if part > 0 and whole > 0 else 0.0


@lean_kernel
def find_dealer_chances(
    draws: Integers,
    shoes: Integers,
    depletion: int,
    counts: Integers,
    hands: Integers,
    scratch: Floats,
    chances: Floats,
) -> None:
    """Fill `chances` with a row of the dealer's results for each of `shoes` less each of `hands`.

    The rows are worked out BLOCK at a time, so that the innermost loops are vectorised. `scratch`
    is flat, and holds rows of BLOCK lanes. Its places are unsigned, so that numba needn't allow for
    negative ones. The row of a set that still draws holds the chance of one order of its cards,
    divided by the number of cards then left.
    """
    for first in range(0, len(chances), BLOCK):
        used = min(BLOCK, len(chances) - first)
        lanes = np.uint64((used + _VECTOR - 1) // _VECTOR * _VECTOR)
        for place in range(PER_CARD * BLOCK):
            scratch[place] = 0.0
        for lane in range(used):
            shoe, hand = shoes[(first + lane) // len(hands)], hands[(first + lane) % len(hands)]
            scratch[ALL_LEFT * BLOCK + lane] = _cards_left(shoe, depletion, counts, hand)
            for card in range(VALUES):
                scratch[(LEFT + card) * BLOCK + lane] = shoe[card] - depletion * counts[hand, card]
        for drawn in range(draws[-1, DRAWN] + 1):
            for lane in range(BLOCK):
                left = scratch[ALL_LEFT * BLOCK + lane] - depletion * drawn
                scratch[(PER_CARD + drawn) * BLOCK + lane] = 1 / left if left > 0 else 0.0
        for lane in range(BLOCK):
            scratch[UPCARD_ALONE * BLOCK + lane] = scratch[PER_CARD * BLOCK + lane]
        for draw in range(len(draws)):
            source = np.uint64(draws[draw, SOURCE] * BLOCK)
            target = np.uint64(draws[draw, TARGET] * BLOCK)
            held = np.uint64((LEFT + draws[draw, CARD]) * BLOCK)
            per_card = np.uint64((PER_CARD + draws[draw, DRAWN] + 1) * BLOCK)
            gone, orders = float(depletion * draws[draw, ALIKE]), float(draws[draw, ORDERS])
            if draws[draw, TARGET] < RESULTS:
                for at in range(lanes):
                    chance = scratch[source + at] * (scratch[held + at] - gone)
                    scratch[target + at] += chance * orders
            else:
                for at in range(lanes):
                    chance = scratch[source + at] * (scratch[held + at] - gone)
                    scratch[target + at] = chance * scratch[per_card + at]
        for lane in range(used):
            rest = 1.0
            for result in range(RESULTS):
                chances[first + lane, result] = scratch[result * BLOCK + lane]
                rest -= chances[first + lane, result]
            chances[first + lane, DEALER_BUST] = max(rest, 0.0)


@lean_kernel
def spread_reach(
    successors: Integers,
    shoe: Integers,
    depletion: int,
    counts: Integers,
    plays: Flags,
    reach: Floats,
) -> None:
    """Carry the starting chances in `reach` on to the holdings that hitting and doubling make.

    `reach` has one level more than `plays`, for the doubled hands that have no choice left.
    """
    hands = len(successors)
    for level in range(0, len(plays), hands):
        for hand in range(hands):
            holding = level + hand
            if reach[holding] == 0 or not (plays[holding, HIT] or plays[holding, DOUBLE]):
                continue
            left = _cards_left(shoe, depletion, counts, hand)
            for card in range(VALUES):
                following = successors[hand, card]
                if following != BUST:
                    held = shoe[card] - depletion * counts[hand, card]
                    chance = reach[holding] * _share(held, left)
                    if plays[holding, HIT]:
                        reach[level + following] += chance
                    if plays[holding, DOUBLE]:
                        reach[level + hands + following] += chance


class Payoffs(NamedTuple):
    """This says what hands pay with each stake that they can have. The levels come first.

    The last shape is a bust.
    """

    pays: Floats  # by stake, shape, action and dealer's result, for standing or surrender
    doubling: Integers  # by stake and shape: the stake that a double makes


@subroutine
def _mean_pay(chances: Floats, pays: Floats) -> float:
    mean = 0.0
    for result in range(RESULTS):
        mean += chances[result] * pays[result]
    return mean


@subroutine
def _best_option(options: Flags, values: Floats) -> int:
    choice, chosen = STAND, options[STAND]
    for action in range(len(options)):
        better = not chosen or values[action] > values[choice] + TIE
        if options[action] and action != SPLIT and better:
            choice, chosen = action, True
    return choice


@subroutine
def _mean_unless_split(chances: Floats, values: Floats) -> float:
    mean = unsplit = 0.0
    for action in range(len(chances)):
        if action != SPLIT:
            mean, unsplit = mean + chances[action] * values[action], unsplit + chances[action]
    return mean / unsplit


@lean_kernel
def find_values(
    successors: Integers,
    shoes: Integers,
    depletion: int,
    counts: Integers,
    hands: Integers,
    dealer: Floats,
    natural_card: int,
    shape_of: Integers,
    payoffs: Payoffs,
    options: Flags,
    chances: Floats,
    in_full: int,
    worths: Floats,
    values: Floats,
    best: Integers,
) -> None:
    """Value each action but a split on `hands`, which ascend, and pick the `best` of `options`.

    That is done for each of `shoes`, which is the first axis of `worths`, `values` and `best`.
    `dealer` is as `find_dealer_chances` leaves it. `worths[shoe, stake, hand]` becomes the value of
    the best option or, if the options' `chances` are given, their mean. To save time, a hand
    numbered `in_full` or more whose only option is to stand has its other actions left at 0.
    """
    pays, bust = payoffs.pays, payoffs.pays.shape[1] - 1
    levels = len(options) // len(successors)
    for which in range(len(shoes)):
        shoe, worth = shoes[which], worths[which]
        for position in range(len(hands) - 1, -1, -1):
            hand, results = np.uint64(hands[position]), dealer[which * len(hands) + position]
            shape = np.uint64(shape_of[hand])
            for stake in range(len(pays)):
                worth[stake, hand] = _mean_pay(results, pays[stake, shape, STAND])
            for stake in range(levels):
                holding = np.uint64(stake * len(successors)) + hand
                own, taken = values[which, holding], options[holding]
                own[STAND], best[which, holding] = worth[stake, hand], STAND
                own[HIT] = own[DOUBLE] = own[SPLIT] = own[SURRENDER] = 0.0
                if hand >= in_full and not (taken[HIT] or taken[DOUBLE] or taken[SURRENDER]):
                    continue
                doubled = np.uint64(payoffs.doubling[stake, shape])
                left, busting, hit, double = 0, 0, 0.0, 0.0
                for card in range(VALUES):
                    held = max(shoe[card] - depletion * counts[hand, card], 0)
                    following = successors[hand, card]
                    live = held if following != BUST else 0
                    left, busting = left + held, busting + held - live
                    hit += live * worth[stake, np.uint64(max(following, 0))]
                    double += live * worth[doubled, np.uint64(max(following, 0))]
                # What a bust loses depends on the dealer only through a natural. This many of the
                # cards that bust are, on average, followed by one.
                naturals = 0.0
                if natural_card != NO_CARD:
                    held = shoe[natural_card] - depletion * counts[hand, natural_card]
                    itself = depletion if successors[hand, natural_card] == BUST else 0
                    naturals = (busting - itself) * _share(held, left - depletion)
                hit += naturals * pays[stake, bust, STAND, NATURAL]
                hit += (busting - naturals) * pays[stake, bust, STAND, UNPLAYED]
                double += naturals * pays[doubled, bust, STAND, NATURAL]
                double += (busting - naturals) * pays[doubled, bust, STAND, UNPLAYED]
                own[HIT], own[DOUBLE] = hit / max(left, 1), double / max(left, 1)
                own[SURRENDER] = _mean_pay(results, pays[stake, shape, SURRENDER])
                best[which, holding] = choice = _best_option(taken, own)
                worth[stake, hand] = own[choice]
                if len(chances) and chances[holding, SPLIT] < 1:
                    worth[stake, hand] = _mean_unless_split(chances[holding], own)
