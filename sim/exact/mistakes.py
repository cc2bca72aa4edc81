"""Where a strategy parts from basic strategy, and what each difference costs."""

from collections.abc import Iterator
from typing import NamedTuple

from ..game.cards import card_name
from ..game.rules import Rules
from ..strategy.chart import Chart
from ..strategy.decisions import Mix
from ..strategy.policy import Policy
from ..strategy.strategy import Strategy
from .basic import policy_for
from .charting import chart_of, choices_by_row, fits
from .choices import ask, uncounted
from .edge import insurance_return
from .facing import Facing, facings
from .shoe import fresh_shoe
from .special_rows import code_at


class Mistake(NamedTuple):
    hand: str
    upcard: str
    play: str  # a code, "mixed" if it is left to chance, or "varies" if it depends on more
    basic: str
    cost: float  # what this difference alone adds to basic strategy's house edge


def mistakes(strategy: Strategy, rules: Rules) -> list[Mistake]:
    """List each cell in which the strategy departs from basic strategy, the dearest first."""
    policy = policy_for(strategy, rules)
    chart = chart_of(strategy, rules)
    found: list[Mistake] = []
    for facing in facings(policy.rules, fresh_shoe(rules)):
        found += _wrong_cells(policy, chart, facing)
        if insurance := insurance_return(policy, facing):
            upcard, cost = card_name(facing.upcard), -facing.chance * insurance
            found.append(Mistake("insurance", upcard, "insure", "decline", cost))
    return sorted(found, key=lambda mistake: -mistake.cost)


def _wrong_cells(policy: Policy, chart: Chart, facing: Facing) -> Iterator[Mistake]:
    decide, basic, upcard = uncounted(policy), policy.basic, facing.upcard
    usual = choices_by_row(ask(decide, policy.rules, upcard))
    # Basic play can lead to hands that the strategy's own play doesn't.
    anywhere = ask(decide, policy.rules, upcard, everywhere=True)
    plays = ask(basic, policy.rules, upcard, everywhere=True).plays()
    best = facing.expected(plays)
    for row, choices in choices_by_row(anywhere).items():
        if all(basic(choice.situation) is choice.action for choice in choices):
            continue
        cost = facing.chance * (best - facing.expected(anywhere.laid_over(plays, choices)))
        right, code = (code_at(each.cells, row, upcard, policy.rules) for each in (basic, chart))
        # A difference that neither player ever comes to is one of notation.
        if cost or not fits(right, usual.get(row, [])):
            play = code if fits(code, choices) else "varies"
            play = "mixed" if any(isinstance(choice.action, Mix) for choice in choices) else play
            yield Mistake(str(row), card_name(upcard), play, right, cost)
