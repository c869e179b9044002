"""Device code, and its cache."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mlir_warp as mw
from mlir_warp._native import _warp

BUTTERFLY = Path(__file__).parents[2] / "examples/butterfly.mlir"


def adding(amount):
    @mw.kernel(block=64)
    def total(w: mw.Warp, data: mw.Buffer[mw.i32]):
        data[mw.thread_id()] = w.reduce(data[mw.thread_id()]) + amount

    return total


@pytest.fixture
def compilations(monkeypatch):
    calls, real = [], _warp.compile
    monkeypatch.setattr(_warp, "compile", lambda *arguments: calls.append(0) or real(*arguments))
    return calls


@pytest.mark.parametrize(
    ("chip", "form"), [("sm_90", "ptx"), ("sm_75", "llvm"), ("gfx1100", "asm")]
)
@pytest.mark.parametrize("optimize", [True, False])
def test_the_output_is_that_of_warp_compile(chip, form, optimize):
    command = ["warp-compile", BUTTERFLY, "--target", chip, "--emit", form] + (
        [] if optimize else ["-O0"]
    )
    expected = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert getattr(mw.Module.load(BUTTERFLY).compile(chip, optimize=optimize), form) == expected


@pytest.mark.skipif(
    not shutil.which("ptxas") or not shutil.which("ld.lld"), reason="needs ptxas and ld.lld"
)
def test_binaries():
    assert (
        adding(1).compile("sm_90").cubin[:4] == adding(1).compile("gfx942").hsaco[:4] == b"\x7fELF"
    )
    assert adding(1).compile("sm_90").fatbin[:4] == b"\x50\xed\x55\xba"


def test_optimize_reaches_the_compiler_and_the_emulation():
    @mw.kernel(block=32)
    def twice(t: mw.Tile32, data: mw.Buffer[mw.f32]):
        value = data[mw.thread_id()]
        data[mw.thread_id()] = t.reduce(value) + t.reduce(value)

    for optimize in (True, False):
        data = np.ones(32, np.float32)
        shuffles = twice.launch(emulate="sm_80", optimize=optimize)(data).collectives
        assert shuffles < 10 if optimize else shuffles == 10
        assert twice.compile("sm_80", optimize=optimize).ptx.count("shfl.sync") == shuffles
        assert (data == 64).all()


def test_refusals(monkeypatch, tmp_path):
    assert {"sm_90", "gfx942"} <= set(mw.chips)
    with pytest.raises(mw.Error, match=r"sm_1.*sm_90"):
        adding(1).compile("sm_1")
    with pytest.raises(mw.Error, match="ptx"):
        _ = adding(1).compile("gfx942").ptx
    with pytest.raises(mw.Error, match="64"):
        adding(1).compile("sm_90", width=64)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    with pytest.raises(mw.Error, match="cannot find 'bin/ptxas'"):
        _ = adding(1).compile("sm_90").cubin


@pytest.mark.filterwarnings("ignore::mlir_warp.RuleWarning")
def test_an_intrinsic_that_the_chip_lacks_is_an_exception():
    @mw.kernel(block=64)
    def k(out: mw.Buffer[mw.i1]):
        (out[0],) = mw.ops.create("nvvm.elect.sync", results=[mw.i1])

    for _ in range(2):
        with pytest.raises(mw.Error, match="LLVM cannot compile this"):
            k.compile("sm_75")
    with pytest.raises(mw.Error, match="LLVM cannot compile this"):
        k.module.run_passes("warp-to-nvvm{chip=sm_75 format=ptx}")
    assert "elect.sync" in k.compile("sm_90").ptx


def test_what_the_cache_tells_apart(compilations, monkeypatch):
    first = adding(1).compile("gfx1100").asm
    assert adding(1).compile("gfx1100").asm == first
    # The same IR from another place.
    assert mw.Module.parse(str(adding(1).module)).compile("gfx1100").asm == first
    assert len(compilations) == 1
    assert adding(2).compile("gfx1100").asm != first
    assert adding(1).compile("gfx942").asm != first
    assert adding(1).compile("gfx1100", width=64).asm != first
    adding(1).compile("gfx1100", optimize=False)
    assert len(compilations) == 5
    monkeypatch.setattr("mlir_warp._cache._compiler", lambda: "another version")
    adding(1).compile("gfx1100")
    assert len(compilations) == 6


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", bytes.upper])
def test_a_damaged_entry_is_replaced(compilations, cache, damage):
    expected = adding(1).compile("sm_90").ptx
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert adding(1).compile("sm_90").ptx == adding(1).compile("sm_90").ptx == expected
    assert len(compilations) == 2


@pytest.mark.parametrize("folder", ["", f"{__file__}/not-a-folder"])
def test_without_a_cache(compilations, monkeypatch, folder):
    monkeypatch.setenv("MLIR_WARP_CACHE", folder)
    assert adding(1).compile("sm_90").ptx == adding(1).compile("sm_90").ptx
    assert len(compilations) == 2


def test_processes_share_the_cache(start_python, compilations, cache):
    source = f"for chip in mw.chips: print(mw.Module.load({str(BUTTERFLY)!r}).compile(chip).asm)"
    outputs = [process.communicate()[0] for process in [start_python(source) for _ in range(3)]]
    expected = "".join(mw.Module.load(BUTTERFLY).compile(chip).asm + "\n" for chip in mw.chips)
    assert outputs == [expected] * 3
    assert not compilations and len(list(cache.iterdir())) == len(mw.chips)


def test_a_cached_assertion_names_its_own_file():
    for file in "first.mlir", "second.mlir":
        module = mw.Module.parse(f"""
            gpu.module @kernels {{
              gpu.func @k(%holds: i1) kernel {{
                cf.assert %holds, "no" loc("{file}":1:1)
                gpu.return
              }}
            }}""")
        assert file in module.compile("sm_90").llvm
