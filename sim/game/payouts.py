"""This module says how the dealer plays, how a player's hand can end, and what each ending wins."""

from collections.abc import Collection
from enum import IntEnum, StrEnum
from fractions import Fraction
from math import perm
from typing import NamedTuple

from .cards import ACE, SUITS, TEN
from .hand import LONG_21, Hand, is_charlie, is_natural, pays_long_21
from .rules import LEAST_SPANISH_BONUS, Rules


class DealerResult(IntEnum):
    UNPLAYED = 0  # no natural that mattered, and no hand left to draw against
    SEVENTEEN = 1
    EIGHTEEN = 2
    NINETEEN = 3
    TWENTY = 4
    TWENTY_ONE = 5
    BUST = 6
    NATURAL = 7
    TWENTY_TWO = 8  # where it pushes. Otherwise it is a bust like any other.

    @property
    def total(self) -> int:
        """This is the total of a dealer who stood on 17 to 21."""
        return 16 + self


def results_under(rules: Rules) -> tuple[DealerResult, ...]:
    return tuple(DealerResult)[: None if rules.push_22 else DealerResult.TWENTY_TWO]


def dealer_result(rules: Rules, hand: Hand) -> DealerResult | None:
    """Return how the dealer's hand has ended, or None while it must draw."""
    if is_natural(hand):
        return DealerResult.NATURAL
    if hand.total == 22 and rules.push_22:
        return DealerResult.TWENTY_TWO
    if hand.total > 21:
        return DealerResult.BUST
    if hand.total < 17 or (hand.total == 17 and hand.soft and rules.hit_soft_17):
        return None
    return DealerResult(hand.total - 16)


class Bonus(StrEnum):
    FIVE_CARDS = "a five-card 21"
    SIX_CARDS = "a six-card 21"
    SEVEN_CARDS = "a 21 of seven cards or more"
    SIX_SEVEN_EIGHT = "6-7-8"
    THREE_SEVENS = "7-7-7"


class Suiting(IntEnum):
    MIXED = 0
    SUITED = 1
    SPADES = 2


_BY_SIZE = Bonus.FIVE_CARDS, Bonus.SIX_CARDS, Bonus.SEVEN_CARDS
BONUS_CARDS = {Bonus.SIX_SEVEN_EIGHT: (6, 7, 8), Bonus.THREE_SEVENS: (7, 7, 7)}
_SPANISH_PAYS = LEAST_SPANISH_BONUS, Fraction(2), Fraction(3)  # by size, or by suiting


def bonuses_under(rules: Rules) -> tuple[Bonus, ...]:
    if rules.spanish_bonuses:
        return tuple(Bonus)
    offered = {
        Bonus.FIVE_CARDS: rules.five_card_21_pays,
        Bonus.THREE_SEVENS: rules.three_sevens_pay,
    }
    return tuple(bonus for bonus, pays in offered.items() if pays)


def bonus_of(rules: Rules, hand: Hand) -> Bonus | None:
    """Return the bonus that an undoubled hand makes.

    Outside Spanish 21, five cards stand for five or more.
    """
    if hand.total != 21:
        return None
    if hand.size >= LONG_21 and pays_long_21(rules):
        return _BY_SIZE[min(hand.size - LONG_21, 2) if rules.spanish_bonuses else 0]
    made = (bonus for bonus in bonuses_under(rules) if BONUS_CARDS.get(bonus, ()) == hand.cards)
    return next(made, None)


def bonus_pays(rules: Rules, bonus: Bonus, suiting: Suiting) -> Fraction:
    """Return what a bonus pays. Where two rules pay for one hand, it gets the better."""
    if bonus in _BY_SIZE:
        step, own = _BY_SIZE.index(bonus), rules.five_card_21_pays
    else:
        step, own = suiting, rules.three_sevens_pay if bonus is Bonus.THREE_SEVENS else None
    return max(own or Fraction(0), _SPANISH_PAYS[step] if rules.spanish_bonuses else Fraction(0))


def suiting_of(suits: Collection[str]) -> Suiting:
    if len(set(suits)) > 1:
        return Suiting.MIXED
    return Suiting.SPADES if "spades" in suits else Suiting.SUITED


def suiting_chances(rules: Rules, cards: tuple[int, ...]) -> dict[Suiting, Fraction]:
    """Return the chance of each mix of suits for these values, whatever unsuited cards have gone.

    Tens need no case of their own, as no bonus has two of them.
    """
    one_suit = Fraction(1)
    for card in set(cards):
        alike, decks = cards.count(card), rules.decks
        if rules.infinite:
            one_suit /= len(SUITS) ** alike
        else:
            one_suit *= Fraction(perm(int(decks), alike), perm(len(SUITS) * int(decks), alike))
    return {
        Suiting.MIXED: 1 - len(SUITS) * one_suit,
        Suiting.SUITED: (len(SUITS) - 1) * one_suit,
        Suiting.SPADES: one_suit,
    }


MAX_INSURANCE = Fraction(1, 2)


class Fate(StrEnum):
    STOOD = "stood"
    BUST = "bust"
    NATURAL = "natural"
    CHARLIE = "charlie"
    SURRENDERED = "surrendered"
    RESCUED = "rescued"
    TWENTY_ONE = "twenty-one"  # one that wins at once, with a bonus or without


class Ending(NamedTuple):
    fate: Fate
    total: int = 0  # of a hand that stood; every total under 17 is 16, as they all fare alike
    bets: int = 1
    free: int = 0  # how many of those bets the house put up
    bonus: Bonus | None = None
    suiting: Suiting = Suiting.MIXED  # play sees no suits, so they are put in at the settlement

    @property
    def staked(self) -> int:
        return self.bets - self.free


SURRENDER = Ending(Fate.SURRENDERED)


def endings_under(rules: Rules) -> tuple[Ending, ...]:
    """List every ending that a hand can have. Those that only suits tell apart come last."""
    stakes = [(2**doubled, 0) for doubled in range(2 + rules.redoubles)]
    stakes += [(1, 1), (2, 1), (2, 2)] if rules.free_bets else []
    undoubled = [(bets, free) for bets, free in stakes if bets == 1]
    long_stakes = stakes if rules.double_any_number or rules.redoubles else undoubled
    totals = range(16, 21 if rules.twenty_one_wins else 22)
    endings = [
        *(Ending(Fate.STOOD, total, *stake) for stake in stakes for total in totals),
        *(Ending(Fate.BUST, 0, *stake) for stake in stakes),
        Ending(Fate.NATURAL),
        SURRENDER,
        *(Ending(Fate.CHARLIE, 0, *stake) for stake in long_stakes if rules.charlie),
        *(Ending(Fate.RESCUED, 0, *stake) for stake in stakes[1:] if rules.rescue),
        *(Ending(Fate.TWENTY_ONE, 0, *stake) for stake in stakes if rules.twenty_one_wins),
        *(
            Ending(Fate.TWENTY_ONE, 0, *stake, bonus=bonus)
            for bonus in bonuses_under(rules)
            for stake in undoubled
        ),
    ]
    by_suits = [ending for ending in endings if suited_cards(rules, ending)]
    return (
        *(ending for ending in endings if ending not in by_suits),
        *(ending._replace(suiting=suiting) for ending in by_suits for suiting in Suiting),
    )


def ending_of(
    rules: Rules, hand: Hand, after_split: bool = False, bets: int = 1, free: int = 0
) -> Ending:
    """Return the ending of a hand that takes no more cards."""
    if hand.total > 21:
        return Ending(Fate.BUST, 0, bets, free)
    if is_natural(hand, after_split):
        return Ending(Fate.NATURAL)
    charlie, twenty_one = is_charlie(rules, hand), hand.total == 21 and rules.twenty_one_wins
    bonus = bonus_of(rules, hand) if bets == 1 else None
    # A hand that has won even money already doesn't take a bonus that pays less.
    if bonus and (bonus_pays(rules, bonus, Suiting.MIXED) >= 1 or not (charlie or twenty_one)):
        return Ending(Fate.TWENTY_ONE, 0, bets, free, bonus)
    if charlie:
        return Ending(Fate.CHARLIE, 0, bets, free)
    if twenty_one:
        return Ending(Fate.TWENTY_ONE, 0, bets, free)
    return Ending(Fate.STOOD, max(hand.total, 16), bets, free)


def suited_cards(rules: Rules, ending: Ending) -> tuple[int, ...]:
    """Return the cards of an ending whose pay depends on their suits, and none for any other."""
    if ending.fate is Fate.NATURAL and rules.suited_blackjack_pays:
        return TEN, ACE
    return BONUS_CARDS.get(ending.bonus, ()) if ending.bonus and rules.spanish_bonuses else ()


def surrenders_early(rules: Rules) -> bool:
    return rules.surrender in ("early", "early-ten")


def hand_pays(rules: Rules, ending: Ending, dealer: DealerResult, last: bool = True) -> Fraction:
    """Return the hand's net result. Of split hands, the `last` one carries the original bet."""
    if ending.fate is Fate.SURRENDERED:
        too_late = dealer is DealerResult.NATURAL and not surrenders_early(rules)
        return Fraction(-1) if too_late else Fraction(-1, 2)
    if ending.fate is Fate.NATURAL:
        return _natural_pays(rules, ending, dealer)
    # A peek comes before any draw. Without one, the hand is paid before the natural is dealt.
    wins_at_once = ending.fate in (Fate.CHARLIE, Fate.TWENTY_ONE)
    if wins_at_once and (dealer is not DealerResult.NATURAL or rules.hole_card != "peek"):
        if ending.bonus:
            return bonus_pays(rules, ending.bonus, ending.suiting)
        return Fraction(ending.bets)
    if dealer is DealerResult.NATURAL and rules.hole_card != "enhc":
        return Fraction(-int(last))
    if ending.fate is Fate.RESCUED:
        return Fraction(-ending.bets, 2)
    if ending.fate is Fate.BUST or dealer is DealerResult.NATURAL:
        return Fraction(-ending.staked)
    return Fraction(_showdown(rules, ending, dealer))


def _natural_pays(rules: Rules, ending: Ending, dealer: DealerResult) -> Fraction:
    bonus = rules.suited_blackjack_pays if ending.suiting else None
    paid_at_once = rules.hole_card != "peek" and (bonus or rules.twenty_one_wins)
    if dealer is DealerResult.NATURAL and not (rules.blackjack_wins or paid_at_once):
        return Fraction(0)
    return max(bonus or Fraction(0), rules.blackjack_pays)


def _showdown(rules: Rules, ending: Ending, dealer: DealerResult) -> int:
    if dealer is DealerResult.TWENTY_TWO:
        return 0
    if dealer is DealerResult.BUST or ending.total > dealer.total:
        return ending.bets
    return 0 if ending.total == dealer.total and not rules.ties_lose else -ending.staked


def mean_pays(rules: Rules, ending: Ending, dealer: DealerResult, last: bool = True) -> Fraction:
    """Return the mean of `hand_pays` over the suits that the hand's cards may have."""
    if not (cards := suited_cards(rules, ending)):
        return hand_pays(rules, ending, dealer, last)
    return sum(
        (
            chance * hand_pays(rules, ending._replace(suiting=suiting), dealer, last)
            for suiting, chance in suiting_chances(rules, cards).items()
        ),
        Fraction(0),
    )


def insurance_pays(amount: Fraction, dealer: DealerResult) -> Fraction:
    return 2 * amount if dealer is DealerResult.NATURAL else -amount
