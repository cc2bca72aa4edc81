"""`explore` keeps the state behind its page here: a game, an edited chart and a counter's bets."""

import copy
import importlib.util
import os
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from .betting.ramp import Ramp, RampLike
from .betting.stakes import Stakes
from .errors import CutcardError, StrategyError, collecting_notes
from .exact.basic_strategy import basic_chart, code_at
from .exact.frames import ChartFrame
from .exact.many_charts import edges
from .game.cards import card_name, parse_card
from .game.rules import Rules, RulesLike, as_rules
from .index_search.strategy_card import chart
from .results.best_ramp import best_ramp
from .results.result import Result, priced_of
from .runs.simulate import simulate
from .spec.conflicts import refuse_at_table
from .spec.spec import Goal, checked_seed
from .strategy.chart import Chart, Row
from .strategy.counting import CountFunction
from .strategy.loading import StrategyLike, load_strategy
from .strategy.strategy import Strategy, layers_of, rules_for
from .tally import main_cuts_within

Cell: TypeAlias = tuple[str, str]  # a row's label and an upcard, as in a chart's frame

USUAL_SPREAD = 12
_DEEPEST = {1: 0.75, 2: 0.8}  # by decks. Shoes are dealt to 90%.


def explore(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    *,
    ramp: RampLike | None = None,
    unit: float = 10,
    bankroll: float = 10_000,
    rounds: float | str | None = None,
    seed: int | None = None,
) -> "Explorer":
    """Return a page for a notebook, on which you change rules, cells and bets and see the effect.

    A strategy that counts also gets sliders for its bets and the penetration. They start from
    `ramp`, or from the best ramp for a spread of 12. Its figures come from one run, with these
    `rounds` and this `seed`, which is priced again as you drag.

    >>> page = cutcard.explore("6D H17 DAS")
    >>> page.set_play("hard 12", 4, "H")
    >>> print(f"{page.house_edge:.2%}")
    0.63%
    """
    if importlib.util.find_spec("ipywidgets") is None:
        raise CutcardError('The explorer needs ipywidgets: pip install "cutcard[notebooks]".')
    Goal.checked(rounds)
    stakes = Stakes.checked(ramp, unit, "auto", bankroll, None)
    if stakes.bankroll is None:
        raise CutcardError("The page shows the risk of ruin, so it needs a bankroll.")
    steps = None if ramp is None else Ramp.parse(ramp)
    if steps and (steps.currency or steps.spots):
        raise CutcardError('The sliders hold units on one spot. Give a ramp such as "0:1,2:4".')
    start = Build(as_rules(rules_for(rules, strategy)), strategy, load_strategy(strategy))
    if steps and not start.start.count:
        raise StrategyError(f"A ramp bets by the count, and {start.start.name} keeps none.")
    return Explorer(start, steps, stakes, rounds, checked_seed(seed))


@dataclass(frozen=True)
class Build:
    """A build is a strategy under some rules, with the cells that were changed in its chart."""

    rules: Rules
    source: StrategyLike
    start: Strategy
    edits: dict[Cell, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        refuse_at_table("the explorer", self.rules)
        if self.start.has_function:
            raise StrategyError(
                f"The explorer edits a chart, and {self.start.name} is a function. To explore its"
                " chart, give cutcard.chart(strategy, rules)."
            )
        if isinstance(self.start.play, Chart) and self.start.play.has_dealer_hands:
            raise StrategyError(
                f"The explorer edits a chart by the upcard, and {self.start.name} has columns for"
                " the dealer's hands. Leave those out."
            )
        if self.start.overrides and self.has_indices:
            raise StrategyError(
                f"The overrides of {self.start.name} also limit its index plays, which no chart can"
                " show. Explore it without one of the two."
            )

    @property
    def has_indices(self) -> bool:
        return bool(self.start.indices) or self.start.seeks_indices

    @property
    def has_own_chart(self) -> bool:
        """The edited chart takes the place of these plays. Anything else is laid over it."""
        return self.start.play is not None or bool(self.start.overrides)

    @cached_property
    def unedited(self) -> pd.DataFrame:
        return pd.DataFrame(chart(_uncounted(self.start), self.rules))

    @cached_property
    def loses_plays(self) -> bool:
        """This says whether some overrides go by more than a chart can show, such as the cards."""
        if not self.start.overrides:
            return False
        given = _uncounted(self.start).replace(mistakes=0)
        whole, charted = edges(self.rules, [given, given.replace(play=self.unedited, overrides=())])
        return bool(abs(whole - charted) > 1e-12)

    @property
    def is_as_given(self) -> bool:
        return not self.changes and not self.loses_plays

    @cached_property
    def changes(self) -> dict[Cell, str]:
        """Return the edits that make a difference under these rules."""
        codes = _codes(self.unedited)
        return {cell: code for cell, code in self.edits.items() if codes.get(cell, code) != code}

    @cached_property
    def chart(self) -> pd.DataFrame:
        return _with_codes(self.unedited, self.changes)

    @cached_property
    def codes(self) -> dict[Cell, str]:
        return _codes(self.chart)

    @cached_property
    def strategy(self) -> Strategy:
        if self.is_as_given:
            return self.start
        if self.has_own_chart:
            edited = self.start.replace(play=self.chart, overrides=())
        else:
            edited = Strategy(self.chart) + self.start
        return edited.replace(name=f"{self.start.name} edited")

    @cached_property
    def house_edge(self) -> float:
        return float(edges(self.rules, [_uncounted(self.strategy)]).iloc[0])

    @cached_property
    def rows(self) -> dict[str, Row]:
        play = Strategy(self.unedited).play
        assert isinstance(play, Chart)
        return {str(row): row for row in play.rows}

    def edited(self, edits: dict[Cell, str]) -> "Build":
        """Return this build with other edits, and keep what doesn't depend on them."""
        build = replace(self, edits=edits)
        vars(build).update(unedited=self.unedited, rows=self.rows, loses_plays=self.loses_plays)
        return build

    def dealt_to(self, cut: int) -> "Build":
        """Return this build at another cut, which changes neither its chart nor its edge."""
        build = copy.copy(self)
        vars(build).update(rules=self.rules.replace(cut=cut))
        return build

    @cached_property
    def basic(self) -> Chart:
        return basic_chart(self.rules)

    def basic_code(self, cell: Cell) -> str:
        row, upcard = self.rows[cell[0]], parse_card(cell[1])
        return code_at(self.basic.cells, row, upcard, self.rules)

    def codes_for(self, cell: Cell) -> list[str]:
        """Return the codes that are worth offering for a cell."""
        row, rules = self.rows[cell[0]], self.rules
        splits = row.kind == "pair" and rules.max_hands > 1
        codes = ["S", "Ds"] if row.doubled else ["H", "S", "Dh", "Ds", *["P"] * splits]
        if row.doubled and rules.rescue:
            codes.append("Rs")
        elif not row.doubled and rules.surrender != "none":
            codes += ["Rh", "Rs", *["Rp"] * splits]
        return list(dict.fromkeys([*codes, self.basic_code(cell), self.codes[cell]]))

    def costs(self, cell: Cell) -> dict[str, float]:
        """Return what each code in a cell adds to the house edge, over basic strategy's code."""
        charts = {code: _with_codes(self.chart, {cell: code}) for code in self.codes_for(cell)}
        graded = edges(self.rules, charts)
        return {code: float(graded[code] - graded[self.basic_code(cell)]) for code in charts}

    def code(self) -> list[str]:
        """Return lines of Python that make `strategy`, given `rules`."""
        if isinstance(self.source, str | os.PathLike):
            start = f"cutcard.load_strategy({os.fspath(self.source)!r})"
            if self.is_as_given:
                return [f"strategy = {start}"]
        else:
            start = _written_out(self.start)
        basic = {(str(row), card_name(up)): code for (row, up), code in self.basic.cells.items()}
        lines = ["chart = cutcard.chart(rules=rules)"]
        if unused := list(dict.fromkeys(hand for hand, _ in basic if hand not in self.rows)):
            lines.append(f"chart = chart.drop({unused!r})")
        lines += [
            f"chart.loc[{hand!r}, {upcard!r}] = {code!r}"
            for (hand, upcard), code in self.codes.items()
            if basic.get((hand, upcard)) != code
        ]
        if not (self.start.count or self.start.insurance or self.start.mistakes):
            return [*lines, "strategy = cutcard.Strategy(chart)"]
        if self.has_own_chart:
            return [*lines, f"strategy = {start}.replace(play=chart, overrides=[])"]
        return [*lines, f"strategy = cutcard.Strategy(chart) + {start}"]


def _uncounted(strategy: Strategy) -> Strategy:
    if strategy.count is None:
        return strategy
    insurance = None if strategy.insures_sometimes else strategy.insurance
    return strategy.replace(count=None, indices=(), insurance=insurance)


def _codes(frame: pd.DataFrame) -> dict[Cell, str]:
    upcards, rows = frame.columns.tolist(), zip(frame.index, frame.to_numpy().tolist(), strict=True)
    return {(hand, up): code for hand, own in rows for up, code in zip(upcards, own, strict=True)}


def _with_codes(frame: pd.DataFrame, codes: dict[Cell, str]) -> pd.DataFrame:
    changed = frame.copy()
    for cell, code in codes.items():
        changed.loc[cell] = code
    return changed


def _written_out(strategy: Strategy) -> str:
    """Return an expression for all of a strategy but its chart and overrides."""
    count = strategy.count and f"cutcard.{strategy.count!r}"
    if isinstance(strategy.count, CountFunction):
        name = getattr(strategy.count.function, "__name__", "")
        count = name if name.isidentifier() else "your_function"
    settings = {"count": count, "mistakes": strategy.mistakes}
    keywords = [f"{name}={value}" for name, value in settings.items() if value]
    # Later parts win, so the indices keep their order.
    later = []
    for layer in layers_of(strategy):
        if layer.sought:
            later.append(repr(layer.builtin))
        elif layer.indices:
            later.append(f"cutcard.Strategy(indices={[play.text for play in layer.indices]!r})")
    if strategy.insurance is not None:
        insurance = f"insurance={float(strategy.insurance)}"
        if later and not strategy.insures_sometimes:  # it overrules any index that is found
            later.append(f"cutcard.Strategy({insurance})")
        else:
            keywords.append(insurance)
    made = " + ".join([f"cutcard.Strategy({', '.join(keywords)})", *later])
    return f"({made})" if later else made


class Explorer:
    """An explorer shows as a page in a notebook. Its attributes hold what has been built there."""

    def __init__(
        self, build: Build, ramp: Ramp | None, stakes: Stakes, rounds: Any, seed: int
    ) -> None:
        from .explorer_page import Page  # only now, since ipywidgets is optional

        self._rounds, self._seed = rounds, seed
        # A counter's run takes seconds, so it is played aside while the page goes on answering.
        self._player = ThreadPoolExecutor(1, "cutcard-explorer")
        self._page = Page(build, ramp, stakes, self._play)

    @property
    def rules(self) -> Rules:
        """Return the rules on the page, at the penetration of its slider."""
        return self._page.rules

    @property
    def strategy(self) -> Strategy:
        """This is the strategy with its edited chart, for any function that takes a strategy."""
        return self._page.build.strategy

    @property
    def chart(self) -> pd.DataFrame:
        """This is the edited chart, without any index plays."""
        frame = ChartFrame(self._page.build.chart.copy())
        frame.attrs["rules"] = str(self.rules)
        return frame

    @property
    def house_edge(self) -> float:
        """This is the chart's exact house edge, for a flat bet off a fresh shoe."""
        return self._page.build.house_edge

    @property
    def result(self) -> Result:
        """This is a counter's run at the page's bets and penetration. It waits for the run."""
        return self._page.result()

    @property
    def code(self) -> str:
        """This Python builds the same rules and strategy, and prices them at the same bets."""
        return self._page.code()

    @property
    def widget(self) -> Any:
        """This is the page as one widget, to place among others."""
        return self._page.widget

    def set_play(self, hand: str, upcard: int | str, code: str) -> None:
        """Change a cell as a click would, as in `set_play("hard 16", "T", "S")`."""
        self._page.set_play(hand, upcard, code)

    def _play(self, build: Build, ramp: Ramp | None) -> "Future[Played]":
        return self._player.submit(_played, build, ramp, self._rounds, self._seed)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<Explorer of {self.strategy.name} at {self.rules}: {self.house_edge:.3%}>"


@dataclass(frozen=True)
class Played:
    """This holds a counter's run, with every cut that the penetration's slider offers."""

    result: Result
    cuts: tuple[int, ...]
    counts: range  # those that are told apart
    ramp: Ramp  # the one that was given, or else the best
    notes: list[str]


def _played(build: Build, ramp: Ramp | None, rounds: Any, seed: int) -> Played:
    rules = build.rules
    deep = rules.replace(penetration=_DEEPEST.get(int(rules.decks), 0.9))
    if rules.cut not in main_cuts_within(deep):  # the game's own cut must be on the slider
        deep = rules
    assert deep.cut
    with collecting_notes() as notes:
        # With a spread, a bare count would be given indices that the page doesn't name.
        strategy = build.strategy.replace(description=build.strategy.description)
        bets: dict[str, Any] = {"ramp": str(ramp)} if ramp else {"spread": USUAL_SPREAD}
        result = simulate(deep, strategy, rounds, seed, every_cut=True, progress=False, **bets)
    with collecting_notes():  # the page's own figures show whether these bets win
        at_own_cut = result.at_penetration(f"cut={rules.cut}")
        ramp = ramp or Ramp.parse(str(best_ramp(at_own_cut, USUAL_SPREAD, unit=1, chip=1).ramp))
    counts = priced_of(result).run.scale.counts
    return Played(result, (*main_cuts_within(deep), deep.cut), counts, ramp, notes)
