"""The exact value of every action on two cards, as a frame, a command and three plots."""

import json

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import cutcard
from cutcard import CutcardError, plots
from cutcard.cli import main

RULES = "6D S17 DAS LS"


@pytest.fixture(scope="module")
def values():
    return cutcard.hand_values(RULES)


def cell(values, hand, upcard):
    return values[(values.hand == hand) & (values.upcard == upcard)].set_index("action").ev


@pytest.mark.parametrize("rules", [RULES, "1D H17 ES ENHC"])
def test_a_row_of_one_kind_of_hand_has_the_values_that_hand_gives(rules):
    values = cutcard.hand_values(rules)
    for hand, cards in {
        "hard 5": "2,3",
        "soft 18": "A,7",
        "pair 8": "8,8",
        "soft 21": "A,T",
    }.items():
        for upcard in "6TA":
            assert (
                cell(values, hand, upcard).to_dict() == cutcard.hand(cards, upcard, rules).to_dict()
            )


def test_a_total_is_the_mean_over_its_cards_by_how_often_they_have_the_choice(values):
    # Under an ace, each deal is weighed by the chance that the hole card is not a ten.
    weights = {"T,6": 96 * 24 * (309 - 95), "9,7": 24 * 24 * (309 - 96)}
    mean = sum(weight * cutcard.hand(cards, "A", RULES) for cards, weight in weights.items())
    expected = (mean / sum(weights.values())).to_dict()
    assert cell(values, "hard 16", "A").to_dict() == pytest.approx(expected, abs=1e-14)
    for total in 16, "16", "Hard 16":
        assert cutcard.hand(total, "A", RULES).to_dict() == pytest.approx(expected, abs=1e-14)


def test_the_best_actions_are_those_of_the_chart(values):
    letters = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}
    best, chart = values[values.best], cutcard.chart(rules=RULES)
    assert len(best) == 340
    assert [letters[action] for action in best.action] == [
        chart.loc[hand, upcard][0] for hand, upcard in zip(best.hand, best.upcard, strict=True)
    ]


def test_cards_toward_a_bonus_have_their_own_row_wherever_a_hand_is_named():
    rules, bonus = "6D S17 spanish21", "hard 14 toward a bonus"
    values = cutcard.hand_values(rules)
    for row in "hard 14", bonus:
        assert cutcard.hand(row, 5, rules).to_dict() == cell(values, row, "5").to_dict()
    listed = CliRunner().invoke(main, ["hand-values", "--rules", rules, "--hand", "6,8"]).stdout
    assert bonus in listed
    chart = cutcard.chart(rules)
    assert (chart.loc["6,8", 5], chart.loc["5,9", 5]) == ("H", "S")
    sevens = cutcard.chart("6D 777=9:1")
    assert (sevens.loc[bonus, 5], sevens.loc["6,8", 5]) == ("H", "S")
    with pytest.raises(cutcard.CutcardError, match="No two cards make pair 8 toward a bonus"):
        cutcard.hand("pair 8 toward a bonus", 5, rules)


def test_a_total_that_only_a_pair_makes_is_not_split():
    assert cutcard.hand(20, 6).to_dict() == cutcard.hand("T,T", 6).drop("split").to_dict()
    assert cutcard.hand("pair A", 6).to_dict() == cutcard.hand("A,A", 6).to_dict()


def test_a_total_leaves_out_cards_that_are_gone():
    gone = {"rules": "1D", "removed": "9,9,9,9"}
    assert cutcard.hand(16, 10, **gone).to_dict() == cutcard.hand("T,6", 10, **gone).to_dict()


@pytest.mark.parametrize("hand", [21, 3, "soft 11"])
def test_a_total_that_no_two_cards_make_is_refused(hand):
    with pytest.raises(CutcardError, match="No two cards make"):
        cutcard.hand(hand, 10)


def test_the_command_prints_the_frame(values):
    listed = CliRunner().invoke(main, ["hand-values", "--rules", RULES, "--json"]).stdout
    assert json.loads(listed)["values"] == values.to_dict("records")
    table = CliRunner().invoke(main, ["hand-values", "--rules", RULES, "--hand", "T,6"]).stdout
    assert "hard 16 T surrender -53.48% -54.01% -106.96% -50.00%" in " ".join(table.split())
    assert "hard 15" not in table


def test_the_plots_show_the_frames_figures(values):
    heat, margins, actions = Figure(figsize=(21, 9)).subplots(1, 3)
    sixteen_against_ten = 8, 11
    for ax, text in (
        (plots.hand_values(values, ax=heat), "R \N{MINUS SIGN}50"),
        (plots.margins(values, ax=margins), "Rh 3.5"),
    ):
        assert {it.get_position(): it.get_text() for it in ax.texts}[sixteen_against_ten] == text
    hits = plots.actions(values, 16, ax=actions).lines[1].get_ydata()
    assert hits[8] == pytest.approx(100 * cell(values, "hard 16", "T")["hit"])
    with pytest.raises(CutcardError, match="no values for 'hard 21'"):
        plots.actions(values, 21, ax=actions)


def test_rules_alone_give_their_basic_chart():
    expected = cutcard.chart(rules="6D H17")
    for rules in "6D H17", cutcard.Rules.parse("6D H17"):
        assert cutcard.chart(rules).equals(expected)
        assert cutcard.chart(rules).attrs == expected.attrs
    with pytest.raises(cutcard.RulesError, match="H71"):
        cutcard.chart("6D H71")
    with pytest.raises(cutcard.StrategyError, match="never-split"):
        cutcard.chart("never-splt")


def test_a_charts_frame_makes_a_strategy():
    chart = cutcard.chart(RULES)
    assert cutcard.edge(RULES, cutcard.Strategy(chart)) == cutcard.edge(RULES)
    timid = cutcard.Strategy(chart, overrides=["never split"])
    assert cutcard.edge(RULES, timid) == cutcard.edge(RULES, "never-split")


def test_a_chart_takes_a_hand_as_it_is_often_written_and_shows_any_text_as_text():
    chart = cutcard.chart()
    assert (chart.loc["88", 7], chart.loc["A7", 7], chart.loc["T6", 7]) == ("P", "S", "H")
    chart.loc["hard 16", "T"] = "<b>?"
    assert "<b>" not in chart.rename({"hard 5": "<b>"})._repr_html_()
