"""References for Conditions/: a warp sums its items if a condition holds for it."""

import numpy as np
from reference import Reference, totals

THREADS = 16 * 128
WARPS = np.arange(THREADS // 32)


def sum_where(is_taken):
    def compute(c):
        items = c.data[:THREADS].reshape(-1, 32)
        c.write(totals(items) * is_taken(c.n, items)[:, None])

    return Reference(compute, grid=16, row=8)


first_warp = sum_where(lambda n, items: WARPS % 4 == 0)
second_warp = sum_where(lambda n, items: WARPS % 4 == 1)
third_warp = sum_where(lambda n, items: WARPS % 4 == 2)
first_n_warps = sum_where(lambda n, items: n > WARPS)
first_n_triples = sum_where(lambda n, items: n // 4 * 3 > WARPS)
whole_warps_below_n = sum_where(lambda n, items: n // 32 > WARPS)
warps_that_start_below_n = sum_where(lambda n, items: n > WARPS * 32)
warp_n = sum_where(lambda n, items: n == WARPS)
positive_warp_item = sum_where(lambda n, items: items.flat[WARPS] > 0)
positive_warp_sum = sum_where(lambda n, items: items.sum(axis=1) > 0)
