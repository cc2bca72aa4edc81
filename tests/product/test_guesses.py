"""What an analyst would write first works, or fails in Python's terms with advice that works."""

import pickle
import traceback
import warnings

import numpy as np
import pandas as pd
import pytest
from chart_samples import as_csv, table, without
from matplotlib.figure import Figure

import cutcard
from cutcard import CutcardError, CutcardWarning, Strategy, StrategyError
from cutcard.errors import in_shell_terms

NEVER_SPLIT = "SP2", "never-split"


@pytest.mark.parametrize(
    "guess",
    [
        lambda: Strategy(overrides="never split"),
        lambda: Strategy(overrides="never split v 2-6; never split v 7-A"),
        lambda: Strategy(cutcard.chart("SP2")) + "never-split",
        lambda: "basic" + Strategy(overrides="never split"),
    ],
)
def test_ways_to_write_a_strategy(guess):
    assert cutcard.edge("SP2", guess()) == pytest.approx(cutcard.edge(*NEVER_SPLIT), abs=1e-12)


def test_a_count_by_its_name_or_its_tags():
    hi_lo = cutcard.load_strategy("hi-lo").count
    assert Strategy(count="hi-lo").count == Strategy(count=hi_lo.keywords()["tags"]).count == hi_lo
    with pytest.raises(StrategyError, match="count must be"):
        Strategy(count="basic")


@pytest.mark.filterwarnings("ignore:.* Basic strategy fills in")
def test_fill_works_wherever_a_chart_is_read(tmp_path):
    path = tmp_path / "gap.csv"
    path.write_text(as_csv(table(without("hard 13"))))
    filled = cutcard.load_strategy(path, fill=True)
    with pytest.raises(StrategyError, match="fill=True"):
        cutcard.edge("SP2", path)
    assert cutcard.edge("SP2", path, fill=True) == cutcard.edge("SP2", filled)
    assert cutcard.chart(path, fill=True).equals(cutcard.chart(filled))
    frame = cutcard.chart(filled).drop("hard 13")
    assert cutcard.edge(None, Strategy(frame, fill=True)) == cutcard.edge(None, filled)
    assert cutcard.plots.chart(path, fill=True, ax=Figure().subplots()).has_data()
    both = cutcard.compare({"read": path, "loaded": filled}, rounds=1000, fill=True)
    assert both["difference"].iloc[1] == 0
    with pytest.warns(CutcardWarning, match="fill changes nothing"):
        cutcard.edge("SP2", fill=True)


@pytest.mark.parametrize(
    ("guess", "advice"),
    [
        ("simulate('hi-lo')", "write strategy='hi-lo'"),
        ("audit('6D H17', 'never-split')", "The order is strategy, then rules"),
        ("indices('6D H17')", "Write rules='6D H17'"),
        ("compare(['6D H17', '6D S17'])", "use cutcard.batch"),
        ("simulate(strategy=['basic', 'never-split'])", "use cutcard.compare"),
        ("simulate(n_jobs=2)", "Did you mean workers?"),
        ("edge(decks=2)", "rules=cutcard.Rules('standard', decks=...)"),
        ("hand('T,6', upcard='T')", "Did you mean up?"),
        ("edges(['basic'])", "edges(rules, strategies"),
        ("Rules(h17=True)", "Write hit_soft_17=True"),
        ("Rules(num_decks=2)", "Did you mean decks?"),
        ("compare('basic', 'never-split')", "takes a list of strategies"),
        ("compare('6D H17', ['basic'])", "The order is strategies, then rules"),
        ("simulate(['6D', '2D'])", "For several, use cutcard.batch"),
        ("simulate(rounds=100).std", "Did you mean sd?"),
        ("run()", "Did you mean simulate?"),
        ("Strategy('hi-lo')", "cutcard.load_strategy('hi-lo') + Strategy("),
    ],
)
def test_a_wrong_guess_gets_advice(guess, advice):
    with pytest.raises((CutcardError, TypeError, AttributeError)) as caught:
        eval(f"cutcard.{guess}")
    assert advice in str(caught.value)


def test_a_public_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(cutcard.edge)) is cutcard.edge


def misspelt(hand):
    return "hit" if hand.totl < 17 else "stand"


def no_such_card(hand):
    return "hit" if hand.upcard == "aces" else "stand"


@pytest.mark.parametrize(("play", "line"), [(misspelt, "hand.totl < 17"), (no_such_card, '"aces"')])
def test_a_mistake_in_a_strategy_shows_its_own_line_and_little_else(play, line):
    with pytest.raises(StrategyError) as caught:
        cutcard.simulate(strategy=play, rounds=100)
    shown = "".join(traceback.format_exception(caught.value))
    assert line in shown
    assert shown.count('  File "') == 3  # the function, the call, and the one that raises


def test_each_cell_gets_its_own_warning():
    code, notebook = "cutcard.load_strategy('basic', fill=True)", {"cutcard": cutcard}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for cell in "cell 1", "cell 2", "cell 2":
            exec(compile(code, cell, "exec"), notebook)
    assert [(each.filename, each.lineno) for each in caught] == [("cell 1", 1), ("cell 2", 1)]


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("sit_out needs every_cut=True.", "--sit-out needs --every-cut."),
        ('Give legend="B=Ds,X=Rh".', 'Give --legend "B=Ds,X=Rh".'),
        ("rounds must be more rounds.", "--rounds must be more rounds."),
        (
            "See cutcard.simulate or cutcard.strategies().",
            "See `cutcard run` or `cutcard strategies`.",
        ),
        ("sit_out.csv, a/sit_out, 'sit_out', every_cut, cutcard.edges, live=True", None),
    ],
)
def test_a_message_on_the_command_line(python, shell):
    own = {"--sit-out", "--rounds", "--legend"}
    reworded = in_shell_terms(python, {"run", "strategies"}, {*own, "--every-cut"}, own)
    assert reworded == (shell or python)


@pytest.mark.parametrize(
    ("guess", "same"),
    [
        ("Rules(decks=2.0, penetration='75%', surrender=False)", "Rules('2D 75%')"),
        ("Rules(cutcard.Rules('6D H17'), decks=1)", "Rules('1D H17')"),
        ("Rules({'decks': 2}, hit_soft_17=True)", "Rules('2D H17')"),
        ("hand('A7', 9, 'SP1').to_dict()", "hand('A,7', 9, 'SP1').to_dict()"),
        ("hand('88', 9, 'SP2').to_dict()", "hand('8,8', 9, 'SP2').to_dict()"),
        ("load_strategy(cutcard.Count({5: 1, 'A': -1})).count", "Count({5: 1, 'A': -1})"),
    ],
)
def test_a_good_guess_works(guess, same):
    assert eval(f"cutcard.{guess}") == eval(f"cutcard.{same}")


def test_the_same_refusal_names_an_argument_or_a_flag(cli):
    with pytest.raises(CutcardError, match=r"^seat needs other players\. Give other_players too"):
        cutcard.simulate(seat=1)
    assert "Give --other-players too" in cli("run", "--seat", 1, status=2).output


@pytest.mark.parametrize(
    ("guess", "cell"),
    [
        ((16, 10), ("hard 16", "T")),
        (("8,8", "10"), ("pair 8", "T")),
        (("A,7", 11), ("soft 18", "A")),
    ],
)
def test_a_charts_cell_by_a_players_name_for_it(guess, cell):
    chart, shape = cutcard.chart(), cutcard.chart().shape
    assert chart.loc[guess] == chart.loc[cell] != "S"
    chart.loc[guess] = "S"
    assert (chart.loc[cell], chart.shape) == ("S", shape)


@pytest.mark.parametrize("several", [iter, set, pd.Series, np.array])
def test_a_legend_reaches_charts_in_any_collection(several, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(cutcard.chart("SP2").to_csv().replace(",Ds", ",B"))
    (graded,) = cutcard.edges("SP2", several([str(path)]), legend="B=Ds")
    assert graded == pytest.approx(cutcard.edge("SP2"))


def test_a_legend_and_fill_at_their_defaults_change_nothing():
    assert cutcard.chart("SP2", legend=None, fill=False).equals(cutcard.chart("SP2"))
