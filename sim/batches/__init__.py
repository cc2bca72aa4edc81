"""A batch is a grid of rules, penetrations, strategies and bets, which resumes from a folder.

Start at `batch.batch`.
"""
