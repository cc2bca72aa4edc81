"""This module lists the questions that an index can answer, and sorts trials by question.

They are put in the order in which index plays decide: surrender, split, double, and stand or hit.
Each is weighed against what the player would otherwise do, over the hands that get as far as it.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..engine.plan import usual_cards
from ..exact.basic_strategy import basic_chart, policy_for
from ..exact.kernels import ACTIONS, HIT, STAND
from ..game.cards import ACE, card_name
from ..game.hand import Action
from ..game.round import game_of, outliner_for
from ..game.rules import Rules, playing_rules
from ..runs.executor import Workers, in_order
from ..strategy.chart import Row, total_row
from ..strategy.count_range import reach_of
from ..strategy.counting import COUNT_BINS, Count, Counter
from ..strategy.plays import INSURE, SIZES, NamedHands
from ..strategy.policy import Policy
from ..strategy.situation import Situation, at_count, outline_in, situation_of, without
from ..strategy.strategy import Strategy, seeking, with_found
from .choice_graph import INSURANCE, choice_graph
from .crossings import Evidence
from .index_list import DECIDED
from .shoe_sampling import Sorts, averaged_shoe, bins_at, sample_starts
from .trials import COUNTED, MET, Plays, Weighed, try_rivals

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
    """These arrays have an entry for each choice and bin at which a question is put."""

    questions: Array  # the question's place among those asked
    bins: Array  # the count's place in `Sampler.counts`
    choices: Array  # the choice's number in the graph
    yes: Array  # the question's action
    no: Array  # the action that is taken otherwise
    is_basic: Array  # whether basic strategy takes the question's action


class Questionnaire:
    """A questionnaire holds a game's choices, and the questions that are put to each."""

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
        """Return the action that these index plays take, and the next best, by bin and choice."""
        policy = policy_for(playing_found(Strategy(count=count), sentences), self.rules)
        preferred = np.zeros((len(counts), len(self.basic), 2), np.int8)
        offered = self._situations[INSURANCE + 1]
        offered = situation_of(self.rules, outline_in(offered), ACE, offered.legal)
        for place, at in enumerate(counts):
            insures = policy.insures(at_count(offered, at))
            preferred[place, INSURANCE] = STAND if insures else HIT, HIT
        for choice, situation in self._situations.items():
            turns = policy.turning_counts(situation, counts)
            for place, at in enumerate(counts):
                if not place or at in turns:
                    preferred[place:, choice] = _two_best(policy, at_count(situation, at))
        return preferred

    def rivals(self, questions: Sequence[IndexQuestion], wanted: Array, preferred: Array) -> Rivals:
        """Put each question at its `wanted` bins, wherever no earlier one settles the choice."""
        lines = [
            (place, choice, ACTIONS.index(question.action or Action.STAND), is_basic)
            for place, question in enumerate(questions)
            for choice, is_basic in self._put_to[question]
        ]
        places, choices, yes, is_basic = np.array(lines, np.int64).reshape(-1, 4).T
        first, second = preferred[:, choices].T
        put, bins = np.nonzero(wanted[places] & (_PLACES[first] >= _PLACES[yes, None]))
        no = np.where(first == yes[:, None], second, first)[put, bins]
        return Rivals(places[put], bins, choices[put], yes[put], no, is_basic[put] > 0)

    def otherwise(self, question: IndexQuestion, preferred: Array) -> str | None:
        """Return what is done at one bin in place of a question's action, with the freest hands."""
        if question.action in (None, Action.STAND):
            return question.action and str(Action.HIT)
        choices = (choice for choice, _ in self._put_to[question])
        first, second = preferred[max(choices, key=self._typicality)]
        is_declined = _PLACES[first] > DECIDED.index(question.action)
        return str(ACTIONS[first if is_declined else second])

    def _typicality(self, choice: int) -> tuple[bool, int]:
        """Rank how well a choice stands for its total.

        A pair may be split at this count, which says nothing of the other hands.
        """
        legal = self._situations[choice].legal
        return Action.SPLIT not in legal, len(legal)

    def _questions_of(self, situation: Situation) -> Iterator[tuple[IndexQuestion, bool]]:
        """Yield each question with basic strategy's answer.

        An unsplit pair is played as its total.
        """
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
        """Return the hands of a situation's total, as far as basic strategy's chart groups them."""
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


TRIAL_GROUPS = 16
_RAREST = 1e-4  # the counts beyond this share of the rounds, at either end, are taken together
_PILOT_ROUNDS = 4_000_000
_STARTS_A_TASK = 500  # about a tenth of a second, which is as long as Ctrl-C waits
_CARDS_A_ROUND = usual_cards(seats=1)


class Betting(NamedTuple):
    """These weights are by the count that sizes the bet, at the start of the round."""

    counts: range  # any beyond these is taken as the nearest
    weights: Array  # by place in `counts`: what a result is multiplied by
    aversions: Array  # likewise: the part of its square that is first taken from it


class SearchStage(NamedTuple):
    number: int  # from 1. Each stage is dealt its own cards.
    starts: int  # about so many are sampled, over all the bins
    rounds_a_start: int = 400  # that it is chosen from. They also say how often each count comes.
    is_even: bool = True  # or else the common counts get more starts than the rare


class Survey(NamedTuple):
    """A survey tries its `questions`, each at its `wanted` bins, and follows the `sentences`."""

    stage: SearchStage
    questions: Sequence[IndexQuestion]
    wanted: Array  # by question and bin: whether to try it there
    sentences: Sequence[str]
    betting: Betting | None  # None weighs every round alike


class Sampler:
    """A sampler plays the trials of a search. They depend on the seed, and not on the workers."""

    def __init__(
        self,
        rules: Rules,
        counter: Counter,
        seed: int,
        workers: Workers,
        report: Callable[[int], None],
    ) -> None:
        self.counter, self.questionnaire = counter, questionnaire_for(rules)
        self._rules, self._sorts = rules, Sorts(rules, counter)
        self._seed, self._workers, self._report = seed, workers, report
        self._preferred: dict[tuple[str, ...], Array] = {}
        self._pilot = usual, shares = self._deal_pilot(counter)
        self._leaning = np.sqrt(np.pad(shares, 1) + _RAREST)
        self.counts = range(usual[0] - 1, usual[-1] + 2)  # with a bin at each end for the rest
        self._tagging = self._sorts.tagging(counter, self.counts)

    def usual_counts(self, betting: bool = False) -> tuple[range, Array]:
        """Return the counts that aren't very rare at the start of a round, and their shares."""
        has_own_tags = betting and self.counter.betting != self.counter
        return self._deal_pilot(self.counter.betting) if has_own_tags else self._pilot

    def _deal_pilot(self, counter: Counter) -> tuple[range, Array]:
        counts = reach_of(counter, self._rules, seats=1)
        tagging, shoes = self._sorts.tagging(counter, counts), self._shoes_for(_PILOT_ROUNDS)
        none, key = np.zeros(len(counts), np.int64), self._keys(0)[0]
        pilot = self._workers.submit(sample_starts, self._sorts, tagging, key, shoes, none)
        shares = pilot.result().by_count
        tails = np.minimum(np.cumsum(shares), np.cumsum(shares[::-1])[::-1])
        commonest = np.argsort(-tails, kind="stable")[: COUNT_BINS - 2]
        usual = commonest[tails[commonest] >= _RAREST]
        kept = slice(int(usual.min()), int(usual.max()) + 1)
        return counts[kept], shares[kept]

    def preferences(self, sentences: Sequence[str]) -> Array:
        """Return the questionnaire's preferences, which pricing asks for twice."""
        if (key := tuple(sentences)) not in self._preferred:
            self._preferred[key] = self.questionnaire.preferences(
                self.counter.count, key, self.counts
            )
        return self._preferred[key]

    def run(self, survey: Survey) -> Array:
        """Return the evidence by question, field, group and bin. Unwanted bins hold zeros."""
        preferred = self.preferences(survey.sentences)
        rivals = self.questionnaire.rivals(survey.questions, survey.wanted, preferred)
        tried = np.zeros((*preferred.shape[:2], len(ACTIONS)), bool)
        for actions in rivals.yes, rivals.no:
            tried[rivals.bins, rivals.choices, actions] = True
        bits = np.packbits(tried, axis=2, bitorder="little")[..., 0]
        plays = Plays(self.questionnaire.basic, preferred[..., 0].copy(), bits)
        each = math.ceil(survey.stage.starts / (TRIAL_GROUPS * _STARTS_A_TASK))
        share = survey.stage._replace(starts=survey.stage.starts // (TRIAL_GROUPS * each))
        task = partial(self._try, survey._replace(stage=share), plays, rivals)
        found = np.zeros(
            (len(survey.questions), len(Evidence._fields), TRIAL_GROUPS, len(self.counts))
        )
        tasks = [partial(task, number) for number in range(TRIAL_GROUPS * each)]
        for done, evidence in enumerate(in_order(self._workers, tasks)):
            found[:, :, (-done - 1) % TRIAL_GROUPS] += evidence / each
            self._report(share.starts)
        return found

    def _try(self, survey: Survey, plays: Plays, rivals: Rivals, task: int) -> Array:
        sorts, stage = self._sorts, survey.stage
        dealing, playing = self._keys(stage.number, task)
        parts = np.ones(len(self.counts)) if stage.is_even else self._leaning
        each = np.ceil(stage.starts * parts / math.fsum(parts)).astype(np.int64)
        shoes = self._shoes_for(stage.starts * stage.rounds_a_start)
        starts = sample_starts(sorts, self._tagging, dealing, shoes, each)
        weighed = Weighed(starts.unseen, starts.shares, np.zeros(len(starts.shares)))
        bet_tagging = self._tagging
        if betting := survey.betting:
            bet_tagging = sorts.tagging(self.counter.betting, betting.counts)
            bins = bins_at(starts, sorts, bet_tagging)
            weights = starts.shares * betting.weights[bins]
            weighed = Weighed(starts.unseen, weights, betting.aversions[bins])
        shoe = averaged_shoe(sorts, self._tagging, bet_tagging)
        sums = try_rivals(self.questionnaire.graph, shoe, plays, weighed, playing)
        return _by_question(sums, rivals, len(survey.questions))

    def _keys(self, *task: int) -> list[int]:
        words = np.random.SeedSequence(self._seed, spawn_key=task).generate_state(2, np.uint64)
        return list((words // 2).tolist())

    def _shoes_for(self, rounds: int) -> int:
        return round(rounds / min(1 + self._sorts.cut / _CARDS_A_ROUND, self._sorts.round_limit))


def _by_question(sums: Array, rivals: Rivals, questions: int) -> Array:
    """Turn the sums of `try_rivals` into evidence by question, field and bin."""
    places, bins, choices, yes, no, is_basic = rivals
    lead = sums[bins, choices, yes] - sums[bins, choices, no]
    entries = Evidence(
        met=sums[bins, choices, MET],
        counted=sums[bins, choices, COUNTED],
        taking=np.where(is_basic, 0, lead),
        declining=np.where(is_basic, -lead, 0),
    )
    cells, shape = places * len(sums) + bins, (questions, len(sums))
    fields = [np.bincount(cells, field, math.prod(shape)).reshape(shape) for field in entries]
    return np.stack(fields, axis=1)
