"""This package is a finished run as users see it: `Result`, its text, and questions to ask of it.

Start at `result.Result`.
"""
