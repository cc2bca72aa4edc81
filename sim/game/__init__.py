"""The game in plain Python: its rules, cards, hands and payouts, and the order of a round.

Each rule is written here once. The engine, the exact analyser and `replay` all ask `round.Game`.
"""
