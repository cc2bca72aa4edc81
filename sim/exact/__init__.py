"""Exact analysis of a fresh shoe.

The analyser
    shoe, hands, tables, kernels: a game as arrays, and the loops over them
    dealer_draws, facing, splits: what hands are worth against one upcard
    choices, edge: a strategy's answers, and its house edge
    many_charts: the edges of thousands of charts at once

Strategies that it finds
    basic, optimal

Charts
    charting, special_rows, index_marks, colours

What the commands report
    one_hand, mistakes, outcomes, variations, removal, efficiency, side_odds
    frames: those as DataFrames
"""
