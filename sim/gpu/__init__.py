"""The GPU back end. Nothing here that needs CUDA is imported until a GPU is asked for.

Start at `backend`. The kernels are in `blocks` and `thread`, and CUDA's own names in `toolkit`.
"""
