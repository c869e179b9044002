"""Branches, loops, variables and functions, against plain Python."""

import contextlib
import copy
import random
from typing import Annotated

import numpy as np
import pytest

import mlir_warp as mw


def test_while_with_branches(machine):
    @mw.kernel(block=64)
    def collatz(data: mw.Buffer[mw.i32]):
        n, steps, limit = mw.var(data[mw.thread_id()]), mw.var(mw.i32(0)), mw.var(mw.i32(1))
        with mw.while_(lambda: n > limit):
            with mw.if_(n % 2 == 0):
                n //= 2
            with mw.else_():
                n.value = 3 * n + 1
            steps += limit
        data[mw.thread_id()] = steps

    def count(n):
        return 0 if n == 1 else 1 + count(3 * n + 1 if n % 2 else n // 2)

    data = np.arange(1, 65, dtype=np.int32)
    collatz.launch(**machine)(data)
    assert list(data) == [count(n) for n in range(1, 65)]


def random_block(generator, depth):
    """Statements over four variables: (kind, target, source, constant, body, other)."""
    kinds = ["add", "copy"] + (["if", "else", "for", "while", "split", "both"] if depth else [])
    return [
        (
            generator.choice(kinds), generator.randrange(4), generator.randrange(4),
            generator.randrange(1, 4),
            *(random_block(generator, depth - 1) if depth else [] for _ in "ab"),
        )
        for _ in range(generator.randrange(3) + (depth == 3))
    ]  # fmt: skip


def interpret(block, values):
    for kind, target, source, constant, body, other in block:
        if kind == "add":
            values[target] = (values[target] + values[source] + constant) % 1000
        elif kind == "copy":
            values[target] = values[source]
        elif kind in ("for", "while"):
            for _ in range(values[source] % constant):
                interpret(body, values)
        elif values[source] % 4 < constant:
            interpret(body, values)
        elif kind in ("else", "both"):
            interpret(other, values)


def trace(block, values, handle):
    """`handle` is None under a branch or loop, where no split may stand."""
    for kind, target, source, constant, body, other in block:
        if kind == "add":
            values[target].value = (values[target] + values[source] + constant) % 1000
        elif kind == "copy":
            values[target].value = values[source]
        elif kind == "for":
            with mw.for_(values[source] % constant):
                trace(body, values, None)
        elif kind == "while":
            left = mw.var(values[source] % constant)
            with mw.while_(lambda left=left: left > 0):
                trace(body, values, None)
                left -= 1
        else:
            splits = handle is not None and kind in ("split", "both")
            with (handle.split if splits else mw.if_)(values[source] % 4 < constant) as half:
                trace(body, values, half)
            if kind in ("else", "both"):
                with handle.otherwise() if splits else mw.else_() as half:
                    trace(other, values, half)


@pytest.mark.parametrize("seed", range(60))
def test_random_programs(rng, seed):
    block = random_block(random.Random(seed), 3)

    @mw.kernel(block=64)
    def program(w: mw.Warp, data: mw.Buffer2D[mw.i32]):
        values = [mw.var(data[mw.thread_id(), k]) for k in range(4)]
        trace(block, values, w)
        for k in range(4):
            data[mw.thread_id(), k] = values[k]

    data = rng.integers(0, 1000, (64, 4), dtype=np.int32)
    expected = data.tolist()
    for row in expected:
        interpret(block, row)
    program[1](data)
    assert data.tolist() == expected


def test_a_loop_carries_only_what_it_assigns():
    @mw.kernel(block=64)
    def k(out: mw.Buffer[mw.i32]):
        step, total = mw.var(mw.i32(2)), mw.var(mw.i32(0))
        with mw.for_(5):
            total.value = step + total
        out[0] = total

    (loop,) = (op for op in k.module.walk() if op.name == "scf.for")
    assert len(loop.results) == 1


def test_functions_are_made_once_for_each_signature(machine):
    @mw.function
    def spread(h: mw.Lanes, v, bias: mw.i32 = 1):
        return h.reduce(v, "max") - h.reduce(v, "min") + bias, h.size()

    @mw.kernel(block=64)
    def k(w: mw.Warp, data: mw.Buffer[mw.i32]):
        v = data[mw.thread_id()]
        data[mw.thread_id()] = spread(w, v)[0] + spread(w, v, bias=2)[1] + spread(w.tile(4), v)[0]

    assert sum(op.name == "func.func" for op in k.module.walk()) == 2
    data = np.arange(64, dtype=np.int32)
    k.launch(**machine)(data)
    assert (data == 2 * machine["width"] + 4).all()
    assert ".entry k" in k.compile("sm_80").ptx


def test_shared_and_private_memory(machine):
    @mw.function
    def mirrored(scratch: mw.Buffer[mw.i32]):
        return scratch[63 - mw.thread_id()]

    @mw.kernel(block=(64, 1))
    def k(data: Annotated[mw.Buffer[mw.i32], mw.buffer(mw.i32, 64)]):
        scratch = mw.shared(mw.i32, 64)
        with mw.for_(1):
            own = mw.local(mw.i32, (2, 2))
            own[1, 0] = data[mw.thread_id()]
            scratch[mw.thread_id()] = own[1, 0]
        mw.barrier()
        data[mw.thread_id()] = mirrored(scratch)

    data = np.arange(64, dtype=np.int32)
    k.launch(**machine)(data)
    assert list(data) == list(range(63, -1, -1))
    assert k.compile(machine.get("emulate", "sm_75")).asm


def test_ids():
    @mw.kernel(block=(8, 4, 2))
    def k(out: mw.Buffer3D[mw.index]):
        row = mw.global_id("z") * mw.grid_dim(1) * mw.block_dim("y") + mw.global_id("y")
        for n, value in enumerate([mw.lane_id(), mw.warp_id(), mw.warp_size(), mw.block_id("y")]):
            out[row, mw.thread_id(), n] = value

    out = np.zeros((16, 8, 4), np.int64)
    assert k[1, 2](out).blocks == 2
    z, block, y, x = np.indices((2, 2, 4, 8)).reshape(4, 16, 8)
    assert (out == np.stack([y * 8 + x, z, x * 0 + 32, block], axis=2)).all()


@pytest.mark.parametrize(
    ("cls", "dtype", "kind", "function"),
    [
        *((mw.i32, "i4", kind, getattr(np, f"bitwise_{kind}")) for kind in ("and", "or", "xor")),
        *(
            (cls, dtype, kind, function)
            for cls, dtype in [(mw.i32, "i4"), (mw.u32, "u4"), (mw.f32, "f4")]
            for kind, function in [
                ("add", np.add),
                ("mul", np.multiply),
                ("min", np.minimum),
                ("max", np.maximum),
            ]
        ),
    ],
)
def test_atomics(cls, dtype, kind, function):
    @mw.kernel(block=4)
    def k(data: mw.Buffer[cls], out: mw.Buffer[cls]):
        out.atomic(0, kind, data.atomic(mw.thread_id(), "exchange", 9))

    data, out = np.array([-3, 5, 7, 13]).astype(dtype), np.array([5], dtype)
    expected = function.reduce([*out, *data], dtype=dtype)
    k[1](data, out)
    assert out[0] == expected and (data == 9).all()


def test_nesting_has_a_limit():
    def nest(depth):
        module = mw.Module()
        with module.kernel("k", [mw.i1]) as kernel, contextlib.ExitStack() as stack:
            for _ in range(depth):
                stack.enter_context(mw.if_(kernel.arguments[0]))
        return module

    assert nest(200).launch(1, 1)(True).blocks == 1
    with pytest.raises(mw.TraceError, match="limit of 200"):
        nest(201)


def test_variables_are_assigned_together():
    @mw.kernel(block=1)
    def k(data: mw.Buffer[mw.i32]):
        a, b = mw.var(data[0]), mw.var(data[1])
        a.value, b.value = b.value, a.value
        with mw.while_(lambda: b != 0):
            a.value, b.value = b, a % b
        with mw.for_(2):
            a **= 2
        data[0] = a

    data = np.int32([12, 18])
    k[1](data)
    assert data[0] == np.gcd(12, 18) ** 4


def test_a_closure_may_read_a_name_that_the_trip_has_bound():
    @mw.kernel(block=1)
    def k(data: mw.Buffer[mw.i32]):
        def doubled():
            return 2 * x

        x = data[0]
        with mw.for_(3) as i:
            x = data[i]
            data[i] = doubled()

    data = np.int32([1, 2, 3])
    k[1](data)
    assert list(data) == [2, 4, 6]


def test_a_copy_of_a_variable_is_another_variable():
    @mw.kernel(block=1)
    def k(data: mw.Buffer[mw.i32]):
        first = mw.var(data[0])
        second = copy.copy(first)
        first += 1
        data[0], data[1] = first, second

    data = np.int32([5, 0])
    k[1](data)
    assert list(data) == [6, 5]
