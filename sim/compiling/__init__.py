"""This package compiles kernels with numba, caches them on disk, and works ahead on idle cores.

Start at `kernels`, which has the decorators that the rest of the package uses.
"""
