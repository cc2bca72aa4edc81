"""Saving runs and opening them again, whichever release saved them.

docs/saved-results.md describes the format.
"""
