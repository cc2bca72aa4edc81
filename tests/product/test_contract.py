"""What doesn't fit the engine is refused when the table is built, and never misfiled."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import cutcard
from cutcard import Rules, RulesError
from cutcard.exact import rule_tables
from cutcard.exact.basic_strategy import policy_for
from cutcard.exact.dealer import dealer_showing
from cutcard.game.payouts import DealerResult, Ending, Fate
from cutcard.game.round import Game
from cutcard.game.rules import every_keyword
from cutcard.tables.program import compile_program
from cutcard.tables.settlement import settlement_of
from cutcard.tables.tabulation import tabulate
from cutcard.tally import Scale, Tally

RULES = Rules.parse("2D SP2 CSM")


def tabulated(game):
    return tabulate(game, policy_for(cutcard.load_strategy("printed"), RULES), range(1))


def test_a_new_payout_is_among_the_nets():
    game = Game(RULES)
    usual = game.pays
    game.pays = lambda end, *rest: Fraction(7, 3) if end.total == 21 else usual(end, *rest)
    settlement = settlement_of(game, Fraction(0))
    assert {Fraction(14, 3), Fraction(1, 3)} < {
        Fraction(n, settlement.ticks) for n in settlement.nets
    }


def test_a_payout_too_fine_to_count_is_refused():
    game = Game(RULES)
    game.pays = lambda *_: Fraction(1, 10**6)
    with pytest.raises(RulesError, match="parts of a bet"):
        settlement_of(game, Fraction(0))


def test_too_many_endings_or_results_are_refused():
    game = Game(RULES)
    game.results += (99,)
    with pytest.raises(RulesError, match="results of the dealer"):
        settlement_of(game, Fraction(0))
    game.endings += tuple(Ending(Fate.STOOD, 17, bets) for bets in range(3, 200))
    with pytest.raises(RulesError, match="endings"):
        settlement_of(game, Fraction(0))


def test_an_ending_that_the_game_does_not_list_is_refused():
    game = Game(RULES)
    game.endings = game.endings[1:]
    with pytest.raises(RulesError, match="doesn't list"):
        tabulated(game)


def test_a_new_way_for_the_dealer_to_draw_reaches_the_analyser_and_is_refused_by_the_engine():
    game = Game(RULES)
    usual = game.dealer_result
    game.dealer_result = lambda hand: None if hand.total == 17 else usual(hand)
    made = dealer_showing(game, 7).draws
    assert len(made) > len(dealer_showing(Game(RULES), 7).draws)
    assert DealerResult.SEVENTEEN not in made[:, 1]
    with pytest.raises(RulesError, match="draws on 17"):
        tabulated(game)


def test_the_analyser_knows_every_rule_or_refuses_it(monkeypatch):
    assert set(every_keyword(RULES)) == rule_tables.KNOWN_RULES
    monkeypatch.setattr(rule_tables, "KNOWN_RULES", rule_tables.KNOWN_RULES - {"resplit_aces"})
    with pytest.raises(RulesError, match="resplit_aces"):
        rule_tables.Tables(Rules(resplit_aces=True))


def test_a_fingerprint_tells_programs_apart():
    basic, again, other = (
        compile_program(policy_for(cutcard.load_strategy(name), RULES), None)
        for name in ("printed", "printed", "printed+never-double")
    )
    dearer = replace(basic, settlement=replace(basic.settlement, pays=basic.settlement.pays * 2))
    assert basic == again
    assert len({basic, other, dearer}) == 3


def test_optional_arrays_add_up():
    plain = Tally.empty(Scale(2, (-2, 2), range(1)))
    grown = replace(plain, optional={"more": np.array([1, 2])})
    assert (plain + grown + grown + plain).optional["more"].tolist() == [2, 4]


@pytest.mark.parametrize("rules", ["ENHC", "OBO"])
def test_with_no_hole_card_a_charlie_is_paid_before_a_natural_is_dealt(rules):
    told = cutcard.replay("2 T 2 2 2 2 A", f"6D charlie5 {rules}")
    assert (told.net, told.cards_used) == (1, 6)
