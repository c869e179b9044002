"""The kernels of docs/tutorial.md."""

from typing import Annotated

import mlir_warp as mw


@mw.kernel(block=64)
def warp_sum(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    i = mw.thread_id()
    data[i] = w.reduce(data[i], "add")


@mw.kernel(block=64)
def broken(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    """Breaks the rule `uniform`: all lanes are named, but only 16 arrive."""
    i = mw.thread_id()
    with mw.if_(i < 16):
        data[i] = w.reduce(data[i], "add")


@mw.kernel(block=64)
def split_sum(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    i = mw.thread_id()
    with w.split(i < data.shape[0]) as busy:
        data[i] = busy.reduce(data[i], "add")


@mw.function
def swap(even: Annotated[mw.Lanes, mw.lanes("even")], v: mw.f32) -> mw.f32:
    """Among the even lanes xor 2 stays inside, which the checker proves. Xor 1 would not."""
    return even.shuffle_within(v, "xor", 2)


@mw.kernel(block=64)
def swap_evens(w: mw.Warp, data: mw.Buffer[mw.f32]) -> None:
    i = mw.thread_id()
    with w.split("even") as even:
        data[i] = swap(even, data[i])


@mw.kernel(block=64)
def running_sums(t: mw.Tile4, data: mw.Buffer[mw.i32], rows: mw.index) -> None:
    i = mw.thread_id()
    # A tile takes this branch whole or not at all.
    with mw.if_(i // 4 < rows):
        data[i] = t.scan(data[i], "add")
