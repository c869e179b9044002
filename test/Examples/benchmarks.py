# The cases whose instructions are counted compute what docs/performance.md says, and so what the
# peers do. The floats are small integers, whose sums are exact in any order.
#
# REQUIRES: numpy
# RUN: env PYTHONPATH=%S/Inputs:%root/benchmarks %python %s %t.mlir

import sys
from pathlib import Path

import numpy as np
from harness import EXAMPLES, Simulator, group_totals, integers, rng
from warp_bench.sources import free_order, kernel_names

SOURCE = EXAMPLES.parent / "benchmarks/collectives.mlir"
SIMULATORS = (
    Simulator(32),
    Simulator(64),
    Simulator(32, "sm_80"),
    Simulator(32, "sm_90"),
    Simulator(64, "gfx90a"),
    Simulator(32, "gfx1100"),
)
THREADS = 256


def sums_by_label(labels, values, width):
    labels, values = labels.reshape(-1, width), values.reshape(-1, 1, width)
    return ((labels[:, :, None] == labels[:, None, :]) * values).sum(axis=2).ravel()


def make_cases(width):
    """Maps each case to its input and its expected output."""
    small = integers(-30, 30, THREADS)
    wide = integers(-(2**31), 2**31, THREADS)
    long = rng.integers(-(2**63), 2**63, THREADS)
    floats = small.astype(np.float32)
    with_nans = np.where((small % 3 == 0) | (np.arange(THREADS) < 64), np.nan, floats)
    keys = integers(-3, 3, THREADS) * 2**29
    flags = np.where(small % 5 == 0, small, 0)
    records = integers(-(2**30), 2**30, (THREADS, 4))
    lane = np.arange(THREADS) % width
    first = np.arange(THREADS) - lane
    order = first + keys.reshape(-1, width).argsort(axis=1, kind="stable").ravel()
    pairs = np.stack([keys, wide], axis=1)

    def sums(values, size=width):
        totals = values.reshape(-1, size, *values.shape[1:]).sum(axis=1, dtype=values.dtype)
        return values, totals.repeat(size, axis=0)

    def scan(values):
        return values.reshape(-1, width).cumsum(axis=1, dtype=values.dtype).ravel()

    def subset(values):
        return values, np.where(values > 0, sums(values.clip(0))[1], values)

    return {
        "copy": (wide, wide),
        "sum_i32": sums(wide),
        "sum_f32": sums(floats),
        "sum_f64": sums(wide.astype(np.float64)),
        "sum_i64": sums(long),
        "sum_f16": sums(small.astype(np.float16)),
        "max_f32": (with_nans, group_totals(np.fmax.reduce, with_nans, width)),
        "argmax_f32": (floats, group_totals(np.argmax, floats, width).astype(np.int32)),
        "scan_i32": (wide, scan(wide)),
        "scan_f32": (floats, scan(floats)),
        "exscan_i32": (wide, scan(wide) - wide),
        "tile8_f32": sums(floats, 8),
        "tile16_f32": sums(floats, 16),
        "subset_i32": subset(wide),
        "subset_f32": subset(floats),
        "labeled_f32": (
            np.stack([keys, floats.view(np.int32)], axis=1),
            sums_by_label(keys, floats, width),
        ),
        "segmented_i32": (
            np.stack([flags, wide], axis=1),
            sums_by_label((flags != 0).cumsum(), wide, width).astype(np.int32),
        ),
        "sort_i32": (wide, np.sort(wide.reshape(-1, width)).ravel()),
        "sort_pairs": (pairs, pairs[order]),
        "shuffle_struct": (records, records[first + np.minimum(lane + 1, width - 1)]),
        "sum_4xf32": sums(integers(-30, 30, (THREADS, 4)).astype(np.float32)),
        "sum_8xf32": sums(integers(-30, 30, (THREADS, 8)).astype(np.float32)),
    }


def check_compact(simulator, module):
    values = integers(-1000, 1000, THREADS)
    kept = values[values > 0]
    _, out, count = simulator.run(
        module, values, np.zeros_like(values), np.zeros(1, np.int32), kernel="compact"
    )
    assert count[0] == len(kept) and not out[len(kept) :].any()
    np.testing.assert_array_equal(np.sort(out[: len(kept)]), np.sort(kept))


def check(module, names):
    for simulator in SIMULATORS:
        cases = make_cases(simulator.width)
        for name in names:
            if name == "compact":
                check_compact(simulator, module)
                continue
            given, expected = cases[name]
            _, result = simulator.run(module, given, np.zeros_like(expected), kernel=name)
            np.testing.assert_array_equal(result, expected, err_msg=name)


fixed = SOURCE.read_text()
check(SOURCE.with_suffix(""), kernel_names(fixed))

free = free_order(fixed)
freed = [kernel_names("gpu.func" + each)[0] for each in free.split("gpu.func") if "reassoc" in each]
adds_floats = [n for n in kernel_names(fixed) if "max" not in n and n[-3:] in ("f16", "f32", "f64")]
assert freed == adds_floats, freed
scratch = Path(sys.argv[1])
scratch.write_text(free)
check(scratch.with_suffix(""), freed)
