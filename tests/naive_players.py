"""Players for the naive dealer. They import no cutcard."""

import csv
import itertools
import math
import zlib
from fractions import Fraction
from functools import cache
from pathlib import Path

from naive_dealer import value
from naive_shoe import new_pack

ROOT = Path(__file__).parent.parent
HI_LO = {2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 10: -1, 11: -1}
DECKS = {52: new_pack(1), 48: new_pack(1, pip_tens=False)}
PARTS_OF_A_DECK = {"quarter": 4, "half": 2, "whole": 1}


def reference(name):
    with (ROOT / "tests" / "data" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


class Player:
    insurance, tags, start, true_count, deck_estimate, decks = 0, None, 0, "floor", "half", 6
    side_aces, deck_size, told_apart, conversion = 0, 52, None, None
    missed_cards = deck_error = 0

    def insures(self, view):
        return True

    def tag(self, card):
        """Tags are by value, or by a name such as "7h"."""
        return self.tags.get(getattr(card, "name", None), self.tags.get(card, 0))

    def count(self, seen, unseen, for_bet=False):
        if not self.tags:
            return 0
        size, one_deck = self.deck_size, DECKS[self.deck_size]
        running, deck = Fraction(sum(map(self.tag, seen))), sum(map(self.tag, one_deck))
        if for_bet:
            due = 4 * (self.decks - Fraction(unseen, size))
            running += Fraction(self.side_aces) * (due - seen.count(11))
        if self.conversion == "running" or (deck and not self.conversion):
            count, middle = (
                math.floor(self.start + running),
                self.start + math.floor(deck * self.decks * 0.75),
            )
        else:
            step = Fraction(1, PARTS_OF_A_DECK.get(self.deck_estimate, size))
            left = max(math.floor(Fraction(unseen, size) / step + Fraction(1, 2)), 1) * step
            nearest = {"floor": math.floor, "truncate": math.trunc, "round": _half_up}
            running -= Fraction(deck) * (self.decks - left)
            count, middle = nearest[self.true_count](running / left), 0
        counts = self.told_apart or range(middle - 32, middle + 32)
        return min(max(count, counts[0]), counts[-1])


def _half_up(number):
    return math.floor(number + Fraction(1, 2))


@cache
def _choices(legal, likes):
    return sorted(map(str, legal)) + [action for action in likes if action in legal]


@cache
def _checksum(*seen):
    return zlib.crc32(repr(list(seen)).encode())


class Whimsical(Player):
    """Makes an arbitrary but fixed legal play, so that every odd corner of the rules is met."""

    def __init__(self, salt, likes=(), reads_cards=False):
        self.salt, self.likes, self.reads_cards = salt, likes, reads_cards

    def _whim(self, view):
        seen = [self.salt, view.total, view.soft, view.pair, view.upcard, view.after_split]
        if self.tags and (view.total + view.upcard) % 11 == 5:
            seen.append(min(max(view.count - self.start, -3), 4))
        if view.hole and view.total % 4 == 0:  # more would make too large a table
            seen.append(view.hole)
        if view.doubled or view.free:
            seen += [view.doubled, view.free]
        if self.reads_cards and view.total == 16:
            seen.append(view.cards[0])
        return _checksum(*seen)

    def play(self, view):
        choices = _choices(frozenset(view.legal), self.likes)
        return choices[self._whim(view) % len(choices)]

    def insures(self, view):
        return self._whim(view) >> 8 & 1 == 1


class Greedy(Player):
    """Splits and hits everything."""

    def play(self, view):
        return next(action for action in ("split", "hit", "stand") if action in view.legal)


class ByChart(Player):
    def __init__(self, chart, game):
        self.chart = chart  # as `cutcard chart --json` prints it
        self.longest = 6 if game.spanish_bonuses or game.charlie else 4
        self.bonus_draws = [(7, 7), *[(6, 7), (6, 8), (7, 8)] * game.spanish_bonuses]

    def code(self, view, as_pair):
        name = {10: "T", 11: "A"}
        upcard = name.get(view.upcard, str(view.upcard))
        if view.hole:
            total, soft = value([view.upcard, view.hole])
            upcard = f"{'soft' if soft else 'hard'} {total}"
        if as_pair:
            return self.chart["pairs"][name.get(view.pair, str(view.pair))][upcard]
        kind, free = "soft" if view.soft else "hard", " on a free bet" if view.free else ""
        doubles = [" doubled 3 times", " doubled twice", " doubled"][3 - view.doubled :] or [""]
        size = min(len(view.cards), self.longest)
        toward = view.cards in self.bonus_draws
        own = " toward a bonus" if toward else f" with {size} cards"
        for bet, doubled, special in itertools.product([free, ""], doubles, [own, ""]):
            row = self.chart.get(kind + special + doubled + bet, {}).get(str(view.total))
            if row:
                return row[upcard]
        return "S"

    def play(self, view):
        words = {"h": "hit", "s": "stand", "d": "double", "p": "split", "r": "surrender"}
        wishes = [words[letter] for letter in self.code(view, "split" in view.legal).lower()]
        return next((action for action in wishes if action in view.legal), "stand")
