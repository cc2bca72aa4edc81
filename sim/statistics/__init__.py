"""This package turns a run's tallies into its figures, each with its standard error.

Start at `pricing.price`. An `estimate.Estimate` carries its error through arithmetic, which is how
the difference between two runs on the same shoes comes out paired.
"""
