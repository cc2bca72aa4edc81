"""The analyser against published figures."""

import math

import pytest
from naive_players import reference

import cutcard
from cutcard.exact import basic_strategy

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize(
    "row",
    [row for row in reference("edges") if "CSM" in row["rules"]],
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
    quick = basic_strategy.basic_chart(game)
    monkeypatch.setattr(basic_strategy, "_CLOSE_SPLIT", math.inf)
    assert basic_strategy._basic_chart.__wrapped__(game) == quick


def published(figure, rules):
    """In percent, less the figures that docs/validation.md lists as differing."""
    return {
        row["of"]: pytest.approx(float(row["published"]), abs=float(row["tolerance"]))
        for row in reference("analysis")
        if (row["figure"], row["rules"], row["differs"]) == (figure, rules, "")
    }


@pytest.mark.parametrize("rules", ["6D S17", "6D H17"])
def test_published_dealer_outcomes(rules):
    outcomes = cutcard.dealer_outcomes(rules)
    assert (100 * outcomes.loc["all"]).to_dict() == published("dealer", rules)
    assert outcomes.sum(axis=1).tolist() == pytest.approx([1] * 11)
    assert outcomes.loc["A", "natural"] == pytest.approx(96 / 311)


def test_published_rule_effects():
    points = published("rule", "8D S17 DAS")
    effects = cutcard.rule_effects("8D S17 DAS", changes=points)
    assert (100 * effects["effect"]).to_dict() == points
    assert len(points) == 7


def test_published_effects_of_removal():
    effects = cutcard.removal_effects("6D S17 DAS LS RSA")
    assert (100 * effects["effect"]).to_dict() == published("removal", "6D S17 DAS LS RSA")


@pytest.mark.parametrize(
    "row",
    [row for row in reference("counts") if row["betting_correlation"]],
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
