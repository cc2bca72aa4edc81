"""The tokens of the shorthand: the keyword of `Rules` that each sets, and what it says in words."""

import math
import re
from typing import Any

from .cards import DECK_SIZE, SPANISH_DECK_SIZE

# Where two tokens mean the same, the first is the one written.
TOKENS: dict[str, tuple[str, Any]] = {
    **{f"{decks}D": ("decks", decks) for decks in range(1, 9)},
    "SD": ("decks", 1),
    "DD": ("decks", 2),
    "infinite": ("decks", math.inf),
    "S17": ("hit_soft_17", False),
    "H17": ("hit_soft_17", True),
    "DOA": ("double_on", "any"),
    "DA2": ("double_on", "any"),
    "D9": ("double_on", "9-11"),
    "D10": ("double_on", "10-11"),
    "DAS": ("double_after_split", True),
    "DS": ("double_after_split", True),
    **{f"SP{hands}": ("max_hands", hands) for hands in range(1, 5)},
    **{f"SPL{splits}": ("max_hands", splits + 1) for splits in range(1, 4)},
    **{f"RSP{hands}": ("max_hands", hands) for hands in range(2, 5)},
    "RSA": ("resplit_aces", True),
    "SPA1": ("resplit_aces", False),
    "HSA": ("hit_split_aces", True),
    "LS": ("surrender", "late"),
    "ES": ("surrender", "early"),
    "ES10": ("surrender", "early-ten"),
    "peek": ("hole_card", "peek"),
    "ENHC": ("hole_card", "enhc"),
    "OBO": ("hole_card", "obo"),
    **{f"charlie{cards}": ("charlie", cards) for cards in range(5, 8)},
    "CSM": ("csm", True),
    "spanish21": ("spanish_bonuses", True),
    "freebet": ("free_bets", True),
    "48cards": ("deck_size", SPANISH_DECK_SIZE),
    "52cards": ("deck_size", DECK_SIZE),
    "push22": ("push_22", True),
    "tieslose": ("ties_lose", True),
    "21wins": ("twenty_one_wins", True),
    "BJwins": ("blackjack_wins", True),
    "DAN": ("double_any_number", True),
    "DSA": ("double_split_aces", True),
    **{f"redouble{times}": ("redoubles", times) for times in (1, 2)},
    "rescue": ("rescue", True),
    **dict.fromkeys(("nm", "nms", "nmse"), ("no_mid_shoe_entry", True)),
}
# The token "standard" brings these settings. It has no keyword of its own, and is never written.
STANDARD_GAME = dict(TOKENS[part] for part in ("6D", "S17", "DAS", "LS"))
# Each is written with its ratio, as in 777=3:1.
BONUSES = {
    "suitedBJ": "suited_blackjack_pays",
    "777": "three_sevens_pay",
    "5card21": "five_card_21_pays",
}
_PARTS = {
    "spanish21": "48cards DAS DAN RSA DSA LS rescue 21wins BJwins",
    "freebet": "DAS RSA push22",
}
# The token of each of these keywords brings other settings with it.
BUNDLES = {
    TOKENS[bundle][0]: dict(TOKENS[part] for part in parts.split())
    for bundle, parts in _PARTS.items()
}
HANDS_NEEDED = {"resplit_aces": 3, "double_split_aces": 2}
# Each one's value in a game that doesn't have it.
HOUSE_RULES: dict[str, Any] = {
    **dict.fromkeys(BUNDLES, False),
    "deck_size": DECK_SIZE,
    **dict.fromkeys(("push_22", "ties_lose", "twenty_one_wins", "blackjack_wins"), False),
    **dict.fromkeys(("double_any_number", "double_split_aces", "rescue"), False),
    "redoubles": 0,
    **dict.fromkeys(BONUSES.values()),
    "no_mid_shoe_entry": False,
}

_IN_WORDS = {
    "1D": "1 deck",
    r"(\d)D": r"\1 decks",
    "infinite": "endless shoe",
    "S17": "dealer stands on soft 17",
    "H17": "dealer hits soft 17",
    r"\d+:\d+": "blackjack payout",
    "DOA": "double any two cards",
    "D9": "double hard 9 to 11 only",
    "D10": "double hard 10 or 11 only",
    "DAS": "double after a split",
    "SP1": "no splitting",
    r"SP(\d)": r"split to \1 hands",
    "RSA": "resplit aces",
    "HSA": "hit split aces",
    "LS": "late surrender",
    "ES": "early surrender",
    "ES10": "early surrender v ten",
    "peek": "dealer checks for blackjack",
    "ENHC": "no hole card, all bets lost",
    "OBO": "no hole card, first bet lost",
    r"charlie(\d)": r"\1 cards win",
    "spanish21": "Spanish 21",
    "freebet": "Free Bet",
    "48cards": "decks without pip tens",
    "push22": "dealer's 22 pushes",
    "tieslose": "dealer wins ties",
    "21wins": "21 wins at once",
    "BJwins": "blackjack always wins",
    "DAN": "double any number of cards",
    "DSA": "hit and double split aces",
    "redouble1": "redouble once",
    "redouble2": "redouble twice",
    "rescue": "give up a double for half",
    r"suitedBJ=(\d+):(\d+)": r"suited blackjack pays \1 to \2",
    r"777=(\d+):(\d+)": r"7-7-7 pays \1 to \2",
    r"5card21=(\d+):(\d+)": r"five-card 21 pays \1 to \2",
    "nm": "no entry in mid-shoe",
    "no?nm": "entry in mid-shoe",
    "CSM": "fresh shoe for every round",
    r"cut=(\d+)": r"\1 cards dealt before a shuffle",
    r"burn=(\d+)": r"\1 burnt after a shuffle",
    "no?DAS": "no double after a split",
    "no?RSA": "no resplitting aces",
    "no?HSA": "no hitting split aces",
    "no?(LS|Surrender)": "no surrender",
    "no?Charlie": "no Charlie",
    "no?spanish21": "none of Spanish 21",
    "no?freebet": "none of Free Bet",
    "no?48cards|52cards": "decks of 52 cards",
    "no?push22": "dealer's 22 busts",
    "no?tieslose": "ties push",
    "no?21wins": "21 can be tied",
    "no?BJwins": "blackjacks push",
    "no?DAN": "double two cards only",
    "no?DSA": "no hitting or doubling split aces",
    "no?redouble[12]?": "no redoubling",
    "no?rescue": "no giving up a double",
    "no?suitedBJ": "no bonus for a suited blackjack",
    "no?777": "no bonus for 7-7-7",
    "no?5card21": "no bonus for a five-card 21",
}
_BUNDLES_OWN = {
    "spanish21": "bonuses for 6-7-8, 7-7-7 and a 21 of five cards or more",
    "freebet": "free doubles on hard 9 to 11, and free splits but for tens",
}


def in_words(token: str) -> str | None:
    """A few words for a token as the shorthand writes it, or for its negation."""
    for pattern, words in _IN_WORDS.items():
        if match := re.fullmatch(pattern, token, re.IGNORECASE):
            return match.expand(words)
    return None


def explained(token: str) -> str | None:
    """`in_words`, with a bundle spelt out."""
    if token not in _BUNDLES_OWN:
        return in_words(token)
    words = (_IN_WORDS[part] for part in _PARTS[token].split())
    return ", ".join([f"{in_words(token)}, with {_BUNDLES_OWN[token]}", *words])
