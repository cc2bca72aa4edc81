"""The layout of the state table, which tabulation writes and the kernels read.

The table has a row for each state and a 32-bit entry for each card that can come next.
"""

from ..game.dealer import DealerResult

# Rows. Those below FINISHED are not states: they are the dealer's result, and end the round.
FINISHED = len(DealerResult)
IDLE = FINISHED  # where a lane waits once its shoe is done
FIRST_PLAYER_ROW = 40  # the dealer's rows come before, those that draw more after those that less

# An entry, from its lowest bit up.
ROW = (1 << 17) - 1  # the next row
LAYERED = 1 << 17  # that row has a copy in each layer, since its plays depend on the count or purse
OPENING = 1 << 18  # that row's card completes the deal
NEXT = ROW | LAYERED | OPENING
RESUME = 1 << 19  # go instead to the row remembered at the opening
WAGER = 1 << 20  # the player has put up another bet
INSURED_SHIFT = 21  # opening entries only: whether insurance is taken...
REMEMBERED_SHIFT, REMEMBERED = 22, 31  # ...and the dealer's row to remember
ENDING_SHIFT, ENDING_BITS = 27, 5  # how a hand has just ended, from 1 up, or 0
ENDING = (1 << ENDING_BITS) - 1

# A finished round's summary, from its lowest bit up: the dealer's result, whether the player was
# insured, and the endings of up to four hands, the last hand first.
RESULT = FINISHED - 1
SUMMARY_INSURED_SHIFT = 3
SUMMARY_ENDINGS_SHIFT = 4
SHORT_SUMMARIES = 1 << (SUMMARY_ENDINGS_SHIFT + 2 * ENDING_BITS)  # those of one or two hands
