"""Compiling kernels with numba, caching them on disk, and compiling them ahead on idle cores.

Start at `kernels`, which has the decorators that the rest of the package uses.
"""
