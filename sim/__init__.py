"""cutcard: a Monte Carlo blackjack strategy simulator.

The names in `__all__` are the public interface. Other modules may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import VERSION as __version__

if TYPE_CHECKING:
    from .errors import CutcardError as CutcardError
    from .errors import CutcardWarning as CutcardWarning
    from .errors import ResultError as ResultError
    from .errors import RulesError as RulesError
    from .errors import StrategyError as StrategyError
    from .game.hand import Action as Action
    from .game.rules import Rules as Rules
    from .strategy.counting import Count as Count
    from .strategy.files import load_strategy as load_strategy
    from .strategy.situation import Situation as Situation
    from .strategy.strategy import Strategy as Strategy

# Names are imported on first use, so that `cutcard --help` doesn't wait for numba and pandas.
_HOMES = {
    "errors": ["CutcardError", "CutcardWarning", "ResultError", "RulesError", "StrategyError"],
    "game.hand": ["Action"],
    "game.rules": ["Rules"],
    "strategy.counting": ["Count"],
    "strategy.files": ["load_strategy"],
    "strategy.situation": ["Situation"],
    "strategy.strategy": ["Strategy"],
}
__all__ = ["__version__"]
__all__ += sorted(name for names in _HOMES.values() for name in names)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
