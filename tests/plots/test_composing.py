"""Risk as a measure, overlays, a bare `.plot()`, and several plots in one figure."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import cutcard
from cutcard import CutcardError, plots
from cutcard.plots.canvas import GAIN, LOSS

NAMES = ["basic", "never-split", "never-double"]
PLAYED = {"rounds": "100k", "seed": 1, "remove_luck": False}


@pytest.fixture(scope="module")
def habits():
    return cutcard.compare(NAMES, **PLAYED)


@pytest.fixture(scope="module")
def games():
    return cutcard.batch(cross=[["6D"], ["3:2", "6:5"]], strategies=NAMES[::2], **PLAYED)


@pytest.fixture
def ax():
    return Figure(figsize=(8, 5), layout="constrained").add_subplot()


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    plt.close("all")


def key(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("risk", ["sd", "variance"])
def test_risk_is_ranked_steadiest_first_and_less_of_it_is_a_gain(habits, games, risk):
    ranked = plots.ranking(habits, risk)
    assert ranked.containers[0].datavalues == pytest.approx(sorted(habits[risk]))
    gaps = plots.differences(habits, risk).containers[0]
    assert gaps.datavalues == pytest.approx(sorted(habits[f"{risk}_difference"][1:]))
    assert {to_hex(bar.get_facecolor()).upper() for bar in gaps} == {GAIN}
    added = plots.factors(games, risk).containers[0]
    by_strategy, by_payout = (games.groupby(by)[risk].mean() for by in ("strategy", "rules"))
    assert added.datavalues == pytest.approx([np.ptp(by_strategy), np.ptp(by_payout)])
    assert {to_hex(bar.get_facecolor()).upper() for bar in added} == {LOSS}
    cells = plots.heat_map(games, risk).collections[0].get_array()
    assert sorted(cells.ravel()) == pytest.approx(sorted(games[risk]))


def test_a_runs_own_tables_are_drawn_by_risk_too():
    run = cutcard.simulate("2D", "hi-lo", detail=True, every_cut=True, **PLAYED)
    cells = plots.by_hand(run, "sd").collections[0].get_array()
    assert cells.max() == pytest.approx(run.by_hand["variance"].max() ** 0.5)
    line = plots.by_penetration(run, "variance").lines[0]
    assert line.get_ydata()[-1] == pytest.approx(run.variance)
    at_zero = run.by_count.set_index("count")["variance"][0] ** 0.5
    bars = {round(bar.get_center()[0]): bar for bar in plots.by_count(run, "sd").patches}
    assert bars[0].get_height() == pytest.approx(at_zero)
    for plot in plots.by_hand, plots.by_count, plots.by_penetration:
        with pytest.raises(CutcardError, match="measure is one of"):
            plot(run, "luck")


def test_risk_against_return_has_each_job_and_joins_those_that_are_unbeaten(games, ax):
    plots.risk_return(games, ax=ax)
    points = np.concatenate([each.lines[0].get_xydata() for each in ax.containers]).astype(float)
    expected = games[["sd", "ev"]].to_numpy() * [1, 100]
    assert np.array(sorted(map(tuple, points))) == pytest.approx(expected[expected[:, 0].argsort()])
    unbeaten = [sd for sd, ev in expected if not ((expected * [-1, 1] > [-sd, ev]).all(1)).any()]
    (frontier,) = (line for line in ax.lines if line.get_linestyle() == ":")
    assert sorted(frontier.get_xdata()) == pytest.approx(sorted(unbeaten))
    with pytest.raises(CutcardError, match="Risk is measured by"):
        plots.risk_return(games, "ev")
    with pytest.raises(CutcardError, match="exact edge has no sd"):
        plots.risk_return(cutcard.batch(exact=True))


def test_overlays_share_one_heading_and_one_legend_and_leave_the_users_own_line(habits, ax):
    mine = ax.axhline(1)
    plots.convergence(habits["basic"], label="book", ax=ax)
    plots.convergence(habits["never-split"], color="purple", ax=ax)
    plots.convergence(habits["never-double"], ax=ax)
    assert [name.partition(":")[0] for name in key(ax)] == ["book", *NAMES[1:]]
    curves = [line for line in ax.lines if line.get_marker() == "o"]
    assert [line.get_ydata()[-1] for line in curves] == pytest.approx(list(100 * habits["ev"]))
    assert len({to_hex(line.get_color()) for line in curves}) == 3
    assert curves[1].get_color() == "purple"
    assert (len(ax.texts), mine in ax.lines) == (1, True)
    ax.clear()
    assert "estimate so far" in key(plots.convergence(habits["basic"], ax=ax))


def test_a_comparisons_distributions_stand_side_by_side_with_their_sds(habits, ax):
    plots.distribution(habits, ax=ax)
    assert key(ax) == [f"{each.strategy}: SD {each.sd:.3f}" for each in habits.results]
    assert not any(
        one.get_x() < other.get_x() + 1e-9 < one.get_x() + one.get_width() - 1e-6
        for one, other in itertools.permutations(ax.patches, 2)
    )
    for wrong, fault in ({"color": "red"}, "for one run"), ({"color": "reddish"}, "color must be"):
        with pytest.raises(CutcardError, match=fault):
            plots.distribution(habits, **wrong)


def test_a_bare_plot_draws_the_natural_chart(habits, games):
    run = habits["basic"]
    evenings = cutcard.sessions(bankroll=20, rounds=20, sessions=50, seed=1)
    natural = [
        (run, "basic: how the estimate settles"),
        (run.history, "How the estimate settles"),
        (run.distribution, "What one round wins or loses"),
        (evenings, "basic: where the bankroll goes"),
        (evenings.paths, "Where the bankroll goes"),
        (evenings.by_session, "How sessions end"),
        (habits.set_index("strategy"), "Ranked by EV, best first"),
        (games, "What each factor is worth"),
        (cutcard.chart(), "Strategy chart"),
        (cutcard.hand_values(), "What each hand is worth"),
        (cutcard.audit("never-split"), "What each departure from basic costs"),
    ]
    for source, title in natural:
        assert source.plot().get_title() == title
    assert "SD" in habits.plot(measure="sd").get_title()


def test_any_other_call_of_plot_is_pandas_own(habits, games):
    assert games.groupby("decks").mean(numeric_only=True).plot().get_title() == ""
    plain = pd.DataFrame(habits)
    for draw in (
        lambda frame: frame.plot(x="sd", y="ev"),
        lambda frame: frame.plot.bar(y="ev"),
        lambda frame: frame[["ev", "sd"]].plot(),
    ):
        ours, theirs = draw(habits), draw(plain)
        assert (ours.get_title(), key(ours)) == ("", key(theirs))
        assert ours.dataLim.bounds == theirs.dataLim.bounds


@pytest.mark.parametrize("made", [{}, {"figsize": (10, 7)}, {"layout": "constrained"}], ids=str)
def test_four_plots_in_one_figure_keep_clear_of_each_other(habits, games, made):
    figure = Figure(**made)
    first, second, third, fourth = figure.subplots(2, 2).flat
    plots.convergence(habits, ax=first)
    plots.factors(games, "sd", ax=second)
    plots.ranking(games, ax=third)
    plots.risk_return(games, ax=fourth)
    figure.draw_without_rendering()
    boxes = [ax.get_tightbbox().padded(-1) for ax in figure.axes]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert "figsize" not in made or tuple(figure.get_size_inches()) == made["figsize"]
