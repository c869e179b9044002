# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, group_totals, integers

data = integers(-50, 50, 64)
doubled = np.where(np.arange(64) % 2 == 0, 2 * data, data)
sums = group_totals(np.sum, doubled[np.arange(64) ^ 1], 16)
big = sums > data
assert 0 < big[:32].sum() < 32

for simulator in SIMULATORS:
    prefixes = np.where(big, sums, 0).reshape(-1, simulator.width).cumsum(axis=1).ravel()
    (result,) = simulator.run("overview", data)
    np.testing.assert_array_equal(result, np.where(big, prefixes, data))
