import itertools
import math
import random

import numpy as np
import pytest
from damage import damaged
from naive_players import HI_LO, Player, reference

import cutcard
from cutcard import Count, CutcardError, CutcardWarning, Strategy
from cutcard.betting.ramp import Ramp
from cutcard.exact.basic_strategy import policy_for
from cutcard.game.hand import hand_of, legal_actions
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.strategy.counting import Counter
from cutcard.strategy.situation import at_count, situation_of

RAMP = "0:1,1:2,2:4,3:8,4:12"


@pytest.fixture(scope="module")
def counted():
    return cutcard.simulate(strategy="hi-lo-i18", rounds=6 * 10**7, seed=1, remove_luck=False)


@pytest.mark.parametrize("row", reference("counts"), ids=lambda row: row["name"])
def test_built_in_counts_have_the_published_tags(row):
    count = cutcard.load_strategy(row["name"]).count
    assert count.tags == tuple(float(row[card]) for card in "23456789TA")
    assert Counter(count, decks=6).start == (-20 if row["start"] != "0" else 0)


@pytest.mark.parametrize("true_count", ["floor", "truncate", "round"])
@pytest.mark.parametrize("deck_estimate", ["exact", "quarter", "half", "whole"])
def test_true_counts_are_exact_at_every_depth(true_count, deck_estimate):
    """The kernels work in single precision, which must never tip a count over a boundary."""
    counter = Counter(Count(HI_LO), 8, true_count, deck_estimate)
    conditions = Conditions.checked("8D", true_count=true_count, deck_estimate=deck_estimate)
    strategy = cutcard.load_strategy("always-stand+hi-lo")
    count = plan_for(conditions, [strategy], 0).programs[0].count
    (slope, *shifts), (zeros, table) = count.as_slopes(417), count.as_table(417, 300)
    running = np.arange(-600, 601)
    for seen in range(417):
        multiplier, divisor, shift, shift_below = counter.conversion(416 - seen)
        exact = (running * multiplier + np.where(running < 0, shift_below, shift)) // divisor
        shifted = np.where(running < 0, shifts[1][seen], shifts[0][seen])
        bins = (running.astype(np.float32) * slope[seen] + shifted).astype(int)
        assert (bins.clip(0, 63) == (exact + 32).clip(0, 63)).all()
        assert (table[zeros[seen] + running] == (exact + 32).clip(0, 63)).all()
    naive = Player()
    naive.tags, naive.true_count, naive.deck_estimate = HI_LO, true_count, deck_estimate
    for tags, unseen in itertools.product(range(-9, 10), [0, 12, 13, 19, 20, 38, 39, 78, 100, 416]):
        assert counter.value(tags, unseen) == naive.count(
            [2 if tags > 0 else 10] * abs(tags), unseen
        )


def play_at(count, cards, upcard, rules):
    policy = policy_for(cutcard.load_strategy("printed+hi-lo-i18"), rules)
    hand = hand_of(cards)
    legal = legal_actions(rules, hand, upcard)
    situation = situation_of(rules, hand, upcard, legal)
    situation = at_count(situation, count)
    return policy.action(situation), policy.insures(situation)


@pytest.mark.parametrize("soft_17", ["s17", "h17"])
@pytest.mark.parametrize("row", reference("indices"), ids=lambda row: " ".join(row.values()))
def test_each_index_turns_at_its_own_count(row, soft_17):
    action, index = row["at_or_above"], int(row[f"index_{soft_17}"])
    rules = cutcard.Rules.parse(f"{soft_17} DAS" + " LS" * (action == "surrender"))
    upcard = {"T": 10, "A": 11}.get(row["upcard"]) or int(row["upcard"])
    total = {"any": 19, "pair T": 20}.get(row["hand"]) or int(row["hand"].split()[1])
    cards = (10, total - 10) if total > 11 else (2, total - 2)
    below, at = (play_at(count, cards, upcard, rules) for count in (index - 1, index))
    if action == "insure":
        assert (below[1], at[1]) == (False, True)
    else:
        assert (below[0], at[0]) == (row["below"].replace("play on", "hit"), action)


def test_a_stand_index_for_16_never_overrides_a_surrender_or_a_split_of_eights():
    rules = cutcard.Rules.parse("DAS LS")
    hands = [(10, 6), (8, 8), (10, 4, 2)]
    assert [play_at(6, cards, 10, rules)[0] for cards in hands] == ["surrender", "split", "stand"]


def test_an_index_that_changes_nothing_is_warned_of():
    indices = ["stand hard 16 v T at 0", "split pair 8 v 6 at -40", "surrender hard 15 v T at 1"]
    with pytest.warns(CutcardWarning, match="change nothing.*: split pair 8 v 6 at -40; surrender"):
        cutcard.simulate(
            "DAS", Strategy(count=Count(HI_LO), indices=indices), 1000, remove_luck=False
        )


def test_a_python_strategy_can_read_the_count():
    def play(seen):
        if (seen.total, seen.soft, seen.upcard) == (12, False, 3):
            return "stand" if seen.count >= 2 else "hit"
        return seen.basic

    written = Strategy(count=Count(HI_LO), indices=["stand hard 12 v 3 at 2"])
    frame = cutcard.compare(
        [written, Strategy(play, count=Count(HI_LO)), "hi-lo"], "SP1", 10**5, 1, remove_luck=False
    )
    assert frame["difference"].ne(0).tolist() == [False, False, True]


def test_counting_gains_nothing_under_csm():
    with pytest.warns(CutcardWarning, match="a ramp never moves"):
        result = cutcard.simulate("6D CSM", "hi-lo", 10**5, 1, ramp=RAMP, remove_luck=False)
    assert (result.by_count["count"].tolist(), result.average_bet) == ([0], 1)


def test_a_finished_run_prices_another_ramp_as_if_it_had_been_played():
    options = {"strategy": "hi-lo", "rounds": 10**6, "seed": 2}
    repriced = cutcard.simulate(**options, ramp="0:0,2:1", remove_luck=False).with_ramp(RAMP)
    played = cutcard.simulate(**options, ramp=RAMP, remove_luck=False)
    assert repriced.to_dict() | {"seconds": 0} == played.to_dict() | {"seconds": 0}


def test_a_ramp_in_money_is_the_same_ramp_in_units(counted):
    in_units = counted.with_ramp("0:1,2:4", unit=25, rounds_per_hour=80)
    in_money = counted.with_ramp("0:$25,2:$100", rounds_per_hour=80)
    assert (in_money.unit, in_money.ev) == (25, in_units.ev)
    assert in_money.win_per_hour == pytest.approx(in_units.ev * 25 * 80)
    assert in_money.sd_per_hour == pytest.approx(in_units.sd * 25 * math.sqrt(80))
    assert in_money.score == pytest.approx(1e6 * (in_units.ev / in_units.sd) ** 2)
    assert in_money.n0 == pytest.approx((in_units.sd / in_units.ev) ** 2)
    assert counted.with_ramp("0:12,1:1").score == 0


def test_a_counters_advantage_is_never_labelled_house_edge(counted):
    shown = cutcard.describe(counted.with_ramp(RAMP)).lower()
    assert "advantage" in shown
    assert "house edge" not in shown


@pytest.mark.parametrize("sit_out", [False, True])
def test_no_simple_ramp_beats_the_best(counted, sit_out):
    best = cutcard.best_ramp(counted, 12, sit_out=sit_out)
    bets = best.by_count["bet"]
    assert bets.is_monotonic_increasing
    assert bets.max() <= 12 * bets[bets > 0].min()
    assert (bets.min() == 0) == sit_out
    assert counted.with_ramp(best.ramp).score == best.score
    for steps in itertools.combinations_with_replacement([1, 2, 4, 8, 12], 3):
        ramp = dict(enumerate([int(not sit_out), *steps, 12]))
        assert counted.with_ramp(ramp).score < 1.005 * best.score


def test_the_best_ramp_doesnt_chase_noise(counted):
    best = cutcard.best_ramp(counted, 12).score
    for seed in range(2, 6):
        short = cutcard.simulate(
            strategy="hi-lo-i18", rounds=2 * 10**6, seed=seed, remove_luck=False
        )
        assert counted.with_ramp(cutcard.best_ramp(short, 12).ramp).score > 0.9 * best


@pytest.mark.parametrize(("wish", "risk"), [({"risk": "5%"}, 0.05), ({"kelly": 1}, math.exp(-2))])
def test_a_bankroll_sizes_the_ramp_in_real_chips(counted, wish, risk):
    best = cutcard.best_ramp(counted, 12, bankroll=100_000, chip=5, **wish)
    assert all(bet % 5 == 0 for _, bet in Ramp.parse(best.ramp).steps)
    assert 0.8 * risk < best.lifetime_ruin <= risk


def test_the_ramp_of_a_vast_bankroll_can_be_read_back(counted):
    best = cutcard.best_ramp(counted, 12, bankroll=1e12)
    assert counted.with_ramp(best.ramp, unit=best.unit).ev == best.ev


@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning", "error::RuntimeWarning")
def test_a_run_of_one_round_still_gets_a_ramp_within_its_spread():
    for seed in range(10):
        result = cutcard.simulate("1D cut=1", "hi-lo", 1, seed, remove_luck=False)
        assert cutcard.best_ramp(result, 8, bankroll=100).by_count["bet"].between(1, 8).all()


def test_bets_above_the_smallest_are_whole_chips(counted):
    best = cutcard.best_ramp(counted, "15-200", chip=25)
    smallest, *others = (bet for _, bet in Ramp.parse(best.ramp).steps)
    assert (smallest, others[-1], {bet % 25 for bet in others}) == (15, 200, {0})


def test_a_fixed_unit_takes_the_ramp_that_wins_most_within_the_risk(counted):
    by_score = cutcard.best_ramp(counted, "25-300")
    safer = cutcard.best_ramp(counted, "25-300", bankroll=20_000, risk=0.1)
    assert (by_score.unit, by_score.ramp[-4:]) == (25, "$300")
    assert safer.lifetime_ruin <= 0.1 < by_score.risk_of_ruin(20_000)
    with pytest.warns(CutcardWarning, match="No ramp from a smallest bet of 25"):
        cutcard.best_ramp(counted, "25-300", bankroll=2000, risk=0.1)


def test_a_spread_too_small_to_win_says_so(counted):
    with pytest.warns(CutcardWarning, match="doesn't beat this game") as caught:
        assert cutcard.best_ramp(counted, 1).score == 0
    assert caught[0].filename == __file__


def test_compare_ranks_counts_each_at_its_own_best_ramp():
    frame = cutcard.compare(
        ["ace-five+top0", "ko+top0", "basic"], "2D DAS 75%", 10**7, 1, spread=8, remove_luck=False
    )
    assert frame["rank"].tolist() == [2, 1, 3]
    assert frame["ramp"][1] == cutcard.best_ramp(frame.results[1], 8).ramp != frame["ramp"][0]


def test_the_first_bet_of_a_ramp_also_holds_below_it():
    assert Ramp.parse("3:4; 1 : 2").bets(range(-1, 5)).tolist() == [2, 2, 2, 2, 4, 4]


def test_damaged_ramps_are_read_back_or_refused():
    draw, read = random.Random(3), 0
    for _ in range(3000):
        try:
            ramp = Ramp.parse(damaged("-1:0,1:$25,2:$62.5,4:$300", draw))
        except CutcardError:
            continue
        assert Ramp.parse(str(ramp)) == ramp
        read += 1
    assert 100 < read < 2900
