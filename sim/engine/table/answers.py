"""Putting a choice to a policy at every count, and again with a short purse."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from ...game.hand import Action, offers_insurance
from ...game.round import Round, Turn
from ...strategy.decisions import Decision, chances_of
from ...strategy.policy import Policy
from ...strategy.situation import CountNeeded, Situation, at_count, situation_at, without

Answer = TypeVar("Answer")


class Answers(NamedTuple, Generic[Answer]):
    """This holds the different answers, and says which is given at each count and purse."""

    distinct: tuple[Answer, ...]
    pattern: bytes

    def in_full(self) -> list[Answer]:
        return [self.distinct[which] for which in self.pattern]


class Asker:
    def __init__(self, policy: Policy, steps: Round, counts: range, short_purse: bool) -> None:
        self._policy, self._steps, self._counts = policy, steps, counts
        self._short_purse = short_purse
        self._same = bytes(len(counts) * (1 + short_purse))
        self._known: dict[tuple[object, ...], Answers[Decision]] = {}

    def actions(self, turn: Turn) -> Answers[Decision]:
        legal = self._steps.legal(turn)
        if len(legal) == 1:
            return Answers((Action.STAND,), self._same)
        seen = turn.hand, turn.upcard, legal, turn.split_card is not None, turn.doubled, turn.free
        if seen not in self._known:
            situation = situation_at(self._policy.rules, turn, legal)
            usual = self._ask(self._policy.decision, situation)
            short = self._short_of_money(turn, situation, usual) if self._short_purse else []
            self._known[seen] = self._packed(usual + short)
        return self._known[seen]

    def openings(self, turn: Turn) -> Answers[tuple[Decision, bool]]:
        """Return each first action together with whether insurance is taken."""
        actions = self.actions(turn)
        if not offers_insurance(turn.upcard):
            return Answers(tuple((action, False) for action in actions.distinct), actions.pattern)
        situation = situation_at(self._policy.rules, turn, self._steps.legal(turn))
        insured = self._ask(self._policy.insures, situation)
        insured += [False] * (len(actions.pattern) - len(insured))
        return self._packed(list(zip(actions.in_full(), insured, strict=True)))

    def _short_of_money(
        self, turn: Turn, situation: Situation, usual: list[Decision]
    ) -> list[Decision]:
        dear = {action for action in situation.legal if self._steps.act(turn, action).wager}
        if all(dear.isdisjoint(chances_of(decision)) for decision in set(usual)):
            return usual
        return self._ask(self._policy.decision, without(situation, dear))

    def _ask(self, question: Callable[[Situation], Answer], situation: Situation) -> list[Answer]:
        """Return the answer at each count."""
        try:
            return [question(situation)] * len(self._counts)
        except CountNeeded:
            turns, answers = self._policy.turning_counts(situation, self._counts), list[Answer]()
            for count in self._counts:
                fresh = not answers or count in turns
                answers.append(question(at_count(situation, count)) if fresh else answers[-1])
            return answers

    def _packed(self, answers: list[Answer]) -> Answers[Answer]:
        distinct = tuple(dict.fromkeys(answers))
        return Answers(
            distinct, bytes(map(distinct.index, answers)) if distinct[1:] else self._same
        )
