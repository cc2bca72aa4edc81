"""Plots of cutcard's results, in matplotlib.

Each takes a result or its frame, draws on `ax` or in a new pyplot figure, and returns the axes.
"""

from .action_values import actions, hand_values, margins
from .advantage import by_count
from .comparing import differences, factors, ranking
from .cover_bars import cover_costs
from .cuts import by_penetration
from .effects import audit, rule_effects
from .hand_grids import by_hand, chart
from .heat_maps import heat_map
from .index_gains import crossing
from .money import bankroll_fan, final_bankroll, ruin
from .printed_card import card
from .rounds import convergence, distribution
from .saving import save_plot
from .sweeping import sweep

__all__ = [
    "actions",
    "audit",
    "bankroll_fan",
    "by_count",
    "by_hand",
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
    "ruin",
    "rule_effects",
    "save_plot",
    "sweep",
]
