"""The Gymnasium environments play at these tables of one seat, which stop at every choice.

Each table has a seed of its own and goes at its own pace, so it can't share a block of lanes. It
draws a card at a time from the same words as dealing.py, and follows tables/questions.py. All that
a table knows is in its one record, so a copy of that plays on alike.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lean_kernel, rare_subroutine, subroutine
from ...game.cards import CARDS, SUITS, copies_in
from ...game.hand import Action, offers_insurance
from ...game.payouts import DealerResult
from ...game.rules import MAX_HANDS
from ...strategy.situation import PLAYS
from ...tables import encoding
from ...tables.counts import RANK_OF
from ...tables.encoding import ENDING, ENDING_BITS, ENDING_SHIFT, FIRST_PLAYER_ROW, RANKS, ROW
from ...tables.questions import (
    AFTER_SPLIT,
    CUT_SHORT,
    IF_INSURED,
    LEGAL,
    SPLIT_CARD,
    SPLIT_HAND,
    SPLITS,
    TURN,
    WAITING_SHIFT,
)
from ..plan import Plan
from .asking import entry_at
from .dealing import FIRST_OF_RANK, IDENTITIES, next_word, philox
from .programs import deals_again
from .suited_pays import SUITINGS
from .vectors import fill, first_lane, index_of, load, store

PLAYING, INSURING, OVER = range(3)  # the phases of a round
INSURE = len(PLAYS)  # the action after the plays
DEAL, WAIT = -1, -2  # these take the place of an action, to start a round or to do nothing
# The fields of an observation, in order. The kernel takes those that are in `by_turn` from there.
(TOTAL, UPCARD, SOFT, PAIR, MAY_HIT, MAY_DOUBLE, MAY_SURRENDER, PHASE, SIZE) = range(9)
COUNT, DOUBLED, FREE, SPLIT, WAITING, FIRST_ENDING = range(9, 15)
FIELDS = FIRST_ENDING + MAX_HANDS - 1

_STAND, _HIT, _DOUBLE, _SPLIT, _SURRENDER = (
    PLAYS.index(Action[name]) for name in ("STAND", "HIT", "DOUBLE", "SPLIT", "SURRENDER")
)
_LOWEST_CARD, _NATURAL = CARDS[0], int(DealerResult.NATURAL)
_OFFERS_INSURANCE = np.array(list(map(offers_insurance, CARDS)))
_SUITS, _LONGEST_ROUND = len(SUITS), 128  # in cards: four hands of aces, and the dealer's

TABLE = np.dtype(
    [
        ("key", "u4", 4),  # the seed's key, from `stream_key`
        ("generator", "u4", 4),  # the state of the shoe's random words
        ("left", "i4", RANKS),  # the cards that can be drawn, by rank...
        ("cards", "i4"),  # ...and in all
        ("shoe", "i8"),  # its number...
        ("played", "i4"),  # ...and how many rounds it has begun
        *((name, "i4") for name in ("dealt", "seen", "tagged", "hole_tag", "upcard", "phase")),
        *((name, "u4") for name in ("opening", "hand", "seat", "earlier")),  # as in asking.py
        ("suits", "i4"),  # the set of those in the hand, and above it each waiting hand's
        ("net", "i4"),  # the result of the round once it is over, in ticks
        ("is_done", "i4"),  # whether the episode's reward has been given
        ("on_table", "i4"),  # how many cards this round has had...
        ("round", "u1", _LONGEST_ROUND),  # ...and their identities
        ("copies", "u1", IDENTITIES),  # left of each card, where suits are read
    ],
    align=True,
)
_NUMBERS = "size depletes depth cut round_limit start has_hole_card declared_at_deal first_by_suits"
_GAME = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS.split()),
        *((name, "i8") for name in ("reads_suits", "ticks", "lowest_count", "highest_count")),
        ("full", "i4", RANKS),  # how many of each rank a whole shoe has
        ("copies", "u1", IDENTITIES),  # how many of each card it has
        ("tags", "i4", IDENTITIES),  # the count's tag for each card
        ("pays", "i4", (2, ENDING + 1, encoding.FINISHED)),  # as in a `Settlement`
        ("insurance_pays", "i4", encoding.FINISHED),  # likewise
    ],
    align=True,
)


class Layout(NamedTuple):
    """This is what all the tables of an environment share."""

    game: Array  # one _GAME
    entries: Array  # the question table
    conversions: Array  # as in a `CountBins`
    by_turn: Array  # [turn, field]: what an observation says of the hand alone


def layout_for(plan: Plan, by_turn: Array) -> Layout:
    """Return the layout of a plan whose one program is asked, and insures half the bet."""
    block, (program,), pack = np.zeros(1, _GAME), plan.programs, plan.pack
    game, settlement, count = block[0], program.settlement, program.count
    game["size"], game["depletes"], game["full"] = pack.size, pack.depletion, pack.counts
    game["depth"], game["cut"], game["copies"] = plan.depth, plan.cut, copies_in(pack.counts)
    game["round_limit"] = 1 if plan.rules.csm else plan.round_limit(program)
    game["start"] = program.table.start
    game["has_hole_card"], game["ticks"] = program.has_hole_card, settlement.ticks
    game["declared_at_deal"] = program.declared_at_deal or 0
    game["first_by_suits"] = settlement.first_by_suits
    game["reads_suits"] = plan.reads_suits or plan.pays_by_suits
    game["pays"][:, : len(settlement.events)] = settlement.pays
    game["insurance_pays"] = settlement.insurance_pays
    game["lowest_count"], game["highest_count"] = program.counts[0], program.counts[-1]
    if count:
        game["tags"] = count.tags[RANK_OF] if count.card_tags is None else count.card_tags
    conversions = count.conversions if count else np.zeros((0, 4), np.int64)
    return Layout(block, program.table.entries, conversions, by_turn)


@rare_subroutine
def _shuffle(table: Record, game: Record, position: int) -> None:
    """Start a shoe or, at a later position, its discards: every card that isn't on the table."""
    word = load(table.key, 2, 1)
    counter = fill(word, table.shoe), fill(word, table.shoe >> 32), word, load(table.key, 3, 1)
    counter = counter[0], counter[1], counter[2], counter[3] ^ position
    state = philox(counter, table.key[0], table.key[1])
    for part in range(4):
        store(table.generator, part, state[part])
    for rank in range(RANKS):
        table.left[rank] = game.full[rank]
    if game.reads_suits:
        for identity in range(IDENTITIES):
            table.copies[identity] = game.copies[identity]
    table.cards, table.seen, table.tagged = game.size, table.on_table, 0
    for identity in table.round[: table.on_table]:
        table.tagged += game.tags[identity]
        if table.on_table < game.size:
            _take(table, game, RANK_OF[identity], identity)


@subroutine
def _take(table: Record, game: Record, rank: int, identity: int) -> None:
    table.left[index_of(rank)] -= game.depletes
    table.copies[index_of(identity)] -= game.depletes
    table.cards -= game.depletes


@rare_subroutine
def _draw(table: Record, game: Record) -> int:
    """Deal the next card, and return its rank."""
    if table.dealt == game.depth or not table.cards:
        _shuffle(table, game, table.dealt)
    stream = table.generator
    state = load(stream, 0, 1), load(stream, 1, 1), load(stream, 2, 1), load(stream, 3, 1)
    word, state = next_word(state)
    for part in range(4):
        store(stream, part, state[part])
    pick, rank, passed, place = np.int64(first_lane(word)) * table.cards >> 32, 0, 0, 0
    for lower in range(RANKS - 1):
        passed += table.left[lower]
        rank, place = rank + (pick >= passed), passed if pick >= passed else place
    identity, pick = FIRST_OF_RANK[index_of(rank)], pick - place
    while game.reads_suits and pick >= table.copies[identity]:
        pick, identity = pick - table.copies[identity], identity + 1
    _take(table, game, rank, identity)
    table.round[index_of(table.on_table)] = identity
    table.dealt, table.on_table = table.dealt + 1, table.on_table + 1
    table.seen, table.tagged = table.seen + 1, table.tagged + game.tags[index_of(identity)]
    return rank


@subroutine
def _suit(table: Record, place: int) -> int:
    return 1 << int(table.round[index_of(place)]) % _SUITS


@subroutine
def _remembered(table: Record) -> int:
    return int(np.int64(table.opening) >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED)


@rare_subroutine
def _deal(table: Record, game: Record, entries: Array) -> None:
    """Start a round, from a new shoe if the last one is over."""
    table.on_table = 0
    if table.shoe < 0 or not deals_again(table.dealt, game.cut, table.played, game.round_limit):
        table.shoe, table.dealt, table.played = table.shoe + 1, 0, 0
        _shuffle(table, game, 0)
    table.played += 1
    first, upcard, second = _draw(table, game), _draw(table, game), _draw(table, game)
    entry = entry_at(entries, entry_at(entries, game.start, first), upcard)
    entry = entry_at(entries, entry, second)
    if game.has_hole_card:
        entry = entry_at(entries, entry, _draw(table, game))
        table.hole_tag = game.tags[table.round[3]]
    table.opening, table.hand, table.upcard = entry, entry & ROW, upcard
    table.seat = entry_at(entries, entry_at(entries, game.start + 1, upcard), first)
    table.suits, table.earlier, table.is_done = _suit(table, 0) | _suit(table, 2), 0, False
    table.phase = INSURING
    if not _OFFERS_INSURANCE[index_of(upcard)]:
        _act(table, game, entries, _STAND)


@rare_subroutine
def _act(table: Record, game: Record, entries: Array, action: int) -> None:
    """Carry out a legal action, and play on to the next choice or the end of the round."""
    is_natural = _remembered(table) == _NATURAL
    if table.phase == INSURING:
        if action == INSURE:
            table.opening |= entry_at(entries, table.hand, IF_INSURED)
        table.phase, action, legal = PLAYING, _STAND, entry_at(entries, table.hand, LEGAL)
        if is_natural:  # only a surrender comes before the peek
            legal &= (game.declared_at_deal > 0) << _SURRENDER
        if legal > 1 << _STAND:
            return
    if is_natural:
        ending = entry_at(entries, table.hand, CUT_SHORT) >> ENDING_SHIFT
        ending = game.declared_at_deal if action == _SURRENDER else ending
        _settle(table, game, entries, _with_suits(table, game, ending), _NATURAL)
        return
    while True:
        entry = entry_at(entries, table.hand, action)
        if entry & ROW < FIRST_PLAYER_ROW:
            ending = _with_suits(table, game, entry >> ENDING_SHIFT)
            following = entry_at(entries, table.seat, entry & ROW)
            if following & ROW < FIRST_PLAYER_ROW:
                dealer = _remembered(table) if following & encoding.RESUME else following
                _settle(table, game, entries, ending, dealer)
                return
            if entry & ROW == AFTER_SPLIT:
                _split_suits(table, entry_at(entries, table.seat, SPLITS) > 0)
            else:
                table.earlier = table.earlier << ENDING_BITS | ending
                table.suits >>= _SUITS
            table.seat, entry = following, entry_at(entries, following, SPLIT_HAND)
        table.hand, action = entry_at(entries, entry, _draw(table, game)), _STAND
        table.suits |= _suit(table, table.on_table - 1)
        if entry_at(entries, table.hand, LEGAL) > 1 << _STAND:
            return


@subroutine
def _split_suits(table: Record, is_resplit: bool) -> None:
    """Move the suit of the hand's second card to a hand that waits."""
    second = _suit(table, table.on_table - 1 if is_resplit else 2)
    waiting, held = divmod(table.suits, 1 << _SUITS)
    table.suits = (waiting << _SUITS | second) << _SUITS | (held & ~second or second)


@subroutine
def _with_suits(table: Record, game: Record, ending: int) -> int:
    if 0 < game.first_by_suits <= ending:
        return ending + int(SUITINGS[table.suits % (1 << _SUITS)])
    return ending


@subroutine
def _settle(table: Record, game: Record, entries: Array, ending: int, dealer: int) -> None:
    while dealer >= encoding.FINISHED:
        dealer = entry_at(entries, dealer, _draw(table, game))
    insured, earlier = table.opening >> encoding.INSURED_SHIFT & 1, np.int64(table.earlier)
    table.net = game.pays[1, ending, dealer] + insured * game.insurance_pays[dealer]
    table.phase = OVER
    while earlier:
        table.net += game.pays[0, earlier & ENDING, dealer]
        earlier >>= ENDING_BITS


@subroutine
def _legal(table: Record, entries: Array) -> int:
    return 1 << _STAND if table.phase == OVER else entry_at(entries, table.hand, LEGAL)


@subroutine
def _allowed(table: Record, entries: Array) -> int:
    return 1 << _STAND | 1 << INSURE if table.phase == INSURING else _legal(table, entries)


@subroutine
def _observe(table: Record, layout: Layout, seen: Array) -> None:
    game, entries = layout.game[0], layout.entries
    of_hand = layout.by_turn[index_of(entry_at(entries, table.hand, TURN))]
    legal, splits = _legal(table, entries), entry_at(entries, table.seat, SPLITS)
    for field in TOTAL, SOFT, SIZE, DOUBLED, FREE:
        seen[field] = of_hand[field]
    seen[UPCARD], seen[PHASE] = table.upcard + _LOWEST_CARD, table.phase
    seen[PAIR], seen[MAY_HIT] = of_hand[PAIR] * (legal >> _SPLIT & 1), legal >> _HIT & 1
    seen[MAY_DOUBLE], seen[MAY_SURRENDER] = legal >> _DOUBLE & 1, legal >> _SURRENDER & 1
    seen[SPLIT], seen[WAITING], seen[COUNT] = splits & SPLIT_CARD, splits >> WAITING_SHIFT, 0
    if len(layout.conversions):
        hidden = game.has_hole_card * (table.phase != OVER)
        tagged = table.tagged - hidden * table.hole_tag
        multiplier, divisor, shift, below = layout.conversions[min(table.seen - hidden, game.size)]
        count = (tagged * multiplier + (below if tagged < 0 else shift)) // divisor
        seen[COUNT] = min(max(count, game.lowest_count), game.highest_count)
    ended = 0
    for place in range(MAX_HANDS - 1):
        seen[FIRST_ENDING + place] = 0
        ended += table.earlier >> ENDING_BITS * place > 0
    for place in range(ended):
        seen[FIRST_ENDING + place] = table.earlier >> ENDING_BITS * (ended - 1 - place) & ENDING


@lean_kernel
def step_tables(
    tables: Array,
    game: Array,
    entries: Array,
    conversions: Array,
    by_turn: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    flags: Array,
) -> None:
    """Take an action at each table. One whose episode is done deals the next in place of it.

    The arguments after `tables` are those of a `Layout`, which numba would be slow to pass whole.
    `observations` is by field and table. `flags` says, by table, whether the episode ended,
    whether the action was illegal, and whether any action was taken.
    """
    layout, rules = Layout(game, entries, conversions, by_turn), game[0]
    for at in range(len(tables)):
        table, action = tables[at], actions[at]
        acts = action >= 0 and not table.is_done
        is_illegal = acts and not _allowed(table, entries) >> action & 1
        if acts:
            if table.phase != OVER:
                _act(table, rules, entries, _STAND if is_illegal else action)
            table.is_done = table.phase == OVER
        elif action != WAIT:
            while table.phase != OVER:
                _act(table, rules, entries, _STAND)
            _deal(table, rules, entries)
        ends = acts and table.is_done > 0
        rewards[at] = table.net / rules.ticks if ends else 0.0
        flags[0, at], flags[1, at], flags[2, at] = ends, is_illegal, acts
        _observe(table, layout, observations[:, at])
        allowed = _allowed(table, entries)
        for number in range(INSURE + 1):
            masks[at, number] = allowed >> number & 1
