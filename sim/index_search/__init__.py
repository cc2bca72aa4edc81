"""This package finds a count's index plays, by trying rival actions on the same unseen cards.

Start at `indices.indices`. docs/reference/indices.md has the method.
"""
