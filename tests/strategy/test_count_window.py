"""No count is taken as another where that would change a play or a bet."""

import pytest

import cutcard
from cutcard import Count, CutcardError, CutcardWarning, Strategy, StrategyError, load_strategy
from cutcard.runs.planning import counter_for, plan_for
from cutcard.spec.conditions import Conditions
from cutcard.strategy.count_range import reach_of, share_beyond
from cutcard.strategy.counting import Counter
from cutcard.strategy.loading import builtin_files


def ko(times, start=0):
    tags = dict.fromkeys(range(2, 8), times) | {"T": -times, "A": -times}
    return Count(tags, start=start)


def hi_lo(times):
    return Count(dict.fromkeys(range(2, 7), times) | {"T": -times, "A": -times})


def run(strategy, rules="8D SP2", **options):
    return cutcard.simulate(rules, strategy, 300_000, 1, **options, remove_luck=False)


def test_doubled_ko_is_the_same_player_as_ko():
    single = run(Strategy(count=ko(1), indices=["insure at 5"]), ramp="0:1,3:2,30:8")
    doubled = run(Strategy(count=ko(2), indices=["insure at 10"]), ramp="0:1,6:2,60:8")
    assert (doubled.ev, doubled.sd) == pytest.approx((single.ev, single.sd), rel=1e-12)
    rounds = [result.by_count.set_index("count")["rounds"] for result in (single, doubled)]
    assert all(rounds[0][count] == rounds[1][2 * count] for count in range(-7, 45))


def test_a_wide_run_is_saved_and_plays_sessions(tmp_path):
    played = run(Strategy(count=ko(2)))
    played.save(tmp_path / "wide.cutcard")
    assert cutcard.load(tmp_path / "wide.cutcard").by_count.equals(played.by_count)
    single, doubled = (
        cutcard.sessions(
            "8D SP2", Strategy(count=ko(times)), 200, seed=1, bankroll=50, sessions=50,
            ramp={0: 1, 3 * times: 2, 30 * times: 8},
        ).by_session
        for times in (1, 2)
    )  # fmt: skip
    assert single.equals(doubled)


def test_an_index_or_a_function_that_turns_beyond_the_usual_counts():
    """At eight decks, KO from 0 usually has the counts -8 to 55."""
    by_index = run(Strategy(count=ko(1), indices=["insure at -12"]))
    by_function = run(Strategy(count=ko(1), insure=lambda hand: hand.count >= -12))
    told_apart = run(Strategy(count=ko(2), indices=["insure at -24"]))
    always = run(Strategy(count=ko(1), insurance=0.5))
    assert by_index.ev == by_function.ev == told_apart.ev != always.ev


def test_a_function_need_have_no_play_beyond_the_usual_counts():
    insures = {count: count >= 3 for count in range(-32, 32)}
    strategy = Strategy(count=hi_lo(1), insure=lambda hand: insures[hand.count])
    assert plan_for(Conditions.checked("1D SP1 75%"), [strategy], 0).programs[0].counts == range(
        -32, 32
    )


def test_large_balanced_tags_are_told_apart():
    counts = run(Strategy(count=hi_lo(15))).by_count["count"]
    assert counts.min() < -100 < 100 < counts.max()
    counters = (counter_for(Strategy(count=hi_lo(times)), Conditions.checked()) for times in (4, 5))
    assert [len(counter.counts) for counter in counters] == [64, 256]


@pytest.mark.parametrize("rules", ["1D 100%", "2D", "6D CSM", "8D 90%"])
def test_the_built_in_counts_keep_the_usual_window(rules):
    for strategy in map(load_strategy, builtin_files()):
        if counter := counter_for(strategy, Conditions.checked(rules, deck_estimate="exact")):
            assert len(counter.counts) == 64


def test_an_index_that_is_out_of_reach_keeps_the_usual_window():
    strategy = Strategy(count=hi_lo(1), indices=["stand 16 v T at -999", "insure at 99"])
    assert counter_for(strategy, Conditions.checked()).counts == range(-32, 32)


def test_the_reach_and_the_share_beyond_agree_with_play():
    table, rules = run(Strategy(count=ko(2))).by_count, cutcard.Rules.parse("8D")
    usual = Counter(ko(2), 8)
    outside = table["frequency"][~table["count"].isin(usual.counts)].sum()
    assert share_beyond(usual) == pytest.approx(outside, abs=0.02)
    assert set(table["count"]) < set(reach_of(usual, rules, 1))


def test_what_cant_be_told_apart_is_refused_or_noted():
    with pytest.raises(StrategyError, match="at counts of 10 and 300, but only 256"):
        run(Strategy(count=ko(10), indices=["insure at 300", "stand 16 v T at 10"]))
    with pytest.raises(CutcardError, match="changes its bet at 200"):
        run(Strategy(count=ko(2)), ramp="0:1,200:2")
    with pytest.warns(CutcardWarning, match="of the rounds of custom have a count beyond 9 to 264"):
        vast = run(Strategy(count=ko(10), indices=["insure at 10"]))
    assert vast.ev == run(Strategy(count=ko(1), indices=["insure at 1"])).ev


def test_replay_tells_the_count_itself():
    cards = "2 2 2 2 3 3 3 4  4 4 4 5 5 5  T 7 T T"
    strategy = Strategy(count=hi_lo(3), overrides=["always stand"])
    told = cutcard.replay(cards, "1D", strategy, ramp="0:1,20:5")
    assert counter_for(strategy, Conditions.checked("1D 75%")).counts[-1] == 31
    assert "Round 3: the bet is 5 at a count of 84." in told.story
