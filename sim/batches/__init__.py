"""Batches: grids of rules, penetrations, strategies and bets, which resume from a folder.

Start at `batch.batch`.
"""
