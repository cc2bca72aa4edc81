"""A plan is all that a worker needs to deal a game and play it. Its coins are defined here too.

A coin is a hash of the seed, the shoe and the position of the card that led to the decision. So it
needs no state, and is the same however often, and by whichever back end, it is looked up.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from ..arrays import Array
from ..game.rules import Rules
from ..game.shoe import Pack, fixed_rounds, last_card, pack_of
from ..strategy.layers import COIN_SIDES
from ..strategy.loading import must_keep_luck
from ..tables.program import Program
from ..tables.settlement import sums_of
from ..tally import GROUPS, Scale, cuts_within

MAX_SEATS = 7
NO_LIMIT = 1 << 30
_MOST_SHOES = 1 << 21
USUAL_CARDS_A_HAND, _LONG_ROUND = 2.7, 24
# Under CSM a shoe is played for a fixed number of rounds, so that each has exactly the fresh-shoe
# distribution. Allowing this many cards a hand, over twice the usual, it does not run out.
_CSM_CARDS_A_HAND = 6.5
_SLOWER_WITHOUT_LUCK = 4


def usual_cards(seats: float) -> float:
    """Return how many cards a round usually takes, with the dealer's."""
    return USUAL_CARDS_A_HAND * (seats + 1)


def usual_cut(rules: Rules, seats: int) -> float:
    """Return the cut or, for a fixed number of rounds, a cut that would deal about as deep."""
    if (rounds := fixed_rounds(rules, seats)) is None:
        return last_card(rules)
    return min(rules.burn + (rounds - 0.5) * usual_cards(seats), last_card(rules))


@dataclass(frozen=True)
class Plan:
    """In a plan, each of the `programs` meets the same shoes, on `spots` seats among the others.

    A shoe ends as `deals_again` says, given this plan's `cut` and `round_limit`.
    """

    rules: Rules
    seed: int
    programs: tuple[Program, ...]
    spots: int = 1
    other_players: int = 0
    others_program: Program | None = None
    detail: bool = False
    remove_luck: bool = False
    most_rounds: int = NO_LIMIT  # from one shoe
    seated_after: int = 0  # how many of the other players are
    every_cut: bool = False
    missed_cards: float = 0  # the chance that our counts leave out a card
    deck_error: float = 0  # the SD of our error in the decks unseen

    @property
    def miscounts(self) -> bool:
        """This says whether our player keeps a count, and errs in it."""
        counts = any(program.count or program.side_count for program in self.programs)
        return counts and bool(self.missed_cards or self.deck_error)

    @property
    def has_moves(self) -> bool:
        """This says whether the kernels need an automaton to tell where each round is filed."""
        return self.every_cut or any(program.tactics for program in self.programs)

    @property
    def asks(self) -> bool:
        """This says whether any seat is asked for its plays as the cards come."""
        return any(each and each.asked for each in (*self.programs, self.others_program))

    @property
    def keeps_luck(self) -> bool:
        """This says whether a seat is asked in a way that leaves the luck of the cards in."""
        ours = (each.asked.strategy for each in self.programs if each.asked)
        others = self.others_program
        return bool(others and others.asked) or any(map(must_keep_luck, ours))

    @property
    def is_live(self) -> bool:
        """This says whether any seat must be asked each question once, and in order."""
        seated = *self.programs, self.others_program
        return any(each and each.asked and each.asked.strategy.live for each in seated)

    @property
    def seats(self) -> int:
        return self.spots + self.other_players

    @property
    def our_seats(self) -> range:
        stop = self.seats - self.seated_after
        return range(stop - self.spots, stop)

    @property
    def pack(self) -> Pack:
        return pack_of(self.rules)

    @property
    def burnt(self) -> int:
        return 0 if self.rules.csm else self.rules.burn

    @property
    def depth(self) -> int:
        """This many cards can be dealt.

        Burnt cards are unseen, so they may as well come off the bottom.
        """
        return self.pack.size - self.burnt

    @property
    def cut(self) -> int:
        """No round starts once this many cards have been dealt, not counting the burnt ones."""
        return NO_LIMIT if self.rules.csm else last_card(self.rules) - self.rules.burn

    @property
    def may_run_out(self) -> bool:
        """This says whether one seat's last round is at all likely to empty the shoe."""
        left = self.pack.size - usual_cut(self.rules, self.seats)
        return not self.rules.csm and left < _LONG_ROUND

    @property
    def reads_suits(self) -> bool:
        seated = *self.programs, self.others_program
        return any(program.reads_suits for program in seated if program)

    @property
    def has_sides(self) -> bool:
        """This says whether there is a side count or a side bet."""
        return any(program.bet_count or program.side for program in self.programs)

    @property
    def pays_by_suits(self) -> bool:
        return self.programs[0].settlement.pays_by_suits

    @property
    def needs_finishing(self) -> bool:
        """This says whether a walk in lockstep is likely to leave shoes to the scalar path."""
        return self.may_run_out or self.pays_by_suits

    def only(self, chosen: list[int]) -> "Plan":
        return replace(self, programs=tuple(self.programs[who] for who in chosen))

    def scale(self, program: Program) -> Scale:
        nets = sums_of(program.settlement.nets, self.most_spots(program))
        side = program.side.scale if program.side else None
        scale = Scale(program.settlement.ticks, tuple(nets.tolist()), program.counts, side)
        if program.tactics:
            scale = scale._replace(rows=program.tactics.rows, leaves=program.tactics.leaves)
        return scale._replace(cuts=cuts_within(self.rules)) if self.every_cut else scale

    def most_spots(self, program: Program) -> int:
        return program.tactics.most_spots if program.tactics else self.spots

    def round_limit(self, program: Program) -> int:
        if not self.rules.csm:
            return min(fixed_rounds(self.rules, self.seats) or NO_LIMIT, self.most_rounds)
        # A counter would remember the earlier rounds.
        seated = filter(None, (program, self.others_program))
        can_track = self.is_live and not self.rules.infinite
        if can_track or any(each.count or each.side_count for each in seated):
            return 1
        rounds = int(self.pack.size / (_CSM_CARDS_A_HAND * (self.seats + 1)))
        return min(max(1, rounds), self.most_rounds)

    def usual_rounds(self, program: Program) -> int:
        """Return roughly how many rounds a shoe lasts."""
        rounds = math.ceil(self.cut / usual_cards(self.seats))
        return min(rounds, self.round_limit(program))

    def shoes_needed(self, rounds: int) -> int:
        """Return a number of shoes that the one program is sure to need, to play so many rounds."""
        fewest_cards = 2 * (self.other_players + 1) + 1
        most = min(self.cut // fewest_cards + 1, self.round_limit(self.programs[0]))
        return math.ceil(rounds / most)

    def shoes_for(self, hands: int) -> int:
        """Return roughly how many shoes take as long as so many plain hands, over all seats."""
        a_shoe = sum(map(self.usual_rounds, self.programs)) * self.seats + 1  # and the shuffle
        if self.remove_luck:
            a_shoe *= _SLOWER_WITHOUT_LUCK
        return min(max(hands // a_shoe, GROUPS), _MOST_SHOES)


_WORD = 0xFFFFFFFF
# Each is added to a position, so that no two kinds of chance share a coin. A glimpse and a
# misjudged tray go by the position of the round's first card, and a missed card by its own.
GLIMPSE_COINS, MISS_COINS, TRAY_COINS = 1 << 20, 2 << 20, 3 << 20
TRAY_ERRORS, TRAY_ERROR_SHIFT = 1 << 12, 20  # a coin's top bits choose among so many errors


def coin_key(seed: int) -> tuple[int, int]:
    """Return the two words of the coins' key, which are unrelated to the key of the shuffle."""
    first, second = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(2).tolist()
    return first, second


def stirred(word: int, part: int) -> int:
    """Mix 32 bits by the finaliser of MurmurHash3. The kernels compile this very function."""
    word = word + part * 0x61C88647 & _WORD
    word = (word ^ word >> 16) * 0x85EBCA6B & _WORD
    word = (word ^ word >> 13) * 0xC2B2AE35 & _WORD
    return word ^ word >> 16


def coin(key: tuple[int, int], shoe: int, position: int) -> int:
    return stirred(stirred(stirred(key[0], shoe), key[1] ^ shoe >> 32), position)


def coin_bound(chance: float) -> int:
    """Return the number below which a coin falls with this chance."""
    return math.ceil(chance * COIN_SIDES)


@lru_cache(maxsize=16)
def tray_errors(cards: float) -> Array:
    """Return equally likely errors, in whole cards, from a normal curve with this SD."""
    quantiles = ((place + 0.5) / TRAY_ERRORS for place in range(TRAY_ERRORS))
    return np.array([round(cards * NormalDist().inv_cdf(quantile)) for quantile in quantiles])


def glimpses(key: tuple[int, int], shoes: Any, positions: Any, share: float) -> Any:
    """Say whether the hole card is seen in the rounds that begin at these positions."""
    return coin(key, shoes, positions + GLIMPSE_COINS) < coin_bound(share)
