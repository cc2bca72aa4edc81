"""What is laid on later wins, and whatever changes nothing gets a note."""

import warnings
from pathlib import Path

import pandas as pd
import pytest
from chart_samples import PRINTED_PATH, as_csv, changed, table, without

import cutcard
from cutcard import CutcardWarning, Strategy, load_strategy
from cutcard.exact.basic_strategy import policy_for
from cutcard.game.cards import CARDS, parse_card, parse_cards
from cutcard.game.hand import hand_of, legal_actions
from cutcard.game.rules import as_rules
from cutcard.index_search.strategy_card import read_card
from cutcard.runs.notes import table_notes
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.strategy.loading import builtin_files
from cutcard.strategy.situation import at_count, situation_of

pytestmark = pytest.mark.usefixtures("in_tmp")

HI_LO, I18 = load_strategy("hi-lo"), load_strategy("hi-lo-i18")
COVER = 'chart = "hi-lo-i18"\noverrides = ["always stand on T,T"]'


def overrides(*sentences):
    return Strategy(overrides=sentences)


def indices(*sentences):
    return HI_LO.replace(indices=sentences)


def seen(cards, up, count, rules):
    hand, upcard = hand_of(parse_cards(cards)), parse_card(up)
    return at_count(situation_of(rules, hand, upcard, legal_actions(rules, hand, upcard)), count)


def plays(strategy, cards, up, counts=(-9, 9), rules=None):
    policy = policy_for(load_strategy(strategy), as_rules(rules))
    return " ".join(policy.action(seen(cards, up, count, policy.rules)) for count in counts)


def insured(strategy):
    """The amounts at a low count and at a high one."""
    policy = policy_for(strategy, as_rules(None))
    offers = [seen("T 9", "A", count, policy.rules) for count in (-9, 9)]
    return [float(policy.insurance * policy.insures(offer)) for offer in offers]


def notes(*strategies, rules=None, **table):
    loaded = [load_strategy(strategy) for strategy in strategies]
    return " ".join(table_notes(loaded, Conditions.checked(rules, **table)))


def write(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    ("upper", "cards", "up", "expected"),
    [
        (overrides("always stand on T,T"), "T T", "6", "stand stand"),
        (overrides("never split"), "T T", "6", "stand stand"),
        (overrides("stand on 20"), "T T", "6", "stand split"),  # a total leaves a split alone
        (overrides("always stand on 16"), "T 4 2", "T", "stand stand"),
        (overrides("always stand on 16"), "8 8", "T", "split split"),
        (overrides("hit 15"), "T 5", "T", "hit hit"),
        (overrides("double 9"), "5 4", "7", "double double"),
        (overrides("never surrender"), "T 5", "T", "hit stand"),
        (overrides("stand on 13"), "T 2", "2", "hit stand"),
        (indices("stand 12 v 2 at 10"), "T 2", "2", "hit hit"),
        (indices("stand 10 v T at 0"), "6 4", "T", "hit stand"),
        (indices("surrender 12 v 2 at 9"), "T 2", "2", "hit surrender"),
    ],
)
def test_a_play_laid_over_indices(upper, cards, up, expected):
    assert plays(I18 + upper, cards, up) == expected


@pytest.mark.parametrize("lower", ["never split", "always stand on T,T", "always split"])
def test_an_index_wins_over_an_earlier_override(lower):
    assert plays(overrides(lower) + I18, "T T", "6") == "stand split"


def test_within_one_strategy_an_index_refines_an_override_but_obeys_a_never():
    own = indices("split T,T v 6 at 4, else stand", "stand 12 v 2 at 3")
    strategy = own.replace(overrides=["never split", "stand on 12"])
    assert (plays(strategy, "T T", "6"), plays(strategy, "T 2", "2")) == (
        "stand stand",
        "hit stand",
    )


def test_cover_in_a_file_plays_as_if_the_indices_had_been_struck_out():
    struck = [play.text for play in I18.indices if "pair T" not in play.text]
    strategies = [load_strategy(write("cover.toml", COVER)), I18.replace(indices=struck), I18]
    cover, without_them, i18 = plan_for(Conditions.checked(), strategies, 0).programs
    assert cover.fingerprint == without_them.fingerprint != i18.fingerprint
    assert notes("cover.toml") == ""


def test_the_order_is_kept_by_replace_by_content_and_by_compiled_tables():
    ban = overrides("never split")
    first, last, beside = ban + I18, I18 + ban, I18.replace(overrides=["never split"])
    assert plays(last.replace(name="x", overrides=["stand T,T"]), "T T", "6") == "stand stand"
    assert plays(first.replace(play=lambda hand: "hit"), "T 3", "6") == "hit hit"
    assert plays(first.replace(play=lambda hand: "hit"), "T T", "6") == "stand split"
    assert [layer["indices"] for layer in last.content()["layers"]] == [len(I18.indices), 0]
    players = plan_for(Conditions.checked("SP2"), [first, beside, last], 0).programs
    assert players[0].fingerprint != players[1].fingerprint == players[2].fingerprint


def test_many_layers_on_one_hand_are_not_asked_again_and_again():
    strategy = HI_LO
    for _ in range(50):
        strategy += indices("double 16 v T at 20") + overrides("hit 16")
    assert plays(strategy, "8 8", "T") == "split split"


def test_a_chart_hides_what_it_is_laid_over():
    assert plays("never-split+printed", "8 8", "6", [None]) == "split"
    assert plays("hi-lo-i18+printed", "T T", "6") == "stand stand"
    assert plays("printed+hi-lo-i18", "T T", "6") == "stand split"
    assert "those of hi-lo-i18. A chart or function hides" in notes("hi-lo-i18+printed")


def test_what_lies_beneath_shows_through_a_charts_gaps():
    write("gaps.csv", as_csv(table(without("hard 11"))))
    with pytest.warns(CutcardWarning, match="fills in hard 11"):
        strategy = load_strategy("never-double+gaps.csv", fill=True)
    assert [plays(strategy, cards, "6", [None]) for cards in ("6 5", "6 4")] == ["hit", "double"]


LOW = HI_LO.replace(insure=lambda hand: hand.count < 0)
HALF, QUARTER, NONE = (Strategy(insurance=amount) for amount in (0.5, 0.25, 0))


@pytest.mark.parametrize(
    ("lower", "upper", "expected", "lost"),
    [
        (I18, HALF, [0.5, 0.5], None),
        (I18, NONE, [0, 0], None),
        (I18, LOW, [0.5, 0], None),
        (QUARTER, I18, [0, 0.25], None),
        (LOW, I18, [0, 0.5], None),  # the note comes with the rules, as an index may not hold
        (NONE, I18, [0, 0.5], "insurance = 0."),
        (HALF, I18, [0, 0.5], "insurance = 0.5."),
        (HALF, QUARTER, [0.25, 0.25], "insurance = 0.5."),
        (indices("insure at 3"), LOW, [0.5, 0], "insure at 3."),
        (LOW, QUARTER, [0.25, 0.25], "the insure function."),
    ],
)
def test_later_insurance_wins(lower, upper, expected, lost):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert insured(lower + upper) == expected
    said = [str(note.message).partition("changes nothing: ")[2] for note in caught]
    assert said == ([lost] if lost else [])


@pytest.mark.parametrize(
    ("strategy", "rules", "note"),
    [
        (overrides("always split aces", "stand on 16"), None, ": always split aces."),
        (overrides("stand 16 v T", "stand on 16"), None, ": stand 16 v T."),
        (overrides("stand 16", "Stand 16"), None, ": Stand 16."),
        (overrides("double 9"), "D10", ": double 9."),
        (overrides("split 5,5", "never split"), None, ": split 5,5."),
        (I18 + overrides("stand on 20"), None, ": stand on 20."),
        (I18.replace(overrides=["stand T,T"]), None, ": stand T,T. Indices win over"),
        (indices("split T,T v 6 at 4") + overrides("stand T,T"), None, ": split T,T v 6 at 4."),
        (indices("surrender 14 v T at 3", "insure at 3"), "DAS", ": surrender 14 v T at 3."),
        (indices("insure at 25"), "CSM", ": insure at 25."),
        (indices("insure at 3").replace(insurance=0), None, ": insure at 3."),
        (indices("insure at 3 under H17").replace(insurance=0.2), None, "an insurance amount"),
        (LOW + I18, None, "an insure function"),
        (LOW.replace(insurance=0), None, "an insure function"),
        ("never-surrender", "DAS", ": those of never-surrender."),
        ("mimic-dealer+never-bust", None, ": those of mimic-dealer."),
        ("printed+always-stand", None, "never comes to its chart"),
    ],
)
def test_what_changes_nothing_is_named(strategy, rules, note):
    assert note in notes(strategy, rules=rules)


@pytest.mark.parametrize(
    "strategy",
    [
        overrides("never split", "split 8,8"),
        overrides("stand on 16 under H17", "stand on 15 unless LS"),
        overrides("stand hard 4"),  # only 2,2 that can't be split again
        Strategy(lambda hand: "stand" if 4 in hand.cards else hand.basic, overrides=["hit 16 v T"]),
        LOW + indices("insure on 20 at 1"),
    ],
)
def test_what_changes_something_or_was_meant_for_other_rules_gets_no_note(strategy):
    assert notes(strategy) == ""


@pytest.mark.parametrize("rules", ["6D H17 DAS", "1D D10 SP2 6:5", "8D ES ENHC", "2D ES10 OBO CSM"])
def test_the_built_ins_get_no_notes(rules):
    names = set(builtin_files()) - {"never-surrender", "hi-lo-i18", "discreet"}
    assert notes("discreet", rules=rules).startswith("discreet has plays that change nothing")
    assert notes(*names, rules=rules) == ""
    assert notes("hi-lo-i18", "printed+hi-lo-i18+never-double", rules=rules) == ""


def test_an_index_for_a_plain_total_gives_way_to_a_charlie():
    plain, named = indices("stand 16 v T at 0"), indices("stand 16 with 4 cards v T at 0")
    assert plays(plain, "T 6", "T", rules="charlie5") == "hit stand"
    assert plays(plain, "2 3 5 6", "T", rules="6D") == "hit stand"
    assert plays(plain, "2 3 5 6", "T", rules="charlie5") == "hit hit"
    assert plays(named, "2 3 5 6", "T", rules="charlie5") == "hit stand"


@pytest.mark.parametrize(
    ("sentence", "on_a_real_bet", "on_a_free_bet"),
    [("stand 16 v T at 0", "stand", "hit"), ("stand free 16 v T at 0", "hit", "stand")],
)
def test_an_index_is_for_a_free_bet_only_if_it_says_so(sentence, on_a_real_bet, on_a_free_bet):
    policy = policy_for(indices(sentence), as_rules("freebet"))
    hand = hand_of([9, 7])
    legal = legal_actions(policy.rules, hand, 10, 9, 2)
    for free, action in (False, on_a_real_bet), (True, on_a_free_bet):
        situation = situation_of(policy.rules, hand, 10, legal, True, free=free)
        assert policy.action(at_count(situation, 5)) == action


def test_a_way_of_converting_needs_a_balanced_count():
    assert notes("ko", "basic", true_count="round").startswith("true_count = round changes nothing")
    assert notes("basic", deck_estimate="exact").startswith("deck_estimate = exact changes")
    assert notes("ko", "hi-lo", true_count="round") == ""


@pytest.mark.parametrize(
    "command",
    [
        "run --rounds 1000 --strategy",
        "compare --rounds 1000 basic",
        "sessions --bankroll 9 --rounds 9 --sessions 9 --strategy",
        "replay --cards T,6,9,T,5 --strategy",
        "edge --strategy",
        "chart",
        "audit",
    ],
)
def test_every_command_gives_the_note_once(cli, command):
    told = cli(*command.split(), write("a.toml", 'overrides = ["split aces"]')).stderr
    assert told.count("change nothing under these rules: split aces.") == 1


def test_a_batch_gives_a_note_once_and_names_a_game():
    grid = {"rules": ["LS", "2D", "1D"], "strategies": "never-surrender", "rounds": 100}
    with pytest.warns(CutcardWarning, match="first game with this note is 2D") as caught:
        cutcard.batch(grid)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("source", "options", "note"),
    [
        ("basic", {"legend": "B=Ds"}, "The legend changes nothing"),
        ("printed", {"legend": "H=S"}, "The legend changes nothing"),
        (PRINTED_PATH, {"legend": "B=Ds"}, "The legend changes nothing"),
        (PRINTED_PATH, {"fill": True}, "fill changes nothing"),
        (max, {"fill": True}, "fill changes nothing"),
        ("own-legend.toml", {"legend": "B=S"}, "The legend changes nothing"),
        ("never-split+basic", {}, r"\+basic changes nothing in never-split\+basic"),
        ("no-chart.toml", {}, "no-chart.toml: fill changes nothing"),
        ("half.toml", {}, "half.toml: insurance = 0.5 changes nothing"),
    ],
)
def test_a_setting_that_nothing_uses(source, options, note):
    write("b.csv", as_csv(changed("hard 9", "2", "B")))
    write("own-legend.toml", 'chart = "b.csv"\nlegend = "B=Dh"')
    write("no-chart.toml", "fill = true")
    write("half.toml", 'chart = "hi-lo-i18"\ninsurance = 0.5')
    with pytest.warns(CutcardWarning, match=note):
        load_strategy(source, **options)


def test_one_chart_among_several_strategies_is_enough_for_a_legend(cli):
    write("b.csv", as_csv(changed("hard 9", "2", "B")))
    assert not cli("compare", "basic", "b.csv", "--legend", "B=S", "--rounds", 100).stderr
    cutcard.batch({"strategies": ["basic", "b.csv"], "legend": "B=S", "rounds": 100})
    with pytest.warns(CutcardWarning, match="The legend changes nothing"):
        cutcard.batch({"strategies": ["basic", "printed"], "legend": "B=S", "rounds": 100})


def cells_changed_at_zero(rules):
    basic, i18 = (policy_for(strategy, as_rules(rules)) for strategy in (HI_LO, I18))
    hands = [f"{low} {high}" for low in CARDS for high in CARDS if low <= high]
    met = [seen(cards, up, 0, basic.rules) for cards in hands for up in CARDS]
    return {(one.total, one.upcard) for one in met if basic.action(one) != i18.action(one)}


@pytest.mark.parametrize(
    "rules", ["ENHC", "H17 ENHC", "OBO LS", "ES", "H17 ES ENHC", "ES10", "D10"]
)
def test_the_illustrious_18_are_basic_strategy_at_a_neutral_count(rules):
    """But for 16 v T, whose index is 0."""
    assert cells_changed_at_zero(f"DAS {rules}") <= {(16, 10)}


@pytest.mark.parametrize(
    ("rules", "cards", "up", "expected"),
    [
        ("ENHC", "6 5", "A", "hit hit"),
        ("ENHC H17", "6 4", "A", "hit hit"),
        ("ENHC", "6 4", "T", "hit hit"),
        ("OBO", "6 5", "A", "hit double"),
        ("ENHC LS", "T 4", "T", "hit surrender"),
        ("ES", "T 5", "A", "surrender surrender"),
        ("ES10", "T 4", "T", "surrender surrender"),
        ("ES", "T 5", "9", "hit surrender"),
    ],
)
def test_the_illustrious_18_apply_only_where_they_are_right(rules, cards, up, expected):
    assert plays(I18, cards, up, rules=rules) == expected


def test_a_run_records_the_plays_that_applied_as_release_1_wrote_them():
    peek, enhc = (cutcard.simulate(rules, I18, 100).strategy_content for rules in ("LS", "ENHC"))
    assert peek.keys() == enhc.keys() == Strategy().content().keys() - {"unless"}
    assert "double hard 10 v T at 4, else hit" in set(peek["indices"]) - set(enhc["indices"])


def test_a_play_may_be_for_one_game_or_another():
    timid = overrides("stand on 12 under H17 or 2D DAS")
    played = [plays(timid, "T 2", "2", [0], rules) for rules in ("6D H17", "2D DAS", "6D DAS")]
    assert played == ["stand", "stand", "hit"]


@pytest.mark.parametrize("source", ['indices = ["stand 16 v T at 0"]', 'chart = "cells.csv"'])
def test_classic_indices_are_refused_in_another_game_wherever_they_were_written(source):
    write("cells.csv", as_csv(changed("hard 16", "T", "S 0+")))
    mine = load_strategy(write("mine.toml", f'count = "hi-lo"\nclassic_indices = true\n{source}'))
    with pytest.raises(cutcard.StrategyError, match="made for the classic game"):
        policy_for(mine, as_rules("freebet"))


def test_replace_does_not_drop_the_indices_in_a_new_charts_cells():
    frame = pd.read_csv(write("cells.csv", as_csv(changed("hard 16", "T", "S 2+"))))
    with pytest.raises(cutcard.StrategyError, match="indices in its cells"):
        HI_LO.replace(play=frame)
    assert plays(HI_LO.replace(play=frame, indices=[]), "T 6", "T") == "hit stand"


@pytest.mark.filterwarnings("error")
def test_hi_lo_is_assumed_only_for_a_whole_strategy_that_has_indices_and_no_count():
    path, zen = write("cells.csv", as_csv(changed("hard 16", "T", "S 2+"))), load_strategy("zen")
    for counted in Strategy(pd.read_csv(path), count="zen"), zen + path, path + zen:
        assert load_strategy(counted).count == zen.count
    assert load_strategy(Strategy(pd.read_csv(path)).replace(indices=[])).count is None
    with pytest.warns(CutcardWarning, match="played by Hi-Lo"):
        assert load_strategy(path + overrides("never split")).count == HI_LO.count


@pytest.mark.parametrize(
    ("strategy", "rules", "listed"),
    [("hi-lo-i18", "6D LS", 22), ("hi-lo-i18", "6D", 18), ("hi-lo-i18+never-split", "6D", 16)],
)
def test_a_card_lists_only_the_indices_that_are_played(strategy, rules, listed):
    assert len(read_card(strategy, rules, {"ramp": "0:1,2:4"}).marked.plays) == listed
