"""Batches: grids of rules, penetrations, strategies and ramps, resumable from a folder."""
