"""A strategy is a chart or function, with the overrides, insurance and count laid over it."""

import copy
import inspect
import os
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .. import quantities
from ..errors import StrategyError, did_you_mean, warn
from ..files import note_input
from ..game.payouts import MAX_INSURANCE
from ..game.rules import Rules, RulesLike
from .chart import Chart
from .counting import Count, CountFunction
from .layers import Layer, PlayFunction, Sought
from .plays import Play, parse_index, parse_override

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item")

MAX_PLAYS = 1000
USUAL_INDICES = 20
# The keywords that are in no layer.
_FLAGS = "live", "vectorized"
_SETTINGS = "name", "description", "insurance", "insure", "count", "mistakes", *_FLAGS


@dataclass(frozen=True, init=False, repr=False)
class Strategy:
    """A strategy is a way of playing, for any rules.

    play: a chart, such as the frame of `cutcard.chart`, or a function from a `Situation` to an
        action or to a dict of chances, such as `{"hit": 0.8, "stand": 0.2}`. None is basic
        strategy.
    overrides: a sentence, or a list, such as "always stand on 16" or "never split". Later ones win.
    insurance: the part of the bet that is insured, up to 0.5. Without an insurance index or
        `insure`, it is taken whenever it is offered.
    insure: a function from a `Situation` to whether to insure.
    count: a `Count`, its tags, or the name of a built-in one, such as "hi-lo". It may also be a
        function from an array of unseen cards, with a row for each shoe, to whole numbers.
    indices: sentences such as "stand on 16 v T at 0".
    mistakes: the chance, such as 0.02 or "2%", of making a neighbouring cell's play.
    live: the functions are asked at every decision, in place of being compiled. They may then be
        random, keep state and read `Situation.unseen`.
    vectorized: the functions are asked about thousands of hands at a call. They take `Situations`,
        which has the unseen cards too, and return an array of actions' numbers or of booleans.
    legend, fill: how a chart's frame is read, as in `load_strategy`.

    `a + b` lays `b` over `a`: wherever both have a say, `b` wins. Either may be a name or a path.

    >>> timid = cutcard.Strategy(overrides="always stand on 16")
    >>> cutcard.edge(strategy=timid) > cutcard.edge()
    True
    """

    play: PlayFunction | None
    name: str
    description: str
    overrides: tuple[Play, ...]
    insurance: Fraction | None
    insure: PlayFunction | None
    count: Count | CountFunction | None
    indices: tuple[Play, ...]
    mistakes: float
    live: bool
    vectorized: bool
    _layers: tuple[Layer, ...]
    _is_builtin = False  # it is true of a built-in that nothing was added to

    def __init__(
        self,
        play: "PlayFunction | pd.DataFrame | None" = None,
        *,
        name: str | None = None,
        description: str = "",
        overrides: Iterable[str] = (),
        insurance: float | Fraction | str | None = None,
        insure: PlayFunction | None = None,
        count: Count | CountFunction | Mapping[Any, float] | str | Callable[..., Any] | None = None,
        indices: Iterable[str] = (),
        mistakes: float | str = 0,
        live: bool = False,
        vectorized: bool = False,
        legend: Mapping[str, str] | str | None = None,
        fill: bool = False,
    ) -> None:
        if play is not None and not callable(play):
            play = _chart_in(play, legend, fill)
            indices = [*play.indices, *_sentences("indices", indices)]
        elif legend is not None or quantities.flag("fill", fill):
            raise StrategyError("legend and fill say how a chart's frame is read. Give the frame.")
        if insure is not None and not callable(insure):
            raise StrategyError(f"insure must be a function, not {insure!r:.80}.")
        unnamed = "chart" if isinstance(play, Chart) else getattr(play, "__name__", "custom")
        vars(self).update(
            play=play,
            name=unnamed if name is None else str(name),
            description=str(description),
            overrides=tuple(map(parse_override, _sentences("overrides", overrides))),
            insurance=None if insurance is None else _insurance(insurance),
            insure=insure,
            count=None if count is None else _count(count),
            indices=tuple(map(parse_index, _sentences("indices", indices))),
            mistakes=checked_mistakes(mistakes),
            live=quantities.flag("live", live, StrategyError),
            vectorized=quantities.flag("vectorized", vectorized, StrategyError),
        )
        layer = Layer(play, self.overrides, self.indices)
        vars(self).update(_layers=(layer,) if layer else ())
        if self.live and not self.has_function:
            raise StrategyError("live=True needs a function to ask. Give one, or drop live.")
        if self.vectorized and not (self.has_function or isinstance(self.count, CountFunction)):
            raise StrategyError("vectorized=True needs a function to ask. Give one, or drop it.")
        if self.vectorized and self.live:
            raise StrategyError(
                "A live function is asked about one hand at a time, and a vectorized one about"
                " many. Drop one of live and vectorized."
            )

    def replace(self, **changes: Any) -> "Strategy":
        """Return this strategy with some keywords changed. Each keeps its place in the layers.

        The indices in a chart's cells are among `indices`, so they outlast a change of `play`.
        """
        changed = Strategy(**{key: vars(self)[key] for key in ("play", *_SETTINGS)} | changes)
        if changed.indices and "indices" not in changes:
            raise StrategyError(
                "The new chart has indices in its cells. To play them in place of any others, give"
                " indices=[] too."
            )
        vars(changed).update(_is_builtin=self._is_builtin and set(changes) <= {"name"})
        layers = list(self._layers)
        for key in {"play", "overrides", "indices"}.intersection(changes):
            layers = _swapped(layers, key, vars(changed)[key])
        return with_layers(changed, layers)

    def __radd__(self, other: str | os.PathLike[str]) -> "Strategy":
        return _loaded(other) + self if isinstance(other, str | os.PathLike) else NotImplemented

    def __add__(self, other: "Strategy | str | os.PathLike[str]") -> "Strategy":
        if isinstance(other, str | os.PathLike):
            other = _loaded(other)
        if not isinstance(other, Strategy):
            return NotImplemented
        if self.play is not None and other.play is not None:
            raise StrategyError(f"{self.name} and {other.name} both have a chart. Keep one.")
        if self.count and other.count and self.count != other.count:
            raise StrategyError(f"{self.name} and {other.name} keep different counts. Keep one.")
        if self.mistakes and other.mistakes:
            raise StrategyError(f"{self.name} and {other.name} both make mistakes. Keep one rate.")
        if self._layers and other._is_builtin and other.name == "basic":
            warn(
                f"+basic changes nothing in {self.name}+basic. Basic strategy lies beneath every"
                " strategy, and never overrules its plays."
            )
        lower = _insurance_beneath(self, other)
        kinds = {each.vectorized for each in (lower, other) if each.has_function}
        if len(kinds) > 1:
            raise StrategyError(
                f"{self.name} and {other.name} both have functions, and only one is vectorized."
                " Write both in the same way."
            )
        settings = Strategy(
            other.play if self.play is None else self.play,
            name=f"{self.name}+{other.name}",
            insurance=lower.insurance if other.insurance is None else other.insurance,
            insure=lower.insure if other.insure is None else other.insure,
            count=self.count or other.count,
            mistakes=other.mistakes or self.mistakes,
            live=lower.live or other.live,
            vectorized=True in kinds,
        )
        return with_layers(settings, lower._layers + other._layers)

    @property
    def insures_sometimes(self) -> bool:
        may_find_one = any(layer.sought and layer.sought.insures for layer in self._layers)
        has_index = any(play.action is None for play in self.indices)
        return self.insure is not None or has_index or may_find_one

    @property
    def seeks_indices(self) -> bool:
        """This says whether it has `+indices` or `+top20`, whose plays depend on the table."""
        return any(layer.sought for layer in self._layers)

    @property
    def has_function(self) -> bool:
        """This says whether it runs code, so that its content doesn't tell all that it does."""
        return self.insure is not None or not isinstance(self.play, Chart | None)

    @property
    def is_asked(self) -> bool:
        """This says whether it is asked as the cards come, since it can't be made into a table."""
        return self.live or self.vectorized or isinstance(self.count, CountFunction)

    @property
    def tags(self) -> Count | None:
        """This is its count, if that is one that adds up tags."""
        return self.count if isinstance(self.count, Count) else None

    def content(self) -> dict[str, Any]:
        """Return all that the strategy says, as plain data. A function is given as its source."""
        return {
            "name": self.name,
            "description": self.description,
            "chart": self.play.to_dict() if isinstance(self.play, Chart) else None,
            "fill": self.play.filling() if isinstance(self.play, Chart) else None,
            "function": None if isinstance(self.play, Chart) else _source(self.play),
            "overrides": [play.plain_text for play in self.overrides],
            "insurance": None if self.insurance is None else str(self.insurance),
            "insure": _source(self.insure),
            "count": _count_content(self.count),
            "indices": [play.plain_text for play in self.indices],
            "unless": [play.text for play in self.overrides + self.indices if play.unless],
            "layers": list(map(_layer_content, self._layers)),
            "sought": [layer.builtin for layer in self._layers if layer.sought],
            "mistakes": self.mistakes,
            "live": self.live,
            "vectorized": self.vectorized,
        }

    def __repr__(self) -> str:
        return f"<Strategy {self.name}>"


def layers_of(strategy: Strategy) -> tuple[Layer, ...]:
    """Return a strategy's play, overrides and indices, in the order that they were laid on."""
    return strategy._layers


def checked_mistakes(chance: object) -> float:
    return quantities.fraction("mistakes", chance, 0, 1)


def mistakes_text(chance: float) -> str:
    return f"a chance of {100 * chance:g}%"


def with_mistakes(strategy: Strategy, chance: object) -> Strategy:
    """Return the strategy with the chance of a mistake that the option `mistakes` gives."""
    if not (rate := checked_mistakes(chance)):
        return strategy
    if strategy.mistakes:
        raise StrategyError(f"{strategy.name} makes mistakes of its own. Drop those, or mistakes.")
    return strategy.replace(mistakes=rate)


def content_under(strategy: Strategy, rules: Rules) -> dict[str, Any]:
    """Return a strategy's content, less the plays that an "unless" leaves out under `rules`."""
    layers = [layer.keeping(lambda play: not play.is_left_out(rules)) for layer in strategy._layers]
    content = with_layers(strategy, layers).content()
    del content["unless"]
    return content


def as_builtin(strategy: Strategy, name: str) -> Strategy:
    """Make a built-in one layer, whose sentences the user didn't write."""
    layer = Layer(strategy.play, strategy.overrides, strategy.indices, name)
    classic = any(each.classic for each in strategy._layers)
    builtin = with_layers(strategy, [replace(layer, classic=classic)])
    vars(builtin).update(_is_builtin=True)
    return builtin


def with_classic_indices(strategy: Strategy) -> Strategy:
    """Mark a strategy's index plays as made for the game without house rules."""
    layers = (replace(layer, classic=bool(layer.indices)) for layer in strategy._layers)
    return with_layers(strategy, layers)


def rules_for(rules: RulesLike, *sources: object) -> RulesLike:
    """Return `rules` or, if there are none, those that a chart's frame among `sources` carries."""
    if rules is not None:
        return rules
    charts = (each.play if isinstance(each, Strategy) else each for each in sources)
    carried = (
        chart.rules if isinstance(chart, Chart) else getattr(chart, "attrs", {}).get("rules")
        for chart in charts
    )
    games: list[str] = list(dict.fromkeys(filter(None, carried)))
    if games[1:]:
        raise StrategyError(
            f"These charts are for different games: {games[0]} and {games[1]}. Give the rules."
        )
    return games[0] if games else None


def seeking(top: int | None) -> Strategy:
    """Return the layer that gives a count its `top` indices, or with None all of them."""
    name = "indices" if top is None else f"top{top}"
    layers = [] if top == 0 else [Layer(builtin=name, sought=Sought(top))]
    return with_layers(Strategy(name=name), layers)


def with_usual_indices(strategy: Strategy) -> Strategy:
    """Add `+top20` to a built-in count that was named alone, and leave any other strategy as it is.

    This is for wherever cutcard chooses the bets. Counters play indices, and without them a count
    that was made for playing decisions would be ranked below one that it beats.
    """
    is_bare_count = strategy._is_builtin and strategy.tags and not strategy._layers
    return strategy + seeking(USUAL_INDICES) if is_bare_count else strategy


def with_found(strategy: Strategy, sentences: Callable[[int | None], list[str]]) -> Strategy:
    """Return the strategy with the found `sentences` in the place of each layer that seeks them."""

    def found(layer: Layer) -> Layer:
        if layer.sought is None:
            return layer
        plays = map(parse_index, sentences(layer.sought.top))
        kept = tuple(play for play in plays if play.action or layer.sought.insures)
        return replace(layer, indices=kept, sought=None, found=True)

    return with_layers(strategy, map(found, strategy._layers))


def with_layers(settings: Strategy, layers: Iterable[Layer]) -> Strategy:
    """Return the strategy `settings` with these layers in place of its own."""
    strategy, kept = copy.copy(settings), tuple(filter(None, layers))
    vars(strategy).update(
        _layers=kept,
        play=next((layer.play for layer in kept if layer.play is not None), None),
        overrides=_limited("overrides", [play for layer in kept for play in layer.overrides]),
        indices=_limited("indices", [play for layer in kept for play in layer.indices]),
    )
    return strategy


def _layer_content(layer: Layer) -> dict[str, int]:
    sizes = {"overrides": len(layer.overrides), "indices": len(layer.indices)}
    return {"play": int(layer.play is not None), **sizes, "classic": layer.classic}


def _swapped(layers: list[Layer], key: str, value: Any) -> list[Layer]:
    """Return the layers with `value` for `key`, in the last layer that had one and in no other.

    If none had one, a chart goes in the lowest layer, and plays go in the highest.
    """
    nothing: dict[str, Any] = {key: None if key == "play" else ()}
    nothing |= {"sought": None} if key == "indices" else {}
    swapped = [replace(layer, **nothing) for layer in layers] or [Layer()]
    holders = [place for place, layer in enumerate(layers) if layer != swapped[place]]
    place = holders[-1] if holders else 0 if key == "play" else -1
    own: dict[str, Any] = {"found": False, "classic": False} if key == "indices" else {}
    swapped[place] = replace(swapped[place], builtin=None, **{key: value}, **own)
    return swapped


def _insurance_beneath(lower: Strategy, upper: Strategy) -> Strategy:
    """Return `lower` without whatever of its insurance `upper` overrules."""
    # An amount with no condition of its own means always, whatever came before.
    always = upper.insurance is not None and not upper.insures_sometimes
    lost: list[str] = []
    if lower.insurance is not None and (upper.insurance is not None or upper.insures_sometimes):
        # A later condition keeps a part amount, but not "never", and it would insure half anyway.
        replaced = upper.insurance is not None or not lower.insurance
        if replaced or (lower.insurance == MAX_INSURANCE and not lower.insures_sometimes):
            lost.append(f"insurance = {float(lower.insurance):g}")
        if replaced:
            lower = lower.replace(insurance=None)
    if always or upper.insure is not None:
        written = [play for layer in lower._layers if not layer.builtin for play in layer.indices]
        lost += [play.text for play in written if play.action is None]
        lost += [] if lower.insure is None else ["the insure function"]
        layers = [_uninsured(layer) for layer in lower._layers]
        flags = dict.fromkeys(_FLAGS, False) if isinstance(lower.play, Chart | None) else {}
        lower = with_layers(lower.replace(insure=None, **flags), layers)
    if lost:
        warn(
            f"{upper.name} is laid over {lower.name} and settles the insurance, so this changes"
            f" nothing: {'; '.join(lost)}."
        )
    return lower


def _uninsured(layer: Layer) -> Layer:
    sought = layer.sought and layer.sought._replace(insures=False)
    return replace(layer.keeping(lambda play: play.action is not None), sought=sought)


def _loaded(source: "str | os.PathLike[str] | pd.DataFrame", **reading: Any) -> Strategy:
    from .loading import loader  # which imports this module

    with loader(parts=True, **reading) as load:
        return load(source)


def _count_content(count: Count | CountFunction | None) -> dict[str, Any] | None:
    if isinstance(count, CountFunction):
        return {"function": _source(count.function)}
    return count.keywords() if count else None


def tags_in(content: dict[str, Any]) -> Count | None:
    """Return the count in a strategy's content, if that is one that adds up tags."""
    count = content["count"]
    return None if count is None or "function" in count else Count(**count)


def tags_of(strategy: Strategy, use: str) -> Count:
    """Return a strategy's count for a `use` that needs its tags, and refuse any other."""
    if strategy.tags is None:
        has = "counts by a function" if strategy.count else "keeps no count"
        raise StrategyError(f"{use} needs a count with tags, and {strategy.name} {has}.")
    return strategy.tags


def _count(count: object) -> Count | CountFunction:
    if callable(count):
        return CountFunction(count)
    if isinstance(count, Mapping):
        return Count(count)
    found = _loaded(count).count if isinstance(count, str) else count
    if not isinstance(found, Count | CountFunction):
        raise StrategyError(
            f'count must be a Count, its tags, a name such as "hi-lo" or a function of the unseen'
            f" cards, not {count!r:.80}."
        )
    return found


def _chart_in(frame: object, legend: object, fill: object) -> Chart:
    """Read the chart in a DataFrame, and refuse anything else."""
    import pandas as pd  # only now, since it is slow to import

    if not isinstance(frame, pd.DataFrame):
        advice = f" Write cutcard.load_strategy({frame!r:.80}) + Strategy(...)."
        advice = advice if isinstance(frame, str | os.PathLike) else ""
        raise StrategyError(f"play must be a function or a chart, not {frame!r:.80}.{advice}")
    chart = _loaded(frame, legend=legend, fill=fill).play
    assert isinstance(chart, Chart)
    return chart


def _sentences(keyword: str, sentences: Iterable[str]) -> tuple[str, ...]:
    if isinstance(sentences, str):
        sentences = filter(None, map(str.strip, re.split("[;\n]", sentences)))
    if isinstance(sentences, dict) or not isinstance(sentences, Iterable):
        example = "stand on 16 v T" + (" at 0" if keyword == "indices" else "")
        raise StrategyError(
            f'{keyword} must be a list of sentences such as "{example}", not {sentences!r:.80}.'
        )
    return _limited(keyword, list(sentences))


def _limited(keyword: str, plays: list[Item]) -> tuple[Item, ...]:
    if len(plays) > MAX_PLAYS:
        raise StrategyError(f"{keyword} has {len(plays):,} plays. The limit is {MAX_PLAYS:,}.")
    return tuple(plays)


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


_may_run = ContextVar("may_run_code", default=True)


@contextmanager
def code_allowed(allowed: bool) -> Iterator[None]:
    """Within the block, refuse every `file.py:name` unless code is allowed."""
    token = _may_run.set(allowed)
    try:
        yield
    finally:
        _may_run.reset(token)


_neighbours_of: dict[str, list[str]] = {}  # a user's module, and the folders it was imported for


def _forget_other_neighbours(neighbours: list[str]) -> None:
    """Unload the neighbours of files in other folders.

    Python knows a module by its name alone, so new/mine.py would be given old/settings.py.
    """
    for module, folders in list(_neighbours_of.items()):
        if folders != neighbours:
            del _neighbours_of[module]
            sys.modules.pop(module, None)


def defined_in(file: str, name: str, folder: Path = Path(), kind: str = "strategy") -> Any:
    """Run a Python file, and return the function or `Strategy` of that name in it."""
    if not _may_run.get():
        raise StrategyError(
            f"{file}:{name} is Python code, which could do anything on this computer. If you trust"
            f" {file}, give allow_code=True."
        )
    path = folder / os.path.expanduser(file)  # noqa: PTH111 (Path raises for an unknown user)
    # It may import its neighbours. They come last, so that they shadow no installed module.
    neighbours = [str(path.parent.absolute()), str(folder.absolute())]
    note_input(path)
    _forget_other_neighbours(neighbours)
    imported = set(sys.modules)
    sys.path.extend(neighbours)
    try:
        # Under its own name, a file such as random.py would stand in for that module meanwhile.
        defined = runpy.run_path(str(path), run_name="cutcard_strategy_file")
    except (Exception, SystemExit) as error:
        raise StrategyError(f"Can't run {path}: {type(error).__name__}: {error}") from error
    finally:
        sys.path[:] = [place for place in sys.path if all(place is not n for n in neighbours)]
    for module in set(sys.modules) - imported:
        if source := getattr(sys.modules.get(module), "__dict__", {}).get("__file__"):
            note_input(source)
            top = module.partition(".")[0]
            homes = (Path(place, each) for place in neighbours for each in (top, f"{top}.py"))
            if any(map(Path(source).is_relative_to, homes)):
                _neighbours_of[module] = neighbours
    usable = [key for key, value in defined.items() if callable(value) or type(value) is Strategy]
    if name not in usable:
        raise StrategyError(f"{path} has no {kind} {name!r}.{did_you_mean(name, usable)}")
    return defined[name]
