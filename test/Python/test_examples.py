"""The kernels of examples/python, against NumPy."""

import inspect
import pickle
import shutil

import butterfly
import gathering
import lanes
import numpy as np
import pytest
import rows
import tutorial

import mlir_warp as mw

SIZES = (0, 1, 31, 33, 300)
KERNELS = {
    name: value
    for module in (butterfly, gathering, lanes, rows, tutorial)
    for name, value in vars(module).items()
    if isinstance(value, mw.Kernel) and name != "broken"
}


def blocks(items, per_block):
    return -(-items // per_block)


def totals(combine, values, size):
    return combine(values.reshape(-1, size), axis=1).repeat(size)


def in_place(kernel, machine, data, *more):
    result = data.copy()
    kernel.launch(1, **machine)(result, *more)
    return result


@pytest.fixture
def data(rng):
    return rng.integers(-50, 50, 64, dtype=np.int32)


@pytest.mark.parametrize("name", KERNELS)
def test_compiles_for_both_vendors(name):
    assert f".amdhsa_kernel {name}" in KERNELS[name].compile("gfx942").asm
    if name not in ("softmax", "rms_norm") or shutil.which("ptxas"):
        assert f".entry {name}" in KERNELS[name].compile("sm_90").ptx


def test_kernels_are_pickled_by_name():
    assert pickle.loads(pickle.dumps(rows.softmax)) is rows.softmax


def test_lengths():
    assert len(inspect.getsourcelines(butterfly.butterfly.__wrapped__)[0]) < 10
    assert len(inspect.getsourcelines(rows.softmax.__wrapped__)[0]) < 20


def test_tutorial(machine, data):
    width = machine["width"]
    assert (in_place(tutorial.warp_sum, machine, data) == totals(np.sum, data, width)).all()
    assert (in_place(tutorial.split_sum, machine, data[:5]) == data[:5].sum()).all()
    order = [i if i % 2 else i ^ 2 for i in range(64)]
    assert (in_place(tutorial.swap_evens, machine, data.astype(np.float32)) == data[order]).all()
    expected = [*data[:8].reshape(2, 4).cumsum(axis=1).ravel(), *data[8:]]
    assert (in_place(tutorial.running_sums, machine, data, 2) == expected).all()


def test_tutorial_bug(data):
    with pytest.raises(mw.RuleError, match=r"waits for lanes 16-31, which skip it \[uniform\]"):
        tutorial.broken[1](data)
    with pytest.raises(mw.SimulationError, match="waits for absent lanes 16-31"):
        tutorial.broken.launch(check=False)(data)


def test_butterfly(machine, data):
    result = in_place(butterfly.butterfly, machine, data.astype(np.float32))
    assert (result == totals(np.sum, data, 32)).all()


def test_overview(machine, data):
    sums = totals(np.sum, (data * np.tile([2, 1], 32))[np.arange(64) ^ 1], 16)
    big = sums > data
    prefixes = (sums * big).reshape(-1, machine["width"]).cumsum(axis=1).ravel()
    assert (in_place(lanes.overview, machine, data) == np.where(big, prefixes, data)).all()


def test_even_odd(machine, data):
    pairs = data.reshape(-1, machine["width"] // 2, 2)
    expected = np.stack([pairs[..., 1].max(axis=1), pairs[..., 0].sum(axis=1)], axis=1)
    assert (in_place(lanes.even_odd, machine, data).reshape(pairs.shape) == expected[:, None]).all()


def test_data_split(machine, data):
    for given in (data, abs(data) + 1, -abs(data)):
        warps = given.reshape(-1, machine["width"])
        expected = [np.where(each > 0, each[each > 0].sum(), each.min()) for each in warps]
        assert (in_place(lanes.data_split, machine, given) == np.ravel(expected)).all()


def test_nested_splits(machine, data):
    low = np.arange(machine["width"] // 2)
    expected = data.reshape(-1, machine["width"]).copy()
    expected[:, low] = expected[:, np.where(low % 2, low, low ^ 2)].cumsum(axis=1)
    assert (in_place(lanes.nested_splits, machine, data) == expected.ravel()).all()


def test_tiles(machine, data):
    expected = totals(np.sum, data, 16) - totals(np.max, data, 8)
    assert (in_place(lanes.tiles, machine, data) == expected).all()


def test_shuffle_f64(machine, rng):
    values = rng.standard_normal(64)
    expected = np.diff(values.reshape(-1, machine["width"]), prepend=0.0)
    assert (in_place(lanes.shuffle_f64, machine, values) == expected.ravel()).all()


@pytest.mark.parametrize("shape", [(5, size) for size in SIZES] + [(33, 3)])
def test_softmax_and_rms_norm(machine, rng, shape):
    x, weight = rng.standard_normal(shape, np.float32) + 100, rng.random(shape[1], np.float32)
    out = np.full_like(x, np.nan)
    rows.softmax.launch(blocks(shape[0], 2), **machine)(x, out)
    powers = np.exp(x.astype(float))
    np.testing.assert_allclose(out, powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)

    rows.rms_norm.launch(2, **machine)(x, weight, 0.125, out)
    means = (x.astype(float) ** 2).sum(axis=1, keepdims=True) / max(1, shape[1])
    np.testing.assert_allclose(out, x / np.sqrt(means + 0.125) * weight, rtol=1e-5)


@pytest.mark.parametrize("size", SIZES)
def test_spmv(machine, rng, size):
    present = rng.random((size, 40)) < rng.random((size, 1))
    matrix, x = rng.random((size, 40), np.float32) * present, rng.random(40, np.float32)
    starts, y = np.int32([0, *present.sum(axis=1).cumsum()]), np.full(size, np.nan, np.float32)
    columns = present.nonzero()[1].astype(np.int32)
    rows.spmv.launch(blocks(size, 16), **machine)(starts, columns, matrix[present], x, y)
    np.testing.assert_allclose(y, matrix.astype(float) @ x, rtol=1e-5)


@pytest.mark.parametrize("columns", SIZES)
def test_top_k(machine, rng, columns):
    scores = rng.permutation(5 * columns).reshape(5, columns).astype(np.float32)
    top, at = np.zeros((5, 8), np.float32), np.zeros((5, 8), np.int32)
    rows.top_k.launch(2, **machine)(scores, top, at)
    order = np.argsort(-scores, axis=1)[:, :8]
    found = order.shape[1]
    assert (at[:, :found] == order).all() and (at[:, found:] == -1).all()
    assert (top[:, :found] == np.take_along_axis(scores, order, 1)).all()


@pytest.mark.parametrize("places", [[], [63], [17, 50]])
def test_argmax(machine, rng, places):
    values, out = rng.random(64, np.float32), np.int32([-1])
    values[places] = 2
    gathering.argmax.launch(**machine)(values, out)
    assert out[0] == values.argmax()


@pytest.mark.parametrize("size", SIZES)
def test_compact_histogram_and_sum(machine, rng, size):
    values = rng.integers(-9, 9, size, dtype=np.int32)
    out, count = np.zeros_like(values), np.int32([0])
    gathering.compact.launch(blocks(size, 128), **machine)(values, out, count)
    assert sorted(out[: count[0]]) == sorted(values[values > 0])

    counts = np.zeros(10, np.int32)
    gathering.histogram.launch(blocks(size, 80), 80, **machine)(abs(values), counts)
    assert (counts == np.bincount(abs(values), minlength=10)).all()

    partial = np.full(2, np.nan, np.float32)
    gathering.two_stage_sum.launch(2, **machine)(values.astype(np.float32), partial)
    assert partial.sum() == values.sum()
