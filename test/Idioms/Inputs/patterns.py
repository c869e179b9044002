"""References for the kernels of Patterns/."""

import numpy as np
from reference import reference, totals, words


@reference(block=128)
def ballot_before_branch(c):
    warps = c.runs(32)
    result = np.zeros_like(warps)
    for items, row in zip(warps, result, strict=True):
        if (positive := items[items > 0]).size:
            row[items > 0] = positive[0] - positive.min()
    c.write(result)


@reference(block=4, row=32)
def barrier_after_warp_exit(c):
    c.write(c.rows(32)[:, ::-1])


@reference(block=32)
def bitonic_warp_sort(c):
    c.write_items(np.sort(c.runs(32, fill=2**31 - 1)))


@reference(grid=2)
def grid_stride_uniform_bounds(c):
    c.write(words(c.runs(32) > 0))


@reference(block=32)
def guarded_shuffle_down(c):
    c.write(c.runs(32).sum(axis=1))


@reference(grid=2, row=32)
def lane0_fetch_broadcast(c):
    # Each of the 8 warps ends on one ticket past the last row.
    c.write([c.n + 8, *c.rows(32).sum(axis=1)])


@reference(block=4, row=256)
def loaded_row_length(c):
    c.write([(row[1 : 1 + (row[0] & 255)] > 0).sum() for row in c.rows(256)])


@reference(grid=2)
def loop_carried_ballot_mask(c):
    c.write(words(c.runs(32, fill=-1) >= 0))


def sort_tickets(out, c):
    tickets = out[16 : 16 + c.n]
    for key in range(16):
        tickets[c.items & 15 == key] = np.sort(tickets[c.items & 15 == key])
    return out


@reference(block=128, settle=sort_tickets)
def match_any_peers(c):
    for i, key in enumerate(c.items & 15):
        c.out[16 + i] = c.out[key]
        c.out[key] += 1


@reference(block=64)
def subwarp_width_shuffle(c):
    c.write_items(totals(c.runs(8)) - c.runs(8))


@reference(grid=2)
def two_stage_block_reduce(c):
    c.write(c.runs(256, 512).reshape(-1, 2, 256).sum(axis=(0, 2)))


@reference(block=128)
def vote_after_exit(c):
    c.write(words(c.runs(32) != 0))


def sort_kept(out, c):
    out[1 : 1 + out[0]].sort()
    return out


@reference(grid=2, settle=sort_kept)
def warp_aggregated_atomic(c):
    odd = np.flatnonzero(c.items % 2)
    c.write([odd.size, *odd])


@reference(grid=2, row=32)
def warp_id_from_y(c):
    c.write(c.rows(32) == c.rows(32).max(axis=1, keepdims=True))


@reference(block=4, row=100)
def warp_per_row_early_exit(c):
    c.write(c.rows(100).sum(axis=1))


@reference(block=64)
def while_any_loop(c):
    digits = c.runs(32).view(np.uint32)[..., None] // 10 ** np.arange(10) % 10
    c.write_items(digits.max(axis=1).sum(axis=1).repeat(32))
