"""Sessions are played with a real bankroll, to find ruin and swings and to try betting systems.

Start at `sessions.sessions`.
"""
