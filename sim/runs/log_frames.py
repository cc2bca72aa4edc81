"""This module turns a transcript into a DataFrame, by round or by decision.

The same few steps come up again and again. So a whole transcript is read at once, a step deep at a
time, and Python is asked about each distinct step only once.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ..arrays import Array
from ..betting.stakes import Stakes, bets_by_row
from ..engine.plan import Plan, coin_key, glimpses
from ..engine.transcript import END, FIRST_CARD, NO_ACTION, SECOND_CARD, SUITED, UPCARD, Transcript
from ..game.cards import CARDS, DECK, card_name
from ..game.hand import Action, Hand, add_card, is_natural, offers_insurance
from ..game.payouts import DealerResult, Ending
from ..game.round import Game, Playing, Round, Seat, Turn, game_of
from ..strategy.chart import ROWS
from ..strategy.counting import Counter
from ..tables.encoding import ACTIONS

State = TypeVar("State", bound=Hashable)

BETWEEN_HANDS = " | "
_SYMBOL_BITS, _ENDS = 17, 1 << 16  # a symbol is a card, an action above it, and this flag

_NAMES = {card: card_name(card) for card in CARDS} | dict(enumerate(map(str, DECK), SUITED))
VALUES = np.arange(END + 1)  # of a transcript's cards
VALUES[SUITED : SUITED + len(DECK)] = [card.value for card in DECK]


class Scanned(NamedTuple, Generic[State]):
    """These are the distinct states that some steps led to."""

    states: list[State]
    after: Array  # for each step, the place of the state that it led to


def scanned(
    symbols: Array, starts: Array, first: State, following: Callable[[State, int], State]
) -> Scanned[State]:
    """Follow the symbols from each of the `starts` to an END, from the `first` state."""
    places, after = {first: 0}, np.zeros(len(symbols), np.int32)
    at, reached = starts, np.zeros(len(starts), np.int64)
    while len(at):
        which, keys = pd.factorize(reached << _SYMBOL_BITS | symbols[at])
        states, steps = list(places), (divmod(key, 1 << _SYMBOL_BITS) for key in keys.tolist())
        made = [places.setdefault(following(states[old], new), len(places)) for old, new in steps]
        after[at] = reached = np.array(made)[which]
        going_on = symbols[at + 1] & END != END
        at, reached = at[going_on] + 1, reached[going_on]
    return Scanned(list(places), after)


def starts_of(cards: Array) -> Array:
    return np.concatenate([[0], np.flatnonzero(cards == END)[:-1] + 1])


class Moment(NamedTuple):
    """A moment is a hand that has just had a card. `chosen` is None unless a play was chosen."""

    turn: Turn
    legal: frozenset[Action]
    chosen: Action | None
    ends: bool
    following: Playing | None
    declined: bool = False  # to surrender early, and the peek then found a natural


class HandReader:
    """This follows a transcript's steps by the rules.

    Until a hand has two cards, its state is just its cards so far.
    """

    def __init__(self, game: Game) -> None:
        self.game, self._steps = game, Round(game)
        self._cached = lru_cache(1 << 17)(self._following)

    def moments(self, steps: Array, starts: Array) -> Scanned[Moment | tuple[int, ...]]:
        symbols = steps["action"].astype(np.int32) << 8 | VALUES[steps["card"]]
        return scanned(symbols, starts, (), self._cached)

    def _following(self, state: Moment | tuple[int, ...], symbol: int) -> Moment | tuple[int, ...]:
        place, card = divmod(symbol, 1 << 8)
        if isinstance(state, Moment):
            assert state.following
            turn, seat = self._steps.deal(state.following.turn, card), state.following.seat
        elif len(state) == 2:
            turn, seat = self._steps.first_turn(state[1], card, state[0]), Seat(state[0])
        else:
            return *state, card
        legal = self._steps.legal(turn)
        if place == NO_ACTION:
            declined = self.game.surrenders_before_peek and Action.SURRENDER in legal
            return Moment(turn, legal, None, True, None, declined)
        outcome = self._steps.act(turn, ACTIONS[place]).outcome
        following = self._steps.follow(seat, outcome)
        chosen, ends = ACTIONS[place] if len(legal) > 1 else None, isinstance(outcome, Ending)
        return Moment(
            turn, legal, chosen, ends, following if isinstance(following, Playing) else None
        )


class Story(NamedTuple):
    """A story is a spot so far, in words. A hand that had no choice has a dash for its actions."""

    earlier: str = ""  # the finished hands
    hand: str = ""
    waiting: tuple[str, ...] = ()  # the cards that were split off, the next one last
    earlier_actions: str = ""
    own_actions: str = ""
    splits: bool = False  # what the latest action does
    ends: bool = False

    @property
    def cards(self) -> str:
        return self.earlier + self.hand

    @property
    def actions(self) -> str:
        return self.earlier_actions + (self.own_actions or "-")

    @property
    def hand_number(self) -> int:
        return self.earlier.count(BETWEEN_HANDS) + 1


def stories(
    steps: Array, starts: Array, moments: Scanned[Moment | tuple[int, ...]]
) -> Scanned[Story]:
    marks = np.array([_mark(moment) for moment in moments.states], np.int32)
    return scanned(marks[moments.after] | steps["card"], starts + FIRST_CARD, Story(), _told)


def _mark(moment: Moment | tuple[int, ...]) -> int:
    if not isinstance(moment, Moment):
        return NO_ACTION << 8
    action = ACTIONS.index(moment.chosen) if moment.chosen else NO_ACTION
    return action << 8 | (_ENDS if moment.ends else 0)


@lru_cache(1 << 16)
def _told(story: Story, symbol: int) -> Story:
    earlier, hand, waiting, earlier_actions, own_actions, splits, ends = story
    if splits:
        hand, split_off = hand.split()
        waiting += (split_off,)
    elif ends:
        earlier, earlier_actions = story.cards + BETWEEN_HANDS, story.actions + BETWEEN_HANDS
        hand, waiting, own_actions = waiting[-1], waiting[:-1], ""
    place, card = divmod(symbol & ~_ENDS, 1 << 8)
    action = "" if place == NO_ACTION else ACTIONS[place]
    hand, own_actions = f"{hand} {_NAMES[card]}".strip(), f"{own_actions} {action}".strip()
    return Story(
        earlier, hand, waiting, earlier_actions, own_actions, action == "split", symbol >= _ENDS
    )


def dealers_hands(cards: Array) -> Scanned[tuple[str, Hand]]:
    """Read the dealer's hands, with a step for each round in place of each card."""
    states, after = scanned(cards.astype(np.int32), starts_of(cards), ("", Hand()), _drawn)
    return Scanned(states, after[np.flatnonzero(cards == END) - 1])


@lru_cache(1 << 16)
def _drawn(dealer: tuple[str, Hand], card: int) -> tuple[str, Hand]:
    return f"{dealer[0]} {_NAMES[card]}".strip(), add_card(dealer[1], int(VALUES[card]))


_BETWEEN_SPOTS = " / "
_HANDS = (*map(str, ROWS), "natural")
_OUTCOMES = "lost", "pushed", "won", "sat out"
_ACTIONS = (*(action.value for action in Action), "insure", "decline")
_DECLINE = _ACTIONS.index("decline")
_LEGAL = (
    *(
        " ".join(actions)
        for size in range(2, len(Action) + 1)
        for actions in itertools.combinations(Action, size)
        if Action.STAND in actions
    ),
    "insure decline",
    "surrender decline",
)


class LogContext:
    """This says what the numbers stand for in the transcripts of a plan with one program."""

    def __init__(self, plan: Plan, counter: Counter | None, stakes: Stakes) -> None:
        (program,), self.plan, self.counter = plan.programs, plan, counter
        self.reader, self.scale = HandReader(game_of(plan.rules)), plan.scale(program)
        self.bets = bets_by_row(self.scale, stakes, plan.spots)  # on each spot, in units
        self.several_spots, self.share_seen = plan.most_spots(program) > 1, program.share_seen


class _Spots:
    """This reads a transcript by spot. Each spot's steps go from its `starts` to its `ends`."""

    def __init__(self, transcript: Transcript, reader: HandReader) -> None:
        self.steps = steps = transcript.steps
        self.starts, self.ends = starts_of(steps["card"]), np.flatnonzero(steps["card"] == END)
        self.shown = VALUES[steps["card"][self.starts + UPCARD]]
        self.moments = reader.moments(steps, self.starts)
        self.stories = stories(steps, self.starts, self.moments)

    def of_moments(self, value: Callable[[Moment], int], at: Array) -> Array:
        values = [value(each) if isinstance(each, Moment) else 0 for each in self.moments.states]
        return np.asarray(np.array(values)[self.moments.after[at]])

    def hands(self, at: Array, any_pair: bool) -> Array:
        """Return places in _HANDS. Without `any_pair`, a pair that can't be split is its total."""
        return self.of_moments(lambda moment: _HANDS.index(_hand_name(moment, any_pair)), at)

    def upcards(self, spots: Array) -> Any:
        return _ordered(self.shown[spots] - CARDS[0], map(card_name, CARDS))


def by_round(transcript: Transcript, context: LogContext) -> pd.DataFrame:
    order = np.argsort(transcript.lines["shoe"], kind="stable")
    lines, read = transcript.lines[order], _Spots(transcript, context.reader)
    spots = np.bincount(transcript.spots["line"])
    first, spots = (spots.cumsum() - spots)[order], spots[order]
    (told, last), dealers = read.stories, dealers_hands(transcript.dealers)
    last, dealt, bets = last[read.ends - 1], dealers.after[order], context.bets[lines["row"]]

    def of_spots(texts: Sequence[str], which: Array) -> Any:
        """Return `which` of the `texts` each spot has, with those of a round joined."""
        if not context.several_spots:
            return _taken(texts, which[first])
        each = np.array(texts, object)[which]
        joined = each[first]
        for later in range(1, spots.max()):
            has = np.flatnonzero(spots > later)
            joined[has] += _BETWEEN_SPOTS + each[first[has] + later]
        return joined

    hands = read.hands(read.starts + SECOND_CARD, any_pair=True)
    insured = read.steps["action"][read.starts + UPCARD]
    nets, side = _of_rounds(transcript, "net")[order], _side_bet(transcript, order, bets, context)
    net = bets * nets / context.scale.ticks + side.get("side_net", 0.0)
    results = context.reader.game.results
    columns = _where(lines) | {"cards_dealt": lines["dealt"].astype(np.int64) + context.plan.burnt}
    columns |= _counts(lines, context) | ({"spots": spots} if context.several_spots else {})
    columns |= {
        "bet": bets * spots + side.get("side_bet", 0.0),
        "hand": of_spots(_HANDS, hands)
        if context.several_spots
        else _ordered(hands[first], _HANDS),
        "upcard": read.upcards(first),
        **_hole(transcript, order, context),
        "player_cards": of_spots([story.cards for story in told], last),
        "actions": of_spots([story.actions for story in told], last),
        "insured": np.bincount(transcript.spots["line"], insured == 1)[order] > 0,
        "dealer_cards": _taken([text for text, _ in dealers.states], dealt),
        "dealer_total": np.array([hand.total for _, hand in dealers.states])[dealt],
        "dealer_result": _ordered(np.searchsorted(results, lines["dealer"]), map(_result, results)),
        "outcome": _ordered(np.where(bets > 0, np.sign(nets) + 1, 3), _OUTCOMES),
        **side,
        "net": net,
    }
    return pd.DataFrame(columns, copy=False)


def by_decision(transcript: Transcript, context: LogContext) -> pd.DataFrame:
    read, line_of = _Spots(transcript, context.reader), transcript.spots["line"]
    every = np.arange(len(read.steps))
    decided = read.of_moments(lambda moment: moment.chosen is not None or moment.declined, every)
    offered = np.isin(read.shown, [*filter(offers_insurance, CARDS)])
    decided[read.starts + UPCARD] = offered & context.reader.game.has_insurance
    at = np.flatnonzero(decided)
    spot = np.searchsorted(read.ends, at)
    order = np.argsort(transcript.lines["shoe"][line_of[spot]], kind="stable")
    at, spot = at[order], spot[order]
    lines, steps = transcript.lines[line_of[spot]], read.steps[at]
    insuring = at == read.starts[spot] + UPCARD
    held = np.where(insuring, at - UPCARD + SECOND_CARD, at)  # the step that has the hand
    (told, story), bets, rules = read.stories, context.bets[lines["row"]], context.reader.game.rules
    legal = read.of_moments(lambda moment: _legal_place(moment.legal, moment.declined), held)
    actions = np.where(insuring, _DECLINE - steps["action"], steps["action"])
    actions[steps["action"] == NO_ACTION] = _DECLINE

    columns = _where(lines)
    if context.several_spots:
        columns["spot"] = spot - np.searchsorted(line_of, line_of[spot]) + 1
    columns["hand_number"] = np.array([each.hand_number for each in told])[story[held]]
    columns |= _counts(steps, context) | {
        "bet": bets,
        "hand": _ordered(read.hands(held, any_pair=False), _HANDS),
        "upcard": read.upcards(spot),
        **_hole(transcript, line_of[spot], context),
        "player_cards": _taken([each.hand for each in told], story[held]),
        "total": read.of_moments(lambda moment: moment.turn.hand.total, held),
        "soft": read.of_moments(lambda moment: moment.turn.hand.soft, held) > 0,
        "after_split": read.of_moments(lambda moment: moment.turn.split_card or 0, held) > 0,
    }
    if rules.redoubles or rules.rescue:
        columns["doubled"] = read.of_moments(lambda moment: moment.turn.doubled, held)
    if rules.free_bets:
        columns["free"] = read.of_moments(lambda moment: moment.turn.free, held) > 0
    columns |= {
        "legal": _ordered(np.where(insuring, _LEGAL.index("insure decline"), legal), _LEGAL),
        "action": _ordered(actions, _ACTIONS),
        "net": bets * transcript.spots["net"][spot] / context.scale.ticks + 0.0,
    }
    return pd.DataFrame(columns, copy=False)


def _hole(transcript: Transcript, which: Array, context: LogContext) -> dict[str, Any]:
    """Return the column of the hole card in these rounds, with a gap wherever it wasn't seen."""
    if not context.share_seen:
        return {}
    cards, lines = transcript.dealers, transcript.lines[which]
    holes = VALUES[cards[starts_of(cards)[which] + 1]] - CARDS[0]
    shoes, positions = (lines[name].astype(np.uint64) for name in ("shoe", "dealt"))
    seen = glimpses(coin_key(context.plan.seed), shoes, positions, context.share_seen)
    return {"hole": _ordered(np.where(seen, holes, -1), map(card_name, CARDS))}


def _of_rounds(transcript: Transcript, field: str) -> Array:
    return np.bincount(transcript.spots["line"], transcript.spots[field])


def _side_bet(
    transcript: Transcript, order: Array, bets: Array, context: LogContext
) -> dict[str, Any]:
    """Return a side bet's columns. None is placed in a round that is sat out."""
    if (side := context.scale.side) is None:
        return {}
    stakes, nets = (_of_rounds(transcript, name)[order] for name in ("side_stake", "side_net"))
    return {
        "side_bet": np.where(bets > 0, stakes / side.steps, 0),
        "side_net": np.where(bets > 0, nets / side.ticks, 0),
    }


def _where(lines: Array) -> dict[str, Any]:
    return {"shoe": lines["shoe"] + 1, "round": lines["played"].astype(np.int64) + 1}


def _counts(moments: Array, context: LogContext) -> dict[str, Any]:
    counter, counts, columns = context.counter, context.scale.counts, {}
    if counter:  # a count function has no running count
        columns["running_count"] = counter.start + moments["tagged"] / counter.scale
    if len(counts) > 1:
        columns["count"] = moments["bin"].astype(np.int64) + counts[0]
    return columns


def _taken(texts: Sequence[str], which: Array) -> Any:
    return pd.Series(texts).array.take(which)


def _ordered(places: Array, names: Iterable[str]) -> Any:
    return pd.Categorical.from_codes(places.astype(np.int8), pd.Index([*names]), ordered=True)


def _hand_name(moment: Moment, any_pair: bool) -> str:
    hand = moment.turn.hand
    if is_natural(hand, moment.turn.split_card is not None):
        return "natural"
    if hand.pair and (any_pair or Action.SPLIT in moment.legal):
        return f"pair {card_name(hand.pair)}"
    return f"{'soft' if hand.soft else 'hard'} {min(hand.total, 21)}"  # no bust hand is named


@cache
def _legal_place(legal: frozenset[Action], declined: bool) -> int:
    text = "surrender decline" if declined else " ".join(act for act in Action if act in legal)
    return _LEGAL.index(text) if len(legal) > 1 else 0


def _result(result: DealerResult) -> str:
    stood = DealerResult.SEVENTEEN <= result <= DealerResult.TWENTY_ONE
    return str(result.total) if stood else result.name.lower().replace("_", "-")
