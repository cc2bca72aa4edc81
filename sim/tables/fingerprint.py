"""A program's fingerprint: equal for strategies that play and count alike, however written.

Saved runs merge, and batches resume, only while it stays the same. So it is taken of what a program
means, written out here in forms that never change, and not of the arrays that the kernels read.
"""

import hashlib
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..game.payouts import Ending, Fate
from . import encoding
from .counts import CountBins

if TYPE_CHECKING:
    from .program import Program

_DESCRIBED = {
    "table",
    "settlement",
    "count",
    "has_hole_card",
    "declared_at_deal",
    "bet_count",
    "side",
    "tactics",
}


def fingerprint(program: "Program") -> str:
    undescribed = {field.name for field in fields(program)} - _DESCRIBED
    assert not undescribed, f"the fingerprint leaves out {undescribed}"
    steps = _steps(program)
    content = _in_format_1(program, steps) if _fits_format_1(program) else _in_full(program, steps)
    return hashlib.sha256(content + _on_the_side(program) + _tactics(program)).hexdigest()


def _tactics(program: "Program") -> bytes:
    if program.tactics is None:
        return b""
    return repr([*map(tuple, program.tactics.rows)]).encode() + _as_bytes([program.tactics.moves])


def _on_the_side(program: "Program") -> bytes:
    """Describe suited tags, a betting count and a side bet, if the program has any."""
    parts: list[Any] = []
    if program.count and program.count.card_tags is not None:
        parts.append(program.count.card_tags)
    if program.bet_count:
        parts += _count_in_full(program.bet_count)
    if side := program.side:
        parts += [*side.scale, side.line_of, *(_count_in_full(side.count) if side.count else [])]
    return _as_bytes(parts)


def _count_in_full(count: CountBins) -> list[Any]:
    tags = count.tags if count.card_tags is None else count.card_tags
    return [count.counts, tags, count.conversions, [count.stride, count.drift]]


class _Steps(NamedTuple):
    """This says what each card does in each row. Results are below 0, and the idle row is 0."""

    row: Array  # among the layered rows, if it is one
    layered: Array
    opening: Array
    resume: Array
    wager: Array
    insured: Array
    remembered: Array
    ending: Array


def _steps(program: "Program") -> _Steps:
    table = program.table
    entries = table.entries[encoding.IDLE * encoding.RANKS :].astype(np.int64)
    row = entries & encoding.ROW
    rows = np.arange(table.plain_rows + table.layered_rows)
    neutral = np.where(rows < encoding.FINISHED, -1 - rows, rows - encoding.IDLE)
    neutral[table.plain_rows :] = np.arange(table.layered_rows)
    return _Steps(
        row=neutral.take(row),
        layered=row >= table.plain_rows,
        opening=entries & encoding.OPENING > 0,
        resume=entries & encoding.RESUME > 0,
        wager=table.moves[encoding.IDLE * encoding.RANKS :] >> encoding.WAGER_SHIFT,
        insured=entries >> encoding.INSURED_SHIFT & 1,
        remembered=neutral.take(entries >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED),
        ending=entries >> encoding.ENDING_SHIFT,
    )


def _in_full(program: "Program", steps: _Steps) -> bytes:
    table, settlement, count = program.table, program.settlement, program.count
    parts = [
        np.array(steps),
        [table.start - encoding.IDLE, table.layered_rows, table.lowest, table.layers],
        [program.has_hole_card, program.declared_at_deal or 0, settlement.ticks],
        settlement.pays[..., : settlement.results],
        settlement.insurance_pays[: settlement.results],
        settlement.events,
        *([count.counts, count.tags, count.conversions] if count else []),
        *([table.bounds] if len(table.bounds) else []),
    ]
    return _as_bytes(parts)


def _as_bytes(parts: list[Any]) -> bytes:
    arrays = [np.array(part, "<i8") for part in parts]
    return b"".join(repr(array.shape).encode() + array.tobytes() for array in arrays)


# Format 1 hashed one record and the table, laid out as follows. A classic game still does.
_RESULTS, _POSITIONS, _CODES = 8, 1536, 32
_CHARLIE = Ending(Fate.CHARLIE)
_ENDINGS = (
    *(Ending(Fate.STOOD, total, bets) for bets in (1, 2) for total in range(16, 22)),
    *(Ending(Fate.BUST, bets=bets) for bets in (1, 2)),
    *(Ending(Fate.NATURAL), _CHARLIE, Ending(Fate.SURRENDERED)),
)


def _fits_format_1(program: "Program") -> bool:
    if len(program.table.bounds):
        return False
    return program.settlement.results == _RESULTS and {*program.settlement.endings} <= {*_ENDINGS}


def _in_format_1(program: "Program", steps: _Steps) -> bytes:
    table, settlement, count = program.table, program.settlement, program.count
    codes = np.array([0, *(_ENDINGS.index(ending) + 1 for ending in settlement.endings)])
    entries = _format_1_entries(steps, codes)
    start, rows = table.start - encoding.IDLE + _RESULTS, entries.reshape(-1, 10)
    waiting = rows[rows[start]]
    dealt_in = rows[waiting] if program.has_hole_card else waiting[..., None].repeat(10, axis=2)
    pays, events = np.zeros((2, _CODES, _RESULTS), int), np.zeros(_CODES, int)
    pays[:, codes], events[codes] = settlement.pays[..., :_RESULTS], settlement.events
    if _CHARLIE not in settlement.endings:  # it was priced all the same: a win, but for a natural
        charlie = pays[:, _ENDINGS.index(_CHARLIE) + 1]
        charlie[:, :-1], charlie[:, -1] = settlement.ticks, pays[:, 1, -1]
    slopes = np.zeros((3, _POSITIONS))
    if count:
        multiplier, divisor, *shifts = count.by_seen(_POSITIONS).T
        slopes[:] = multiplier / divisor, *((s + 0.5) / divisor - count.counts[0] for s in shifts)
    plain_rows = table.plain_rows - encoding.IDLE + _RESULTS
    declared = codes[program.declared_at_deal] if program.declared_at_deal else -1
    parts = [
        ([0, start, plain_rows, table.layered_rows, table.lowest, table.layers, 0], "<i8"),
        ([program.has_hole_card, declared, len(program.counts)], "<i8"),
        ([settlement.ticks, settlement.insurance, *settlement.insurance_pays[:_RESULTS]], "<i8"),
        (pays, "<i8"),
        (dealt_in, "<u4"),
        (events, "<i8"),
        (count.tags if count else [0] * 10, "<i8"),
        (slopes, "<f4"),
        (entries, "<u4"),
    ]
    content = b"".join(np.array(values, dtype).tobytes() for values, dtype in parts)
    return content + f"range({program.counts.start}, {program.counts.stop})".encode()


def _format_1_entries(steps: _Steps, codes: Array) -> Array:
    def numbered(rows: Array) -> Array:
        return np.where(rows < 0, -1 - rows, rows + _RESULTS)

    flags = steps.layered, steps.opening, steps.resume, steps.wager, steps.insured
    entries = np.where(steps.layered, steps.row, numbered(steps.row))
    for bit, flag in enumerate(flags, start=17):
        entries |= flag.astype(np.int64) << bit
    entries |= numbered(steps.remembered) << 22 | codes[steps.ending] << 27
    return np.concatenate([np.full(10 * _RESULTS, _RESULTS), entries])
