"""This package saves runs and opens them again, whichever release saved them.

`archive.py` is the container, `saved_runs.py` puts runs into it, and `migrations.py` brings the
files of earlier releases up to date. docs/reference/saved-results.md describes the format.
"""
