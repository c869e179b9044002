"""References for the kernels of Shapes/."""

import numpy as np
from conditions import first_n_warps
from reference import Reference, reference, totals

__all__ = ["first_n_warps"]


def sum_rows_of_100(c):
    c.write(c.rows(100).sum(axis=1))


def total_rows_of_32(c):
    c.write(totals(c.rows(32)))


def total_warps_in_rows_of_64(c):
    c.write(totals(c.rows(64).reshape(-1, c.width)))


def total_warps(c):
    c.write(totals(c.runs(c.width)))


warp_per_row = subgroup_ids = Reference(sum_rows_of_100, warps_of=128, row=100)
block_2d = linear_id_3d = Reference(total_rows_of_32, block=4, row=32)
grid_stride_rows = Reference(total_rows_of_32, grid=2, row=32)
block_3d = casts = Reference(total_warps_in_rows_of_64, block=2, row=64)
launch = Reference(total_warps_in_rows_of_64, block=2, row=64, arguments=("n", "in", "out"))
global_id = Reference(total_warps, block=128)
recursion = Reference(total_warps, block=64)


@reference(grid=2)
def grid_stride_padded(c):
    c.write(c.runs(32).sum(axis=1))


@reference(block=256)
def tree_then_warp(c):
    c.write(c.runs(256).sum(axis=1))


@reference(block=64)
def while_on_ballot(c):
    def fold(items):
        return sum(int(v) * 3**k for k, v in enumerate(items[items > 0][::-1])) % 2**32

    c.write(np.uint32([fold(items) for items in c.runs(c.width)]).view(np.int32).repeat(c.width))


@reference(grid=2, row=128)
def block_work_queue(c):
    c.write([c.n + c.grid, *c.rows(128).sum(axis=1)])


@reference(grid=2, row=100)
def elect_and_broadcast(c):
    c.write([c.n + c.grid * 128 // c.width, *c.rows(100).sum(axis=1)])


def build_table(data):
    """Makes the first 256 items a table that is 7/8 full, and the others keys, half in it."""
    data[256:] = 1 + np.arange(data.size - 256) * 37 % 448
    data[:256] = 0
    for key in range(1, 448, 2):
        slots = (key * 40 + np.arange(256)) % 256
        data[slots[data[slots] == 0][0]] = key
    return data


@reference(block=8, prepare=build_table)
def hash_probe(c):
    slots = {key: slot for slot, key in enumerate(c.data[:256])}
    c.write([slots.get(key, -1) for key in c.data[256 : 256 + c.n]])


@reference(block=128)
def index_switch(c):
    warps = c.runs(32, 128)
    warps[0::4] = totals(warps[0::4])
    warps[1::4] = warps[1::4].cumsum(axis=1)
    c.write(warps)


@reference(block=4, row=96)
def affine(c):
    c.write(c.rows(96).sum(axis=1))


@reference(block=4, row=96)
def cf_loop(c):
    parts = c.rows(96).reshape(-1, 3, 32)
    is_reached = (parts == 50).any(axis=2).cumsum(axis=1) == 0
    c.write((parts.sum(axis=2) * (is_reached & (parts[..., 0] >= 0))).sum(axis=1))


@reference(block=64)
def cf_reconverge(c):
    ones = np.int32([int(v).bit_count() for v in c.runs(c.width).view(np.uint32).flat])
    c.write(totals(np.where(ones > 16, -ones, ones).reshape(-1, c.width)))


@reference(block=4, row=96)
def cf_return_in_loop(c):
    hits = c.rows(96) == 50
    c.write((hits.argmax(axis=1) + 1) * hits.any(axis=1))


@reference(warps_of=128, row=64)
def helpers(c):
    c.write(totals(c.rows(c.width)))


@reference(block=64)
def helper_on_any_group(c):
    warps = c.runs(c.width)
    result = np.ptp(warps.reshape(-1, 8), axis=1).repeat(8).reshape(warps.shape)
    for items, row in zip(warps, result, strict=True):
        row += np.ptp(items)
        if (items > 0).any():
            row[items > 0] += np.ptp(items[items > 0])
    c.write(result)
