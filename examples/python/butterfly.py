"""Sums each run of 32 values with five xor shuffles."""

import mlir_warp as mw


@mw.kernel(block=64)
def butterfly(t: mw.Tile32, data: mw.Buffer[mw.f32]) -> None:
    i = mw.global_id()
    total = data[i]
    for distance in (16, 8, 4, 2, 1):
        total += t.shuffle(total, "xor", distance)
    data[i] = total


if __name__ == "__main__":
    import numpy as np

    ones = np.ones(64, np.float32)
    butterfly[1](ones)
    print(ones)
