"""The rows of a state table, as they are written and as the kernels get them."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from ..records import Array
from .encoding import ENTRY_BITS, FIRST_PLAYER_ROW, IDLE, RANKS, ROW

# While rows are being written, an entry has its move above it. Above that is this mark, if it leads
# to a layered row: those are numbered among themselves until all the plain ones are known.
_TO_LAYERED = 1 << (ENTRY_BITS + 8)
_TO_TOSS = _TO_LAYERED << 1  # likewise
# An entry that differs between layers is this mark, and its number among such entries.
_BY_LAYER = _TO_TOSS << 1


class StateTable(NamedTuple):
    """The table has its plain rows, and then the layered rows once for each layer.

    There is a layer for each count from the `lowest`-th on. Where a short purse was asked for,
    the same layers follow again, for a player who can put up no more money. An entry that leads to
    a layered row names its copy in the first layer.

    The last plain rows are toss rows, in which a coin takes the place of a card. It chooses the
    first entry whose bound it is below.
    """

    entries: Array
    moves: Array
    order: Array  # the player's rows, each after all that it leads to
    bounds: Array  # [toss row, entry]
    start: int
    plain_rows: int
    layered_rows: int
    lowest: int
    layers: int

    @property
    def first_toss_row(self) -> int:
        return self.plain_rows - len(self.bounds)

    def layer_offsets(self, bins: int) -> Array:
        """For each count, return how many rows its own layer lies beyond the first."""
        return np.clip(np.arange(bins) - self.lowest, 0, self.layers - 1) * self.layered_rows


class Rows:
    """This collects a table's rows. States whose rows come out equal share one."""

    def __init__(self, purses: int, counts: int) -> None:
        self._shape = purses, counts
        self._plain: list[tuple[int, ...]] = [(IDLE,) * RANKS] * FIRST_PLAYER_ROW
        self._layered: list[tuple[int, ...]] = []
        self._tosses: list[tuple[tuple[int, ...], tuple[int, ...]]] = []  # entries and bounds
        self._pointers: dict[tuple[object, ...], int] = {}
        self._varying: dict[tuple[tuple[int, ...], bytes], int] = {}
        self.size = FIRST_PLAYER_ROW  # how many rows there are, a layered one counting once

    def write_dealer_row(self, number: int, row: tuple[int, ...]) -> None:
        self._plain[number] = row

    def entry(self, entries: tuple[int, ...], pattern: bytes) -> int:
        """Return one entry that stands for `entries`, of which `pattern` picks one by layer."""
        if len(set(entries)) == 1:
            return entries[0]
        return self._varying.setdefault((entries, pattern), _BY_LAYER | len(self._varying))

    def pointer(self, row: tuple[int, ...]) -> int:
        """Return the entry that leads to this row, and add the row if it is new."""
        pointer = self._pointers.get(row)
        if pointer is None:
            layered = self._varying and max(row) >= _BY_LAYER
            rows, mark = (self._layered, _TO_LAYERED) if layered else (self._plain, 0)
            pointer = self._pointers[row] = len(rows) | mark
            rows.append(row)
            self.size += 1
        return pointer

    def toss(self, entries: tuple[int, ...], bounds: tuple[int, ...]) -> int:
        """Return the entry that leaves the choice among these to a coin."""
        if len(set(entries)) == 1:
            return entries[0]
        spare = RANKS - len(entries)
        toss = entries + entries[-1:] * spare, bounds + bounds[-1:] * spare
        if toss not in self._pointers:
            self._pointers[toss] = len(self._tosses) | _TO_TOSS
            self._tosses.append(toss)
            self.size += 1
        return self._pointers[toss]

    def table(self, start: int) -> StateTable:
        """Return the finished table, whose rounds begin at the row `start`."""
        by_count = self._by_count()
        changes = np.flatnonzero(np.diff(by_count, axis=2).any(axis=(0, 1)))
        lowest, highest = (int(changes[0]), int(changes[-1]) + 1) if len(changes) else (0, 0)
        layers = self._layers(by_count[:, :, lowest : highest + 1])
        plain = [*self._plain, *(entries for entries, _ in self._tosses)]
        flat = np.fromiter(chain.from_iterable(plain), np.int64, len(plain) * RANKS)
        written = np.concatenate([flat, layers.ravel()])
        bounds = np.array([bounds for _, bounds in self._tosses], np.int64).reshape(-1, RANKS)
        order = np.fromiter(self._pointers.values(), np.int64)
        for pointers in written, order:
            if self._layered:
                pointers += (pointers & _TO_LAYERED != 0) * len(plain)
            if self._tosses:
                pointers += (pointers & _TO_TOSS != 0) * len(self._plain)
        assert self.size <= ROW
        moves = (written >> ENTRY_BITS).astype(np.uint8)
        sizes = len(plain), len(self._layered), lowest, highest - lowest + 1
        return StateTable(written.astype(np.uint32), moves, order & ROW, bounds, start, *sizes)

    def _by_count(self) -> Array:
        """Return each entry that differs between layers, by its number, purse and count."""
        sizes = np.array([0, *(len(entries) for entries, _ in self._varying)])
        every = np.fromiter(chain.from_iterable(entries for entries, _ in self._varying), np.int64)
        patterns = np.frombuffer(b"".join(pattern for _, pattern in self._varying), np.uint8)
        firsts = sizes.cumsum()[:-1, None, None]
        return np.asarray(every[firsts + patterns.reshape(-1, *self._shape)])

    def _layers(self, by_layer: Array) -> Array:
        """Return the layered rows of each layer, one after another."""
        entries = np.fromiter(chain.from_iterable(self._layered), np.int64)
        layers = np.tile(entries, (*by_layer.shape[1:], 1))
        varying = np.flatnonzero(entries >= _BY_LAYER)
        layers[..., varying] = by_layer[entries[varying] - _BY_LAYER].transpose(1, 2, 0)
        return layers
