"""This package plays shoes. A back end plays a `Plan` over a span of them, and returns tallies.

Start at `backend`, which lists the back ends and chooses among them.
"""
