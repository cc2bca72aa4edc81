"""`replay` plays given cards by the rules' own steps, and tells what happens."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Unpack

from ..betting.ramp import RampLike
from ..betting.stakes import Stakes
from ..errors import CutcardError
from ..game.cards import card_name, card_words, suited_card, value_of
from ..game.hand import Action, Hand, add_card, hand_of, offers_insurance, splits_free
from ..game.payouts import (
    DealerResult,
    Ending,
    Fate,
    Suiting,
    insurance_pays,
    suited_cards,
    suiting_of,
)
from ..game.round import Dealer, Drawing, Playing, Resume, Round, Seat, Split, Turn, game_of
from ..game.rules import RulesLike
from ..game.shoe import deals_again, fixed_rounds, last_card
from ..index_search.own_indices import with_indices
from ..spec.conditions import Conditions, ViewOptions
from ..spec.conflicts import refuse_conflicts, table_features
from ..spec.keywords import takes_options
from ..strategy.layers import Mix
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, rules_for
from .notes import warn_of_table
from .planning import check_seated
from .replay_seat import GivenShoe, OutOfCards, Player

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
    stakes = Stakes.checked(ramp)
    table = table_features(conditions.rules, conditions.sees_hole_card)
    if stakes.ramp and stakes.ramp.spots:
        raise CutcardError("A replay is of one spot. Drop the ramp's spots, or use log.")
    refuse_conflicts({"a replay", *table, *(stakes.ramp.features if stakes.ramp else ())})
    played = with_indices(load_strategy(strategy), conditions)
    check_seated(played, conditions)
    croupier = _Croupier(card_words(cards), conditions, played, stakes)
    # A function may be keeping a record of the replay, so no note is worth asking it more.
    warn_of_table([Strategy(count=played.count) if played.has_function else played], conditions)
    whole: Replay | None = None
    try:
        while croupier.position < len(croupier.words):
            croupier.play_round()
            whole = croupier.so_far()
    except OutOfCards:
        if whole is None:
            told = " ".join(line.strip() for line in croupier.story[1:])
            raise CutcardError(f"The cards run out in the first round. Add more. {told}") from None
    if whole is None:
        raise CutcardError('There are no cards to replay. Give some, as in "8 6 8 T 3 T 9 2".')
    if left := " ".join(croupier.words[whole.cards_used :]):
        return replace(whole, story=(*whole.story, f"Left over, too few for a round: {left}."))
    return whole


class _Croupier:
    """This deals the given cards, and tells each step.

    It knows the order of dealing, and takes every other rule from `Round`.
    """

    def __init__(
        self, words: list[str], conditions: Conditions, strategy: Strategy, stakes: Stakes
    ) -> None:
        if len(words) > MAX_CARDS:
            raise CutcardError(f"A replay takes at most {MAX_CARDS:,} cards, not {len(words):,}.")
        for word in words:
            value_of(word)  # which refuses what is no card
        self.words = [str(suited_card(word) or word.upper()) for word in words]
        self.rules, self.game = conditions.rules, game_of(conditions.rules)
        self.steps = Round(self.game, keep_cards=True)
        self.shows_hole_card = self.rules.exposed or conditions.sees_hole_card > 0
        self.player = Player(strategy, conditions)
        self.bets = stakes.bets(self.player.counts)
        self.shoe = GivenShoe(self.game.pack, self.words, 0, self.player)
        self.rounds = self.shuffled_after = 0
        self.net, self.story = Fraction(0), list[str]()
        self.endings: list[Ending] = []  # of this round's hands
        # The positions of the cards of each hand that hasn't ended. The last is the one in play.
        self.held: list[list[int]] = []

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
            self.shoe = GivenShoe(self.shoe.pack, self.words, self.position, self.player)
            self.story.append("The shoe is shuffled.")
        self.rounds += 1
        bet, (turn, hole) = self._bet(), self._deal()
        insured = self._offer_insurance(turn)
        dealer = self.steps.remember(turn.upcard, hole, insured)
        if dealer is DealerResult.NATURAL:
            self._cut_short(turn)
        else:
            dealer = self._play_hands(turn, dealer)
        self._settle(bet, insured, self._play_dealer(dealer, turn.upcard, hole))

    def _bet(self) -> Fraction:
        count, counts = self.player.betting_count(self.shoe), self.player.counts
        bet = Fraction(str(self.bets[min(max((count or 0) - counts[0], 0), len(counts) - 1)]))
        at = "" if count is None else f" at a count of {count}"
        if self.player.counter and self.player.counter.betting.adds_aces:
            at += ", with the aces"
        self.story.append(f"Round {self.rounds}: the bet is {float(bet):g}{at}.")
        return bet

    def _deal(self) -> tuple[Turn, int | None]:
        """Deal the opening cards, and return the first hand and the hole card."""
        shoe = self.shoe
        shoe.round_start = start = shoe.dealt
        self.endings, self.held = [], [[start, start + 2]]
        self.player.begin_round()
        first, upcard, second = shoe.draw(), shoe.draw(), shoe.draw()
        hole = shoe.draw() if self.game.has_hole_card else None
        one, shown, other = (shoe.word(start + at) for at in range(3))
        if hole and self.shows_hole_card:
            shoe.hole_in_view = hole
            shown += " and" if self.rules.exposed else " and lets the player glimpse"
            shown += f" {shoe.word(start + 3)}: {_total(hand_of([upcard, hole]))}"
        elif hole:
            shoe.face_down = start + 3
        self._tell(f"The player is dealt {one} and {other}. The dealer shows {shown}.")
        return self.steps.first_turn(first, second, upcard), hole

    def _offer_insurance(self, turn: Turn) -> bool:
        if not (offers_insurance(turn.upcard) and self.game.has_insurance):
            return False
        taken = self.player.insures(self.shoe, turn, self.steps.legal(turn))
        self._tell(f"The player {'takes' if taken else 'declines'} insurance.")
        return taken

    def _cut_short(self, turn: Turn) -> None:
        """End the hand at the dealer's natural, which only an early surrender comes before."""
        is_early = self.game.surrenders_before_peek and Action.SURRENDER in self.steps.legal(turn)
        action = self._chosen(turn) if is_early else Action.STAND
        self._follow(ending := self.steps.cut_short(turn, action))
        if ending.fate is Fate.SURRENDERED:
            self._tell_action(turn, action, ending)
        peeks = "The dealer peeks, and the round is over."
        self._tell("That ends the round." if self.rules.exposed else peeks)

    def _play_hands(self, turn: Turn, remembered: Dealer) -> Dealer:
        """Play the seat's hands, and return the dealer who is then left to play."""
        seat = Seat(turn.upcard)
        while True:
            outcome = self.steps.act(turn, action := self._chosen(turn)).outcome
            self._tell_action(turn, action, outcome)
            self._follow(outcome)
            state = self.steps.follow(seat, outcome)
            if not isinstance(state, Playing):
                return remembered if isinstance(state, Resume) else state
            self.held[-1].append(self.shoe.dealt)
            turn, seat = self.steps.deal(state.turn, self.shoe.draw()), state.seat
            taker = f"Split hand {len(self.endings) + 1}" if turn.split_card else "The player"
            self._tell(f"{taker} gets {self.words[self.position - 1]}: {_total(turn.hand)}.")

    def _chosen(self, turn: Turn) -> Action:
        legal = self.steps.legal(turn)
        decision = self.player.decision(self.shoe, turn, legal) if len(legal) > 1 else Action.STAND
        if isinstance(decision, Mix):
            self._tell(f"The player would {decision}. A replay takes the likeliest.")
            return decision.likeliest
        return decision

    def _follow(self, outcome: Turn | Split | Ending) -> None:
        """Keep track of where each hand's cards lie, and give an ending their suits."""
        self.player.follow(outcome)
        if isinstance(outcome, Split):
            self.held += [[position] for position in reversed(self.held.pop())]
        elif isinstance(outcome, Ending):
            positions = self.held.pop()
            if suited_cards(self.rules, outcome):
                outcome = outcome._replace(suiting=suiting_of(self.shoe.suits_at(positions)))
            self.endings.append(outcome)

    def _tell_action(self, turn: Turn, action: Action, outcome: Turn | Split | Ending) -> None:
        if isinstance(outcome, Ending) and outcome.fate in _ENDINGS:
            self._tell(f"The hand {_ENDINGS[outcome.fate]}.")
        elif isinstance(outcome, Split):
            free = ", free" if splits_free(self.rules, outcome.card) else ""
            self._tell(f"The player splits the {card_name(outcome.card)}s{free}.")
        elif len(self.steps.legal(turn)) > 1:
            verb = (_VERBS_AFTER_A_DOUBLE if turn.doubled else _VERBS)[action]
            free = ", free" if isinstance(outcome, Turn) and outcome.free > turn.free else ""
            self._tell(f"The player {verb} {_total(turn.hand)}{free}.")

    def _play_dealer(self, dealer: Dealer, upcard: int, hole: int | None) -> DealerResult:
        shoe, hand = self.shoe, hand_of([upcard, hole] if hole else [upcard])
        if shoe.face_down is not None:
            self._tell(f"The dealer turns {shoe.word(shoe.face_down)}: {_total(hand)}.")
        shoe.face_down = shoe.hole_in_view = None
        while isinstance(dealer, Drawing):
            dealer = self.steps.draw(dealer, card := shoe.draw())
            hand = add_card(hand, card)
            self._tell(f"The dealer draws {self.words[self.position - 1]}: {_total(hand)}.")
        self._tell(f"The dealer {_DEALER_ENDINGS.get(dealer, 'stands')}.")
        return dealer

    def _settle(self, bet: Fraction, insured: bool, dealer: DealerResult) -> None:
        net = Fraction(0)
        for number, ending in enumerate(self.endings, start=1):
            net += (pays := self.game.pays(ending, dealer, number == len(self.endings)))
            hand = f"Hand {number}" if len(self.endings) > 1 else "The hand"
            free = "" if ending.staked else ", on a free bet,"
            won = _won(bet, pays) if pays or ending.staked else "wins nothing"
            self._tell(f"{hand}{free}{_made(ending)} {won}.")
        if insured:
            net += (pays := insurance_pays(self.player.policy.insurance, dealer))
            self._tell(f"The insurance {_won(bet, pays)}.")
        self.net += bet * net
        running = self._running_count()
        counted = "" if running is None else f" The running count is {running:+g}."
        self._tell(f"Net: {float(bet * net):+g}.{counted}")

    def _running_count(self) -> float | None:
        if (counter := self.player.counter) is None:
            return None
        running = counter.start + self.shoe.tagged(counter)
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
