"""A strategy: a chart or function, with the overrides, insurance and count laid over it."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .. import quantities
from ..errors import StrategyError
from ..game.payouts import MAX_INSURANCE
from .chart import Chart
from .counting import Count
from .plays import Play, parse_index, parse_override
from .situation import Situation

PlayFunction = Callable[[Situation], object]
MAX_PLAYS = 1000


@dataclass(frozen=True, init=False, repr=False)
class Strategy:
    """A way of playing, for any rules.

    play: a `Chart`, or a function from a `Situation` to an action. None is basic strategy.
    overrides: sentences such as "always stand on 16" or "never split". Later ones win.
    insurance: the part of the bet that is insured, up to 0.5. Without an insurance index or
        `insure`, it is taken whenever it is offered.
    insure: a function from a `Situation` to whether to insure.
    count, indices: a counting system, and sentences such as "stand on 16 v T at 0".

    `a + b` lays `b` over `a`.
    """

    play: PlayFunction | None
    name: str
    description: str
    overrides: tuple[Play, ...]
    insurance: Fraction | None
    insure: PlayFunction | None
    count: Count | None
    indices: tuple[Play, ...]

    def __init__(
        self,
        play: PlayFunction | None = None,
        *,
        name: str | None = None,
        description: str = "",
        overrides: Iterable[str] = (),
        insurance: float | Fraction | str | None = None,
        insure: PlayFunction | None = None,
        count: Count | None = None,
        indices: Iterable[str] = (),
    ) -> None:
        for keyword, function in ("play", play), ("insure", insure):
            if function is not None and not callable(function):
                raise StrategyError(f"{keyword} must be a function, not {function!r:.80}.")
        if count is not None and not isinstance(count, Count):
            raise StrategyError(f"count must be a Count, not {count!r:.80}.")
        unnamed = "chart" if isinstance(play, Chart) else getattr(play, "__name__", "custom")
        vars(self).update(
            play=play,
            name=unnamed if name is None else str(name),
            description=str(description),
            overrides=tuple(map(parse_override, _sentences("overrides", overrides))),
            insurance=None if insurance is None else _insurance(insurance),
            insure=insure,
            count=count,
            indices=tuple(map(parse_index, _sentences("indices", indices))),
        )

    def replace(self, **changes: Any) -> "Strategy":
        """This strategy with some keywords changed."""
        texts: dict[str, Any] = {key: _texts(vars(self)[key]) for key in ("overrides", "indices")}
        return Strategy(**vars(self) | texts | changes)

    def __add__(self, other: "Strategy") -> "Strategy":
        if not isinstance(other, Strategy):
            return NotImplemented
        if self.play is not None and other.play is not None:
            raise StrategyError(f"{self.name} and {other.name} both have a chart. Keep one.")
        if self.count and other.count and self.count != other.count:
            raise StrategyError(f"{self.name} and {other.name} keep different counts. Keep one.")
        # An amount with no condition of its own means always, whatever came before.
        unconditional = other.insurance is not None and not other.insures_sometimes
        indices = [play for play in self.indices if play.action or not unconditional]
        return Strategy(
            other.play if self.play is None else self.play,
            name=f"{self.name}+{other.name}",
            overrides=_texts(self.overrides + other.overrides),
            insurance=self.insurance if other.insurance is None else other.insurance,
            insure=None if unconditional else other.insure or self.insure,
            count=self.count or other.count,
            indices=_texts((*indices, *other.indices)),
        )

    @property
    def insures_sometimes(self) -> bool:
        return self.insure is not None or any(play.action is None for play in self.indices)

    @property
    def has_function(self) -> bool:
        """Whether it runs code of its own, so that its content doesn't tell all that it does."""
        return self.insure is not None or not isinstance(self.play, Chart | None)

    def content(self) -> dict[str, Any]:
        """Everything that the strategy says, as plain data. A function is given as its source."""
        return {
            "name": self.name,
            "description": self.description,
            "chart": self.play.to_dict() if isinstance(self.play, Chart) else None,
            "fill": self.play.filling() if isinstance(self.play, Chart) else None,
            "function": None if isinstance(self.play, Chart) else _source(self.play),
            "overrides": _texts(self.overrides),
            "insurance": None if self.insurance is None else str(self.insurance),
            "insure": _source(self.insure),
            "count": self.count.keywords() if self.count else None,
            "indices": _texts(self.indices),
        }

    def __repr__(self) -> str:
        return f"<Strategy {self.name}>"


def _texts(plays: Iterable[Play]) -> list[str]:
    return [play.text for play in plays]


def _sentences(keyword: str, sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str | dict) or not isinstance(sentences, Iterable):
        raise StrategyError(f"{keyword} must be a list of sentences, not {sentences!r:.80}.")
    listed = list(sentences)
    if len(listed) > MAX_PLAYS:
        raise StrategyError(f"{keyword} has {len(listed):,} plays. The limit is {MAX_PLAYS:,}.")
    return listed


def _insurance(amount: object) -> Fraction:
    part = quantities.fraction("insurance", amount, 0, float(MAX_INSURANCE))
    exact = Fraction(part).limit_denominator(100)
    if abs(exact - part) > 1e-9:
        raise StrategyError(f"insurance must be a whole percentage of the bet, not {amount!r}.")
    return exact


def _source(function: PlayFunction | None) -> str | None:
    if function is None:
        return None
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return f"# no source for {getattr(function, '__qualname__', type(function).__name__)}"
