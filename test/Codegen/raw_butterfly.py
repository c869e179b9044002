# The typed butterfly has no more machine instructions than one in raw nvvm ops, whether we
# compile that or upstream MLIR does.
#
# REQUIRES: ptxas, nvdisasm
# RUN: %python %s %root/examples/butterfly.mlir %S/Inputs/raw-butterfly.mlir %t

import sys
from pathlib import Path

from count import read_source
from warp_bench.compilers import assembly_of
from warp_bench.machine_code import read_kernels
from warp_bench.tools import run

typed_source, raw_source, scratch = map(Path, sys.argv[1:])


def compile_upstream(chip):
    module = run(
        "mlir-opt",
        raw_source,
        f"--nvvm-attach-target=chip={chip} features=+ptx87 O=3",
        "--convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv",
        "--reconcile-unrealized-casts",
        "--gpu-module-to-binary=format=isa",
    )
    ptx = scratch.with_suffix(".ptx")
    ptx.write_text(assembly_of(module))
    run("ptxas", f"-arch={chip}", ptx, "-o", scratch)
    return {name: kernel.code for name, kernel in read_kernels(scratch).items()}


for chip in ("sm_75", "sm_80", "sm_90", "sm_120"):
    typed = read_source(typed_source, chip)["butterfly"]
    assert sum("SHFL.BFLY" in text for text in typed) == 5, typed
    for raw in (read_source(raw_source, chip), compile_upstream(chip)):
        assert len(typed) <= len(raw["butterfly"]), (chip, typed, raw)
