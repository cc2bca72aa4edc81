"""This module says which plans the GPU plays, and packs one into the arrays of its kernels."""

import dataclasses
import inspect
from collections.abc import Iterator, Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Record
from ..engine.cpu.dealing import stream_key
from ..engine.cpu.walk import can_walk, places_of_nets
from ..engine.luck import luck_tables
from ..engine.plan import Plan
from ..game.shoe import Pack
from ..tables.counts import CountBins
from ..tables.encoding import ENDING, FINISHED, RANKS
from ..tables.program import Program
from ..tables.settlement import Settlement
from ..tables.tabulation import StateTable
from ..tally import GROUPS, SUMS

THREADS, WARP = 256, 32
# A block's counters, in shared memory: rounds by bin and net result, and luck by bin and part.
# Each has as many copies as there is room for, so that a warp's threads don't wait for each other.
CELLS, LUCK_CELLS = 4096, 1024
MOST_UNFINISHED = 1 << 16  # that a launch can note

# The cards left of each rank or a lower one, three ranks to a word. Each field is ten bits, and
# its top bit stays set unless a subtraction takes the field below zero.
FIELD_BITS, MOST_CARDS = 10, 511
ONES = 1 | 1 << FIELD_BITS | 1 << 2 * FIELD_BITS
# A guess's ten effects are in two words of 64 bits, a byte each and five to a word.
EFFECTS_A_WORD = RANKS // 2

_POSITIONS = MOST_CARDS + 5  # a stride may go on beyond the last card
_SHOE_FIELDS = "cards", "depletes", "depth", "cut", "round_limit"
_TABLE_FIELDS = "start", "plain_rows", "layered_rows", "lowest", "layers"

# Without align=True, numba-cuda reads a record's fields a byte at a time.
SETUP = np.dtype(
    [
        ("key", "u4", 4),  # the seed's key, from `stream_key`
        ("up_to", "u4", 3),  # the cards of a whole shoe, in fields of FIELD_BITS
        *((name, "u4") for name in (*_SHOE_FIELDS, *_TABLE_FIELDS, "bins", "nets", "copies")),
        ("pays", "i4", (2, ENDING + 1, FINISHED)),  # as in a `Settlement`
        ("insurance_pays", "i4", FINISHED),  # likewise
        ("tags", "i4", RANKS),  # the count's, by rank
        *((name, "f4", _POSITIONS) for name in ("slope", "shift", "shift_below")),  # as in PLAYER
        # The rest is for luck.
        *((name, "u4") for name in ("luck_copies", "mixes", "mix_size", "sampled_to")),
        ("weights", "i4", _POSITIONS),  # these three are as in LUCK_STATE
        ("guide_lines", "i4", (3, _POSITIONS)),
        ("guide_tags", "i4", RANKS),
        ("is_sampled", "u1", _POSITIONS),  # by position: whether the shoe's luck is measured
        ("worth_slopes", "i4", _POSITIONS),  # by position: the shoe's worth for each tag seen
        ("worth_tags", "i4", RANKS),  # those tags, by rank
        ("levels", "i4", LUCK_CELLS // 2),  # by bin: the part of its worth that goes by the count
    ],
    align=True,
)


class Variant(NamedTuple):
    """Each variant has a kernel of its own, which pays for nothing that it doesn't need."""

    counting: bool
    has_hole_card: bool
    removes_luck: bool

    @classmethod
    def of(cls, plan: Plan) -> "Variant":
        (program,) = plan.programs
        return cls(len(program.counts) > 1, program.has_hole_card, plan.remove_luck)

    def __str__(self) -> str:
        parts = [
            "counting" if self.counting else "no count",
            "hole card" if self.has_hole_card else "no hole card",
            "luck removed" if self.removes_luck else "luck left in",
        ]
        return ", ".join(parts)


class Inputs(NamedTuple):
    setup: Array  # one SETUP
    entries: Array  # the state table
    places: Array  # among the nets: by the endings of one or two hands, insurance and the dealer
    nets: Array  # every net result that a round can have, in ticks and in order
    guess_places: Array  # as in `Guesses`
    guesses: Array  # likewise
    effects: Array  # [place of a guess in any one mix, word]


class Outputs(NamedTuple):
    """A launch fills these arrays. The first three are a ledger's, for one program."""

    sums: Array  # [bin, group, ROUNDS | NET | SQUARES | LUCK]
    histogram: Array  # [bin, place of a net result]
    shoe_luck: Array  # [bin, group]
    unfinished: Array  # how many shoes ran out, and then the number and the rounds filed of each

    def shoes_left(self) -> Array:
        return self.unfinished[1 : 1 + 2 * self.unfinished[0]].reshape(-1, 2)


def inputs_for(plan: Plan) -> Inputs:
    (program,), block = plan.programs, np.zeros(1, SETUP)
    setup, settlement, pack = block[0], program.settlement, plan.pack
    setup["key"] = stream_key(plan.seed)
    setup["cards"], setup["depletes"] = pack.size, pack.depletion
    fields = np.cumsum(pack.counts)[:-1].reshape(3, 3) + MOST_CARDS + 1
    setup["up_to"] = (fields << FIELD_BITS * np.arange(3)).sum(axis=1)
    setup["depth"], setup["cut"] = plan.depth, plan.cut
    setup["round_limit"] = plan.round_limit(program)
    for name in _TABLE_FIELDS:
        setup[name] = getattr(program.table, name)
    bins, nets = len(program.counts), len(settlement.nets)
    setup["bins"], setup["nets"], setup["copies"] = bins, nets, min(WARP, CELLS // (bins * nets))
    setup["pays"][:, : settlement.pays.shape[1]] = settlement.pays
    setup["insurance_pays"] = settlement.insurance_pays
    if program.count:
        setup["tags"] = program.count.tags
        setup["slope"], setup["shift"], setup["shift_below"] = program.count.as_slopes(_POSITIONS)
    guesses = np.zeros(1, np.uint32), np.zeros(1, np.int16), np.zeros(1, np.uint64)
    if plan.remove_luck:
        guesses = _pack_luck(setup, plan)
    places = places_of_nets(settlement).ravel()
    tables = program.table.entries, places, settlement.nets.astype(np.int64)
    return Inputs(block, *tables, *guesses)


def outputs_for(plan: Plan, shoes: int) -> Outputs:
    (program,) = plan.programs
    bins, nets = len(program.counts), len(program.settlement.nets)
    return Outputs(
        np.zeros((bins, GROUPS, SUMS), np.int64),
        np.zeros((bins, nets), np.int64),
        np.zeros((bins if plan.remove_luck else 1, GROUPS), np.int64),
        np.zeros(1 + 2 * min(shoes, MOST_UNFINISHED), np.int64),
    )


def _pack_luck(setup: Record, plan: Plan) -> tuple[Array, Array, Array]:
    """Fill in the rest of `setup`, and return the last three of the `Inputs`."""
    mixes, guesses, weights, shoe = luck_tables(plan, plan.programs[0])
    setup["luck_copies"] = min(WARP, LUCK_CELLS // (2 * setup["bins"]))
    setup["mixes"], setup["mix_size"] = len(mixes.chances), guesses.size
    setup["weights"][: len(weights)] = weights
    setup["guide_lines"][:, : mixes.lines.shape[1]], setup["guide_tags"] = mixes.lines, mixes.tags
    setup["sampled_to"] = shoe.positions.max(initial=-1) + 1
    setup["is_sampled"][shoe.positions], setup["worth_slopes"][shoe.positions] = 1, shoe.slopes
    setup["worth_tags"], setup["levels"][: len(shoe.levels)] = shoe.tags, shoe.levels
    by_pairs = guesses.effects[: guesses.size * RANKS].reshape(-1, RANKS // 2, RANKS, 2)
    words = np.zeros((guesses.size * 2, 8), np.int8)
    words[:, :EFFECTS_A_WORD] = by_pairs.transpose(0, 2, 1, 3).reshape(-1, EFFECTS_A_WORD)
    return guesses.places, guesses.values, words.ravel().view(np.uint64)


# The fields that the kernels follow, or that make no difference to one seat's tally.
PLAYED: Mapping[type, str] = {
    Plan: "rules seed programs others_program remove_luck most_rounds",
    Pack: "counts depletion",
    Program: "table settlement count has_hole_card declared_at_deal",
    StateTable: "entries moves order start plain_rows layered_rows lowest layers",
    Settlement: "endings results ticks insurance insurance_pays pays staked events nets",
    CountBins: "counts tags conversions",
}
# The fields that send a plan to the CPU when they are in use, each with the words for the note.
DECLINED: Mapping[type, Mapping[str, str]] = {
    Plan: {
        "spots": "more than one spot",
        "other_players": "other players",
        "seated_after": "other players",
        "every_cut": "a run with every cut",
        "detail": "a run with detail",
        "missed_cards": "a counter who misses cards",
        "deck_error": "a counter who misjudges the tray",
    },
    Program: {
        "bet_count": "a side count",
        "side": "a side bet",
        "tactics": "a counter's tactics",
        "share_seen": "a hole card that is seen",
        "asked": "a strategy that is asked as the cards come",
    },
    CountBins: {"card_tags": "a count by suit", "stride": "a side count", "drift": "a side count"},
    Settlement: {"first_by_suits": "a game that pays by suits"},
    StateTable: {
        "bounds": "a strategy that mixes its plays, or makes mistakes",
        "glimpse_start": "a hole card that is seen",
    },
}


def obstacle(plan: Plan) -> str | None:
    """Return what the GPU can't play of this plan, if there is anything."""
    return next(_obstacles(plan), None)


def _obstacles(plan: Plan) -> Iterator[str]:
    yield from _unplayed_fields(plan)
    yield from _unplayed_fields(plan.pack)
    for program in plan.programs:
        for part in program, program.table, program.settlement, program.count:
            if part is not None:
                yield from _unplayed_fields(part)
        bins, nets = len(program.counts), len(program.settlement.nets)
        if bins * nets > CELLS or 2 * bins > LUCK_CELLS:
            yield f"a game whose rounds have more than {CELLS // bins:,} different net results"
    if plan.pack.size > MOST_CARDS:
        yield f"more than {MOST_CARDS} cards"
    if not can_walk(plan):
        yield "a game that needs the scalar back end"


def _unplayed_fields(part: Any) -> Iterator[str]:
    kind = type(part)
    for name, default in defaults_of(kind).items():
        if name not in PLAYED.get(kind, "").split() and _is_used(getattr(part, name), default):
            yield DECLINED.get(kind, {}).get(name, f"a game that uses {name.replace('_', ' ')}")


def defaults_of(kind: Any) -> dict[str, object]:
    """Return the default of each field of a dataclass or named tuple, or None for none."""
    if dataclasses.is_dataclass(kind):
        return {field.name: _default(field) for field in dataclasses.fields(kind)}
    fields = inspect.signature(kind).parameters.values()
    return {field.name: None if field.default is field.empty else field.default for field in fields}


def _default(field: dataclasses.Field[Any]) -> object:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field.default is dataclasses.MISSING else field.default


def _is_used(value: Any, default: Any) -> bool:
    """Return whether a value differs from its default or, with no default, is not empty."""
    if default is None:
        return len(value) > 0 if isinstance(value, Sized) else value is not None
    return not np.array_equal(value, default)
