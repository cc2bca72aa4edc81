"""These commands analyse a game or a side bet exactly, whatever the strategy."""

from functools import partial
from typing import TYPE_CHECKING

import click

from ..layout import Table, as_text
from . import options
from .output import check_plot, print_exact, print_json

if TYPE_CHECKING:
    from ..game.rules import Rules


@click.command("hand")
@click.argument("cards", nargs=-1, required=True)
@click.option("--up", required=True, metavar="CARD", help="The dealer's upcard.")
@click.option("--hole", metavar="CARD", help="The dealer's other card, if it is seen.")
@click.option(
    "--removed", multiple=True, metavar="CARDS", help="Other cards out of the shoe, as in 5,5,T."
)
@click.option("--doubled", default=0, metavar="TIMES", help="For a redouble or a rescue.")
@click.option("--free", is_flag=True, help="It is a split hand on a free bet.")
@options.game
@options.as_json
def hand_command(
    cards: tuple[str, ...],
    up: str,
    hole: str | None,
    removed: tuple[str, ...],
    doubled: int,
    free: bool,
    game: "Rules",
    as_json: bool,
) -> None:
    """Value each legal action exactly, for cards such as T,6 or a total such as 16."""
    from ..exact.one_hand import action_values
    from ..game.cards import card_name
    from ..game.round import game_of
    from ..strategy.situation import DOUBLED, ON_A_FREE_BET

    hand = action_values(" ".join(cards), up, game, " ".join(removed), doubled, free, hole)
    seen = {"hole": card_name(hand.hole)} if hand.hole else {}
    upcard, gone = card_name(hand.upcard), [*map(card_name, hand.removed)]
    held = [*map(card_name, hand.hand)] if isinstance(hand.hand, list) else [str(hand.hand)]
    if as_json:
        given: dict[str, object] = {
            "rules": str(game),
            **({"cards": held} if isinstance(hand.hand, list) else {"hand": held[0]}),
            "up": upcard,
            **seen,
            "removed": gone,
        }
        given |= {name: value for name, value in (("doubled", doubled), ("free", free)) if value}
        values = {action.value: value for action, value in hand.values.items()}
        return print_json({**given, "peeked": hand.peeked, "best": next(iter(values)), **values})
    removal = [("Removed", ",".join(gone))] if gone else []
    state = DOUBLED[doubled] + (ON_A_FREE_BET if free else "")
    named = f"{','.join(held)}{state} v {','.join([upcard, *seen.values()])}"
    rows = [(action, f"{value:+.4%}") for action, value in hand.values.items()]
    notes = ["The dealer has checked, and has no blackjack."] if hand.peeked else []
    if doubled:
        notes.append("Here a double is a redouble, and a surrender is a rescue.")
    if game_of(game).reads_suits:
        notes.append("A pay that depends on the suits counts at its mean.")
    best = " ".join([f"The best play for {named} is to {rows[0][0]}.", *notes])
    print_exact([best, Table([("play", "mean result, of the initial bet"), *rows])], game, *removal)


@click.command("hand-values")
@options.game
@click.option("--hand", metavar="HAND", help='Only this hand, as in 16, "soft 18" or "pair 8".')
@options.plot
@options.as_json
def hand_values_command(game: "Rules", hand: str | None, plot: str | None, as_json: bool) -> None:
    """Value every action on every two-card hand exactly.

    The plot has the best play's value and its margin over the next, or one hand's actions.
    """
    from ..exact.one_hand import hand_label, two_card_values
    from ..game.hand import Action

    check_plot(plot)
    found = two_card_values(game)
    if hand is not None:
        label = hand_label(hand, [line.hand for line in found])
        found = [line for line in found if line.hand == label]
    if plot is not None:
        from .. import plots
        from ..exact.frames import hand_values_frame

        frame = hand_values_frame(found, game)
        drawn = [plots.hand_values, plots.margins] if hand is None else [plots.actions]
        plots.saving.save_side_by_side([partial(draw, frame) for draw in drawn], plot)
    if as_json:
        return print_json({"rules": str(game), "values": [line._asdict() for line in found]})
    by_cell: dict[tuple[str, str], dict[str, str]] = {}
    for line in found:
        by_cell.setdefault((line.hand, line.upcard), {})[line.action] = f"{line.ev:+z.2%}"
    actions = [action.value for action in Action if any(line.action == action for line in found)]
    rows = [
        (*cell, next(iter(values)), *(values.get(action, "") for action in actions))
        for cell, values in by_cell.items()
    ]
    table = Table([("hand", "upcard", "best", *actions), *rows], text_columns=3)
    print_exact(["The mean result of each play, as a share of the initial bet:", table], game)


@click.command("dealer-outcomes")
@options.game
@options.as_json
def dealer_outcomes_command(game: "Rules", as_json: bool) -> None:
    """Show how the dealer's hand ends, by upcard."""
    from ..exact.edge import outcome_chances

    chances = outcome_chances(game)
    if as_json:
        return print_json({"rules": str(game), "outcomes": chances})
    rows = [(up, *(f"{chance:.4%}" for chance in row.values())) for up, row in chances.items()]
    title = (
        "How the dealer's hand ends, before any check for blackjack, if it is always played out:"
    )
    print_exact([title, Table([("upcard", *chances["all"]), *rows])], game)


@click.command("removal-effects")
@options.game
@options.as_json
def removal_effects_command(game: "Rules", as_json: bool) -> None:
    """Show what taking one card from the shoe is worth to the player."""
    from ..exact.removal_effects import removals

    effects = removals(game)
    if as_json:
        return print_json({"rules": str(game), "effects": [row._asdict() for row in effects]})
    rows = [(row.card, f"{row.effect:+.4%}", f"{row.insurance_effect:+.4%}") for row in effects]
    title = (
        "What taking out one card adds to the return of a round of optimal play, and of insurance:"
    )
    print_exact([title, Table([("card", "round", "insurance"), *rows])], game)


@click.command("rule-effects")
@click.argument("changes", nargs=-1)
@options.game
@options.plot
@options.as_json
def rule_effects_command(
    changes: tuple[str, ...], game: "Rules", plot: str | None, as_json: bool
) -> None:
    """Show what each change of rule, such as H17, is worth to the player.

    With no CHANGES named, it tries all the usual ones.
    """
    from ..exact.edge import edge, variations
    from ..game.rules import game_words

    check_plot(plot)
    effects, house_edge = variations(game, changes or None), edge(game)
    if plot is not None:
        from ..exact.frames import variations_frame
        from ..plots import save_plot

        save_plot(variations_frame(effects, game), plot)
    if as_json:
        listed = [row._asdict() for row in effects]
        return print_json({"rules": str(game), "house_edge": house_edge, "effects": listed})
    rows = [
        (row.change, game_words(row.change), f"{row.house_edge:.4%}", f"{row.effect:+.4%}")
        for row in effects
    ]
    title = f"The house edge is {house_edge:.4%}. With one change, and basic strategy to suit it:"
    print_exact([title, Table([("change", "", "house edge", "to the player"), *rows], 2)], game)


@click.command("side-bet")
@click.argument("name")
@click.option("--pays", metavar="PAYS", help="To one, the best line first, as in 25/12/6.")
@options.rules
@options.verbose
@options.as_json
def side_bet_command(
    name: str, pays: str | None, rules: str | None, verbose: bool, as_json: bool
) -> None:
    """Work out a side bet's exact edge and lines. --verbose adds its effects of removal.

    NAME is 21+3, perfect-pairs, lucky-ladies, royal-match, lucky-lucky, match-the-dealer, over-13,
    under-13, buster, or file.py:name for a function of your own.
    """
    from ..exact.side_bets import describe_odds, side_bet

    odds = side_bet(name, rules, pays=pays)
    if as_json:
        return print_json(odds.to_dict())
    click.echo(as_text(describe_odds(odds), verbose))
