"""Several runs side by side, as in a comparison or a batch: what varies, and what that is worth.

Start at `study`. The DataFrames that users get are in `frames`.
"""
