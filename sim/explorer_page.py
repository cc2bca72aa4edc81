"""This module builds the explorer's widgets, and says what each does when it is changed."""

import html
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import ipywidgets as widgets

from .betting.ramp import Ramp
from .betting.stakes import Stakes, pace_text
from .errors import CutcardError, ResultError, StrategyError, collecting_notes, did_you_mean
from .exact.charting import CODE_COLOURS, UPCARD_NAMES
from .explorer import Build, Cell, Played
from .game.cards import card_name, parse_card
from .game.rules import Rules, as_rules, percentage
from .layout import Table, as_html, chance_text, plus_minus
from .results.best_ramp import best_ramp
from .results.result import Result
from .statistics.estimate import NORMAL_95
from .strategy.chart import CODES
from .strategy.loading import PERFECT, StrategyLike, builtin_files, load_strategy

_FIRST_CELL = "hard 16", "T"
_LEAST_TOP_BET, _BET_STEP, _SLIDERS = 20, 0.5, 8
_STYLE = (
    "<style>.cutcard-cell{width:31px;height:20px;line-height:20px;margin:1px;padding:0;"
    "font-size:12px;text-align:center;flex:none}"
    ".widget-label.cutcard-row{height:22px;line-height:22px;margin:0 6px 0 0;font-size:12px}"
    ".cutcard-unlike{font-weight:bold;outline:2px dashed black;outline-offset:-2px}"
    ".cutcard-chosen{outline:3px solid black!important;outline-offset:-2px}"
    ".cutcard-text .widget-html-content{line-height:1.5}.cutcard-text :is(th,td){padding-right:1em}"
    + "".join(
        f"button.cutcard-{code}{{background:{colour};color:black}}"
        for code, colour in CODE_COLOURS.items()
    )
    + "</style>"
)


class Page:
    """The page shows a `Build`. Whatever changes the build or the bets does so under one lock."""

    def __init__(
        self,
        build: Build,
        ramp: Ramp | None,
        stakes: Stakes,
        play: Callable[[Build, Ramp | None], "Future[Played]"],
    ) -> None:
        self.build, self._play, self._chosen = build, play, _FIRST_CELL
        self._lock, self._is_updating = threading.RLock(), False
        self._run: Future[Played] | None = None
        self._played: Played | None = None
        self._run_notes: list[str] = []
        self.rules_text = widgets.Text(
            description="Rules", continuous_update=False, layout={"width": "430px"}
        )
        self.rules_text.observe(self._on(self._type_rules), "value")
        self.switches = _rule_switches()
        for name, switch in self.switches.items():
            switch.observe(self._on(partial(self._switch_rule, name)), "value")
        charted = (name for name in builtin_files() if name != PERFECT)
        self._given: dict[str, StrategyLike] = {name: name for name in charted}
        is_listed = isinstance(build.source, str) and build.source in self._given
        own = str(build.source) if is_listed else f"{build.start.name} (yours)"
        self._given[own], self._name = build.source, own
        self.strategies = widgets.Dropdown(description="Strategy", options=[*self._given])
        self.strategies.observe(self._on(self._pick_strategy), "value")
        self.notes, self.edge, self.cell_title, self.code_text = (_text() for _ in range(4))
        self.plays = {code: widgets.Button(layout={"width": "118px"}) for code in CODES}
        for code, button in self.plays.items():
            button.tooltip = ", or else ".join(CODES[code])
            button.on_click(self._on(partial(self._put, code)))
        self.undo = widgets.Button(description="Undo all changes")
        self.undo.on_click(self._on(lambda: self._show(self.build.edited({}))))
        self.grid = Grid(lambda cell: self._on(partial(self._choose, cell)))
        self.bets = Bets(ramp, stakes, self._on(self._price), self._on(self._find_best))
        self.widget = widgets.VBox(
            [
                widgets.HTML(_STYLE),
                _row(self.rules_text, self.strategies),
                _row(*self.switches.values()),
                self.notes,
                self.bets.widget,
                _row(self.edge, self.undo),
                self.cell_title,
                _row(*self.plays.values()),
                self.grid.widget,
                widgets.Accordion([self.code_text], titles=["Code to paste"]),
            ]
        )
        with self._updating():
            self._show(build)

    @property
    def rules(self) -> Rules:
        return self.build.rules

    def set_play(self, hand: str, upcard: int | str, code: str) -> None:
        cell = str(hand), card_name(parse_card(upcard))
        if cell[0] not in self.build.rows:
            advice = did_you_mean(cell[0], self.build.rows) or ' Rows read like "hard 16".'
            raise StrategyError(f"The chart has no row {hand!r:.80}.{advice}")
        if code not in (codes := self.build.codes_for(cell)):
            raise StrategyError(f"The play on {hand} is one of {', '.join(codes)}, not {code!r}.")
        with self._updating():
            self._chosen = cell
            self._put(code)

    def result(self) -> Result:
        if (run := self._run) is None:
            raise ResultError("Only a count at a table with a cut card has a run. Use house_edge.")
        run.exception()  # this waits outside the lock, which the end of the run also takes
        with self._lock:
            self._finish(run)
            played = run.result()
            self.bets.read()
            return self._priced(played)

    def code(self) -> str:
        lines = ["import cutcard", "", f"rules = {str(self.rules)!r}", *self.build.code()]
        if not self.build.start.count:
            return "\n".join([*lines, "cutcard.edge(rules, strategy)"])
        bets = "".join(f", {name}={value!r}" for name, value in self.bets.keywords().items())
        return "\n".join([*lines, f"cutcard.simulate(rules, strategy{bets})"])

    @contextmanager
    def _updating(self) -> Iterator[None]:
        """Make a change, with its notes shown on the page. Widgets that it sets don't answer."""
        with self._lock, collecting_notes() as notes:
            was_updating, self._is_updating = self._is_updating, True
            try:
                yield
                self.code_text.value = f"<pre>{html.escape(self.code())}</pre>"
            finally:
                self._is_updating = was_updating
            notes = list(dict.fromkeys(notes + self._run_notes))
            self.notes.value = "<br>".join(f"Note: {html.escape(note)}" for note in notes)

    def _on(self, act: Callable[[], None]) -> Callable[[object], None]:
        """Return a widget's handler. An error from one would reach only the browser's log."""

        def handle(_: object) -> None:
            with self._lock:
                if self._is_updating:
                    return
                try:
                    with self._updating():
                        act()
                except CutcardError as error:
                    with self._updating():
                        self._show_choices()
                    self.notes.value = _error(error)

        return handle

    def _type_rules(self) -> None:
        self._show(replace(self.build, rules=as_rules(self.rules_text.value)))

    def _switch_rule(self, name: str) -> None:
        rules = self.rules.replace(**{name: self.switches[name].value})
        self._show(replace(self.build, rules=rules))

    def _pick_strategy(self) -> None:
        source = self._given[self.strategies.value]
        self._show(Build(self.rules, source, load_strategy(source)), self.strategies.value)

    def _choose(self, cell: Cell) -> None:
        self._chosen = cell
        self._show_chart()

    def _put(self, code: str) -> None:
        self._show(self.build.edited(self.build.edits | {self._chosen: code}))

    def _show(self, build: Build, name: str | None = None) -> None:
        """Take a new build, unless it can't be played, and show all that follows from it."""
        edge, changes = build.house_edge, len(build.changes)
        if build.start.count != self.build.start.count:
            self.bets.ramp = None  # another count's bets mean nothing on this one's scale
        self.build, self._name = build, name or self._name
        basis = "without its index plays, " if build.has_indices else ""
        basis += "without the overrides that it can't show, " if build.loses_plays else ""
        edited = f" Cells changed: {changes}." if changes else ""
        self.edge.value = (
            f"<b style='font-size:130%'>House edge {edge:.3%}</b> &nbsp;Exact for the chart,"
            f" {basis}with a flat bet and a fresh shoe.{edited}"
        )
        self.undo.disabled = not changes
        self._show_choices()
        self._show_chart()
        self._start_run()

    def _show_choices(self) -> None:
        self.rules_text.value, self.strategies.value = str(self.rules), self._name
        for name, switch in self.switches.items():
            value = getattr(self.rules, name)
            if isinstance(switch, widgets.Dropdown):
                value = value if value in dict(switch.options).values() else None
            switch.value = value

    def _show_chart(self) -> None:
        if self._chosen[0] not in self.build.rows:
            self._chosen = _FIRST_CELL
        self.grid.show(self.build, self._chosen)
        costs, own = self.build.costs(self._chosen), self.build.codes[self._chosen]
        basic = self.build.basic_code(self._chosen)
        cost = f"{own} costs {_cost(costs[own])} against basic strategy's {basic}"
        verdict = f"{own} is basic strategy" if own == basic else cost
        self.cell_title.value = (
            f"<b>{' v '.join(self._chosen)}</b>: {verdict}."
            " Click a cell of the chart, and then a play. Each shows what it adds to the edge."
        )
        for code, button in self.plays.items():
            button.layout.display = None if code in costs else "none"
            button.description = f"{code}  {_cost(costs.get(code, 0))}"
            _set_classes(button, code, *["chosen"] * (code == own))

    def _start_run(self) -> None:
        if self._run:
            self._run.cancel()
        self._run, self._played, self._run_notes = None, None, []
        self.bets.widget.layout.display = None if self.build.start.count else "none"
        if not self.build.start.count:
            return
        if self.rules.csm:
            self.bets.wait("Every round has a fresh shoe, so the count never moves a bet.")
        elif self.rules.deals_by_rounds:
            self.bets.wait("This page needs a cut card to price bets. Run the code below instead.")
        else:
            self.bets.wait("Playing this strategy under these rules...")
            self._run = self._play(self.build, self.bets.ramp)
            self._run.add_done_callback(self._finish)

    def _finish(self, run: "Future[Played]") -> None:
        """Show a run that has ended, unless the page has moved on to another or shown it."""
        with self._lock:
            if run is not self._run or run.cancelled() or self._played:
                return
            if error := run.exception():
                self.bets.figures.value = _error(error)
                return
            self._played, self._run_notes = run.result(), run.result().notes
            with self._updating():
                self.bets.offer(self._played, self.rules)
                self._price()

    def _priced(self, played: Played) -> Result:
        at_cut = played.result.at_penetration(f"cut={self.rules.cut}")
        return at_cut.with_ramp(**self.bets.keywords())

    def _price(self) -> None:
        if self._played is None:
            return
        if self.bets.penetration.value != self.rules.cut:
            self.build = self.build.dealt_to(self.bets.penetration.value)
            self._show_choices()
        try:
            self.bets.read()
            self.bets.show(self._priced(self._played))
        except CutcardError as error:
            self.bets.figures.value = _error(error)

    def _find_best(self) -> None:
        assert self._played
        assert self.bets.ramp
        ramp, priced = self.bets.ramp, self._priced(self._played)
        sits_out = not all(bet for _, bet in ramp.steps)
        spread = ramp.largest / ramp.smallest
        best = best_ramp(priced, spread, sit_out=sits_out, unit=ramp.smallest, chip=_BET_STEP)
        steps = Ramp.parse(str(best.ramp)).steps
        self.bets.ramp = Ramp(tuple((count, bet * ramp.smallest) for count, bet in steps))
        self.bets.offer(self._played, self.rules)
        self._price()


class Grid:
    """The grid has a button for each cell of a chart. A row's widgets are made once, and kept."""

    def __init__(self, handler_for: Callable[[Cell], Callable[[object], None]]) -> None:
        self._handler_for = handler_for
        self.widget = widgets.HBox(layout={"flex_flow": "row wrap", "grid_gap": "6px 24px"})
        self.cells: dict[Cell, widgets.Button] = {}
        self._lines: dict[str, widgets.HBox] = {}
        self._hands: list[str] = []
        # Otherwise each button would bring two more widgets of its own to the browser.
        self._shared = {"layout": widgets.Layout(), "style": widgets.ButtonStyle()}
        self._to_the_right = widgets.Layout(justify_content="flex-end")
        upcards = "".join(
            f"<b style='width:33px;text-align:center'>{up}</b>" for up in UPCARD_NAMES
        )
        self._upcards = widgets.HTML(
            f"<div style='display:flex;justify-content:flex-end'>{upcards}</div>",
            layout={"margin": "0"},
        )

    def show(self, build: Build, chosen: Cell) -> None:
        if self._hands != list(build.rows):
            self._hands = list(build.rows)
            # The hard totals make one column, and the soft totals and pairs the next.
            blocks = groupby(build.rows.values(), lambda row: row.qualifier or row.kind == "hard")
            self.widget.children = [
                widgets.VBox([self._upcards, *(self._line(str(row)) for row in rows)])
                for _, rows in blocks
            ]
        for cell, code in build.codes.items():
            marks = ["chosen"] * (cell == chosen) + ["unlike"] * (code != build.basic_code(cell))
            self.cells[cell].description = code
            _set_classes(self.cells[cell], "cell", code, *marks)

    def _line(self, hand: str) -> widgets.HBox:
        if hand not in self._lines:
            buttons = [
                widgets.Button(tooltip=f"{hand} v {up}", **self._shared) for up in UPCARD_NAMES
            ]
            for upcard, button in zip(UPCARD_NAMES, buttons, strict=True):
                button.on_click(self._handler_for((hand, upcard)))
                self.cells[hand, upcard] = button
            label = widgets.Label(hand, layout=self._shared["layout"]).add_class("cutcard-row")
            self._lines[hand] = widgets.HBox([label, *buttons], layout=self._to_the_right)
        return self._lines[hand]


class Bets:
    """A counter's controls are a slider for the bet at each count, the cut and the money."""

    def __init__(
        self,
        ramp: Ramp | None,
        stakes: Stakes,
        on_change: Callable[[object], None],
        on_best: Callable[[object], None],
    ) -> None:
        self.ramp, self._on_change = ramp, on_change
        self.sliders: dict[int, widgets.FloatSlider] = {}
        self.penetration = widgets.SelectionSlider(description="Penetration", options=[("", 0)])
        self.unit = widgets.FloatText(stakes.unit, description="Unit")
        self.bankroll = widgets.FloatText(stakes.bankroll, description="Bankroll")
        for control in self.penetration, self.unit, self.bankroll:
            control.observe(on_change, "value")
        self.best = widgets.Button(
            description="Best bets for this spread", layout={"width": "auto"}
        )
        self.best.on_click(on_best)
        self.figures, self._slider_box = _text(), widgets.HBox()
        caption = _text("The bet in units, from each count up:")
        self.widget = _row(
            widgets.VBox([caption, self._slider_box]),
            widgets.VBox([self.penetration, self.unit, self.bankroll, self.best]),
            self.figures,
        )

    def keywords(self) -> dict[str, Any]:
        bets = {"ramp": str(self.ramp)} if self.ramp else {}
        return bets | {"unit": self.unit.value, "bankroll": self.bankroll.value}

    def wait(self, reason: str) -> None:
        self.figures.value = html.escape(reason)
        self._enable(False)

    def offer(self, played: Played, rules: Rules) -> None:
        """Set the sliders to the ramp, and to the cuts of a new run."""
        self.ramp = ramp = self.ramp or played.ramp
        self.penetration.options = [
            (percentage(rules.replace(cut=cut)), cut) for cut in played.cuts
        ]
        self.penetration.value = rules.cut
        counts = {count for count, _ in ramp.steps}
        # Sliders are spread over the ramp's counts, with room on either side.
        stride = (max(counts) - min(counts) + 2) // _SLIDERS + 1
        spaced = (min(counts) + stride * place for place in range(-1, _SLIDERS - 1))
        counts |= {count for count in spaced if count in played.counts}
        if not {count for count, _ in ramp.steps} <= self.sliders.keys() <= {*played.counts}:
            self.sliders = {count: self._slider(count) for count in sorted(counts)}
            self._slider_box.children = list(self.sliders.values())
        for count, slider in self.sliders.items():
            slider.max = max(_LEAST_TOP_BET, ramp.largest)
            reached = [bet for start, bet in ramp.steps if start <= count]
            slider.value = reached[-1] if reached else ramp.steps[0][1]
        self._enable(True)

    def read(self) -> None:
        self.ramp = Ramp.parse({count: slider.value for count, slider in self.sliders.items()})

    def show(self, result: Result) -> None:
        def estimate(name: str) -> str:
            return plus_minus(getattr(result, name), NORMAL_95 * getattr(result, f"{name}_se"))

        low, high = map(chance_text, result.interval("lifetime_ruin"))
        rows = [
            ("Win per hour", estimate("win_per_hour")),
            ("SD per hour", estimate("sd_per_hour")),
            ("Risk of ruin", f"{chance_text(result.lifetime_ruin or 0)} ({low} to {high})"),
            ("SCORE", estimate("score")),
        ]
        basis = f"95% intervals, at {pace_text(result.rounds_per_hour)}."
        self.figures.value = as_html([Table(rows, 2), basis])

    def _slider(self, count: int) -> widgets.FloatSlider:
        slider = widgets.FloatSlider(
            description=str(count),
            orientation="vertical",
            step=_BET_STEP,
            readout_format=".1f",
            layout={"width": "40px", "height": "170px"},
        )
        slider.observe(self._on_change, "value")
        return slider

    def _enable(self, enabled: bool) -> None:
        for control in self.penetration, self.best, *self.sliders.values():
            control.disabled = not enabled


def _rule_switches() -> dict[str, Any]:
    """Return a control for each of the commonest rules, by its keyword."""

    def menu(options: dict[str, object]) -> widgets.Dropdown:
        return widgets.Dropdown(options=list(options.items()), layout={"width": "auto"})

    def box(words: str) -> widgets.Checkbox:
        return widgets.Checkbox(description=words, indent=False, layout={"width": "auto"})

    pays = {f"natural pays {ratio}": Rules(ratio).blackjack_pays for ratio in ("3:2", "6:5", "1:1")}
    surrenders = {"no": "none", "late": "late", "early": "early"}
    return {
        "decks": menu({f"{decks} deck{'s' * (decks > 1)}": decks for decks in range(1, 9)}),
        "blackjack_pays": menu(dict(pays)),
        "surrender": menu({f"{word} surrender": value for word, value in surrenders.items()}),
        "hit_soft_17": box("dealer hits soft 17"),
        "double_after_split": box("double after split"),
        "resplit_aces": box("resplit aces"),
    }


def _row(*children: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "2px 8px"})


def _text(value: str = "") -> widgets.HTML:
    return widgets.HTML(value).add_class("cutcard-text")


def _error(error: BaseException) -> str:
    return f"<span style='color:var(--jp-error-color1,#c00)'>{html.escape(str(error))}</span>"


def _cost(cost: float) -> str:
    return f"{cost:+.4%}" if abs(cost) > 1e-12 else "0"


def _set_classes(button: widgets.Button, *names: str) -> None:
    """Set all of a button's classes in one message to the browser, or none if they are as is."""
    button.set_trait("_dom_classes", tuple(f"cutcard-{name}" for name in names))
