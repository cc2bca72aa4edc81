"""`indices`, `+indices` and the card, as they are used. The searches are short ones."""

import json
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning, Rules, plots
from cutcard.bankroll.result import played_of
from cutcard.index_search import indices, own_indices
from cutcard.index_search.frame import index_set_of
from cutcard.index_search.index_list import IndexLine, by_play
from cutcard.index_search.questions import questionnaire_for
from cutcard.layout import as_text
from cutcard.results.result import priced_of
from cutcard.runs import simulate
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.strategy.strategy import with_found

pytestmark = pytest.mark.usefixtures("short_searches")

RULES = "2D H17 DAS LS 75%"
RAMP = "0:1,2:4,4:8"


def played(strategy, rules=RULES, **options):
    result = cutcard.simulate(rules, strategy, 1000, **{"seed": 1} | options)
    return result.to_dict()["strategy"], result.ev, indices_in(result)


def indices_in(result):
    return priced_of(result).run.strategy["indices"]


def sentences(frame):
    return [play.text for play in frame.strategy.indices]


@pytest.fixture(scope="module")
def found(short_searches):
    return cutcard.indices("hi-lo", RULES, workers=1)


@pytest.mark.parametrize("rules", ["6D DAS ENHC", "6D DAS ES"])
def test_they_beat_the_illustrious_18_in_european_games(rules):
    table = cutcard.compare(
        ["hi-lo-i18", "hi-lo+indices"], rules, 2e6, 9, ramp=RAMP, remove_luck=True
    )
    assert table["difference"][1] > 4 * table["difference_se"][1]


def test_gains_at_more_spots_are_those_of_a_fresh_run(monkeypatch):
    monkeypatch.setattr(indices, "_SPOTS_ROUNDS", 1_000_000)
    told = {"rules": "1D H17 65%", "ramp": "0:1,2:2x4"}
    listed = cutcard.indices("hi-lo", **told)
    players = "hi-lo", listed.head(1).strategy, listed.strategy
    run = cutcard.compare(players, rounds="1M", seed=7, remove_luck=True, **told)
    _, first, total = 100 * run["difference"]
    _, first_se, total_se = 100 * run["difference_se"]
    assert listed["gain"][0] == pytest.approx(
        first, abs=4 * np.hypot(first_se, listed["gain_se"][0])
    )
    assert listed["gain"].sum() == pytest.approx(total, abs=4 * np.sqrt(2) * total_se)


def test_every_cut_plays_the_indices_of_that_cut(in_tmp, monkeypatch):
    monkeypatch.setattr(simulate, "main_cuts_within", lambda rules: (52,))  # each takes a search
    told = {"ramp": "0:1,2:4", "cover": "at-most-double"}
    names = ["ko+top20", "hi-lo-i18"]
    one, two = (
        cutcard.compare(names, "2D DAS 85%", 30_000, seed, every_cut=True, **told)
        for seed in (1, 2)
    )
    one.save("deep")
    for derived, name in zip(
        cutcard.load("deep").at_penetration("50%").results, names, strict=True
    ):
        alone = cutcard.simulate("2D DAS 50%", name, derived.rounds, 1, **told)
        assert (indices_in(derived), derived.ev) == (indices_in(alone), pytest.approx(alone.ev))
        assert len(derived.cover_costs) == 2
    ko = one.results[0]
    half = ko.at_penetration("50%")
    assert (half.shoes, list(ko.by_penetration["cut"])) == (ko.shoes, [52, 88])
    assert indices_in(half) != indices_in(ko)
    assert indices_in(cutcard.merge(ko, two.results[0]).at_penetration("50%")) == indices_in(half)
    with pytest.raises(CutcardError, match="shallowest that was played is 50%"):
        ko.at_penetration("30%")
    grid = {"rules": "2D DAS", "penetrations": ["50%", "85%"], "strategies": names[:1], "seed": 1}
    grid |= {"ramps": told["ramp"], "cover": told["cover"], "rounds": half.rounds}
    assert cutcard.batch(grid | {"every_cut": True})["ev"][0] == pytest.approx(half.ev)


def test_an_interrupt_among_the_cuts_keeps_the_deepest_alone(in_tmp, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(simulate.Driver, "play_shoes", interrupt)
    monkeypatch.setattr(simulate, "main_cuts_within", lambda rules: (52,))
    with pytest.warns(CutcardWarning) as notes:
        result = cutcard.simulate("2D DAS 85%", "ko+top20", 1000, 1, every_cut=True)
    assert "only the deepest" in str(notes[-1].message)
    result.save("deep")
    assert (cutcard.load("deep").ev, result.every_cut, result.interrupted) == (
        result.ev,
        None,
        True,
    )


def test_the_list_the_file_and_the_name_agree(found, cli_json):
    rows = cli_json("indices", "hi-lo", "--rules", RULES, "--top", 12, "--out", "top.toml")
    assert [row["index"] for row in rows] == list(found["index"][:12])
    assert [row["gain"] for row in rows] == list(found["gain"][:12])  # on one thread or several
    assert list(rows[0].values())[:4] == ["any", "A", "insure", None]
    assert played("top.toml")[1:] == played("hi-lo+top12")[1:] == played(found[:12].strategy)[1:]
    assert played("hi-lo+indices")[2] == sentences(found)


def test_a_total_is_not_said_to_be_split_where_its_pair_is():
    asked, count = questionnaire_for(cutcard.Rules.parse(RULES)), cutcard.Count({2: 1, 10: -1})
    (question,) = (
        each for each in asked.questions if each.subject == ("surrender", "hard 14", "9")
    )
    preferred = asked.preferences(count, ["split pair 7 v 9 at 0"], range(3))
    assert asked.otherwise(question, preferred[1]) == "hit"


def test_reversed_indices_and_cells_with_two(found):
    cells = found.groupby(["hand", "upcard"])[["at_or_above", "below"]]
    assert {*map(tuple, cells.get_group(("hard 15", "T")).to_numpy())} == {
        ("surrender", "hit"),
        ("stand", "hit"),
    }
    assert ("stand", "surrender") in map(tuple, cells.get_group(("hard 17", "A")).to_numpy())
    assert any(
        text.startswith("surrender hard 17 v A at -") and " to " in text
        for text in sentences(found)
    )


def test_the_ends_of_one_play_make_one_sentence():
    low = IndexLine("hard 17", "A", "surrender", "hit", -5, -5, 0.1, True, 0, 0)
    high = low._replace(at_or_above="stand", below="surrender", index=2)
    assert list(by_play([high, low])) == ["surrender hard 17 v A at -5 to 1"]
    assert list(by_play([high])) == ["surrender hard 17 v A except at 2 or more"]
    with pytest.raises(CutcardError, match="two indices for one change"):
        by_play([low, low])


def test_rows_may_be_chosen_and_rounded(found):
    mine = found[found["hand"] == "any"].assign(index=5.0)
    assert sentences(mine) == ["insure at 5"]
    with pytest.raises(CutcardError, match="lost the column"):
        found[["hand"]].save("mine.toml")


def test_the_others_are_the_rows_that_were_left_out(found):
    all_but_the_best = found[1:].assign(index=lambda rows: rows["index"] + 1)
    remark = f"The 1 others would gain {found['gain'][0]:.4f} more."
    assert remark in " ".join(as_text(index_set_of(all_but_the_best).describe()).split())


def test_they_depend_on_the_count_rules_and_conventions_alone(monkeypatch):
    usual = played("hi-lo+top20")[2]
    with monkeypatch.context() as patched:
        patched.setattr(own_indices, "search", None)  # so all of these come from the cache
        assert played("hi-lo+top20", seed=2, spots=2, other_players=1, ramp=RAMP)[2] == usual
        assert played("printed+hi-lo+top20")[2] == usual
        Path(own := own_indices.cache_folder(None) / "mine.toml").write_text(
            'count = "hi-lo"\nmodifiers = ["top20"]\n'
        )
        assert played(own)[2] == usual
    searched = []
    monkeypatch.setattr(own_indices, "search", lambda sampler: searched.append(sampler) or {})
    monkeypatch.setattr(own_indices, "priced", lambda *_: [])
    assert played("hi-lo+top20", true_count="truncate")[2] == []
    assert [sampler.counter.true_count for sampler in searched] == ["truncate"]


def test_the_cache_survives_damage_and_having_no_folder(tmp_path, monkeypatch):
    lines, searches = [IndexLine("any", "A", "insure", None, 3, 3.01, 0.02, True, 0.1, 0.01)], []

    def remembered(key="key"):
        monkeypatch.setattr(own_indices, "_in_memory", {})
        assert own_indices.remembered(key, lambda: searches.append(key) or lines) == lines
        return len(searches)

    monkeypatch.setattr(own_indices, "cache_folder", lambda _: tmp_path)
    (outdated := tmp_path / "0-0.indices").touch()
    assert (remembered(), remembered(), outdated.exists()) == (1, 1, False)
    (path,) = tmp_path.iterdir()
    for number, damaged in enumerate([path.read_bytes().replace(b" 3,", b" 4,"), b"", b"\xff"]):
        path.write_bytes(damaged)
        assert remembered() == remembered() == 2 + number
    assert remembered("other") == 5
    for folder in None, tmp_path / "gone":
        monkeypatch.setattr(own_indices, "cache_folder", lambda _, folder=folder: folder)
        assert remembered() < remembered()


def test_they_work_wherever_a_strategy_does(in_tmp):
    name = "hi-lo+top3"
    run = cutcard.simulate(RULES, name, 1000, seed=1)
    insured, plain = (
        cutcard.replay("5 6 6 5 4 4 5 5 A 5 T", RULES, each) for each in (name, "hi-lo")
    )
    assert insured.net == plain.net + 1
    sessions = cutcard.sessions(RULES, name, bankroll=100, rounds=5, sessions=5, seed=1)
    assert played_of(sessions).strategy["indices"] == indices_in(run)
    logged = cutcard.log(RULES, name, 1000, seed=1)
    assert logged["net"].mean() == pytest.approx(run.plain_ev)
    grid = {"rules": [RULES], "strategies": [name], "rounds": 1000, "seed": 1}
    assert cutcard.batch(grid, "folder")["ev"][0] == run.ev
    assert len(cutcard.batch(grid, dry_run=True)) == 1


def test_later_parts_win_and_a_machine_leaves_nothing_to_count():
    assert played("hi-lo+top3+always-insure")[2] == played("hi-lo+top3")[2][1:]
    with pytest.warns(CutcardWarning, match="plays without them"):
        assert played("hi-lo+indices", "6D CSM")[2] == []


def test_a_comparison_says_when_it_is_unfair():
    with pytest.warns(CutcardWarning, match=r"top3 has index plays and zen has none.*zen\+indices"):
        cutcard.compare(["hi-lo+top3", "zen", "basic"], RULES, 100, 1)
    cutcard.compare(["hi-lo+top3", "hi-lo"], RULES, 100, 1)


def test_a_count_by_colour_reads_back_with_its_start_and_aces(in_tmp):
    tags = cutcard.load_strategy("red-7").count.keywords() | {"ace_side_count": 0.5}
    found = cutcard.indices(cutcard.Count(**tags), "2D DAS 75%", top=3)
    found.save("red.toml")
    loaded = cutcard.load_strategy("red.toml")
    assert (loaded.count, loaded.indices) == (cutcard.Count(**tags), found.strategy.indices)
    assert found.set_index("hand")["index"]["any"] in (0, 1)  # about the pivot, which is a true 2


def test_aversion_to_risk_delays_a_double_and_hastens_a_surrender(found):
    averse = cutcard.indices("hi-lo", RULES, risk_averse=True, ramp=RAMP, bankroll=80)
    both = found.merge(averse, on=["hand", "upcard", "at_or_above"]).set_index(["hand", "upcard"])
    errors = (both["crossing_se_x"] ** 2 + both["crossing_se_y"] ** 2) ** 0.5
    shifts = dict(((both["crossing_y"] - both["crossing_x"]) / errors).items())
    assert shifts["pair T", "5"] > 4
    assert shifts["hard 13", "T"] < -4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("indices basic", "keeps no count"),
        ("indices hi-lo --rules CSM", "no indices"),
        ("indices hi-lo --rules infinite", "no count"),
        *((f"indices hi-lo --top={top}", "top must be") for top in ("", 0, -1, 1.5, "nan", 1e9)),
        ("indices hi-lo --seed -1", "seed must be"),
        ("indices hi-lo --true-count flor", "--true-count must be"),
        ("indices hi-lo --spread 8 --ramp 0:1", "spread or a ramp"),
        ("indices hi-lo --ramp 0:1,500:9", "told apart only"),
        ("chart hi-lo --ramp 0:1,500:9", "told apart only"),
        ("indices hi-lo --rules nm --ramp 0:0,2:4", "marked nm with a ramp that sits out"),
        ("indices hi-lo --rules nm --spread 8 --sit-out", "marked nm with --sit-out"),
        ("chart hi-lo --rules nm --ramp 0:0,2:4", "marked nm with a ramp that sits out"),
        ("indices hi-lo --out list.csv", "must end in .toml"),
        ("indices hi-lo --play 16vT", "named like"),
        ("indices hi-lo --play insurance", "Give --plot"),
        *((f"run --strategy hi-lo+top{top}", "topN must be") for top in ("", 1.5, -3, 10**9)),
        ("run --strategy hi-lo+indice", "Did you mean indices"),
        ("run --strategy basic+indices", "keeps no count"),
        ("run --other-players 1 --other-strategy hi-lo+top3", "our own play"),
        ("chart --ramp 0:1,2:4", "keeps no count"),
    ],
)
def test_bad_input(cli, line, message):
    assert message in cli(*line.split(), status=2).output


def test_a_chart_shows_its_indices(cli, cli_json):
    lines = cli("chart", "hi-lo-i18").stdout.splitlines()
    place = next(place for place, line in enumerate(lines) if line.startswith("hard 12"))
    assert lines[place + 1].split() == ["S≥3", "S≥2", "H<0", "H<-2", "H<-1"]
    assert "Insurance: take at +3 or more." in lines
    listed = cli_json("chart", "hi-lo-i18")["indices"]
    assert {"hand": "hard 15", "upcard": "T", "code": "Rs", "at_least": 4} in listed
    assert {"hand": "any", "upcard": "A", "code": "insure", "at_least": 3} in listed
    with warnings.catch_warnings(action="ignore"):
        frame = cutcard.chart("hi-lo-i18")
    assert frame.loc["hard 12", "2"] == "H"
    assert ">S≥3</div>" in frame._repr_html_()
    assert ">H&lt;-1</div>" in frame._repr_html_()
    assert "≥" not in frame.replace("H", "S")._repr_html_()
    for source in frame, "hi-lo-i18":
        assert "P≥5" in [text.get_text() for text in plots.chart(source).texts]
    plt.close("all")


def test_special_hands_with_indices_of_their_own_get_a_row(cli, in_tmp):
    Path("long.toml").write_text('count = "hi-lo"\nindices = ["rescue 17 v T at 4"]\n')
    listed = json.loads(cli("chart", "long.toml", "--rules", "rescue", "--json").stdout)["indices"]
    assert listed == [{"hand": "hard 17 doubled", "upcard": "T", "code": "Rs", "at_least": 4}]


def test_the_card_is_one_page_with_all_that_is_needed(cli):
    strategy = cutcard.load_strategy("ko").replace(indices=["stand 16 v T at -7", "insure at 3"])
    figure = plots.card(strategy, "6D", ramp="-5:1,-4:2,2:8", unit=25)
    texts = [text.get_text().replace("\N{MINUS SIGN}", "-") for text in figure.axes[0].texts]
    assert {"-5 or less", "-4 to +1", "25", "50", "200", "+1", "S≥-7"} <= set(texts)
    assert "take at +3 or more" in texts
    assert "running count to -20" in " ".join(" ".join(texts).split())
    page = figure.bbox.padded(-0.3 * figure.dpi)
    assert all(
        page.fully_containsx(at)
        for t in figure.axes[0].texts
        for at in t.get_window_extent().intervalx
    )
    plt.close(figure)
    cli("chart", "hi-lo-i18", "--ramp", "0:$10,2:$50", "--plot", "card.pdf")
    assert b"/Count 1 " in Path("card.pdf").read_bytes()


def test_a_chart_has_the_indices_that_its_spread_was_found_with(cli, cli_json, monkeypatch):
    monkeypatch.setattr(indices, "_RAMP_ROUNDS", 100_000)
    flags = "--rules", RULES, "--spread", 8
    assert cli_json("chart", "hi-lo", *flags) == cli_json("chart", "hi-lo+top20", *flags)
    assert "hi-lo+top20" in cli("chart", "hi-lo", *flags).stdout


def test_found_indices_never_get_the_table_of_a_fixed_list_that_reads_the_same():
    sentence, table = "stand 16 v T at 0", Conditions.checked("6D charlie5")
    found = with_found(cutcard.load_strategy("hi-lo+top1"), lambda _: [sentence])
    fixed = cutcard.Strategy(count="hi-lo", indices=sentence)  # which gives way on four cards
    first, second = plan_for(table, [found, fixed], seed=1).programs
    assert first.fingerprint != second.fingerprint


def test_a_plays_gain_by_count_crosses_at_its_index(found):
    row = next(
        found[(found["hand"] == "hard 15") & (found["at_or_above"] == "stand")].itertuples(False)
    )
    table = found.by_count(f"stand 15 v {row.upcard}")
    assert table["advantage"][row.index - 1] < 0 < table["advantage"][row.index]
    ax = plots.crossing(found, f"stand 15 v {row.upcard}")
    assert ax.get_title() == f"Hard 15 v {row.upcard}: stand at {row.index:+} or more"
    assert [row.crossing] * 2 in [list(line.get_xdata()) for line in ax.lines]
    plt.close("all")
    with pytest.raises(CutcardError, match="no index for"):
        found.by_count("20 v 6")
    with pytest.raises(CutcardError, match="indices returns"):
        plots.crossing([1])


@pytest.mark.parametrize(
    ("name", "published"),
    # Blackjack Apprenticeship's table of systems, to two figures. Definitions differ a little.
    {
        "hi-lo": 0.51,
        "ko": 0.55,
        "hi-opt-1": 0.61,
        "hi-opt-2": 0.67,
        "zen": 0.63,
        "red-7": 0.54,
    }.items(),
)
def test_playing_efficiency(name, published):
    betting, insurance = found = cutcard.correlations(name, Rules.parse("6D"))
    assert (betting, insurance) == (found.betting, found.insurance)
    assert found.playing_efficiency == pytest.approx(published, abs=0.02)
