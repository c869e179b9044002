"""Runs and compiles a kernel, and prints where the package is."""

import importlib.metadata
from pathlib import Path

import numpy as np

import mlir_warp as mw


@mw.kernel(block=64)
def total(w: mw.Warp, data: mw.Buffer[mw.f32]):
    i = mw.global_id()
    data[i] = w.reduce(data[i], "add")


@mw.kernel(block=64)
def power(data: mw.Buffer[mw.f32]):
    data[0] = mw.tanh(data[0])


def use():
    array = np.arange(256, dtype=np.float32)
    expected = array.reshape(-1, 32).sum(axis=1).repeat(32)
    total[4](array)
    assert (array == expected).all()
    assert "shfl.sync" in total.compile("sm_90").ptx
    assert "_dpp" in total.compile("gfx942").asm


if __name__ == "__main__":
    use()
    assert mw.__version__ == importlib.metadata.version("mlir-warp")
    assert Path(mw.__file__).with_name("py.typed").exists()
    print(mw.__file__)
