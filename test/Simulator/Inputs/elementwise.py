"""Runs many ops on the same operands in one kernel, and compares the bits of their results."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Op:
    """`code` makes %r from %a, %b and %c. `reference` gives None where the op is undefined."""

    code: str
    bits: int
    reference: Callable
    is_close: Callable = lambda got, expected: got == expected


def build_kernel(ops, bits, prologue):
    """Each op runs only in the threads that its flag enables."""
    buffers = "".join(f", %out{i}: memref<?xi{op.bits}>" for i, op in enumerate(ops))
    lines = [
        f"gpu.module @m {{ gpu.func @k(%in: memref<?x3xi{bits}>, %on: memref<?x?xi1>{buffers})",
        "kernel { %t = gpu.global_id x",
    ]
    for column, name in enumerate("abc"):
        lines.append(f"%at_{name} = arith.constant {column} : index")
        lines.append(f"%{name}_bits = memref.load %in[%t, %at_{name}] : memref<?x3xi{bits}>")
        lines.append(f"%{name} = " + prologue.format(f"%{name}_bits"))
    for i, op in enumerate(ops):
        lines += [
            f"%i{i} = arith.constant {i} : index",
            f"%on{i} = memref.load %on[%i{i}, %t] : memref<?x?xi1>",
            f"scf.if %on{i} {{ {op.code}",
            f"memref.store %r, %out{i}[%t] : memref<?xi{op.bits}> }}",
        ]
    return "\n".join([*lines, "gpu.return } }"])


def compare(ops, bits, prologue, operands):
    """Yields a line for each op that gives a wrong result."""
    count = len(operands)
    expected = [[op.reference(*row) for row in operands] for op in ops]
    flags = ",".join(str(int(value is not None)) for row in expected for value in row)
    values = ",".join(hex(value) for row in operands for value in row)
    command = ["warp-run", "-", "--block=16", f"--grid={count // 16}"]
    command += [f"--arg={count}x3xi{bits}={values}", f"--arg={len(ops)}x{count}xi1={flags}"]
    for i, op in enumerate(ops):
        command += [f"--arg={count}xi{op.bits}=0", f"--print={i + 2}"]
    kernel = build_kernel(ops, bits, prologue)
    output = subprocess.check_output(command, input=kernel, text=True)
    for op, line, wanted in zip(ops, output.splitlines(), expected, strict=True):
        for row, printed, value in zip(operands, line.split(), wanted, strict=True):
            got = int(printed) % 2**op.bits
            if value is not None and not op.is_close(got, value % 2**op.bits):
                code = re.sub(r"\s+", " ", op.code)
                yield f"{code} on {[hex(x) for x in row]}: {got:#x}, not {value:#x}"
                break
