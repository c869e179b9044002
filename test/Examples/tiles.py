# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, group_totals, integers

data = integers(-1000, 1000, 64)
expected = group_totals(np.sum, data, 16) - group_totals(np.max, data, 8)
for simulator in SIMULATORS:
    (result,) = simulator.run("tiles", data)
    np.testing.assert_array_equal(result, expected)
