"""A finished run as users see it: `Result`, its printed form, and the questions to ask of it.

Start at `result.Result`.
"""
