"""A chart with its index numbers: the counts at which each cell's code changes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..game.cards import ACE, CARDS, card_name
from ..game.hand import Action
from ..game.rules import Rules
from ..strategy.chart import Chart, Row, fallbacks
from ..strategy.decisions import likeliest
from ..strategy.plays import INSURE, Play
from ..strategy.policy import Policy
from ..strategy.situation import Situation, at_count
from ..strategy.strategy import Strategy
from .basic import policy_for
from .charting import chart_of, choices_by_row, code_of
from .choices import Choice, ask
from .special_rows import code_at, key_to

_SIGNS = {True: "\N{GREATER-THAN OR EQUAL TO}", False: "\N{LESS-THAN OR EQUAL TO}"}


class Mark(NamedTuple):
    """A mark gives the cell's code from a count up, or from a count down."""

    code: str
    at: int
    upward: bool

    def __str__(self) -> str:
        return f"{self.code}{_SIGNS[self.upward]}{self.at}"


Marks = Mapping[tuple[Row, int], Sequence[Mark]]


class MarkedChart(NamedTuple):
    chart: Chart
    marks: Marks
    plays: list[Play]  # the index plays that hold under the rules
    rules: Rules

    def key(self) -> Iterator[str]:
        """Explain to a reader whatever the chart has besides the letters."""
        yield from key_to(self.chart, self.rules)
        if self.marks:
            up, down = Mark("S", 4, True), Mark("H", -2, False)
            yield f"Index plays: {up} is S at a count of 4 or more, and {down} is H at -2 or less."
        sides = ([mark.upward for mark in marks] for marks in self.marks.values())
        if any(len(set(own)) < len(own) for own in sides):
            yield "Where the count has passed two of a cell's indices, the further one holds."
        for play in self.plays:
            if play.action is None:
                yield f"{hands_words(play).capitalize()}: {counts_words(play)}."

    def listed(self) -> list[dict[str, Any]]:
        """List the marks for JSON. Insurance has the codes "insure" and "decline"."""
        found = [
            (str(row), upcard, mark)
            for (row, upcard), marks in self.marks.items()
            for mark in marks
        ]
        for play in self.plays:
            for place, turn in enumerate(() if play.action else play.turns):
                code = INSURE if place == play.excepted else "decline"
                found.append((str(play.hands), ACE, Mark(code, turn, True)))
        return [
            {"hand": hand, "upcard": card_name(upcard), "code": mark.code}
            | {"at_least" if mark.upward else "at_most": mark.at}
            for hand, upcard, mark in found
        ]


def in_ascii(text: str) -> str:
    return text.replace(_SIGNS[True], ">=").replace(_SIGNS[False], "<=")


def hands_words(play: Play) -> str:
    if play.action is None:
        return "insurance" + (f" on {play.hands}" if play.kind else "")
    return f"{play.hands} v {','.join(map(card_name, sorted(play.upcards)))}"


def counts_words(play: Play) -> str:
    """Describe the counts at which the play's action is taken."""
    first, stop = play.turns[0], play.turns[-1]
    if not play.excepted:
        return f"{first} to {stop - 1}" if play.turns[1:] else f"{first} or more"
    return f"{first - 1} or less" + (f", {stop} or more" if play.turns[1:] else "")


def marked_chart(strategy: Strategy, rules: Rules, count: int = 0) -> MarkedChart:
    """Return the chart at `count`, with marks that say how its codes change on either side."""
    policy, chart = policy_for(strategy, rules), chart_of(strategy, rules, count)
    marks: dict[tuple[Row, int], list[Mark]] = {}
    codes: dict[tuple[Row, int], str] = {}
    for upcard in CARDS if policy.indices else ():
        plays = [play for play in policy.indices if play.action and upcard in play.upcards]
        choices = ask(partial(_decided, policy, count), policy.rules, upcard, everywhere=True)
        for row, met in choices_by_row(choices).items():
            own = (play for play in plays if any(play.covers(each.situation) for each in met))
            turns = sorted({turn for play in own for turn in play.turns})
            codes[row, upcard] = code_at(chart.cells, row, upcard, policy.rules)
            code = partial(_code, policy, row, met, codes[row, upcard])
            marks[row, upcard] = [
                Mark(code(turn), turn, True)
                if turn > count
                else Mark(code(turn - 1), turn - 1, False)
                for turn in turns
                if code(turn - 1) != code(turn)
            ]
    if any(play.hands != play.hands.plain for play in policy.indices):
        chart = _with_marked_rows(chart, codes, marks, policy.basic)
    shown = {cell: marks[cell] for cell in _cells_in_order(chart) if marks.get(cell)}
    return MarkedChart(chart, shown, policy.indices, rules)


def _decided(policy: Policy, count: int, situation: Situation) -> Action:
    return likeliest(policy.intention(at_count(situation, count)))


def _code(policy: Policy, row: Row, met: list[Choice], usual: str, count: int) -> str:
    decide = partial(_decided, policy, count)
    chosen = [choice._replace(action=decide(choice.situation)) for choice in met]
    return code_of(decide, {row: chosen}, row, usual, policy.rules)


def _with_marked_rows(
    chart: Chart, codes: Mapping[tuple[Row, int], str], marks: Marks, basic: Chart
) -> Chart:
    """A row for special hands is added where the row that stands in for it has other indices."""
    cells = dict(chart.cells)

    def turns(row: Row | None) -> set[tuple[int, int]]:
        return {(up, mark.at) for up in CARDS for mark in (marks.get((row, up), ()) if row else ())}

    for row in Chart(codes).special_rows:
        stand_in = next((other for other in fallbacks(row) if (other, CARDS[0]) in cells), None)
        own, theirs = turns(row), turns(stand_in)
        if own - theirs or (own != theirs and (row.bonus or row in basic.special_rows)):
            cells |= {(row, up): codes.get((row, up), "S") for up in CARDS}
    return Chart(cells, chart.notes)


def _cells_in_order(chart: Chart) -> Iterator[tuple[Row, int]]:
    return ((row, upcard) for row in chart.rows for upcard in CARDS)
