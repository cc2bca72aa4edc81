"""The colour of each action, wherever a chart is shown."""

from ..game.hand import Action
from ..strategy.chart import CODES

# From Okabe and Ito's palette for colour-blind readers, with a grey. All take black text.
ACTION_COLOURS = {
    Action.HIT: "#56B4E9",
    Action.STAND: "#F0E442",
    Action.DOUBLE: "#009E73",
    Action.SPLIT: "#D55E00",
    Action.SURRENDER: "#E6E6E6",
}
CODE_COLOURS = {code: ACTION_COLOURS[actions[0]] for code, actions in CODES.items()}
