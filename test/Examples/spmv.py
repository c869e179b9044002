# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, blocks_for, floats, rng, unwritten

for rows in RAGGED_SIZES:
    # Each row has a density of its own, from empty to full.
    present = rng.random((rows, 40)) < rng.random((rows, 1)) ** 2
    matrix, x = floats((rows, 40)) * present, floats(40)
    starts = np.int32([0, *present.sum(axis=1).cumsum()])
    columns = present.nonzero()[1].astype(np.int32)
    for simulator in SIMULATORS:
        arguments = (starts, columns, matrix[present], x, unwritten(rows))
        *_, y = simulator.run("spmv", *arguments, grid=blocks_for(rows, 16))
        np.testing.assert_allclose(y, matrix.astype(float) @ x, atol=1e-5)
