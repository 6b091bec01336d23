"""Scan and reduce over a sequence that is spread across the ranks of an mpi4py communicator.

Every rank makes the same call on its own items, which follow those of all lower ranks. The call returns when
all ranks are done, and an error on one is raised on all.
"""

from lanefold.mpi._algorithms import exclusive_scan, inclusive_scan, reduce

__all__ = ["exclusive_scan", "inclusive_scan", "reduce"]
