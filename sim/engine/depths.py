"""Tallies by depth. A shallower cut is the start of a deeper one, so one run holds them all.

A round belongs to the *segment* of the shoe in which it starts. Each segment ends at a cut.
"""

import numpy as np

from ..game.penetration import cut_for
from ..game.rules import Rules
from .records import Array
from .tally import DEPTH_GROUPS, GROUPS, NET, ROUNDS, Scale, Tally, arrays_of_lines

_ROUND_PERCENTAGES = range(25, 100, 5)


def cuts_within(rules: Rules) -> tuple[int, ...]:
    """Every quarter deck, and the round percentages that people ask for, up to the rules' own."""
    assert rules.cut
    size = int(rules.decks) * rules.deck_size
    cuts = {*range(0, size, rules.deck_size // 4), rules.cut}
    cuts |= {cut_for(percent, size) for percent in _ROUND_PERCENTAGES}
    return tuple(sorted(cut for cut in cuts if rules.burn < cut <= rules.cut))


def main_cuts_within(rules: Rules) -> tuple[int, ...]:
    """Return the shallower cuts that are worth a run each: the half decks and multiples of 5%.

    They start at half the shoe, or at two thirds of the rules' own cut if that is less.
    """
    assert rules.cut
    size = int(rules.decks) * rules.deck_size
    cuts = {*range(0, size, rules.deck_size // 2)}
    cuts |= {cut_for(percent, size) for percent in _ROUND_PERCENTAGES}
    shallowest = min(size / 2, 2 * rules.cut / 3)
    return tuple(cut for cut in cuts_within(rules)[:-1] if cut in cuts and cut >= shallowest)


def segments_at(cuts: tuple[int, ...], burnt: int, positions: Array) -> Array:
    return np.minimum(np.searchsorted(cuts, positions + burnt, side="right"), max(len(cuts) - 1, 0))


def tally_to(tally: Tally, scale: Scale, cut: int) -> Tally:
    """Of the same shoes, had they been cut there. It fills only the first `DEPTH_GROUPS` groups."""
    segments = scale.cuts.index(cut) + 1
    sums, cells = (
        tally.optional[name][:segments].sum(axis=0) for name in ("depth_sums", "depth_cells")
    )
    spare, shoe_luck = (0, GROUPS - DEPTH_GROUPS), tally.optional.get("depth_shoe_luck")
    if shoe_luck is not None:
        shoe_luck = np.pad(shoe_luck[:segments].sum(axis=0), [(0, 0), spare])
    arrays = arrays_of_lines(scale, np.pad(sums, [(0, 0), spare, (0, 0)]), cells, shoe_luck)
    # The order of the shoes is lost, so the groups stand in for stretches of them.
    filled = np.flatnonzero(arrays["moments"][:, ROUNDS].any(axis=0))
    arrays["history"] = arrays["moments"][:, [ROUNDS, NET]][..., filled].transpose(2, 0, 1)
    if "luck" in arrays:
        arrays["luck_history"] = arrays["luck"][..., filled].transpose(2, 0, 1)
    no_detail = {"hands": np.zeros_like(tally.hands), "events": np.zeros_like(tally.events)}
    return Tally.of(tally.shoes, arrays | no_detail)
