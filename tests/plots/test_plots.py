"""What the plots draw, and that it stays legible."""

import io
import itertools
import math
from functools import partial
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_hex, to_rgb
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure

import cutcard
from cutcard import CutcardError, plots
from cutcard.cli import main
from cutcard.plots.canvas import GAIN, LOSS, NEUTRAL
from cutcard.plots.saving import side_by_side, telling_plots

ODD_NAMES = ["$5 to $10 \\frac", "_hidden", "<b>bold</b>", "my uncle's long system " * 6, "x" * 150]
MINUS = "\N{MINUS SIGN}"


@pytest.fixture(scope="module")
def flat():
    return cutcard.simulate(rounds="300k", seed=1, detail=True, remove_luck=False)


@pytest.fixture(scope="module")
def counter():
    return cutcard.simulate("2D H17", "hi-lo", "300k", 1, ramp="-1:0,0:1,2:8", spots=2)


@pytest.fixture(scope="module")
def habits():
    return cutcard.compare(["never-split", "basic", "always-stand"], rounds="100k", seed=1)


@pytest.fixture(scope="module")
def twelve():
    names = [*ODD_NAMES, *"abcdefg"]
    return cutcard.compare([cutcard.Strategy(name=name) for name in names], rounds="20k", seed=1)


@pytest.fixture(scope="module")
def depths():
    grid = {"rules": ["1D H17", "6D H17"], "penetrations": ["70%", "50%", "CSM"], "seed": 1}
    return cutcard.batch(grid | {"strategies": "hi-lo", "ramps": "0:1,2:8", "rounds": "100k"})


@pytest.fixture(scope="module")
def crossed():
    grid = {"cross": [["1D", "6D"], ["S17", "H17"], ["3:2", "6:5"]], "rounds": "300k", "seed": 1}
    return cutcard.batch(grid | {"strategies": ["basic", "always-insure"], "remove_luck": False})


@pytest.fixture(scope="module")
def evenings():
    return cutcard.sessions(bankroll=200, unit=10, rounds=200, sessions=2000, seed=1)


def drawn(plot, *arguments, **keywords):
    ax = Figure(figsize=(9, 6)).add_subplot()
    assert plot(*arguments, ax=ax, **keywords) is ax
    return ax


def words(text):
    return " ".join(text.get_text().split())


def notes(ax):
    return words(ax.texts[-1])


def bars(ax):
    return next(found for found in ax.containers if isinstance(found, BarContainer))


def whiskers(ax):
    (found,) = (found for found in ax.containers if isinstance(found, ErrorbarContainer))
    return np.array(found.lines[2][0].get_segments())


def names(ax):
    return [words(label) for label in ax.get_yticklabels()]


def cells(ax):
    hands, upcards = names(ax), [label.get_text() for label in ax.get_xticklabels()]
    places = {text.get_position(): text.get_text() for text in ax.texts[len(upcards) : -1]}
    return {(hands[int(row)], upcards[column]): text for (column, row), text in places.items()}


def test_ranking_puts_the_best_first_with_its_interval(habits):
    ax = drawn(plots.ranking, habits)
    ordered = [habits.results[place] for place in (1, 0, 2)]
    assert names(ax) == ["basic", "never-split", "always-stand"]
    assert ax.yaxis_inverted()
    assert bars(ax).datavalues == pytest.approx([100 * result.ev for result in ordered])
    intervals = np.array([result.interval() for result in ordered])
    assert whiskers(ax)[:, :, 0] == pytest.approx(100 * intervals)
    assert "units" in ax.get_xlabel()
    assert habits.rules[0] in notes(ax)


def test_a_house_edge_ranks_lowest_first_and_is_coloured_as_a_loss(habits):
    ax = drawn(plots.ranking, habits[habits.strategy != "basic"], "house_edge")
    assert names(ax) == ["never-split", "always-stand"]
    assert bars(ax).datavalues == pytest.approx(100 * habits.house_edge[[0, 2]].to_numpy())
    assert {to_hex(bar.get_facecolor()).upper() for bar in bars(ax)} == {LOSS}


def test_differences_are_paired_and_from_the_first_however_the_frame_is_sorted(habits):
    ax = drawn(plots.differences, habits.sort_values("strategy"))
    assert ax.get_title().endswith("than never-split")
    assert names(ax) == ["basic", "always-stand"]
    assert bars(ax).datavalues == pytest.approx(100 * habits.difference[1:].to_numpy())
    widths = np.ptp(whiskers(ax)[:, :, 0], axis=1)
    assert widths == pytest.approx(392 * habits.difference_se[1:].to_numpy(), rel=0.01)
    assert [to_hex(bar.get_facecolor()).upper() for bar in bars(ax)] == [GAIN, LOSS]


def test_differences_keep_their_baselines_when_rows_are_dropped_or_joined(habits):
    assert drawn(plots.differences, habits[1:]).get_title().endswith("than never-split")
    other = cutcard.compare(["basic", "always-stand"], rounds="100k", seed=1)
    ax = drawn(plots.differences, pd.concat([other, habits[::-1]]))
    shown = dict(zip(names(ax), bars(ax).datavalues / 100, strict=True))
    assert shown == pytest.approx(
        {
            "basic, against never-split": habits.difference[1],
            "always-stand, against never-split": habits.difference[2],
            "always-stand, against basic": other.difference[1],
        }
    )


def test_a_difference_within_its_error_is_grey(habits):
    ax = drawn(plots.differences, habits.assign(difference_se=[0, 0.1, 0.001]))
    assert to_hex(bars(ax)[0].get_facecolor()).upper() == NEUTRAL
    assert "Grey can't be told from never-split" in notes(ax)


def test_counts_with_their_own_ramps_are_ranked_by_score():
    counts = cutcard.compare(["hi-lo+top0", "zen+top0"], "1D S17 75%", "200k", 1, spread=8)
    ax = drawn(plots.ranking, counts)
    assert bars(ax).datavalues == pytest.approx(sorted(counts.score, reverse=True))
    ax = drawn(plots.differences, counts)
    assert bars(ax).datavalues == pytest.approx([counts.score_difference[1]])


def test_a_counters_advantage_is_never_called_a_house_edge(depths):
    for plot in telling_plots(depths):  # those of one run are read in a counter's report
        ax = drawn(plot)
        assert "house edge" not in f"{ax.get_title()}{ax.get_xlabel()}{ax.get_ylabel()}".lower()
    with pytest.raises(CutcardError, match="not a house edge"):
        drawn(plots.sweep, depths, measure="house_edge")


def test_sweep_draws_a_line_for_each_game_and_leaves_csm_off_it(depths):
    ax = drawn(plots.sweep, depths, measure="advantage")
    assert [words(label) for label in ax.get_xticklabels()] == ["CSM", "50%", "70%"]
    assert [words(text) for text in ax.get_legend().get_texts()] == ["1D", "6D"]
    joined = [line.get_ydata() for line in ax.lines if line.get_linewidth() == 1.6]
    assert np.array(joined) == pytest.approx(100 * depths.advantage.to_numpy()[[[1, 0], [4, 3]]])


def test_a_penetration_is_one_line_across_shoes_that_round_it_differently(depths):
    ax = drawn(plots.sweep, depths, "decks")
    labels = [words(text) for text in ax.get_legend().get_texts()]
    assert labels == ["CSM", "50% dealt", "70% dealt"]


def test_a_large_batch_shows_its_best(depths):
    many = pd.concat(depths.assign(strategy=f"s{n}", score=depths.score + n) for n in range(84))
    ax = drawn(plots.ranking, many)
    assert ax.get_title() == "The best 20 of 504, by SCORE"
    assert bars(ax).datavalues == pytest.approx(many.score.nlargest(20).to_numpy())
    ax = drawn(plots.sweep, many)
    assert ax.figure.axes[1].get_title() == "s83"
    assert "best 24 of 84 panels" in notes(ax)


def test_a_sweep_of_many_lines_names_each_in_panels_on_one_scale(crossed):
    ax = drawn(plots.sweep, crossed.sample(frac=1, random_state=1), "decks")
    key = ax.get_legend()
    colours = dict(zip(map(words, key.get_texts()), key.get_lines(), strict=True))
    _, *panels = ax.figure.axes
    assert [panel.get_title() for panel in panels] == ["S17 3:2", "S17 6:5", "H17 3:2", "H17 6:5"]
    assert len({panel.get_ylim() for panel in panels}) == 1
    joined = {line.get_color(): line for line in panels[2].lines if line.get_linewidth() == 1.6}
    assert not {GAIN, LOSS, NEUTRAL} & set(joined)
    for name, rows in crossed.query("hit_soft_17 and blackjack_pays == 1.5").groupby("strategy"):
        edges = joined[colours[name].get_color()].get_ydata()
        assert edges == pytest.approx(100 * rows.house_edge.to_numpy())


def test_a_heat_map_has_each_job_in_its_cell_in_blocks_of_the_largest_factor(crossed):
    ax = drawn(plots.heat_map, crossed[1:])
    rows, heads = names(ax), [words(label) for label in ax.get_xticklabels()]
    assert [row[-3:] for row in rows] == ["3:2"] * 4 + ["6:5"] * 4
    shown = {(rows[y], heads[x]): words(t) for t in ax.texts[:-1] for x, y in [t.get_position()]}
    assert len(shown) == len(crossed) - 1
    assert shown["6D H17 6:5", "always-insure"] == f"{crossed.house_edge.iloc[-1]:.1%}"
    assert "A blank was not played" in notes(ax)
    ax = drawn(plots.heat_map, crossed.query("strategy == 'basic'"), columns="decks")
    assert [words(label) for label in ax.get_xticklabels()] == ["1D", "6D"]


def test_factors_are_drawn_largest_first(crossed):
    ax = drawn(plots.factors, crossed)
    assert names(ax)[0] == "Blackjack payout: 6:5, against 3:2"
    means = crossed.groupby("blackjack_pays").ev.mean()
    assert bars(ax).datavalues[0] == pytest.approx(100 * (means[1.2] - means[1.5]))
    assert list(bars(ax).datavalues) == sorted(bars(ax).datavalues)
    circles = np.transpose([line.get_xdata() for line in ax.lines if line.get_marker() == "o"])
    assert circles == pytest.approx(-100 * crossed.factors()[["least", "most"]].to_numpy())


def test_a_dark_style_has_no_dark_lines_or_text(crossed, counter, evenings):
    for plot in *telling_plots(crossed)[:2], telling_plots(counter)[0], telling_plots(evenings)[0]:
        with mpl.style.context("dark_background"):
            ax = drawn(plot)
        for artist in *ax.lines, *ax.texts, ax.title:
            assert max(to_rgb(artist.get_color())) > 0.55, artist


def test_a_batch_that_varies_nothing_is_ranked_but_not_swept(depths):
    (plot, *_) = telling_plots(depths[:1])
    assert bars(drawn(plot)).datavalues == pytest.approx([depths.score[0]])
    with pytest.raises(CutcardError, match="these jobs are alike"):
        drawn(plots.sweep, depths[:1])


def test_convergence_follows_the_history(flat):
    history = flat.history.query("rounds >= 5000")
    for source in flat, flat.history:
        ax = drawn(plots.convergence, source, start="5k")
        assert ax.lines[0].get_xydata() == pytest.approx(
            history[["rounds", "ev"]].values * [1, 100]
        )
        band = ax.collections[0].get_paths()[0].vertices[:, 1]
        assert band.min() == pytest.approx(100 * history.ev_low.min())
        assert band.max() == pytest.approx(100 * history.ev_high.max())


def test_distribution_labels_each_net_result(flat, counter):
    ax = drawn(plots.distribution, flat)
    shown = dict(zip(map(words, ax.get_xticklabels()), bars(ax).datavalues, strict=True))
    frequency = 100 * flat.distribution.set_index("net").frequency
    assert (shown[f"{MINUS}1"], shown["+1.5"]) == pytest.approx((frequency[-1], frequency[1.5]))
    ax = drawn(plots.distribution, counter)
    assert "log scale" in ax.get_ylabel()
    assert "sat out count as 0" in notes(ax)


def test_by_hand_puts_each_value_in_its_cell(flat):
    shown = cells(drawn(plots.by_hand, flat))
    assert shown["natural", "6"] == "+150"
    for row in flat.by_hand.itertuples():
        text = shown[row.hand, row.upcard]
        assert int(text.strip("()").replace(MINUS, "-")) == round(100 * row.ev)
        assert text.startswith("(") == (abs(row.ev) <= 1.959964 * row.ev_se)


def test_by_count_shows_the_advantage_per_spot_with_frequency_and_ramp(counter):
    top, often, bets = drawn(plots.by_count, counter).figure.axes
    table = counter.by_count.query("frequency >= 0.002")
    assert [bar.get_center()[0] for bar in bars(top)] == pytest.approx(table["count"].tolist())
    assert bars(top).datavalues == pytest.approx(100 * table.ev.to_numpy() / 2)
    assert bars(often).datavalues == pytest.approx(100 * table.frequency.to_numpy())
    assert bars(bets).datavalues == pytest.approx(table.bet.to_numpy())
    assert [words(text) for text in bets.texts] == ["sit out", "1", "8"]
    assert [text.xy[0] for text in bets.texts[1:]] == [0, 2]  # where each bet starts
    assert bets.get_xlabel().startswith("True count")


def test_an_unbalanced_count_is_a_running_count_on_axes_placed_by_hand():
    ax = Figure().add_axes((0.2, 0.3, 0.6, 0.5))
    plots.by_count(cutcard.simulate(strategy="ko", rounds="100k", seed=1), ax=ax)
    bets = ax.figure.axes[-1]
    assert bets.get_xlabel().startswith("Running count")
    assert (bets.get_position().y0, ax.get_position().y1) == pytest.approx((0.3, 0.8))


def test_chart_boxes_just_the_plays_that_differ_from_basic():
    mine = cutcard.Strategy(overrides=["always stand on 16 v 7"])
    wrong = set(cutcard.audit(mine).set_index(["hand", "upcard"]).index)
    for source in mine, cutcard.chart(mine):
        ax = drawn(plots.chart, source)
        marked = {spot: text for spot, text in cells(ax).items() if "(" in text}
        assert marked["hard 16", "7"] == "S (H)"
        assert set(marked) == wrong
        assert len(ax.patches) == len(marked)
    assert cells(ax)["hard 17-21", "A"] == "S"


def test_a_charts_frame_brings_its_rules():
    ax = drawn(plots.chart, cutcard.chart(rules="1D H17"))
    assert notes(ax).startswith("1D H17")
    assert not ax.patches


def test_chart_adds_the_charlie_rows_that_a_printed_chart_lacks():
    shown = cells(drawn(plots.chart, "printed-s17", "6D S17 DAS LS charlie5"))
    long_hands = [text for (hand, up), text in shown.items() if "4 cards" in hand and up == "6"]
    assert "S (H)" in long_hands


def test_exact_effects_are_sorted_and_spelled_out():
    effects = cutcard.rule_effects(changes=["6:5", "RSA"])
    ax = drawn(plots.rule_effects, effects)
    assert names(ax) == ["resplit aces (RSA)", "blackjack payout (6:5)"]
    assert bars(ax).datavalues == pytest.approx(100 * effects.effect.to_numpy()[::-1])
    assert f"house edge of {cutcard.edge():.3%}" in notes(ax)
    mistakes = cutcard.audit("printed-h17")
    ax = drawn(plots.audit, mistakes, top=3)
    assert bars(ax).datavalues == pytest.approx(100 * mistakes.cost.to_numpy()[:3])
    assert "Nothing" in notes(drawn(plots.audit, cutcard.audit("basic")))


def test_the_fan_is_of_the_quantiles(evenings):
    ax, paths = drawn(plots.bankroll_fan, evenings), evenings.paths
    assert ax.lines[0].get_xydata() == pytest.approx(paths[["round", "q50"]].to_numpy())
    tops = [band.get_paths()[0].vertices[:, 1].max() for band in ax.collections]
    assert tops == paths[["q99", "q95", "q75"]].max().tolist()
    assert "at 10 a unit" in ax.get_ylabel()


def test_final_bankrolls_add_up_to_the_shares_behind_and_ruined(evenings):
    everyone, ruined = drawn(plots.final_bankroll, evenings).containers
    behind = [bar for bar in everyone if to_hex(bar.get_facecolor()).upper() == LOSS]
    assert sum(bar.get_height() for bar in behind) == pytest.approx(100 * evenings.behind)
    assert sum(ruined.datavalues) == pytest.approx(100 * evenings.ruin)
    assert everyone[0].get_x() >= 0
    everyone, _ = drawn(plots.final_bankroll, evenings.by_session).containers
    assert sum(everyone.datavalues) == pytest.approx(100, abs=0.2)


def test_ruin_is_the_results_own_in_money(counter):
    priced = counter.with_ramp(counter.ramp, unit=25)
    ax = drawn(plots.ruin, priced, 2000)
    assert [words(text) for text in ax.get_legend().get_texts()] == ["within 2,000 rounds", "ever"]
    for line, rounds in zip(ax.lines, (None, 2000), strict=True):
        bankroll, percent = line.get_xydata()[20]
        assert percent == pytest.approx(100 * priced.risk_of_ruin(bankroll, rounds))


def test_ruin_has_a_band_where_the_doubt_about_the_ev_can_be_seen(flat):
    (band,) = drawn(plots.ruin, flat, 1000).collections
    across, percents = band.get_paths()[0].vertices.T
    edges = percents[across == np.unique(across)[40]]
    assert edges.min() + 1 < 100 * flat.risk_of_ruin(np.unique(across)[40], 1000) < edges.max() - 1


def test_ruin_promises_no_lifetime_to_a_losing_game(habits):
    ax = drawn(plots.ruin, habits.results[0])
    assert "ever" not in map(words, ax.get_legend().get_texts())
    assert "ruin is certain" in notes(ax)


def test_ruin_draws_no_normal_curves_from_a_summary(counter):
    with pytest.raises(cutcard.ResultError, match="no summary has"):
        drawn(plots.ruin, counter.summary)


def test_ruin_of_sessions_counts_their_deepest_falls(evenings):
    depth, percent = drawn(plots.ruin, evenings).lines[0].get_xydata()[100]
    assert percent == pytest.approx(
        100 * (evenings.by_session.lowest_bankroll <= 200 - depth).mean()
    )


def test_a_run_too_short_for_error_bars_says_so():
    short = cutcard.compare(["hi-lo", "always-stand"], rounds=1, seed=1)
    assert math.isnan(short.ev_se[0])
    run = short.results[0]
    for plot in *telling_plots(short), *telling_plots(run)[:3]:
        ax = drawn(plot)
        ax.figure.draw_without_rendering()
        assert "Too few rounds" in notes(ax)


def test_names_are_drawn_as_typed(twelve, depths):
    renamed = pd.concat(depths[:2].assign(strategy=name) for name in ODD_NAMES[:3])
    for ax in drawn(plots.ranking, twelve), drawn(plots.sweep, renamed, "penetration"):
        drawing = io.StringIO()
        with mpl.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(drawing, format="svg")
        for name in "$5 to $10 \\frac", "_hidden", "&lt;b&gt;bold&lt;/b&gt;":
            assert f">{name}</text>" in drawing.getvalue()


@pytest.mark.parametrize("width", [4, 7])
def test_no_label_is_clipped_or_overlaps_another(width, twelve, depths, counter, evenings, crossed):
    named = twelve.results[3]
    chosen = [*telling_plots(twelve), telling_plots(depths)[0], telling_plots(counter)[0]]
    chosen += telling_plots(crossed)[:3]
    for plot in [*chosen, telling_plots(evenings)[0], partial(plots.ruin, named)]:
        sheet = side_by_side([plot], width)
        sheet.draw_without_rendering()
        ax, *panels = sheet.axes
        labels = [ax.title, *ax.texts, ax.xaxis.label, ax.yaxis.label, ax.get_legend()]
        labels += [panel.title for panel in panels]
        labels += ax.get_yticklabels() if ax.yaxis_inverted() else []
        boxes = [label.get_window_extent() for label in labels if label]
        boxes = [box for box in boxes if box.width > 1]
        assert all(sheet.bbox.contains(*corner) for box in boxes for corner in box.corners())
        assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_a_new_title_takes_the_place_of_the_old(flat):
    ax = drawn(plots.convergence, flat)
    ax.set_title("Mine")
    ax.figure.draw_without_rendering()
    title, below = ax.title.get_window_extent(), ax.texts[-1].get_window_extent()
    assert title.x0 == pytest.approx(below.x0, abs=2)
    assert title.y0 > below.y1


@pytest.mark.parametrize(
    "name",
    sorted({*plots.__all__} - {"save_plot", "chart", "card", "crossing", "cover_costs"}),
)
def test_the_wrong_input_is_named(name):
    with pytest.raises(CutcardError, match=f"^{name} takes .* not a list"):
        drawn(getattr(plots, name), [1])
    takes_no_frame = name in ("ruin", "trip_games", "trip_results")
    lack = "not a DataFrame" if takes_no_frame else "no column"
    with pytest.raises(CutcardError, match=f"^{name} takes .* {lack}"):
        drawn(getattr(plots, name), pd.DataFrame({"a": [1]}))


def test_other_refusals_say_what_to_change(flat, counter, habits, depths, evenings):
    for plot, arguments, message in [
        (plots.by_count, [flat], "keeps no count"),
        (plots.by_hand, [counter], "detail=True"),
        (plots.ranking, [habits, "scor"], "Did you mean score"),
        (plots.ranking, [habits, "score"], "strategies that count"),
        (plots.ranking, [habits[:0]], "no rows"),
        (plots.differences, [habits[:1]], "two strategies"),
        (plots.sweep, [depths, "surrender"], "varies decks, penetration, but not"),
        (plots.ruin, [evenings, 100], "Drop rounds"),
    ]:
        with pytest.raises(CutcardError, match=message):
            drawn(plot, *arguments)
    with pytest.raises(CutcardError, match="one matplotlib Axes"):
        plots.convergence(flat, ax=Figure().subplots(2))


def test_a_new_figure_fits_its_plot_and_leaves_the_style_alone(habits, twelve):
    plt.switch_backend("agg")
    before = dict(mpl.rcParams)
    few, many = (plots.ranking(frame).figure for frame in (habits, twelve))
    assert plt.gcf() is many
    assert many.get_figheight() > 2 * few.get_figheight()
    assert dict(mpl.rcParams) == before
    plt.close("all")


@pytest.mark.parametrize(
    ("command", "titles"),
    [
        ("run --rounds 100k", ["how the estimate settles", "what one round wins or loses"]),
        ("compare basic never-split --rounds 100k", ["Ranked by EV", "than basic"]),
        ("sessions --bankroll 9 --rounds 9 --sessions 9", ["bankroll goes", "how sessions end"]),
        ("chart", ["basic: strategy chart"]),
        ("audit printed-h17 --json", ["printed-h17: strategy chart", "departure from basic costs"]),
        ("rule-effects H17", ["dealer hits soft 17 (H17)"]),
    ],
)
def test_commands_write_their_plots(command, titles, tmp_path):
    path = tmp_path / "plot.svg"
    with mpl.rc_context({"svg.fonttype": "none"}):
        ended = CliRunner().invoke(main, [*command.split(), "--plot", str(path)])
    assert ended.exit_code == 0, ended.output
    assert all(title in path.read_text(encoding="utf-8") for title in titles)


@pytest.mark.parametrize("command", ["run --rounds 1e13", "chart", "audit basic", "rule-effects"])
def test_a_bad_plot_path_is_refused_before_the_work(command, tmp_path):
    for name, message in ("plot.jpg", "must end in .png"), ("no/plot.png", "doesn't exist"):
        ended = CliRunner().invoke(main, [*command.split(), "--plot", str(tmp_path / name)])
        assert (ended.exit_code, ended.stdout) == (2, "")
        assert message in ended.stderr


def test_a_plot_of_every_cut_names_a_ramp_only_if_it_holds_at_all_of_them():
    played = {"rules": "2D H17", "rounds": "200k", "seed": 1, "every_cut": True}
    sought = cutcard.simulate(strategy=cutcard.Strategy(count="hi-lo"), spread=8, **played)
    said = notes(drawn(plots.by_penetration, sought, "ev"))
    assert "Each cut has its own best ramp." in said
    assert sought.ramp not in said
    given = cutcard.compare(["hi-lo", "basic"], ramp="0:1,2:4", **played)
    assert "ramp 0:1,2:4" in notes(drawn(plots.by_penetration, given))


def test_a_flat_bettor_among_counters_is_said_to_be_left_out_and_can_be_drawn_alone():
    both = cutcard.compare(["hi-lo", "basic"], "2D H17", "20k", 1, ramp="0:1,2:4", every_cut=True)
    assert "Left out for keeping no count: basic." in notes(drawn(plots.by_penetration, both))
    (line,) = drawn(plots.by_penetration, both[1:]).lines
    assert line.get_ydata()[-1] == pytest.approx(100 * both.house_edge[1])


def test_one_result_of_a_comparison_with_cover_keeps_its_plot_by_count():
    bets = {"ramp": "0:1,2:4", "cover": "at-most-double", "remove_luck": False}
    table = cutcard.compare(["hi-lo"], "2D H17", "5k", 1, **bets)
    first, second, *_ = (plot.func.__name__ for plot in telling_plots(table["hi-lo"]))
    assert (first, second) == ("by_count", "cover_costs")
    assert [plot.func.__name__ for plot in telling_plots(table)] == ["cover_costs"]


def test_a_table_by_count_says_which_bet_it_is_of():
    run = cutcard.simulate("2D H17", "hi-lo", "5k", 1, side_bet="over-13", remove_luck=False)
    assert "the main bet alone" in notes(drawn(run.by_count.plot))
    assert drawn(run.side_by_count.plot).get_title().startswith("Side bet over-13: advantage")


def test_a_batch_of_sessions_is_refused_a_plot_before_it_is_played(cli):
    Path("grid.toml").write_text("sessions = 1e6\nrounds = 1e7\nbankroll = 100")
    refusal = cli("batch", "grid.toml", "--out=kept", "--plot=plot.png", status=2).stderr
    assert "A batch of sessions has no plot" in refusal


def test_a_large_bet_is_written_out(counter):
    bets = drawn(plots.by_count, counter.with_ramp("0:100,2:1255")).figure.axes[-1]
    assert [words(text) for text in bets.texts] == ["100", "1,255"]


def test_a_chart_boxes_no_slips_and_tells_of_a_counter_who_always_insures():
    assert not drawn(plots.chart, cutcard.Strategy(mistakes=0.02)).patches
    assert "takes insurance" in notes(drawn(plots.chart, "hi-lo+always-insure"))


def test_a_chart_by_the_dealers_total_draws_itself():
    assert drawn(cutcard.chart(rules="1D SP2 exposed").plot).get_title() == "Strategy chart"


def test_the_best_of_some_actions_is_not_passed_off_as_the_best_play():
    values = cutcard.hand_values("1D SP2")
    assert "selected actions only" in notes(drawn(values[values.action == "hit"].plot))
    assert "selected actions only" not in notes(drawn(values[values.best].plot))


def test_the_hands_of_two_games_are_not_mixed_in_one_grid(flat):
    values = pd.concat([cutcard.hand_values(f"1D SP2 {rule}") for rule in ("S17", "H17")])
    for plot, joined in (plots.margins, values), (plots.by_hand, pd.concat([flat.by_hand] * 2)):
        with pytest.raises(CutcardError, match="Select one game"):
            drawn(plot, joined)


def test_a_card_says_where_its_chart_falls_short_of_the_strategy():
    mine = cutcard.Strategy(count="hi-lo", overrides="stand on 16 with 3 cards v T")
    figure = plots.card(mine, "1D SP2", ramp="0:1,2:4")
    plt.close(figure)
    assert "more than a chart can show" in " ".join(map(words, figure.axes[0].texts))


def ticks(ax):
    return [words(label) for label in ax.get_xticklabels()]


def test_a_job_that_lacks_a_factor_is_not_named_as_a_flat_bet_or_another_strategy(counter):
    priced = [counter, *(counter.with_ramp(counter.ramp, bankroll=held) for held in (500, 900))]
    frame = pd.concat([result.to_frame() for result in priced])
    assert ticks(drawn(plots.sweep, frame, "bankroll")) == ["no bankroll", "500", "900"]
    assert words(drawn(plots.risk_return, frame).get_legend().get_texts()[0]) == "no bankroll"
    assert names(drawn(plots.heat_map, frame))[0] == "no bankroll"
    grid = {"strategies": ["hi-lo", "basic"], "ramps": ["0:1,2:4", "0:1,2:8"], "rules": "6D"}
    frame = cutcard.batch(grid, rounds="20k", seed=1, workers=1)
    assert ticks(drawn(plots.heat_map, frame, columns="ramp"))[0] == "flat bet"


def test_plots_of_sessions_name_the_rebate_that_is_in_their_mean():
    sessions = cutcard.sessions(bankroll=50, rounds=50, sessions=200, loss_rebate="20%", seed=1)
    assert "rebate of 20%" in notes(drawn(plots.final_bankroll, sessions))
    assert "not in the bands" in notes(drawn(plots.bankroll_fan, sessions))


@pytest.fixture(scope="module")
def cuts():
    return cutcard.simulate(strategy="hi-lo", rounds="50k", seed=1, ramp="0:1,2:8", every_cut=True)


def test_a_measure_that_a_plot_lacks_is_refused_in_words(flat, evenings, cuts):
    for source in flat, flat.distribution, evenings:
        with pytest.raises(CutcardError, match="has no measure"):
            source.plot(measure="sd")
    with pytest.raises(CutcardError, match="advantage"):
        drawn(plots.by_penetration, cuts, "house_edge")


def test_numbers_by_hand_and_upcard_are_not_taken_for_a_chart():
    alike = (cutcard.chart() == cutcard.chart("never-split")).astype(int)
    assert len(drawn(alike.plot).lines) == 10


def test_a_sorted_table_is_drawn_as_it_was(flat, evenings, cuts):
    for table in flat.history, flat.distribution, evenings.paths, cuts.by_penetration:
        before, after = drawn(table.plot), drawn(table[::-1].plot)
        assert ticks(before) == ticks(after)
        for one, other in zip(before.lines, after.lines, strict=True):
            np.testing.assert_array_equal(one.get_xydata(), other.get_xydata())


def test_two_runs_tables_are_not_drawn_as_one(flat, evenings, cuts):
    tables = flat.distribution, flat.by_outcome, evenings.paths, cuts.by_count, cuts.by_penetration
    for table in tables:
        with pytest.raises(CutcardError, match="one row for each"):
            drawn(pd.concat([table, table]).plot)
    effects = [cutcard.rule_effects(game, changes=["H17"]) for game in ("1D SP2", "infinite")]
    with pytest.raises(CutcardError, match="Select one game"):
        drawn(pd.concat(effects).plot)
    drawn(cutcard.rule_effects("infinite", changes=["H17", "6:5", "LS", "NDAS"]).round(4).plot)
    other = flat.history.assign(rounds=flat.history["rounds"] + 1)
    for renumbered in False, True:
        with pytest.raises(CutcardError, match="one run's history"):
            drawn(plots.convergence, pd.concat([flat.history, other], ignore_index=renumbered))


def test_a_selection_of_rows_is_not_described_as_the_whole(flat, evenings):
    ax = drawn(plots.distribution, flat, label="all")
    plots.distribution(flat.distribution.query("abs(net) <= 1"), label="small", ax=ax)
    assert list(map(words, ax.get_legend().get_texts())) == [f"all: SD {flat.sd:.3f}", "small"]
    later = drawn(plots.bankroll_fan, evenings.paths.query("round >= 100"))
    assert "start" not in map(words, later.get_legend().get_texts())
    assert "never dealt" not in notes(drawn(flat.by_hand.query("upcard == 'T'").plot))


def test_a_bare_table_keeps_its_rules_names_and_says_that_bets_are_by_the_spot():
    effects = cutcard.rule_effects(changes=["H17", "6:5"])
    assert names(drawn(effects.reset_index().plot)) == names(drawn(effects.plot))
    two = cutcard.simulate(strategy="hi-lo", rounds="20k", seed=1, ramp="0:1,2:2x4")
    assert "on each spot" in notes(drawn(two.by_count.plot))


def test_a_heading_has_all_the_conditions_that_hold_and_no_other():
    others = {"other_players": 1, "other_strategy": ["basic", "never-split"], "remove_luck": False}
    table = cutcard.compare(["basic"], rounds="10k", seed=1, every_cut=True, **others)
    assert "others play" not in notes(drawn(plots.by_penetration, table))
    costs = cutcard.audit("never-split", "infinite SP2", sees_hole_card=0.5)
    assert "with the hole card" in notes(drawn(plots.audit, costs))


def test_by_penetration_leaves_out_a_baseline_that_was_not_selected():
    table = cutcard.compare(["basic", "never-split"], rounds="10k", seed=1, every_cut=True)
    legend = drawn(plots.by_penetration, table[1:]).get_legend()
    assert list(map(words, legend.get_texts())) == ["never-split"]
