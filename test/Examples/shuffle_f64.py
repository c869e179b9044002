# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, rng

data = rng.standard_normal(64)
for simulator in SIMULATORS:
    expected = np.diff(data.reshape(-1, simulator.width), prepend=0.0)
    (result,) = simulator.run("shuffle_f64", data)
    np.testing.assert_array_equal(result, expected.ravel())
