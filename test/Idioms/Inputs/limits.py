"""References for the kernels of Limits/."""

from conditions import THREADS, first_n_warps, positive_warp_sum
from reference import reference, totals

__all__ = ["first_n_tiles", "first_n_warps", "low_half_sum", "positive_warp_sum"]


@reference(grid=16, row=8)
def low_half_sum(c):
    halves = totals(c.data[:THREADS].reshape(-1, 16)).copy()
    halves[1::2] = 0
    c.write(halves)


@reference(grid=16, row=8)
def first_n_tiles(c):
    c.write(totals(c.data[:THREADS].reshape(-1, 8))[: c.n])
