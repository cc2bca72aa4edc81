"""Every back end against a naive dealer, round by round, on the same cards."""

import math
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import naive_dealer
import numpy as np
import pytest
from gpu_twin import Twin
from naive_players import HI_LO, ByChart, Greedy, Whimsical

import cutcard
from cutcard.engine import backend as engine
from cutcard.engine.plan import coin_key, glimpses
from cutcard.exact.basic_strategy import basic_chart
from cutcard.game.rules import every_keyword
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.tally import KINDS, NET, ROUNDS, Event

pytestmark = [
    pytest.mark.kernel,
    # Random players are given a way of converting, whatever their count.
    pytest.mark.filterwarnings("ignore:(true_count|deck_estimate) = .* changes nothing"),
]

BACKENDS = *engine.BACKENDS, Twin()
TAGS = [HI_LO, HI_LO | {7: 1}, {2: 0.5, 3: 1, 4: 1, 5: 1.5, 6: 1, 7: 0.5, 9: -0.5, 10: -1, 11: -1}]
HOUSE_TOKENS = ["48cards", "push22", "tieslose", "21wins", "BJwins", "DAN"]
HOUSE_TOKENS += ["suitedBJ=9:4", "777=5:2", "5card21=7:4"]


def random_rules(draw, counting):
    decks, hands = draw.choice([1, 1, 2, 6, 8, *[math.inf] * (not counting)]), draw.randint(1, 4)
    csm = decks == math.inf or draw.random() < 0.15
    return cutcard.Rules(
        decks=decks,
        hit_soft_17=draw.random() < 0.5,
        blackjack_pays=draw.choice(["3:2", "6:5", "7:5", "1:1", "2:1", "7:3"]),
        double_on=draw.choice(["any", "any", "9-11", "10-11"]),
        double_after_split=draw.random() < 0.5,
        max_hands=hands,
        resplit_aces=hands > 2 and draw.random() < 0.5,
        hit_split_aces=hands > 1 and draw.random() < 0.5,
        surrender=draw.choice(["none", "late", "early", "early-ten"]),
        hole_card=draw.choice(["peek", "peek", "enhc", "obo"]),
        charlie=draw.choice([None, None, None, 5, 6, 7]) if hands < 3 else None,
        csm=csm,
        penetration=None if csm else draw.choice([0.3, 0.75, 0.9, 1]),
        burn=draw.choice([0, 1, 5]),
    )


def with_house_rules(draw, rules):
    """`rules` with a bundle or none, and each other house rule by chance."""
    bundle = draw.choice(["", "", "spanish21", "freebet"])
    tokens = [bundle, *(token for token in HOUSE_TOKENS if draw.random() < 0.3)]
    tokens += ["DSA"] * (rules.max_hands > 1 and draw.random() < 0.4)
    if bundle != "freebet":
        tokens += [draw.choice(["", "redouble1", "redouble2"]), draw.choice(["", "rescue"])]
    named = cutcard.Rules.parse(" ".join([f"SP{rules.max_hands}", *tokens]))
    usual = every_keyword(cutcard.Rules(max_hands=rules.max_hands))
    changes = {name: value for name, value in named.keywords().items() if value != usual[name]}
    changes.pop("penetration", None)
    return rules.replace(**changes)


def random_player(draw, rules, counting):
    likes = draw.choice([(), ("split",) * 9, ("hit", "split") * 3, ("stand", "split") * 3])
    player = Whimsical(draw.random(), likes, reads_cards=rules.max_hands == 1)
    player.insurance = draw.choice([0, Fraction(1, 2), Fraction(1, 5)])
    if counting:
        player.tags, player.decks = draw.choice(TAGS), rules.decks
        player.deck_size = rules.deck_size
        player.start = -2 * rules.decks if player.tags.get(7) == 1 else 0
        player.true_count = draw.choice(["floor", "truncate", "round"])
        player.deck_estimate = draw.choice(["exact", "half", "whole"])
    return player


def strategy_of(player):
    count = (
        cutcard.Count(player.tags, start=player.start, conversion=player.conversion)
        if player.tags
        else None
    )
    insure = player.insures if player.insurance else None
    return cutcard.Strategy(player.play, insurance=player.insurance, insure=insure, count=count)


def game_of(rules):
    return SimpleNamespace(**every_keyword(rules), cut=rules.cut)


def seated(rules, player, spots, others):
    basic = [(ByChart(basic_chart(rules).to_dict(), rules), False)] if others else []
    return basic * others + [(player, True)] * spots


def kernel_rounds(backend, plan, first, shoes):
    """Each shoe's (count, net) by round: what allowing it one round more adds to its group."""
    scale, rounds, before = plan.scale(plan.programs[0]), [[] for _ in range(shoes)], 0
    for limit in range(1, 200):
        (tally,) = backend.play(replace(plan, most_rounds=limit), first, first + shoes)
        moments = np.roll(tally.moments, -first, axis=2)
        added, before = moments - before, moments
        if not added.any():
            return rounds
        for count_bin, shoe in zip(*np.nonzero(added[:, ROUNDS]), strict=True):
            net = Fraction(int(added[count_bin, NET, shoe]), scale.ticks)
            rounds[shoe].append((scale.counts[count_bin], net))
    raise AssertionError("a shoe never ends")


def naive_rounds(plan, player, number, tables):
    game, rounds = game_of(plan.rules), []
    players = seated(plan.rules, player, plan.spots, plan.other_players)
    shoe = naive_dealer.Shoe(game, plan.seed, number)
    while not naive_dealer.shoe_is_over(game, shoe) and len(rounds) < plan.round_limit(
        plan.programs[0]
    ):
        share = 0 if game.exposed else plan.programs[0].share_seen
        glimpse = share and glimpses(coin_key(plan.seed), number, shoe.dealt, share)
        table = naive_dealer.Table(game, shoe, players, glimpse=glimpse)
        count = shoe.count_for(player)
        rounds.append((count, sum(table.play())))
        tables.append(table)
    return rounds


def check_agreement(rules, player, spots=1, others=0, detail=False, hands=3000, sees_hole_card=0):
    """Every back end that takes the game must play the naive dealer's rounds."""
    conversion = player.true_count, player.deck_estimate
    table = Conditions(rules, spots, others, *conversion, detail, sees_hole_card=sees_hole_card)
    table = replace(table, missed_cards=player.missed_cards, deck_error=player.deck_error)
    plan = plan_for(table, [strategy_of(player)], 7)
    if rules.deck_size == 48:  # a count may drift so far that more than 64 are told apart
        player.told_apart = plan.programs[0].counts
    shoes = min(hands // (plan.usual_rounds(plan.programs[0]) * plan.seats), 600)
    first, tables = 2**32 + 1000, []
    expected = [naive_rounds(plan, player, first + shoe, tables) for shoe in range(shoes)]
    backends = [backend for backend in BACKENDS if backend.supports(plan)]
    for backend in backends:
        assert kernel_rounds(backend, plan, first, shoes) == expected, backend
    tally, *others = (backend.play(plan, first, first + shoes)[0] for backend in backends)
    for other in others:
        np.testing.assert_equal(other.arrays, tally.arrays)
    return plan, tally, tables


@pytest.mark.parametrize("counting", [False, True])
@pytest.mark.parametrize("case", range(9))
def test_one_seat_on_every_back_end(case, counting):
    draw = random.Random(f"lockstep {case} {counting}")
    rules = random_rules(draw, counting)
    plan, tally, tables = check_agreement(rules, random_player(draw, rules, counting))
    declining = [type(backend).__name__ for backend in BACKENDS if not backend.supports(plan)]
    assert declining == ["AskedTable"]  # which plays only strategies that are no table
    scale, histogram = plan.scale(plan.programs[0]), tally.histogram.sum(axis=0)
    nets = Counter(table.settle(table.seats[0], table.dealer) * scale.ticks for table in tables)
    assert +Counter(dict(zip(scale.nets, histogram, strict=True))) == nets


@pytest.mark.parametrize("case", range(10))
def test_several_seats(case):
    draw = random.Random(f"seats {case}")
    rules, spots = random_rules(draw, counting := case % 3 > 0), draw.randint(1, 4)
    others = draw.randint(spots == 1, 7 - spots)
    check_agreement(rules, random_player(draw, rules, counting), spots, others)


@pytest.mark.parametrize(
    "rules", ["2D ES DAS", "2D ES10 H17", "2D LS OBO RSA", "2D LS ENHC charlie5"]
)
def test_a_full_table_counting_under_each_way_of_surrendering(rules):
    player = Whimsical(1, likes=("surrender", "split"))
    player.tags, player.decks, player.insurance = HI_LO, 2, Fraction(1, 2)
    check_agreement(cutcard.Rules.parse(rules), player, spots=3, others=4)


@pytest.mark.parametrize(
    ("spots", "rules"), [(1, "1D cut=52"), (7, "1D cut=52 RSA HSA"), (7, "1D CSM")]
)
def test_splitting_and_hitting_everything_until_the_shoe_runs_out(spots, rules):
    player = Greedy()
    player.tags, player.decks = HI_LO, 1
    _, _, tables = check_agreement(cutcard.Rules.parse(rules), player, spots)
    assert any(table.shoe.ran_out for table in tables) or rules == "1D CSM"


def test_detail_counts_what_the_dealer_saw():
    rules, player = cutcard.Rules.parse("2D DAS LS"), Whimsical(2, likes=("split",))
    player.insurance = Fraction(1, 2)
    player.tags, player.decks = HI_LO, 2
    _, tally, tables = check_agreement(rules, player, spots=2, others=1, detail=True)
    kinds = np.zeros((len(KINDS), 3), np.int64)
    events, hands = np.zeros_like(tally.events), np.zeros_like(tally.hands)
    for table in tables:
        for seat in table.seats[1:]:
            events[
                Event.NATURAL * table.is_natural(seat.hands[0])
                + Event.BUST * any(naive_dealer.value(hand.cards)[0] > 21 for hand in seat.hands)
                + Event.DOUBLE * any(hand.bets > 1 for hand in seat.hands)
                + Event.SPLIT * (len(seat.hands) > 1)
                + Event.SURRENDER * seat.hands[0].surrendered
                + Event.INSURANCE * bool(seat.insured)
            ] += 1
            net = int(2 * table.settle(seat, table.dealer))
            hands[tuple(card - 2 for card in (*seat.first_two, table.dealer[0]))] += 1, net, net**2
            first, *others = seat.hands
            kind = "split" if others else "doubled" if first.bets > 1 else "other"
            kind = "surrendered" if first.surrendered else kind
            kind = "natural" if table.is_natural(first) else kind
            whole = int(2 * sum(table.settle(each, table.dealer) for each in table.seats[1:]))
            kinds[KINDS.index(kind)] += 1, net, net * whole
    by_row = tally.optional["kinds_by_stretch"].sum(axis=0)
    assert kinds[:, ROUNDS].all()
    assert (by_row.sum(axis=0) == kinds).all()
    assert (by_row.sum(axis=1) == tally.moments.sum(axis=2) * [2, 1, 1]).all()
    assert (tally.events == events).all()
    assert (tally.hands == hands).all()


@pytest.mark.parametrize(
    ("rules", "tags", "conversion", "how", "spots"),
    [
        ("2D SP2 75%", HI_LO | {7: 1}, "true", ("floor", "half"), 1),
        ("1D SP2 48cards 90%", HI_LO, "true", ("round", "exact"), 2),
        ("6D SP2", {5: 1, 11: -1}, "running", ("floor", "half"), 1),
    ],
)
def test_either_conversion_for_any_tags(rules, tags, conversion, how, spots):
    game, player = cutcard.Rules.parse(rules), Whimsical(0.5)
    player.tags, player.conversion, (player.true_count, player.deck_estimate) = (
        tags,
        conversion,
        how,
    )
    player.decks, player.deck_size = game.decks, game.deck_size
    check_agreement(game, player, spots, hands=1000)


def naive_shoe_played(rules, player, number):
    """The cards that were dealt, and the net result."""
    game = game_of(rules)
    shoe, cards, net = naive_dealer.Shoe(game, 1, number), [], 0
    while not naive_dealer.shoe_is_over(game, shoe):
        net += naive_dealer.Table(game, shoe, [(player, True)]).play()[0]
        cards += shoe.on_table
    return cards, net


@pytest.mark.parametrize("case", range(8))
def test_replay_tells_the_same_rounds(case):
    draw = random.Random(f"replay {case}")
    rules = random_rules(draw, counting=True).replace(decks=6, penetration=0.75, burn=0)
    player = random_player(draw, rules, counting=True)
    cards, net = naive_shoe_played(rules, player, case)
    conversion = {"true_count": player.true_count, "deck_estimate": player.deck_estimate}
    told = cutcard.replay(cards, rules, strategy_of(player), **conversion)
    assert (told.net, told.cards_used) == (float(net), len(cards))
    assert told.running_count == player.start + sum(player.tags.get(card, 0) for card in cards)


@pytest.mark.parametrize("case", range(6))
def test_sessions_with_a_short_purse(case):
    draw = random.Random(f"sessions {case}")
    rules = random_rules(draw, counting := case % 2 == 1)
    player, game = random_player(draw, rules, counting), game_of(rules)
    spots, others = (2, 1) if case > 3 else (1, 0)
    ramp = {player.start: 1, player.start + 1: 3} if counting else {0: 1}
    played = cutcard.sessions(
        rules, strategy_of(player), 40, seed=3, bankroll=14, sessions=100, ramp=ramp,
        spots=spots, other_players=others,
        true_count=player.true_count, deck_estimate=player.deck_estimate,
    )  # fmt: skip
    numbers, expected = iter(range(2**32, 2**33)), []
    for _ in range(100):
        path, shoe = [Fraction(14)], None
        while len(path) <= 40 and path[-1] >= spots:
            if shoe is None or rules.csm or naive_dealer.shoe_is_over(game, shoe):
                shoe = naive_dealer.Shoe(game, 3, next(numbers))
            bet = min(3 if shoe.count_for(player) > player.start else 1, path[-1] / spots)
            players, purse = seated(rules, player, spots, others), path[-1] / bet - spots
            path.append(path[-1] + bet * sum(naive_dealer.Table(game, shoe, players, purse).play()))
        drawdown = max(max(path[: at + 1]) - money for at, money in enumerate(path))
        expected.append([path[-1], min(path), drawdown, len(path) - 1, path[-1] < spots])
    frame = played.by_session.assign(ruined=lambda frame: frame["ending"] == "ruin")
    found = frame[["final_bankroll", "lowest_bankroll", "worst_drawdown", "rounds", "ruined"]]
    assert found.to_numpy(float) == pytest.approx(np.array(expected, float), abs=1e-6)
    assert played.ruin > 0
