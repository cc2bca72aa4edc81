"""Sums of money keep their meaning when a run is priced, and priced again."""

import pytest

import cutcard
from cutcard import CutcardError


def played(rounds=20_000, **options):
    return cutcard.simulate("2D H17 DAS 70%", "hi-lo-i18", rounds, 1, workers=1, **options)


@pytest.mark.parametrize(
    "sums",
    [
        {"unit": "€25", "side_bet": "21+3", "side_ramp": "$5"},
        {"ramp": "0:$25,2:$100", "bankroll": "€20,000"},
        {"unit": "€25", "bankroll": "$20,000"},
        {"spread": "$25-$300", "bankroll": "€20,000"},
    ],
)
def test_sums_in_two_currencies_are_refused(sums):
    with pytest.raises(CutcardError, match=r"in \$ and in €. Use one currency"):
        played(**sums)


def test_a_sign_is_shown_only_on_sums_that_are_money():
    result = played(ramp="0:$25,2:$100")
    assert "$" not in repr(cutcard.best_ramp(result, 12))
    assert "+2 or more: $150" in repr(result.with_ramp("0:1,2:6"))


def test_a_side_bet_keeps_its_stakes_in_money_unless_a_unit_is_given():
    side = {"side_bet": "21+3", "side_ramp": "$5"}
    result, raised = (played(ramp=ramp, **side) for ramp in ("0:$25,2:$100", "0:$50,2:$100"))
    repriced = result.with_ramp(raised.ramp)
    assert repriced.side_average_bet * repriced.unit == pytest.approx(5)
    assert repriced.sd_per_hour == pytest.approx(raised.sd_per_hour)
    assert result.with_ramp(raised.ramp, unit=50).side_average_bet == result.side_average_bet
    with pytest.raises(CutcardError, match="unit 50 in place of 25, and the side bet"):
        cutcard.best_ramp(result, "50-400")
    assert cutcard.best_ramp(result, "50-400", unit=50, sit_out=True).unit == 50


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.with_ramp("0:1,2:4", bankroll="€900"),
        lambda result: result.with_ramp("0:€10,2:€40"),
        lambda result: result.risk_of_ruin("€900", 10),
        lambda result: cutcard.reach_goal(result, "€100"),
        lambda result: cutcard.certainty_equivalent(result, bankroll="€900"),
        lambda result: cutcard.how_unlucky(result, "-€100", hours=1),
    ],
)
def test_a_result_takes_no_sum_in_another_currency(ask):
    with pytest.raises(CutcardError, match="Use one currency"):
        ask(played(unit="$25", bankroll=5000))


def test_each_cut_names_the_unit_that_the_bankroll_chose():
    result = played(200_000, spread=8, bankroll=20_000, every_cut=True)
    table = result.by_penetration
    assert table["unit"].nunique() > 1
    hourly = table["ev"] * table["unit"] * result.rounds_per_hour
    assert list(hourly) == pytest.approx(list(table["win_per_hour"]))


def test_a_spread_that_ends_between_chips_is_noted():
    result = played(spread="25-60")
    assert "go by 25, so they stop short of 60" in " ".join(repr(result).split())
    for reached in cutcard.best_ramp(result, "25-60", chip=5), cutcard.best_ramp(result, "25-75"):
        assert "go by" not in " ".join(repr(reached).split())


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_ramp_that_never_bets_is_no_candidate():
    told = {"side_bet": "21+3", "side_ramp": 0.2, "workers": 1}
    result = cutcard.simulate("2D DAS 60%", "hi-lo", 6000, 1, **told)
    assert cutcard.best_ramp(result, "25-300", bankroll=300, sit_out=True).share_played > 0


def test_a_bet_is_shown_on_its_own_spots_where_rounds_are_watched():
    shown = str(cutcard.describe(played(ramp="0:1,2:2x4", enter_at=3)))
    assert ["2", "2x4"] in [line.split()[:2] for line in shown.splitlines()]
