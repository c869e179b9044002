"""Kernels that give each row of a matrix to a warp, a tile or a block."""

import math

import mlir_warp as mw


@mw.kernel(block=128)
def softmax(w: mw.Warp, x: mw.Buffer2D[mw.f32], out: mw.Buffer2D[mw.f32]) -> None:
    """A warp takes a row. Launch at least one block for every two rows."""
    rows, columns = x.shape
    row, lane = mw.global_id() // w.size(), w.rank()
    with mw.if_(row < rows):
        largest, total = mw.var(mw.f32(-math.inf)), mw.var(mw.f32(0))
        with mw.for_(lane, columns, w.size()) as i:
            largest.value = mw.fmax(largest, x[row, i])
        shift = w.reduce(largest, "maxnumf")
        with mw.for_(lane, columns, w.size()) as i:
            out[row, i] = power = mw.exp(x[row, i] - shift)
            total += power
        divisor = w.reduce(total, "add")
        with mw.for_(lane, columns, w.size()) as i:
            out[row, i] /= divisor


@mw.kernel(block=128)
def rms_norm(
    w: mw.Warp,
    x: mw.Buffer2D[mw.f32],
    weight: mw.Buffer[mw.f32],
    epsilon: mw.f32,
    out: mw.Buffer2D[mw.f32],
) -> None:
    """A block takes one row at a time, so any grid will do."""
    rows, columns = x.shape
    with mw.for_(mw.block_id(), rows, mw.grid_dim()) as row:
        squares = mw.var(mw.f32(0))
        with mw.for_(mw.thread_id(), columns, mw.block_dim()) as i:
            squares += x[row, i] ** 2
        scale = mw.rsqrt(w.block_reduce(squares, "add") / columns + epsilon)
        with mw.for_(mw.thread_id(), columns, mw.block_dim()) as i:
            out[row, i] = x[row, i] * scale * weight[i]


@mw.kernel(block=128)
def spmv(
    t: mw.Tile8,
    row_starts: mw.Buffer[mw.i32],
    columns: mw.Buffer[mw.i32],
    values: mw.Buffer[mw.f32],
    x: mw.Buffer[mw.f32],
    y: mw.Buffer[mw.f32],
) -> None:
    """y = A * x for a matrix in CSR form. Launch at least one block for every 16 rows."""
    row = mw.global_id() // 8
    with mw.if_(row < y.shape[0]):
        mine = mw.var(mw.f32(0))
        with mw.for_(row_starts[row] + t.rank(), row_starts[row + 1], 8) as i:
            mine.value = mw.fma(values[i], x[columns[i]], mine)
        dot = t.reduce(mine, "add")
        with mw.if_(t.elect()):
            y[row] = dot


@mw.kernel(block=128)
def top_k(
    t: mw.Tile32, scores: mw.Buffer2D[mw.f32], top: mw.Buffer2D[mw.f32], at: mw.Buffer2D[mw.i32]
) -> None:
    """The up to 32 largest scores of each row, and their columns. A block takes four rows."""
    rows, columns = scores.shape
    row, position = mw.global_id() // 32, t.rank()
    with mw.if_(row < rows):
        best, best_at = mw.var(mw.f32(-math.inf)), mw.var(mw.i32(-1))
        with mw.for_(0, columns, 32) as base:
            column = base + position
            new, new_at = t.sort(scores.get((row, column), -math.inf), mw.i32(column))
            # The larger of each pair from a rising and a falling run are the best 32 of the 64.
            better = new > best
            kept = mw.where(better, new, best), mw.where(better, new_at, best_at)
            best.value, best_at.value = t.sort(*kept, descending=True)
        with mw.if_(position < top.shape[1]):
            top[row, position], at[row, position] = best, best_at
