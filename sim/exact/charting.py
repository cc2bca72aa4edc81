"""Any strategy as a chart: each cell gets the code that plays as the strategy does there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ..game.cards import CARDS, card_name
from ..game.hand import Action, hand_of
from ..game.rules import Rules
from ..strategy.chart import CODES, ROWS, Chart, Row, play_of, total_row
from ..strategy.decisions import Mix, Weigh, likeliest
from ..strategy.policy import Policy
from ..strategy.situation import Situation, at_count, without
from ..strategy.strategy import Strategy
from .basic import policy_for
from .choices import Choice, Choices, ask, attempt
from .special_rows import actions_for, code_at, with_telling_rows
from .tables import Stage

# The plainest first, so that a code never names an action that the strategy doesn't take.
_CODES = ("S", "H", "Ds", "Dh", "P", "Rs", "Rh", "Rp")

_Answer = tuple[Situation, Action]


def chart_of(strategy: Strategy, rules: Rules, count: int = 0) -> Chart:
    """Return the chart of the strategy's plays under `rules`, at this count.

    A code of the strategy's own chart stays as written wherever it still describes the play. The
    chart's `notes` say what it can't show.
    """
    policy = policy_for(strategy, rules)
    own = _own_chart(policy)
    if own and not own.fill and not policy.overrides and not policy.indices:
        return Chart(own.cells, tuple(_notes(policy, [], [], count)))
    by_chance: list[tuple[Situation, Mix]] = []

    def decide(situation: Situation) -> Action:
        decision = policy.intention(at_count(situation, count) if strategy.count else situation)
        if isinstance(decision, Mix):
            by_chance.append((situation, decision))
        return likeliest(decision)

    cells: dict[tuple[Row, int], str] = {}
    mixed = []
    for upcard in CARDS:
        ask(decide, policy.rules, upcard)  # raises if it has no play for a hand that it makes
        choices = ask(decide, policy.rules, upcard, everywhere=True)
        by_row = choices_by_row(choices)
        for row in dict.fromkeys([*ROWS, *by_row]):
            if row.kind == "pair" and row not in by_row:
                continue
            written = own.cells.get((row, upcard)) if own else None
            code = cells[row, upcard] = code_of(decide, by_row, row, written, policy.rules)
            if not fits(code, by_row.get(row, [])):
                mixed.append(f"{row} v {card_name(upcard)}")
        for card in CARDS:  # with no splitting, a pair plays as its total
            total = total_row(policy.rules, hand_of([card, card]))
            cells.setdefault((Row("pair", card), upcard), code_at(cells, total, upcard, rules))
    notes = _notes(policy, mixed, by_chance, count)
    return Chart(with_telling_rows(cells, policy.rules), tuple(notes))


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
    for situation, mix in by_chance[:1]:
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
        ["hand", *map(card_name, CARDS)],
        *([str(row), *(chart.cells.get((row, up), "") for up in CARDS)] for row in chart.rows),
    ]
