"""This package is the game in plain Python: rules, cards, hands, payouts and the order of a round.

Each rule is written here once. The engine, the exact analyser and `replay` all ask `round.Game`.
"""
