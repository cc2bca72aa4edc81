"""This package has the back ends for a CPU, and their kernels.

Each plays a block of shoes side by side, one to a lane. From the narrowest to the most general they
are `lockstep`, `recorded_lockstep` and `scalar`, and `asked_table` plays the strategies that can't
be tables. All are written in the operations of `vectors`.
"""
