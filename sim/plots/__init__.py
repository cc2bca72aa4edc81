"""These functions draw cutcard's results with matplotlib.

Each takes a result or its frame, draws on `ax` or in a new pyplot figure, and returns the axes.
"""

from ..public import as_public as _as_public
from .action_values import actions, hand_values, margins
from .bankroll import bankroll_fan, final_bankroll, ruin
from .charts import audit, by_hand, chart, rule_effects
from .comparisons import by_penetration, cover_costs, differences, factors, ranking, risk_return
from .counting import by_count, crossing
from .rounds import by_outcome, convergence, distribution
from .saving import save_plot
from .strategy_card import card
from .sweeps import heat_map, sweep
from .trip import trip_games, trip_results

__all__ = [
    "actions",
    "audit",
    "bankroll_fan",
    "by_count",
    "by_hand",
    "by_outcome",
    "by_penetration",
    "card",
    "chart",
    "convergence",
    "cover_costs",
    "crossing",
    "differences",
    "distribution",
    "factors",
    "final_bankroll",
    "hand_values",
    "heat_map",
    "margins",
    "ranking",
    "risk_return",
    "ruin",
    "rule_effects",
    "save_plot",
    "sweep",
    "trip_games",
    "trip_results",
]

globals().update({name: _as_public(globals()[name], __name__) for name in __all__})
