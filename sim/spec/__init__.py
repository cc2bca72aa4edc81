"""This package holds what a user asks for, checked once and then frozen.

Start at `spec.Spec`. An option is declared, with its default and its help, beside the class that
holds it: in `conditions` if it decides which rounds are played or tallied, and otherwise in `spec`.
`conflicts` has the one table of what can't be combined.
"""
