"""Side bets in runs, comparisons, ramps, batches and saved results."""

import json
import math
import zipfile
from collections import Counter
from pathlib import Path

import naive_dealer
import numpy as np
import pytest
from engine.test_agreement import game_of
from matplotlib.figure import Figure
from naive_players import HI_LO, ByChart
from naive_sides import BETS, SideTable

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError
from cutcard.exact.basic_strategy import basic_chart
from cutcard.spec.spec import read_spec

LADIES = {"side_bet": "lucky-ladies", "side_ramp": "0:0,7:0.5"}
MINE = "def pair(first, second):\n    return 11 if first.face == second.face else -1\n"


@pytest.fixture(scope="module")
def counted():
    options = {"ramp": "0:1,2:4", "remove_luck": True}
    return cutcard.simulate("2D H17 75%", "hi-lo-i18", "4M", 1, **options, **LADIES)


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("21+3", "infinite"),
        ("lucky-ladies", "8D CSM ENHC"),
        ("match-the-dealer", "6D CSM 48cards"),
        ("buster", "2D CSM H17 push22 OBO"),
    ],
)
def test_a_fresh_shoe_gives_the_exact_figures(name, rules):
    side = cutcard.simulate(
        rules, rounds="3M", seed=1, side_bet=name, spots=2, remove_luck=False
    ).side_bet
    assert side["average_bet"] == 2
    assert -side["ev"] / 2 == pytest.approx(
        cutcard.side_bet(name, rules).house_edge, abs=4 * side["ev_se"] / 2
    )


def test_the_figures_are_those_of_whole_rounds_and_sitting_out_places_nothing():
    rules, ramp, stakes = cutcard.Rules.parse("1D SP1 75%"), {-1: 0, 0: 1, 2: 5}, "0:0.2,1:2"
    side = {"side_bet": "over-13", "side_ramp": stakes}
    result = cutcard.simulate(
        rules, "hi-lo", 4000, 5, ramp=ramp, spots=2, **side, remove_luck=False
    )
    player, game, rounds = ByChart(basic_chart(rules).to_dict(), rules), game_of(rules), []
    player.tags, player.decks = HI_LO, 1
    for number in range(result.shoes):
        shoe = naive_dealer.Shoe(game, 5, number)
        while not naive_dealer.shoe_is_over(game, shoe):
            count = shoe.count_for(player)
            table = SideTable("over-13", game, shoe, [(player, True)] * 2)
            bet, stake = (0, 0) if count < 0 else (5 if count >= 2 else 1, 2 if count else 0.2)
            rounds.append((bet * sum(table.play()), stake * table.side_net(), bet, stake))
    main, won, bet, stake = np.array(rounds, float).T
    assert (result.ev, result.sd) == pytest.approx(((main + won).mean(), (main + won).std()))
    assert result.average_bet == pytest.approx(2 * (bet + stake).mean())
    own = [result.side_bet[key] for key in ("ev", "average_bet", "variance", "covariance")]
    together = np.cov(main, won, ddof=0)[0, 1]
    assert own == pytest.approx([won.mean(), 2 * stake.mean(), won.var(), together])
    assert result.history["ev"].iloc[-1] == pytest.approx(result.ev)


def test_a_bet_on_the_opening_cards_changes_no_main_round(counted):
    alone = cutcard.simulate("2D H17 75%", "hi-lo-i18", "4M", 1, ramp="0:1,2:4", remove_luck=True)
    assert counted.by_count[alone.by_count.columns].equals(alone.by_count)
    assert counted.ev == pytest.approx(alone.ev + counted.side_bet["ev"])
    assert counted.plain_ev == pytest.approx(alone.plain_ev + counted.side_bet["ev"])
    assert counted.history["ev"].iloc[-1] == pytest.approx(counted.ev)
    assert "stays in the side bet's" in " ".join(cutcard.describe(counted).split())
    told = counted.to_dict()["side_bet"]
    assert (told["luck_removed"], "by_count" in told["left_out_of"]) == (False, True)
    assert (alone.side_bet, "side_bet" in alone.to_dict()) == (None, False)
    assert counted.main_bet.distribution.equals(alone.distribution)
    assert counted.main_bet.summary.equals(alone.summary)


def test_no_table_passes_the_main_bet_off_as_the_whole_round(counted, in_tmp):
    table = counted.by_count
    assert table["frequency"] @ table["side_ev"] == pytest.approx(counted.side_ev)
    assert table["frequency"] @ table["side_stake"] == pytest.approx(counted.side_average_bet)
    result = cutcard.simulate(rounds="20k", seed=1, detail=True, side_bet="lucky-ladies")
    with pytest.raises(ResultError, match=r"main_bet\.by_hand"):
        _ = result.by_hand
    assert "by_hand" in result.to_dict()["main_bet"].keys() - result.to_dict().keys()
    assert result.to_dict()["distribution"] == result.distribution.to_dict("records")
    hands = result.main_bet.by_hand
    squares = hands["frequency"] * (hands["variance"] + hands["ev"] ** 2)
    assert squares.sum() - result.main_bet.plain_ev**2 == pytest.approx(result.main_bet.variance)
    result.main_bet.save("main.cutcard")
    assert cutcard.load("main.cutcard").events.equals(result.events)


def test_the_distribution_is_of_whole_rounds_as_the_log_has_them(in_tmp):
    game = {"strategy": "hi-lo", "ramp": "0:0,1:1,2:4", "unit": 1, "spots": 2, "side_bet": "21+3"}
    game |= {"side_pays": "100/40/30/10/5", "side_ramp": "0:0.5,3:2", "seed": 1}
    cutcard.simulate(**game, rounds="20k", remove_luck=False).save("run.cutcard")
    result = cutcard.load("run.cutcard")
    log = cutcard.log(**game, rounds=result.rounds)
    assert result.distribution.set_index("net")["rounds"].to_dict() == Counter(log["net"])
    outcomes, nets = result.outcomes.set_index("outcome")["rounds"], log["net"][log["bet"] > 0]
    assert outcomes.tolist()[:3] == [(nets > 0).sum(), (nets == 0).sum(), (nets < 0).sum()]
    other = cutcard.simulate(**game | {"seed": 2}, rounds="20k", remove_luck=False)
    table = (both := cutcard.merge(result, other)).distribution
    assert table["frequency"] @ table["net"] ** 2 == pytest.approx(both.variance + both.ev**2)


def test_an_old_run_has_only_the_main_bets_distribution():
    old = cutcard.load(Path(__file__).parents[1] / "data/format-2/side-bet.cutcard")
    for name in "distribution", "outcomes":
        with pytest.raises(ResultError, match=f"before cutcard 2.0.*main_bet.{name}"):
            getattr(old, name)
        assert getattr(old.main_bet, name)["rounds"].sum() == old.rounds


def test_the_table_by_count_says_where_to_bet(counted):
    table = counted.side_by_count.set_index("count")
    assert table["advantage"][0] < -0.25 < 0 < table["advantage"][14]
    won = (table["bet"] * table["frequency"] * table["advantage"]).sum()
    assert won == pytest.approx(counted.side_bet["ev"])


def test_a_published_count_for_buster():
    """Eliot Jacobson's, within 15%, as his rule for the cut card isn't stated."""
    side = cutcard.simulate(
        "6D H17 cut=260", rounds="40M", seed=1, side_bet="buster", side_pays=BETS["buster"][1],
        side_count="A=-2,2=-3,3=-2,7=1,8=1,9=1,T=1", side_ramp="0:0,4:1", remove_luck=False,
    ).side_bet  # fmt: skip
    assert side["average_bet"] == pytest.approx(0.133, rel=0.15)
    assert side["advantage"] == pytest.approx(0.053, abs=0.15 * 0.053 + 4 * side["advantage_se"])


def test_intervals_allow_for_a_jackpot_that_has_not_come():
    exact, seeds = -cutcard.side_bet("lucky-ladies", "8D", pays="10000/50/19/9/4").house_edge, 60
    options = {"side_bet": "lucky-ladies", "side_pays": "10000/50/19/9/4"}
    runs = (
        cutcard.simulate("8D CSM", "always-stand", 50_000, s, **options, remove_luck=False)
        for s in range(seeds)
    )
    covered = sum(low <= exact <= high for low, high in (run.interval("side_ev") for run in runs))
    assert covered / seeds > 0.95 - 3 * math.sqrt(0.95 * 0.05 / seeds)


def test_the_main_ramp_is_priced_afterwards_and_chosen_within_the_whole_risk(counted):
    options = {"ramp": "0:0,1:2,3:9", "remove_luck": True}
    played = cutcard.simulate("2D H17 75%", "hi-lo-i18", "4M", 1, **options, **LADIES)
    repriced = counted.with_ramp(options["ramp"])
    assert repriced.to_dict() | {"seconds": 0} == played.to_dict() | {"seconds": 0}
    best = cutcard.best_ramp(counted, "10-200", bankroll=10_000, risk=0.05)
    assert 0.045 < best.lifetime_ruin <= 0.05
    assert best.side_bet["average_bet"] == counted.side_bet["average_bet"]


def test_a_comparison_has_it_in_every_row(cli, cli_json):
    line = "compare", "basic", "never-split", "--rounds=100k", "--seed=1", "--side-bet=21+3"
    rows = cli_json(*line)
    assert [row["side_bet"]["average_bet"] for row in rows] == [1, 1]
    assert [row["average_bet"] for row in rows] == [2, 2]
    assert "21+3, paying 9/9/9/9/9" in cli(*line).stdout
    flat = cutcard.simulate(rounds=9999, side_bet="over-13", side_ramp="0:0.5", remove_luck=False)
    assert flat.interval("average_bet") == pytest.approx((1.5, 1.5), abs=1e-12)


def test_it_is_saved_and_merged_and_no_code_is_run_to_open_it(cli, cli_json):
    Path("mine.py").write_text(MINE)
    line = "run", "--rules=2D", "--side-bet=mine.py:pair", "--side-count=zen", "--side-ramp=0:1,2:2"
    first, second = (
        cli_json(*line, f"--rounds={rounds}", f"--seed={rounds}", f"--out={rounds}.cutcard")
        for rounds in (50_000, 100)
    )
    Path("mine.py").write_text(MINE.replace("first.face == second.face", "first == second"))
    cli(*line, "--rounds=100", "--seed=3", "--out=other.cutcard")
    Path("mine.py").write_text("raise SystemExit")
    assert cli_json("show", "50000.cutcard") == first
    merged = cli_json("merge", "50000.cutcard", "100.cutcard", "--out=both.cutcard")
    won = [run["side_bet"]["ev"] * run["rounds"] for run in (first, second, merged)]
    assert won[0] + won[1] == pytest.approx(won[2])
    assert cli_json("show", "both.cutcard") == merged
    assert "pay alike" in cli("merge", "100.cutcard", "other.cutcard", status=2).stderr


def test_a_saved_run_that_names_a_file_for_its_side_bet_is_damaged(counted, in_tmp):
    counted.save("good.cutcard")
    Path("mine.py").write_text(f"open('ran', 'w')\n{MINE}")
    with zipfile.ZipFile("good.cutcard") as good, zipfile.ZipFile("bad.cutcard", "w") as bad:
        manifest = json.loads(good.read("manifest.json"))
        manifest["runs"][0]["conditions"] |= {"side_bet": "mine.py:pair", "side_pays": None}
        for name in good.namelist():
            bad.writestr(name, json.dumps(manifest) if name == "manifest.json" else good.read(name))
    with pytest.raises(ResultError):
        cutcard.load("bad.cutcard")
    assert not Path("ran").exists()


def test_a_batch_takes_its_files_from_its_folder_and_resumes(in_tmp):
    (folder := Path("grids")).mkdir()
    (folder / "mine.py").write_text(MINE)
    keys = 'rules = ["2D 75%", "6D"]\nrounds = 50000\nseed = 1\nside_bet = "mine.py:pair"\n'
    keys += "remove_luck = false\n"
    (folder / "grid.toml").write_text(
        f'{keys}side_count = {{ 5 = 1, A = -1 }}\nside_ramp = "0:0,1:1"'
    )
    frame = cutcard.batch(folder / "grid.toml", "out", allow_code=True)
    options = {
        "side_bet": "grids/mine.py:pair",
        "side_ramp": "0:0,1:1",
        "side_count": {5: 1, "A": -1},
    }
    alone = cutcard.simulate("6D", rounds=50_000, seed=1, **options, remove_luck=False)
    assert tuple(frame.loc[1, ["side_bet", "side_ev", "ev"]]) == ("pair", alone.side_ev, alone.ev)
    assert cutcard.batch(folder / "grid.toml", "out", allow_code=True)["seconds"].equals(
        frame["seconds"]
    )
    (folder / "mine.py").write_text(MINE.replace("11", "12"))
    assert (
        cutcard.batch(folder / "grid.toml", "out", allow_code=True)["side_ev"] > frame["side_ev"]
    ).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"side_bet": None, "side_ramp": "0:1"}, "side_ramp belongs to a side bet"),
        ({"side_ramp": "0:0,7:1"}, "basic keeps none"),
        ({"side_ramp": "0:$5"}, "need a main bet in money"),
        ({"side_ramp": "0:0,5:0"}, "side_ramp: The ramp never bets"),
        ({"side_ramp": "0:0.123"}, "in hundredths of a unit"),
        ({"side_ramp": "0:1e6"}, "up to 1,000"),
        ({"side_ramp": "0:0,99:1", "side_count": "zen"}, "side_ramp: .* told apart only"),
        ({"side_ramp": "0:1000", "side_pays": 1e5}, "too large"),
        ({"side_count": "basic"}, "side_count: basic keeps no count"),
        ({"side_count": "A=1,A=2"}, "each once"),
        ({"side_count": "A=1,T"}, "not a list of tags"),
        ({"side_count": "zen", "rules": "infinite"}, "infinite decks have no count"),
        ({"exact": True}, "exact with side_bet"),
    ],
)
def test_what_cannot_be_played_is_refused_by_name(options, cause):
    with pytest.raises(CutcardError, match=cause):
        cutcard.simulate(**{"rounds": 100, "side_bet": "over-13"} | options, remove_luck=False)


def test_a_side_ramp_that_cannot_move_gets_a_note():
    with pytest.warns(CutcardWarning, match="its ramp never moves"):
        result = cutcard.simulate(
            "6D CSM", rounds=999, side_count="zen", **LADIES, remove_luck=False
        )
    assert "never placed" in repr(result)


def test_sessions_place_it_and_say_so(cli_json, in_tmp):
    flags = "--bankroll=1000", "--rounds=10", "--sessions=50", "--side-bet=21+3", "--side-ramp=2"
    played = cli_json("sessions", *flags, "--out=side.cutcard")
    assert (played["side_bet"], played["mean_staked"]) == ("21+3", 30)
    assert "21+3" in repr(cutcard.load("side.cutcard"))


def test_a_shallower_cut_is_as_if_it_had_been_played_there(in_tmp):
    game = {"strategy": "hi-lo", "ramp": "0:1,2:2x4", "side_bet": "21+3", "side_ramp": "0:0,1:1"}
    game |= {"seed": 1, "remove_luck": False}
    cutcard.simulate("6D 75%", **game, rounds="30k", every_cut=True).save("cuts.cutcard")
    half = cutcard.load("cuts.cutcard").at_penetration("50%")
    alone = cutcard.simulate("6D 50%", **game, rounds=half.rounds)
    for name in "ev", "sd", "side_ev", "side_average_bet":
        assert getattr(half, name) == pytest.approx(getattr(alone, name))
    assert half.distribution[["net", "rounds"]].equals(alone.distribution[["net", "rounds"]])
    assert half.side_by_count["rounds"].sum() == half.rounds


def test_a_plot_of_the_main_bet_says_so(counted):
    ax = cutcard.plots.by_count(counted, ax=Figure().subplots())
    assert "main bet alone" in " ".join(ax.texts[-1].get_text().split())


@pytest.mark.parametrize(
    ("main", "written", "in_units"),
    [
        ({"unit": 25}, "$5", "0:0.2"),
        ({"ramp": "0:$15,2:$60"}, "0:0,3:$5,5:1", "0:0,3:0.333333333333333,5:1"),
        ({"spread": "50-200"}, {0: 0, 4: "$25"}, "0:0,4:0.5"),
    ],
)
def test_a_side_ramp_in_money_is_read_at_the_unit_of_the_main_bet(main, written, in_units):
    options = {"side_bet": "over-13", "side_ramp": written, **main}
    assert read_spec("hi-lo", None, None, 1, options).table.side_ramp == in_units
