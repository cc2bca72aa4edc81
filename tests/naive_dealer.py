"""Blackjack as a dealer would run it, card by card. It imports no cutcard.

A game is a namespace of every keyword of `Rules`, with `cut`. A player has `play(view)`,
`insures(view)`, `insurance` and `count(seen_cards, unseen)`.
"""

import itertools
import math
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import NormalDist
from types import SimpleNamespace

from naive_shoe import Card, coin, new_pack, shuffled, without

MISS, TRAY = 2 * 2**20, 3 * 2**20  # where the coins of each kind of error begin


def value(cards):
    """The best total, and whether it is soft."""
    hard = sum(1 if card == 11 else card for card in cards)
    soft = 11 in cards and hard <= 11
    return hard + 10 * soft, soft


def is_blackjack(cards):
    return sorted(cards) == [10, 11]


@dataclass
class Hand:
    cards: list
    bets: int = 1
    split: int | None = None
    surrendered: bool = False  # or rescued, if it was doubled
    doubles: int = 0
    free: int = 0  # of its bets


@dataclass
class Seat:
    player: object
    ours: bool
    hands: list = field(default_factory=lambda: [Hand([])])
    insured: Fraction = Fraction(0)
    first_two: tuple = ()


class Shoe:
    def __init__(self, game, seed, number):
        self.infinite = game.decks == math.inf
        self.pack = new_pack(8 if self.infinite else game.decks, game.deck_size == 52)
        self.seed, self.number = seed, number
        self.burnt = 0 if game.csm else game.burn
        cards = shuffled(self.pack, seed, number, infinite=self.infinite)
        self.cards = itertools.islice(cards, len(self.pack) - self.burnt)
        self.dealt, self.on_table, self.seen, self.face_down = 0, [], [], 0
        self.ran_out, self.rounds, self.seats, self.round_start = False, 0, 0, 0

    def draw(self, face_up=True):
        card = next(self.cards, None)
        if card is None:
            self.ran_out = True
            anew = self.infinite or len(self.on_table) >= len(self.pack)
            discards = self.pack if anew else without(self.pack, self.on_table)
            self.cards = shuffled(discards, self.seed, self.number, self.dealt, self.infinite)
            self.seen = self.seen[len(self.seen) - len(self.on_table) + self.face_down :]
            card = next(self.cards)
        card = Card(card.face, card.suit)
        card.position, self.dealt = self.dealt, self.dealt + 1
        self.on_table.append(card)
        self.seen += [card] * face_up
        self.face_down += not face_up
        return card

    def count_for(self, player, glimpsed=(), for_bet=False):
        """A card that is missed is still in the tray, which is misjudged afresh in each round."""
        seen = [*self.seen, *glimpsed] if glimpsed else self.seen
        unseen = len(self.pack) - len(seen)
        if player.missed_cards:
            seen = [
                card for card in seen if self.chance(MISS, card.position) >= player.missed_cards
            ]
        if player.deck_error:
            quantile = (math.floor(self.chance(TRAY, self.round_start) * 4096) + 0.5) / 4096
            unseen += round(NormalDist(0, player.deck_error * player.deck_size).inv_cdf(quantile))
        return player.count(seen, min(max(unseen, 0), len(self.pack)), for_bet)

    def chance(self, kind, position):
        return coin(self.seed, self.number, kind + position) / 2**32


class View(SimpleNamespace):
    @property
    def count(self):
        return self.counting()  # which is slow, and seldom wanted


class Table:
    """`purse` is what our spots have left to wager, in bets. With `glimpse` they see the hole."""

    def __init__(self, game, shoe, players, purse=math.inf, glimpse=False):
        self.game, self.shoe, self.purse, self.glimpse = game, shoe, purse, glimpse
        self.seats = [Seat(player, ours) for player, ours in players]

    def play(self):
        """The net result of each of our seats."""
        game, shoe = self.game, self.shoe
        shoe.on_table, shoe.rounds, shoe.seats = [], shoe.rounds + 1, len(self.seats)
        for seat in self.seats:
            seat.hands[0].cards.append(shoe.draw())
        self.dealer = [shoe.draw()]
        for seat in self.seats:
            seat.hands[0].cards.append(shoe.draw())
            seat.first_two = tuple(seat.hands[0].cards)
        peeks = game.hole_card == "peek"
        if peeks:
            self.dealer.append(shoe.draw(face_up=game.exposed))
        for seat in () if game.exposed else self.seats:
            self.offer_insurance(seat)
        for seat in self.seats if peeks and game.surrender.startswith("early") else ():
            view = self.view(seat, seat.hands[0], short=False)
            seat.hands[0].surrendered = (
                len(view.legal) > 1 and seat.player.play(view) == "surrender"
            )
        if not is_blackjack(self.dealer):
            for seat in self.seats:
                for hand in seat.hands:  # splitting inserts into this list
                    self.play_hand(seat, hand)
        if peeks and not game.exposed:
            shoe.seen.append(self.dealer[1])
            shoe.face_down = 0
        self.play_dealer()
        shoe.round_start = shoe.dealt
        return [self.settle(seat, self.dealer) for seat in self.seats if seat.ours]

    def offer_insurance(self, seat):
        wanted = self.dealer[0] == 11 and seat.player.insurance
        if wanted and seat.player.insures(self.view(seat, seat.hands[0], short=False)):
            seat.insured = seat.player.insurance if self.pays(seat, seat.player.insurance) else 0

    def pays(self, seat, amount):
        if seat.ours and self.purse < amount:
            return False
        self.purse -= amount * seat.ours
        return True

    def play_hand(self, seat, hand):
        while not hand.surrendered:
            if len(hand.cards) == 1:
                hand.cards.append(self.shoe.draw())
            action = self.ask(seat, hand, short=False)
            if not self.pays(seat, self.price(hand, action)):
                action = self.ask(seat, hand, short=True)
            is_free = not self.price(hand, action)
            if action == "split":
                hand.split = hand.cards.pop()
                place = [id(other) for other in seat.hands].index(id(hand))
                # The later hand takes over the bet, and this one gets the new one.
                seat.hands.insert(place + 1, Hand([hand.split], split=hand.split, free=hand.free))
                hand.free = int(is_free)
            if action == "double":
                hand.bets, hand.doubles = 2 * hand.bets, hand.doubles + 1
                hand.free += is_free
            hand.surrendered = action == "surrender"
            if action in ("hit", "double"):
                hand.cards.append(self.shoe.draw())
            if action == "stand":
                return

    def price(self, hand, action):
        """What the player has to put up."""
        total, soft = value(hand.cards)
        if action == "double":
            free = self.game.free_bets and len(hand.cards) == 2 and 9 <= total <= 11 and not soft
            return 0 if free else hand.bets
        return int(action == "split" and not (self.game.free_bets and hand.cards[0] != 10))

    def ask(self, seat, hand, short):
        view = self.view(seat, hand, short)
        return seat.player.play(view) if len(view.legal) > 1 else "stand"

    def view(self, seat, hand, short):
        total, soft = value(hand.cards)
        paired = len(hand.cards) == 2 and hand.cards[0] == hand.cards[1]
        glimpsed = self.dealer[1:2] if self.glimpse and seat.ours else []
        return View(
            total=total,
            soft=soft,
            pair=hand.cards[0] if paired else None,
            upcard=self.dealer[0],
            hole=self.dealer[1] if glimpsed or self.game.exposed else None,
            after_split=hand.split is not None,
            legal={
                a for a in self.legal(seat, hand, paired) if not (short and self.price(hand, a))
            },
            cards=tuple(sorted(hand.cards)),
            doubled=hand.doubles,
            free=hand.free > 0,
            counting=lambda: self.shoe.count_for(seat.player, glimpsed),
        )

    def legal(self, seat, hand, paired):
        game, (total, soft) = self.game, value(hand.cards)
        if total > 21 or self.is_natural(hand) or self.wins_at_once(hand):
            return {"stand"}
        cards_pay = game.charlie or game.spanish_bonuses or game.five_card_21_pays
        if total == 21 and not (soft and cards_pay and not hand.doubles):
            return {"stand"}
        if hand.doubles:
            redouble, rescue = hand.doubles <= game.redoubles, game.rescue
            return {"stand", *["double"] * redouble, *["surrender"] * rescue}
        two, aces = len(hand.cards) == 2, hand.split == 11
        lowest_double = {"any": None, "9-11": 9, "10-11": 10}[game.double_on]
        allowed = {
            "stand": True,
            "hit": game.hit_split_aces or game.double_split_aces or not aces,
            "double": (two or game.double_any_number)
            and (game.double_split_aces if aces else game.double_after_split or not hand.split)
            and (not lowest_double or (lowest_double <= total <= 11 and not soft)),
            "split": paired
            and len(seat.hands) < game.max_hands
            and (game.resplit_aces or not aces),
            "surrender": two
            and not hand.split
            and game.surrender != "none"
            and (game.surrender, self.dealer[0]) != ("early-ten", 11),
        }
        return {action for action, possible in allowed.items() if possible}

    @staticmethod
    def is_natural(hand):
        return is_blackjack(hand.cards) and not hand.split

    def bonus(self, hand):
        """The best that any rule pays for this 21, or 0."""
        game, cards, pays = self.game, sorted(hand.cards), [0]
        if value(cards)[0] != 21 or hand.doubles:
            return 0
        if len(cards) >= 5:
            pays.append(game.five_card_21_pays or 0)
        if cards == [7, 7, 7]:
            pays.append(game.three_sevens_pay or 0)
        if game.spanish_bonuses and len(cards) >= 5:
            pays.append({5: Fraction(3, 2), 6: 2}.get(len(cards), 3))
        if game.spanish_bonuses and cards in ([6, 7, 8], [7, 7, 7]):
            suits = "".join({card.suit for card in cards})
            pays.append(3 if suits == "s" else 2 if len(suits) == 1 else Fraction(3, 2))
        return max(pays)

    def wins_at_once(self, hand):
        total = value(hand.cards)[0]
        charlie = total <= 21 and len(hand.cards) == self.game.charlie
        return charlie or (total == 21 and self.game.twenty_one_wins) or self.bonus(hand) > 0

    def is_live(self, hand):
        over = value(hand.cards)[0] > 21 or self.wins_at_once(hand)
        return not (over or hand.surrendered or self.is_natural(hand))

    def play_dealer(self):
        if any(self.is_live(hand) for seat in self.seats for hand in seat.hands):
            while (total := value(self.dealer))[0] < 17 or (
                total == (17, True) and self.game.hit_soft_17
            ):
                self.dealer.append(self.shoe.draw())
        elif len(self.dealer) == 1 and self.dealer[0] >= 10 and any(map(self.rides, self.seats)):
            self.dealer.append(self.shoe.draw())

    def rides(self, seat):
        """Whether any one of the seat's bets would fare differently against a natural."""
        return seat.insured or any(
            self.hand_pays(seat, hand, [10, 11], False)
            != self.hand_pays(seat, hand, [10, 7], False)
            for hand in seat.hands
        )

    def settle(self, seat, dealer):
        insurance = 2 * seat.insured if is_blackjack(dealer) else -seat.insured
        return insurance + sum(self.hand_pays(seat, hand, dealer) for hand in seat.hands)

    def hand_pays(self, seat, hand, dealer, by_suits=True):
        game, total, dealers = self.game, value(hand.cards)[0], value(dealer)[0]
        own = hand.bets - hand.free
        if hand.surrendered and not hand.doubles:
            return -1 if is_blackjack(dealer) and game.surrender == "late" else Fraction(-1, 2)
        if self.is_natural(hand):
            suited = by_suits and hand.cards[0].suit == hand.cards[1].suit
            bonus = game.suited_blackjack_pays if suited else None
            paid_first = game.hole_card != "peek" and (bonus or game.twenty_one_wins)
            pushes = is_blackjack(dealer) and not (game.blackjack_wins or paid_first)
            return 0 if pushes else max(bonus or 0, game.blackjack_pays)
        if self.wins_at_once(hand):
            won = len(hand.cards) == game.charlie or (total == 21 and game.twenty_one_wins)
            return max(self.bonus(hand), hand.bets * won)
        if is_blackjack(dealer) and game.hole_card != "enhc":
            return -(hand is seat.hands[-1])
        if hand.surrendered:
            return Fraction(-hand.bets, 2)
        if total > 21 or is_blackjack(dealer):
            return -own
        if dealers == 22 and game.push_22:
            return 0
        if dealers > 21 or total > dealers:
            return hand.bets
        return 0 if total == dealers and not game.ties_lose else -own


def shoe_is_over(game, shoe):
    if rounds := max(game.rule_of - shoe.seats, 2) if game.rule_of else game.rounds_per_shuffle:
        return shoe.rounds == rounds or shoe.dealt + shoe.burnt >= len(shoe.pack)
    return game.cut is not None and shoe.dealt + shoe.burnt >= game.cut
