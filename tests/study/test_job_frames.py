"""The frames of comparisons and batches under pandas, and the grids that make them."""

import re

import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError
from cutcard.batches.grid import read_grid
from cutcard.study.factors import Factors
from cutcard.study.rows import Row

NAMES = ["never-split", "basic", "always-insure"]
EXACT = {"rules": "DAS", "cross": [["1D", "2D"], ["3:2", "6:5"]], "exact": True}


@pytest.fixture
def habits():
    return cutcard.compare(NAMES, "2D H17", rounds="100k", seed=1)


@pytest.fixture(scope="module")
def edges():
    return cutcard.batch(EXACT | {"strategies": ["basic", "always-insure"]})


def test_a_comparison_names_its_baseline_and_has_the_rule_columns(habits, cli_json):
    assert set(habits["baseline"]) == {"never-split"}
    assert set(cutcard.Rules().keywords()) < set(habits.columns)
    row = cli_json("compare", *NAMES, "--rules", "2D H17", "--rounds", "1k")[2]
    assert (row["baseline"], row["decks"], row["blackjack_pays"]) == ("never-split", 2, 1.5)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_results_follow_the_rows_through_edits_in_place(habits, in_tmp):
    habits.sort_values("strategy", inplace=True, ignore_index=True)
    assert [result.strategy for result in habits.results] == sorted(NAMES)
    habits.drop(index=[2], inplace=True)
    habits["strategy"] = ["insuring", "by the book"]
    assert [result.ev for result in habits.results] == habits["ev"].tolist()
    assert all("never-split" in verdict for verdict in habits.verdicts)
    habits.save("saved")
    assert cutcard.load("saved")["difference"][1:].tolist() == habits["difference"].tolist()
    habits["ev"] = 0
    with pytest.raises(ResultError, match="no longer say which result"):
        _ = habits.results


def test_a_comparison_survives_copy_selection_and_another_index(habits, in_tmp):
    basic = habits.results[1]
    assert habits.results["basic"] is habits["basic"] is basic
    for same in habits.copy(), habits.set_index("strategy"), habits.sort_values("ev")[1:]:
        assert same.results["basic"] is basic
        assert any(said.startswith("basic does better than never-split") for said in same.verdicts)
    habits.set_index("strategy").save("saved")
    assert cutcard.load("saved").equals(habits)
    with pytest.raises(KeyError, match="Did you mean basic"):
        habits.results["basik"]
    with pytest.raises(ResultError, match="edited or joined"):
        _ = pd.concat([habits, habits]).results


def test_results_as_frames_are_joined_and_stay_paired(habits):
    joined = pd.concat([result.to_frame() for result in habits.results[:2]])
    assert joined["ev"].tolist() == habits["ev"].tolist()[:2]
    worth = joined.factors().loc["strategy"]
    assert worth["paired"]
    assert worth["worth"] == pytest.approx(habits["difference"][1])
    assert worth["margin"] == pytest.approx(1.96 * habits["difference_se"][1], rel=0.02)


def test_a_frame_shows_what_was_asked_and_keeps_the_rest(in_tmp):
    grid = {"cross": [["1D", "6D"]], "penetrations": "70%", "strategies": NAMES, "rounds": 100}
    frame = cutcard.batch(grid, "out").sort_values("ev").assign(mine=1)
    headings = re.findall(r"<th>([a-z_]+)</th>", frame._repr_html_())
    figures = ["house_edge", "house_edge_se", "difference", "difference_se"]
    assert headings == ["decks", "strategy", *figures, "mine"]
    assert "decks" in repr(frame[:1])
    assert ".cutcard" not in repr(frame)
    assert ".cutcard" in repr(frame[["strategy", "file"]])


def test_a_figure_has_one_scale_and_even_decimals(cli):
    shown = cli("compare", *NAMES, "--rounds", "1M", "--seed", 1, "--verbose").stdout
    lines = [line.split() for line in shown.splitlines() if re.match(r"\S+ +\d\S*% ±", line)]
    (_, *others), verdicts = lines, re.findall(r"by (\S+ ± \S+) of the bet", shown)
    assert [" ".join(line[-3:]).lstrip("+-") for line in others] == verdicts
    assert (
        len({len(word.partition(".")[2]) for text in verdicts for word in text.split()[::2]}) == 1
    )


def test_a_runs_ev_is_on_the_scale_of_its_plots():
    flat = cutcard.simulate(strategy="hi-lo", rounds="1M", seed=1, remove_luck=False)
    ramped = flat.with_ramp("0:1,2:8")
    assert re.search(f"EV per round +{flat.ev:.2%}", cutcard.describe(flat))
    assert re.search(
        f"EV, in units per 100 rounds +{100 * ramped.ev:.2f} ", cutcard.describe(ramped)
    )


def test_the_ev_with_luck_left_in_is_on_the_scale_of_the_ev():
    shown = cutcard.describe(cutcard.simulate(rounds="1M", seed=1, remove_luck=True))
    assert re.search(r"EV per round +\S+%", shown)
    assert re.search(r"with luck left in +\S+% +\S+% +\S+% to \S+%", shown)


def test_a_table_of_best_ramps_shows_them(cli):
    grid = {
        "rules": "1D 75%",
        "strategies": "hi-lo-i18",
        "spreads": [4, 8],
        "rounds": "1M",
        "seed": 1,
    }
    frame = cutcard.batch(grid, "out")
    shown = cli("show", "out").stdout
    assert all(f"best SCORE  {ramp}" in shown for ramp in frame["ramp"])


def test_options_are_crossed_with_each_game_and_penetration():
    grid = {"rules": ["2D", "6D LS"], "cross": [["S17", "H17"], ["", "DAS RSA"]], "rounds": 1}
    games = [job.table.rules for job in read_grid(grid | {"penetrations": ["50%", "CSM"]}).specs]
    assert len(set(games)) == 16
    assert (games[0], games[-1]) == tuple(
        map(cutcard.Rules.parse, ["2D 50%", "6D LS H17 DAS RSA CSM"])
    )


def test_one_penetration_is_one_level_however_each_shoe_rounds_it():
    for percent in range(50, 96):
        rows = [{"rules": f"{decks}D {percent}%", "strategy": "basic"} for decks in (1, 2, 6)]
        assert Factors(list(map(Row.read, rows))).varied == ["decks"], percent


def test_an_exact_batch_has_the_analysers_edges(edges):
    assert edges["house_edge"].tolist() == list(map(cutcard.edge, edges.rules, edges.strategy))
    assert edges["difference"][1] == pytest.approx(edges["ev"][1] - edges["ev"][0])
    assert not edges["house_edge_se"].any()
    assert edges.pivot(index=["decks", "blackjack_pays"], columns="strategy").shape[0] == 4


def test_an_exact_batch_is_stored_shown_and_forecast(cli):
    with pytest.warns(CutcardWarning, match="seed changes nothing"):
        frame = cutcard.batch(EXACT | {"seed": 1}, "out")
    assert cutcard.load("out").equals(frame)
    shown = cli("show", "out").stdout
    assert f"{frame['house_edge'][3]:.4%}" in shown
    assert "±" not in shown
    assert len(cutcard.batch(EXACT, dry_run=True)["estimated_seconds"]) == 4


def test_an_exact_batch_takes_a_glimpse_and_mistakes():
    frame = cutcard.batch(rules="infinite SP1", exact=True, sees_hole_card=[0, 1], mistakes="2%")
    edges = [cutcard.edge("infinite SP1", sees_hole_card=seen, mistakes="2%") for seen in (0, 1)]
    assert frame["house_edge"].tolist() == edges
    assert frame.factors().loc["sees_hole_card", "worth"] == pytest.approx(edges[0] - edges[1])
    assert re.search("Mistakes .*2%", cutcard.describe(frame))


def test_exact_and_played_rows_can_be_joined(edges):
    played = cutcard.batch({"rules": "1D DAS", "rounds": 1000})
    rows = pd.concat([edges[:1], played]).to_dict("records")
    assert [
        level.label for level in Factors(list(map(Row.read, rows))).in_order("penetration")
    ] == [
        "fresh shoe",
        "50% dealt",
    ]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"rules": "6D"}, "cross: 6D 1D 3:2: 6D contradicts 1D"),
        ({"cross": ["1D", "2D"]}, "cross: '1D' is not a list of rules"),
        ({"cross": [["1D", "H18"]]}, "cross: DAS H18: 'H18' is not a rule"),
        ({"cross": [["", "LS"]] * 14}, "16,384 jobs"),
        ({"decks": [1, 2]}, "To vary a rule, list its options"),
        ({"rounds": 10, "spots": 2}, "Drop it, or drop rounds, spots"),
        ({"strategies": "hi-lo"}, "hi-lo counts cards"),
        ({"cross": [["50%", "75%"]]}, "differ only in how the shoe is dealt"),
    ],
)
def test_a_grid_that_cant_be_done_is_refused_by_name(change, fault):
    with pytest.raises(CutcardError, match=fault):
        cutcard.batch(EXACT | change)


def test_a_selection_of_no_rows_has_no_factors(edges):
    with pytest.raises(ResultError, match="has none"):
        edges[edges["decks"] == 8].factors()


@pytest.mark.parametrize(("key", "value"), [("side_ramp", "0:2"), ("side_count", "zen")])
def test_going_without_a_side_bets_option_is_a_level_of_that_factor(key, value):
    keys = {"side_ramp": "0:0,2:1", key: ["none", value], "remove_luck": False, "workers": 1}
    frame = cutcard.batch(
        rules="2D", strategy="hi-lo", side_bet="21+3", rounds=3000, seed=1, **keys
    )
    assert list(frame.factors("ev").index) == [key]


def test_factors_that_only_some_jobs_have_leave_out_no_pair():
    keys = {"rules": "2D", "rounds": 3000, "seed": 1, "remove_luck": False, "workers": 1}
    keys |= {"strategies": ["basic", "hi-lo"], "ramps": ["0:1,2:4", "0:1,2:8"], "seat": 1}
    frame = cutcard.batch(other_players=[0, 2], other_strategy=["basic", "never-split"], **keys)
    worths = frame.factors("ev")["worth"]
    assert "other_players" in worths
    gaps = frame.loc[frame["strategy"] == "hi-lo", "difference"]
    assert worths["strategy"] == pytest.approx(abs(gaps.mean()))
