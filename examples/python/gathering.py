"""Kernels in which many threads feed few results."""

import mlir_warp as mw


class Candidate(mw.Struct):
    value: mw.f32
    at: mw.i32


def block_argmax(w: mw.Warp, mine: Candidate) -> Candidate:
    # `a` comes from lower threads than `b`, so a tie keeps the first.
    return w.block_reduce(mine, lambda a, b: mw.where(b.value > a.value, b, a))


@mw.kernel(block=64)
def argmax(w: mw.Warp, data: mw.Buffer[mw.f32], out: mw.Buffer[mw.i32]) -> None:
    """The first index of the largest of 64 values."""
    i = mw.thread_id()
    best = block_argmax(w, Candidate(data[i], mw.i32(i)))
    with mw.if_(i == 0):
        out[0] = best.at


@mw.kernel(block=128)
def compact(
    w: mw.Warp, data: mw.Buffer[mw.i32], out: mw.Buffer[mw.i32], count: mw.Buffer[mw.i32]
) -> None:
    """Copies the positive values to the front of `out`, with one atomic for each warp."""
    v = data.get(mw.global_id(), 0)
    keep = v > 0
    kept = w.ballot(keep)
    reserved = mw.var(mw.i32(0))
    with mw.if_(w.elect()):
        reserved.value = count.atomic(0, "add", kept.count())
    start = w.broadcast(reserved)
    with mw.if_(keep):
        out[start + kept.count_below(w.rank())] = v


@mw.kernel
def histogram(w: mw.Lanes, keys: mw.Buffer[mw.i32], counts: mw.Buffer[mw.i32]) -> None:
    """Counts each key, with one atomic for the lanes that share it. Any block size will do."""
    i = mw.global_id()
    with w.split(i < keys.shape[0]) as busy:
        key = keys[i]
        peers = busy.group(key)
        with mw.if_(peers.elect()):
            counts.atomic(key, "add", peers.size())


@mw.kernel(block=256)
def two_stage_sum(w: mw.Warp, data: mw.Buffer[mw.f32], partial: mw.Buffer[mw.f32]) -> None:
    """One sum for each block: `block_reduce` written out."""
    warp_sums = mw.shared(mw.f32, 8)
    thread, leader = mw.thread_id(), w.elect()
    mine = mw.var(mw.f32(0))
    with mw.for_(mw.global_id(), data.shape[0], mw.grid_dim() * mw.block_dim()) as i:
        mine += data[i]
    warp_sum = w.reduce(mine, "add")
    with mw.if_(leader):
        warp_sums[mw.warp_id()] = warp_sum
    mw.barrier()

    with mw.if_(mw.warp_id() == 0):
        part = mw.var(mw.f32(0))
        with mw.if_(thread < mw.block_dim() // w.size()):
            part.value = warp_sums[thread]
        total = w.reduce(part, "add")
        with mw.if_(leader):
            partial[mw.block_id()] = total
