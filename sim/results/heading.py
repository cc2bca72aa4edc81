"""This module puts the game, the stakes, the tactics and the pace in words, to head a result."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..betting.ramp import Ramp, times
from ..betting.ramp_search import RampSearch
from ..betting.stakes import Objective, Stakes
from ..game.rules import Rules, rules_rows
from ..game.view import glimpse_text
from ..layout import Table, amount, counted, facts_table, signed
from ..spec.conditions import Conditions
from ..statistics.run import Run
from ..strategy.counting import Counter, conversion_text
from ..strategy.strategy import mistakes_text, tags_in
from ..strategy.tactics import Tactics


def conditions_table(
    conditions: Conditions,
    strategy: dict[str, Any],
    *more: list[str],
    rivals: Iterable[dict[str, Any]] = (),
) -> Table:
    rows = seating_and_count_rows(conditions, [strategy, *rivals])
    return facts_table([*rules_rows(conditions.rules), *rows, *more])


def seating_and_count_rows(
    conditions: Conditions, strategies: list[dict[str, Any]]
) -> list[list[str]]:
    rows = seats_rows(conditions.spots, conditions.other_players)
    return rows + manner_rows(vars(conditions).get) + _count_rows(conditions, strategies)


def _count_rows(conditions: Conditions, strategies: list[dict[str, Any]]) -> list[list[str]]:
    """Say how each count is worked out, without which its ramp can't be used."""
    true, side = conversion_text(conditions.conversion), conditions.side_count
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for strategy in (each for each in strategies if each["count"]):
        start = starting_count(conditions.rules, strategy)
        way = true if start is None else f"running count, starting at {start:g}"
        way = way if tags_in(strategy) else "by its own function of the unseen cards"
        names[way][strategy["name"]] = None
    if len(names) > 1:
        return [["Count", f"{way}, for {', '.join(own)}"] for way, own in names.items()]
    if not names and side and side.count.is_true_in(conditions.rules.deck_size):
        return [["Count", true]]
    return [["Count", way] for way in names]


def starting_count(rules: Rules, strategy: dict[str, Any]) -> float | None:
    """Return where a running count starts, or None for a true count."""
    count = tags_in(strategy)
    if not count or count.is_true_in(rules.deck_size):
        return None
    return Counter(count, int(rules.decks), deck_size=rules.deck_size).start


def manner_rows(option: Callable[[str], Any]) -> list[list[str]]:
    """Say where we sit, how the seats play and any side bet. `option` gives each by name."""
    seat, others, mistakes = map(option, ("seat", "other_strategy", "mistakes"))
    missed, misjudged = option("missed_cards"), option("deck_error")
    rows = {
        "Our seat": seat and f"{seat:g}",
        "Others play": others,
        "Mistakes": mistakes and mistakes_text(mistakes),
        "Hole card": option("sees_hole_card") and glimpse_text(option("sees_hole_card")),
        "Missed cards": missed and f"{100 * missed:.10g}% of those seen go uncounted",
        "Deck error": misjudged and f"an SD of {misjudged:.10g} decks in judging the tray",
        "Side bet": option("side_bet") and f"{option('side_bet')}, paying {option('side_pays')}",
        "Side ramp": option("side_ramp"),
        "Side count": option("side_count"),
    }
    return [[label, str(text)] for label, text in rows.items() if text]


def manner_facts(option: Callable[[str], Any]) -> list[str]:
    return [f"{label.lower()}: {text}" for label, text in manner_rows(option)]


def seats_rows(spots: int, other_players: int) -> list[list[str]]:
    seats = f"{counted(spots, 'spot')}, {counted(other_players, 'other player')}"
    return [["Seats", seats]] if spots > 1 or other_players else []


def stakes_rows(stakes: Stakes) -> list[list[str]]:
    rows = [["Ramp", for_a_shell(str(stakes.ramp))]] if stakes.ramp else []
    if stakes.objective:
        rows.append(["Chosen for", purpose(stakes.objective)])
    if stakes.unit != 1:
        rows.append(["Unit", stakes.currency + amount(stakes.unit)])
    if stakes.bankroll is not None:
        rows.append(["Bankroll", stakes.currency + amount(stakes.bankroll)])
    return rows


def bet_steps(stakes: Stakes) -> list[tuple[str, str]]:
    """Return the counts of each step of a ramp with its bet, such as "2 or less" and "$50"."""
    ramp = stakes.ramp or Ramp(((0, 1.0),))
    changes = [count for count, _ in ramp.steps[1:]]
    spans = map(_span, [None, *changes], [*changes, None])
    rows = []
    for span, (_, bet), spots in zip(spans, ramp.steps, ramp.spots_by_step, strict=True):
        size = amount(round(stakes.in_money(bet), 2))
        rows.append((span, f"{times(spots)}{stakes.currency}{size}" if bet else "sit out"))
    return rows


def _span(first: int | None, stop: int | None) -> str:
    if stop is None:
        return "any" if first is None else f"{first} or more"
    if first is None:
        return f"{stop - 1} or less"
    return str(first) if stop == first + 1 else f"{first} to {stop - 1}"


def bets_text(stakes: Stakes) -> str:
    """Write a ramp as a player says it: "+2 or less: $50, +3: $100, +4 or more: $200"."""
    steps = bet_steps(stakes)
    text = ", ".join(f"{signed(counts)}: {bet}" for counts, bet in steps)
    text = text if steps[1:] else f"{steps[0][1]} at any count"
    return f"{text} (in units)" if stakes.in_units else text


def purpose(objective: Objective) -> str:
    within = objective.risk_limit and f"within a {100 * objective.risk_limit:.3g}% risk of ruin"
    if objective.maximised == "safety":
        return "the least risk of ruin, since no ramp keeps to the limit"
    if objective.maximised == "win":
        return f"the most win {within}" if within else "the least loss, where no ramp wins"
    if within and objective.wishes and not objective.wishes.chooses_unit:
        return f"the best SCORE, which is {within}"
    if within:
        return f"the best SCORE, at the largest unit {within}"
    return "the best SCORE: the most win for its risk, not the most win"


def bankroll_too_small(runs: Iterable[tuple[str, Stakes]]) -> list[str]:
    """Return the sentence that leads a result if, for any of these names, no ramp was safe."""
    unsafe = {
        name: stakes.objective.risk_asked
        for name, stakes in runs
        if stakes.objective and stakes.objective.maximised == "safety"
    }
    if not unsafe:
        return []
    return [
        f"The bankroll is too small for {', '.join(unsafe)}: even the safest ramp has a risk of"
        f" ruin above {100 * max(unsafe.values()):.3g}%."
    ]


def for_a_shell(ramp: str) -> str:
    """Quote a ramp in money, since $25 pasted bare into a command would become 5."""
    return f"'{ramp}'" if "$" in ramp else ramp


def tactics_rows(tactics: Tactics, stakes: Stakes) -> list[list[str]]:
    spread_at, lost = stakes.ramp and stakes.ramp.spread_at, stakes.minutes_between_tables
    leaving = f"at a count of {tactics.leave_at} or less"
    leaving += f", losing {lost:g} min each time" if lost else ", losing no time"
    rows = [
        ("Spreads", spread_at, f"to more spots from a count of {spread_at}"),
        ("Enters", tactics.enter_at, f"once the count reaches {tactics.enter_at}"),
        ("Leaves", tactics.leave_at, leaving),
        ("Cover", tactics.cover, tactics.cover.name if tactics.cover else ""),
    ]
    return [[label, text] for label, used, text in rows if used is not None]


def tactics_facts(option: Callable[[str], Any]) -> list[str]:
    """Put the tactics in words. `option` gives each by name."""
    forms = {"enter_at": "enters at {:g}", "leave_at": "leaves at {:g}", "cover": "cover: {}"}
    return [form.format(option(name)) for name, form in forms.items() if option(name) is not None]


def table_play_notes(run: Run, stakes: Stakes) -> list[str]:
    notes, search = [], RampSearch.behind(stakes)
    if run.scale.covered and stakes.objective:
        notes.append("The ramp was chosen without cover, and then played with it.")
    if search and stakes.ramp and stakes.ramp.currency:
        allowed, chip = round(search.spread * stakes.unit, 6), search.chip_size
        if 0 < allowed - stakes.largest_bet < chip - 1e-6:
            notes.append(
                f"The bets go by {amount(chip)}, so they stop short of {amount(allowed)}."
                " For smaller steps, give a chip to `cutcard ramp` or `best_ramp`."
            )
    return notes
