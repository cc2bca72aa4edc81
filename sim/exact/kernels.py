"""The analyser's three loops. They know no blackjack: the rules reach them as arrays.

Cards are positions in CARDS. `shoe` holds every card but the upcard, so each hand's own cards,
`counts[hand]`, are still to be taken from it. A hand that the shoe can't make has no chance of
being drawn, and its figures are finite but mean nothing.
"""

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
    shoe: Integers,
    depletion: int,
    counts: Integers,
    hands: Integers,
    scratch: Floats,
    chances: Floats,
) -> None:
    """Fill `chances[i]` with the chance of each dealer result when `hands[i]` is out of the shoe.

    The hands are taken a block at a time, one to a column of `scratch`, so that the innermost
    loop is vectorised.
    """
    block = scratch.shape[1]
    for first in range(0, len(hands), block):
        lanes = block if first + block <= len(hands) else len(hands) - first
        for row in range(len(scratch)):
            for lane in range(lanes):
                scratch[row, lane] = 1.0 if row == UPCARD_ALONE else 0.0
        for lane in range(lanes):
            hand = hands[first + lane]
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
    doubled: Floats,
) -> None:
    """Carry the starting chances in `reach` on to the hands that hitting and doubling make."""
    for hand in range(len(reach)):
        if reach[hand] == 0 or not (plays[hand, HIT] or plays[hand, DOUBLE]):
            continue
        left = _cards_left(shoe, depletion, counts, hand)
        for card in range(VALUES):
            following = successors[hand, card]
            if following != BUST:
                chance = reach[hand] * _share(shoe[card] - depletion * counts[hand, card], left)
                if plays[hand, HIT]:
                    reach[following] += chance
                else:
                    doubled[following] += chance


@lean_kernel
def find_values(
    successors: Integers,
    shoe: Integers,
    depletion: int,
    counts: Integers,
    hands: Integers,
    dealer: Floats,
    natural_card: int,
    shape_of: Integers,
    pays: Floats,
    options: Flags,
    doubled: Floats,
    values: Floats,
    best: Integers,
) -> None:
    """Value each action but a split on `hands`, which ascend, and pick the `best` of `options`.

    `dealer[i]` is the dealer's chances beside `hands[i]`. `pays[shape, action, result]` is for a
    hand that ends with that action, and its last shape is a bust. `doubled` is scratch.
    """
    bust = len(pays) - 1
    for position in range(len(hands) - 1, -1, -1):
        hand = hands[position]
        shape = shape_of[hand]
        stand = after_double = surrender = hit = double = 0.0
        for result in range(RESULTS):
            stand += dealer[position, result] * pays[shape, STAND, result]
            after_double += dealer[position, result] * pays[shape, DOUBLE, result]
            surrender += dealer[position, result] * pays[shape, SURRENDER, result]
        left = _cards_left(shoe, depletion, counts, hand)
        for card in range(VALUES):
            chance = _share(shoe[card] - depletion * counts[hand, card], left)
            following = successors[hand, card]
            if following != BUST:
                hit += chance * values[following, best[following]]
                double += chance * doubled[following]
                continue
            # What a bust loses depends on the dealer only through a natural.
            natural = 0.0
            if natural_card != NO_CARD:
                gone = counts[hand, natural_card] + (1 if card == natural_card else 0)
                natural = _share(shoe[natural_card] - depletion * gone, left - depletion)
            hit += chance * natural * pays[bust, STAND, NATURAL]
            hit += chance * (1 - natural) * pays[bust, STAND, UNPLAYED]
            double += chance * natural * pays[bust, DOUBLE, NATURAL]
            double += chance * (1 - natural) * pays[bust, DOUBLE, UNPLAYED]
        doubled[hand] = after_double
        values[hand, STAND], values[hand, HIT] = stand, hit
        values[hand, DOUBLE], values[hand, SURRENDER] = double, surrender
        choice, chosen = STAND, options[hand, STAND]
        for action in range(options.shape[1]):
            better = not chosen or values[hand, action] > values[hand, choice] + TIE
            if options[hand, action] and action != SPLIT and better:
                choice, chosen = action, True
        best[hand] = choice
