#!/usr/bin/env python3
"""Times the checker against the parser on generated programs of two sizes.

docs/performance.md describes the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ALL = "!warp.lanes<all>"
DYN = "!warp.lanes<dyn>"
KERNEL = f"""gpu.func @k(%data: memref<?xi32>, %n: i32) kernel
    attributes {{known_block_size = array<i32: 256, 1, 1>}} {{
  %w = warp.entry : {ALL}
  %tid = gpu.thread_id x
  %c1 = arith.constant 1 : i32
  %c64 = arith.constant 64 : index
  %v0 = memref.load %data[%tid] : memref<?xi32>
"""


def module(body: str, functions: str = "") -> str:
    return f"gpu.module @m {{\n{functions}{KERNEL}{body}gpu.return\n}}\n}}\n"


def mixed(ops: int) -> str:
    """Splits, collectives, and branches on totals and on thread ids: 20 ops a round."""
    rounds = (
        f"""%p{i} = arith.cmpi sgt, %v{i}, %n : i32
%yes{i}, %no{i} = warp.diverge %w if %p{i} : {ALL}
%a{i} = warp.on %yes{i} : {DYN} -> i32 {{
  %s = warp.scan inclusive add %yes{i}, %v{i} : {DYN}, i32
  warp.yield %s : i32
}}
%w{i}, %m{i} = warp.merge %yes{i}(%a{i}), %no{i}(%v{i}) : {DYN}, {DYN} -> i32
%t{i} = warp.reduce add %w, %m{i} : {ALL}, i32
%more{i} = arith.cmpi slt, %t{i}, %n : i32
%k{i} = arith.constant {i} : index
%warp{i} = arith.divui %tid, %c64 : index
%row{i} = arith.addi %warp{i}, %k{i} : index
%mine{i} = arith.cmpi ult, %row{i}, %c64 : index
%both{i} = arith.andi %more{i}, %mine{i} : i1
%b{i} = scf.if %both{i} -> i32 {{
  %x = warp.shuffle xor %w, %m{i}, %c1 : {ALL}, i32
  scf.yield %x : i32
}} else {{
  scf.yield %t{i} : i32
}}
%u{i} = arith.muli %b{i}, %n : i32
%v{i + 1} = arith.addi %u{i}, %c1 : i32
"""
        for i in range(ops // 20)
    )
    return module("".join(rounds))


def chain(ops: int) -> str:
    """One loop whose condition depends on every op in it."""
    steps = "".join(f"%x{i + 1} = arith.xori %x{i}, %n : i32\n" for i in range(ops))
    return module(
        f"""%r = scf.while (%x0 = %n) : (i32) -> i32 {{
{steps}%go = arith.cmpi ne, %x{ops}, %n : i32
scf.condition(%go) %x{ops} : i32
}} do {{
^bb0(%y: i32):
%s = warp.reduce add %w, %v0 : {ALL}, i32
scf.yield %s : i32
}}
"""
    )


def nested(ops: int) -> str:
    """Loops and splits 250 regions deep, again and again: 8 ops for two levels."""
    opening, closing, handle, kind = "", "", "%w", ALL
    for i in range(125):
        opening += f"""%t{i} = warp.reduce add {handle}, %v0 : {kind}, i32
scf.for %i{i} = %c1 to %t{i} step %c1 : i32 {{
%p{i} = arith.cmpi sgt, %v0, %i{i} : i32
%yes{i}, %no{i} = warp.diverge {handle} if %p{i} : {kind}
warp.on %yes{i} : {DYN} {{
"""
        closing = f"}}\nwarp.merge %yes{i}, %no{i} : {DYN}, {DYN}\n}}\n{closing}"
        handle, kind = f"%yes{i}", DYN
    return module(f"scf.execute_region {{\n{opening}{closing}scf.yield\n}}\n" * (ops // 1000))


def calls(ops: int) -> str:
    """A chain of private functions of 10 ops, whose uniformity is inferred."""
    count = ops // 10
    signature = f"({ALL}, i32, i32) -> i32"
    functions = (
        f"""func.func private @f{i}(%w: {ALL}, %n: i32, %v: i32) -> i32 {{
%c1 = arith.constant 1 : i32
%p = arith.cmpi sgt, %n, %c1 : i32
%r = scf.if %p -> i32 {{
  %s = warp.reduce add %w, %v : {ALL}, i32
  %m = arith.subi %n, %c1 : i32
  %t = func.call @f{(i + 1) % count}(%w, %m, %s) : {signature}
  scf.yield %t : i32
}} else {{
  scf.yield %v : i32
}}
return %r : i32
}}
"""
        for i in range(count)
    )
    return module(f"%r = func.call @f0(%w, %n, %v0) : {signature}\n", "".join(functions))


SHAPES: dict[str, Callable[[int], str]] = {
    "mixed": mixed,
    "chain": chain,
    "nested": nested,
    "calls": calls,
}


@dataclass(frozen=True)
class Cost:
    parse_ms: float
    check_ms: float
    peak_mib: float


def run_once(tool: str, path: Path) -> Cost:
    timing = ["--mlir-timing", "--mlir-output-format=json", "--mlir-disable-threading"]
    command = [tool, str(path), "-o", os.devnull, "--emit-bytecode", "--verify-each=false", *timing]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        report = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"error: {path.name} was not accepted:\n{report[:2000]}")
    seconds = {row["name"]: row["wall"]["duration"] for row in json.loads(report) if row}
    return Cost(1000 * seconds["Parser"], 1000 * seconds["WarpCheck"], usage.ru_maxrss / 1024)


def measure(tool: str, source: str, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.mlir")
        path.write_text(source)
        costs = [run_once(tool, path) for _ in range(repeats)]
    return Cost(
        min(cost.parse_ms for cost in costs),
        min(cost.check_ms for cost in costs),
        min(cost.peak_mib for cost in costs),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="warp-opt", help="the warp-opt to run")
    parser.add_argument("--ops", type=int, default=10_000, help="the smaller size")
    parser.add_argument("--repeats", type=int, default=9, help="runs, of which the least counts")
    args = parser.parse_args()

    idle = measure(args.tool, module(""), args.repeats).peak_mib
    print("shape       ops  parse ms  check ms  check/parse  MiB  time growth  memory growth")
    for name, generate in SHAPES.items():
        sizes = (args.ops, 10 * args.ops)
        small, large = (measure(args.tool, generate(size), args.repeats) for size in sizes)
        growth = (
            f"{large.check_ms / small.check_ms:13.1f}"
            f"{(large.peak_mib - idle) / max(small.peak_mib - idle, 0.1):15.1f}"
        )
        for size, cost, rest in zip(sizes, (small, large), ("", growth), strict=True):
            print(
                f"{name:7}{size:8}{cost.parse_ms:10.1f}{cost.check_ms:10.1f}"
                f"{cost.check_ms / cost.parse_ms:13.2f}{cost.peak_mib - idle:5.0f}{rest}"
            )


if __name__ == "__main__":
    main()
