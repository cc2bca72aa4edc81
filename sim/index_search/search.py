"""This module searches for a count's indices, and finds what each is worth at a ramp.

Plays depend on each other's indices, so the search goes in stages, and each is played by the
answers of the one before. A glance drops the questions that are never close. A survey tries the
rest at every count. Most of the effort then goes to the counts beside each crossing.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..betting.ramp import Ramp
from ..betting.stakes import Stakes
from ..statistics.estimate import Estimate
from ..statistics.run import Run
from .crossings import Evidence, Turning, best_answer, crossing_at, doubtful_bins, standard_error
from .index_list import IndexLine, sentence
from .questions import Betting, IndexQuestion, Sampler, SearchStage, Survey

_GLANCE, _SURVEY, _FOCUS = SearchStage(1, 1_000), SearchStage(2, 8_000), SearchStage(3, 32_000)
_PRICING = SearchStage(4, 8_000, rounds_a_start=2_000, is_even=False)
SEARCH_STARTS, PRICING_STARTS = _GLANCE.starts + _SURVEY.starts + _FOCUS.starts, _PRICING.starts
_CLOSE = 0.1  # bets. Other indices can't make up a larger lead than this.
# The usual ramp makes each of these bets, or a larger one, in at most this share of the rounds.
_USUAL_BETS = {2: 0.3, 4: 0.18, 8: 0.1, 12: 0.06}


class Finding(NamedTuple):
    """A finding is the answer to a question that has an index, with the evidence for it."""

    answer: Turning
    evidence: Evidence


Findings = Mapping[IndexQuestion, Finding]


def search(sampler: Sampler, betting: Betting | None = None) -> Findings:
    """Find a count's indices. With `betting`, the plays are judged by its aversions to risk."""
    questions, sentences = _glance(sampler, betting)
    everywhere = _everywhere(sampler, questions)
    rates = sampler.run(Survey(_SURVEY, questions, everywhere, sentences, betting))
    found, wanted = _findings(questions, rates), ~everywhere
    for place, question in enumerate(questions):
        answer = found[question].answer if question in found else None
        wanted[place, doubtful_bins(Evidence(*rates[place]), answer)] = True
    closer = sampler.run(Survey(_FOCUS, questions, wanted, sentences_of(sampler, found), betting))
    closer -= rates
    closer *= wanted[:, None, None] * (_FOCUS.starts / (_FOCUS.starts + _SURVEY.starts))
    rates += closer
    return _findings(questions, rates)


def _glance(sampler: Sampler, betting: Betting | None) -> tuple[list[IndexQuestion], list[str]]:
    """Return the questions that are close at some count, and first answers to them."""
    questions, close, found = sampler.questionnaire.questions, [], dict[IndexQuestion, Finding]()
    rates = sampler.run(Survey(_GLANCE, questions, _everywhere(sampler, questions), [], betting))
    for question, each in zip(questions, rates, strict=True):
        advantages, _ = Evidence(*each).advantages()
        if (advantages < _CLOSE).any() and (advantages > -_CLOSE).any():
            close.append(question)
            found |= _findings([question], each[None])
    return close, sentences_of(sampler, found)


def sentences_of(sampler: Sampler, found: Findings) -> list[str]:
    """Write each finding as the index play of a strategy."""
    return [
        sentence(question.subject, [sampler.counts[turn] for turn in turns], excepted)
        for question, ((turns, excepted), _) in found.items()
    ]


def priced(sampler: Sampler, found: Findings, betting: Betting) -> list[IndexLine]:
    """Price the indices on fresh cards, which didn't choose them, and put the best first."""
    questions, sentences = list(found), sentences_of(sampler, found)
    survey = Survey(_PRICING, questions, _everywhere(sampler, questions), sentences, betting)
    preferred, lines = sampler.preferences(sentences), []
    for question, rates in zip(questions, sampler.run(survey), strict=True):
        (answer, evidence), (action, hand, upcard) = found[question], question.subject
        for turn, gains in _gains_by_turn(Evidence(*rates), answer):
            rises = answer.takes_from(turn)
            other = sampler.questionnaire.otherwise(question, preferred[turn - rises])
            above, below = (action, other) if rises else (other, action)
            crossing = crossing_at(evidence, turn)
            place = sampler.counts[turn], crossing.at, crossing.error, crossing.is_pinned
            gain = 100 * float(gains.mean()), 100 * float(standard_error(gains))
            lines.append(IndexLine(hand, upcard, above, below, *place, *gain))
    return sorted(lines, key=lambda line: -line.gain)


def usual_stakes(sampler: Sampler) -> Stakes:
    """Return a ramp from 1 to 12 units that goes by how often counts come up, so it suits any."""
    counts, shares = sampler.usual_counts(betting=True)
    from_here_up = np.cumsum(shares[::-1])[::-1]
    steps = {counts[0] + int((from_here_up > at).sum()): bet for bet, at in _USUAL_BETS.items()}
    return Stakes(Ramp.parse({min(steps) - 1: 1} | steps))


def usual_betting(sampler: Sampler) -> Betting:
    return betting_at(usual_stakes(sampler))


def betting_at(stakes: Stakes, bankroll: float = np.inf) -> Betting:
    """Weigh the counts by these stakes.

    A Kelly bettor with a `bankroll` of so many units would give up half the variance over it.
    """
    steps = [count for count, _ in stakes.ramp.steps] if stakes.ramp else [0]
    counts = range(min(steps), max(steps) + 2)
    bets = stakes.bets(counts)
    return Betting(counts, bets, bets / (2 * bankroll))


def on_all_spots(sampler: Sampler, stakes: Stakes, run: Run) -> Betting:
    """Weigh each count by the money that a run of this ramp stakes there, over all its spots.

    The trials come as often as a count does with one spot. More spots use up the cards of their
    counts in fewer rounds, so the weights make up the difference.
    """
    counts, shares = sampler.usual_counts(betting=True)
    played = run.scale.counts
    frequency = run.tally.histogram[: len(played)].sum(axis=1) / run.tally.rounds
    staked = frequency * stakes.bets(played) * run.spots[: len(played)]
    within = np.clip(np.array(played), counts[0], counts[-1]) - counts[0]
    by_count = np.bincount(within, staked, len(counts))
    weights = np.divide(by_count, shares, out=np.zeros(len(counts)), where=shares > 0)
    return Betting(counts, weights, np.zeros(len(counts)))


def adding_up_to(lines: list[IndexLine], total: Estimate) -> list[IndexLine]:
    """Scale the gains to a `total` in units a round that was measured by playing all the lines."""
    listed = sum(line.gain for line in lines)
    if listed <= 0 or total.value <= total.margin:
        return lines
    factor, doubt = 100 * total.value / listed, total.se / total.value
    return [
        line._replace(
            gain=factor * line.gain, gain_se=factor * math.hypot(line.gain_se, doubt * line.gain)
        )
        for line in lines
    ]


def _gains_by_turn(evidence: Evidence, answer: Turning) -> Iterator[tuple[int, Array]]:
    """Yield each turn's gain by group. Of two turns, the lesser gets what it adds to the other.

    It may lose heavily by itself, so it must not be listed first. If it would be, the two share.
    """
    alone = {turn: evidence.gains(answer.only(turn)) for turn in answer.turns}
    first, *others = sorted(alone, key=lambda turn: -alone[turn].mean())
    whole = evidence.gains(answer)
    shares = bool(others) and alone[first].mean() < whole.mean() / 2
    gain = whole / 2 if shares else alone[first]
    yield first, gain
    for turn in others:
        yield turn, whole - gain


def _findings(questions: Sequence[IndexQuestion], rates: Array) -> dict[IndexQuestion, Finding]:
    return {
        question: Finding(answer, Evidence(*each.copy()))
        for question, each in zip(questions, rates, strict=True)
        if (answer := best_answer(Evidence(*each)))
    }


def _everywhere(sampler: Sampler, questions: Sequence[IndexQuestion]) -> Array:
    return np.ones((len(questions), len(sampler.counts)), bool)
