"""One GPU thread plays one shoe, with its cards, its count and its luck in registers.

Its state is in tuples, which the compiler keeps in registers.
"""

from numba import float32, int8, int16, int32, int64, uint32, uint64

from ..arrays import Array, Record
from ..engine.cpu import luck
from ..engine.luck import EFFECT_SHIFT
from ..game import shoe
from ..tables import encoding
from ..tables.counts import SLOPE_BITS
from ..tables.encoding import ENDING, ENDING_BITS, FINISHED, FIRST_PLAYER_ROW, IDLE, OPENING, RANKS
from ..tables.luck_guesses import EARLIER_HAND
from ..tally import CARDS_LUCK, SHOE_LUCK
from .packing import FIELD_BITS, MOST_CARDS, ONES, Inputs, Variant
from .toolkit import add, device_function

Generator = tuple[int, int, int, int]
Left = tuple[int, int, int, int]  # the three words of `up_to`, and how many cards there are in all


@device_function
def shuffled(number: int, key: Array) -> Generator:
    """Start a shoe's generator from its number and the key, by Philox4x32-10."""
    a, b, c, d = uint32(number), uint32(number >> 32), key[2], key[3]
    for step in range(10):
        first, second = uint64(a) * uint64(0xD2511F53), uint64(c) * uint64(0xCD9E8D57)
        a = uint32(uint32(second >> uint64(32)) ^ b ^ uint32(key[0] + step * 0x9E3779B9))
        c = uint32(uint32(first >> uint64(32)) ^ d ^ uint32(key[1] + step * 0xBB67AE85))
        b, d = uint32(second), uint32(first)
    return a, b, c, d


@device_function
def random_word(generator: Generator) -> tuple[int, Generator]:
    """Return the next word of xoshiro128+, and the generator after it."""
    a, b, c, d = generator
    word = uint32(a + d)
    c, d = uint32(c ^ a), uint32(d ^ b)
    a, b, c = uint32(a ^ d), uint32(b ^ c), uint32(c ^ uint32(b << uint32(9)))
    return word, (a, b, c, uint32(uint32(d << uint32(11)) | uint32(d >> uint32(21))))


@device_function
def _within(up_to: int, picks: int) -> int:
    """Return a 1 in each field whose cards include the pick."""
    return uint32(uint32(uint32(up_to - picks) >> uint32(FIELD_BITS - 1)) & uint32(ONES))


@device_function
def draw(word: int, left: Left, depletes: int) -> tuple[int, Left]:
    """Return the rank that a random word picks, and the cards left after it."""
    low, middle, high, cards = left
    pick = uint32(uint64(word) * uint64(cards) >> uint64(32))
    picks = uint32(pick * uint32(ONES) + uint32(ONES))
    one, two, three = _within(low, picks), _within(middle, picks), _within(high, picks)
    low, middle = uint32(low - one * depletes), uint32(middle - two * depletes)
    high, cards = uint32(high - three * depletes), uint32(cards - depletes)
    # The product's third field is the sum of all three.
    above = uint32(uint32(uint32(one + two + three) * uint32(ONES)) >> uint32(2 * FIELD_BITS))
    return uint32(uint32(RANKS - 1) - uint32(above & uint32(15))), (low, middle, high, cards)


@device_function
def fields_of(up_to: int) -> tuple[int, int, int]:
    mask = uint32(MOST_CARDS)
    middle, high = uint32(up_to >> uint32(FIELD_BITS)), uint32(up_to >> uint32(2 * FIELD_BITS))
    return int32(up_to & mask), int32(middle & mask), int32(high & mask)


# The running count of every card dealt, the hole card's part in it, and the bins of the count
# when the latest round began, and when the latest to be dealt in full did.
Tracking = tuple[int, int, int, int]


@device_function
def clamped(value: int, limit: int) -> int:
    return uint32(min(max(int32(value), int32(0)), int32(limit - 1)))


@device_function
def count_bin(setup: Record, running: int, seen: int) -> int:
    """Return the bin of a running count, which is not yet held to the bins that exist."""
    shift = setup.shift_below[seen] if running < 0 else setup.shift[seen]
    return int32(float32(running) * setup.slope[seen] + shift)


@device_function
def counted(
    setup: Record, has_hole_card: bool, count: Tracking, state: int, card: int, position: int
) -> tuple[Tracking, int]:
    """Return the count after this card, and the bin by which the card is played."""
    before, hidden, next_bin, bet_bin = count
    starting, opens = state == setup.start, state & uint32(OPENING) != 0
    tag = setup.tags[card]
    running = int32(before + tag)
    if has_hole_card:
        hidden = tag if opens else hidden
        bet = play = count_bin(setup, before if starting else int32(running - hidden), position)
    else:
        bet = count_bin(setup, before, position)
        play = count_bin(setup, running, uint32(position + uint32(1)))
    next_bin = bet if starting else next_bin
    return (running, hidden, next_bin, next_bin if opens else bet_bin), play


_player_key = device_function(luck.player_keys.py_func)  # type: ignore[attr-defined]
_last_hand_key = device_function(luck.last_hand_keys.py_func)  # type: ignore[attr-defined]


@device_function
def shoe_worth(
    setup: Record, counting: bool, running: int, worth_tags: int, position: int
) -> tuple[int, int]:
    """Return the count's bin, and what the shoe adds to it at a position that is sampled."""
    worth = int64(int32(worth_tags * setup.worth_slopes[position]))
    if not counting:
        return uint32(0), worth
    own_bin = clamped(count_bin(setup, running, position), int32(setup.bins))
    return own_bin, worth + setup.levels[own_bin]


@device_function
def mix_start(setup: Record, guide: int, position: int) -> int:
    """Return where the guesses start for the mix that the tags of the earlier cards choose."""
    lines = setup.guide_lines
    shift = lines[2, position] if guide < 0 else lines[1, position]
    mix = int32(int32(guide * lines[0, position] + shift) >> int32(SLOPE_BITS))
    return uint32(clamped(mix, int32(setup.mixes)) * setup.mix_size)


Ranks = tuple[int, ...]  # how many cards are left of each rank
GuessArrays = tuple[Array, Array, Array]  # the places, the guesses and the effects of `Inputs`


@device_function
def _by_rank(left: Left) -> Ranks:
    """Return the cards left of each rank, from those up to it."""
    (a, b, c), (d, e, f), (g, h, i) = fields_of(left[0]), fields_of(left[1]), fields_of(left[2])
    low = a, int32(b - a), int32(c - b), int32(d - c), int32(e - d)
    return (*low, int32(f - e), int32(g - f), int32(h - g), int32(i - h), int32(left[3] - i))


@device_function
def _effect(word: int, place: int) -> int:
    return int32(int8(word >> uint64(uint32(8 * place))))


@device_function
def _effects_of(word: int, five: Ranks) -> int:
    """Return the sum of five ranks' effects over their cards left.

    It is written out, since the compiler doesn't unroll a loop over the ranks.
    """
    total = _effect(word, 0) * five[0] + _effect(word, 1) * five[1] + _effect(word, 2) * five[2]
    return int32(total + _effect(word, 3) * five[3] + _effect(word, 4) * five[4])


@device_function
def _guessed(arrays: GuessArrays, start: int, key: int, left: Left, weight: int, card: int) -> int:
    """Return the card's luck times the number of cards that it was one of."""
    (places, guesses, effects), ranks, total = arrays, _by_rank(left), int32(0)
    first = places[key]
    for rank in range(RANKS):
        place = uint32(first + rank)
        low, high = effects[uint32(2 * place)], effects[uint32(2 * place + 1)]
        of_left = _effects_of(low, ranks[:5]) + _effects_of(high, ranks[5:])
        guess = int16(guesses[uint32(start + place)] - (int32(-of_left * weight) >> EFFECT_SHIFT))
        came = int32(left[3]) if rank == card else int32(0)
        total = int32(total + guess * (came - ranks[rank]))
    return total


@device_function
def luck_of_card(
    arrays: GuessArrays, start: int, met: tuple[int, int, int], left: Left, weight: int, card: int
) -> int:
    """Return a card's luck. It is `met` by a row, the round's opening and its endings so far."""
    row, opening, endings = met
    if row < uint32(FIRST_PLAYER_ROW):
        key, earlier = uint32(_last_hand_key(row, opening, endings)), endings
    else:
        key, earlier = uint32(_player_key(row, opening)), uint32(0)
    total = _guessed(arrays, start, key, left, weight, card)
    while earlier > uint32(ENDING):  # split hands that wait for the dealer
        earlier = uint32(earlier >> uint32(ENDING_BITS))
        key = uint32(((earlier & ENDING) + EARLIER_HAND * (ENDING + 1)) * FIRST_PLAYER_ROW + row)
        total = int32(total + _guessed(arrays, start, key, left, weight, card))
    return int32(total * weight)


Counters = tuple[Array, Array]  # a block's cells, and its cells for luck
OwnCounters = tuple[Counters, int, int]  # with the copy of each that a thread adds to
Walk = tuple[int, int, int, int]  # the state, the opening, the endings and the result, as in WALK
# The tags seen that choose the mix, and that say what the shoe is worth. Then the luck of the
# round in play, and of the one that ended last.
LuckState = tuple[int, int, int, int]
Lane = tuple[Generator, Left, int, Walk, Tracking, LuckState]  # the number is its position

_deals_again = device_function(shoe.deals_again)


@device_function
def play_shoe(
    variant: Variant, inputs: Inputs, own_counters: OwnCounters, number: int
) -> tuple[int, bool]:
    """Play a shoe into the cells. Return its rounds, and whether the CPU must finish it."""
    (_, has_hole_card, removes_luck), setup = variant, inputs[0][0]
    depth, round_limit, zero, nothing = setup.depth, setup.round_limit, uint32(0), int32(0)
    sampled_to = setup.sampled_to if removes_luck else zero
    generator = shuffled(number, setup.key)
    left = setup.up_to[0], setup.up_to[1], setup.up_to[2], setup.cards
    state, position, opening, endings, rounds = setup.start, zero, zero, zero, zero
    count = luck_state = nothing, nothing, nothing, nothing
    # The shoe's luck is taken at fixed positions, even if its last round ends before them.
    while (state != uint32(IDLE) or position < sampled_to) and position < depth:
        # At most one round ends in as many cards as a deal takes, so filing waits for that many.
        lane = generator, left, position, (state, opening, endings, uint32(IDLE)), count, luck_state
        lane = _after_a_card(variant, inputs, own_counters, lane)
        lane = _after_a_card(variant, inputs, own_counters, lane)
        lane = _after_a_card(variant, inputs, own_counters, lane)
        if has_hole_card:
            lane = _after_a_card(variant, inputs, own_counters, lane)
        generator, left, position, (state, opening, endings, result), count, luck_state = lane
        if position > depth:  # the last of those cards weren't there
            return rounds, True
        if result < uint32(FINISHED):
            _file_round(variant, inputs, own_counters, lane)
            opening, endings, rounds = zero, zero, uint32(rounds + uint32(1))
            if not _deals_again(0, 1, rounds, round_limit):
                state = uint32(IDLE)
    return rounds, state != uint32(IDLE)


@device_function
def _after_a_card(variant: Variant, inputs: Inputs, own_counters: OwnCounters, lane: Lane) -> Lane:
    counting, has_hole_card, removes_luck = variant
    generator, left, position, walk, count, luck_state = lane
    setup, entries = inputs[0][0], inputs[1]
    word, generator = random_word(generator)
    card, left = draw(word, left, setup.depletes)
    if removes_luck:
        luck_state = _luck_state_after(counting, inputs, own_counters, lane, card)
    row = uint32(walk[0] & uint32(encoding.ROW))
    if counting:
        count, play = counted(setup, has_hole_card, count, walk[0], card, position)
        layer = clamped(int32(play - int32(setup.lowest)), int32(setup.layers))
        layered = uint32(row + layer * setup.layered_rows)
        row = row if row < setup.plain_rows else layered
    state, opening, endings = _followed(walk, entries[uint32(row * uint32(RANKS) + card)])
    position, result, start = uint32(position + uint32(1)), walk[3], setup.start
    restart = start if _deals_again(position, setup.cut, 0, 1) else uint32(IDLE)
    if state < uint32(FINISHED):
        result = state
        state = restart
        luck_state = (luck_state[0], luck_state[1], int32(0), luck_state[2])
    return generator, left, position, (state, opening, endings, result), count, luck_state


@device_function
def _followed(walk: Walk, entry: int) -> tuple[int, int, int]:
    """Return the state, the opening and the endings after this entry."""
    _, opening, endings, _ = walk
    opening, ending = uint32(opening | entry), uint32(entry >> uint32(encoding.ENDING_SHIFT))
    if ending:
        endings = uint32(uint32(endings << uint32(ENDING_BITS)) | ending)
    if entry & uint32(encoding.RESUME):
        remembered = uint32(opening >> uint32(encoding.REMEMBERED_SHIFT))
        return uint32(remembered & uint32(encoding.REMEMBERED)), opening, endings
    return uint32(entry & uint32(encoding.NEXT)), opening, endings


@device_function
def _luck_state_after(
    counting: bool, inputs: Inputs, own_counters: OwnCounters, lane: Lane, card: int
) -> LuckState:
    """Measure the luck of a card. `lane` is from before the card was drawn."""
    _, left, position, (state, opening, endings, _), count, luck_state = lane
    setup, (guide, worth_tags, luck, last_luck) = inputs[0][0], luck_state
    if setup.is_sampled[position]:
        own_bin, worth = shoe_worth(setup, counting, count[0], worth_tags, position)
        _add_luck(setup, own_counters, own_bin, SHOE_LUCK, worth)
    met = uint32(state & uint32(encoding.ROW)), opening, endings
    start = mix_start(setup, guide, position)
    luck += luck_of_card(inputs[4:], start, met, left, setup.weights[position], card)
    guide, worth_tags = guide + setup.guide_tags[card], worth_tags + setup.worth_tags[card]
    return int32(guide), int32(worth_tags), int32(luck), last_luck


@device_function
def _file_round(variant: Variant, inputs: Inputs, own_counters: OwnCounters, lane: Lane) -> None:
    (counting, _, removes_luck), setup, ((cells, _), copy, _) = variant, inputs[0][0], own_counters
    _, _, _, walk, (_, _, _, bet_bin), (_, _, _, luck) = lane
    own_bin = clamped(bet_bin, int32(setup.bins)) if counting else uint32(0)
    cell = uint32(own_bin * setup.nets + _net_place(setup, inputs[2], inputs[3], walk))
    add(cells, uint32(cell * setup.copies + copy), uint32(1))
    if removes_luck:
        _add_luck(setup, own_counters, own_bin, CARDS_LUCK, int64(luck))


@device_function
def _net_place(setup: Record, places: Array, nets: Array, walk: Walk) -> int:
    _, opening, endings, dealer = walk
    insured = uint32(opening >> uint32(encoding.INSURED_SHIFT) & uint32(1))
    if endings < uint32(1 << 2 * ENDING_BITS):
        return uint32(places[uint32((endings * 2 + insured) * FINISHED + dealer)])
    # Three or four hands are too rare and too various for `places`.
    net, last, hands = int64(setup.insurance_pays[dealer] * insured), 1, int64(endings)
    while hands:
        net += setup.pays[last, hands & ENDING, dealer]
        hands, last = hands >> ENDING_BITS, 0
    place = 0
    while place < len(nets) - 1 and nets[place] != net:
        place += 1
    return uint32(place)


@device_function
def luck_cell(setup: Record, own_bin: int, part: int, copy: int) -> int:
    return uint32((own_bin * 2 + part) * setup.luck_copies + copy)


@device_function
def _add_luck(
    setup: Record, own_counters: OwnCounters, own_bin: int, part: int, amount: int
) -> None:
    (_, luck_cells), _, copy = own_counters
    add(luck_cells, luck_cell(setup, own_bin, part, copy), amount)
