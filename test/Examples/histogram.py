# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, blocks_for, integers

# The last warp of each block is partial at both widths.
BLOCK = 80

for size in RAGGED_SIZES:
    for bins in (1, 7, 500):
        keys = integers(0, bins, size)
        for simulator in SIMULATORS:
            arguments = (keys, np.zeros(bins, np.int32))
            grid = blocks_for(size, BLOCK)
            _, counts = simulator.run("histogram", *arguments, block=BLOCK, grid=grid)
            np.testing.assert_array_equal(counts, np.bincount(keys, minlength=bins))
