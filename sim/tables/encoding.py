"""This is the layout of the state table, which tabulation writes and the kernels read.

The table has a row for each state and a 32-bit entry for each card that can come next. A change to
this layout changes the fingerprints of runs, so it must raise `KEY_VERSION`.
"""

from itertools import accumulate

from ..errors import RulesError
from ..game.cards import ACE, CARDS, TEN
from ..game.hand import Action, Hand
from ..game.payouts import DealerResult, Ending
from ..game.round import Dealer, Drawing, Game, Need, Round, showing

RANKS = len(CARDS)  # in the engine a card is its rank: 0 for a two, 9 for an ace

# An entry's fields, from its lowest bit up. The row has the bits that the others leave.
REMEMBERED_BITS, ENDING_BITS = 5, 7
_WIDTHS = 1, 1, 1, REMEMBERED_BITS, ENDING_BITS
_OPENING_SHIFT, _RESUME_SHIFT, INSURED_SHIFT, REMEMBERED_SHIFT, ENDING_SHIFT, ENTRY_BITS = (
    accumulate(_WIDTHS, initial=32 - sum(_WIDTHS))
)
ROW = (1 << _OPENING_SHIFT) - 1  # the next row
OPENING = 1 << _OPENING_SHIFT  # that row's card completes the deal
NEXT = ROW | OPENING
RESUME = 1 << _RESUME_SHIFT  # go instead to the row remembered at the opening
# Only an opening's entries say whether insurance is taken, and which dealer's row to remember.
REMEMBERED = (1 << REMEMBERED_BITS) - 1
ENDING = (1 << ENDING_BITS) - 1  # how a hand has just ended, from 1 up, or 0

# Beside each entry is a byte, its move: the action's place in ACTIONS, and its wager in bets.
ACTIONS = tuple(Action)
WAGER_SHIFT = (len(ACTIONS) - 1).bit_length()
ACTION, MAX_WAGER = (1 << WAGER_SHIFT) - 1, 255 >> WAGER_SHIFT
OUTCOMES = len(ACTIONS)  # the most that a toss can have

# The dealer's rows are the same for every strategy. Those that draw more come later, so at a table
# of several seats the dealer goes on from the highest that any of them asks for.
_REMEMBERED_STATES = (
    *(showing(card, Need.NATURAL) for card in (TEN, ACE)),
    *(Drawing(Hand(total, False, 2), Need.TOTAL) for total in range(4, 17)),
    *(Drawing(Hand(total, True, 2), Need.TOTAL) for total in range(12, 18)),
)
# Rows below FINISHED are not states: they are the dealer's results, and end the round.
FINISHED = REMEMBERED - len(_REMEMBERED_STATES)
IDLE = FINISHED  # where a lane waits once its shoe is done
DEALER_ROWS = {
    state: row for row, state in enumerate((*_REMEMBERED_STATES, *map(showing, CARDS)), IDLE + 1)
}
FIRST_SHOWING_ROW = DEALER_ROWS[showing(CARDS[0])]
FIRST_PLAYER_ROW = FIRST_SHOWING_ROW + RANKS


def dealer_row(dealer: Dealer) -> int:
    """Return the number of the row for a dealer's hand or result."""
    if isinstance(dealer, DealerResult):
        require_room("results of the dealer's", dealer + 1, FINISHED)
        return int(dealer)
    if dealer not in DEALER_ROWS:
        raise RulesError(f"The engine has no row for a dealer who draws on {dealer.hand.total}.")
    return DEALER_ROWS[dealer]


def first_rows(steps: Round) -> list[tuple[int, ...]]:
    """Return the rows with which every table begins, which are those before the player's."""
    drawing = (tuple(dealer_row(steps.draw(hand, card)) for card in CARDS) for hand in DEALER_ROWS)
    return [*[(IDLE,) * RANKS] * (IDLE + 1), *drawing]


def ending_code(game: Game, ending: Ending) -> int:
    """Return an ending's place among those of its game, from 1."""
    try:
        return game.endings.index(ending) + 1
    except ValueError:
        raise RulesError(f"A hand can end as {ending}, which its game doesn't list.") from None


def ending_bits(game: Game, ending: Ending) -> int:
    return ending_code(game, ending) << ENDING_SHIFT


def move_bits(action: Action, wager: int) -> int:
    """Return a move's byte above an entry's bits, where it lies while a table is being written."""
    require_room("more bets on a hand", wager, MAX_WAGER)
    return (ACTIONS.index(action) | wager << WAGER_SHIFT) << ENTRY_BITS


def require_room(what: str, needed: int, room: int) -> None:
    if needed > room:
        raise RulesError(
            f"These rules need {needed:,} {what}, and the engine has room for {room:,}. Drop a"
            " rule, or use plainer payouts."
        )
