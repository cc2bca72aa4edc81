"""This module makes a chart of any strategy, with its indices, and prices its mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from ..game.cards import ACE, CARDS, card_name
from ..game.hand import Action, hand_of
from ..game.rules import Rules
from ..game.view import DEALER_HANDS, View, column_name
from ..layout import signed
from ..strategy.chart import CODES, ROWS, Chart, Row, fallbacks, play_of, total_row
from ..strategy.layers import Mix, Weigh, likeliest
from ..strategy.plays import INSURE, Play
from ..strategy.policy import Policy
from ..strategy.situation import Situation, at_count, without
from ..strategy.strategy import Strategy
from ..strategy.unused_plays import working_indices
from .basic_strategy import actions_for, code_at, key_to, policy_for, with_telling_rows
from .edge import Choice, Choices, ask, attempt, insurance_return, uncounted
from .hand_values import Facing, Plays, deals
from .hands import fresh_shoe
from .rule_tables import Stage

UPCARD_NAMES = [card_name(card) for card in CARDS]
# The plainest first, so that a code never names an action that the strategy doesn't take.
_CODES = ("S", "H", "Ds", "Dh", "P", "Rs", "Rh", "Rp")

_Answer = tuple[Situation, Action]


def chart_of(strategy: Strategy, rules: Rules, count: int = 0, sees_hole_card: float = 0) -> Chart:
    """Return the chart of the strategy's plays under `rules`, at this count.

    A code of the strategy's own chart stays as written wherever it still describes the play. The
    chart's `notes` say what it can't show.
    """
    policy = policy_for(strategy, rules, sees_hole_card=sees_hole_card)
    own = _own_chart(policy)
    is_whole = own and not own.fill and set(policy.columns) <= set(own.columns)
    if own and is_whole and not policy.overrides and not policy.indices:
        return Chart(own.cells, tuple(_notes(policy, [], [], count)))
    by_chance: list[tuple[Situation, Mix]] = []

    def decide(situation: Situation) -> Action:
        decision = policy.intention(at_count(situation, count) if strategy.count else situation)
        if isinstance(decision, Mix):
            by_chance.append((situation, decision))
        return likeliest(decision)

    cells: dict[tuple[Row, int], str] = {}
    mixed = []
    for column in policy.columns:
        for view in policy.views_in(column):
            ask(decide, policy.rules, view)  # raises if it has no play for a hand that it makes
        by_row = _choices_in(column, decide, policy)
        for row in dict.fromkeys([*ROWS, *by_row]):
            if row.kind == "pair" and row not in by_row:
                continue
            written = own.cells.get((row, column)) if own else None
            code = cells[row, column] = code_of(decide, by_row, row, written, policy.rules)
            if not fits(code, by_row.get(row, [])):
                mixed.append(f"{row} v {column_name(column)}")
        for card in CARDS:  # with no splitting, a pair plays as its total
            total = total_row(policy.rules, hand_of([card, card]))
            cells.setdefault((Row("pair", card), column), code_at(cells, total, column, rules))
    notes = _notes(policy, mixed, by_chance, count)
    return Chart(with_telling_rows(cells, policy.rules), tuple(notes))


def _choices_in(column: int, decide: Weigh, policy: Policy) -> dict[Row, list[Choice]]:
    """Return every choice that any play can lead to in a column, by its row."""
    by_row: dict[Row, list[Choice]] = defaultdict(list)
    for view in policy.views_in(column):
        for row, choices in choices_by_row(ask(decide, policy.rules, view, True)).items():
            by_row[row] += choices
    return dict(by_row)


def code_of(
    decide: Weigh, by_row: dict[Row, list[Choice]], row: Row, written: str | None, rules: Rules
) -> str:
    """Return a row's code, which stays as `written` unless another fits its choices better."""
    supposed = [*_had_it_not_been_allowed(decide, by_row, row, rules)]
    return _closest_code(_codes_for(row, written, rules), by_row.get(row, []), supposed)


def choices_by_row(choices: Choices) -> dict[Row, list[Choice]]:
    """Group the choices between two or more actions by the row of a chart that makes them."""
    by_row = defaultdict(list)
    for choice in choices.made:
        if choice.hand.pair and Action.SPLIT in choice.situation.legal:
            by_row[Row("pair", choice.hand.pair)].append(choice)
        elif len(choice.situation.legal) > 1:
            doubled, free = choice.situation.doubled, choice.situation.free
            by_row[total_row(choices.rules, choice.hand, doubled, free)].append(choice)
    return dict(by_row)


def fits(code: str, choices: Iterable[Choice]) -> bool:
    """Say whether `code` makes every one of these choices."""
    return all(play_of(code, choice.situation) is choice.action for choice in choices)


def _own_chart(policy: Policy) -> Chart | None:
    play = policy.strategy.play
    if play is None:
        return policy.basic
    return play if isinstance(play, Chart) else None


def _had_it_not_been_allowed(
    decide: Weigh, by_row: dict[Row, list[Choice]], row: Row, rules: Rules
) -> Iterator[_Answer]:
    """Yield the plays that these rules may never call for, but that a code must still name."""
    situations = [
        without(choice.situation, [likeliest(choice.action)])
        for choice in by_row.get(row, [])
        if choice.action in (Action.DOUBLE, Action.SURRENDER)
    ]
    if row not in by_row:  # only a pair makes this total
        for card in CARDS:
            if total_row(rules, hand_of([card, card])).plain == row:
                barred = [Action.SPLIT, Action.DOUBLE, Action.SURRENDER]
                pairs = by_row.get(Row("pair", card), [])
                situations += [without(choice.situation, barred) for choice in pairs[:1]]
    for situation in situations:
        if action := attempt(decide, situation):
            yield situation, likeliest(action)


def _codes_for(row: Row, written: str | None, rules: Rules) -> list[str]:
    if row.qualifier:
        return [code for code in _CODES if actions_for(row, rules).issuperset(CODES[code])]
    return [written, *_CODES] if written else [*_CODES]


def _closest_code(codes: list[str], met: list[Choice], supposed: list[_Answer]) -> str:
    """Return the code that makes most of the first two-card choices, and then of the others."""
    first: list[_Answer] = []
    later: list[_Answer] = []
    for choice in met:
        opening = choice.stage is Stage.UNSPLIT and choice.hand.size == 2
        (first if opening else later).append((choice.situation, likeliest(choice.action)))

    tallies = [_tally(answers) for answers in (first, later, supposed)]

    def agreement(code: str) -> list[int]:
        return [
            sum(count for (seen, action), count in tally if play_of(code, seen) is action)
            for tally in tallies
        ]

    return max(codes, key=agreement)


def _tally(answers: list[_Answer]) -> list[tuple[_Answer, int]]:
    """Return one of each kind of answer, with its count. A code sees only what is legal."""
    kinds = [(situation.legal, action) for situation, action in answers]
    examples = dict(zip(kinds, answers, strict=True))
    return [(examples[kind], count) for kind, count in Counter(kinds).items()]


def _notes(
    policy: Policy, mixed: list[str], by_chance: list[tuple[Situation, Mix]], count: int
) -> Iterator[str]:
    if policy.strategy.mistakes:
        yield "The chart shows what it means to play, and none of its mistakes."
    if by_chance:
        situation, mix = by_chance[0]
        yield f"Some plays are left to chance, as on {situation}: {mix}. The likeliest is shown."
    if policy.indices:
        yield f"The codes are those at a count of {count}."
    if mixed:
        others = f" and {len(mixed) - 1} more" if len(mixed) > 1 else ""
        yield (
            f"The play depends on more than a chart can show at {mixed[0]}{others}. The code"
            " shown is the one that fits most hands."
        )


def chart_lines(chart: Chart) -> list[list[str]]:
    """Return the header and the rows, as a chart file has them."""
    return [
        ["hand", *map(column_name, chart.columns)],
        *(
            [str(row), *(chart.cells.get((row, at), "") for at in chart.columns)]
            for row in chart.rows
        ),
    ]


class Mark(NamedTuple):
    """A mark gives the cell's code from a count up, or from a count down."""

    code: str
    at: int
    upward: bool

    def __str__(self) -> str:
        # "Below -1" has the number that lists of indices give, where "-2 or less" would not.
        return f"{self.code}≥{self.at}" if self.upward else f"{self.code}<{self.at + 1}"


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
            yield f"Index plays: {up} is S at +4 or more, and {down} is H below -1."
        sides = ([mark.upward for mark in marks] for marks in self.marks.values())
        if any(len(set(own)) < len(own) for own in sides):
            yield "Where the count has passed two of a cell's indices, the further one holds."
        for play in self.plays:
            if play.action is None:
                yield f"{hands_words(play).capitalize()}: {index_words(play)}."

    def listed(self) -> list[dict[str, Any]]:
        """List the marks for JSON. Insurance has the codes "insure" and "decline"."""
        found = [
            (str(row), upcard, mark)
            for (row, upcard), marks in self.marks.items()
            for mark in marks
        ]
        for play in (play for play in self.plays if play.action is None):
            for place, turn in enumerate(play.turns):
                code = INSURE if place == play.excepted else "decline"
                found.append((str(play.hands), ACE, Mark(code, turn, True)))
        return [
            {"hand": hand, "upcard": column_name(upcard), "code": mark.code}
            | {"at_least" if mark.upward else "at_most": mark.at}
            for hand, upcard, mark in found
        ]


def hands_words(play: Play) -> str:
    if play.action is None:
        return "insurance" + (f" on {play.hands}" if play.kind else "")
    named = play.upcards if play.columns == {*CARDS, *DEALER_HANDS} else play.columns
    return f"{play.hands} v {','.join(map(column_name, sorted(named)))}"


def index_words(play: Play) -> str:
    """Spell an index play as the terminal, the plots and the card do: "stand at +4 or more"."""
    after_a_double = {"double": "redouble", "surrender": "rescue"} if play.doubled else {}
    verb = after_a_double.get(str(play.action), str(play.action or "take"))
    first, stop = play.turns[0], play.turns[-1]
    if play.excepted:
        counts = f"below {first}" + (f", or at {stop} or more" if play.turns[1:] else "")
    else:
        counts = f"at {first} or more" + (f" but below {stop}" if play.turns[1:] else "")
    return f"{verb} {signed(counts)}"


def marked_chart(
    strategy: Strategy, rules: Rules, count: int = 0, sees_hole_card: float = 0
) -> MarkedChart:
    """Return the chart at `count`, with marks that say how its codes change on either side."""
    policy = policy_for(strategy, rules, sees_hole_card=sees_hole_card)
    chart = chart_of(strategy, rules, count, sees_hole_card)
    if not policy.indices:
        return MarkedChart(chart, {}, [], rules)
    marks: dict[tuple[Row, int], list[Mark]] = {}
    codes: dict[tuple[Row, int], str] = {}
    for column in policy.columns:
        plays = [play for play in policy.indices if play.action and column in play.columns]
        for row, met in _choices_in(column, partial(_decided, policy, count), policy).items():
            own = (play for play in plays if any(play.covers(each.situation) for each in met))
            turns = sorted({turn for play in own for turn in play.turns})
            codes[row, column] = code_at(chart.cells, row, column, policy.rules)
            code = partial(_code, policy, row, met, codes[row, column])
            marks[row, column] = [
                Mark(code(turn), turn, True)
                if turn > count
                else Mark(code(turn - 1), turn - 1, False)
                for turn in turns
                if code(turn - 1) != code(turn)
            ]
    if any(play.hands != play.hands.plain for play in policy.indices):
        chart = _with_marked_rows(chart, codes, marks, policy.basic)
    shown = {cell: marks[cell] for cell in product(chart.rows, chart.columns) if marks.get(cell)}
    return MarkedChart(chart, shown, working_indices(policy), rules)


def _decided(policy: Policy, count: int, situation: Situation) -> Action:
    return likeliest(policy.intention(at_count(situation, count)))


def _code(policy: Policy, row: Row, met: list[Choice], usual: str, count: int) -> str:
    decide = partial(_decided, policy, count)
    chosen = [choice._replace(action=decide(choice.situation)) for choice in met]
    return code_of(decide, {row: chosen}, row, usual, policy.rules)


def _with_marked_rows(
    chart: Chart, codes: Mapping[tuple[Row, int], str], marks: Marks, basic: Chart
) -> Chart:
    """Add a row for special hands wherever the row that stands in for it has other indices."""
    cells, columns = dict(chart.cells), chart.columns

    def turns(row: Row | None) -> set[tuple[int, int]]:
        return {
            (up, mark.at) for up in columns for mark in (marks.get((row, up), ()) if row else ())
        }

    for row in Chart(codes).special_rows:
        stand_in = next((other for other in fallbacks(row) if (other, columns[0]) in cells), None)
        own, theirs = turns(row), turns(stand_in)
        if own - theirs or (own != theirs and (row.bonus or row in basic.special_rows)):
            cells |= {(row, up): codes.get((row, up), "S") for up in columns}
    return Chart(cells, chart.notes)


class Mistake(NamedTuple):
    """This is one row of `cutcard.audit`."""

    hand: str
    upcard: str  # or the dealer's hand, where both cards are seen
    play: str  # a code, "mixed" if it is left to chance, or "varies" if it depends on more
    basic: str
    cost: float  # what this difference alone adds to basic strategy's house edge


_Deal = tuple[float, Facing, View]


def mistakes(strategy: Strategy, rules: Rules, sees_hole_card: float = 0) -> list[Mistake]:
    """List each cell in which the strategy departs from basic strategy, the dearest first."""
    policy, basic = (
        policy_for(each, rules, sees_hole_card=sees_hole_card) for each in (strategy, Strategy())
    )
    chart = chart_of(strategy, rules, sees_hole_card=sees_hole_card)
    dealt = list(deals(policy.rules, fresh_shoe(rules), sees_hole_card))
    found: list[Mistake] = []
    for column in policy.columns:
        own = [deal for deal in dealt if deal[2].column == column]
        found += _wrong_cells(policy, chart, column, own)
    insuring = sum(
        chance * (insurance_return(basic, facing, view) - insurance_return(policy, facing, view))
        for chance, facing, view in dealt
    )
    if insuring:
        plays = ("varies", "by the hole card") if sees_hole_card else ("insure", "decline")
        found.append(Mistake("insurance", card_name(ACE), *plays, insuring))
    return sorted(found, key=lambda mistake: -mistake.cost)


def _wrong_cells(
    policy: Policy, chart: Chart, column: int, dealt: list[_Deal]
) -> Iterator[Mistake]:
    decide, basic, rules = uncounted(policy), policy.basic, policy.rules
    usual = [choices_by_row(ask(decide, rules, view)) for view in policy.views_in(column)]
    # Basic play can lead to hands that the strategy's own play doesn't.
    anywhere = {view: ask(decide, rules, view, everywhere=True) for view in policy.views_in(column)}
    by_view = {view: choices_by_row(choices) for view, choices in anywhere.items()}
    plays: Plays = ask(basic, rules, dealt[0][2], everywhere=True).plays()

    @cache
    def worth(facing: Facing, view: View | None = None, row: Row | None = None) -> float:
        """Return the value of basic play, or of that with the strategy's own play in one row."""
        own = anywhere[view].laid_over(plays, by_view[view].get(row, [])) if view and row else plays
        return facing.expected(own)

    for row in dict.fromkeys(row for by_row in by_view.values() for row in by_row):
        choices = [choice for by_row in by_view.values() for choice in by_row.get(row, [])]
        if all(basic(choice.situation) is choice.action for choice in choices):
            continue
        cost = sum(
            chance * (worth(facing) - worth(facing, policy.stand_in(view), row))
            for chance, facing, view in dealt
        )
        right, code = (code_at(each.cells, row, column, rules) for each in (basic, chart))
        # A difference that neither player ever comes to is one of notation.
        if cost or not all(fits(right, by_row.get(row, [])) for by_row in usual):
            play = code if fits(code, choices) else "varies"
            play = "mixed" if any(isinstance(choice.action, Mix) for choice in choices) else play
            yield Mistake(str(row), column_name(column), play, right, cost)


# From Okabe and Ito's palette for colour-blind readers, with a grey. All take black text.
ACTION_COLOURS = {
    Action.HIT: "#56B4E9",
    Action.STAND: "#F0E442",
    Action.DOUBLE: "#009E73",
    Action.SPLIT: "#D55E00",
    Action.SURRENDER: "#E6E6E6",
}
CODE_COLOURS = {code: ACTION_COLOURS[actions[0]] for code, actions in CODES.items()}
