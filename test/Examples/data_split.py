# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, integers

# A mixture, then each half empty.
for data in (integers(-9, 9, 64), integers(1, 9, 64), integers(-9, 1, 64)):
    for simulator in SIMULATORS:
        expected = [
            np.where(warp > 0, warp[warp > 0].sum(), warp.min())
            for warp in data.reshape(-1, simulator.width)
        ]
        (result,) = simulator.run("data_split", data)
        np.testing.assert_array_equal(result, np.concatenate(expected))
