"""The shuffle that docs/architecture.md describes, one card at a time. It imports no cutcard."""

import numpy as np

WORD = 0xFFFFFFFF


def philox(counter, key):
    (a, b, c, d), (low, high) = counter, key
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ low, second & WORD, (first >> 32) ^ d ^ high, first & WORD
        low, high = (low + 0x9E3779B9) & WORD, (high + 0xBB67AE85) & WORD
    return a, b, c, d


def xoshiro128_plus(state):
    s = list(state)
    while True:
        yield (s[0] + s[3]) & WORD
        shifted = (s[1] << 9) & WORD
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= shifted
        s[3] = (s[3] << 11 | s[3] >> 21) & WORD


def new_pack(decks):
    return sorted([*range(2, 12), 10, 10, 10] * 4 * decks)


def shuffled(pack, seed, number, salt=0, infinite=False):
    key = np.random.SeedSequence(seed).generate_state(4, np.uint32).tolist()
    words = xoshiro128_plus(philox((number & WORD, number >> 32, key[2], key[3] ^ salt), key[:2]))
    left = sorted(pack)
    for word, _ in zip(words, pack, strict=False):
        place = word * len(left) >> 32
        yield left[place] if infinite else left.pop(place)
