"""A strategy at one table: the one place where its parts are put in order."""

from collections.abc import Callable, Container, Sequence
from fractions import Fraction
from functools import cached_property

from ..errors import CutcardError, StrategyError
from ..game.hand import Action
from ..game.payouts import MAX_INSURANCE
from ..game.rules import Rules, playing_rules
from .chart import Chart
from .plays import Play
from .situation import CountNeeded, Situation, with_basic, without
from .strategy import PlayFunction, Strategy

_SPELLINGS = {action.value: action for action in Action} | dict(zip("hsdpr", Action, strict=True))
_EARLY_ACTIONS = (Action.SURRENDER, Action.SPLIT)


class Policy:
    """Answers every choice with a legal action, or raises an error that names the hand.

    It lets `CardsNeeded` and `CountNeeded` through, for the caller to ask again.
    """

    def __init__(self, strategy: Strategy, rules: Rules, basic: Callable[[Rules], Chart]) -> None:
        self.strategy, self.rules, self._basic_for = strategy, playing_rules(rules), basic
        self.overrides = [play for play in strategy.overrides if play.holds_under(self.rules)]
        self.indices = [play for play in strategy.indices if play.holds_under(self.rules)]
        if strategy.indices and strategy.count is None:
            raise StrategyError(
                f"{strategy.name} has index plays but no count. Give it tags, or add one, as in"
                f" {strategy.name}+hi-lo."
            )

    @cached_property
    def basic(self) -> Chart:
        return self._basic_for(self.rules)

    @property
    def insurance(self) -> Fraction:
        """The part of the bet that is insured, when it is."""
        if self.strategy.insurance is not None:
            return self.strategy.insurance
        return MAX_INSURANCE if self.strategy.insures_sometimes else Fraction(0)

    def insures(self, situation: Situation) -> bool:
        if not self.insurance:
            return False
        for play in reversed(self.indices):
            if play.action is None and play.covers(situation):
                return _reached(play, situation)
        if self.strategy.insure is None:
            return not self.strategy.insures_sometimes
        answer = self._call(self.strategy.insure, situation)
        if answer not in (True, False):
            raise StrategyError(
                f"{self.strategy.name} answers {answer!r:.80} to insurance on {situation}."
                " Return True or False."
            )
        return bool(answer)

    def action(self, situation: Situation) -> Action:
        banned: set[Action] = set()
        for play in self.overrides:
            if play.action and play.covers(situation):
                (banned.add if play.never else banned.discard)(play.action)
        situation = without(situation, banned)
        if len(situation.legal) == 1:
            return Action.STAND
        indices = [play for play in self.indices if play.action and play.covers(situation)]
        if indices:
            return self._by_index(situation, indices)
        return self._by_chart(situation, self.overrides)

    def turning_counts(self, situation: Situation, counts: range) -> Container[int | None]:
        """Those at which an answer may differ from the answer at the count below."""
        if self.strategy.has_function:
            return counts
        return {play.index for play in self.indices if play.covers(situation)}

    def _by_index(self, situation: Situation, indices: list[Play]) -> Action:
        """Surrender is settled first, then splitting, then the rest."""
        splits = self._chooses(Action.SPLIT, without(situation, [Action.SURRENDER]), indices)
        # A pair that is split is not a total, so a total's index says nothing about it.
        own = [play for play in indices if not splits or play.kind in ("pair", None)]
        if self._chooses(Action.SURRENDER, situation, own):
            return Action.SURRENDER
        if splits:
            return Action.SPLIT
        declined = {*_EARLY_ACTIONS}
        # A double is weighed before hit against stand, and a later play before an earlier one.
        latest_first = indices[::-1]
        for play in sorted(latest_first, key=lambda play: play.action is not Action.DOUBLE):
            if play.action not in situation.legal:
                continue
            choice = play.action if _reached(play, situation) else play.below
            if choice is None and play.action is not Action.STAND:
                declined.add(play.action)
            elif choice in situation.legal and choice not in declined:
                return choice
        usual = self._by_chart(situation, self.overrides)
        if usual not in declined:
            return usual
        return self._by_chart(without(situation, declined), self.overrides)

    def _chooses(self, action: Action, situation: Situation, indices: list[Play]) -> bool:
        if action not in situation.legal:
            return False
        for play in reversed(indices):
            if action in (play.action, play.below):
                return _reached(play, situation) == (play.action is action)
        return self._by_chart(situation, self.overrides) is action

    def _by_chart(self, situation: Situation, overrides: Sequence[Play]) -> Action:
        for position in reversed(range(len(overrides))):
            play = overrides[position]
            if play.never or play.action not in situation.legal or not play.covers(situation):
                continue
            if play.kind in ("hard", "soft") and Action.SPLIT in situation.legal:
                unsurrendered = without(situation, [Action.SURRENDER])
                if self._by_chart(unsurrendered, overrides[:position]) is Action.SPLIT:
                    continue
            return play.action
        if self.strategy.play is None:
            return self.basic(situation)
        return self._checked(self._call(self.strategy.play, situation), situation)

    def _call(self, function: PlayFunction, situation: Situation) -> object:
        try:
            return function(with_basic(situation, lambda seen: self.basic(seen)))
        except CountNeeded:
            if self.strategy.count is None:
                raise StrategyError(
                    f"{self.strategy.name} reads the count on {situation}, but keeps none."
                    f" Add one, as in {self.strategy.name}+hi-lo."
                ) from None
            raise
        except CutcardError as error:
            raise StrategyError(f"{self.strategy.name}: {error}") from error
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{self.strategy.name} fails on {situation}: {type(error).__name__}: {error}"
            ) from error

    def _checked(self, answer: object, situation: Situation) -> Action:
        action = _SPELLINGS.get(answer.lower()) if isinstance(answer, str) else None
        if action in situation.legal:
            return action
        legal = ", ".join(choice for choice in Action if choice in situation.legal)
        if answer is None:
            fault = "has no play for"
        else:
            fault = f"would {action}" if action else f"answers {answer!r:.80} to"
        raise StrategyError(
            f"{self.strategy.name} {fault} {situation}, where the legal actions are {legal}."
        )


def _reached(play: Play, situation: Situation) -> bool:
    assert play.index is not None
    return situation.count >= play.index
