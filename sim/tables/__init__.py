"""This package turns a strategy into a program, which is plain arrays that any back end can play.

Start at `program.compile_program`. `encoding` has the layout of the state table.
"""
