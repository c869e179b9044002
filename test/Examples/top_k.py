# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, blocks_for, rng, unwritten

for rows, columns, k in [(5, size, 32) for size in RAGGED_SIZES] + [
    (size, 7, 3) for size in RAGGED_SIZES
]:
    # Distinct scores leave one right answer.
    scores = (rng.permutation(rows * columns) - 100).reshape(rows, columns).astype(np.float32)
    order = np.argsort(-scores, axis=1)[:, :k]
    padding = ((0, 0), (0, k - order.shape[1]))
    expected = np.pad(np.take_along_axis(scores, order, 1), padding, constant_values=-np.inf)
    for simulator in SIMULATORS:
        arguments = (scores, unwritten((rows, k)), np.full((rows, k), -2, np.int32))
        _, top, at = simulator.run("top_k", *arguments, grid=blocks_for(rows, 4))
        np.testing.assert_array_equal(top, expected)
        np.testing.assert_array_equal(at, np.pad(order, padding, constant_values=-1))
