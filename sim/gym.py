"""This module offers the real game as Gymnasium environments.

env = gymnasium.make("cutcard.gym:cutcard/Blackjack-v0", rules="6D H17 DAS LS")
envs = gymnasium.make_vec("cutcard.gym:cutcard/Blackjack-v0", 4096)
model = stable_baselines3.PPO("MlpPolicy", "cutcard.gym:cutcard/BlackjackArray-v0")
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import mode
from typing import Any, ClassVar, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import quantities
from .arrays import Array
from .engine.cpu.dealing import stream_key
from .engine.cpu.gym_tables import (
    COUNT,
    DEAL,
    FIELDS,
    INSURE,
    INSURING,
    OVER,
    PLAYING,
    SPLIT,
    TABLE,
    WAIT,
    layout_for,
    step_tables,
)
from .errors import CutcardError, StrategyError, warn
from .game.cards import ACE, CARDS
from .game.hand import Action, Hand, hand_of, splits_free
from .game.round import USUAL_LONGEST, game_of, outliner_for
from .game.rules import MAX_HANDS, Rules, RulesLike, playing_rules
from .quantities import MAX_SEED
from .runs.notes import warn_of_table
from .runs.planning import NeedsConversion, plan_for
from .spec.conditions import Conditions
from .spec.conflicts import refuse_at_table
from .spec.spec import checked_seed
from .statistics.run import keeps_no_count
from .strategy.counting import Count, DeckEstimate, TrueCount
from .strategy.layers import PlayFunction, TwoWays
from .strategy.loading import StrategyLike, load_strategy
from .strategy.situation import PLAYS, Situation, at_count, outline_in, situation_at
from .strategy.strategy import Strategy, tags_of
from .tables.answers import Situations
from .tables.questions import question_table

try:
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError(
        "The environment needs Gymnasium. Install it with: pip install 'cutcard[gym]'"
    ) from error

__all__ = ["ACTIONS", "BlackjackEnv", "BlackjackVectorEnv", "Observation"]

Mask = NDArray[np.int8]
Policy = Callable[[Any, Mask], SupportsIndex]

ACTIONS = (*(action.value for action in PLAYS), "insure")  # to stand also declines insurance
MAX_ENVS = 1 << 20
_STAND, _HIGHEST_TOTAL = ACTIONS.index("stand"), 21
_ONLY_STAND = np.array([action == "stand" for action in ACTIONS], np.int8)  # a mask
# How many hands wait, and how many have ended, beside a split hand that a policy is tried on.
_SPLITS_TRIED = (1, 0), (0, 1), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (0, 3)


class Observation(NamedTuple):
    """An observation is small whole numbers, so that it can key a table. Cards are 2 to 11.

    From a vector environment, each field is an array with an entry for each table.
    """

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


class _View:
    """This says what an environment shows of a game, and in which form."""

    def __init__(
        self, table: Conditions, count: Count | None, counts: range, as_array: bool
    ) -> None:
        rules = playing_rules(table.rules)
        self.rules, self.count, self.counts, self.as_array = rules, count, counts, as_array
        is_true = count and count.is_true_in(rules.deck_size)
        self.conversion = tuple(table.unusual_conversion.items()) if is_true else ()
        longest = outliner_for(rules).longest
        self.longest = longest if longest > USUAL_LONGEST else 0
        cards, self.endings = range(CARDS[0], ACE + 1), len(game_of(rules).endings)
        ranges = [range(_HIGHEST_TOTAL + 1), cards, range(2), range(ACE + 1), *[range(2)] * 3]
        ranges += range(OVER + 1), range(self.longest + 1), counts
        ranges += range(2 + rules.redoubles), range(1 + rules.free_bets)
        ranges += range(ACE + 1), range(MAX_HANDS), *[range(1 + self.endings)] * (MAX_HANDS - 1)
        self.ranges, self.sizes = ranges, [values.stop for values in ranges]
        self.sizes[COUNT] = len(counts)
        # The values of an array start at 0, and the count is the only field that can be below it.
        self.offsets = np.where(np.arange(FIELDS) == COUNT, -counts[0], 0)

    def space(self) -> spaces.Space[Any]:
        if self.as_array:
            return spaces.MultiDiscrete(self.sizes)
        return spaces.Tuple(spaces.Discrete(len(values), start=values[0]) for values in self.ranges)

    def shown(self, fields: Sequence[int]) -> Any:
        return np.add(fields, self.offsets) if self.as_array else Observation(*fields)

    def of_hand(self, hand: Situation, phase: int) -> Observation:
        """Return the observation of a hand, with nothing about the other hands of a split."""
        legal = set(hand.legal)  # the hand's own set also knows names, and is slower
        return Observation(
            total=hand.total if hand.total <= _HIGHEST_TOTAL else 0,
            upcard=int(hand.upcard),
            soft=int(hand.soft),
            pair=int(hand.pair or 0) if Action.SPLIT in legal else 0,
            may_hit=int(Action.HIT in legal),
            may_double=int(Action.DOUBLE in legal),
            may_surrender=int(Action.SURRENDER in legal),
            phase=phase,
            size=outline_in(hand).size if self.longest else 0,
            count=min(max(hand.count, self.counts[0]), self.counts[-1]) if self.count else 0,
            doubled=hand.doubled,
            free=int(hand.free),
        )

    def of_hands(self, hands: Situations, phase: int) -> Array:
        """Return the observations of many hands, by field and hand."""
        _, may_hit, may_double, may_split, may_surrender = hands.legal.T
        count = hands.count.clip(self.counts[0], self.counts[-1]) if self.count else 0
        longest = np.where(hands.doubled, outliner_for(self.rules, True).longest, self.longest)
        size = np.minimum(hands.size, np.minimum(longest, self.longest))
        own = hands.total, hands.upcard, hands.soft, hands.pair * may_split, may_hit, may_double
        more = may_surrender, phase, size, count, hands.doubled, hands.free, hands.split_card
        return np.stack(np.broadcast_arrays(*own, *more, hands.waiting, *hands.endings.T))

    def situations(self) -> Iterator[Situation]:
        """Yield each hand of the game's question table, against an upcard that stands in."""
        game = game_of(self.rules)
        for turn in question_table(game).turns:
            legal = game.legal(turn.hand, turn.upcard, turn.split_card, turn.hands, turn.doubled)
            yield at_count(situation_at(self.rules, turn, legal), 0)


class _Tables:
    """These are the tables of one environment or of many, with all that they have dealt."""

    def __init__(
        self,
        tables: int,
        rules: RulesLike,
        count: "Count | StrategyLike | None",
        true_count: TrueCount,
        deck_estimate: DeckEstimate,
        as_array: bool,
        render_mode: None,
    ) -> None:
        conditions = Conditions.checked(rules, true_count=true_count, deck_estimate=deck_estimate)
        refuse_at_table("the Gymnasium environment", conditions.rules)
        counting, as_array = _counting(count), quantities.flag("as_array", as_array)
        if render_mode is not None:
            raise _NoRendering(f"The environment draws nothing. Drop render_mode={render_mode!r}.")
        warn_of_table([counting], conditions)
        # The agent takes the place of a live strategy that may insure, which is never called.
        plan = plan_for(conditions, [counting.replace(insure=bool, live=True)], seed=0)
        self.rules, counts = conditions.rules, plan.programs[0].counts
        self.view = view = _View(conditions, counting.tags, counts, as_array)
        by_turn = [view.of_hand(hand, PLAYING) for hand in view.situations()]
        self._layout = layout_for(plan, np.array(by_turn))
        self._tables, self.are_seeded = np.zeros(tables, TABLE), np.zeros(tables, bool)

    def seed(self, place: int, seed: int) -> None:
        """Give a table the shoes of a run with this seed, from the first."""
        table = self._tables[place]
        table["key"], table["shoe"], table["phase"] = stream_key(seed), -1, OVER
        self.are_seeded[place] = True

    def step(self, actions: Array) -> tuple[Array, Mask, Array, Array]:
        """Return the observations, the masks, the rewards and the flags of `step_tables`."""
        tables = len(actions)
        observations = np.empty((FIELDS, tables), np.int64)
        masks = np.empty((tables, len(ACTIONS)), np.int8)
        outcome = observations, masks, np.empty(tables), np.empty((3, tables), bool)
        step_tables(self._tables, *self._layout, actions, *outcome)
        return outcome


class BlackjackEnv(gymnasium.Env[Any, int]):
    """An episode is one round at one seat, and its reward is the net result in bets.

    The shoe goes on from round to round. After `reset(seed=k)` its cards are those that
    `cutcard.simulate` deals with that seed. `info["action_mask"]` marks the legal `ACTIONS`.
    Any other is played as a stand, and sets `info["illegal"]`. A copy plays on alike.

    count: a `Count`, or a strategy that keeps one, such as "hi-lo". It goes into the observation.
    as_array: show an array in place of an `Observation`, with the count numbered from 0.
    """

    def __init__(
        self,
        rules: RulesLike = None,
        count: "Count | StrategyLike | None" = None,
        *,
        true_count: TrueCount = "floor",
        deck_estimate: DeckEstimate = "half",
        as_array: bool = False,
        render_mode: None = None,
    ) -> None:
        self._tables = _Tables(1, rules, count, true_count, deck_estimate, as_array, render_mode)
        self.rules, self.observation_space = self._tables.rules, self._tables.view.space()
        self.action_space = spaces.Discrete(len(ACTIONS))  # type: ignore[assignment]
        self._mask, self._is_playing = _ONLY_STAND, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal a round. One that was left unfinished first stands on all its hands."""
        _refuse(options)
        super().reset(seed=None if seed is None else (seed := checked_seed(seed)))
        if seed is not None or not self._tables.are_seeded[0]:
            self._tables.seed(0, int(self.np_random.integers(MAX_SEED)) if seed is None else seed)
        observation, *_ = self._step(DEAL)
        return observation, {"action_mask": self.action_masks()}

    def step(self, action: SupportsIndex) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action. A round with nothing to decide, such as a natural, still takes one."""
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("No round is being played. Call reset.")
        observation, reward, illegal = self._step(_action_number(action))
        info = {"action_mask": self.action_masks(), "illegal": illegal}
        return observation, reward, not self._is_playing, False, info

    def _step(self, action: int) -> tuple[Any, float, bool]:
        observations, (self._mask,), rewards, flags = self._tables.step(np.array([action]))
        (over,), (illegal,), _ = flags.tolist()
        self._is_playing = not over
        return self._tables.view.shown(observations.ravel().tolist()), rewards.item(), illegal

    def action_masks(self) -> Mask:
        """Return the mask that is in `info`, under the name that maskable learners look for."""
        return self._mask.copy()

    def strategy(self, policy: Policy, name: str = "learned") -> Strategy:
        """Turn a `policy`, which maps an observation and a mask to an action, into a strategy.

        It can go to `edge`, `audit`, `chart` and `simulate`, and is shown each hand as the
        environment shows it. The first three know one hand at a time, so there a split hand gets
        the play that the policy most often gives it, beside the other hands that it may have.

        If the environment was given a `true_count` or a `deck_estimate`, a run must have the same.
        """
        return _Learned(self._tables.view, policy).strategy(name)


class BlackjackVectorEnv(VectorEnv[Any, Any, Any]):
    """These are many `BlackjackEnv`s, which one compiled call steps together.

    `reset(seed=k)` gives them the seeds k, k + 1 and so on. A table whose round has ended deals its
    next one in the following step, which ignores that table's action.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        rules: RulesLike = None,
        count: "Count | StrategyLike | None" = None,
        *,
        true_count: TrueCount = "floor",
        deck_estimate: DeckEstimate = "half",
        as_array: bool = False,
        render_mode: None = None,
    ) -> None:
        self.num_envs = tables = quantities.whole("num_envs", num_envs, 1, MAX_ENVS)
        self._tables = _Tables(
            tables, rules, count, true_count, deck_estimate, as_array, render_mode
        )
        self.rules, self.single_observation_space = self._tables.rules, self._tables.view.space()
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, tables)
        self.action_space = batch_space(self.single_action_space, tables)
        self._masks = np.tile(_ONLY_STAND, (tables, 1))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Deal a round at every table, or at those that `options["reset_mask"]` marks."""
        options, seeds = dict(options or {}), self._seeds(seed)
        chosen = np.array(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        _refuse(options)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise CutcardError(f"reset_mask must be an array of {self.num_envs:,} booleans.")
        if not (chosen | self._tables.are_seeded).all():
            raise gymnasium.error.ResetNeeded("The first reset must be of every table.")
        super().reset(seed=seeds[0])
        for place in np.flatnonzero(chosen).tolist():
            if (own := seeds[place]) is not None or not self._tables.are_seeded[place]:
                drawn = int(self.np_random.integers(MAX_SEED)) if own is None else own
                self._tables.seed(place, drawn)
        observations, self._masks, *_ = self._tables.step(np.where(chosen, DEAL, WAIT))
        info = {"action_mask": self.action_masks(), "_action_mask": chosen}
        return self._shown(observations), info

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, list | tuple | np.ndarray):
            return range(first := checked_seed(seed), first + self.num_envs)
        if len(seed) != self.num_envs:
            raise CutcardError(f"Give one seed or {self.num_envs:,}, not {len(seed):,}.")
        return [None if own is None else checked_seed(own) for own in seed]

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Take an action at each table."""
        if not self._tables.are_seeded[0]:
            raise gymnasium.error.ResetNeeded("No round is being played. Call reset.")
        numbers = np.asarray(actions)
        if numbers.shape != (self.num_envs,) or numbers.dtype.kind not in "biu":
            raise StrategyError(
                f"Give a whole number for each of the {self.num_envs:,} tables, not"
                f" {numbers.dtype} shaped {numbers.shape}."
            )
        numbers = np.require(numbers, np.int64, ["C", "W"])
        if numbers.view(np.uint64).max() >= len(ACTIONS):
            _action_number(int(numbers[numbers.view(np.uint64).argmax()]))
        observations, self._masks, rewards, (over, illegal, acted) = self._tables.step(numbers)
        info = {"action_mask": self.action_masks(), "_action_mask": np.ones_like(over)}
        info |= {"illegal": illegal, "_illegal": acted}
        return self._shown(observations), rewards, over, np.zeros_like(over), info

    def _shown(self, observations: Array) -> Any:
        view = self._tables.view
        return observations.T + view.offsets if view.as_array else Observation(*observations)

    def action_masks(self) -> Mask:
        """Return the masks that are in `info`, with a row for each table."""
        return self._masks.copy()

    def strategy(self, policy: Policy, name: str = "learned") -> Strategy:
        """Turn a policy for one table into a strategy, as `BlackjackEnv.strategy` does."""
        return _Learned(self._tables.view, policy).strategy(name)


class _Learned:
    """This asks a policy about a strategy's hands, as the environment would show them."""

    def __init__(self, view: _View, policy: Policy) -> None:
        if not callable(policy):
            raise StrategyError(f"policy must be a function, not {policy!r:.80}.")
        self._view, self._policy = view, policy

    def strategy(self, name: str) -> Strategy:
        """Return a strategy that is compiled into a table, unless no table could play alike."""
        count = self._view.count
        if all(len(set(map(self._action, self._views(hand)))) == 1 for hand in self._split_hands()):
            return Strategy(self._marked(self._play), name=name, insure=self._insures, count=count)
        warn(
            f"{name} plays a split hand by the card that was split, or by the other hands. A"
            " simulation follows that. An exact edge, a chart or an audit takes its usual play."
        )
        play = TwoWays(lambda hands: self._actions(hands, PLAYING), self._marked(self._usual_play))
        insure = TwoWays(lambda hands: self._actions(hands, INSURING) == INSURE, self._insures)
        return Strategy(play, name=name, insure=insure, count=count, vectorized=True)

    def _marked(self, play: PlayFunction) -> PlayFunction:
        """Mark a function, so that a table which would show it another true count refuses it."""
        return NeedsConversion(play, self._view.conversion) if self._view.conversion else play

    def _action(self, seen: Observation) -> int:
        allowed = [1, seen.may_hit, seen.may_double, seen.pair > 0, seen.may_surrender, 0]
        if seen.phase == INSURING:
            allowed = [number in (_STAND, INSURE) for number in range(len(ACTIONS))]
        number = _action_number(self._policy(self._view.shown(seen), np.array(allowed, np.int8)))
        return number if allowed[number] else _STAND

    def _actions(self, hands: Situations, phase: int) -> Array:
        """Ask once about each different observation among the hands."""
        fields, sizes = self._view.of_hands(hands, phase), self._view.sizes
        keys = np.ravel_multi_index(tuple(fields + self._view.offsets[:, None]), sizes)
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        actions = [self._action(Observation(*seen)) for seen in fields.T[firsts].tolist()]
        return np.asarray(np.array(actions)[which])

    def _insures(self, hand: Situation) -> bool:
        return self._action(self._view.of_hand(hand, INSURING)) == INSURE

    def _play(self, hand: Situation) -> str:
        return ACTIONS[self._action(next(self._views(hand)))]

    def _usual_play(self, hand: Situation) -> str:
        return ACTIONS[mode(map(self._action, self._views(hand)))]

    def _views(self, hand: Situation) -> Iterator[Observation]:
        """Yield a sample of the ways in which the environment may show a hand."""
        rules, seen = self._view.rules, self._view.of_hand(hand, PLAYING)
        if not hand.after_split:
            yield seen
            return
        # There are too many cards and endings to try with every hand, so each hand has its own.
        cards = _split_cards(rules, outline_in(hand)._replace(cards=None))
        fits, spin = False, 31 * hand.total + 7 * int(hand.upcard)
        for turn, (waiting, earlier) in enumerate(_SPLITS_TRIED, start=spin):
            card, endings = cards[turn % len(cards)], [1 + turn % self._view.endings] * earlier
            has_room = 1 + waiting + earlier + (seen.pair > 0) <= rules.max_hands
            is_free = waiting > 0 and splits_free(rules, card)
            if has_room and (hand.doubled or is_free == hand.free):
                fits = True
                yield Observation(*[*seen[:SPLIT], card, waiting, *endings])
        if not fits:
            yield seen._replace(split_card=cards[0], waiting=1)

    def _split_hands(self) -> Iterator[Situation]:
        """Yield each split hand that has a choice, against every upcard and at various counts."""
        view = self._view
        hands = (hand for hand in view.situations() if hand.after_split and len(hand.legal) > 1)
        distinct = {view.of_hand(hand, PLAYING)._replace(upcard=0): hand for hand in hands}
        middle = view.counts[len(view.counts) // 2]
        for place, hand in enumerate(distinct.values()):
            for upcard in CARDS:
                yield at_count(replace(hand, upcard=upcard), middle + (place + upcard) % 13 - 6)


@lru_cache(maxsize=1024)
def _split_cards(rules: Rules, hand: Hand) -> list[int]:
    """Return the cards whose split could have led to this hand, as far as its outline says."""
    if hand.pair:
        return [int(hand.pair)]
    aces_draw = Action.HIT in game_of(rules).legal(hand_of([ACE, CARDS[0]]), CARDS[0], ACE)
    cards = CARDS if aces_draw else CARDS[:-1]
    if hand.size > 2:
        hard_total = hand.total - 10 * hand.soft
        found = [card for card in cards if card == ACE or card <= hard_total - 2]
    else:
        two_cards = ((card, hand_of([card, other])) for card in cards for other in CARDS)
        found = [card for card, made in two_cards if made[:4] == hand[:4]]
    return found or [CARDS[0]]


def _counting(count: "Count | StrategyLike | None") -> Strategy:
    if count is None or isinstance(count, Count):
        return Strategy(name="the environment", count=count)
    strategy = load_strategy(count)
    if strategy.count is None:
        raise StrategyError(keeps_no_count(strategy.name))
    return Strategy(name=strategy.name, count=tags_of(strategy, "The environment"))


def _refuse(options: dict[str, Any] | None) -> None:
    if options:
        raise CutcardError(f"The environment takes no options, and was given {options!r:.80}.")


def _action_number(action: Any) -> int:
    try:
        if 0 <= (number := operator.index(action)) < len(ACTIONS):
            return number
    except TypeError:
        pass
    raise StrategyError(f"An action is a number from 0 to {len(ACTIONS) - 1}, not {action!r:.80}.")


for _name, _as_array in ("Blackjack", {}), ("BlackjackArray", {"as_array": True}):
    gymnasium.register(
        f"cutcard/{_name}-v0",
        entry_point="cutcard.gym:BlackjackEnv",
        vector_entry_point="cutcard.gym:BlackjackVectorEnv",
        kwargs=_as_array,
    )
