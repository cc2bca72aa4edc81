"""The commands of the exact analyser."""

import os
from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import CutcardError, warn
from . import options
from .delivering import check_plot
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..game.rules import Rules

_FRESH_SHOE = "Exact, with a fresh shoe for every round."
_CODE_WORDS = (
    "H hit, S stand, D double, P split, R surrender. A small letter is the play where that\n"
    "isn't allowed, or after P, where there is no doubling after a split."
)


@click.command("edge")
@options.rules
@options.strategy
@click.option("--optimal", is_flag=True, help="Make the best play for the very cards in the hand.")
@options.chart_reading
@options.as_json
def edge_command(
    rules: str | None, strategy: str, optimal: bool, legend: str | None, fill: bool, as_json: bool
) -> None:
    """The exact house edge of a strategy, for a fresh shoe."""
    from ..exact.edge import edge
    from ..strategy.files import load_strategy

    game = _game(rules)
    if optimal:
        name, house_edge = "optimal", edge(game, strategy, optimal=True)
    else:
        loaded = load_strategy(strategy, legend=legend, fill=fill)
        name, house_edge = loaded.name, edge(game, loaded)
    if as_json:
        return print_json({"rules": str(game), "strategy": name, "house_edge": house_edge})
    _print_facts(game, ("Strategy", name), ("House edge", f"{house_edge:.4%}"))
    click.echo(f"\n{_FRESH_SHOE}")
    if game.cut is not None:
        click.echo("Dealing to a cut card gives a slightly different edge: see `cutcard run`.")


@click.command("chart")
@click.argument("strategy", default="basic")
@options.rules
@click.option("--out", metavar="FILE.csv", help="Also write the chart, as cutcard reads it.")
@options.plot
@options.chart_reading
@options.as_json
def chart_command(
    strategy: str,
    rules: str | None,
    out: str | None,
    plot: str | None,
    legend: str | None,
    fill: bool,
    as_json: bool,
) -> None:
    """A strategy's chart; by default, basic strategy for the rules."""
    from ..exact.charting import chart_lines, chart_of
    from ..strategy.files import load_strategy

    check_plot(plot)
    game, loaded = _game(rules), load_strategy(strategy, legend=legend, fill=fill)
    chart = chart_of(loaded, game)
    for note in chart.notes:
        warn(f"{loaded.name}: {note}")
    if out is not None:
        _write_csv(out, chart_lines(chart))
    if plot is not None:
        from .. import plots

        plots.saving.save_side_by_side([partial(plots.chart, loaded, game)], plot)
    if as_json:
        return print_json({**chart.to_dict(), "rules": str(game)})
    _print_facts(game, ("Strategy", loaded.name))
    _print_chart(chart_lines(chart))
    click.echo(f"\n{_CODE_WORDS}")


def _write_csv(path: str, lines: list[list[str]]) -> None:
    from ..writing import replacing

    if not path.lower().endswith(".csv"):
        raise CutcardError(f"A chart is written as CSV, so --out must end in .csv, not {path!r}.")
    with replacing(path) as file:
        file.write("".join(",".join(line) + "\n" for line in lines).encode())


def _print_chart(lines: list[list[str]]) -> None:
    (_, *upcards), *rows = lines
    width, section = max(len(label) for label, *_ in rows), None
    for label, *codes in rows:
        kind, _, *size = label.split()
        if section != (kind, size):
            section = kind, size
            click.echo("\n" + " " * (width + 1) + "".join(f" {up:3}" for up in upcards).rstrip())
        click.echo(f"{label:{width}} " + "".join(map(_coloured, codes)))


def _coloured(code: str) -> str:
    from ..exact.colours import CODE_COLOURS

    cell = f" {code:3}"
    if code not in CODE_COLOURS or os.environ.get("NO_COLOR"):
        return cell
    # The nearest in the cube of 216 colours, which more terminals have than have true colour.
    levels = (0, 95, 135, 175, 215, 255)
    red, green, blue = (
        min((abs(level - part), step) for step, level in enumerate(levels))[1]
        for part in bytes.fromhex(CODE_COLOURS[code][1:])
    )
    return click.style(cell, fg=16, bg=16 + 36 * red + 6 * green + blue)


@click.command("hand")
@click.argument("cards", nargs=-1, required=True)
@click.option("--up", required=True, metavar="CARD", help="The dealer's upcard.")
@click.option(
    "--removed", multiple=True, metavar="CARDS", help="Other cards out of the shoe, as in 5,5,T."
)
@options.rules
@options.as_json
def hand_command(
    cards: tuple[str, ...], up: str, removed: tuple[str, ...], rules: str | None, as_json: bool
) -> None:
    """The exact value of each legal action for cards such as T,6."""
    from ..exact.one_hand import hand_values
    from ..game.cards import card_name

    game = _game(rules)
    hand = hand_values(" ".join(cards), up, game, " ".join(removed))
    held, gone = [*map(card_name, hand.cards)], [*map(card_name, hand.removed)]
    upcard = card_name(hand.upcard)
    if as_json:
        given = {"rules": str(game), "cards": held, "up": upcard, "removed": gone}
        values = {action.value: value for action, value in hand.values.items()}
        return print_json({**given, "peeked": hand.peeked, "best": next(iter(values)), **values})
    removal = [("Removed", ",".join(gone))] if gone else []
    _print_facts(game, ("Hand", f"{','.join(held)} v {upcard}"), *removal)
    click.echo()
    print_table([(action, f"{value:+.4%}") for action, value in hand.values.items()])
    known = ", once the dealer has peeked and found no natural" if hand.peeked else ""
    click.echo(f"\nThe mean result, as a part of the initial bet{known}.")


@click.command("audit")
@click.argument("strategy")
@options.rules
@options.plot
@options.chart_reading
@options.as_json
def audit_command(
    strategy: str,
    rules: str | None,
    plot: str | None,
    legend: str | None,
    fill: bool,
    as_json: bool,
) -> None:
    """Where a strategy differs from basic, and what each cell costs."""
    from ..exact.basic import policy_for
    from ..exact.edge import edge, policy_edge
    from ..exact.mistakes import mistakes
    from ..exact.shoe import fresh_shoe
    from ..strategy.files import load_strategy

    check_plot(plot)
    game, loaded = _game(rules), load_strategy(strategy, legend=legend, fill=fill)
    house_edge, basic_edge = policy_edge(policy_for(loaded, game), fresh_shoe(game)), edge(game)
    found = mistakes(loaded, game)
    if plot is not None:
        from .. import plots
        from ..exact.frames import mistakes_frame

        costs = [partial(plots.audit, mistakes_frame(found, game))] if found else []
        plots.saving.save_side_by_side([partial(plots.chart, loaded, game), *costs], plot)
    if as_json:
        return print_json(
            {
                "rules": str(game),
                "strategy": loaded.name,
                "house_edge": house_edge,
                "basic_house_edge": basic_edge,
                "mistakes": [mistake._asdict() for mistake in found],
            }
        )
    edges = f"{house_edge:.4%}, against {basic_edge:.4%} for basic"
    _print_facts(game, ("Strategy", loaded.name), ("House edge", edges))
    click.echo()
    if not found:
        return click.echo("It plays every hand as basic strategy does.")
    rows = [(*mistake[:-1], f"{mistake.cost:.5%}") for mistake in found]
    print_table([("hand", "upcard", "play", "basic", "cost"), *rows], text_columns=4)
    click.echo(f"\nA cost is what that cell alone adds to the house edge. {_FRESH_SHOE}")


@click.command("dealer-outcomes")
@options.rules
@options.as_json
def dealer_outcomes_command(rules: str | None, as_json: bool) -> None:
    """How the dealer's hand ends, by upcard."""
    from ..exact.outcomes import outcome_chances

    game = _game(rules)
    chances = outcome_chances(game)
    if as_json:
        return print_json({"rules": str(game), "outcomes": chances})
    _print_facts(game)
    click.echo()
    rows = [(up, *(f"{chance:.4%}" for chance in row.values())) for up, row in chances.items()]
    print_table([("upcard", *chances["all"]), *rows])
    click.echo(f"\nBefore any peek, for a hand that is always played out. {_FRESH_SHOE}")


@click.command("removal-effects")
@options.rules
@options.as_json
def removal_effects_command(rules: str | None, as_json: bool) -> None:
    """What taking one card from the shoe is worth to the player."""
    from ..exact.removal import removals

    game = _game(rules)
    effects = removals(game)
    if as_json:
        return print_json({"rules": str(game), "effects": [row._asdict() for row in effects]})
    _print_facts(game)
    click.echo()
    rows = [(row.card, f"{row.effect:+.4%}", f"{row.insurance_effect:+.4%}") for row in effects]
    print_table([("card", "round", "insurance"), *rows])
    click.echo("\nWhat is added to the return of a round of optimal play, and of insurance.")


@click.command("rule-effects")
@click.argument("changes", nargs=-1)
@options.rules
@options.plot
@options.as_json
def rule_effects_command(
    changes: tuple[str, ...], rules: str | None, plot: str | None, as_json: bool
) -> None:
    """What each change of rule, such as H17, is worth to the player.

    With no CHANGES named, it tries all the usual ones.
    """
    from ..exact.edge import edge
    from ..exact.variations import variations

    check_plot(plot)
    game = _game(rules)
    effects, house_edge = variations(game, changes or None), edge(game)
    if plot is not None:
        from ..exact.frames import variations_frame
        from ..plots import save_plot

        save_plot(variations_frame(effects, game), plot)
    if as_json:
        listed = [row._asdict() for row in effects]
        return print_json({"rules": str(game), "house_edge": house_edge, "effects": listed})
    _print_facts(game, ("House edge", f"{house_edge:.4%}"))
    click.echo()
    rows = [(row.change, f"{row.house_edge:.4%}", f"{row.effect:+.4%}") for row in effects]
    print_table([("change", "house edge", "to the player"), *rows])
    click.echo(f"\nBasic strategy is worked out for each game. {_FRESH_SHOE}")


@click.command("correlations")
@click.argument("strategy")
@options.rules
@options.chart_reading
@options.as_json
def correlations_command(
    strategy: str, rules: str | None, legend: str | None, fill: bool, as_json: bool
) -> None:
    """A count's betting and insurance correlations."""
    from ..exact.removal import correlations
    from ..strategy.files import load_strategy

    game, loaded = _game(rules), load_strategy(strategy, legend=legend, fill=fill)
    found = correlations(loaded, game)
    if as_json:
        return print_json({"rules": str(game), "strategy": loaded.name, **found._asdict()})
    _print_facts(
        game,
        ("Strategy", loaded.name),
        ("Betting correlation", f"{found.betting:.3f}"),
        ("Insurance correlation", f"{found.insurance:.3f}"),
    )


def _game(rules: str | None) -> "Rules":
    from ..game.rules import as_rules

    return as_rules(rules)


def _print_facts(rules: "Rules", *facts: tuple[str, str]) -> None:
    print_table([("Rules", str(rules)), *facts], text_columns=2)


COMMANDS = [
    edge_command,
    chart_command,
    hand_command,
    audit_command,
    dealer_outcomes_command,
    removal_effects_command,
    rule_effects_command,
    correlations_command,
]
