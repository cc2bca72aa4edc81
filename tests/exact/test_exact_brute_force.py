"""The analyser against slow and obvious enumerations, on shoes small enough for them."""

from collections import Counter
from functools import cache

import pytest

import cutcard
from cutcard.exact.basic_strategy import policy_for
from cutcard.exact.edge import policy_edge
from cutcard.exact.hands import Shoe
from cutcard.game.payouts import DealerResult, Ending, mean_pays
from cutcard.game.round import Playing, Resume, Round, Seat, game_of
from cutcard.strategy.layers import chances_of
from cutcard.strategy.situation import situation_at

pytestmark = pytest.mark.kernel

ONE_DECK = Counter({card: 16 if card == 10 else 4 for card in range(2, 12)})


def draws(shoe):
    """Each card's value and chance, with the shoe that it leaves. A shoe is a sorted tuple."""
    assert shoe, "the shoe ran out"
    for card, count in Counter(shoe).items():
        place = shoe.index(card)
        yield card, count / len(shoe), shoe[:place] + shoe[place + 1 :]


def mean(shoe, value):
    return sum(chance * value(card, rest) for card, chance, rest in draws(shoe))


def total(cards):
    hard = sum(1 if card == 11 else card for card in cards)
    return hard + 10 if 11 in cards and hard <= 11 else hard


@cache
def showdown(totals, dealer, shoe):
    """The net result of hands that have finished. The dealer stands on soft 17."""
    if total(dealer) < 17:
        return mean(shoe, lambda card, rest: showdown(totals, (*dealer, card), rest))
    made = total(dealer) if total(dealer) <= 21 else 0
    return sum(-1 if own > 21 else (own > made) - (own < made) for own in totals)


def without_peeking(cards, upcard, shoe):
    """Each action's value where the dealer can have no natural, or one wins as any 21 would."""

    def stand(held, left):
        return showdown((total(held),), (upcard,), left)

    def hit(held, left):
        return mean(left, lambda card, rest: best((*held, card), rest))

    def best(held, left):
        return max(stand(held, left), hit(held, left)) if total(held) < 21 else stand(held, left)

    double = 2 * mean(shoe, lambda card, rest: stand((*cards, card), rest))
    return {"stand": stand(cards, shoe), "hit": hit(cards, shoe), "double": double}


def analysed(cards, upcard, shoe, rules):
    removed = ONE_DECK - Counter([*cards, upcard, *shoe])
    return cutcard.hand(cards, upcard, rules, removed=removed.elements()).to_dict()


@pytest.mark.parametrize(("cards", "upcard"), [((10, 2), 4), ((11, 6), 9), ((5, 4), 2)])
def test_hand_values_match_an_independent_enumeration(cards, upcard):
    shoe = (2, 3, 5, 5, 6, 7, 8, 9, 10, 10, 10, 11)
    expected = without_peeking(cards, upcard, shoe)
    assert analysed(cards, upcard, shoe, "1D S17") == pytest.approx(expected, abs=1e-12)


def test_values_after_a_peek_allow_for_what_it_tells_of_the_shoe():
    shoe = (3, 4, 5, 6, 7, 9, 10, 10, 10, 10, 11)
    holes = [(card, chance, rest) for card, chance, rest in draws(shoe) if card != 10]

    def after_peek(value):
        weighted = sum(chance * value((11, hole), rest) for hole, chance, rest in holes)
        return weighted / sum(chance for _, chance, _ in holes)

    def one_card(dealer, left):
        return mean(left, lambda card, rest: showdown((total((9, 2, card)),), dealer, rest))

    values = analysed((9, 2), 11, shoe, "1D S17 LS")
    assert values["stand"] == pytest.approx(after_peek(lambda *seen: showdown((11,), *seen)))
    assert values["double"] == pytest.approx(2 * after_peek(one_card))
    assert values["surrender"] == pytest.approx(-0.5)


@pytest.mark.parametrize(("rules", "most"), [("1D SP2", 2), ("1D SP3 RSA", 3), ("1D SP4 RSA", 4)])
def test_split_aces_match_an_independent_enumeration(rules, most):
    shoe = (*(7, 8, 9) * 2, *(10,) * 10, 11, 11)

    def split(done, waiting, left):
        def dealt(card, rest):
            if card == 11 and len(done) + waiting < most:
                return split(done, waiting + 1, rest)
            return split((*done, total((11, card))), waiting - 1, rest)

        return mean(left, dealt) if waiting else showdown(tuple(sorted(done)), (6,), left)

    assert analysed((11, 11), 6, shoe, rules)["split"] == pytest.approx(split((), 2, shoe))


def dealt_out(policy, shoe):
    """The house edge, by putting every order of the cards through the steps of a round."""
    rules, steps = policy.rules, Round(game_of(policy.rules), keep_cards=True)

    def over_actions(turn, value):
        decision = policy.decision(situation_at(rules, turn, steps.legal(turn)))
        return sum(chance * value(action) for action, chance in chances_of(decision).items())

    def played(turn, *state):
        return over_actions(turn, lambda action: acted(steps.act(turn, action).outcome, *state))

    def acted(outcome, seat, left, endings, remembered):
        state = steps.follow(seat, outcome)
        endings += (outcome,) if isinstance(outcome, Ending) else ()
        return value(remembered if state is Resume.REMEMBERED else state, left, endings, remembered)

    @cache
    def value(state, left, endings, remembered):
        if isinstance(state, DealerResult):
            *others, last = endings
            net = sum(mean_pays(rules, ending, state, last=False) for ending in others)
            return float(net + mean_pays(rules, last, state))

        def dealt(card, rest):
            if isinstance(state, Playing):
                return played(steps.deal(state.turn, card), state.seat, rest, endings, remembered)
            return value(steps.draw(state, card), rest, endings, remembered)

        return mean(left, dealt)

    def opened(cards, left):
        if len(cards) < 3 + steps.game.has_hole_card:
            return mean(left, lambda card, rest: opened((*cards, card), rest))
        first, upcard, second, hole = (*cards, None)[:4]
        turn, dealer = steps.first_turn(first, second, upcard), steps.remember(upcard, hole, False)
        if dealer is DealerResult.NATURAL:
            return over_actions(
                turn, lambda act: value(dealer, left, (steps.cut_short(turn, act),), dealer)
            )
        return played(turn, Seat(upcard), left, (), dealer)

    return -opened((), shoe)


def by_the_cards(seen):
    """Splits all but tens, and hits a hand with an ace in it further than others."""
    if "split" in seen.legal and seen.pair != 10:
        return "split"
    if "double" in seen.legal and seen.total in (13, 10 + seen.free):
        return "double"
    if "surrender" in seen.legal and seen.total == 16 - seen.doubled:
        return "surrender"
    aims_high = seen.free or 11 in seen.cards
    return "hit" if "hit" in seen.legal and seen.total < 13 + 5 * aims_high else "stand"


def by_chance(seen):
    """Splits at a chance that depends on whose bet it is, and mixes two other actions."""
    weights = {"stand": 1, "split": 1 + 3 * seen.free, "double": seen.total == 12, "surrender": 1}
    weights["hit"] = 2 * (seen.total < 13)
    whole = sum(weights[action] for action in seen.legal)
    return {action: weights[action] / whole for action in seen.legal}


@pytest.mark.parametrize(
    ("rules", "strategy", "cards"),
    [
        ("H17 DAS LS", "basic", {8: 7, 10: 8, 11: 2}),
        ("S17 DAS SP3 RSA HSA ES ENHC 6:5", by_the_cards, {6: 4, 10: 8, 11: 4}),
        ("H17 DAS SP4 RSA ES10 OBO", by_the_cards, {6: 6, 10: 8, 11: 3}),
        ("S17 SP2 LS OBO charlie5", "basic", {2: 5, 10: 8, 11: 3}),
        ("S17 SP3 RSA HSA OBO charlie5", by_the_cards, {2: 7, 10: 7, 11: 3}),
        ("S17 SP2 HSA ENHC charlie5", by_the_cards, {2: 5, 10: 8, 11: 3}),
        ("S17 freebet OBO 21wins DAN", by_the_cards, {5: 6, 10: 11, 11: 2}),
        ("H17 freebet SP3 ENHC tieslose DSA", by_the_cards, {6: 5, 10: 9, 11: 3}),
        ("H17 spanish21 SP3 redouble2 OBO suitedBJ=2:1", "basic", {7: 6, 10: 7, 11: 3}),
        ("S17 DAS SP2 DSA rescue redouble1 5card21=3:1", by_the_cards, {2: 4, 10: 9, 11: 4}),
        ("S17 DAS SP4 ES", by_chance, {6: 7, 10: 9, 11: 1}),
        ("S17 freebet SP4 OBO", by_chance, {8: 7, 10: 7, 11: 2}),
    ],
)
def test_the_edge_with_resplits_matches_dealing_every_order_of_a_small_shoe(rules, strategy, cards):
    policy = policy_for(cutcard.load_strategy(strategy), cutcard.Rules.parse(rules))
    exact = policy_edge(policy, Shoe(tuple(cards.get(card, 0) for card in range(2, 12))))
    assert exact == pytest.approx(dealt_out(policy, tuple(Counter(cards).elements())), abs=1e-12)


def infinite_charlie_return(charlie):
    """The return of the best play with infinite decks, S17, DAS, one split and a Charlie."""
    chances = {card: count / 52 for card, count in ONE_DECK.items()}

    def over_cards(value):
        return sum(chance * value(card) for card, chance in chances.items())

    def plus(cards, card):
        return tuple(sorted((*cards, card)))

    @cache
    def against(own, dealer):
        if own > 21:
            return natural(dealer[0]) - 1
        if dealer == (10, 11):
            return 0  # the bet lost to a natural is taken in `opening`
        if total(dealer) < 17:
            return over_cards(lambda card: against(own, plus(dealer, card)))
        return 1 if total(dealer) > 21 else (own > total(dealer)) - (own < total(dealer))

    def natural(upcard):
        return chances.get(21 - upcard, 0)

    @cache
    def best(cards, upcard):
        stand = against(total(cards), (upcard,))
        if total(cards) > 21 or len(cards) == charlie:
            return stand if total(cards) > 21 else 1 - natural(upcard)
        hit = over_cards(lambda card: best(plus(cards, card), upcard))
        double = 2 * over_cards(lambda card: against(total((*cards, card)), (upcard,)))
        return max(stand, hit, double if len(cards) == 2 else stand)

    def opening(first, second, upcard):
        if first + second == 21:
            return 1.5 * (1 - natural(upcard))
        value = best(plus((first,), second), upcard)
        if first == second == 11:
            value = max(value, 2 * over_cards(lambda card: against(total((11, card)), (upcard,))))
        elif first == second:
            value = max(value, 2 * over_cards(lambda card: best(plus((first,), card), upcard)))
        return value - natural(upcard)

    return over_cards(
        lambda up: over_cards(lambda one: over_cards(lambda two: opening(one, two, up)))
    )


def test_a_five_card_charlie_matches_an_independent_recursion():
    edge = cutcard.edge("infinite S17 DAS SP2 charlie5", optimal=True)
    assert edge == pytest.approx(-infinite_charlie_return(5), abs=1e-10)
