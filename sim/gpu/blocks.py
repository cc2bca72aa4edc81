"""A block of threads plays shoes of one group, in three steps with a barrier between each two."""

from numba import int64, uint32

from ..arrays import Array
from ..tally import CARDS_LUCK, GROUPS, LUCK, NET, ROUNDS, SHOE_LUCK, SQUARES
from .packing import Inputs, Outputs, Variant
from .thread import Counters, luck_cell, play_shoe
from .toolkit import add, device_function

Thread = tuple[int, int]  # its number within the block, and how many the block has


@device_function
def clear_counters(inputs: Inputs, counters: Counters, thread: Thread) -> None:
    setup, (cells, luck_cells), (own, threads) = inputs[0][0], counters, thread
    for cell in range(own, int64(setup.bins * setup.nets * setup.copies), threads):
        cells[cell] = 0
    for cell in range(own, int64(setup.bins * 2 * setup.luck_copies), threads):
        luck_cells[cell] = 0


@device_function
def play_shoes(
    variant: Variant,
    inputs: Inputs,
    counters: Counters,
    thread: Thread,
    grid: tuple[int, int, int, int],
    unfinished: Array,
) -> None:
    """Play one thread's shoes.

    `grid` has the group's first shoe, where to stop, the block's row and the number of rows.
    """
    setup, (own, threads), (first, stop, row, rows) = inputs[0][0], thread, grid
    own_counters = (
        counters,
        uint32(own % setup.copies),
        uint32(own % max(setup.luck_copies, uint32(1))),
    )
    for number in range(first + GROUPS * (own + threads * row), stop, GROUPS * threads * rows):
        rounds, ran_out = play_shoe(variant, inputs, own_counters, number)
        if ran_out:
            slot = 1 + 2 * add(unfinished, 0, 1)
            if slot + 1 < len(unfinished):
                unfinished[slot], unfinished[slot + 1] = number, rounds


@device_function
def file_counters(
    variant: Variant,
    inputs: Inputs,
    counters: Counters,
    thread: Thread,
    group: int,
    outputs: Outputs,
) -> None:
    setup, nets, (cells, luck_cells), (own, threads) = inputs[0][0], inputs[3], counters, thread
    sums, histogram, shoe_luck, _ = outputs
    for cell in range(own, int64(setup.bins * setup.nets), threads):
        rounds = 0
        for copy in range(setup.copies):
            rounds += cells[cell * setup.copies + copy]
        if rounds:
            bet, place = cell // len(nets), cell % len(nets)
            add(histogram, (bet, place), rounds)
            add(sums, (bet, group, ROUNDS), rounds)
            add(sums, (bet, group, NET), rounds * nets[place])
            add(sums, (bet, group, SQUARES), rounds * nets[place] * nets[place])
    _, _, removes_luck = variant
    if removes_luck:
        for bet in range(own, int64(setup.bins), threads):
            of_cards = of_shoes = 0
            for copy in range(setup.luck_copies):
                of_cards += luck_cells[luck_cell(setup, bet, CARDS_LUCK, copy)]
                of_shoes += luck_cells[luck_cell(setup, bet, SHOE_LUCK, copy)]
            add(sums, (bet, group, LUCK), of_cards)
            add(shoe_luck, (bet, group), of_shoes)
