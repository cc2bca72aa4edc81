"""What cutcard raises and warns about. Each message says what to change."""

import difflib
import itertools
import re
import sys
import traceback
import warnings
from collections.abc import Iterable


class CutcardError(ValueError):
    """Input that cutcard can't use."""

    def __init__(self, message: str) -> None:
        # Messages quote what they refuse, which can be of any length.
        super().__init__(re.sub(r"(\S{200})\S{100,}", r"\1...", message))


class RulesError(CutcardError):
    """Unknown or contradictory rules."""


class StrategyError(CutcardError):
    """A strategy that can't be read, or that makes an illegal play or none."""


class ResultError(CutcardError):
    """A result that can't be saved, loaded or merged, or that lacks what was asked of it."""


class CutcardWarning(UserWarning):
    """Something was assumed, or is probably not what was meant."""


def warn(message: str) -> None:
    """The warning points at the first caller outside the package."""
    frames = (
        frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    inside = itertools.takewhile(lambda name: str(name).split(".")[0] == __package__, frames)
    warnings.warn(message, CutcardWarning, stacklevel=len(list(inside)) + 1)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known word is close."""
    spellings = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower()[:80], spellings, n=1, cutoff=0.5)
    return f" Did you mean {spellings[close[0]]}?" if close else ""
