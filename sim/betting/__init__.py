"""This package says what is bet and what it risks: ramps, stakes, the best ramp, and ruin.

Bets change no card, so all of this is worked out from a run's tallies after it has been played.
"""
