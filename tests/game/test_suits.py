from dataclasses import replace

import naive_shoe
import pytest

import cutcard
from cutcard import CutcardError
from cutcard.engine.cpu.card_supply import lone_shoes
from cutcard.game.cards import Card, suited_card
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions


@pytest.mark.kernel
@pytest.mark.parametrize("deck", ["", "48cards"])
@pytest.mark.parametrize("game", ["1D", "6D", "8D", "infinite"])
def test_identities_follow_the_documented_shuffle(game, deck):
    plan = plan_for(Conditions.checked("1D"), [cutcard.load_strategy("always-stand+red-7")], 9)
    plan = replace(plan, rules=cutcard.Rules.parse(f"{game} {deck}"))
    pack = naive_shoe.new_pack(plan.pack.counts[0] // 4, pip_tens=not deck)
    for number, shoe in zip(range(130), lone_shoes(plan), strict=False):
        expected = list(naive_shoe.shuffled(pack, 9, number, infinite=game == "infinite"))
        assert [str(shoe.card_at(at)) for at in range(len(pack))] == [c.name for c in expected]
        assert list(shoe.cards) == expected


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
