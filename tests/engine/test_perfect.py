"""`perfect` is graded by the exact analyser, and held to a published figure."""

import math

import numpy as np
import pytest
from perfect_grading import marks

import cutcard
from cutcard.engine.cpu.circuits import Formulas

QUIETLY = {"seed": 1, "workers": 1, "progress": False}


def test_each_row_is_worked_out_by_its_own_circuit():
    formulas = Formulas(3)
    a, b, c = formulas.inputs
    both = formulas.mean([a, b], [c, c])
    results = [[both, formulas.largest([a, both])], [formulas.quotient(a, b), formulas.minus(a, c)]]
    random = np.random.default_rng(1)
    inputs, numbers = random.integers(-4, 5, (301, 3)), random.integers(0, 2, 301)
    expected = [
        [x / y if y > 0 else 0, x - z] if number else [(x + y) * z, max(x, (x + y) * z)]
        for number, (x, y, z) in zip(numbers, inputs.tolist(), strict=True)
    ]
    assert (formulas.circuits(results).evaluate(inputs, numbers) == np.float32(expected)).all()


@pytest.mark.parametrize(
    ("rules", "shoes", "usual_error"),
    [("1D H17 DAS LS 50%", 8, 0.002), ("4D ENHC ES10 charlie6", 3, 0.0005), ("freebet", 2, 0.0005)],
)
def test_it_keeps_99_percent_of_what_exact_play_gains(rules, shoes, usual_error):
    found = marks(rules, shoes)
    assert found.share_of_gain > 0.99
    assert math.sqrt(np.mean(found.errors**2)) < 2 * usual_error


@pytest.mark.parametrize("rules", ["1D H17 DAS LS CSM", "infinite DAS", "spanish21 CSM"])
def test_it_knows_exactly_what_a_fresh_shoe_is_worth_with_insurance(rules):
    found = marks(rules, 1)
    assert abs(found.errors[0]) < 1e-6
    assert found.perfect[0] == pytest.approx(found.optimal[0], abs=5e-5)


def test_with_infinite_decks_it_meets_the_exact_edge_of_optimal_play():
    result = cutcard.simulate("infinite DAS", "perfect", 50_000, **QUIETLY)
    assert abs(result.ev + cutcard.edge("infinite DAS", optimal=True)) < 4 * result.ev_se < 0.001


def test_a_flat_bet_returns_the_published_figure():
    # From the README of joshuaprince/blackjack_composition: 144 million rounds, insurance included.
    published, published_se = -0.00049, 0.00009
    result = cutcard.simulate("1D H17 D10 cut=26", "perfect", 500_000, **QUIETLY)
    allowed = 4 * math.hypot(result.ev_se, published_se)
    assert abs(result.ev - published) < allowed < 0.0012


@pytest.mark.parametrize(
    ("rules", "options"),
    [("2D H17 DAS ES", {"other_players": 2}), ("4D ENHC DAS RSA", {"spots": 2})],
)
def test_removing_its_luck_narrows_the_interval_and_changes_no_round(rules, options):
    sharp, plain = (
        cutcard.simulate(rules, "perfect", 60_000, remove_luck=wish, **options, **QUIETLY)
        for wish in (None, False)
    )
    assert sharp.plain_ev == plain.ev
    assert abs(sharp.ev - plain.ev) < 4 * plain.ev_se
    assert sharp.ev_se < plain.ev_se / 4


def test_a_comparison_gives_each_counts_share_of_its_score():
    strategies = ["basic", "hi-lo+top0", "perfect"]
    frame = cutcard.compare(strategies, "1D H17 D10", 200_000, spread=4, **QUIETLY)
    score, share = frame.set_index("strategy").score, frame.set_index("strategy").share_of_perfect
    assert share["hi-lo+top0"] == pytest.approx(score["hi-lo+top0"] / score["perfect"])
    assert 0 < share["hi-lo+top0"] < share["perfect"] == 1
    assert math.isnan(share["basic"])
