"""The back ends for a processor, and their kernels.

Back ends, the narrowest first
    lockstep, walk: one seat, plain tallies
    recorded: the same walk, leaving a round record or following moves
    tactical, parking: that walk's moves, for tactics or every cut
    scalar: anything

Cards
    vectors: the operations that every kernel is written in
    generator, dealing: random words, and a block of shoes
    identities, tagging: faces and suits, and a count's tags
    discards: a shoe that runs out in mid-round

A round on the scalar path
    players, seating: what it works on
    seats, supply: deal, play and settle, and keeping the lanes in cards
    tossing, suiting, side_bets, conduct: mixed decisions, pays by suits, side bets and tactics

Tallying a round record
    filing, side_filing: its main bet and its side bet
    card_luck, seats_luck, shoe_luck: measuring luck

For other commands
    session_kernel, session_rounds: `sessions`
    transcribing, trail: `log`
    lone_shoes: live strategies and the Gymnasium environment
"""
