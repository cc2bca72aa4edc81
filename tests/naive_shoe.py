"""The shuffle that docs/architecture.md describes, one card at a time. It imports no cutcard."""

from functools import cache

import numpy as np

WORD = 0xFFFFFFFF
FACES = "23456789TJQKA"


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


@cache
def coin(seed, number, place):
    """A shoe's coins have a key of their own, and are hashed by MurmurHash3's finaliser."""
    word, key = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(2).tolist()
    for part in number, key ^ (number >> 32), place:
        word = (word + part * 0x61C88647) & WORD
        for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
            word = (word ^ (word >> shift)) * factor & WORD
    return word


class Card(int):
    """It counts as its value, and also has a face and a suit."""

    def __new__(cls, face, suit):
        card = super().__new__(cls, 11 if face == "A" else 10 if face in "TJQK" else int(face))
        card.face, card.suit, card.name = face, suit, face + suit
        card.place = FACES.index(face), suit
        return card


DECK = [Card(face, suit) for face in FACES for suit in "cdhs"]


def new_pack(decks, pip_tens=True):
    return [card for card in DECK if pip_tens or card.face != "T" for _ in range(decks)]


def without(pack, cards):
    left = [card.name for card in pack]
    for card in cards:
        left.remove(card.name)
    return [Card(*name) for name in left]


def shuffled(pack, seed, number, salt=0, infinite=False):
    key = np.random.SeedSequence(seed).generate_state(4, np.uint32).tolist()
    words = xoshiro128_plus(philox((number & WORD, number >> 32, key[2], key[3] ^ salt), key[:2]))
    left = sorted(pack, key=lambda card: card.place)
    for word, _ in zip(words, pack, strict=False):
        place = word * len(left) >> 32
        yield left[place] if infinite else left.pop(place)
