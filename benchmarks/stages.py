"""Where a round's time goes: the lockstep kernel, stopped short after each of its stages."""

from functools import partial
from statistics import median

import baseline
import numba
from measuring import Rows, in_turns, timed

import cutcard
from cutcard.arrays import Array, aligned_zeros
from cutcard.engine.backend import play_span
from cutcard.engine.cpu.dealing import LANES, deal_to, new_shoes, shuffle
from cutcard.engine.cpu.programs import side_by_side
from cutcard.engine.cpu.walk import WALK, start_lane, walk_on
from cutcard.engine.plan import Plan
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions

SHOES, REPEATS = 2000 * LANES, 21


@numba.njit(error_model="numpy", _nrt=False)
def deal(block: Array, walks: Array, players: Array, table: Array, depth: int) -> int:
    """Deal to `depth`, or with none, as far as walking takes it. Returns the cards dealt."""
    shoes, walk, player, cards = block[0], walks[0], players[0], 0
    for first in range(0, SHOES, LANES):
        for lane in range(LANES):
            shoes.number[lane] = first + lane
            start_lane(walk, lane, player.start)
        shuffle(shoes)
        if depth:
            deal_to(shoes, depth)
        position, busy = 0, not depth
        while busy and position < shoes.depth:
            position, busy = walk_on(walk, shoes, player, table, position)
        cards += shoes.dealt * LANES
    return cards


def stages(plan: Plan) -> list[str]:
    players, table = side_by_side(plan, plan.programs)
    arguments = new_shoes(plan), aligned_zeros(1, WALK), players, table
    cards, rounds = deal(*arguments, 0), play_span(plan, 0, SHOES)[0].rounds
    work = {
        "dealing": partial(deal, *arguments, round(cards / SHOES)),
        "walking": partial(deal, *arguments, 0),
        "filing": partial(play_span, plan, 0, SHOES),
    }
    turns = in_turns({name: partial(timed, stage) for name, stage in work.items()}, REPEATS)
    dealt, walked, whole = map(median, turns.values())
    shares = (f"{part / whole:.0%}" for part in (dealt, walked - dealt, whole - walked))
    return [*shares, f"{cards / rounds:.2f}", f"{1e9 * whole / cards:.2f}"]


def measure() -> Rows:
    rows = [["", "dealing", "walking", "filing", "cards dealt a round", "ns a card"]]
    for name in "basic", "hi-lo-i18":
        plan = plan_for(Conditions.checked(baseline.RULES), [cutcard.load_strategy(name)], 1)
        rows.append([name, *stages(plan)])
    return rows
