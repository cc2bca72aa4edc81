"""`edges` grades many charts at once, and agrees with `edge`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardWarning, Strategy, StrategyError
from cutcard.exact.basic_strategy import policy_for
from cutcard.exact.rule_tables import tables_for
from cutcard.game.cards import CARDS
from cutcard.game.rules import as_rules, playing_rules
from cutcard.strategy.chart import CODES
from cutcard.strategy.policy import charted_actions

RULES = "6D S17 DAS LS"


def noise(rules, charts):
    """Return basic strategy's frame, and an array of charts that have any suitable code."""
    basic, draw = cutcard.chart(rules=rules), np.random.default_rng(1)

    def suitable(hand):
        if "doubled" in hand:
            return ["S", "Ds", "Rs"]
        return list(CODES) if "pair" in hand else ["H", "H", "S", "Dh", "Ds", "Rh", "Rs"]

    rows = [draw.choice(suitable(hand), (charts, len(CARDS))) for hand in basic.index]
    return basic, np.stack(rows, axis=1)


def framed(basic, codes):
    return pd.DataFrame(codes, basic.index, basic.columns)


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")  # of odd codes
@pytest.mark.parametrize(
    "rules",
    ["1D H17 RSA HSA ES10 ENHC", "infinite DAS OBO SP3 charlie5", "spanish21 redouble1", "freebet"],
)
def test_charts_of_noise_have_the_edges_that_edge_gives_them(rules):
    basic, codes = noise(rules, 70)  # more than one block
    found = cutcard.edges(rules, codes)
    for place in 0, 69:
        chart = cutcard.load_strategy(framed(basic, codes[place])).play
        # As a function, the chart is asked about each hand in turn.
        expected = cutcard.edge(rules, Strategy(lambda hand, chart=chart: chart(hand)))
        assert found[place] == pytest.approx(expected, abs=1e-12)
        assert cutcard.edge(rules, chart) == pytest.approx(expected, abs=1e-15)


def test_every_way_of_giving_a_chart_has_the_same_edge():
    basic = cutcard.chart(rules=RULES)
    timid = basic.replace({"Dh": "H"})
    ways = {
        "frame": timid,
        "shuffled": timid[::-1],
        "spelt otherwise": timid.replace({"S": "stand"}),
        "array": timid.to_numpy(),
        "lists": timid.to_numpy().tolist(),
        "strategy": cutcard.load_strategy(timid),
    }
    found = cutcard.edges(RULES, ways)
    assert list(found.index) == list(ways)
    assert found.tolist() == pytest.approx([cutcard.edge(RULES, timid)] * len(ways), abs=1e-12)


def test_strategies_that_are_more_than_a_chart_are_graded_too():
    basic = cutcard.load_strategy("printed")
    strategies = [
        "basic",
        "never-split",
        basic.replace(insurance=0.5, name="insured"),
        basic.replace(mistakes=0.1, name="erring"),
    ]
    found = cutcard.edges(RULES, strategies)
    assert list(found.index) == ["basic", "never-split", "insured", "erring"]
    assert found.tolist() == pytest.approx(
        [cutcard.edge(RULES, it) for it in strategies], abs=1e-12
    )


def test_frames_bring_their_rules_where_none_are_named():
    chart = cutcard.chart("2D H17")
    assert cutcard.edges(None, [chart])[0] == pytest.approx(cutcard.edge("2D H17"), abs=1e-12)


def test_charts_without_names_are_numbered():
    basic = cutcard.chart(rules=RULES)
    assert list(cutcard.edges(RULES, [basic, basic]).index) == [0, 1]
    assert list(cutcard.edges(RULES, basic).index) == [0]
    assert cutcard.edges(RULES, []).empty


@pytest.mark.parametrize(("code", "words"), [("P", "hard 9"), ("?", "?"), (None, "hard 9")])
def test_a_bad_code_is_refused_by_its_chart_and_cell(code, words):
    basic = cutcard.chart(rules=RULES)
    codes = np.array([basic, basic], object)
    codes[1, list(basic.index).index("hard 9"), 3] = code
    with pytest.raises(StrategyError, match=rf"^strategies\[1\]: .*{re.escape(words)}"):
        cutcard.edges(RULES, codes)


def test_an_array_of_another_shape_and_a_counter_are_refused():
    with pytest.raises(StrategyError, match="38 rows by 10 upcards"):
        cutcard.edges(RULES, np.full((2, 30, 10), "S"))
    with pytest.raises(StrategyError, match=r"strategies\['mine'\]: hi-lo counts cards"):
        cutcard.edges(RULES, {"mine": "hi-lo"})


def test_a_chart_that_lacks_a_games_special_rows_gets_a_note():
    with pytest.warns(CutcardWarning, match="no rows for hands on a free bet"):
        cutcard.edges("freebet", [cutcard.chart()])


@pytest.mark.parametrize("rules", ["LS", "ES", "ES10 ENHC", "spanish21", "freebet"])
def test_only_an_ace_changes_what_is_legal(rules):
    """The analyser and the tabulation let one upcard stand in for the others."""
    tables = tables_for(playing_rules(as_rules(rules)))
    for upcard in CARDS:
        assert np.array_equal(tables._choices_against(upcard)[1], tables.legal(upcard))


@pytest.mark.parametrize(
    ("rules", "strategy"),
    [("spanish21 redouble1", "basic"), ("freebet", "printed"), (RULES, "hi-lo-i18")],
)
def test_reading_a_chart_for_all_upcards_gives_the_policys_own_actions(rules, strategy):
    policy = policy_for(cutcard.load_strategy(strategy), as_rules(rules))
    read = 0
    for situation in tables_for(policy.rules).situations[1:]:
        for upcard, action in charted_actions(policy, situation).items():
            assert policy.decision(replace(situation, upcard=upcard)) is action
            read += 1
    assert read > 500
