"""Exact analysis of a fresh shoe."""
