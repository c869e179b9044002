# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, integers

data = integers(-1000, 1000, 64)
for simulator in SIMULATORS:
    warps = data.reshape(-1, simulator.width)
    expected = np.empty_like(warps)
    expected[:, 1::2] = warps[:, 0::2].sum(axis=1, keepdims=True)
    expected[:, 0::2] = warps[:, 1::2].max(axis=1, keepdims=True)
    (result,) = simulator.run("even_odd", data)
    np.testing.assert_array_equal(result, expected.ravel())
