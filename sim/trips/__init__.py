"""A trip is several games on one bankroll, planned together and judged by the player's own log.

Start at `trip.trip`.
"""
