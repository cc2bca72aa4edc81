"""Tactics on every back end, in logs and in sessions, against the naive dealer, round by round."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import naive_dealer
import numpy as np
import pytest
from engine.test_agreement import (
    BACKENDS,
    game_of,
    random_player,
    random_rules,
    seated,
    strategy_of,
)
from naive_players import HI_LO, Greedy
from naive_tactics import LEAVES, Habits, Visit

import cutcard
from cutcard.betting.stakes import Stakes, bets_by_row
from cutcard.runs.planning import lone_plan
from cutcard.spec.conditions import Conditions
from cutcard.spec.spec import Approach, Goal, Spec
from cutcard.strategy.tactics import LIMITS, Tactics
from cutcard.tally import DEPTH_GROUPS, NET, ROUNDS, tally_to

pytestmark = [
    pytest.mark.kernel,
    pytest.mark.filterwarnings("ignore:(true_count|deck_estimate) = .* changes nothing"),
]

SEED = 5


class Played(NamedTuple):
    count: int
    spots: int
    bet: Fraction
    net: Fraction  # at one unit a spot
    dealt: int  # before it, with the burnt cards


def moody(state):
    """Reads all that it can."""
    if state.shuffled:
        return 2
    if state.depth >= 0.5 and state.last_result < 0:
        return 0 if state.count % 2 else state.last_bet
    return min(state.wanted, state.last_bet + 1 + state.last_result) or 1


def roaming(state):
    return (3, 1) if state.last_result > 0 and state.last_spots < 3 else state.wanted


def random_case(name, spreads=False):
    draw = random.Random(name)
    rules = random_rules(draw, counting=True)
    rules = rules.replace(penetration=draw.choice([0.6, 0.9, 1]))
    player = random_player(draw, rules, counting=True)
    at = player.start
    ramp = {at - 2: (1, draw.choice([0, 1])), at - 1: (1, 1), at + 1: (1, 3), at + 2: (1, 7)}
    if spreads:
        ramp |= {at + 2: (2, 5), at + 4: (3, 8)}
    limits = draw.sample(LIMITS, draw.randint(1, 4))
    enter_at, leave_at = draw.choice([None, at + 1]), draw.choice([None, at - 1, at - 3])
    return rules, player, Habits(ramp, enter_at, leave_at, draw.choice([(), limits, limits]))


def naive_visit(rules, player, habits, number, others=0):
    """A shoe's rounds, and how many cards had been dealt if it was left."""
    game, visit, rounds = game_of(rules), Visit(habits), []
    shoe = naive_dealer.Shoe(game, SEED, number)
    while not naive_dealer.shoe_is_over(game, shoe):
        count, dealt = shoe.count_for(player), shoe.dealt + shoe.burnt
        if (wager := visit.wager(count, dealt // 13 / (4 * rules.decks))) == LEAVES:
            return rounds, dealt
        net = sum(naive_dealer.Table(game, shoe, seated(rules, player, wager[0], others)).play())
        visit.settle(wager, net)
        rounds.append(Played(count, *wager, net, dealt))
    return rounds, None


def plan_of(conditions, strategy, ramp, **tactics):
    approach = Approach(Stakes.checked(ramp), Tactics.checked(**tactics))
    return lone_plan(Spec(conditions, strategy, approach, Goal(None, None), SEED))


def check_agreement(rules, player, habits, others=0, hands=2000):
    """The log has the rounds in order. Every back end files each in its row, shoe and segment."""
    conversion = {"true_count": player.true_count, "deck_estimate": player.deck_estimate}
    table = {"spots": habits.watching, "other_players": others, **conversion}
    table |= {"missed_cards": player.missed_cards, "deck_error": player.deck_error}
    strategy, told = strategy_of(player), habits.keywords()
    plan = plan_of(Conditions.checked(rules, every_cut=True, **table), strategy, **told)
    shoes = min(hands // (plan.usual_rounds(plan.programs[0]) * plan.seats), 600)
    visits = [naive_visit(rules, player, habits, number, others) for number in range(shoes)]
    played = [each for rounds, _ in visits for each in rounds]

    log = cutcard.log(rules, strategy, len(played), SEED, **table, **told)
    money = [(each.count, each.spots * each.bet, each.bet * each.net) for each in played]
    assert log[["count", "bet", "net"]].to_numpy() == pytest.approx(np.array(money, float))

    scale = plan.scale(plan.programs[0])
    bets = bets_by_row(scale, Stakes.checked(told["ramp"]), habits.watching)
    backends = [backend for backend in BACKENDS if backend.supports(plan)]
    tally, *tallies = (backend.play(plan, 0, shoes)[0] for backend in backends)
    for other in tallies:
        np.testing.assert_equal(other.arrays, tally.arrays)
    check_tally(tally, scale, bets, visits, rules.cut, shoes)
    shallower = scale.cuts[len(scale.cuts) // 2]
    check_tally(tally_to(tally, scale, shallower), scale, bets, visits, shallower, DEPTH_GROUPS)
    return played, backends


def check_tally(tally, scale, bets, visits, cut, groups):
    expected, by_count, found = Counter(), Counter(), Counter()
    for shoe, (rounds, _) in enumerate(visits):
        for each in (each for each in rounds if each.dealt < cut):
            row = None if scale.covered else each.count, each.spots, round(float(each.bet), 6)
            expected.update({(row, shoe % groups, ROUNDS): 1, (row, shoe % groups, NET): each.net})
            by_count[each.count, shoe % groups] += 1
    for row, moment, group in zip(*np.nonzero(tally.moments[:, : NET + 1]), strict=True):
        key = *scale.rows[row][:2], round(bets[row], 6)
        found[key, group, moment] += Fraction(
            int(tally.moments[row, moment, group]), scale.ticks ** int(moment)
        )
    assert found == expected
    left = [shoe % groups for shoe, (_, at) in enumerate(visits) if at is not None and at < cut]
    leavings = tally.optional.get("leavings", np.zeros((1, 1024)))[0]
    assert (leavings == np.bincount(left, minlength=1024)).all()
    for (count, group), rounds in by_count.items() if scale.covered else ():
        assert tally.optional["census"][scale.counts.index(count), ROUNDS, group] == rounds


@pytest.mark.parametrize("case", range(6))
def test_one_spot(case):
    rules, player, habits = random_case(f"one spot {case}")
    habits = (
        replace(habits, enter_at=habits.enter_at or player.start + 2)
        if not habits.cover
        else habits
    )
    _, backends = check_agreement(rules, player, habits)
    assert len(backends) == 2  # the tactical lockstep, and the scalar path


@pytest.mark.parametrize("case", range(5))
def test_spots_by_count(case):
    played, _ = check_agreement(*random_case(f"spreads {case}", spreads=True), others=case % 3)
    assert len({each.spots for each in played}) > 1


@pytest.mark.parametrize(("cover", "spots"), [(moody, 1), (moody, 2), (roaming, 1)])
def test_a_cover_function(cover, spots):
    rules, player, habits = random_case("function")
    ramp = {at: (spots, bet) for at, (_, bet) in habits.ramp.items()}
    habits = Habits(ramp, None, player.start - 3, cover, spots)
    check_agreement(rules.replace(decks=2, burn=5), player, habits, hands=1000)


def test_the_depth_of_a_shoes_first_round_counts_the_burnt_cards():
    bets = {"ramp": "0:1,2:4", "cover": lambda state: 1 + 4 * state.depth}
    assert cutcard.log("1D burn=13", "hi-lo", 1, SEED, **bets)["bet"][0] == 2


def test_a_shoes_first_round_is_played_at_a_count_that_would_leave():
    left = cutcard.log("2D", "hi-lo", 300, SEED, leave_at=0)
    assert ((left["count"] > 0) == (left["round"] > 1)).all()
    assert left["shoe"].nunique() == left["shoe"].max()


def test_shoes_that_run_out_under_cover():
    player = Greedy()
    player.tags, player.decks = HI_LO, 1
    habits = Habits({0: (1, 1), 1: (1, 5)}, leave_at=-6, cover=LIMITS)
    check_agreement(cutcard.Rules.parse("1D cut=52 RSA HSA"), player, habits)


@pytest.mark.parametrize("name", ["hi-lo-i18", "red-7", "hi-opt-2-aces"])
@pytest.mark.parametrize("remove_luck", [False, True])
def test_parked_shoes_go_on_as_they_were(name, remove_luck):
    strategy, leave_at = cutcard.load_strategy(name), -14 if name == "red-7" else -1
    conditions = Conditions.checked("6D ENHC 95%" if name == "red-7" else None, every_cut=True)
    plan = plan_of(conditions, strategy, "0:1,2:4", leave_at=leave_at, cover="raise-after-win")
    plan = replace(plan, remove_luck=remove_luck)
    one, other = (each.play(plan, 70, 5000)[0] for each in BACKENDS if each.supports(plan))
    np.testing.assert_equal(one.arrays, other.arrays)
    assert 0.5 < one.optional["leavings"].sum() / one.shoes < 1


@pytest.mark.parametrize("case", range(4))
def test_sessions_by_the_hour_with_a_short_purse(case):
    rules, player, habits = random_case(f"sessions {case}", spreads=case > 0)
    habits, game, others = replace(habits, leave_at=player.start - 2), game_of(rules), case % 2
    played = cutcard.sessions(
        rules, strategy_of(player), seed=SEED, bankroll=12, sessions=80, hours=0.25,
        rounds_per_hour="auto", minutes_between_tables=1.01, other_players=others,
        true_count=player.true_count, deck_estimate=player.deck_estimate, **habits.keywords(),
    )  # fmt: skip
    numbers, expected, hours = iter(range(2**32, 2**33)), [], 0
    length = Fraction(played.rounds * (others + 2), 420)
    for _ in range(80):
        money, rounds, clock, shoe = Fraction(12), 0, Fraction(0), None
        while money >= 1 and clock < length:
            if shoe is None:
                shoe, visit = naive_dealer.Shoe(game, SEED, next(numbers)), Visit(habits)
                wager = visit.wager(shoe.count_for(player), None)
            spots = min(wager[0], int(money))
            bet = min(wager[1], money / spots)
            purse = money / bet - spots if bet else 10**6
            net = sum(
                naive_dealer.Table(game, shoe, seated(rules, player, spots, others), purse).play()
            )
            visit.settle(wager, net)
            money, rounds = money + bet * net, rounds + 1
            clock += Fraction(spots + others + 1, 420)
            if naive_dealer.shoe_is_over(game, shoe):
                shoe = None
            elif (wager := visit.wager(shoe.count_for(player), None)) == LEAVES:
                shoe, clock = None, clock + Fraction(101, 6000)
        expected.append((money, rounds))
        hours += clock
    found = played.by_session[["final_bankroll", "rounds"]].to_numpy(float)
    assert found == pytest.approx(np.array(expected, float), abs=1e-6)
    assert played.win_per_hour == pytest.approx(
        float(sum(money - 12 for money, _ in expected) / hours)
    )
    assert played.ruin > 0
