"""Whatever a run tallies beyond its rounds goes along with them into a merge."""

import numpy as np
import pytest

import cutcard
from cutcard.results.result import priced_of
from cutcard.tally import GROUPS, ROUNDS

TOLD = {"ramp": "0:1,2:4", "cover": "at-most-double,hold-after-push"}


def test_runs_too_short_to_share_groups_move_with_all_their_tallies():
    told = TOLD | {"leave_at": -2, "side_bet": "21+3", "remove_luck": True}
    one, two = (cutcard.simulate("2D", "hi-lo", 100, seed, **told) for seed in (1, 2))
    merged, own = (priced_of(each).run.tally for each in (cutcard.merge(one, two), two))
    moved = slice(one.shoes, one.shoes + two.shoes)
    assert np.count_nonzero(merged.moments[:, ROUNDS].sum(axis=0)) == moved.stop
    by_group = [name for name, array in own.arrays.items() if array.shape[-1] == GROUPS]
    assert {"luck", "side", "census", "leavings"} <= set(by_group)
    for name in by_group:
        assert (merged.arrays[name][..., moved] == own.arrays[name][..., : two.shoes]).all(), name


def test_a_main_bet_is_told_why_it_merges_only_with_its_like(in_tmp):
    one, two, plain = (
        cutcard.simulate("2D", "hi-lo", 100, seed, 1, remove_luck=False, side_bet=bet).main_bet
        for seed, bet in enumerate(["21+3", "21+3", None])
    )
    assert cutcard.merge(one, two).seeds == (0, 1)
    one.save("one")
    with pytest.raises(cutcard.ResultError, match="alike: one is the main_bet of a run"):
        cutcard.merge(cutcard.load("one"), plain)


def test_the_costs_of_cover_are_of_all_the_rounds():
    covered = [cutcard.compare(["hi-lo"], "2D", 3000, seed, **TOLD).results[0] for seed in (1, 2)]
    bare = [cutcard.simulate("2D", "hi-lo", 3000, seed, ramp=TOLD["ramp"]) for seed in (1, 2)]
    cost = cutcard.merge(*bare).ev - cutcard.merge(*covered).ev
    assert cutcard.merge(*covered).cover_costs["ev_cost"].iloc[-1] == pytest.approx(cost)


@pytest.mark.parametrize("rules", ["1D H17 75%", "6D DAS 75%"])
def test_runs_with_and_without_luck_are_weighed_by_their_variance(rules, in_tmp):
    game = {"rules": rules, "strategy": "hi-lo", "ramp": "0:1,2:4"}
    sharp = cutcard.simulate(**game, rounds="50k", seed=1, remove_luck=True)
    plain = cutcard.simulate(**game, rounds="10M", seed=2, remove_luck=False)
    merged = cutcard.merge(plain, sharp)
    best = (sharp.ev_se**-2 + plain.ev_se**-2) ** -0.5
    assert merged.ev_se == pytest.approx(best, rel=4 / (2 * GROUPS) ** 0.5)
    assert merged.ev == pytest.approx(cutcard.merge(sharp, plain).ev)
    merged.save("merged.cutcard")
    assert cutcard.load("merged.cutcard").ev == merged.ev
