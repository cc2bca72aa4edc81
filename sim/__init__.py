"""cutcard is a Monte Carlo blackjack strategy simulator.

Start with `simulate` for one strategy, `compare` for several on the same shoes, and `batch` to
sweep rules and options. `edge`, `chart` and `hand` are exact. `sessions` and `trip` say what
becomes of a bankroll. Results have `.plot()`, and `report` makes a page of any of them.

The names in `__all__` are the public interface. Other modules may change between releases.
"""

from types import FunctionType as _FunctionType

import lazy_loader

from .version import VERSION as __version__

# The names are listed in __init__.pyi. Each is imported on first use, so that `cutcard --help`
# doesn't wait for numba and pandas.
_imported, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = ["__version__", *_names]


def __getattr__(name: str) -> object:
    if name not in __all__:
        from .errors import did_you_mean, in_python

        advice = did_you_mean(in_python(name), __all__)
        raise AttributeError(f"cutcard has no attribute {name!r}.{advice}")
    if isinstance(found := _imported(name), _FunctionType):
        from .public import as_public

        found = as_public(found, __name__)
    globals()[name] = found
    return found
