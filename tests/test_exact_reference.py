"""The analyser against published figures."""

import csv
import math
from pathlib import Path

import pytest

import cutcard
from cutcard.exact import basic

pytestmark = pytest.mark.kernel


def rows_of(name):
    with (Path(__file__).parent / "data" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "row",
    [row for row in rows_of("edges.csv") if "CSM" in row["rules"]],
    ids=lambda row: f"{row['rules']} {row['strategy']}",
)
def test_published_house_edges(row):
    if row["strategy"] == "optimal":
        edge = cutcard.edge(row["rules"], optimal=True)
    else:
        edge = cutcard.edge(row["rules"], row["strategy"])
    assert 100 * edge == pytest.approx(
        float(row["house_edge_percent"]), abs=float(row["tolerance"])
    )


@pytest.mark.parametrize("surrender", ["", "LS"])
@pytest.mark.parametrize("das", ["", "DAS"])
@pytest.mark.parametrize("soft_17", ["S17", "H17"])
def test_six_deck_basic_strategy_is_the_printed_chart(soft_17, das, surrender):
    meanings = {"Ph": "P" if das else "H"}
    if not surrender:
        meanings |= {"Rh": "H", "Rs": "S", "Rp": "P"}
    printed = cutcard.chart(f"printed-{soft_17}").replace(meanings)
    assert cutcard.chart(rules=f"6D {soft_17} {das} {surrender}").to_csv() == printed.to_csv()


@pytest.mark.parametrize("rules", ["1D H17 DAS RSA HSA ES ENHC", "infinite D9 DAS RSA LS charlie5"])
def test_passing_over_resplits_in_clear_choices_changes_no_cell(rules, monkeypatch):
    game = cutcard.Rules.parse(f"{rules} CSM")
    quick = basic.basic_chart(game)
    monkeypatch.setattr(basic, "_CLOSE_SPLIT", math.inf)
    assert basic._basic_chart.__wrapped__(game) == quick


@pytest.mark.parametrize(
    ("rules", "chances"),
    [
        ("6D S17", [0.145245, 0.139258, 0.133685, 0.179527, 0.072874, 0.047489, 0.281921]),
        ("6D H17", [0.133459, 0.141205, 0.135682, 0.181531, 0.074874, 0.047489, 0.285760]),
    ],
)
def test_dealer_outcomes_match_wizard_of_odds_appendix_2(rules, chances):
    outcomes = cutcard.dealer_outcomes(rules)
    assert list(outcomes.columns) == ["17", "18", "19", "20", "21", "natural", "bust"]
    assert outcomes.loc["all"].tolist() == pytest.approx(chances, abs=1e-5)
    assert outcomes.sum(axis=1).tolist() == pytest.approx([1] * 11)
    assert outcomes.loc["A", "natural"] == pytest.approx(96 / 311)


def test_rule_effects_match_wizard_of_odds_rule_variations():
    # Its five-card Charlie, 1.46, is not for this game: see docs/exact.md.
    points = {"ES": 0.63, "ES10": 0.24, "ENHC": -0.11, "OBO": 0, "charlie6": 0.16, "charlie7": 0.01}
    effects = cutcard.rule_effects("8D S17 DAS", changes=points)
    assert (100 * effects["effect"]).to_dict() == pytest.approx(points, abs=0.03)


def test_effects_of_removal_match_ask_the_wizard_294():
    # Its appendix 7 table doesn't say whether surrender is allowed: see docs/exact.md.
    points = [0.070, 0.084, 0.114, 0.146, 0.079, 0.041, -0.010, -0.041, -0.092, -0.101]
    effects = cutcard.removal_effects("6D S17 DAS LS RSA")
    assert list(effects.index) == list("23456789TA")
    assert (100 * effects["effect"]).tolist() == pytest.approx(points, abs=0.0005)


@pytest.mark.parametrize(
    "row",
    [row for row in rows_of("counts.csv") if row["betting_correlation"]],
    ids=lambda row: row["name"],
)
def test_published_correlations_of_counts(row):
    # They are published to two places, from effects of removal for one deck.
    published = float(row["betting_correlation"]), float(row["insurance_correlation"])
    assert cutcard.correlations(row["name"], "1D S17") == pytest.approx(published, abs=0.01)


@pytest.mark.parametrize(("decks", "cost"), [(6, 0.07395), (1, 0.05882)])
def test_insurance_costs_what_arithmetic_says(decks, cost):
    rules = f"{decks}D S17 DAS LS"
    added = cutcard.edge(rules, "always-insure") - cutcard.edge(rules)
    assert added * 13 / 0.5 == pytest.approx(cost, abs=1e-5)
