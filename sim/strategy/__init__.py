"""Strategies: pure functions of what the player can see, and the files that describe them."""
