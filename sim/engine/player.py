"""A strategy made ready for the kernels: its state table, its payouts and its count, as arrays."""

import hashlib
import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..compiling import subroutine
from ..game.cards import CARDS, DECK_SIZE
from ..game.dealer import DealerResult
from ..game.payouts import SURRENDER, Ending, Fate, hand_pays, insurance_pays, surrenders_early
from ..game.rules import Rules
from ..strategy.counting import TAG_SCALE, Counter
from ..strategy.policy import Policy
from . import entries
from .dealing import MAX_POSITIONS, RANKS
from .records import Array, Record
from .tabulation import ENDING_CODES, tabulate
from .tally import Event
from .vectors import Vector, convert, where

_EVENTS = {Fate.NATURAL: Event.NATURAL, Fate.BUST: Event.BUST, Fate.SURRENDERED: Event.SURRENDER}

PLAYER = np.dtype(
    [
        ("offset", "i8"),  # of its entries among those of all the players
        ("start", "i8"),
        ("plain_rows", "i8"),
        ("layered_rows", "i8"),
        ("lowest", "i8"),
        ("layers", "i8"),
        ("round_limit", "i8"),  # of one shoe
        ("has_hole_card", "i8"),
        ("declared_at_deal", "i8"),  # an ending that is chosen before any seat plays, or -1
        ("bins", "i8"),  # how many counts it tells apart; 1 if it doesn't count
        ("ticks", "i8"),  # money is counted in whole ticks, this many to a bet
        ("insurance", "i8"),
        ("insurance_pays", "i8", entries.FINISHED),
        ("pays", "i8", (2, entries.ENDING + 1, entries.FINISHED)),  # [last hand, ending, dealer]
        # By first card, upcard and second card: the row whose card completes the deal.
        ("dealt_in", "u4", (RANKS, RANKS, RANKS)),
        ("events", "i8", entries.ENDING + 1),
        ("tags", "i8", RANKS),
        # By cards seen. A count's bin is the whole part of running count * slope + shift.
        ("slope", "f4", MAX_POSITIONS),
        ("shift", "f4", MAX_POSITIONS),
        ("shift_below", "f4", MAX_POSITIONS),
    ]
)


class Player(NamedTuple):
    record: Array  # one PLAYER
    entries: Array
    counts: range  # the count that each bin stands for
    nets: Array  # every net result that one spot can have, in ticks

    @property
    def ticks(self) -> int:
        return int(self.record["ticks"][0])

    @property
    def fingerprint(self) -> str:
        """Equal for strategies that play and count alike, however they were written."""
        content = self.record.tobytes() + self.entries.tobytes() + repr(self.counts).encode()
        return hashlib.sha256(content).hexdigest()


def compile_player(policy: Policy, counter: Counter | None, short_purse: bool = False) -> Player:
    counts, rules = counter.counts if counter else range(1), policy.rules
    table = tabulate(policy, counts, short_purse)
    block = np.zeros(1, PLAYER)
    player = block[0]
    for field in "start", "plain_rows", "layered_rows", "lowest", "layers":
        player[field] = getattr(table, field)
    player["has_hole_card"] = rules.hole_card == "peek"
    before_peek = surrenders_early(rules) and player["has_hole_card"]
    player["declared_at_deal"] = ENDING_CODES[SURRENDER] if before_peek else -1
    for ending, code in ENDING_CODES.items():
        player["events"][code] = _EVENTS.get(ending.fate, 0) | Event.DOUBLE * (ending.bets > 1)
    player["bins"] = len(counts)
    rows = table.entries.reshape(-1, RANKS)
    waiting = rows[rows[table.start]]
    player["dealt_in"] = rows[waiting] if player["has_hole_card"] else waiting[..., None]
    _write_payouts(player, rules, policy.insurance)
    if counter:
        _write_count(player, counter)
    return Player(block, table.entries, counts, _nets(player, rules))


def side_by_side(players: Sequence[Player]) -> tuple[Array, Array]:
    """The players' records and their entries, each as one array."""
    records = np.concatenate([player.record for player in players])
    records["offset"][1:] = np.cumsum([len(player.entries) for player in players])[:-1]
    return records, np.concatenate([player.entries for player in players])


def _write_payouts(player: Record, rules: Rules, insurance: Fraction) -> None:
    ticks = math.lcm(2, rules.blackjack_pays.denominator, insurance.denominator)
    player["ticks"], player["insurance"] = ticks, int(insurance * ticks)
    for dealer in DealerResult:
        player["insurance_pays"][dealer] = int(insurance_pays(insurance, dealer) * ticks)
        for (ending, code), last in itertools.product(ENDING_CODES.items(), (False, True)):
            pays = hand_pays(rules, ending, dealer, last)
            player["pays"][int(last), code, dealer] = int(pays * ticks)


def _write_count(player: Record, counter: Counter) -> None:
    player["tags"] = [counter.count.tag(card) * TAG_SCALE for card in CARDS]
    size = counter.decks * DECK_SIZE
    by_unseen = np.array([counter.conversion(unseen) for unseen in range(size + 1)])
    by_seen = by_unseen[np.maximum(size - np.arange(MAX_POSITIONS), 0)]
    multiplier, divisor, shift, shift_below = by_seen.T
    player["slope"] = multiplier / divisor
    # The extra half keeps every value far enough from a whole number for single precision.
    player["shift"] = (shift + 0.5) / divisor - counter.counts[0]
    player["shift_below"] = (shift_below + 0.5) / divisor - counter.counts[0]


def _nets(player: Record, rules: Rules) -> Array:
    pays = player["pays"]
    natural, surrendered = (ENDING_CODES[Ending(fate)] for fate in (Fate.NATURAL, Fate.SURRENDERED))
    most = 2 * rules.max_hands
    hands = {*(np.arange(-most, most + 1) * player["ticks"]), *pays[1, natural]}
    hands |= set(pays[1, surrendered])
    return np.unique(np.add.outer(list(hands), [0, *player["insurance_pays"]]))


@subroutine
def count_bin(running: Vector, slope: Vector, shift: Vector, shift_below: Vector) -> Vector:
    """Not yet held to the bins that exist. The last three may be numbers."""
    scaled = convert(running, np.float32) * slope
    return convert(where(running < 0, scaled + shift_below, scaled + shift), np.int32)


@subroutine
def clamp(value: Vector, limit: int) -> Vector:
    value = where(value < 0, 0, value)
    return convert(where(value < limit - 1, value, limit - 1), np.uint32)


@subroutine
def layer_start(player: Record, bins: Vector) -> Vector:
    """The first row of the layer in which these counts are played."""
    return clamp(bins - player.lowest, player.layers) * player.layered_rows + player.plain_rows


@subroutine
def settle(player: Record, endings: int, dealer: int, insured: int) -> int:
    """A spot's net result in ticks. `endings` holds its hands' endings, the last hand lowest."""
    result = np.uint64(dealer)
    net = player.pays[1, np.uint64(endings & entries.ENDING), result]
    endings >>= entries.ENDING_BITS
    while endings:
        net += player.pays[0, endings & entries.ENDING, result]
        endings >>= entries.ENDING_BITS
    return int(net + insured * player.insurance_pays[result])


@subroutine
def settle_summary(player: Record, summary: int) -> int:
    endings = summary >> entries.SUMMARY_ENDINGS_SHIFT
    insured = summary >> entries.SUMMARY_INSURED_SHIFT & 1
    return settle(player, endings, summary & entries.RESULT, insured)
