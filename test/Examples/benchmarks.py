# The kernels whose instructions are counted compute what their names say.
#
# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, Simulator, group_totals, integers

data = integers(-1000, 1000, 256)
for simulator in (*SIMULATORS, Simulator(32, "sm_80"), Simulator(64, "gfx90a")):
    cases = {
        "copy": data,
        "sum_i32": group_totals(np.sum, data, simulator.width),
        "sum_f32": group_totals(np.sum, data, simulator.width),
        "scan_i32": data.reshape(-1, simulator.width).cumsum(axis=1).ravel(),
        "tile8_f32": group_totals(np.sum, data, 8),
    }
    for kernel, expected in cases.items():
        given = data.astype(np.float32) if kernel.endswith("f32") else data
        _, result = simulator.run(
            "../benchmarks/collectives", given, np.zeros_like(given), kernel=kernel
        )
        np.testing.assert_array_equal(result, expected)
