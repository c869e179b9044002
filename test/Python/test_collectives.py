"""Each collective with each option, and payloads with parts, against NumPy."""

import numpy as np
import pytest

import mlir_warp as mw


class Pair(mw.Struct):
    key: mw.f32
    flag: mw.i1
    count: mw.u64


def each_lane(machine, function, data, cls=mw.i32):
    """Gives `function(w, value)` of each of 64 threads, with a row for each warp."""

    @mw.kernel(block=64)
    def k(w: mw.Warp, source: mw.Buffer[cls], out: mw.Buffer[mw.f64]):
        out[mw.thread_id()] = mw.f64(function(w, source[mw.thread_id()]))

    out = np.zeros(64)
    k.launch(**machine)(data, out)
    return out.reshape(-1, machine["width"])


@pytest.fixture
def data(rng):
    return rng.integers(-4, 5, 64, dtype=np.int32)


def test_moving_and_voting(machine, data):
    width = machine["width"]
    x, lane = data.reshape(-1, width), np.arange(width)
    positive = x > 0
    for function, expected in [
        (lambda w, v: w.shuffle(v, "idx", 5), x[:, 5:6]),
        (lambda w, v: w.shuffle(v, "rotate", mw.index(3)), np.roll(x, -3, axis=1)),
        (lambda w, v: w.shuffle(v, "down", 1), x[:, np.minimum(lane + 1, width - 1)]),
        (lambda w, v: w.assume_uniform(w.broadcast(v)), x[:, :1]),
        (lambda w, v: w.block_broadcast(v), data[0]),
        (lambda w, v: mw.i32(w.all(v > -5)) + 2 * mw.i32(w.all(v > 0)), 1),
        (lambda w, v: mw.i32(w.any(v > 0)) + 2 * mw.i32(w.any(v > 9)), 1),
        (lambda w, v: w.block_any(mw.thread_id() == 63) & ~w.block_all(mw.thread_id() < 63), 1),
        (lambda w, v: w.ballot(v > 0).first(), positive.argmax(axis=1)[:, None]),
        (lambda w, v: w.ballot(v > 0).test(w.rank() ^ 1), positive[:, lane ^ 1]),
        (lambda w, v: w.ballot(v > 0).bits() & 1, positive[:, :1]),
        (lambda w, v: w.match(v).count(), (x[:, :, None] == x[:, None]).sum(axis=2)),
        (lambda w, v: w.erase().ascribe(mw.Warp).shuffle(v, "xor", 1), x[:, lane ^ 1]),
        (lambda w, v: w.sort(v), np.sort(x)),
        (lambda w, v: w.sort(mw.u32(v), descending=True), np.sort(x.astype("u4"))[:, ::-1]),
        (lambda w, v: w.sort(v, w.rank())[1], np.argsort(x, kind="stable")),
    ]:
        assert (each_lane(machine, function, data) == expected).all()


def test_masks(machine, data):
    def count(combine):
        return each_lane(
            machine, lambda w, v: combine(w.ballot(v > 0), w.ballot(v % 2 == 0)).count(), data
        )

    a, b = (each.reshape(-1, machine["width"]) for each in (data > 0, data % 2 == 0))
    for name in ("__and__", "__or__", "__xor__"):
        assert (getattr(a, name)(b).sum(axis=1) == count(getattr(mw.Mask, name)).T).all()
    assert ((a & ~b).sum(axis=1) == count(mw.Mask.__sub__).T).all()


@pytest.mark.parametrize(("cls", "dtype"), [(mw.i32, "i4"), (mw.u32, "u4"), (mw.f32, "f4")])
def test_min_and_max_follow_the_type(machine, data, cls, dtype):
    data = data.astype(dtype)
    if cls is mw.f32:
        data[40] = np.nan
    for kind in ("min", "max"):
        expected = getattr(np, kind)(data.reshape(-1, machine["width"]), axis=1)
        actual = each_lane(machine, lambda w, v: w.reduce(v, kind), data, cls)
        np.testing.assert_array_equal(actual[:, 0], expected)


def test_scans_and_segments(machine, data):
    x, eights = data.reshape(-1, machine["width"]), data.reshape(-1, 8)
    for function, expected in [
        (lambda w, v: w.scan(v, exclusive=True, init=5), x.cumsum(axis=1) - x + 5),
        (lambda w, v: w.scan(v, with_total=True)[1], x.sum(axis=1).repeat(x.shape[1])),
        (lambda w, v: w.scan(v, heads=w.rank() % 8 == 0), eights.cumsum(axis=1)),
        (lambda w, v: w.reduce(v, heads=w.rank() % 8 == 0), eights.sum(axis=1).repeat(8)),
        (lambda w, v: w.reduce(mw.f32(v), reassociate=True), x.sum(axis=1).repeat(x.shape[1])),
        (lambda w, v: w.scan(v, mw.maximum), np.maximum.accumulate(x, axis=1)),
        (lambda w, v: w.scan((v, v), lambda a, b: (a[0], a[1] + b[1]))[1], x.cumsum(axis=1)),
        (lambda w, v: w.block_scan(v, exclusive=True), data.cumsum() - data),
        (lambda w, v: w.block_reduce((v, v), lambda a, b: (b[0], 0))[0], data[-1:].repeat(64)),
    ]:
        assert (each_lane(machine, function, data).ravel() == expected.ravel()).all()


def test_splits_by_masks_and_bits():
    @mw.kernel(block=32)
    def k(w: mw.Warp32, out: mw.Buffer[mw.i32]):
        size = mw.var(mw.i32(0))
        with w.split(0xFF) as low:
            size += low.size()
        with w.split(w.ballot(w.rank() < 3)) as few:
            few.sync()
            size += 100 * few.size()
        out[mw.thread_id()] = size

    out = np.zeros(32, np.int32)
    k[1](out)
    assert list(out) == [308] * 3 + [8] * 5 + [0] * 24
    assert mw.lanes("not(odd)") is mw.lanes("even") and mw.lanes("all", 64) is mw.Warp64


@pytest.mark.parametrize(
    "dtype",
    [
        Pair.numpy_dtype(),
        np.dtype([("key", "f4"), ("flag", "?"), ("count", "u8")]),
        np.dtype([("flag", "?"), ("inner", [("a b", "i2"), ("m", "f8", (2, 2))]), ("key", "f2")]),
        np.dtype({"names": ["key", "flag"], "formats": ["f8", "?"], "offsets": [8, 1]}),
    ],
    ids=["aligned", "packed", "nested", "reordered"],
)
def test_structured_dtypes_are_payloads(machine, rng, dtype):
    @mw.kernel(block=64)
    def by_key(t: mw.Tile32, data: mw.Buffer[dtype]):
        item = data[mw.thread_id()]
        data[mw.thread_id()] = t.sort(item.key, item.replace(flag=~item["flag"]))[1]

    data = rng.integers(0, 64, 64 * dtype.itemsize, dtype=np.uint8).view(dtype)
    data["key"], data["flag"] = rng.permutation(64), rng.random(64) < 0.5
    expected = np.concatenate([half[half["key"].argsort()] for half in data.reshape(2, 32)])
    expected["flag"] ^= True
    by_key.launch(**machine)(data)
    assert (data == expected).all()
    if "emulate" in machine:
        assert by_key.compile(machine["emulate"]).asm


def test_a_struct_class_has_the_layout_of_c():
    assert Pair.numpy_dtype() == np.dtype(
        [("key", "f4"), ("flag", "?"), ("count", "u8")], align=True
    )

    @mw.kernel(block=64)
    def k(data: mw.Buffer[Pair]):
        data[1] = Pair(data[0].key, count=7, flag=True)

    # Each field is one access, not one for each byte.
    assert ".b8" not in "".join(
        line for line in k.compile("sm_90").ptx.splitlines() if "ld.global" in line
    )
    data = np.array([(1.5, False, 0)] * 2, Pair.numpy_dtype())
    k[1](data)
    assert data[1].item() == (1.5, True, 7)


def test_vectors(machine, rng):
    float4 = mw.vector(mw.f32, 4)

    @mw.kernel(block=64)
    def k(t: mw.Tile2, data: mw.Buffer[float4], scale: float4):
        v = t.reduce(data[mw.thread_id()] * scale + 1)
        x, y, z, _ = mw.where(v > 9, v, 0)
        data[mw.thread_id()] = float4(z, y, x, 0).replace(-1, v[3]) * mw.i32(2)

    data = rng.integers(0, 9, (64, 4)).astype(np.float32)
    sums = (data * [1, 2, 3, 4] + 1).reshape(32, 2, 4).sum(axis=1).repeat(2, axis=0)
    expected = np.column_stack([np.where(sums > 9, sums, 0)[:, 2::-1], sums[:, 3]]) * 2
    k.launch(**machine)(data, (1, 2, 3, 4))
    assert (data == expected).all()
