"""cutcard raises these errors and warnings. Each message says what to change.

A message is written once, in Python's terms: `sit_out`, `fill=True`, `cutcard.strategies()`. The
command line puts it through `in_shell_terms`.
"""

import difflib
import re
import sys
import traceback
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

_MISSPELT = 0.75  # one slip in four letters
_ABBREVIATION = 3  # letters
# Any other function has the name of its command.
_COMMANDS = {"simulate": "run", "best_ramp": "ramp", "load": "show"}
_METHODS = {"Result.save": "--out", "Result.with_ramp": "`cutcard show --ramp --out`"}
_OTHER_WORDS = {"house_edge": "edge", "basic_strategy": "chart", "simulator": "simulate"}
_OTHER_WORDS |= dict.fromkeys(("sweep", "grid"), "batch")
_PYTHON_TERM = re.compile(
    r"""(?<![^\s(])(?:
        (?P<method>Result\.\w+)
      | cutcard\.(?P<function>\w+)(?:\(\))?
      | (?P<keyword>\w+)=(?:True|\.\.\.|(?P<value>"[^"]*"))
      | (?P<argument>[a-z]+(?:_[a-z]+)+|^[a-z]+(?=\ must\ ))
    )(?=[.,;:?)]*(?:\s|$))""",
    re.VERBOSE,
)


class CutcardError(ValueError):
    """This is raised for input that cutcard can't use."""

    def __init__(self, message: str) -> None:
        # Messages quote what they refuse, which can be of any length.
        super().__init__(re.sub(r"(\S{200})\S{100,}|( ) {100,}", r"\1\2...", message))


class RulesError(CutcardError):
    """This is raised for unknown or contradictory rules."""


class StrategyError(CutcardError):
    """This is raised for a strategy that can't be read, or that makes an illegal play or none."""


class ResultError(CutcardError):
    """A result can't be saved, loaded or merged, or lacks what was asked of it."""


class WorkersLost(CutcardError):
    """A cluster that worked has failed. As after Ctrl-C, what was played is kept."""


class CutcardWarning(UserWarning):
    """Something was assumed, or is probably not what was meant."""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Start any error from the block with its subject, such as a file or one of its keys."""
    try:
        yield
    except CutcardError as error:
        raise type(error)(f"{subject}: {error}") from error


_collected = ContextVar[list[str] | None]("collected_notes", default=None)
_shown: dict[str, dict[Any, Any]] = {}


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Gather this thread's warnings in a list, and don't show them."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def warn(message: str) -> None:
    """Give a warning that points at the user's own line."""
    if (notes := _collected.get()) is not None:
        notes.append(message)
        return
    stack = list(traceback.walk_stack(sys._getframe()))
    frame, line = next((place for place in stack if is_users(place[0])), stack[-1])
    # Python remembers by module and line what it has shown. All of a notebook's cells are one
    # module, so a second cell would be denied the warning that the first one got.
    file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "<string>")
    warnings.warn_explicit(message, CutcardWarning, file, line, module, _shown.setdefault(file, {}))


def is_users(frame: FrameType) -> bool:
    """Say whether a frame runs code that is neither cutcard's nor Python's own."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package != __package__ and package not in sys.stdlib_module_names


def in_shell_terms(
    message: str, commands: Collection[str], flags: Collection[str], own_flags: Collection[str]
) -> str:
    """Return a message with commands for its functions, and flags for its arguments.

    A bare name becomes only one of the running command's `own_flags`, as it may be a file's key.
    """

    def reworded(term: re.Match[str]) -> str:
        if term["method"]:
            return _METHODS.get(term[0], term[0])
        if function := term["function"]:
            command = _COMMANDS.get(function, function.replace("_", "-"))
            return f"`cutcard {command}`" if command in commands else term[0]
        flag = "--" + (term["keyword"] or term["argument"]).replace("_", "-")
        if flag not in (flags if term["keyword"] else own_flags):
            return term[0]
        return f"{flag} {term['value']}" if term["value"] else flag

    return _PYTHON_TERM.sub(reworded, message)


def in_python(word: str) -> str:
    """Return the name of the function that a command, or a usual guess, stands for."""
    functions = {command: function for function, command in _COMMANDS.items()} | _OTHER_WORDS
    return functions.get(word.lower(), word)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to an error, or nothing unless `word` is a known one misspelt."""
    likeness = {name: _likeness(word[:80], name) for name in known}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return f" Did you mean {best}?" if best and likeness[best] >= _MISSPELT else ""


def _likeness(first: str, second: str) -> float:
    """Return how alike two words are, from 0 to 1, whatever their letter case and punctuation."""
    ours, theirs = (re.findall(r"[^\W_]+", text.lower()) for text in (first, second))
    spellings = "".join(ours), "".join(theirs)
    if spellings[0] == spellings[1]:
        return 1
    # Another number, or another letter in an abbreviation, names another thing: hi-opt-3, DSA.
    other_number = re.sub(r"\D", "", first) != re.sub(r"\D", "", second)
    if other_number or min(sum(map(str.isalpha, text)) for text in spellings) <= _ABBREVIATION:
        return 0
    # The words that they share don't make never-hit like never-split.
    return difflib.SequenceMatcher(
        a="".join(word for word in ours if word not in theirs),
        b="".join(word for word in theirs if word not in ours),
    ).ratio()
