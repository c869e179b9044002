# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, blocks_for, floats, unwritten

for shape in [(5, size) for size in RAGGED_SIZES] + [(size, 3) for size in RAGGED_SIZES]:
    # exp overflows an f32 here unless the maximum is subtracted first.
    data = floats(shape) * 3 + 100
    powers = np.exp(data.astype(float))
    expected = powers / powers.sum(axis=1, keepdims=True)
    for simulator in SIMULATORS:
        grid = blocks_for(shape[0], 2)
        _, result = simulator.run("softmax", data, unwritten(shape), grid=grid)
        np.testing.assert_allclose(result, expected, rtol=1e-5)
