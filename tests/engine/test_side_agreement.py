"""Side bets and second counts on every back end, against the naive dealer, round by round."""

import random
from dataclasses import replace
from fractions import Fraction

import naive_dealer
import naive_sides
import numpy as np
import pytest
from engine.test_agreement import game_of, random_player, random_rules, seated, strategy_of
from naive_players import HI_LO, Greedy, Player

import cutcard
from cutcard.engine.backend import BACKENDS
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.tally import CROSS, NET, ROUNDS, SQUARES, STAKED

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
        unseen = len(shoe.pack) - len(shoe.seen)
        count, side_count = (each.count(shoe.seen, unseen, True) for each in (player, side_counter))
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
