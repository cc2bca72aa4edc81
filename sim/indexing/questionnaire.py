"""The questions that an index can answer, such as whether to double hard 10 against an ace.

They are put in the order in which index plays decide: surrender, split, double, and stand or hit.
Each is weighed against what the player would otherwise do, over the hands that get as far as it.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..engine.records import Array
from ..engine.rivals.choice_graph import ACTIONS, HIT, INSURANCE, STAND, choice_graph
from ..exact.basic import basic_chart, policy_for
from ..game.cards import ACE, card_name
from ..game.game import game_of
from ..game.hand import Action
from ..game.outlines import outliner_for
from ..game.rules import Rules, playing_rules
from ..strategy.chart import Row, total_row
from ..strategy.counting import Count
from ..strategy.named_hands import SIZES, NamedHands
from ..strategy.plays import INSURE
from ..strategy.policy import Policy
from ..strategy.situation import Situation, at_count, outline_in, situation_of, without
from ..strategy.strategy import Strategy, seeking, with_found
from .index_lines import DECIDED

_PLACES = np.array([DECIDED.index(act if act in DECIDED else Action.STAND) for act in ACTIONS])


class IndexQuestion(NamedTuple):
    action: Action | None  # None for insurance
    hands: NamedHands
    upcard: int

    @property
    def subject(self) -> tuple[str, str, str]:
        return str(self.action or INSURE), str(self.hands), card_name(self.upcard)


WHETHER_TO_INSURE = IndexQuestion(None, NamedHands(), ACE)


class Rivals(NamedTuple):
    """A line for each choice that a question is put to. The last two are by line and bin."""

    questions: Array  # its place among those asked
    choices: Array
    yes: Array  # the question's action
    is_basic: Array  # whether basic strategy takes that
    no: Array  # the action that is taken otherwise
    is_put: Array  # whether no earlier question has settled the choice


class Questionnaire:
    """A game's choices, and the questions that are put to each."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._chart = rules, basic_chart(rules)
        self._special_rows = cache(self._special_rows_of)
        self.graph, situations = choice_graph(game_of(rules), self._likeness)
        self._situations = dict(enumerate(situations, start=INSURANCE + 1))
        self.basic = np.array([HIT, *(ACTIONS.index(self._chart(seen)) for seen in situations)])
        self._put_to = {WHETHER_TO_INSURE: [(INSURANCE, False)]}
        for choice, situation in self._situations.items():
            for question, is_basic in self._questions_of(situation):
                self._put_to.setdefault(question, []).append((choice, is_basic))
        for question, lines in list(self._put_to.items()):
            # An index for standing would also overrule basic strategy's double.
            if question.action is Action.DOUBLE and any(is_basic for _, is_basic in lines):
                self._put_to.pop(question._replace(action=Action.STAND), None)
        self.questions = list(self._put_to)

    def preferences(self, count: Count, sentences: Sequence[str], counts: range) -> Array:
        """By bin and choice, the action that these index plays take, and the next in line."""
        policy = policy_for(playing_found(Strategy(count=count), sentences), self.rules)
        preferred = np.zeros((len(counts), len(self.basic), 2), np.int8)
        offered = self._situations[INSURANCE + 1]
        offered = situation_of(self.rules, outline_in(offered), ACE, offered.legal)
        for own, at in enumerate(counts):
            insures = policy.insures(at_count(offered, at))
            preferred[own, INSURANCE] = STAND if insures else HIT, HIT
        for choice, situation in self._situations.items():
            turns = policy.turning_counts(situation, counts)
            for own, at in enumerate(counts):
                if not own or at in turns:
                    preferred[own:, choice] = _two_best(policy, at_count(situation, at))
        return preferred

    def rivals(self, questions: Sequence[IndexQuestion], preferred: Array) -> Rivals:
        lines = [
            (place, choice, ACTIONS.index(question.action or Action.STAND), is_basic)
            for place, question in enumerate(questions)
            for choice, is_basic in self._put_to[question]
        ]
        places, choices, yes, is_basic = np.array(lines, np.int64).reshape(-1, 4).T
        first, second = preferred[:, choices].T
        no = np.where(first == yes[:, None], second, first)
        is_put = _PLACES[first] >= _PLACES[yes, None]
        return Rivals(places, choices, yes, is_basic.astype(bool), no, is_put)

    def otherwise(self, question: IndexQuestion, preferred: Array) -> str | None:
        """What is done in place of its action, at one bin, with the hands that have most choice."""
        if question.action in (None, Action.STAND):
            return question.action and str(Action.HIT)
        choices = (choice for choice, _ in self._put_to[question])
        first, second = preferred[max(choices, key=self._typicality)]
        is_declined = _PLACES[first] > DECIDED.index(question.action)
        return str(ACTIONS[first if is_declined else second])

    def _typicality(self, choice: int) -> tuple[bool, int]:
        """A pair may be split at this count, which says nothing of the rest of its total."""
        legal = self._situations[choice].legal
        return Action.SPLIT not in legal, len(legal)

    def _questions_of(self, situation: Situation) -> Iterator[tuple[IndexQuestion, bool]]:
        """Each with basic strategy's answer. A pair that isn't split is played as its total."""
        total = self._hands_of(situation)
        pair = NamedHands("pair", frozenset([situation.pair or 0]))
        splits = self._chart(without(situation, [Action.SURRENDER])) is Action.SPLIT
        for action in DECIDED:
            if action in situation.legal and (
                action != Action.STAND or Action.HIT in situation.legal
            ):
                as_pair = action is Action.SPLIT or (action is Action.SURRENDER and splits)
                is_basic = self._chart(situation) is action
                yield IndexQuestion(action, pair if as_pair else total, situation.upcard), is_basic
                situation = without(situation, [action] if is_basic else [])

    def _likeness(self, situation: Situation) -> Hashable:
        row = self._chart.row_for(situation)
        return self._hands_of(situation), row, situation.upcard, situation.legal

    def _hands_of(self, situation: Situation) -> NamedHands:
        """All of its total, but as far as basic strategy's chart tells them apart."""
        doubled, outliner = situation.doubled > 0, outliner_for(self.rules, situation.doubled > 0)
        row = total_row(self.rules, outline_in(situation), situation.doubled, situation.free)
        hands = NamedHands(row.kind, frozenset([row.value]), doubled=doubled)
        special = self._special_rows(row.plain, doubled)
        if any(other.free for other in special):
            hands = hands._replace(free=row.free)
        if not any(other.size or other.bonus for other in special):
            return hands
        if row.bonus:
            return hands._replace(bonus=True)
        own_rows = {other.size for other in special}.difference([0])
        runs = groupby(SIZES, lambda size: own_rows & {min(size, outliner.longest - 1)})
        sizes = (frozenset(run) for _, run in runs)
        return hands._replace(sizes=next(run for run in sizes if (row.size or 2) in run))

    def _special_rows_of(self, plain: Row, doubled: bool) -> list[Row]:
        rows = self._chart.special_rows
        return [row for row in rows if row.plain == plain and (row.doubled > 0) == doubled]


def _two_best(policy: Policy, situation: Situation) -> tuple[int, int]:
    best = policy.action(situation)
    if best in (Action.HIT, Action.STAND):
        return ACTIONS.index(best), HIT
    return ACTIONS.index(best), ACTIONS.index(policy.action(without(situation, [best])))


def questionnaire_for(rules: Rules) -> Questionnaire:
    return _questionnaire(playing_rules(rules))


_questionnaire = lru_cache(maxsize=4)(Questionnaire)


def playing_found(counter: Strategy, sentences: Sequence[str]) -> Strategy:
    """Add index plays that were found at this table, and so escape the checks on a fixed list."""
    return with_found(counter + seeking(None), lambda _: list(sentences)).replace(name=counter.name)
