"""Runs each module of a test file, where `// -----` separates them.

usage: run_kernels.py FILE

Every kernel takes (in, out, n), and its reference is the function of its name. A module that
  expects no error    is accepted, also once optimised, and matches the reference everywhere;
  has `// FAULT: X`   runs unchecked, and stops on the next line with a message that has X;
  has `// HARMLESS`   runs unchecked, and matches the reference.
"""

import importlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import Simulator, blocks_for, integers
from reference import Case

# The largest is no multiple of a half warp, and takes grid-stride loops round twice.
SIZES = (0, 45, 557)
CLEANUPS = ("--inline", "--canonicalize", "--cse", "--loop-invariant-code-motion")
PINNED = (Simulator(32), Simulator(32, "sm_90"), Simulator(32, "gfx1100"))
PORTABLE = (Simulator(32), Simulator(64), Simulator(32, "sm_90"), Simulator(64, "gfx942"))


def make_case(reference, n, width):
    grid = reference.grid or blocks_for(n, reference.per_block(width))
    length = (n + 256) * reference.row
    # Half the items are small, so that zeros and equal neighbours are common.
    data = np.where(integers(0, 2, length), integers(-2, 3, length), integers(-50, 51, length))
    return Case(reference.prepare(data), np.zeros_like(data), n, grid, width)


def compare(path, reference, simulator, **options):
    has_output = False
    for n in SIZES:
        case = make_case(reference, n, simulator.width)
        named = {"in": case.data, "out": case.out, "n": n}
        arguments = [named[each] for each in reference.arguments]
        after = simulator.run(path.with_suffix(""), *arguments, grid=case.grid, **options)
        out = after[reference.arguments.index("out")]
        reference.compute(case)
        np.testing.assert_array_equal(reference.settle(out, case), case.out)
        has_output |= case.out.any()
    assert has_output, "the reference wrote nothing"


def expect_fault(path, reference, pattern, widths):
    for width, n in itertools.product(widths, SIZES[1:]):
        case = make_case(reference, n, width)
        np.save(path.with_suffix(".npy"), case.data)
        arguments = (f"@{path.with_suffix('.npy')}", f"{case.out.size}xi32=0", n)
        command = ["warp-run", path, "--unchecked", f"--width={width}", f"--grid={case.grid}"]
        command += [f"--arg={each}" for each in arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            assert re.search(pattern, result.stderr), f"no '{pattern}' in:\n{result.stderr}"
            return
    raise AssertionError(f"no run stopped with '{pattern}'")


def run_module(text, path, references):
    path.write_text(text)
    name = re.search(r"gpu\.func @(\w+)|^func\.func @(\w+)", text, re.M)
    reference = getattr(references, name[name.lastindex])
    is_pinned = re.search(r"warp\.entry : !warp\.lanes<.*, 32>", text)
    simulators = PINNED if is_pinned else PORTABLE
    direct = [each for each in simulators if not each.emulate]
    # A kernel without this attribute gets 128 threads.
    options = {} if "known_block_size" in text else {"block": 128}
    if fault := re.search(r"// FAULT: (.*)", text):
        line = text.count("\n", 0, fault.end()) + 2
        pattern = rf":{line}:\d+: error: .*{re.escape(fault[1])}"
        expect_fault(path, reference, pattern, [each.width for each in direct])
    elif "// HARMLESS" in text:
        for simulator in direct:
            compare(path, reference, simulator, unchecked="true", **options)
    elif "expected-error" not in text:
        subprocess.run(["warp-opt", path, *CLEANUPS, "--warp-check", "-o", os.devnull], check=True)
        for simulator in simulators:
            compare(path, reference, simulator, **options)


def main(file):
    references = importlib.import_module(file.parent.name.lower())
    skipped = ""
    with tempfile.TemporaryDirectory() as scratch:
        for module in file.read_text().split("// -----"):
            # Blank lines stand for the earlier modules, so messages have the file's line numbers.
            run_module(skipped + module, Path(scratch, file.name), references)
            skipped += "\n" * module.count("\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
