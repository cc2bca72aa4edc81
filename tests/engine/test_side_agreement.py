"""Side bets and second counts on every back end, against the naive dealer, round by round."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import naive_dealer
import naive_sides
import numpy as np
import pytest
from engine.test_agreement import game_of, random_player, random_rules, seated, strategy_of
from engine.test_tactics_agreement import SEED, plan_of, random_case
from naive_players import HI_LO, Greedy, Player
from naive_tactics import LEAVES, Visit

import cutcard
from cutcard.engine import ledger
from cutcard.engine.backend import BACKENDS, play_span
from cutcard.runs.planning import lone_plan, plan_for
from cutcard.spec.conditions import Conditions
from cutcard.spec.spec import read_spec
from cutcard.tally import (
    CROSS,
    GROUPS,
    NET,
    ROUNDS,
    SQUARES,
    STAKED,
    Tally,
    next_milestone,
    tally_to,
)

pytestmark = [
    pytest.mark.kernel,
    pytest.mark.filterwarnings("ignore:(true_count|deck_estimate) = .* changes nothing"),
]

FIRST_SHOE = 1000
STAKES = {-1: 0, 0: Fraction(1, 5), 2: 3}
LADIES = {2: 1, 3: 1, 4: 1, 5: 1, "Qh": -4, "Qd": 1, "Ks": -1, 11: -3}
BET_COUNTS = [
    ({2: 1, 3: 1, 4: 2, 5: 2, 6: 1, 7: 1, 10: -2}, 2),
    (HI_LO | {"7h": 1, "7d": 1}, 0),
    (HI_LO | {"7h": 1, "7d": 1, 11: 0}, 0.5),
    (HI_LO | {"Th": 0.5, "2c": -0.5}, 1),
]


def counted_strategy(player):
    count = player.tags and cutcard.Count(
        player.tags, player.start, ace_side_count=player.side_aces
    )
    return strategy_of(player).replace(count=count)


def naive_shoe_of(plan, player, number, name, side_counter):
    """For each round: the count, the net, and the side bet's stake and net."""
    game, players = game_of(plan.rules), seated(plan.rules, player, plan.spots, plan.other_players)
    shoe, rounds = naive_dealer.Shoe(game, plan.seed, number), []
    limit = plan.round_limit(plan.programs[0])
    while not naive_dealer.shoe_is_over(game, shoe) and len(rounds) < limit:
        count, side_count = (shoe.count_for(each, for_bet=True) for each in (player, side_counter))
        if name is None:
            rounds.append((count, sum(naive_dealer.Table(game, shoe, players).play())))
            continue
        table = naive_sides.SideTable(name, game, shoe, players)
        stake = STAKES[max(at for at in STAKES if at <= max(side_count, -1))]
        stake = stake if side_counter.tags else 1
        net, side_net = sum(table.play()), stake * Fraction(str(round(table.side_net(), 6)))
        rounds.append((count, net, stake * plan.spots, side_net, side_net**2, side_net * net))
    return rounds


def kernel_shoes(backend, plan, shoes):
    """What allowing each shoe one round more adds to its group."""
    scale, rounds, before = plan.scale(plan.programs[0]), [[] for _ in range(shoes)], 0
    units = {NET: scale.ticks}
    if side := scale.side:
        parts = STAKED, NET, SQUARES, CROSS
        sizes = side.steps, side.ticks, side.ticks**2, side.ticks * scale.ticks
        units |= {3 + part: size for part, size in zip(parts, sizes, strict=True)}
    for limit in range(1, 200):
        (tally,) = backend.play(replace(plan, most_rounds=limit), FIRST_SHOE, FIRST_SHOE + shoes)
        sums = np.concatenate([tally.moments, tally.optional.get("side", tally.moments)], axis=1)
        added, before = np.roll(sums - before, -FIRST_SHOE, axis=2), sums
        if not added.any():
            return rounds
        for row, shoe in zip(*np.nonzero(added[:, ROUNDS]), strict=True):
            figures = (Fraction(int(added[row, part, shoe]), unit) for part, unit in units.items())
            rounds[shoe].append((scale.counts[row], *figures))
    raise AssertionError("a shoe never ends")


def pairs_in(tally, scale):
    """How many rounds had each count, net result and side bet's net result."""
    found, counts = Counter(), [row.at_count for row in scale.rows] or scale.counts
    for _, row, net, side_net, rounds in tally.optional["side_rounds"].tolist():
        nets = Fraction(net, scale.ticks), Fraction(side_net, scale.side.ticks)
        found[counts[row], *nets] += rounds
    return found


def check_agreement(rules, player, name=None, side_tags=None, spots=1, others=0, hands=1100):
    side_counter, side = player, {}
    if side_tags:
        side_counter = Player()
        vars(side_counter).update(vars(player), tags=side_tags, start=0, side_aces=0)
        side_counter.decks, side_counter.deck_size = rules.decks, rules.deck_size
    if name:
        ramp = {at: float(stake) for at, stake in STAKES.items()} if side_counter.tags else None
        side = {"side_bet": name, "side_pays": naive_sides.BETS[name][1], "side_ramp": ramp}
    conditions = Conditions.checked(
        rules, spots=spots, other_players=others, side_count=side_tags, **side,
        true_count=player.true_count, deck_estimate=player.deck_estimate,
        missed_cards=player.missed_cards, deck_error=player.deck_error,
    )  # fmt: skip
    plan = plan_for(conditions, [counted_strategy(player)], 7)
    player.told_apart, side = plan.programs[0].counts, plan.scale(plan.programs[0]).side
    if side_tags:
        side_counter.told_apart = side.counts
    shoes = min(hands // (plan.usual_rounds(plan.programs[0]) * plan.seats), 600)
    numbers = range(FIRST_SHOE, FIRST_SHOE + shoes)
    expected = [naive_shoe_of(plan, player, each, name, side_counter) for each in numbers]
    backends = [backend for backend in BACKENDS if backend.supports(plan)]
    for backend in backends:
        assert kernel_shoes(backend, plan, shoes) == expected, backend
    if name:
        (tally,) = backends[0].play(plan, numbers.start, numbers.stop)
        rounds = Counter((each[0], each[1], each[3]) for shoe in expected for each in shoe)
        assert pairs_in(tally, plan.scale(plan.programs[0])) == rounds
    tally, *rest = (backend.play(plan, 0, 3000)[0] for backend in backends)
    for other in rest:
        np.testing.assert_equal(other.arrays, tally.arrays)
    return backends


def seats_for(draw, case):
    return {"spots": draw.randint(1, 3), "others": draw.randint(0, 2)} if case % 2 else {}


@pytest.mark.parametrize("case", range(8))
def test_a_count_by_colour_or_with_aces_on_the_side(case):
    draw = random.Random(f"second count {case}")
    rules = random_rules(draw, counting=True)
    player = random_player(draw, rules, counting=True)
    (player.tags, player.side_aces), player.start = BET_COUNTS[case // 2], 0
    player.deck_estimate = draw.choice(["exact", "quarter", "half"])
    backends = check_agreement(rules, player, **seats_for(draw, case))
    assert len(backends) == 2 or case % 2


@pytest.mark.parametrize("case", range(14))
def test_a_side_bet_by_no_count_the_main_one_or_its_own(case):
    name = [*naive_sides.BETS, *["buster", "lucky-ladies"] * 3][case]
    draw = random.Random(f"side bet {case}")
    rules = random_rules(draw, counting=case % 3 > 0)
    player = random_player(draw, rules, counting=case % 3 == 1 or case == 8)
    if player.tags:
        (player.tags, player.side_aces), player.start = draw.choice(BET_COUNTS), 0
    check_agreement(rules, player, name, LADIES if case % 3 == 2 else None, **seats_for(draw, case))


@pytest.mark.parametrize("spots", [1, 7])
def test_suits_go_on_from_the_discards(spots):
    player = Greedy()
    player.tags, player.decks = BET_COUNTS[1][0], 1
    check_agreement(cutcard.Rules.parse("1D cut=52 RSA HSA"), player, "21+3", spots=spots)


@pytest.mark.parametrize("rules", ["2D ENHC LS", "2D OBO", "2D ES"])
def test_the_dealer_draws_for_a_bet_on_a_natural(rules, monkeypatch):
    """Queens of hearts are too rare to show it, so this bet is on any red card."""

    def red(first, second, upcard, dealer_natural):
        return 30 if dealer_natural and first.colour == "red" else -1

    def naive(_, ours, dealer):
        return 30 if naive_dealer.is_blackjack(dealer) and ours[0].suit in "dh" else -1

    monkeypatch.setitem(naive_sides.BETS, red, (naive, None))
    check_agreement(cutcard.Rules.parse(rules), Greedy(), red)


def test_a_full_table_of_pairs_is_emptied_and_loses_none(monkeypatch):
    conditions = Conditions.checked("2D", spots=4, side_bet="lucky-lucky")
    plan = plan_for(conditions, [cutcard.load_strategy("hi-lo")], 7)
    (roomy,) = BACKENDS[-1].play(plan, 0, 3000)
    monkeypatch.setattr(ledger, "_MOST_SLOTS", 256)
    np.testing.assert_equal(BACKENDS[-1].play(plan, 0, 3000)[0].arrays, roomy.arrays)
    assert len(roomy.optional["side_rounds"]) > 256


def side_options(name, player):
    ramp = {player.start + at: float(stake) for at, stake in STAKES.items()}
    conversion = {"true_count": player.true_count, "deck_estimate": player.deck_estimate}
    return {
        "side_bet": name,
        "side_pays": naive_sides.BETS[name][1],
        "side_ramp": ramp,
    } | conversion


def stake_at(count, player):
    return STAKES[max(at for at in STAKES if at <= max(count - player.start, -1))]


@pytest.mark.parametrize("name", ["buster", "lucky-lucky", "21+3"])
def test_a_side_bet_with_spots_by_count_at_every_cut(name):
    rules, player, habits = random_case(f"spots with {name}", spreads=True)
    conditions = Conditions.checked(rules, every_cut=True, **side_options(name, player))
    plan, game = plan_of(conditions, strategy_of(player), **habits.keywords()), game_of(rules)
    scale, played = plan.scale(plan.programs[0]), []
    shoes = 1200 // plan.usual_rounds(plan.programs[0])
    for number in range(shoes):
        shoe, visit = naive_dealer.Shoe(game, SEED, number), Visit(habits)
        while not naive_dealer.shoe_is_over(game, shoe):
            count, dealt = shoe.count_for(player), shoe.dealt + shoe.burnt
            if (wager := visit.wager(count, None)) == LEAVES:
                break
            table = naive_sides.SideTable(name, game, shoe, seated(rules, player, wager[0], 0))
            net, stake = sum(table.play()), stake_at(count, player)
            visit.settle(wager, net)
            row = None if scale.covered else count
            played.append((dealt, wager[0], stake, (row, net, stake * table.side_net())))
    assert len({spots for _, spots, *_ in played}) > 1
    (whole,), shallower = BACKENDS[-1].play(plan, 0, shoes), scale.cuts[len(scale.cuts) // 2]
    for cut, tally in (rules.cut, whole), (shallower, tally_to(whole, scale, shallower)):
        _, spots, stakes, rounds = zip(*(each for each in played if each[0] < cut), strict=True)
        assert pairs_in(tally, scale) == Counter(rounds)
        assert tally.optional["side_lines"].sum() == sum(spots)
        _, main, side = np.array(rounds, object).T
        steps, ticks = scale.side.steps, scale.side.ticks
        sums = np.dot(spots, stakes) * steps, side.sum() * ticks, side @ side * ticks**2
        cross = side @ main * ticks * scale.ticks
        assert tally.optional["side"].sum(axis=(0, 2)).tolist() == [*sums, cross]


@pytest.mark.parametrize(
    ("name", "tactics"), [("21+3", False), ("buster", False), ("lucky-lucky", True)]
)
def test_sessions_place_a_side_bet_while_the_bankroll_covers_it(name, tactics):
    rules, player, habits = random_case(f"sessions with {name}", spreads=tactics)
    habits = habits if tactics else replace(habits, enter_at=None, leave_at=None, cover=())
    played = cutcard.sessions(
        rules, strategy_of(player), 25, SEED, bankroll=60, unit=5, sessions=80,
        **habits.keywords(), **side_options(name, player),
    )  # fmt: skip
    numbers, expected, game = iter(range(2**32, 2**33)), [], game_of(rules)
    for _ in range(80):
        money, staked, rounds, shoe = Fraction(12), 0, 0, None
        while money >= 1 and rounds < 25:
            if shoe is None or naive_dealer.shoe_is_over(game, shoe):
                shoe, visit = naive_dealer.Shoe(game, SEED, next(numbers)), Visit(habits)
            if (wager := visit.wager(count := shoe.count_for(player), None)) == LEAVES:
                shoe = None
                continue
            spots = min(wager[0], int(money)) if wager[1] else wager[0]
            bet, stake = min(wager[1], money / spots), stake_at(count, player)
            stake = stake if bet and (bet + stake) * spots <= money else 0
            purse = (money - stake * spots) / bet - spots if bet else 10**6
            table = naive_sides.SideTable(name, game, shoe, seated(rules, player, spots, 0), purse)
            visit.settle(wager, net := sum(table.play()))
            money += bet * net + stake * table.side_net()
            staked, rounds = staked + (bet + stake) * spots, rounds + 1
        expected.append((5 * money, 5 * staked, rounds))
    found = played.by_session[["final_bankroll", "staked", "rounds"]].to_numpy(float)
    assert found == pytest.approx(np.array(expected, float), abs=1e-6)
    assert played.ruin > 0


def test_shoes_that_are_played_together_keep_their_own_places_in_the_history():
    plan = lone_plan(read_spec("hi-lo", "2D", 1, 1, {"side_bet": "21+3"}))
    plan, first, stop = replace(plan, remove_luck=True), 3, GROUPS + 300
    (whole,), apart = play_span(plan, first, stop), Tally.empty(plan.scale(plan.programs[0]))
    while (start := first + apart.shoes) < stop:
        apart += play_span(plan, start, min(next_milestone(start), stop))[0]
    assert whole.optional["luck_history"][first:].any(axis=(1, 2)).all()
    np.testing.assert_equal(whole.arrays, apart.arrays)
