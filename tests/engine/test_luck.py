"""Removing luck narrows the interval, and adds no bias whatever is guessed."""

import json
import math
import shutil
import zipfile
from dataclasses import replace

import naive_shoe
import numpy as np
import pytest
from naive_players import ROOT, reference

import cutcard
from cutcard.engine import luck
from cutcard.engine.backend import BACKENDS, play_span
from cutcard.engine.plan import Plan
from cutcard.game.shoe import Pack
from cutcard.results.result import priced_of
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.statistics.winnings import variance_left
from cutcard.tally import CARDS_LUCK, GROUPS, SHOE_LUCK

RAMP = "0:1,1:2,2:4,3:8,4:12"
SMALL_SHOE = [naive_shoe.Card(face, "s") for face in "288TTTTAA"]
ORDERS = math.factorial(9) // (2 * 24 * 2)
JUMPY = cutcard.Strategy(  # nearly every card of the small shoe changes its play
    count=cutcard.Count({2: 1, 8: 1, 10: -1, 11: 3}),
    indices=["insure at 2", "stand hard 12-20 at 0, else hit", "split pair 8,T at 1"],
)


class SmallShoePlan(Plan):
    pack = Pack(tuple(SMALL_SHOE.count(card) for card in range(2, 12)), 1)
    cut = len(SMALL_SHOE)


@pytest.fixture(scope="module")
def a_shoe_of_each_order():
    found, number = {}, 0
    while len(found) < ORDERS:
        found.setdefault(tuple(naive_shoe.shuffled(SMALL_SHOE, 5, number)), number)
        number += 1
    return sorted(found.values())


@pytest.fixture
def bad_guesses(monkeypatch):
    good, draw = luck.guesses_for, np.random.default_rng(1)

    def bad(*arguments, **options):
        guesses = good(*arguments, **options)
        values = draw.integers(-1000, 1000, len(guesses.values), np.int16)
        effects = draw.integers(-127, 128, len(guesses.effects), np.int8)
        rounds = draw.random(len(arguments[1])) / 100
        return guesses._replace(values=values, effects=effects, round_values=rounds)

    monkeypatch.setattr(luck, "guesses_for", bad)
    monkeypatch.setattr(luck, "_kept", {})


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("rules", "strategy", "seats"),
    [
        ("1D DAS LS SP3 75%", "always-insure", {}),
        ("1D DAS SP3 75%", JUMPY, {}),
        ("1D ENHC ES SP3 75%", JUMPY, {}),
        ("1D DAS SP3 75%", JUMPY, {"other_players": 1}),
        ("1D OBO SP3 75%", JUMPY, {"spots": 2}),
        ("1D DAS SP3 75%", JUMPY.replace(count=cutcard.Count({2: 1, 8: 1}, ace_side_count=3)), {}),
    ],
)
def test_luck_sums_to_zero_over_every_order_of_a_shoe(
    rules, strategy, seats, a_shoe_of_each_order, bad_guesses
):
    """Its last round empties the shoe, so the discards are dealt too."""
    plan = plan_for(Conditions.checked(rules, **seats), [cutcard.load_strategy(strategy)], 5)
    plan = SmallShoePlan(**vars(plan) | {"remove_luck": True})
    for backend in [backend for backend in BACKENDS if backend.supports(plan)]:
        firsts = range(0, a_shoe_of_each_order[-1] + 1, GROUPS)
        tallies = [backend.play(plan, first, first + GROUPS)[0] for first in firsts]
        by_shoe = np.concatenate([tally.optional["luck"] for tally in tallies], axis=2)
        by_order = by_shoe[..., a_shoe_of_each_order]
        assert np.count_nonzero(by_order[:, CARDS_LUCK].sum(axis=0)) > 0.9 * ORDERS
        assert not by_order[:, CARDS_LUCK].sum(axis=1).any()  # at every count
        if plan.seats == 1:
            assert np.abs(by_order[:, SHOE_LUCK]).max() > 1e6
        # The shoe's mean is rounded to a whole LUCK_UNIT at each position.
        assert np.abs(by_order[:, SHOE_LUCK].mean(axis=1)).max() <= 0.5


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("rules", "strategy"),
    [
        ("6D H17 DAS RSA", "basic"),
        ("1D DAS 100% ENHC", "hi-lo-i18"),
        ("4D LS CSM", "always-insure"),
        ("2D burn=5 75%", "ko"),
        ("2D 75%", "red-7"),
        ("2D 100%", "omega-2-aces"),
    ],
)
def test_every_back_end_measures_the_same_luck_and_plays_the_same_rounds(rules, strategy):
    plain = plan_for(Conditions.checked(rules), [cutcard.load_strategy(strategy)], 1)
    plan = replace(plain, remove_luck=True)
    able = [backend for backend in BACKENDS if backend.supports(plan)]
    first, *others = (backend.play(plan, 700, 3000)[0] for backend in able)
    assert others
    for other in others:
        np.testing.assert_equal(other.arrays, first.arrays)
    in_parts = able[0].play(plan, 700, 1111)[0] + able[0].play(plan, 1111, 3000)[0]
    np.testing.assert_equal(in_parts.arrays, first.arrays)
    np.testing.assert_equal(
        play_span(plain, 700, 3000)[0].arrays, replace(first, optional={}).arrays
    )


@pytest.mark.parametrize("row", reference("long_runs"), ids=lambda row: row["rules"])
def test_it_agrees_with_very_long_plain_runs(row):
    bets = {"ramp": row["ramp"] or None, "remove_luck": True}
    result = cutcard.simulate(row["rules"], row["strategy"], "20M", seed=1, **bets)
    assert abs(result.ev - float(row["ev"])) < 4 * math.hypot(result.ev_se, float(row["ev_se"]))
    assert result.ev_se < result.plain_ev_se / (30 if row["ramp"] else 50)
    if row["ramp"]:
        left = variance_left(priced_of(result).run)
        assert 0.5 < left**0.5 * result.plain_ev_se / result.ev_se < 2


@pytest.mark.parametrize("rules", ["1D H17", "2D S17 DAS LS RSA", "6D ENHC ES10", "4D spanish21"])
def test_it_agrees_with_the_exact_edge_to_a_few_millionths(rules):
    result = cutcard.simulate(f"{rules} CSM", rounds="4M", seed=1)
    assert result.house_edge == pytest.approx(cutcard.edge(rules), abs=4 * result.ev_se)
    assert result.ev_se < result.plain_ev_se / 30


@pytest.mark.parametrize(("row", "rounds"), [(0, 300), (0, 20_000), (2, 2000), (2, 50_000)])
def test_intervals_cover_as_often_as_they_claim(row, rounds):
    row, seeds = reference("long_runs")[row], 200
    plan = plan_for(Conditions.checked(row["rules"]), [cutcard.load_strategy(row["strategy"])], 0)
    first = cutcard.simulate(
        row["rules"], row["strategy"], rounds, 0, ramp=row["ramp"] or None, remove_luck=False
    )
    priced, covered = priced_of(first), 0
    for seed in range(seeds):
        (tally,) = play_span(replace(plan, seed=seed, remove_luck=True), 0, first.shoes)
        low, high = cutcard.Result(replace(priced.run, tally=tally), priced.stakes).interval()
        covered += low <= float(row["ev"]) <= high
    assert covered / seeds > 0.95 - 3 * math.sqrt(0.95 * 0.05 / seeds)
    assert covered < seeds or rounds < 10_000


def test_the_default_and_the_keys(cli_json):
    plain, sharp = (
        cli_json("run", "--rounds=200k", "--seed=1", *flag) for flag in (["--no-remove-luck"], [])
    )
    assert (plain["luck_removed"], sharp["luck_removed"]) == (False, True)
    assert (sharp["plain_ev"], sharp["plain_ev_se"]) == (plain["ev"], plain["ev_se"])
    assert (sharp["sd"], sharp["house_edge"]) == (plain["sd"], -sharp["ev"])
    assert cli_json("run", "--precision=0.1%")["luck_removed"]
    assert not cli_json("run", "--precision=0.5%", "--no-remove-luck")["luck_removed"]
    with pytest.raises(cutcard.CutcardError, match="remove_luck must be True or False"):
        cutcard.simulate(remove_luck="yes")


@pytest.fixture(scope="module")
def pair():
    return [
        cutcard.simulate(strategy="hi-lo-i18", rounds="2M", seed=3, ramp=RAMP, remove_luck=removed)
        for removed in (False, True)
    ]


def test_what_follows_from_the_edge_gains_and_the_swings_stay_real(pair):
    plain, sharp = pair
    assert sharp.score_se < plain.score_se / 5
    assert sharp.with_ramp("0:0,2:5").ev_se < plain.with_ramp("0:0,2:5").ev_se / 5
    common = plain.by_count["frequency"] > 0.02
    assert (sharp.by_count["ev_se"] < plain.by_count["ev_se"] / 5)[common].all()
    assert sharp.distribution.equals(plain.distribution)
    assert sharp.history["plain_ev"].equals(plain.history["ev"])
    assert sharp.history["ev"].iloc[-1] == pytest.approx(sharp.ev)
    assert "taken out" not in cutcard.describe(plain)
    assert "taken out" in cutcard.describe(sharp)
    bets = cutcard.best_ramp(sharp, 12).by_count.set_index("count")["bet"]
    assert (bets[0], bets[6]) == (1, 12)


def test_a_difference_gains():
    plain, sharp = (
        cutcard.compare(["basic", "never-split"], "CSM", "1M", 1, remove_luck=removed).iloc[1]
        for removed in (False, True)
    )
    assert sharp["difference_se"] < plain["difference_se"] / 10
    exact = cutcard.edge() - cutcard.edge(strategy="never-split")
    assert sharp["difference"] == pytest.approx(exact, abs=4 * sharp["difference_se"])


def test_it_is_saved_and_merges_with_a_plain_run(pair, in_tmp):
    sharp = pair[1]
    plain = cutcard.simulate(
        strategy="hi-lo-i18", rounds="20M", seed=4, ramp=RAMP, remove_luck=False
    )
    merged = cutcard.merge(plain, sharp)
    assert merged.ev_se < sharp.ev_se * 1.01  # adding the rounds as equals would give five times
    assert min(plain.ev, sharp.ev) < merged.ev < max(plain.ev, sharp.ev)
    assert merged.ev == pytest.approx(cutcard.merge(sharp, plain).ev)
    assert merged.history["ev"].iloc[-1] == pytest.approx(merged.ev)
    merged.save("merged.cutcard")
    assert json.dumps(cutcard.load("merged.cutcard").to_dict()) == json.dumps(merged.to_dict())
    with zipfile.ZipFile("merged.cutcard") as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == 3


def test_a_batch_reuses_what_was_finished_with_luck_left_in(in_tmp):
    shutil.copytree(ROOT / "tests" / "data" / "format-1" / "to-a-precision", "out")
    grid = {"rules": "2D 75%", "precision": "0.5%", "seed": 4}
    stored = cutcard.load("out")
    assert cutcard.batch(grid, "out")[["ev", "seconds"]].equals(stored[["ev", "seconds"]])
    sharp = cutcard.batch(grid | {"remove_luck": True}, "out")
    assert sharp["luck_removed"].all()
    assert sharp["ev"].equals(cutcard.batch(grid)["ev"])
    assert cutcard.batch(grid | {"remove_luck": True}, "out")["seconds"].equals(sharp["seconds"])


@pytest.mark.parametrize("count", ["hi-lo", "ko"])
def test_a_flat_bettor_who_counts_has_the_luck_of_one_who_does_not(count):
    second = cutcard.compare(["basic", count], rounds="500k", seed=1).iloc[1]
    assert abs(second["difference"]) < 1e-8
    assert not second["distinguishable"]
