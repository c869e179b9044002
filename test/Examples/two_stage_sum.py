# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, integers, unwritten

for size in RAGGED_SIZES:
    # Small whole numbers sum exactly in any order.
    data = integers(1, 1000, size).astype(np.float32)
    for simulator in SIMULATORS:
        _, partial = simulator.run("two_stage_sum", data, unwritten(3), grid=3)
        _, total = simulator.run("two_stage_sum", partial, unwritten(1))
        assert total[0] == data.sum(dtype=float), total
