"""A chart's rows for special hands: which are worth showing, and what stands in for the others."""

from collections.abc import Iterator, Mapping

from ..game.cards import CARDS, TEN
from ..game.hand import Action, Hand, legal_actions
from ..game.outlines import outliner_for
from ..game.rules import Rules
from ..strategy.chart import CODES, Chart, Row, fallbacks

CODE_FOR = {actions: code for code, actions in CODES.items()}

Cells = Mapping[tuple[Row, int], str]


def actions_for(row: Row, rules: Rules) -> frozenset[Action]:
    """Return all that a special row's hands could do, were their total the most promising."""
    hand, split_card = Hand(10, size=row.size or 2), TEN if row.free else None
    return legal_actions(rules, hand, TEN, split_card, rules.max_hands, row.doubled)


def code_at(cells: Cells, row: Row, upcard: int, rules: Rules) -> str:
    """Return the row's own code, or else what the row that stands in for it comes to there."""
    if code := cells.get((row, upcard)):
        return code
    code = next((cells[other, upcard] for other in fallbacks(row) if (other, upcard) in cells), "S")
    possible = tuple(action for action in CODES[code] if action in actions_for(row, rules))
    return CODE_FOR[possible or (Action.STAND,)]


def with_telling_rows(cells: Cells, rules: Rules) -> Cells:
    """Return `cells`, keeping a special row, whole, only if it changes some play.

    A free hand has a chart of its own, which is kept whole if any of it does.
    """
    kept = {(row, upcard): code for (row, upcard), code in cells.items() if not row.qualifier}
    sections: dict[Row | None, list[Row]] = {}
    for row in Chart(cells).special_rows:
        sections.setdefault(None if row == row.plain._replace(free=True) else row, []).append(row)
    for rows in sections.values():
        usual = {(row, up): code_at(kept, row, up, rules) for row in rows for up in CARDS}
        if any(cells.get(spot, code) != code for spot, code in usual.items()):
            kept |= {spot: cells.get(spot, code) for spot, code in usual.items()}
    return kept


def key_to(chart: Chart, rules: Rules) -> Iterator[str]:
    """Yield what a reader needs to know of the special rows."""
    outliner, rows = outliner_for(rules), chart.special_rows
    if any(row.size == outliner.longest - 1 for row in rows) and not outliner.is_charlie:
        yield f"Rows with {outliner.longest - 1} cards are for longer hands too."
    if any(row.bonus for row in rows):
        yield "Toward a bonus: two cards of 6-7-8 or 7-7-7."
    if any(row.doubled for row in rows):
        yield "On a doubled hand, D redoubles and R rescues. With no row, it stands."
    if any(row.doubled > 1 for row in rows):
        yield "A redoubled hand with no row of its own uses the row for one double fewer."
