"""Simulated figures against published ones. tests/data/README.md gives the sources."""

import math
import random
import shlex

import pytest
from engine.test_agreement import random_player, random_rules, strategy_of
from naive_players import reference

import cutcard

ROUNDS = 40_000_000


def close(value, expected, *errors, tolerance=0.0):
    return abs(value - float(expected)) <= float(tolerance) + 4 * math.hypot(*map(float, errors))


@pytest.mark.parametrize(
    "row",
    [
        row
        for row in reference("edges")
        if "cut=" in row["rules"] or (row["rules"].startswith("infinite") and "H17" in row["rules"])
    ],
    ids=lambda row: f"{row['rules']} {row['strategy']}",
)
def test_published_house_edge(row):
    result = cutcard.simulate(row["rules"], row["strategy"], ROUNDS, seed=1, remove_luck=False)
    percent, se = 100 * result.house_edge, 100 * result.house_edge_se
    assert close(percent, row["house_edge_percent"], se, tolerance=row["tolerance"])


@pytest.mark.parametrize("row", reference("simulated"), ids=lambda row: row["strategy"])
def test_independent_simulator(row, cli_json):
    flags = shlex.split(row["flags"])
    rounds = ROUNDS // 10 if "--spots" in flags else ROUNDS
    found = cli_json(
        *("run", "--rules", row["rules"], "--strategy", f"printed+{row['strategy']}"),
        *("--rounds", rounds, "--no-remove-luck", "--seed", 2, *flags),
    )
    assert close(found["ev"], row["ev"], found["ev_se"], row["ev_se"])
    # The file gives no error for these two. Its run is the longer, so ours bounds it.
    assert close(found["sd"], row["sd"], found["sd_se"], found["sd_se"])
    assert close(found["average_bet"], row["average_bet"], *[found["average_bet_se"]] * 2)


def test_independent_simulator_by_count():
    found = cutcard.simulate(
        None, "printed+hi-lo-i18", 2 * ROUNDS, 3, remove_luck=False
    ).by_count.set_index("count")
    for row in reference("by_count"):
        ours = found.loc[int(row["count"])]
        assert close(ours["ev"], row["ev"], ours["ev_se"], row["ev_se"])
        assert close(ours["frequency"], row["frequency"], *[ours["frequency_se"]] * 2)
        assert close(ours["variance"], row["variance"], *[ours["variance_se"]] * 2)


@pytest.mark.parametrize("row", reference("variance"), ids=lambda row: row["rules"])
def test_published_variance_and_covariance(row):
    # The source's figures fit the splits of the DAS chart, with DAS or without: docs/validation.md.
    splits = "2,2 v 2-3", "3,3 v 2-3", "4,4 v 5-6", "6,6 v 2"
    chart = cutcard.Strategy(overrides=[f"split {pair} under NDAS" for pair in splits])
    one = cutcard.simulate(row["rules"], chart, ROUNDS // 4, seed=4, remove_luck=False)
    two = cutcard.simulate(row["rules"], chart, ROUNDS // 10, seed=5, spots=2, remove_luck=False)
    assert close(one.variance, row["variance"], one.variance_se, tolerance=0.003)
    covariance = two.variance / 2 - one.variance
    errors = two.variance_se / 2, one.variance_se
    assert close(covariance, row["covariance"], *errors, tolerance=0.003)


def test_published_distribution_of_net_results():
    # Wizard of Odds, blackjack appendix 4.
    result = cutcard.simulate("6D S17 DAS LS RSA", rounds=ROUNDS, seed=6, remove_luck=False)
    nets = {
        -2: 0.04181,
        -1: 0.40171,
        -0.5: 0.04471,
        0: 0.08483,
        1: 0.31698,
        1.5: 0.0453,
        2: 0.05844,
    }
    outcomes = {"won": 0.4243, "pushed": 0.0848, "lost": 0.4909}
    for frame, published in (result.distribution, nets), (result.outcomes, outcomes):
        for key, frequency in published.items():
            row = frame.set_index(frame.columns[0]).loc[key]
            assert close(row["frequency"], frequency, row["frequency_se"], tolerance=0.0005)


@pytest.mark.parametrize(("decks", "cost"), [(6, 0.07395), (1, 0.05882)])
def test_what_insurance_costs(decks, cost):
    frame = cutcard.compare(
        ["basic", "always-insure"], f"{decks}D CSM", ROUNDS // 2, seed=7, remove_luck=False
    )
    insured_a_round = 0.5 / 13
    gap, se = frame.loc[1, ["difference", "difference_se"]] / insured_a_round
    assert close(-gap, cost, se)


@pytest.mark.parametrize("case", range(8))
def test_exact_and_simulated_edges_agree_for_any_rules_and_strategy(case):
    draw = random.Random(f"exact {case}")
    rules = random_rules(draw, counting=False).replace(csm=True)
    strategy = strategy_of(random_player(draw, rules, counting=False)) if case % 2 else "basic"
    result = cutcard.simulate(
        rules, strategy, ROUNDS // 2, seed=case, exact=True, remove_luck=False
    )
    assert close(result.house_edge, result.exact_house_edge, result.house_edge_se)


def test_ev_by_starting_hand_agrees_with_the_exact_value():
    result = cutcard.simulate(
        "6D S17 DAS LS CSM", rounds=3_000_000, seed=8, detail=True, remove_luck=False
    )
    by_hand = result.by_hand.set_index(["hand", "upcard"])
    for label, cards, up in (
        ("pair 8", "8 8", "6"),
        ("soft 18", "A 7", "9"),
        ("hard 19", "T 9", "2"),
    ):
        row = by_hand.loc[label, up]
        assert close(row["ev"], cutcard.hand(cards, up).iloc[0], row["ev_se"])
    assert (by_hand["frequency"] * by_hand["ev"]).sum() == pytest.approx(result.ev)
    natural = result.events.set_index("event").loc["natural"]
    assert close(natural["frequency"], 2 * 24 * 96 / (312 * 311), natural["frequency_se"])
