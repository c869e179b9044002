"""References for the fixed kernels of Bugs/."""

import numpy as np
from reference import reference, totals


@reference(grid=2)
def activemask_as_membership(c):
    c.write(np.tile((c.runs(128) & 1).reshape(-1, 4, 32).sum(axis=(0, 2)), c.grid))


@reference(block=128)
def barrier_in_both_arms(c):
    blocks = c.runs(128).reshape(-1, 4, 32)
    blocks[:, 1:] ^= blocks[:, :1]
    c.write_items(blocks)


@reference(block=32)
def barrier_in_lane_branch(c):
    cells = c.runs(32)
    cells[:, 1::2] = np.roll(cells, -3, axis=1)[:, ::2]
    c.write_items(cells)


@reference(grid=2)
def barrier_warp_varying_loop(c):
    rotated = (np.roll(items, trip) for trip, items in enumerate(c.runs(128)))
    c.write(np.tile(sum(rotated, np.zeros(128, int)), c.grid))


@reference(block=64)
def caller_not_in_mask(c):
    equal = c.items[:-1] == c.items[1:]
    equal[31::32] = False
    c.write(equal)


@reference(block=128)
def full_mask_in_branch(c):
    c.write((c.runs(128) > 0).sum(axis=1))


@reference(block=4, row=32)
def group_mask_overshift(c):
    c.write(c.rows(32).sum(axis=1))


@reference(grid=2)
def lane_varying_trip_count(c):
    c.write([np.count_nonzero(c.items)] * c.grid)


@reference(block=128)
def mask_literal_too_short(c):
    c.write(c.items ^ (np.arange(c.n) // 32 % 4))


@reference(block=64)
def mask_set_on_one_path(c):
    c.write_items(c.runs(8).cumsum(axis=1))


@reference(block=180)
def partial_last_warp(c):
    c.write(np.add.reduceat(c.runs(180), range(0, 180, 32), axis=1))


@reference(block=1, row=6)
def reduce_inside_lane_guard(c):
    c.write(totals(c.rows(6)) - c.rows(6))


@reference(block=256)
def second_stage_full_mask(c):
    c.write_items(c.runs(256).cumsum(axis=1))


@reference(block=128)
def shuffle_after_return(c):
    c.write_items(np.roll(c.runs(32), -1, axis=1))


@reference(block=32)
def shuffle_in_both_arms(c):
    c.write_items(c.runs(32)[:, [0, 6] * 16])


@reference(block=256)
def source_outside_mask(c):
    c.write(c.runs(256).sum(axis=1))


@reference(block=64)
def syncwarp_in_elected_lane(c):
    c.write_items((c.runs(64)[:, 0] ^ c.runs(64)[:, 32]).repeat(64))


@reference(block=64)
def tile_mask_wrong_index(c):
    c.write(c.runs(8).sum(axis=1))
