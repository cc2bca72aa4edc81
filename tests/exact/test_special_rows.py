"""Charts and sentences for long, doubled and free hands."""

import pytest

import cutcard
from cutcard import CutcardWarning, Strategy, StrategyError

SPANISH, FREE = "6D H17 spanish21 redouble2", "6D H17 freebet"


def test_the_charts_have_the_well_known_plays():
    spanish, free = cutcard.chart(rules="6D S17 spanish21"), cutcard.chart(rules=FREE)
    assert list(spanish.loc["hard 16 doubled"]) == ["S"] * 6 + ["Rs"] * 4
    assert list(spanish.loc["hard 17 with 6 cards"]) == ["S"] * 6 + ["H"] * 4
    assert list(spanish.loc[["hard 14", "hard 14 toward a bonus"], "5"]) == ["S", "H"]
    assert "".join(free.loc["hard 17 on a free bet"]) == "SSSSSHHHSH"
    assert set(free.loc["hard 9"]) == set(free.loc["pair 5"]) == {"Dh"}
    assert spanish[::-1].sort_index().equals(spanish)


@pytest.mark.parametrize("rules", [SPANISH, FREE, "2D freebet SP2 charlie6 DAN 777=9:1"])
def test_a_chart_reads_back_and_is_near_optimal(rules, tmp_path):
    (chart := cutcard.chart(rules=rules)).to_csv(path := tmp_path / "chart.csv")
    assert cutcard.chart(path, rules).equals(chart)
    assert cutcard.edge(rules, path) == cutcard.edge(rules)
    assert 0 <= cutcard.edge(rules) - cutcard.edge(rules, optimal=True) < 1e-4


def test_a_function_is_charted_with_its_special_rows():
    def own(hand):
        return "stand" if (hand.doubled, hand.total, hand.soft) == (1, 16, False) else hand.basic

    basic, chart = cutcard.chart(rules="SP1 rescue"), cutcard.chart(own, "SP1 rescue")
    assert "hard 16 doubled" in basic.index
    assert list(chart.index) == list(basic.index.drop("hard 16 doubled"))
    found = cutcard.audit(own, "SP1 rescue")
    assert set(found["hand"] + " " + found["play"] + " " + found["basic"]) == {
        "hard 16 doubled S Rs"
    }
    cost = cutcard.edge("SP1 rescue", own) - cutcard.edge("SP1 rescue")
    assert found["cost"].sum() == pytest.approx(cost)


def with_rows(tmp_path, *rows):
    path = tmp_path / "chart.csv"
    lines = [f"{label},{','.join([code] * 10)}\n" for label, code in rows]
    path.write_text(cutcard.chart("printed").to_csv() + "".join(lines))
    return path


def test_other_ways_to_label_them(tmp_path):
    rows = ("doubled 12-13", "rescue"), ("11 after doubling", "D"), ("Free hard 17", "H")
    rows += ("16 (5+ cards)", "H"), ("soft 18 redoubled", "R"), ("14 6-7-8 possible", "H")
    chart = cutcard.load_strategy(with_rows(tmp_path, *rows)).play
    assert {str(row): chart.cells[row, 2] for row in chart.special_rows} == {
        "hard 14 toward a bonus": "H",
        "hard 16 with 5 cards": "H",
        "hard 16 with 6 cards": "H",
        "hard 11 doubled": "Ds",
        "hard 12 doubled": "Rs",
        "hard 13 doubled": "Rs",
        "soft 18 doubled twice": "Rs",
        "hard 17 on a free bet": "H",
    }


@pytest.mark.parametrize(
    ("row", "fault"),
    [(("hard 12 doubled", "H"), "can't be hit"), (("pair 8 doubled", "S"), "no such hand")],
)
def test_an_impossible_special_row_is_refused(tmp_path, row, fault):
    with pytest.raises(StrategyError, match=fault):
        cutcard.load_strategy(with_rows(tmp_path, row))


def test_a_chart_for_another_game_gets_a_note(tmp_path):
    with pytest.warns(CutcardWarning, match="no rows for doubled hands"):
        assert cutcard.edge("LS rescue", "printed") == cutcard.edge("LS", "printed")
    with pytest.warns(CutcardWarning, match="no rows for hands on a free bet"):
        cutcard.replay("T T T T", FREE, "printed")
    with pytest.warns(CutcardWarning, match="don't tell apart: those for hands doubled"):
        cutcard.replay("T T T T", None, with_rows(tmp_path, ("hard 12 doubled", "R")))


def test_a_sentence_is_for_doubled_or_free_hands_only_if_it_says_so():
    def net(cards, rules, *overrides):
        return cutcard.replay(cards, rules, Strategy(overrides=overrides)).net

    doubled_to_16 = "5 9 6 T 5"
    assert net(doubled_to_16, "LS rescue", "never surrender", "stand on 16") == -1
    assert net(doubled_to_16, "rescue", "never rescue") == -2
    assert net(doubled_to_16, "rescue", "stand on doubled 16 v 9") == -2
    assert net(f"{doubled_to_16} 5", "redouble1", "redouble 16") == 4
    assert net("8 7 8 T T 2 T", FREE, "hit free 18") == 2
    counter = Strategy(
        count=cutcard.load_strategy("hi-lo").count,
        indices=["stand on doubled 16 v 9 at 0, else rescue"],
    )
    assert cutcard.replay(doubled_to_16, "rescue", counter).net == -2
    with pytest.raises(StrategyError, match="a doubled hand is a total"):
        Strategy(overrides=["hit doubled 12"])
