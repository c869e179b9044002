# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, blocks_for, integers

for size in RAGGED_SIZES:
    for data in (integers(-1000, 1000, size), integers(1, 1000, size)):
        kept = data[data > 0]
        for simulator in SIMULATORS:
            arguments = (data, np.zeros_like(data), np.int32([0]))
            grid = blocks_for(size, 128)
            _, out, (count,) = simulator.run("compact", *arguments, grid=grid)
            np.testing.assert_array_equal(np.sort(out[:count]), np.sort(kept))
            assert not out[count:].any()
            if size <= simulator.width:
                np.testing.assert_array_equal(out[:count], kept)
