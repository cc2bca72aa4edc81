"""A study sets several runs side by side, and finds what varies and what that is worth.

Start at `study`. The DataFrames that users get are in `frames`.
"""
