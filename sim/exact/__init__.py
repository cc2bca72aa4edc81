"""This package analyses a fresh shoe exactly, by enumerating every hand.

Start at `edge.edge`. It asks `hand_values` what each hand is worth against each upcard.
"""
