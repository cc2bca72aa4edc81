"""Playing shoes. A back end plays a `plan.Plan` over a span of shoes, and returns tallies.

Start at `backend`, which lists the back ends and chooses among them.
"""
