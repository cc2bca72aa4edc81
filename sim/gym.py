"""The real game as a Gymnasium environment.

env = gymnasium.make("cutcard.gym:cutcard/Blackjack-v0", rules="6D H17 DAS LS")
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from .engine.cpu.card_supply import LoneShoe, lone_shoes
from .errors import CutcardError, StrategyError
from .exact.basic_strategy import policy_for
from .game.cards import ACE, CARDS
from .game.croupier import Answer, Asking, Croupier, Question, Spot, Witness
from .game.hand import Action
from .game.payouts import MAX_INSURANCE, Ending
from .game.round import USUAL_LONGEST, Split, Turn, game_of, outliner_for
from .game.rules import MAX_HANDS, RulesLike
from .game.shoe import deals_again
from .quantities import MAX_SEED
from .runs.notes import warn_of_table
from .runs.planning import counter_for, plan_for
from .spec.conditions import Conditions
from .spec.spec import checked_seed
from .statistics.run import keeps_no_count
from .strategy.counting import Count, DeckEstimate, TrueCount
from .strategy.loading import StrategyLike, load_strategy
from .strategy.policy import Onlooker
from .strategy.situation import Situation, outline_in
from .strategy.strategy import Strategy

try:
    import gymnasium
    from gymnasium import spaces
except ImportError as error:
    raise ImportError(
        "The environment needs Gymnasium. Install it with: pip install 'cutcard[gym]'"
    ) from error

__all__ = ["ACTIONS", "BlackjackEnv", "Observation"]

Mask = NDArray[np.int8]

# The first two are numbered as in Gymnasium's own Blackjack. To stand is also to decline insurance.
_PLAYS = Action.STAND, Action.HIT, Action.DOUBLE, Action.SPLIT, Action.SURRENDER
ACTIONS = (*(action.value for action in _PLAYS), "insure")
_STAND, _INSURE = ACTIONS.index("stand"), ACTIONS.index("insure")
_PLAYING, _INSURING, _OVER = range(3)
_STAND_ONLY = frozenset({Action.STAND})
_HIGHEST_TOTAL = 21


class Observation(NamedTuple):
    """An observation is small whole numbers, so that it can key a table. Cards are 2 to 11."""

    total: int  # 0 once the hand has bust
    upcard: int
    soft: int
    pair: int  # the card, if the hand may be split, and otherwise 0
    may_hit: int
    may_double: int
    may_surrender: int
    phase: int  # 0 to play a hand, 1 to take or decline insurance, 2 with nothing left to decide
    size: int  # how many cards the hand has, where the rules pay for that, and otherwise 0
    count: int  # type: ignore[assignment]  # 0 unless one is kept
    doubled: int  # how many times. To double is then to redouble, and to surrender is to rescue.
    free: int  # the house put up the hand's bet
    # The reward of a split is that of all its hands, so a learner must see the others too.
    split_card: int = 0  # the card that was split, or 0
    waiting: int = 0  # how many split hands are still to be played after this one
    first_ending: int = 0  # how each earlier split hand ended, numbered from 1, or 0 for none
    second_ending: int = 0
    third_ending: int = 0


class _NoRendering(CutcardError, TypeError):
    """Stable-Baselines3 asks for pictures by itself, and goes without only after a TypeError."""


class BlackjackEnv(gymnasium.Env[Observation, int]):
    """An episode is one round at one seat, and its reward is the net result in bets.

    The shoe goes on from round to round. After `reset(seed=k)` its cards are those that
    `cutcard.simulate` deals with that seed. `info["action_mask"]` marks the legal `ACTIONS`.
    Any other is played as a stand, and sets `info["illegal"]`.

    count: a `Count`, or a strategy that keeps one, such as "hi-lo". It goes into the observation.
    """

    def __init__(
        self,
        rules: RulesLike = None,
        count: "Count | StrategyLike | None" = None,
        *,
        true_count: TrueCount = "floor",
        deck_estimate: DeckEstimate = "half",
        render_mode: None = None,
    ) -> None:
        conditions = Conditions.checked(rules, true_count=true_count, deck_estimate=deck_estimate)
        self._counting = _counting(count)
        if render_mode is not None:
            raise _NoRendering(f"The environment draws nothing. Drop render_mode={render_mode!r}.")
        warn_of_table([self._counting], conditions)
        self.rules, self._plan = conditions.rules, plan_for(conditions, [self._counting], seed=0)
        self._counts = self._plan.programs[0].counts
        self._onlooker = Onlooker(
            policy_for(self._counting, self.rules), counter_for(self._counting, conditions)
        )
        self._croupier = Croupier(game_of(self.rules))
        self._net = cache(lambda spot: float(spot.net(self._croupier.game, MAX_INSURANCE)))
        self._longest = (
            longest if (longest := outliner_for(self.rules).longest) > USUAL_LONGEST else 0
        )
        self._shoes: Iterator[LoneShoe] | None = None
        self._round: Asking[list[Spot]] | None = None  # None between episodes
        self._question: Question | None = None
        self._reward, self._mask = 0.0, _mask(_STAND_ONLY, _OVER)
        self.action_space = spaces.Discrete(len(ACTIONS))  # type: ignore[assignment]
        cards = range(CARDS[0], ACE + 1)
        ranges = [range(_HIGHEST_TOTAL + 1), cards, range(2), range(ACE + 1), *[range(2)] * 3]
        ranges += range(3), range(self._longest + 1), self._counts
        ranges += range(2 + self.rules.redoubles), range(1 + self.rules.free_bets)
        ranges += range(ACE + 1), range(MAX_HANDS)
        ranges += [range(1 + len(self._croupier.game.endings))] * (MAX_HANDS - 1)
        self.observation_space = spaces.Tuple(  # type: ignore[assignment]
            spaces.Discrete(len(values), start=values[0]) for values in ranges
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a round. One that was left unfinished first stands on all its hands."""
        if options:
            raise CutcardError(f"The environment takes no options, and was given {options!r:.80}.")
        super().reset(seed=None if seed is None else checked_seed(seed))
        while self._question:
            self._answer(_STAND)
        if seed is not None or self._shoes is None:
            drawn = self.np_random.integers(MAX_SEED) if seed is None else seed
            self._shoes = lone_shoes(replace(self._plan, seed=int(drawn)))
            self._shoe = next(self._shoes)
        elif self.rules.csm or not deals_again(self._shoe.dealt, self._plan.cut, 0, 1):
            self._shoe = next(self._shoes)
        self._hands = _HandsPlayed()
        self._round = self._croupier.play(self._shoe, 1, self._hands)
        self._go_on(None)
        return self._observe(), {"action_mask": self.action_masks()}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A round with nothing to decide, such as a natural, still takes one step."""
        if self._round is None:
            raise gymnasium.error.ResetNeeded("No round is being played. Call reset.")
        number = _action_number(action)
        illegal = not self._mask[number]
        if self._question:
            self._answer(_STAND if illegal else number)
        if over := self._question is None:
            self._round = None
        observation, reward = self._observe(), self._reward if over else 0.0
        info = {"action_mask": self.action_masks(), "illegal": illegal}
        return observation, reward, over, False, info

    def action_masks(self) -> Mask:
        """Return the mask that is in `info`, under the name that maskable learners look for."""
        return self._mask.copy()

    def strategy(
        self, policy: Callable[[Observation, Mask], SupportsIndex], name: str = "learned"
    ) -> Strategy:
        """Turn a `policy`, which maps an observation and a mask to an action, into a strategy.

        It can go to `edge`, `audit`, `chart` and `simulate`. A strategy sees one hand at a time, so
        the policy is shown a split hand as if it had been dealt, with the mask of what is legal.
        """
        if not callable(policy):
            raise StrategyError(f"policy must be a function, not {policy!r:.80}.")

        def chosen(hand: Situation, phase: int) -> int:
            mask, shown = _mask(hand.legal, phase), [hand]
            if hand.after_split and not hand.doubled and Action.HIT in hand.legal:
                # A learner has met this hand unsplit only with the choices that it then has.
                unsplit = self._croupier.steps.legal(Turn(outline_in(hand), hand.upcard))
                if Action.SPLIT not in hand.legal:
                    unsplit -= {Action.SPLIT}
                shown.insert(0, replace(hand, legal=unsplit, free=False))
            for each in shown:
                number = _action_number(policy(self._observation(each, phase), mask.copy()))
                if mask[number]:
                    return number
            return _STAND

        return Strategy(
            lambda hand: ACTIONS[chosen(hand, _PLAYING)],
            name=name,
            insure=lambda hand: chosen(hand, _INSURING) == _INSURE,
            count=self._counting.count,
        )

    def _answer(self, number: int) -> None:
        assert self._question
        self._go_on(number == _INSURE if self._question.insurance else _PLAYS[number])

    def _go_on(self, answer: Answer | None) -> None:
        assert self._round
        try:
            self._question = next(self._round) if answer is None else self._round.send(answer)
        except StopIteration as end:
            self._question, self._reward = None, self._net(*end.value)

    def _observe(self) -> Observation:
        if question := self._question:
            turn, legal = question.turn, question.legal
            phase = _INSURING if question.insurance else _PLAYING
        else:
            first, upcard, second = self._shoe.cards[self._shoe.round_start :][:3]
            turn = self._hands.turn or self._croupier.steps.first_turn(first, second, upcard)
            legal, phase = _STAND_ONLY, _OVER
        self._mask = _mask(legal, phase)
        seen = self._observation(self._onlooker.situation(self._shoe, turn, legal), phase)
        if turn.split_card is None:
            return seen
        earlier = self._hands.endings[: self._hands.splits]  # the last hand is the one in view
        numbers = [1 + self._croupier.game.endings.index(ending) for ending in earlier]
        own = seen[: Observation._fields.index("split_card")]
        others = turn.split_card, self._hands.splits - len(earlier), *numbers
        return Observation(*(own + others))

    def _observation(self, hand: Situation, phase: int) -> Observation:
        count = hand.count if self._counting.count else 0
        return Observation(
            total=hand.total if hand.total <= _HIGHEST_TOTAL else 0,
            upcard=int(hand.upcard),
            soft=int(hand.soft),
            pair=int(hand.pair or 0) if Action.SPLIT in hand.legal else 0,
            may_hit=int(Action.HIT in hand.legal),
            may_double=int(Action.DOUBLE in hand.legal),
            may_surrender=int(Action.SURRENDER in hand.legal),
            phase=phase,
            size=outline_in(hand).size if self._longest else 0,
            count=min(max(count, self._counts[0]), self._counts[-1]),
            doubled=hand.doubled,
            free=int(hand.free),
        )


class _HandsPlayed(Witness):
    """This keeps the last hand that was acted on, the splits, and how each finished hand ended."""

    def __init__(self) -> None:
        self.turn: Turn | None = None
        self.endings: list[Ending] = []
        self.splits = 0

    def acted(
        self,
        seat: int,
        turn: Turn,
        legal: frozenset[Action],
        action: Action,
        outcome: Turn | Split | Ending,
    ) -> None:
        self.turn = turn
        self.splits += isinstance(outcome, Split)
        if isinstance(outcome, Ending):
            self.endings.append(outcome)


def _counting(count: "Count | StrategyLike | None") -> Strategy:
    if count is None or isinstance(count, Count):
        return Strategy(name="the environment", count=count)
    strategy = load_strategy(count)
    if strategy.count is None:
        raise StrategyError(keeps_no_count(strategy.name))
    return Strategy(name=strategy.name, count=strategy.count)


@cache
def _mask(legal: frozenset[Action], phase: int) -> Mask:
    allowed = ("stand", "insure") if phase == _INSURING else legal
    return np.array([action in allowed for action in ACTIONS], np.int8)


def _action_number(action: Any) -> int:
    try:
        if 0 <= (number := operator.index(action)) < len(ACTIONS):
            return number
    except TypeError:
        pass
    raise StrategyError(f"An action is a number from 0 to {len(ACTIONS) - 1}, not {action!r:.80}.")


gymnasium.register("cutcard/Blackjack-v0", entry_point="cutcard.gym:BlackjackEnv")
