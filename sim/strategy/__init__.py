"""A strategy is a pure function of what the player can see.

Start at `strategy.Strategy`. A `policy.Policy` is a strategy at one table, and is all that the
engine and the exact analyser ever ask.
"""
