"""Splits, merges, tiles and shuffles. Each kernel is its namesake in examples/."""

import mlir_warp as mw


@mw.kernel(block=64)
def overview(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    i = mw.thread_id()
    v = data[i]
    r = mw.var(v)
    with w.split("even"):
        r += v
    total = w.tile(16).reduce(w.shuffle(r, "xor", 1), "add")
    with w.split(total > v) as big:
        data[i] = big.scan(total, "add")


@mw.kernel(block=64)
def even_odd(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    """The even lanes get the odd lanes' maximum, and the odd lanes the even lanes' sum."""
    i = mw.thread_id()
    v = mw.var(data[i])
    with w.split("even") as even:
        v.value = even.reduce(v, "add")
    with w.otherwise() as odd:
        v.value = odd.reduce(v, "max")
    data[i] = w.shuffle(v, "xor", 1)


@mw.kernel(block=64)
def data_split(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    """Each positive value becomes the sum of such values, and each other the least of those."""
    i = mw.thread_id()
    v = mw.var(data[i])
    with w.split(v > 0) as positive:
        v.value = positive.reduce(v, "add")
    with w.otherwise() as others:
        v.value = others.reduce(v, "min")
    data[i] = v


@mw.kernel(block=64)
def nested_splits(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    """Quarters that regroup in another order than they were made need `diverge` and `merge`."""
    i = mw.thread_id()
    v = data[i]
    even, odd = w.diverge("even")
    even_low, even_high = even.diverge("low_half")
    odd_low, odd_high = odd.diverge("low_half")
    with even_low.on() as swapped:
        swapped.yield_(even_low.shuffle_within(v, "xor", 2))
    low, low_value = mw.merge(even_low, odd_low, (swapped.result, v))
    high = mw.merge(even_high, odd_high)
    with low.on() as prefix:
        prefix.yield_(low.scan(low_value, "add"))
    _, data[i] = mw.merge(low, high, (prefix.result, v))


@mw.kernel(block=64)
def tiles(w: mw.Warp, data: mw.Buffer[mw.i32]) -> None:
    """Each lane gets the sum of its 16, less the largest of its 8."""
    i = mw.thread_id()
    v, sixteen = data[i], w.tile(16)
    data[i] = sixteen.reduce(v, "add") - sixteen.tile(8).reduce(v, "max")


@mw.kernel(block=64)
def shuffle_f64(w: mw.Warp, data: mw.Buffer[mw.f64]) -> None:
    """Subtracts from each value the one in the lane below it."""
    i = mw.thread_id()
    v = data[i]
    data[i] = v - w.shuffle_or(v, "up", 1, 0.0)
