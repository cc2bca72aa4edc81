"""Reading a chart for all ten upcards at once, where nothing else in a strategy has a say."""

from ..game.hand import Action
from .chart import Chart
from .policy import Policy
from .situation import CardsNeeded, Situation


def charted_actions(policy: Policy, situation: Situation) -> dict[int, Action]:
    """Return the policy's action on this hand against each upcard for which a chart settles it.

    The situation's own upcard is ignored. This is many times quicker than `Policy.decision`, which
    must still be asked about the upcards that are left out.
    """
    bases = [layer.play for layer in policy.layers if layer.play is not None]
    if policy.strategy.mistakes or not all(isinstance(base, Chart) for base in bases):
        return {}
    chart = bases[-1] if bases else policy.basic
    assert isinstance(chart, Chart)
    actions = chart.actions_by_upcard(situation)
    try:
        for play in policy.overrides + policy.indices:
            if play.action and play.hands.include(situation):
                actions = {up: action for up, action in actions.items() if up not in play.upcards}
    except CardsNeeded:
        return {}
    return actions
