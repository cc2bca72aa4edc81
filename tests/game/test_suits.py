from dataclasses import replace

import naive_shoe
import numba
import pytest

import cutcard
from cutcard import CutcardError
from cutcard.engine.cpu.card_supply import deal_and_count, start_shoes
from cutcard.engine.cpu.dealing import LANES
from cutcard.engine.cpu.seating import seating_for
from cutcard.game.cards import CARDS, DECK, Card, suited_card
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions


@numba.njit
def deal_whole_shoes(seating):
    start_shoes(seating, LANES)
    deal_and_count(seating, seating.shoes[0].depth)


def dealt_shoes(plan, shoes):
    """Yield the values and the identities of the cards of each shoe."""
    seating = seating_for(plan, plan.programs[0])
    block = seating.shoes[0]
    for number in range(shoes):
        if (lane := number % LANES) == 0:
            block["number"] = range(number, number + LANES)
            deal_whole_shoes(seating)
        yield (block[name][lane::LANES][: plan.depth] for name in ("cards", "identities"))


@pytest.mark.kernel
@pytest.mark.parametrize("deck", ["", "48cards"])
@pytest.mark.parametrize("game", ["1D", "6D", "8D", "infinite"])
def test_identities_follow_the_documented_shuffle(game, deck):
    plan = plan_for(Conditions.checked("1D"), [cutcard.load_strategy("always-stand+red-7")], 9)
    plan = replace(plan, rules=cutcard.Rules.parse(f"{game} {deck}"))
    pack = naive_shoe.new_pack(plan.pack.counts[0] // 4, pip_tens=not deck)
    for number, (ranks, identities) in enumerate(dealt_shoes(plan, 130)):
        expected = list(naive_shoe.shuffled(pack, 9, number, infinite=game == "infinite"))
        assert [str(DECK[identity]) for identity in identities] == [c.name for c in expected]
        assert [CARDS[rank] for rank in ranks] == expected


def test_a_suited_card_is_read_as_people_write_it():
    for name in "Th", "10H", "t♥", "10♥\ufe0f":
        assert suited_card(name) == Card("T", "hearts")
    assert [suited_card(name).value for name in ("As", "1s", "Kd", "2c")] == [11, 11, 10, 2]
    assert not any(map(suited_card, ["T", "10", "tens", "h", "", "Qx", "12h", "Q h h", None]))


def test_replay_takes_suits():
    told = cutcard.replay("qh 7♠ 10D T", "1D")
    assert "dealt Qh and Td. The dealer shows 7s." in str(told)
    assert told.net == cutcard.replay("T 7 T T").net == 1
    with pytest.raises(CutcardError, match="Card 3 is one Qh more than the shoe holds"):
        cutcard.replay("Qh 7s Qh T", "1D")
    with pytest.raises(CutcardError, match="'Qx' is not a card"):
        cutcard.replay("Qx 7s Qh T")
