"""This module reports what each legal action is worth on one hand, or on all of two cards."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations_with_replacement
from numbers import Integral
from typing import NamedTuple, TypeAlias

from .. import quantities
from ..errors import CutcardError
from ..game.cards import ACE, CARDS, TEN, card_name, card_value, card_words, parse_card, parse_cards
from ..game.hand import Action, Hand, hand_of
from ..game.payouts import DealerResult, mean_pays, surrenders_early
from ..game.rules import MAX_REDOUBLES, Rules, playing_rules
from ..game.view import View
from ..spec.conflicts import checked_glimpse, refuse_at_table
from ..strategy.chart import TOWARD_A_BONUS, Row, total_row
from ..strategy.situation import DOUBLED
from .hand_values import Facing, best_split_plays, best_split_value, facings
from .hands import Shoe, fresh_shoe
from .kernels import ACTIONS
from .rule_tables import Stage, turn_at

CardsLike: TypeAlias = str | Iterable[object]

# With aces as 1: the most that a player's hand can come to, and the most that a dealer draws on.
_PLAYER_PIPS, _DEALER_PIPS = 20 + TEN, 16

_TWO_CARDS = [list(cards) for cards in combinations_with_replacement(CARDS, 2)]
# Cards are often written with nothing between them, as in A7 or 88. No total is above 21.
_RUN_TOGETHER = re.compile(r"[2-9TJQKA]{2}", re.IGNORECASE)
_ROW_LABEL = re.compile(
    rf"(hard|soft|pair)? *([0-9]+|(?<=pair )[a-z]+)({TOWARD_A_BONUS})?", re.IGNORECASE
)
_EVERY_BONUS = Rules.parse("spanish21")


class ActionValues(NamedTuple):
    """This says what each legal action is worth on one hand against one upcard."""

    hand: list[int] | Row  # its cards, or the row of a chart over whose cards the mean is taken
    upcard: int
    removed: list[int]
    values: dict[Action, float]  # in initial bets, the best first
    peeked: bool  # the values take it as known that the dealer has no natural
    hole: int | None = None


class ActionValue(NamedTuple):
    """This is one line of `cutcard.hand_values`."""

    hand: str
    upcard: str
    action: str
    ev: float
    best: bool


class _Deal(NamedTuple):
    """This holds the actions' values on given cards, and how often those have the choice."""

    values: dict[Action, float]
    peeked: bool
    chance: float


def action_values(
    cards: CardsLike | int,
    up: object,
    rules: Rules,
    removed: CardsLike = (),
    doubled: int = 0,
    free: bool = False,
    hole: object = None,
) -> ActionValues:
    """Return the value of each legal action, with the best play after it.

    In place of cards, a total or a row such as "soft 18" gives the mean over the two cards that
    make it. The hand is unsplit, unless it is on a `free` bet. Then it is not split again.
    """
    cards = _spelt_out(cards)
    row, view, gone = _row_named(cards), _possible_view(up, hole, rules), parse_cards(removed)
    game = playing_rules(rules)
    if row is None:
        deals = [parse_cards(cards)]  # type: ignore[arg-type]
    else:
        deals = _deals_of(row, game, _shoe_without(game, gone, [*view.cards]).without(view.cards))
    hands = [_possible_hand(held, rules) for held in deals]
    doubled, stage = _possible_doubles(doubled, hands[0], game), _possible_stage(free, game)
    shoe = _shoe_without(game, gone, [*deals[0], *view.cards])
    found = _value_deals(Facing(game, shoe, *view), deals, stage, doubled)
    values = _mean_values(found)
    if row and row.kind != "pair":
        values.pop(Action.SPLIT, None)
    return ActionValues(row or deals[0], view.upcard, gone, values, found[0].peeked, view.hole)


def two_card_values(rules: Rules) -> list[ActionValue]:
    """Return the value of each legal action on each row of a chart, the best of each cell first."""
    refuse_at_table("hand_values", rules)
    game = playing_rules(rules)
    by_cell: dict[tuple[Row, int], list[_Deal]] = {}
    for facing in facings(game, fresh_shoe(game)):
        for cards, deal in zip(_TWO_CARDS, _value_deals(facing, _TWO_CARDS), strict=True):
            by_cell.setdefault((_row_of(cards, game), facing.upcard), []).append(deal)
    return [
        ActionValue(str(row), card_name(upcard), action.value, value, rank == 0)
        for row, upcard in sorted(by_cell, key=lambda cell: (cell[0].place, cell[1]))
        for rank, (action, value) in enumerate(_mean_values(by_cell[row, upcard]).items())
    ]


def hand_label(hand: object, labels: Collection[str], rules: Rules = _EVERY_BONUS) -> str:
    """Return the one of `labels` that `hand` names, as in 16, "soft 18", "pair 8" or "A,7".

    Two cards that are toward a bonus of the `rules` name that row, if it is among the labels.
    """
    hand = _spelt_out(hand) if isinstance(hand, str) else hand
    row = None if str(hand) in labels else _row_named(hand)
    cards = [card_value(word) for word in card_words(str(hand))]
    if row is None and len(cards) == 2 and None not in cards:
        row = _row_of(filter(None, cards), rules)
        row = row if str(row) in labels else row.plain
    if (label := str(row or hand)) not in labels:
        raise CutcardError(
            f'There are no values for {label!r:.80}. Name a hand of two cards, such as "hard 16",'
            ' "soft 18" or "pair 8".'
        )
    return label


def _value_deals(
    facing: Facing, deals: Sequence[list[int]], stage: Stage = Stage.UNSPLIT, doubled: int = 0
) -> list[_Deal]:
    """Value the actions on each list of cards in `deals`."""
    game, steps, upcard = facing.rules, facing.tables.steps, facing.upcard
    by_holding, split_plays = facing.values(facing.legal[stage], stage).actions, None
    found = []
    for held in deals:
        hand, number = hand_of(held), facing.hands.number(tuple(held))
        turn = turn_at(game, stage, hand, upcard, doubled)
        legal, own = steps.legal(turn), by_holding[doubled * facing.hands.size + number]
        _refuse_running_out(game, facing.shoe.without(held), held, upcard, Action.SPLIT in legal)
        values = {action: float(own[ACTIONS.index(action)]) for action in Action if action in legal}
        if hand.pair and Action.SPLIT in legal:
            split_plays = best_split_plays(facing) if split_plays is None else split_plays
            values[Action.SPLIT] = best_split_value(facing, hand.pair, split_plays)

        natural, chance = facing.natural_chance(number), float(facing.openings[number])
        before_peek = Action.SURRENDER in legal and surrenders_early(game) and not doubled
        peeked = natural > 0 and game.hole_card == "peek" and not before_peek
        if peeked:
            if natural > 1 - 1e-9:
                raise CutcardError("With those cards removed the dealer is sure to have a natural.")
            ending = steps.cut_short(turn, Action.STAND)
            pays = 0 if stage.free else float(mean_pays(game, ending, DealerResult.NATURAL))
            values = {
                action: (value - natural * pays) / (1 - natural) for action, value in values.items()
            }
        found.append(_Deal(values, peeked, chance * (1 - natural * peeked)))
    return found


def _mean_values(deals: Sequence[_Deal]) -> dict[Action, float]:
    """Return each action's value, the best first, with the deals weighted by their chances."""
    values = deals[0].values
    if deals[1:]:
        total = sum(deal.chance for deal in deals)
        values = {
            action: sum(deal.chance * deal.values[action] for deal in deals) / total
            for action in values
        }
    return dict(sorted(values.items(), key=lambda item: -item[1]))


def _spelt_out(cards: CardsLike | int) -> CardsLike | int:
    """Put a comma between two cards that are written with nothing between them."""
    return ",".join(cards) if isinstance(cards, str) and _RUN_TOGETHER.fullmatch(cards) else cards


def _row_of(cards: Iterable[int], rules: Rules) -> Row:
    hand = hand_of(cards)
    return Row("pair", hand.pair) if hand.pair else total_row(rules, hand)


def _row_named(cards: object) -> Row | None:
    """Return the row that a total or a label such as "soft 18" names, or None for cards."""
    label = _ROW_LABEL.fullmatch(str(cards).strip()) if isinstance(cards, str | Integral) else None
    if not label:
        return None
    kind, bonus = (label[1] or "hard").lower(), bool(label[3])
    if kind == "pair":
        return Row("pair", parse_card(label[2]), bonus=bonus)
    return Row("soft" if kind == "soft" else "hard", int(label[2]), bonus=bonus)


def _deals_of(row: Row, rules: Rules, shoe: Shoe) -> list[list[int]]:
    """Return the two cards in `shoe` that make a row's hands.

    A pair has a row of its own, so it counts toward a total only if nothing else makes that.
    """
    deals = [cards for cards in _TWO_CARDS if _row_of(cards, rules) == row]
    deals = deals or [cards for cards in _TWO_CARDS if total_row(rules, hand_of(cards)) == row]
    held = [
        [first, second]
        for first, second in deals
        if shoe.held(first) and shoe.without([first]).held(second)
    ]
    if not held:
        raise CutcardError(
            f"No two cards {'that are left ' if deals else ''}make {row}. Name each card of the"
            " hand, as in T,6,5."
        )
    return held


def _possible_view(up: object, hole: object, rules: Rules) -> View:
    if hole is None and rules.exposed:
        raise CutcardError("Under exposed both of the dealer's cards are seen. Give the hole too.")
    view = View(parse_card(up), None if hole is None else parse_card(hole))
    if view.hole and not rules.exposed:
        checked_glimpse(1, rules)
    if view.is_natural:
        raise CutcardError("The dealer has a natural, so there is nothing to choose.")
    return view


def _possible_doubles(doubled: object, hand: Hand, rules: Rules) -> int:
    times = quantities.whole("doubled", doubled, 0, 1 + MAX_REDOUBLES)
    if times > rules.redoubles + rules.rescue:
        raise CutcardError(
            f"Under these rules a hand that is{DOUBLED[times]} has no choice left. That takes"
            " rescue, redouble1 or redouble2."
        )
    before = hand.size - times
    if times and (before < 2 or (before > 2 and not rules.double_any_number)):
        raise CutcardError(
            f"A hand that is{DOUBLED[times]} has {2 + times} cards, or more under DAN, not"
            f" {hand.size}."
        )
    return times


def _possible_stage(free: object, rules: Rules) -> Stage:
    if not quantities.flag("free", free):
        return Stage.UNSPLIT
    if not rules.free_bets or rules.max_hands < 2:
        raise CutcardError("Only a split hand of freebet is on a free bet.")
    return Stage.FREE


def _possible_hand(cards: list[int], rules: Rules) -> Hand:
    if len(cards) < 2:
        raise CutcardError("A hand has at least two cards. Name each of them, as in T,6.")
    hand = hand_of(cards)
    if hand.total > 21:
        raise CutcardError(f"The hand has bust, with {hand.total}, so there is nothing to choose.")
    if rules.charlie and hand.size > rules.charlie:
        raise CutcardError(f"Under charlie{rules.charlie} no hand has {hand.size} cards.")
    return hand


def _shoe_without(rules: Rules, removed: list[int], showing: list[int]) -> Shoe:
    shoe = fresh_shoe(rules)
    if rules.infinite and removed:
        raise CutcardError("Removing cards from infinite decks changes nothing. Name 1D to 8D.")
    for card, count in Counter(removed + showing).items():
        if not rules.infinite and count > shoe.held(card):
            raise CutcardError(
                f"The hand, the dealer's and the cards removed take {count} of the card"
                f" {card_name(card)}, and a {rules.decks}D shoe has {shoe.held(card)}."
            )
    return shoe.without(removed)


def _refuse_running_out(
    rules: Rules, left: Shoe, held: list[int], upcard: int, splits: bool
) -> None:
    """Refuse a shoe that the round could empty, since the discards aren't known here."""
    hands = min(rules.max_hands, 2 + left.held(held[0])) if splits else 1
    usable = hands * _PLAYER_PIPS + _DEALER_PIPS - sum(map(_pips, [*held, upcard]))
    if not rules.infinite and sum(_pips(card) * left.held(card) for card in CARDS) <= usable:
        raise CutcardError(
            f"The {sum(left.counts)} cards left might run out during the round. Remove fewer."
        )


def _pips(card: int) -> int:
    return 1 if card == ACE else card
