# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import RAGGED_SIZES, SIMULATORS, floats, unwritten

EPSILON = 0.125

for shape in [(5, size) for size in RAGGED_SIZES] + [(size, 3) for size in RAGGED_SIZES]:
    data, weight = floats(shape), floats(shape[1])
    means = (data.astype(float) ** 2).sum(axis=1, keepdims=True) / max(1, shape[1])
    expected = data / np.sqrt(means + EPSILON) * weight
    for simulator in SIMULATORS:
        arguments = (data, weight, EPSILON, unwritten(shape))
        *_, result = simulator.run("rms_norm", *arguments, grid=2)
        np.testing.assert_allclose(result, expected, rtol=1e-5)
