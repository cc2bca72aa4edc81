"""This module puts the kernels' questions to an asked strategy, and checks its answers."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import CutcardError, StrategyError
from ..game.cards import CARDS, parse_card
from ..game.hand import Action, action_named
from ..game.round import game_of
from ..game.rules import MAX_HANDS, Rules
from ..game.view import View, share_seen
from ..strategy.chart import Chart
from ..strategy.counting import CountFunction
from ..strategy.layers import Decision, Mix
from ..strategy.policy import Policy
from ..strategy.situation import (
    PLAYS,
    CardsNeeded,
    CountNeeded,
    Situation,
    at_count,
    for_a_function,
    seeing,
    situation_at,
)
from ..strategy.strategy import Strategy, layers_of
from .counts import CountBins
from .encoding import ENDING, ENDING_BITS, OUTCOMES, RANKS
from .questions import (
    COUNT,
    HELD_BITS,
    INSURE,
    PLAY,
    SPLIT_CARD,
    WAITING_SHIFT,
    as_bits,
    question_table,
)

# Settles mixed decisions: it gives the coin of each of these questions.
Coins = Callable[[Array], Array]

_SETS = [
    frozenset(action for bit, action in enumerate(PLAYS) if bits >> bit & 1)
    for bits in range(1 << len(PLAYS))
]
_FLAGS = np.array([[action in legal for action in PLAYS] for legal in _SETS])
_NUMBERS = {action: number for number, action in enumerate(PLAYS)}
_HELD_SHIFTS, _HELD = HELD_BITS * np.arange(RANKS), (1 << HELD_BITS) - 1
_UPCARDS = CARDS[-1] + 1
_HANDS_KEPT = 1 << 16


@dataclass(frozen=True, eq=False)
class Asked:
    """This is all that a worker needs in order to ask a strategy. `tags` is any count by tags."""

    strategy: Strategy = field(compare=False)
    rules: Rules = field(compare=False)
    basic: Callable[..., Chart] = field(compare=False)  # given the rules and `sees_hole_card`
    sees_hole_card: float  # the share of rounds with a glimpse
    tags: CountBins | None  # None if a function gives the count, or there is none
    counts: range  # those that are told apart
    # What a function will do can't be known, so in a fingerprint its source has to stand for that.
    content: dict[str, Any]

    def policy(self, strategy: Strategy) -> Policy:
        """Return the policy of its strategy, or of one that stands in for that."""
        basic = partial(self.basic, sees_hole_card=self.sees_hole_card)
        return Policy(strategy, self.rules, basic, False, self.sees_hole_card)


class Hands:
    """These are the hands that a game can ask about, with an entry for each in every column."""

    def __init__(self, rules: Rules, basic: Callable[..., Chart], sees_hole_card: float) -> None:
        self.rules, self._chart = rules, partial(basic, rules, sees_hole_card=sees_hole_card)
        self.turns = turns = question_table(game_of(rules)).turns
        self.columns: dict[str, Array] = {
            "total": np.array([turn.hand.total for turn in turns]),
            "soft": np.array([turn.hand.soft for turn in turns]),
            "pair": np.array([turn.hand.pair or 0 for turn in turns]),
            "after_split": np.array([turn.split_card is not None for turn in turns]),
            "doubled": np.array([turn.doubled for turn in turns]),
            "free": np.array([turn.free > 0 for turn in turns]),
        }
        # By key, this is one more than the play, or 0 until it is known.
        self._holes = _UPCARDS if share_seen(rules, sees_hole_card) else 1
        self._basic = np.zeros(self._holes * len(_SETS) * len(turns) * _UPCARDS, np.int8)

    def keys(self, questions: Array) -> Array:
        """Return one number for each question's hole card, legal actions, turn and upcard."""
        hole = questions["hole"].astype(np.int64) if self._holes > 1 else 0
        legal = questions["legal"].astype(np.int64)
        return np.asarray(self.key(questions["turn"], questions["upcard"], legal, hole))

    def key(self, turn: Any, upcard: Any, legal: Any, hole: Any) -> Any:
        return ((hole * len(_SETS) + legal) * len(self.turns) + turn) * _UPCARDS + upcard

    def situation(self, key: int, held: int | None = None) -> Situation:
        """Return the situation with this key, which shows its cards only if they are given."""
        rest, upcard = divmod(key, _UPCARDS)
        rest, place = divmod(rest, len(self.turns))
        hole, legal = divmod(rest, len(_SETS))
        turn = self.turns[place]._replace(upcard=upcard)
        if held is not None:
            copies = (held >> HELD_BITS * rank & _HELD for rank in range(RANKS))
            cards = tuple(card for card, n in zip(CARDS, copies, strict=True) for _ in range(n))
            turn = turn._replace(hand=turn.hand._replace(size=len(cards), cards=cards))
        return seeing(situation_at(self.rules, turn, _SETS[legal]), View(upcard, hole or None))

    def basic(self, questions: Array) -> Array:
        """Return the number of basic strategy's play for each question."""
        keys = self.keys(questions)
        if not (known := self._basic.take(keys)).all():
            chart = self._chart()
            for key in np.unique(keys[known == 0]).tolist():
                hand = self.situation(key)
                # A natural that is seen ends the round, once insurance has been asked about.
                is_over = View(hand.upcard, hand.hole).is_natural
                self._basic[key] = 1 + _NUMBERS[Action.STAND if is_over else chart(hand)]
            known = self._basic.take(keys)
        return known.astype(np.int64) - 1


hands_under = lru_cache(maxsize=16)(Hands)


class _NamedNumbers(np.ndarray[Any, Any]):
    """These numbers also equal their names, where numpy would silently find no "A" among them."""

    number_of: Callable[[str], int]

    def _numbers(self, operand: Any) -> Any:
        if isinstance(operand, _NamedNumbers):
            return operand.view(np.ndarray)
        if isinstance(operand, Sequence | np.ndarray) and np.asarray(operand).dtype.kind == "U":
            return np.vectorize(lambda name: self.number_of(str(name)), [np.int64])(operand)
        return operand

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if "out" in keywords:
            keywords["out"] = tuple(map(self._numbers, keywords["out"]))
        return getattr(ufunc, method)(*map(self._numbers, inputs), **keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.isin:
            return np.isin(*map(self._numbers, arguments), **keywords)
        return super().__array_function__(function, types, arguments, keywords)


class _Cards(_NamedNumbers):
    number_of = staticmethod(parse_card)


class _Actions(_NamedNumbers):
    @staticmethod
    def number_of(name: str) -> int:
        if not (action := action_named(name)):
            raise StrategyError(f"{name!r:.80} is not an action. Write {', '.join(PLAYS)}.")
        return _NUMBERS[action]


class Situations:
    """A vectorized strategy is given this, which has a `Situation`'s attributes as arrays.

    Every array has an entry for each hand, and `len(hands)` says how many hands there are. Cards
    are their values, from 2 to 11. Actions are 0 to stand, 1 to hit, 2 to double, 3 to split and 4
    to surrender. Both equal their names too, as in `hands.upcard == "A"` or `hands.basic == "hit"`.

    total, soft, upcard, size, after_split, doubled, free, count, rules: as in a `Situation`.
    pair: the value of both cards when they are two alike, and otherwise 0.
    hole: the dealer's other card, if it is exposed or was glimpsed, and otherwise 0.
    split_card: the card that was split to make the hand, or 0.
    waiting: how many split hands are still to be played after this one.
    endings: three columns, with a number for how each earlier split hand ended, or 0.
    legal: five columns, which say whether each action is allowed.
    basic: the number of basic strategy's action.
    cards: ten columns, with how many of each value the hand holds, from two to ace.
    unseen: ten columns, with how many of each value the player hasn't seen, the hole card too.
    peeked: the dealer is known to have no natural.
    """

    total: Array
    soft: Array
    pair: Array
    after_split: Array
    doubled: Array
    free: Array

    def __init__(self, questions: Array, answerer: "Answerer") -> None:
        # The kernels use their array again, and a function may keep these hands to read later.
        self._questions = questions.view(np.uint8).copy().view(questions.dtype)
        self._answerer, self.rules = answerer, answerer.rules

    def __len__(self) -> int:
        return len(self._questions)

    def __getattr__(self, name: str) -> Array:
        if name not in Situations.__annotations__:
            raise AttributeError(f"The hands have no attribute {name!r}")
        column = self._answerer.hands.columns[name].take(self._turns)
        vars(self)[name] = column = column.view(_Cards) if name == "pair" else column
        return column

    def __repr__(self) -> str:
        return f"<Situations of {len(self):,} hands>"

    @cached_property
    def _turns(self) -> Array:
        return self._questions["turn"].astype(np.intp)

    @cached_property
    def upcard(self) -> Array:
        return self._questions["upcard"].astype(np.int64).view(_Cards)

    @cached_property
    def hole(self) -> Array:
        return self._questions["hole"].astype(np.int64).view(_Cards)

    @cached_property
    def split_card(self) -> Array:
        return np.asarray(self._questions["splits"].astype(np.int64) & SPLIT_CARD).view(_Cards)

    @cached_property
    def waiting(self) -> Array:
        return np.asarray(self._questions["splits"].astype(np.int64) >> WAITING_SHIFT)

    @cached_property
    def endings(self) -> Array:
        packed, places = self._questions["earlier"].astype(np.int64)[:, None], range(MAX_HANDS - 1)
        ended = (packed >> ENDING_BITS * np.array(places) > 0).sum(axis=1, keepdims=True)
        later = ended - 1 - places
        return np.where(later < 0, 0, packed >> ENDING_BITS * later.clip(0) & ENDING)

    @cached_property
    def legal(self) -> Array:
        return np.asarray(_FLAGS.take(self._questions["legal"], axis=0))

    @cached_property
    def basic(self) -> Array:
        return self._answerer.hands.basic(self._questions).view(_Actions)

    @cached_property
    def cards(self) -> Array:
        return np.asarray(self._questions["held"][:, None] >> _HELD_SHIFTS & _HELD)

    @cached_property
    def size(self) -> Array:
        return np.asarray(self._questions["held"] % _HELD)  # which adds up the digits

    @cached_property
    def unseen(self) -> Array:
        return self._questions["unseen"].copy()

    @cached_property
    def peeked(self) -> Array:
        return np.asarray(self._questions["peeked"] != 0)

    @cached_property
    def count(self) -> Array:
        return self._answerer.counts(self._questions)

    def situation(self, place: int) -> Situation:
        """Return one of the hands as an ordinary `Situation`."""
        answerer = self._answerer
        situation = answerer.situation(self._questions[[place]])
        return for_a_function(situation, answerer.policy.basic_play)


class Answerer:
    """This answers the kernels' questions for one strategy, many at a time or one by one."""

    def __init__(self, asked: Asked) -> None:
        self.strategy, self.rules, self._tags = asked.strategy, asked.rules, asked.tags
        self.hands = hands_under(asked.rules, asked.basic, asked.sees_hole_card)
        self.policy, self._told = asked.policy(asked.strategy), asked.counts
        self._shown = lru_cache(_HANDS_KEPT)(self.hands.situation)
        self._count_at = cache(lambda *at: int(asked.tags.values_at(*at)) if asked.tags else None)
        self._trees = {kind: _Tree(self, asked, kind) for kind in (PLAY, INSURE)}
        strategy, layers = asked.strategy, layers_of(asked.strategy)
        # A function, or basic strategy, with nothing laid over it needs no tree.
        self._is_bare = not strategy.mistakes and not any(layer.plays for layer in layers)

    def answer(self, kind: int, questions: Array, coins: Coins) -> None:
        """Fill in the `answer` of each question."""
        strategy, answers = self.strategy, questions["answer"]
        if kind == COUNT:
            told = self._told
            answers[:] = self.counts(questions).clip(told[0], told[-1]) - told[len(told) // 2]
        elif strategy.live:
            for place in range(len(questions)):
                answers[place] = self._answer_live(kind, questions[place : place + 1], coins)
        elif self._is_bare and kind == PLAY and strategy.play is None:
            answers[:] = self.hands.basic(questions)
        elif self._is_bare and strategy.vectorized and self._function(kind):
            answers[:] = self.call(kind, questions)
        else:
            answers[:] = self._trees[kind].answers(questions, coins)

    def _function(self, kind: int) -> Any:
        function = self.strategy.play if kind == PLAY else self.strategy.insure
        return None if isinstance(function, Chart) else function

    def counts(self, questions: Array) -> Array:
        """Return the count that is acted on at each question."""
        name, count = self.strategy.name, self.strategy.count
        if self._tags:
            return self._tags.values_at(questions["seen"], questions["tagged"])
        if not isinstance(count, CountFunction):
            raise StrategyError(
                f"{name} reads the count, but keeps none. Add one, as in {name}+hi-lo."
            )
        return count.values(questions["unseen"].copy(), self.rules, name)

    def situation(self, question: Array) -> Situation:
        """Return the situation of the one question in this array, with all that can be seen."""
        turn, upcard, legal, _, hole, held, tagged, seen, *_, unseen = question.item()
        count = None
        if self._tags:
            count = self._count_at(seen, tagged)
        elif self.strategy.count:
            count = int(self.counts(question)[0])
        left = dict(zip(CARDS, unseen.tolist(), strict=True))
        return at_count(self._shown(self.hands.key(turn, upcard, legal, hole), held), count, left)

    def _answer_live(self, kind: int, question: Array, coins: Coins) -> int:
        situation = self.situation(question)
        if kind == INSURE:
            return self.policy.insures(situation)
        decision = self.policy.decision(situation)
        if isinstance(decision, Mix):
            decision = decision.tossed(int(coins(question)[0]))
        return _NUMBERS[decision]

    def call(self, kind: int, questions: Array) -> Array:
        """Return what the vectorized function answers, once that is seen to be legal."""
        name, hands = self.strategy.name, Situations(questions, self)
        try:
            answers = np.asarray(self._function(kind)(hands))
        except CutcardError:
            raise
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{name} fails on {len(hands):,} hands at once, of which the first is"
                f" {hands.situation(0)}: {type(error).__name__}: {error}"
            ) from error
        wanted = "an action's number, from 0 to 4," if kind == PLAY else "True or False"
        if answers.shape != questions.shape or answers.dtype.kind not in "biuf":
            if answers.shape or answers.dtype.kind not in "biuf":
                raise StrategyError(
                    f"{name} answers {len(hands):,} hands with {_described(answers)}. Return an"
                    f" array with {wanted} for each hand."
                )
            answers = np.broadcast_to(answers, questions.shape)
        allowed = questions["legal"] if kind == PLAY else np.int32(0b11)
        with np.errstate(invalid="ignore"):
            numbers = answers.astype(np.int64, copy=False)
        # numpy makes 0 of a shift that is negative or too far.
        if not (is_legal := (allowed >> numbers) & (numbers == answers)).all():
            place = int(is_legal.argmin())
            raise StrategyError(self._fault(kind, hands.situation(place), answers[place].item()))
        return numbers

    def _fault(self, kind: int, situation: Situation, answer: float) -> str:
        name = self.strategy.name
        if kind == INSURE:
            return f"{name} answers {answer} to insurance on {situation}. Return True or False."
        legal = (f"{play} ({at})" for at, play in enumerate(PLAYS) if play in situation.legal)
        is_action = answer in range(len(PLAYS))
        fault = f"would {PLAYS[int(answer)]}" if is_action else f"answers {answer} to"
        return f"{name} {fault} {situation}, where the legal actions are {', '.join(legal)}."


answerer_for = lru_cache(maxsize=64)(Answerer)


def _described(answers: Array) -> str:
    if not answers.shape:
        return f"{answers.item()!r:.60}"
    return f"an array of {answers.dtype}, shaped {answers.shape}"


# A node of a tree is settled, or waits for the cards, the count or the function's answer.
_SETTLED, _CARDS, _COUNT, _ANSWER = range(4)
_NODE = np.dtype(
    [
        ("need", "i1"),  # one of those four
        ("legal", "i4"),  # the set of actions with which the function is to be asked
        ("actions", "i1", OUTCOMES),  # once settled: the answer, or each that a coin may choose
        ("bounds", "i8", OUTCOMES),  # as in a `Mix`, or zeros if nothing is left to chance
    ]
)


class _AnswerNeeded(BaseException):
    """The policy has come to the vectorized function, with the legal actions in `args`."""


class _Tree:
    """This lets a `Policy`, which decides one hand at a time, decide whole arrays of them.

    The policy is first shown only a hand's outline. Whenever it needs more, the tree branches on
    that, and the policy is asked again for each value that comes up. So it is asked once for each
    path through the tree, and a vectorized function beneath it is still asked about arrays.
    """

    def __init__(self, answerer: Answerer, asked: Asked, kind: int) -> None:
        self._answerer, self._kind, strategy = answerer, kind, asked.strategy
        if strategy.vectorized and strategy.has_function:
            own: dict[str, Any] = {"insure": strategy.insure and self._insures}
            own |= {} if isinstance(strategy.play, Chart | None) else {"play": self._plays}
            strategy = strategy.replace(**own, vectorized=False, live=True)
        self._policy = asked.policy(strategy)
        self._nodes, self._paths = np.zeros(1, _NODE), list[dict[object, int]]([{}])
        self._children: dict[tuple[int, int], int] = {}
        self._path: dict[object, int] = {}
        self._lock = threading.Lock()

    def answers(self, questions: Array, coins: Coins) -> Array:
        """Return the number of each question's answer."""
        answerer = self._answerer
        nodes = self._follow(np.zeros(len(questions), np.int64), answerer.hands.keys(questions))
        while (needs := self._nodes["need"].take(nodes)).any():
            places = np.flatnonzero(needs == (need := needs.max()))
            some = questions[places]
            if need == _ANSWER:
                some["legal"] = self._nodes["legal"].take(nodes[places])
                values = answerer.call(self._kind, some)
            else:
                values = some["held"] if need == _CARDS else answerer.counts(some)
            nodes[places] = self._follow(nodes[places], values)
        actions, bounds = self._nodes["actions"], self._nodes["bounds"]
        answers = actions[nodes, 0]
        if len(mixed := np.flatnonzero(bounds[nodes, 0])):
            passed = coins(questions[mixed])[:, None] >= bounds[nodes[mixed]]
            answers[mixed] = actions[nodes[mixed], passed.sum(axis=1)]
        return np.asarray(answers)

    def _follow(self, nodes: Array, values: Array) -> Array:
        """Return the child of each node for its value."""
        distinct, which = np.unique(values, return_inverse=True)
        pairs, which = np.unique(nodes * len(distinct) + which, return_inverse=True)
        parents, places = np.divmod(pairs, len(distinct))
        steps = zip(parents.tolist(), distinct[places].tolist(), strict=True)
        with self._lock:
            children = [self._children.get(step) or self._grow(*step) for step in steps]
        return np.asarray(np.array(children)[which])

    def _grow(self, parent: int, value: int) -> int:
        need, legal = self._nodes[["need", "legal"]][parent].item()
        self._path = self._paths[parent] | {(need, legal): value}
        node = np.zeros(1, _NODE)
        try:
            self._settle(node[0], self._decision())
        except CardsNeeded:
            node["need"] = _CARDS
        except CountNeeded:
            node["need"] = _COUNT
        except _AnswerNeeded as needed:
            node["need"], node["legal"] = _ANSWER, needed.args[0]
        if (child := len(self._paths)) == len(self._nodes):
            self._nodes = np.concatenate([self._nodes, np.zeros_like(self._nodes)])
        self._nodes[child], self._children[parent, value] = node[0], child
        self._paths.append(self._path)
        return child

    def _decision(self) -> Decision | bool:
        path = self._path
        situation = self._answerer.hands.situation(path[_SETTLED, 0], path.get((_CARDS, 0)))
        situation = at_count(situation, path.get((_COUNT, 0)))
        return (self._policy.decision if self._kind == PLAY else self._policy.insures)(situation)

    @staticmethod
    def _settle(node: Any, decision: Decision | bool) -> None:
        if isinstance(decision, Mix):
            chosen: Sequence[Action] = decision.actions
            node["actions"][: len(chosen)] = [_NUMBERS[action] for action in chosen]
            node["bounds"] = (decision.bounds + decision.bounds[-1:] * OUTCOMES)[:OUTCOMES]
        else:
            node["actions"] = _NUMBERS[decision] if isinstance(decision, Action) else decision

    def _answer(self, situation: Situation) -> int:
        if (step := (_ANSWER, as_bits(situation.legal))) not in self._path:
            raise _AnswerNeeded(step[1])
        return self._path[step]

    def _plays(self, situation: Situation) -> Action:
        return PLAYS[self._answer(situation)] if len(situation.legal) > 1 else Action.STAND

    def _insures(self, situation: Situation) -> bool:
        return bool(self._answer(situation))
