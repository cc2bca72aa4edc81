"""Playing strategies: setting up the table, sharing out the shoes, and knowing when to stop.

Start at `simulate.simulate`.
"""
