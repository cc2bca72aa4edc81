"""This package plays strategies: it sets up the table, shares out the shoes and stops the run.

Start at `simulate.simulate`.
"""
