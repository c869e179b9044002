# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, floats, group_totals

data = floats(64)
for simulator in SIMULATORS:
    (result,) = simulator.run("butterfly", data)
    np.testing.assert_allclose(result, group_totals(np.sum, data.astype(float), 32), atol=1e-5)
