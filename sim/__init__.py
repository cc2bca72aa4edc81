"""cutcard: a Monte Carlo blackjack strategy simulator.

The names in `__all__` are the public interface. Other modules may change between releases.
"""

import lazy_loader

from .version import VERSION as __version__

# The names are listed in __init__.pyi. Each is imported on first use, so that `cutcard --help`
# doesn't wait for numba and pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = ["__version__", *__all__]
