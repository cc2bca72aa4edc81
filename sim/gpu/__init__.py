"""This package plays on a GPU. Nothing that needs CUDA is imported until one is asked for.

Start at `backend`. The kernels are in `blocks` and `thread`, and CUDA's own names in `toolkit`.
"""
