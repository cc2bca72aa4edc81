"""Charts, audits and hand values from Python."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning, Rules, Strategy, StrategyError
from cutcard.exact.basic_strategy import basic_chart
from cutcard.exact.charting import ACTION_COLOURS

pytestmark = pytest.mark.kernel


def overriding(*plays):
    return Strategy(overrides=plays)


def stands_on_long_sixteens(seen):
    sixteen = (seen.total, seen.soft, seen.upcard) == (16, False, 10)
    return "stand" if sixteen and seen.size > 3 else seen.basic


def test_threads_get_the_same_chart_as_one_another():
    rules = Rules.parse("5D H17 SP2")
    with ThreadPoolExecutor(3) as pool:
        charts = list(pool.map(basic_chart, [rules] * 3))
    assert charts == [basic_chart(rules.replace(cut=100))] * 3


def test_single_deck_basic_strategy_has_its_known_plays():
    chart = cutcard.chart(rules="1D S17 DAS LS")
    assert chart.loc["hard 8", "5"] == chart.loc["hard 11", "A"] == "Dh"
    assert chart.loc["pair 7", "T"] == "Rs"
    assert chart.loc["soft 18", "A"] == "S"


def test_without_splitting_a_pair_is_charted_as_its_total():
    chart = cutcard.chart(rules="6D S17 LS SP1")
    assert chart.loc["pair 8"].tolist() == chart.loc["hard 16"].tolist()
    assert chart.loc["pair A", "6"] == "Dh"


def test_a_charlie_adds_rows_for_the_number_of_cards():
    chart = cutcard.chart(rules="8D S17 DAS charlie6")
    assert chart.loc["hard 13", "6"] == "S"
    assert chart.loc["hard 13 with 5 cards", "6"] == "H"


def test_a_strategy_keeps_its_own_ph_and_the_computed_chart_has_none():
    assert cutcard.chart("printed-s17", "6D S17").loc["pair 2", "2"] == "Ph"
    assert cutcard.chart("printed-s17+never-double").loc["pair 2", "2"] == "Ph"
    assert "Ph" not in cutcard.chart().to_numpy()


def test_overrides_show_in_the_chart():
    assert cutcard.chart("never-double").loc["soft 18"].tolist() == list("SSSSSSSHHH")
    assert cutcard.chart("never-split", "6D H17 DAS LS SP2").loc["pair 8", "A"] == "Rh"
    mimic = cutcard.chart("mimic-dealer", "6D H17")
    assert set(mimic.loc[["hard 4", "hard 16", "soft 12", "soft 17", "pair A"]].stack()) == {"H"}
    assert set(mimic.loc[["hard 17", "soft 18", "pair 9"]].stack()) == {"S"}


def test_index_plays_are_charted_at_a_count_of_zero():
    with pytest.warns(CutcardWarning, match="count of 0"):
        chart = cutcard.chart("hi-lo-i18")
    assert chart.loc["hard 16", "T"] == "Rs"
    assert chart.loc["hard 12", "3"] == "H"


def test_a_play_that_no_code_describes_is_flagged():
    with pytest.warns(CutcardWarning, match="hard 16 v T"):
        cutcard.chart(stands_on_long_sixteens)
    audit = cutcard.audit(stands_on_long_sixteens)
    assert audit[["hand", "upcard", "play"]].to_numpy().tolist() == [["hard 16", "T", "varies"]]
    assert audit["cost"][0] == pytest.approx(
        cutcard.edge(strategy=stands_on_long_sixteens) - cutcard.edge()
    )
    assert audit["cost"][0] < 0


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [
        ("basic", "8D S17 DAS charlie5"),
        ("never-double", "8D S17 DAS charlie6"),
        ("never-split", "1D H17 DAS LS"),
        ("printed", "6D S17 DAS D9 SP2 ENHC"),
    ],
)
def test_an_exported_chart_reads_back_and_has_the_same_edge(strategy, rules, tmp_path):
    chart, path = cutcard.chart(strategy, rules), tmp_path / "chart.csv"
    chart.to_csv(path)
    assert path.read_text().startswith("hand,2,3,4,5,6,7,8,9,T,A\nhard 4,H,")
    assert cutcard.chart(path, rules).equals(chart)
    assert cutcard.edge(rules, path) == pytest.approx(cutcard.edge(rules, strategy), abs=1e-14)


def test_rows_filled_from_basic_strategy_are_charted_and_are_no_mistakes():
    partial = cutcard.chart().drop(index=["soft 17", "soft 18"])
    with pytest.warns(CutcardWarning):
        filled = cutcard.load_strategy(partial, fill=True)
    assert cutcard.chart(filled).equals(cutcard.chart())
    assert cutcard.audit(filled).empty


def test_a_chart_and_its_slices_show_in_colour():
    chart = cutcard.chart()
    assert all(colour in chart._repr_html_() for colour in ACTION_COLOURS.values())
    stood = chart.loc[["hard 20"]]._repr_html_()
    assert [action for action, colour in ACTION_COLOURS.items() if colour in stood] == ["stand"]


def test_an_audit_prices_each_mistake_alone_and_lists_the_dearest_first():
    plays = {"hard 13": "hit hard 13 v 6", "pair 8": "never split pair 8 v 7"}
    audit = cutcard.audit(overriding(*plays.values()))
    assert audit.drop(columns="cost").to_numpy().tolist() == [
        ["hard 13", "6", "H", "S"],
        ["pair 8", "7", "H", "P"],
    ]
    alone = [cutcard.edge(strategy=overriding(play)) - cutcard.edge() for play in plays.values()]
    assert audit["cost"].tolist() == pytest.approx(alone, abs=1e-14)


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [("basic", "1D S17 DAS"), ("printed-s17", "6D S17"), ("printed-h17", "6D H17 DAS LS D10")],
)
def test_differences_of_notation_are_not_mistakes(strategy, rules):
    assert cutcard.audit(strategy, rules).empty


def test_an_audit_prices_insurance():
    audit = cutcard.audit("always-insure")
    assert audit["hand"].tolist() == ["insurance"]
    assert audit["cost"][0] == pytest.approx(0.5 / 13 * (1 - 3 * 96 / 311))


def test_a_hand_has_a_value_for_each_legal_action_the_best_first():
    assert list(cutcard.hand("T,6", "T").index) == ["surrender", "hit", "stand", "double"]
    assert list(cutcard.hand([4, 5, 7], "K").index) == ["stand", "hit"]
    assert cutcard.hand("A K", "A", "6D 6:5").to_dict() == pytest.approx({"stand": 1.2})


@pytest.mark.parametrize(
    ("rules", "surrender", "natural"),
    [("LS", -0.5, 0), ("ES", -0.5, 95 / 309), ("LS OBO", -0.5 - 0.5 * 95 / 309, 95 / 309)],
)
def test_values_include_the_dealers_natural_until_it_is_ruled_out(rules, surrender, natural):
    values, after_peek = cutcard.hand("T 6", "A", rules), cutcard.hand("T 6", "A", "6D")
    assert values["surrender"] == pytest.approx(surrender)
    assert values["stand"] == pytest.approx((1 - natural) * after_peek["stand"] - natural)


@pytest.mark.parametrize(
    ("cards", "up", "rules", "removed", "cause"),
    [
        ("T", "5", "6D", "", "two cards"),
        ("T 6 9", "5", "6D", "", "bust"),
        ("T X", "5", "6D", "", "not a card"),
        ("2 2 2 3 3 3", "5", "charlie5", "", "charlie5"),
        ("A A A", "A", "1D", "A", "5 of the card A"),
        ("T 6", "5", "infinite", "5", "infinite"),
        ("T 6", "A", "1D", "2 3 4 5 7 8 9 " * 4 + "6 6 6 A A A", "sure to have a natural"),
        ("2 3", "4", "1D", "5 6 7 8 9 T T T T " * 4 + "2 2 2 4 4 4", "run out"),
    ],
)
def test_impossible_hands_are_refused(cards, up, rules, removed, cause):
    with pytest.raises(CutcardError, match=cause):
        cutcard.hand(cards, up, rules, removed=removed)


def test_play_by_the_count_has_no_exact_edge_or_audit():
    with pytest.raises(StrategyError, match="counts cards"):
        cutcard.edge(strategy="hi-lo")
    with pytest.raises(StrategyError, match="by the count"):
        cutcard.audit("hi-lo-i18")


def test_the_usual_rule_changes_leave_out_what_is_so_already_or_cannot_be(monkeypatch):
    monkeypatch.setattr("cutcard.exact.edge.USUAL_CHANGES", ("S17", "RSA", "H17"))
    effects = cutcard.rule_effects("infinite S17 SP1")
    assert list(effects.index) == ["H17"]
    assert Rules.parse(effects.loc["H17", "rules"]) == Rules.parse("infinite H17 SP1")
    assert effects.loc["H17", "effect"] < 0


def test_a_count_has_the_correlations_of_the_strategy_that_keeps_it():
    count = cutcard.load_strategy("zen").count
    assert cutcard.correlations(count, "1D S17") == cutcard.correlations("zen", "1D S17")
    perfect = cutcard.Count({"T": -9} | dict.fromkeys("23456789A", 4))
    assert cutcard.correlations(perfect, "1D S17").insurance == pytest.approx(1)
