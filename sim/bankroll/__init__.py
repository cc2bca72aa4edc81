"""Sessions with a real bankroll: ruin, swings and betting systems.

Start at `sessions.sessions`.
"""
