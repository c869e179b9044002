"""mypy must object to exactly the marked lines."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mypy")
ROOT = Path(__file__).parents[2]

SOURCE = """
from typing import assert_type

import mlir_warp as mw

class Pair(mw.Struct):
    key: mw.f32
    at: mw.i32

@mw.function
def whole(w: mw.Warp, v: mw.f32) -> mw.f32:
    return w.shuffle(v, "xor", 1)

@mw.kernel(block=64)
def k(w: mw.Warp, data: mw.Buffer[mw.f32], pairs: mw.Buffer2D[Pair]) -> None:
    i = mw.global_id()
    total = mw.var(data[i])
    total += 1
    assert_type(w.reduce(total * 2 + data[i], "add"), mw.f32)
    assert_type(w.tile(8).shuffle(pairs[i, 0], "up", 1).at, mw.i32)
    assert_type(i * data[i] > 0, mw.i1)
    with w.split("even") as even:
        even.shuffle_or(data[i], "xor", 1, 0.0)
        even.shuffle(data[i], "xor", 1)  # attr-defined
        even.sort(data[i])  # attr-defined
        whole(even, data[i])  # arg-type
    w.group(i).shuffle(data[i], "xor", 1)  # attr-defined
    w.shuffle(data[i], "sideways", 1)  # arg-type
    data[i] = w.rank()  # assignment
    data[data[i]]  # index
    pairs[i, 0].nothing  # attr-defined
    mw.if_(data[i])  # arg-type
"""


def test_a_partial_warp_has_no_plain_shuffle(tmp_path):
    (tmp_path / "kernel.py").write_text(SOURCE)
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".cache/mypy-test"]
    printed = subprocess.run(
        [*command, tmp_path / "kernel.py"], cwd=ROOT, capture_output=True, text=True
    ).stdout
    found = re.findall(r"kernel.py:(\d+): error: .*\[([\w-]+)\]$", printed, re.M)
    lines = enumerate(SOURCE.splitlines(), 1)
    assert found == [(str(n), line.split("# ")[1]) for n, line in lines if "# " in line], printed
