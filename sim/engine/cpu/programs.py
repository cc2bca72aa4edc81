"""This module lays programs out for the CPU's kernels: state tables end to end, and tags."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import subroutine
from ...game import shoe
from ...tables.counts import CountBins
from ...tables.encoding import ENDING, ENDING_BITS, FINISHED, OUTCOMES, RANKS
from ...tables.program import Program
from ...tables.tabulation import StateTable
from ..plan import Plan, coin_bound
from .dealing import IDENTITIES, LANES, MAX_DEPTH
from .vectors import Vector, as_bits, convert, gather, load, permute, where

_PADDED = 16  # tags by rank, as one instruction shuffles so many bytes
# The fields of any record that keeps a count. They fill whole lines of the cache.
TAGS = [
    ("tags", "i4", _PADDED),  # by rank
    ("odd_cards", "i4"),  # how many cards have another tag than their rank's...
    ("odd_identities", "u1", 60),  # ...and which
    ("card_tags", "i1", 64),  # by identity, where there are any such
]


def write_tags(keeper: Record, count: CountBins) -> None:
    keeper["tags"][:RANKS] = count.tags
    if count.card_tags is not None:
        odd = count.odd_cards()
        keeper["odd_cards"], keeper["odd_identities"][: len(odd)] = len(odd), odd
        keeper["card_tags"][:IDENTITIES] = count.card_tags


@subroutine
def tags_by_rank(shoes: Record, position: int, by_rank: Array) -> Vector:
    """Return the tag of every lane's card at a position, in bytes, by its rank alone."""
    table = convert(load(by_rank, 0, _PADDED), np.int8)
    return permute(table, load(shoes.cards, position * LANES, LANES))


@subroutine
def tags_at(keeper: Record, shoes: Record, position: int) -> Vector:
    """Return a count's tag of every lane's card at a position, in bytes."""
    tags = tags_by_rank(shoes, position, keeper.tags)
    for odd in range(keeper.odd_cards):
        identity = keeper.odd_identities[odd]
        is_odd = load(shoes.identities, position * LANES, LANES) == identity
        tags = where(is_odd, keeper.card_tags[identity], tags)
    return tags


@subroutine
def tag_at(keeper: Record, shoes: Record, at: int) -> int:
    if keeper.odd_cards:
        return int(keeper.card_tags[shoes.identities[at]])
    return int(keeper.tags[shoes.cards[at]])


PLAYER = np.dtype(
    [
        ("offset", "i8"),  # of its entries among those of all the players
        ("start", "i8"),  # the row at which a round begins
        ("plain_rows", "i8"),  # how many rows are the same at every count
        ("first_toss_row", "i8"),  # those from here on are the last of the plain rows
        ("layered_rows", "i8"),  # how many rows each layer has
        ("lowest", "i8"),  # the bin of the first layer
        ("layers", "i8"),  # how many layers there are
        ("round_limit", "i8"),  # of one shoe
        ("has_hole_card", "i8"),  # whether the dealer takes one
        ("glimpse_bound", "i8"),  # the hole card is seen in a round whose coin is below this
        ("glimpse_start", "i8"),  # the first row of such a round, or 0 if all are alike
        ("spare", "i8", 6),  # which keeps the tags where they are on a line of the cache
        ("declared_at_deal", "i8"),  # the ending of a surrender before the peek, or -1
        ("first_by_suits", "i8"),  # the first ending that pays by suits, or 0
        ("bins", "i8"),  # how many counts are told apart
        ("ticks", "i8"),  # how many ticks make a bet
        ("insurance", "i8"),  # its stake, in ticks
        *TAGS,
        ("pays", "i4", (2, ENDING + 1, FINISHED)),  # [whether it is the last hand, ending, dealer]
        ("insurance_pays", "i4", FINISHED),  # by the dealer's result
        ("staked", "i4", ENDING + 1),  # by ending: the player's own money on the hand
        ("events", "i4", ENDING + 1),  # by ending: its set of Events
        ("rows_after_deal", "u4", 2 * RANKS**3),  # in entries, from each of the starts
        ("slope", "f4", MAX_DEPTH + 2),  # by cards seen: a bin is the running count times this...
        ("shift", "f4", MAX_DEPTH + 2),  # ...plus this...
        ("shift_below", "f4", MAX_DEPTH + 2),  # ...or this, below zero
    ]
)

deals_again = subroutine(shoe.deals_again)


def side_by_side(plan: Plan, programs: Sequence[Program]) -> tuple[Array, Array]:
    """Return the programs' records and their entries, each as one array."""
    records = np.concatenate([_record(program) for program in programs])
    records["offset"][1:] = np.cumsum([len(program.table.entries) for program in programs])[:-1]
    records["round_limit"] = [plan.round_limit(program) for program in programs]
    return records, np.concatenate([_entries(program.table) for program in programs])


def _entries(table: StateTable) -> Array:
    """Return a table's entries.

    After its outcomes, a toss row has the highest coin for each of them but the last.
    """
    if not len(table.bounds):
        return table.entries
    rows, bounds = table.entries.reshape(-1, RANKS).copy(), table.bounds[:, : OUTCOMES - 1]
    rows[table.first_toss_row : table.plain_rows, OUTCOMES : 2 * OUTCOMES - 1] = bounds - 1
    return rows.ravel()


@lru_cache(maxsize=64)
def _record(program: Program) -> Array:
    block, settlement = np.zeros(1, PLAYER), program.settlement
    player, codes = block[0], len(settlement.events)
    for name in "start", "plain_rows", "first_toss_row", "layered_rows", "lowest", "layers":
        player[name] = getattr(program.table, name)
    for name in "ticks", "insurance", "insurance_pays", "first_by_suits":
        player[name] = getattr(settlement, name)
    player["pays"][:, :codes] = settlement.pays
    player["staked"][:codes], player["events"][:codes] = settlement.staked, settlement.events
    player["has_hole_card"], player["bins"] = program.has_hole_card, len(program.counts)
    player["declared_at_deal"] = program.declared_at_deal or -1
    player["glimpse_bound"] = coin_bound(program.share_seen)
    player["glimpse_start"], after_deal = program.table.glimpse_start, program.rows_after_deal()
    player["rows_after_deal"][: after_deal.size] = after_deal.ravel() * RANKS
    if program.count:
        write_tags(player, program.count)
        slopes = program.count.as_slopes(len(player["slope"]))
        player["slope"], player["shift"], player["shift_below"] = slopes
    return block


@subroutine
def tosses(player: Record) -> bool:
    """Return whether a player leaves any decision to chance."""
    return bool(player.first_toss_row < player.plain_rows)


@subroutine
def spot_nets(player: Record, endings: Vector, insured: Vector, dealer: Vector) -> Vector:
    """Return each spot's net in ticks. `endings` holds those of its hands, the last hand lowest."""
    net = gather(player.pays[1], (endings & ENDING) * FINISHED + dealer)
    while as_bits(endings > ENDING):
        endings = endings >> ENDING_BITS
        net = net + gather(player.pays[0], (endings & ENDING) * FINISHED + dealer)
    if player.insurance:
        net = net + insured * gather(player.insurance_pays, dealer)
    return convert(net, np.int32)
