"""This module's commands list strategies, analyse one exactly, and find a count's indices."""

import os
import textwrap
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, cast

import click

from ..errors import CutcardError
from ..files import replacing
from ..layout import Block, Table, as_text, facts_table, for_terminal, leading_rows
from . import options
from .options import GroupedFlags, take
from .output import check_output, check_plot, print_exact, print_json

if TYPE_CHECKING:
    from ..exact.charting import MarkedChart
    from ..game.rules import Rules
    from ..strategy.strategy import Strategy

_MOST_MISTAKES = 12
_CODE_WORDS = (
    "H hit, S stand, D double, P split, R surrender. A small letter is the play where that\n"
    "isn't allowed, or after P, where there is no doubling after a split."
)


def _print_chart(marked: "MarkedChart") -> None:
    """Print a table for the upcards, and one for the dealer's hands, if the chart has them."""
    from ..game.cards import CARDS
    from ..game.view import DEALER_HANDS

    for columns in CARDS, DEALER_HANDS:
        if columns[0] in marked.chart.columns:
            _print_columns(marked, columns)
    click.echo(f"\n{_CODE_WORDS}")
    for sentence in marked.key():
        click.echo(textwrap.fill(for_terminal(sentence), 88))


def _print_columns(marked: "MarkedChart", columns: tuple[int, ...]) -> None:
    """Print some of a chart's columns. A cell's index numbers go on lines under its code."""
    from ..game.view import HARD_HANDS, column_name

    chart, section, are_hands = marked.chart, None, HARD_HANDS[0] in columns
    marks = (mark for (_, at), own in marked.marks.items() if at in columns for mark in own)
    texts = {mark: for_terminal(str(mark)) for mark in marks}
    width = max(len(str(row)) for row in chart.rows)
    across = max([2 if are_hands else 3, *map(len, texts.values())])
    header = "".join(f" {column_name(at).split()[-1]:{across}}" for at in columns).rstrip()
    if are_hands:
        hard = "The dealer's hard totals".ljust(len(HARD_HANDS) * (across + 1))
        header = f" {hard}The dealer's soft totals\n{'':{width}} {header}"
    for row in chart.rows:
        if section != (row.kind, row.qualifier):
            section = row.kind, row.qualifier
            click.echo(f"\n{'':{width}} {header}")
        codes = (chart.cells.get((row, at), "") for at in columns)
        click.echo(f"{row!s:{width}} " + "".join(_coloured(c, f" {c:{across}}") for c in codes))
        for line in zip_longest(*(marked.marks.get((row, at), ()) for at in columns)):
            cells = (_coloured(m and m.code, f" {texts.get(m, ''):{across}}") for m in line)
            click.echo(f"{'':{width}} {''.join(cells)}".rstrip())


def _loaded(strategy: str, flags: dict[str, Any]) -> "Strategy":
    from ..strategy.loading import load_strategy

    return load_strategy(strategy, **take(flags, "legend", "fill"))


def _glimpsed_share(flags: dict[str, Any], game: "Rules") -> float:
    from ..spec.conflicts import checked_glimpse

    return checked_glimpse(0 if flags["sees_hole_card"] is None else flags["sees_hole_card"], game)


def _glimpse(share: float) -> tuple[dict[str, float], list[tuple[str, str]]]:
    """Return what the JSON and the heading say of a glimpsed hole card."""
    from ..game.view import glimpse_text

    return ({"sees_hole_card": share}, [("Hole card", glimpse_text(share))]) if share else ({}, [])


def _coloured(code: str | None, cell: str) -> str:
    from ..exact.charting import CODE_COLOURS

    if code not in CODE_COLOURS or os.environ.get("NO_COLOR"):
        return cell
    # The nearest in the cube of 216 colours, which more terminals have than have true colour.
    levels = (0, 95, 135, 175, 215, 255)
    red, green, blue = (
        min((abs(level - part), step) for step, level in enumerate(levels))[1]
        for part in bytes.fromhex(CODE_COLOURS[code][1:])
    )
    return click.style(cell, fg=16, bg=16 + 36 * red + 6 * green + blue)


@click.command("strategies")
@options.as_json
def strategies_command(as_json: bool) -> None:
    """List the built-in strategies, with a line on each."""
    from ..strategy.loading import builtin_descriptions

    lines = list(builtin_descriptions().items())
    if as_json:
        print_json([{"name": name, "description": description} for name, description in lines])
    else:
        click.echo(as_text([Table(lines, text_columns=2)]))


@click.command("edge")
@options.game
@options.strategy
@click.option("--optimal", is_flag=True, help="Make the best play for the very cards in the hand.")
@options.mistakes
@options.sees_hole_card
@options.chart_reading
@options.as_json
def edge_command(game: "Rules", strategy: str, optimal: bool, as_json: bool, **flags: Any) -> None:
    """Work out the exact house edge of a strategy, for a fresh shoe."""
    from ..exact.edge import edge
    from ..strategy.strategy import checked_mistakes, mistakes_text

    loaded, share = _loaded(strategy, flags), _glimpsed_share(flags, game)
    slips = 0 if flags["mistakes"] is None else checked_mistakes(flags["mistakes"])
    name, played = ("optimal", strategy) if optimal else (loaded.name, loaded)
    house_edge = edge(game, played, optimal=optimal, mistakes=slips, sees_hole_card=share)
    seen, facts = _glimpse(share)
    if as_json:
        erring = {"mistakes": slips} if slips else {}
        return print_json(
            {"rules": str(game), "strategy": name, **erring, **seen, "house_edge": house_edge}
        )
    facts += [("Mistakes", mistakes_text(slips))] if slips else []
    wins = ", so the player wins" if house_edge < 0 else ""
    answer = f"The house edge is exactly {house_edge:.4%} of the initial bet{wins}."
    cut = " With a cut card it differs a little: see `cutcard run`." if game.cut else ""
    print_exact([answer + cut], game, ("Strategy", name), *facts)


@click.command("chart")
@click.argument("strategy", default="basic")
@options.rules
@options.conversion
@options.sees_hole_card
@options.card_bets
@click.option("--out", metavar="FILE.csv", help="Also write the chart, as cutcard reads it.")
@options.plot
@options.chart_reading
@options.as_json
def chart_command(
    strategy: str, out: str | None, plot: str | None, as_json: bool, **flags: Any
) -> None:
    """Show a strategy's chart, or basic strategy for the rules.

    With a ramp or a spread, --plot card.pdf is a page to print and learn from.
    """
    from ..exact.charting import chart_lines
    from ..game.rules import rules_rows
    from ..index_search.strategy_card import CardOptions, noted_chart, read_card
    from ..results.heading import bets_text
    from ..spec.conditions import Conditions
    from ..spec.spec import run_options

    if out is not None:
        check_output(out, "--out")
        if not out.lower().endswith(".csv"):
            raise CutcardError(
                f"A chart is written as CSV, so --out must end in .csv, not {out!r}."
            )
    check_plot(plot)
    loaded = _loaded(strategy, flags)
    rules, given = flags.pop("rules"), cast(CardOptions, take(flags, *flags))
    has_bets = given["sit_out"] or given.keys() & {"ramp", "spread", "unit"}
    table = Conditions.read(rules, run_options(**given))
    card = read_card(loaded, rules, given) if has_bets else None
    loaded = card.strategy if card else loaded  # with a spread, a built-in count has indices
    marked = noted_chart(loaded, table, converts=card is not None)
    if out is not None:
        with replacing(out) as file:
            file.write("".join(",".join(row) + "\n" for row in chart_lines(marked.chart)).encode())
    if plot is not None:
        from .. import plots

        if card:
            plots.saving.save_card(card, plot)
        else:
            view = {"sees_hole_card": table.sees_hole_card, **table.conversion}
            plots.saving.save_side_by_side(
                [partial(plots.chart, loaded, table.rules, **view)], plot
            )
    seen, facts = _glimpse(table.sees_hole_card)
    if as_json:
        keys = {**marked.chart.to_dict(), "rules": str(table.rules), **seen}
        indices = {"indices": marked.listed()} if marked.plays else {}
        return print_json(
            keys | indices | ({"ramp": card.stakes.keywords()["ramp"]} if card else {})
        )
    click.echo(
        as_text([facts_table([*rules_rows(table.rules), ("Strategy", loaded.name), *facts])])
    )
    _print_chart(marked)
    if card:
        click.echo(f"\n{as_text([facts_table([('Bets', bets_text(card.stakes))])])}")


@click.command("audit")
@click.argument("strategy")
@options.game
@options.sees_hole_card
@options.plot
@options.chart_reading
@options.verbose
@options.as_json
def audit_command(
    strategy: str, game: "Rules", plot: str | None, as_json: bool, **flags: Any
) -> None:
    """Show where a strategy differs from basic, and what each cell costs."""
    from ..exact.basic_strategy import policy_for
    from ..exact.charting import mistakes
    from ..exact.edge import edge, policy_edge
    from ..exact.hands import fresh_shoe

    check_plot(plot)
    loaded, share = _loaded(strategy, flags), _glimpsed_share(flags, game)
    house_edge = policy_edge(policy_for(loaded, game, sees_hole_card=share), fresh_shoe(game))
    basic_edge, found = edge(game, sees_hole_card=share), mistakes(loaded, game, share)
    seen, facts = _glimpse(share)
    if plot is not None:
        from .. import plots
        from ..exact.frames import mistakes_frame

        costs = [partial(plots.audit, mistakes_frame(found, game, share))] if found else []
        drawn = partial(plots.chart, loaded, game, sees_hole_card=share)
        plots.saving.save_side_by_side([drawn, *costs], plot)
    if as_json:
        return print_json(
            {
                "rules": str(game),
                "strategy": loaded.name,
                **seen,
                "house_edge": house_edge,
                "basic_house_edge": basic_edge,
                "mistakes": [mistake._asdict() for mistake in found],
            }
        )
    answer: list[Block] = [
        f"The house edge is {house_edge:.4%}, against {basic_edge:.4%} for basic."
        + ("" if found else " It plays every hand as basic strategy does.")
    ]
    if found:
        heads = "hand", "dealer" if share or game.exposed else "upcard", "play", "basic"
        rows = [(*mistake[:-1], f"{mistake.cost:.5%}") for mistake in found]
        table = Table([(*heads, "adds to the edge"), *rows], text_columns=4)
        answer.append(leading_rows(table, _MOST_MISTAKES, "more cells cost less"))
    print_exact(answer, game, ("Strategy", loaded.name), *facts, verbose=flags["verbose"])


@click.command("correlations")
@click.argument("strategy")
@options.game
@options.chart_reading
@options.as_json
def correlations_command(strategy: str, game: "Rules", as_json: bool, **flags: Any) -> None:
    """Rate a count by its betting and insurance correlations and its playing efficiency."""
    from ..exact.removal_effects import correlations

    loaded = _loaded(strategy, flags)
    found = correlations(loaded, game)
    if as_json:
        figures = found._asdict() | {"playing_efficiency": found.playing_efficiency}
        return print_json({"rules": str(game), "strategy": loaded.name, **figures})
    ratings = (
        ("Betting correlation", f"{found.betting:.3f}"),
        ("Insurance correlation", f"{found.insurance:.3f}"),
        ("Playing efficiency", f"{found.playing_efficiency:.3f}"),
    )
    print_exact([facts_table(ratings)], game, ("Strategy", loaded.name))


@click.command("indices", cls=GroupedFlags)
@click.argument("count")
@options.rules
@click.option("--top", metavar="N", help="Only the N most valuable.")
@click.option("--risk-averse", is_flag=True, help="Make the plays best for a Kelly bettor.")
@options.card_bets
@click.option(
    "--bankroll", metavar="MONEY", help="For --risk-averse. [default: the ramp's at full Kelly]"
)
@options.conversion
@click.option("--seed", metavar="K", help="Deals other cards. [default: those of +indices]")
@options.workers
@options.device
@options.chart_reading
@click.option("--out", metavar="FILE.toml", help="Also write them as a strategy file.")
@options.plot
@click.option("--play", metavar="HAND", help='The one that --plot draws: "16 v T", or insurance.')
@options.verbose
@options.as_json
def indices_command(
    count: str, out: str | None, plot: str | None, play: str | None, as_json: bool, **flags: Any
) -> None:
    """Find a count's index plays, the most valuable first.

    With a ramp or a spread, --plot card.pdf is a page to print and learn from. Otherwise, or with
    --play, it draws what a play gains at each count.
    """
    from ..index_search.found_indices import check_strategy_path, read_play
    from ..index_search.indices import find_indices

    if out is not None:
        check_strategy_path(out)
        check_output(out, "--out")
    check_plot(plot)
    if play is not None:
        read_play(play)
        if plot is None:
            raise CutcardError("--play names the play to draw. Give --plot too.")
    loaded, verbose = _loaded(count, flags), flags.pop("verbose")
    found = find_indices(loaded, **take(flags, *flags))
    if out is not None:
        found.save(out)
    try:
        if as_json:
            print_json(found.rows())
        else:
            click.echo(as_text(found.describe(), verbose))
    finally:  # it is drawn even if it can't be printed
        if plot is not None:
            from ..plots.saving import save_indices

            save_indices(found, play, plot)
