# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, integers

data = integers(-1000, 1000, 64)
for simulator in SIMULATORS:
    low = np.arange(simulator.width // 2)
    expected = data.reshape(-1, simulator.width).copy()
    expected[:, low] = expected[:, np.where(low % 2 == 0, low ^ 2, low)].cumsum(axis=1)
    (result,) = simulator.run("nested_splits", data)
    np.testing.assert_array_equal(result, expected.ravel())
