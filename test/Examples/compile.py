# Every example has a test of its results, and compiles without a warning for every chip.
#
# REQUIRES: ptxas, lld, ocml
# RUN: %python %s %root/examples %t

import subprocess
import sys
from pathlib import Path

EM_CUDA, EM_AMDGPU = 190, 224
TARGETS = [
    *((f"sm_{number}", 32) for number in (75, 80, 86, 87, 89, 90, 100, 103, 110, 120)),
    ("sm_100a", 32),
    ("sm_103a", 32),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
]

examples, output = sorted(Path(sys.argv[1]).glob("*.mlir")), Path(sys.argv[2])
assert examples
for example in examples:
    assert Path(__file__).with_stem(example.stem).exists(), f"{example} has no test"
    for chip, width in TARGETS:
        emit, machine = ("cubin", EM_CUDA) if chip.startswith("sm_") else ("hsaco", EM_AMDGPU)
        output.unlink(missing_ok=True)
        options = [f"--target={chip}", f"--width={width}", f"--emit={emit}", "-o", output]
        result = subprocess.run(["warp-compile", example, *options], capture_output=True, text=True)
        assert result.returncode == 0 and not result.stderr, (example, chip, result.stderr)
        binary = output.read_bytes()
        assert binary[:4] == b"\x7fELF" and int.from_bytes(binary[18:20], "little") == machine
