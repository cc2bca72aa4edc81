"""`replay` plays given cards by the rules' own steps, and tells what happens."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Unpack

import numpy as np

from ..betting.ramp import RampLike
from ..betting.stakes import Stakes
from ..errors import CutcardError, warn
from ..exact.basic_strategy import basic_chart, policy_for
from ..game.cards import CARDS, DECK, Card, card_name, card_words, copies_in, suited_card, value_of
from ..game.croupier import Croupier, Spot
from ..game.hand import Action, Hand, add_card, hand_of, splits_free
from ..game.payouts import DealerResult, Ending, Fate, Suiting, insurance_pays
from ..game.round import Split, Turn, game_of
from ..game.rules import RulesLike
from ..game.shoe import DealtShoe, Pack, deals_again, fixed_rounds, last_card
from ..index_search.own_indices import with_indices
from ..spec.conditions import Conditions, ViewOptions
from ..spec.conflicts import refuse_conflicts, table_features
from ..spec.keywords import takes_options
from ..strategy.chart import Chart
from ..strategy.counting import Counter, CountFunction
from ..strategy.layers import Mix, TwoWays
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.policy import Player, Toss
from ..strategy.situation import PLAYS, Situation, at_count
from ..strategy.strategy import Strategy, rules_for
from ..tables.answers import Answerer
from ..tables.encoding import ENDING_BITS
from ..tables.program import asked_program
from ..tables.questions import HELD_BITS, INSURE, PLAY, QUESTION, WAITING_SHIFT, as_bits, place_of
from .notes import warn_of_table
from .planning import check_seated, counter_for

MAX_CARDS = 10_000
_VERBS = {
    Action.HIT: "hits",
    Action.STAND: "stands on",
    Action.DOUBLE: "doubles",
    Action.SPLIT: "splits",
    Action.SURRENDER: "surrenders",
}
_VERBS_AFTER_A_DOUBLE = _VERBS | {Action.DOUBLE: "redoubles", Action.SURRENDER: "rescues"}
_ENDINGS = {Fate.BUST: "busts", Fate.CHARLIE: "is a Charlie"}
_SUITINGS = {Suiting.MIXED: "", Suiting.SUITED: " in one suit", Suiting.SPADES: " in spades"}
_DEALER_ENDINGS = {
    DealerResult.UNPLAYED: "has no need to draw",
    DealerResult.NATURAL: "has a natural",
    DealerResult.BUST: "busts",
    DealerResult.TWENTY_TWO: "has 22, which pushes",
}


@dataclass(frozen=True)
class Replay:
    """A replay tells the rounds that some cards make.

    `net` is in units, and `story` has a sentence for each step.
    """

    rules: str
    strategy: str
    rounds: int
    net: float
    cards_used: int
    running_count: float | None
    story: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        return "\n".join(self.story)


@takes_options
def replay(
    cards: str | Iterable[object],
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    *,
    ramp: RampLike | None = None,
    **options: Unpack[ViewOptions],
) -> Replay:
    """Play one seat with `cards`, in the order dealt from a new shoe. None is burnt.

    A card may have its suit, as in Qh. Cards left over after the last whole round are not used.

    >>> cutcard.replay("T 7 9 T").net
    1.0
    """
    conditions = Conditions.checked(rules_for(rules, strategy), **options)
    stakes, table = (
        Stakes.checked(ramp),
        table_features(conditions.rules, conditions.sees_hole_card),
    )
    if stakes.ramp and stakes.ramp.spots:
        raise CutcardError("A replay is of one spot. Drop the ramp's spots, or use log.")
    refuse_conflicts({"a replay", *table, *(stakes.ramp.features if stakes.ramp else ())})
    played = with_indices(load_strategy(strategy), conditions)
    check_seated(played, conditions)
    teller = _Teller(card_words(cards), conditions, played, stakes)
    # A function may be keeping a record of the replay, so no note is worth asking it more.
    warn_of_table([Strategy(count=played.count) if played.has_function else played], conditions)
    whole: Replay | None = None
    try:
        while teller.position < len(teller.words):
            teller.play_round()
            whole = teller.so_far()
    except _OutOfCards:
        if whole is None:
            told = " ".join(line.strip() for line in teller.story[1:])
            raise CutcardError(f"The cards run out in the first round. Add more. {told}") from None
    if whole is None:
        raise CutcardError('There are no cards to replay. Give some, as in "8 6 8 T 3 T 9 2".')
    if left := " ".join(teller.words[whole.cards_used :]):
        return replace(whole, story=(*whole.story, f"Left over, too few for a round: {left}."))
    return whole


class _OutOfCards(Exception):
    pass


class _GivenShoe(DealtShoe):
    """This deals the given cards from the `first` on, and checks each against what a shoe holds."""

    def __init__(self, pack: Pack, words: list[str], first: int, player: Player) -> None:
        super().__init__(pack, pack.size)
        self.first, self._words, self._player = first, words, player
        self._suited: list[Card | None] = []

    def word(self, position: int) -> str:
        return self._words[self.first + position]

    def card_at(self, position: int) -> Card | int:
        return self._suited[position] or self.cards[position]

    def suits_at(self, positions: Iterable[int]) -> list[str]:
        """Return the suits at these positions.

        A card that was given without one matches no other.
        """
        cards = {position: self._suited[position] for position in positions}
        if None in cards.values() and len({card.suit for card in cards.values() if card}) < 2:
            warn(
                f"The pay of {' '.join(map(self.word, cards))} depends on the suits, and is taken"
                " as for mixed ones. Give each card its suit, as in 7h."
            )
        return [card.suit if card else f"unknown {at}" for at, card in cards.items()]

    def extend(self) -> None:
        if (number := self.first + self.dealt + 1) > len(self._words):
            raise _OutOfCards
        word, counts, depletes = self.word(self.dealt), self.pack.counts, self.pack.depletion
        self.cards.append(card := value_of(word))
        self._suited.append(suited := suited_card(word))
        if (count := self._player.count) and count.counter.tag(suited or card) is None:
            raise CutcardError(
                f"Card {number} needs its suit, as in {word}h, for"
                f" {self._player.policy.strategy.name} to count it."
            )
        if self.dealt >= self.depth:  # it comes from the discards
            return
        if depletes and self.cards.count(card) > counts[CARDS.index(card)]:
            raise CutcardError(
                f"Card {number} is one {card_name(card)} more than a"
                f" {self._player.policy.rules.decks:g}D shoe holds. Use more decks."
            )
        held = copies_in(counts)[DECK.index(suited)] if suited else None
        if held is not None and (not held or self._suited.count(suited) * depletes > held):
            raise CutcardError(
                f"Card {number} is one {suited} more than the shoe holds, which is {held}."
            )


class _Player(Player):
    """This also asks a count function and a vectorized strategy, with arrays of one row."""

    def __init__(
        self, strategy: Strategy, conditions: Conditions, counter: Counter | None, toss: Toss
    ) -> None:
        self._answerer, self.counts = None, counter.counts if counter else range(1)
        self._question = np.zeros(1, QUESTION)
        self._counts_by_function = isinstance(strategy.count, CountFunction)
        if strategy.is_asked:
            policy = policy_for(strategy, conditions.rules, False, conditions.sees_hole_card)
            program = asked_program(policy, counter, basic_chart, conditions.rules)
            assert program.asked
            self._answerer, self.counts = Answerer(program.asked), program.counts
        for kind, key in ((PLAY, "play"), (INSURE, "insure")) if strategy.vectorized else ():
            if not isinstance(function := getattr(strategy, key), Chart | None):
                strategy = strategy.replace(**{key: TwoWays(function, partial(self._ask, kind))})
        glimpse = conditions.sees_hole_card
        policy = policy_for(strategy, conditions.rules, tabulated=False, sees_hole_card=glimpse)
        super().__init__(policy, counter, toss)

    def begin_round(self) -> None:
        self._question["splits"] = self._question["earlier"] = 0

    def follow(self, outcome: Turn | Split | Ending) -> None:
        """Keep what a question says of the other hands of a split."""
        question, one_waiting = self._question[0], 1 << WAITING_SHIFT
        if isinstance(outcome, Split):
            question["splits"] = (question["splits"] | outcome.card) + one_waiting
        elif isinstance(outcome, Ending) and question["splits"] >= one_waiting:
            code = 1 + game_of(self.policy.rules).endings.index(outcome)
            question["earlier"] = question["earlier"] << ENDING_BITS | code
            question["splits"] -= one_waiting

    def given_count(self, shoe: DealtShoe) -> int | None:
        """Return what a count function makes of the unseen cards, if the strategy has one."""
        self._question["unseen"] = [*shoe.unseen().values()]
        if self._answerer and self._counts_by_function:
            return int(self._answerer.counts(self._question)[0])
        return None

    def bet_bin(self, shoe: DealtShoe) -> int:
        if (count := self.given_count(shoe)) is None:
            return super().bet_bin(shoe)
        return min(max(count - self.counts[0], 0), len(self.counts) - 1)

    def situation(self, shoe: DealtShoe, turn: Turn, legal: frozenset[Action]) -> Situation:
        shown, count = super().situation(shoe, turn, legal), self.given_count(shoe)
        if self._answerer:
            question, game = self._question[0], game_of(self.policy.rules)
            question["turn"], question["upcard"] = place_of(game, turn), turn.upcard
            question["hole"] = shown.hole or 0
            question["held"] = sum(1 << HELD_BITS * CARDS.index(card) for card in shown.cards)
            is_early = game.surrenders_before_peek and Action.SURRENDER in legal
            question["peeked"] = game.has_hole_card and not (is_early and not turn.doubled)
            if self.count:
                question["tagged"] = round(self.count.tagged(shoe) * self.count.counter.scale)
                question["seen"] = shoe.seen
        return shown if count is None else at_count(shown, count)

    def _ask(self, kind: int, situation: Situation) -> object:
        assert self._answerer
        question = self._question.copy()
        question["legal"] = as_bits(situation.legal)
        question["peeked"] &= kind == PLAY
        (number,) = self._answerer.call(kind, question)
        return PLAYS[number] if kind == PLAY else bool(number)


class _Teller:
    """This plays the given cards, and is the witness who tells each step."""

    def __init__(
        self, words: list[str], conditions: Conditions, strategy: Strategy, stakes: Stakes
    ) -> None:
        if len(words) > MAX_CARDS:
            raise CutcardError(f"A replay takes at most {MAX_CARDS:,} cards, not {len(words):,}.")
        for word in words:
            value_of(word)  # which refuses what is no card
        self.words = [str(suited_card(word) or word.upper()) for word in words]
        self.rules = conditions.rules
        self.croupier = Croupier(game_of(self.rules), self, conditions.sees_hole_card > 0)
        counter = counter_for(strategy, conditions)
        self.player = _Player(strategy, conditions, counter, self._likeliest)
        self.bets = stakes.bets(self.player.counts)
        self.shoe = _GivenShoe(self.croupier.game.pack, self.words, 0, self.player)
        self.rounds = self.shuffled_after = self.hands_ended = 0
        self.net, self.story, self.dealers_hand = Fraction(0), list[str](), Hand()

    @property
    def position(self) -> int:
        return self.shoe.first + self.shoe.dealt

    def so_far(self) -> Replay:
        name, running = self.player.policy.strategy.name, self._running_count()
        net, story = float(self.net), tuple(self.story)
        return Replay(str(self.rules), name, self.rounds, net, self.position, running, story)

    def play_round(self) -> None:
        played, limit = self.rounds - self.shuffled_after, fixed_rounds(self.rules, 1) or math.inf
        if played and not deals_again(self.shoe.dealt, last_card(self.rules), played, limit):
            self.shuffled_after = self.rounds
            self.shoe = _GivenShoe(self.shoe.pack, self.words, self.position, self.player)
            self.story.append("The shoe is shuffled.")
        self.rounds, at = self.rounds + 1, ""
        if count := self.player.betting_count:
            aces = ", with the aces" if count.counter.adds_aces else ""
            at = f" at a count of {count.value(self.shoe)}{aces}"
        elif (given := self.player.given_count(self.shoe)) is not None:
            at = f" at a count of {given}"
        bet = Fraction(str(self.bets[self.player.bet_bin(self.shoe)]))
        self.story.append(f"Round {self.rounds}: the bet is {float(bet):g}{at}.")
        spot = self.croupier.play(self.shoe, partial(self.player.answer, self.shoe))
        self._settle(spot, bet)

    def dealt(self, upcard: int) -> None:
        one, shown, other = (self.shoe.word(self.shoe.round_start + at) for at in range(3))
        self.player.begin_round()
        self.hands_ended, self.dealers_hand = 0, hand_of([upcard])
        if hole := self.shoe.hole_in_view:
            self.dealers_hand = add_card(self.dealers_hand, hole)
            second = "and" if self.rules.exposed else "and lets the player glimpse"
            shown += f" {second} {self.words[self.position - 1]}: {_total(self.dealers_hand)}"
        self._tell(f"The player is dealt {one} and {other}. The dealer shows {shown}.")

    def offered_insurance(self, taken: bool) -> None:
        self._tell(f"The player {'takes' if taken else 'declines'} insurance.")

    def acted(
        self,
        turn: Turn,
        legal: frozenset[Action],
        action: Action,
        outcome: Turn | Split | Ending,
    ) -> None:
        fate = outcome.fate if isinstance(outcome, Ending) else None
        self.hands_ended += fate is not None
        self.player.follow(outcome)
        if fate in _ENDINGS:
            self._tell(f"The hand {_ENDINGS[fate]}.")
        elif isinstance(outcome, Split):
            free = ", free" if splits_free(self.rules, outcome.card) else ""
            self._tell(f"The player splits the {card_name(outcome.card)}s{free}.")
        elif len(legal) > 1:
            verb = (_VERBS_AFTER_A_DOUBLE if turn.doubled else _VERBS)[action]
            free = ", free" if isinstance(outcome, Turn) and outcome.free > turn.free else ""
            self._tell(f"The player {verb} {_total(turn.hand)}{free}.")

    def received(self, turn: Turn) -> None:
        taker = f"Split hand {self.hands_ended + 1}" if turn.split_card else "The player"
        self._tell(f"{taker} gets {self.words[self.position - 1]}: {_total(turn.hand)}.")

    def peek_found_natural(self) -> None:
        peeks = "The dealer peeks, and the round is over."
        self._tell("That ends the round." if self.rules.exposed else peeks)

    def turned_hole_card(self, position: int) -> None:
        self.dealers_hand = add_card(self.dealers_hand, self.shoe.cards[position])
        self._tell(f"The dealer turns {self.shoe.word(position)}: {_total(self.dealers_hand)}.")

    def dealer_drew(self, card: int) -> None:
        self.dealers_hand = hand = add_card(self.dealers_hand, card)
        self._tell(f"The dealer draws {self.words[self.position - 1]}: {_total(hand)}.")

    def _likeliest(self, mix: Mix) -> Action:
        self._tell(f"The player would {mix}. A replay takes the likeliest.")
        return mix.likeliest

    def _settle(self, spot: Spot, bet: Fraction) -> None:
        game, insurance = self.croupier.game, self.player.policy.insurance
        self._tell(f"The dealer {_DEALER_ENDINGS.get(spot.dealer, 'stands')}.")
        for place, pays in enumerate(spot.hands_pay(game)):
            hand = f"Hand {place + 1}" if len(spot.endings) > 1 else "The hand"
            ending = spot.endings[place]
            free = "" if ending.staked else ", on a free bet,"
            won = _won(bet, pays) if pays or ending.staked else "wins nothing"
            self._tell(f"{hand}{free}{_made(ending)} {won}.")
        if spot.insured:
            self._tell(f"The insurance {_won(bet, insurance_pays(insurance, spot.dealer))}.")
        net, running = bet * spot.net(game, insurance), self._running_count()
        self.net += net
        counted = "" if running is None else f" The running count is {running:+g}."
        self._tell(f"Net: {float(net):+g}.{counted}")

    def _running_count(self) -> float | None:
        if self.player.count is None:
            return None
        running = self.player.count.running(self.shoe)
        return int(running) if running == int(running) else running

    def _tell(self, sentence: str) -> None:
        self.story.append(f"  {sentence}")


def _made(ending: Ending) -> str:
    names = {Fate.NATURAL: "a natural", Fate.TWENTY_ONE: ending.bonus or "21"}
    return (
        f" is {names[ending.fate]}{_SUITINGS[ending.suiting]}, and" if ending.fate in names else ""
    )


def _total(hand: Hand) -> str:
    return f"soft {hand.total}" if hand.soft else str(hand.total)


def _won(bet: Fraction, pays: Fraction) -> str:
    if not bet:
        return "has no bet on it"
    return f"{'wins' if pays > 0 else 'loses'} {float(abs(bet * pays)):g}" if pays else "pushes"
