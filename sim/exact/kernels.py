"""The analyser's three loops. They know no blackjack: the rules reach them as arrays.

Cards are positions in CARDS. `shoe` holds every card but the upcard, so each hand's own cards,
`counts[hand]`, are still to be taken from it. A hand that the shoe can't make has no chance of
being drawn, and its figures are finite but mean nothing.

A *holding* is a hand and how often it has been doubled, numbered `doubled * hands + hand`. There
are as many levels of them as have choices: one, unless a double can be redoubled or rescued.
"""

from typing import NamedTuple

from ..compiling import lean_kernel, subroutine
from ..game.cards import CARDS
from ..game.dealer import DealerResult
from ..game.hand import Action
from .hands import BUST, Flags, Floats, Integers

ACTIONS = tuple(Action)
HIT, STAND, DOUBLE, SPLIT, SURRENDER = (
    ACTIONS.index(Action[name]) for name in ("HIT", "STAND", "DOUBLE", "SPLIT", "SURRENDER")
)
VALUES, RESULTS = len(CARDS), len(DealerResult)
UNPLAYED, NATURAL = int(DealerResult.UNPLAYED), int(DealerResult.NATURAL)
NO_CARD = -1

# A play must gain more than this to displace a plainer one, so that rounding never decides.
TIE = 1e-11

# The columns of a dealer's draws, and the rows of the scratch array after the results.
SOURCE, TARGET, CARD, ALIKE, DRAWN, ORDERS = range(6)
MAX_DRAWS = 16
LEFT = RESULTS
PER_CARD = LEFT + VALUES
UPCARD_ALONE = PER_CARD + MAX_DRAWS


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

    The rows are worked out a block at a time, one to a column of `scratch`, so that the innermost
    loop is vectorised.
    """
    block = scratch.shape[1]
    for first in range(0, len(chances), block):
        lanes = block if first + block <= len(chances) else len(chances) - first
        for row in range(len(scratch)):
            for lane in range(lanes):
                scratch[row, lane] = 1.0 if row == UPCARD_ALONE else 0.0
        for lane in range(lanes):
            shoe, hand = shoes[(first + lane) // len(hands)], hands[(first + lane) % len(hands)]
            left = _cards_left(shoe, depletion, counts, hand)
            for card in range(VALUES):
                scratch[LEFT + card, lane] = shoe[card] - depletion * counts[hand, card]
            for drawn in range(MAX_DRAWS):
                scratch[PER_CARD + drawn, lane] = _share(1, left - depletion * drawn)
        for draw in range(len(draws)):
            source, target = scratch[draws[draw, SOURCE]], scratch[draws[draw, TARGET]]
            held = scratch[LEFT + draws[draw, CARD]]
            per_card = scratch[PER_CARD + draws[draw, DRAWN]]
            gone, orders = float(depletion * draws[draw, ALIKE]), float(draws[draw, ORDERS])
            for lane in range(lanes):
                target[lane] += source[lane] * (held[lane] - gone) * per_card[lane] * orders
        for lane in range(lanes):
            for result in range(RESULTS):
                chances[first + lane, result] = scratch[result, lane]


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
    """What hands pay with each stake that they can have on them. The levels of holdings come first.

    `pays[stake, shape, action, result]` is for a hand that stands or surrenders, and its last shape
    is a bust. `doubling[stake, shape]` is the stake that a double makes.
    """

    pays: Floats
    doubling: Integers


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
    worths: Floats,
    values: Floats,
    best: Integers,
) -> None:
    """Value each action but a split on `hands`, which ascend, and pick the `best` of `options`.

    That is done for each of `shoes`, which is the first axis of `worths`, `values` and `best`.
    `dealer` is as `find_dealer_chances` leaves it. `worths[shoe, stake, hand]` becomes the value of
    the best option or, if the options' `chances` are given, their mean.
    """
    pays, bust = payoffs.pays, payoffs.pays.shape[1] - 1
    levels = len(options) // len(successors)
    for position in range(len(dealer) - 1, -1, -1):
        which, hand = position // len(hands), hands[position % len(hands)]
        shoe, worth = shoes[which], worths[which]
        shape, left = shape_of[hand], _cards_left(shoe, depletion, counts, hand)
        for stake in range(len(pays)):
            worth[stake, hand] = _mean_pay(dealer[position], pays[stake, shape, STAND])
        for stake in range(levels):
            holding = stake * len(successors) + hand
            doubled, hit, double = payoffs.doubling[stake, shape], 0.0, 0.0
            for card in range(VALUES):
                chance = _share(shoe[card] - depletion * counts[hand, card], left)
                following = successors[hand, card]
                if following != BUST:
                    hit += chance * worth[stake, following]
                    double += chance * worth[doubled, following]
                    continue
                # What a bust loses depends on the dealer only through a natural.
                natural = 0.0
                if natural_card != NO_CARD:
                    gone = counts[hand, natural_card] + (1 if card == natural_card else 0)
                    natural = _share(shoe[natural_card] - depletion * gone, left - depletion)
                    hit += chance * natural * pays[stake, bust, STAND, NATURAL]
                    double += chance * natural * pays[doubled, bust, STAND, NATURAL]
                hit += chance * (1 - natural) * pays[stake, bust, STAND, UNPLAYED]
                double += chance * (1 - natural) * pays[doubled, bust, STAND, UNPLAYED]
            own = values[which, holding]
            own[STAND], own[HIT], own[DOUBLE], own[SPLIT] = worth[stake, hand], hit, double, 0.0
            own[SURRENDER] = _mean_pay(dealer[position], pays[stake, shape, SURRENDER])
            best[which, holding] = choice = _best_option(options[holding], own)
            worth[stake, hand] = own[choice]
            if len(chances) and chances[holding, SPLIT] < 1:
                worth[stake, hand] = _mean_unless_split(chances[holding], own)
