"""The compiled engine: tabulation, dealing, the kernels and their tallies."""
