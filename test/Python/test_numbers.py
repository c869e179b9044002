"""Operators, conversions and functions, against NumPy."""

import itertools
import math
import operator

import numpy as np
import pytest

import mlir_warp as mw

INTEGERS = {
    mw.i8: "i1", mw.i16: "i2", mw.i32: "i4", mw.i64: "i8", mw.index: "i8",
    mw.u8: "u1", mw.u16: "u2", mw.u32: "u4", mw.u64: "u8",
}  # fmt: skip
FLOATS = {mw.f16: "f2", mw.f32: "f4", mw.f64: "f8"}
DTYPES = {**INTEGERS, **FLOATS, mw.i1: "?"}
COMPARISONS = [getattr(operator, name) for name in "eq ne lt le gt ge".split()]


def apply(function, *columns):
    """Runs `function` on the elements of each (type, array) pair."""
    module = mw.Module()
    with module.function("probe", [cls for cls, _ in columns]) as probe:
        result = type(function(*probe.arguments))
    with module.kernel("k", [*(mw.Buffer[cls] for cls, _ in columns), mw.Buffer[result]]) as kernel:
        *inputs, output = kernel.arguments
        output[mw.global_id()] = function(*(each[mw.global_id()] for each in inputs))
    out = np.zeros(len(columns[0][1]), DTYPES[result])
    module.launch(1, len(out))(*(array for _, array in columns), out)
    return out


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def edge_pairs(dtype):
    if dtype[0] == "f":
        values = [0.0, -0.0, 1.5, -3.25, 1000, math.inf, math.nan]
    else:
        info = np.iinfo(dtype)
        values = [info.min + 1, info.max, 1, 2, 7, 100, *([-1, -7, -8] if info.min else [128])]
    return np.array(list(itertools.product(values, values)), dtype).T.copy()


@pytest.mark.parametrize("cls", INTEGERS)
def test_integer_operators(cls):
    a, b = edge_pairs(DTYPES[cls])
    for name in "add sub mul floordiv mod and_ or_ xor".split():
        function = getattr(operator, name)
        same(apply(function, (cls, a), (cls, b)), function(a, b))
        for constant in (1, 3, 8):
            same(apply(lambda x: function(x, constant), (cls, a)), function(a, constant))
            same(apply(lambda x: function(constant, x), (cls, a)), function(constant, a))
    for function in (
        *COMPARISONS,
        lambda x, y: -x + ~y,
        lambda x, y: abs(x) ** 3 + (y << 2) + (x >> 3),
    ):
        same(apply(function, (cls, a), (cls, b)), function(a, b))
    same(apply(mw.minimum, (cls, a), (cls, b)), np.minimum(a, b))
    same(apply(mw.maximum, (cls, a), (cls, b)), np.maximum(a, b))


@pytest.mark.parametrize("cls", FLOATS)
def test_float_operators(cls):
    a, b = edge_pairs(DTYPES[cls])
    arithmetic = operator.add, operator.sub, operator.mul, operator.truediv
    with np.errstate(all="ignore"):
        for function in (*arithmetic, *COMPARISONS, lambda x, y: 2 / -x + abs(y) ** 2):
            same(apply(function, (cls, a), (cls, b)), function(a, b))
    for name in ("minimum", "maximum", "fmin", "fmax"):
        same(apply(getattr(mw, name), (cls, a), (cls, b)), getattr(np, name)(a, b))
    for name in ("isnan", "isinf"):
        same(apply(getattr(mw, name), (cls, a)), getattr(np, name)(a))


def test_functions(rng):
    x = rng.random(16) * 5
    references = {"rsqrt": lambda x: x**-0.5, "erf": np.vectorize(math.erf)}
    for name in "exp exp2 log log2 sqrt rsqrt sin cos tanh erf floor ceil rint".split():
        expected = (references.get(name) or getattr(np, name))(x)
        np.testing.assert_allclose(apply(getattr(mw, name), (mw.f64, x)), expected)
    np.testing.assert_allclose(
        apply(lambda v: mw.fma(v**1.5, 2**v, 1), (mw.f64, x)), x**1.5 * 2**x + 1
    )
    bits = np.uint8([0, 1, 0b00101100, 255])
    assert list(apply(mw.popcount, (mw.u8, bits))) == [0, 1, 3, 8]
    assert list(apply(mw.leading_zeros, (mw.u8, bits))) == [8, 7, 2, 0]
    assert list(apply(mw.trailing_zeros, (mw.u8, bits))) == [8, 0, 2, 0]
    same(apply(lambda v: v.bitcast(mw.u64), (mw.f64, x)), x.view("u8"))


@pytest.mark.parametrize("source", DTYPES)
def test_conversions(source):
    for target, dtype in DTYPES.items():
        is_partial = source in FLOATS and target in INTEGERS
        values = np.array([0, 1, 2.75, 100] + ([] if is_partial else [-1, -100]))
        values = (
            values.astype(DTYPES[source])
            if source in FLOATS
            else values.astype("i8").astype(DTYPES[source])
        )
        with np.errstate(over="ignore"):
            same(apply(target, (source, values)), values.astype(dtype))


def test_equal_constants_keep_their_signs():
    ones = np.float32([1])
    result = apply(lambda x: mw.minimum(x / 0.0, x / -0.0), (mw.f32, ones))
    same(result, np.float32([-np.inf]))


def test_truth_values():
    a, b = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], bool)
    for function in (
        operator.and_,
        operator.or_,
        operator.xor,
        operator.eq,
        lambda x, y: ~x & y | False,
    ):
        same(apply(function, (mw.i1, a), (mw.i1, b)), function(a, b))


def test_mixed_types():
    small, wide, real = np.int8([-3, 5]), np.int64([2**40, -1]), np.float32([0.5, 2])
    same(apply(operator.add, (mw.i8, small), (mw.i64, wide)), small + wide)
    same(apply(operator.add, (mw.u8, small.view("u1")), (mw.index, wide)), small.view("u1") + wide)
    same(apply(operator.mul, (mw.i8, small), (mw.f32, real)), small * real)
    same(apply(lambda x: np.float32(3) * x - np.int64(1), (mw.f32, real)), 3 * real - 1)
    same(apply(lambda x: mw.where(x > 1, x, 7), (mw.f32, real)), np.float32([7, 2]))
    same(apply(lambda x: mw.u64(2**64 - 1) - x, (mw.u64, np.uint64([1]))), np.uint64([2**64 - 2]))
    same(
        apply(lambda x: mw.i64((mw.i128(-(2**100)) * x) >> 99), (mw.i8, small)), np.int64([6, -10])
    )


def test_ids_round_down_and_compare_as_signed():
    ids, zeros = np.arange(8), np.zeros(8, "i8")
    for function in (
        lambda i: (i - 5) // 3,
        lambda i: (i - 5) % 4,
        lambda i: i - 1 >= 0,
        lambda i: i // -3,
        lambda i: i % 3,
    ):
        same(apply(lambda _: function(mw.thread_id()), (mw.i64, zeros)), function(ids))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda: mw.i32(1) / 2, "use '//'"),
        (lambda: mw.i32(1) * 0.5, "cannot meet 0.5"),
        (lambda: mw.i32(1) + mw.u32(1), "no common type"),
        (lambda: mw.i32(1) < 2**31, "does not fit i32"),
        (lambda: mw.u8(-1), "does not fit u8"),
        (lambda: mw.i32(1) // 0, "division by zero"),
        (lambda: mw.i1(True) + mw.i1(True), "i1 has no '\\+'"),
        (lambda: mw.f32(1) & 1, "f32 has no '&'"),
        (lambda: mw.exp(mw.i32(1)), "takes a float"),
        (lambda: mw.where(mw.i1(True), 1, 2), "the type is unknown"),
        (lambda: mw.f32(1).bitcast(mw.i64), "cannot read the bits"),
        (lambda: mw.f32("1"), "expected f32"),
        (lambda: mw.Float(1), "family of types"),
    ],
)
def test_refusals(function, message):
    with pytest.raises(mw.TraceError, match=message), mw.Module().kernel("k"):
        function()


@pytest.mark.parametrize(
    ("cls", "fits", "too_large"),
    [
        (mw.f8e4m3fn, 464, 465),
        (mw.f8e5m2, 61439, 61440),
        (mw.f16, 65519.9, 65520),
        (mw.bf16, 3.396e38, 3.397e38),
        (mw.f32, 3.4028235e38, 3.4028236e38),
        (mw.f64, 1.7976931348623157e308, 10**400),
    ],
)
def test_a_literal_does_not_become_infinite(cls, fits, too_large):
    @mw.kernel(block=1)
    def k(out: mw.Buffer[mw.f64]):
        out[0] = cls(-fits)
        cls(math.inf)
        with pytest.raises(mw.TraceError, match=f"does not fit {cls.__name__}"):
            cls(-too_large)

    out = np.zeros(1)
    k[1](out)
    assert out[0] == pytest.approx(-fits, rel=0.1)
