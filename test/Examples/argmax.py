# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from harness import SIMULATORS, floats

for places in ([], [63], [40, 41], [17, 50]):
    data = floats(64)
    data[places] = 100
    for simulator in SIMULATORS:
        _, result = simulator.run("argmax", data, np.int32([-1]))
        assert result[0] == data.argmax(), result
