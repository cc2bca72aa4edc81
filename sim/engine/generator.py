"""Random words. Every shoe has a generator of its own, made from the seed and the shoe's number.

So a shoe's cards don't depend on which lane, thread or machine deals it. Philox4x32-10 (Salmon,
Moraes, Dror and Shaw, 2011) turns the number into a state for xoshiro128++ (Blackman and Vigna).
"""

import numpy as np

from ..compiling import subroutine
from .records import Array
from .vectors import Vector, convert

State = tuple[Vector, Vector, Vector, Vector]


def stream_key(seed: int) -> Array:
    """Four words. Unrelated even for neighbouring seeds."""
    return np.random.SeedSequence(seed).generate_state(4, np.uint32)


@subroutine
def philox(counter: State, key_low: int, key_high: int) -> State:
    a, b, c, d = counter
    for step in range(10):
        first = convert(a, np.uint64) * 0xD2511F53
        second = convert(c, np.uint64) * 0xCD9E8D57
        a = convert(second >> 32, np.uint32) ^ b ^ (key_low + step * 0x9E3779B9)
        c = convert(first >> 32, np.uint32) ^ d ^ (key_high + step * 0xBB67AE85)
        b, d = convert(second, np.uint32), convert(first, np.uint32)
    return a, b, c, d


@subroutine
def next_below(state: State, bound: int) -> tuple[Vector, State]:
    """A number below `bound` in each lane, and the state that follows."""
    a, b, c, d = state
    mixed = a + d
    word = ((mixed << 7) | (mixed >> 25)) + a
    c, d = c ^ a, d ^ b
    following = a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21)
    scaled = (convert(word, np.uint64) * np.uint32(bound)) >> 32
    return convert(convert(scaled, np.uint32), np.int16), following
