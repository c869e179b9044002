#!/usr/bin/env python3
"""Times the checker against the parser on generated programs of two sizes.

docs/checker-speed.md describes the method.
"""

import argparse
import os
import re
import statistics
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


def callers(ops: int) -> str:
    """One private function, each of whose calls takes the result of the last."""
    function = f"""func.func private @f(%w: {ALL}, %x: i32, %y: i32) -> i32 {{
%p = arith.cmpi sgt, %x, %y : i32
scf.if %p {{
  warp.sync %w : {ALL}
}}
%r = arith.addi %x, %y : i32
return %r : i32
}}
"""
    steps = "".join(
        f"%x{i + 1} = func.call @f(%w, %x{i}, %n) : ({ALL}, i32, i32) -> i32\n" for i in range(ops)
    )
    return module(f"%x0 = warp.reduce add %w, %v0 : {ALL}, i32\n{steps}", function)


def branches(ops: int) -> str:
    """`cf` blocks in runs of 20 early exits, which are turned into `scf` first: 5 ops an exit."""
    steps = (
        f"""%t{i} = warp.reduce add %w, %v0 : {ALL}, i32
%k{i} = arith.constant {i} : i32
%u{i} = arith.addi %t{i}, %k{i} : i32
%p{i} = arith.cmpi slt, %u{i}, %n : i32
cf.cond_br %p{i}, ^b{i // 20 * 20 + 20}, ^b{i + 1}
^b{i + 1}:
"""
        for i in range(ops // 100 * 20)
    )
    return module("".join(steps))


SHAPES: dict[str, Callable[[int], str]] = {
    "mixed": mixed,
    "chain": chain,
    "nested": nested,
    "calls": calls,
    "callers": callers,
    "branches": branches,
}


@dataclass(frozen=True)
class Cost:
    parse_ms: float
    check_ms: float
    peak_mib: float


def run_once(tool: str, path: Path) -> Cost:
    with subprocess.Popen([tool, path], stdout=subprocess.PIPE, text=True) as process:
        report = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"error: {path.name} was not accepted")
    parse_ms, check_ms = map(float, report.split())
    return Cost(parse_ms, check_ms, usage.ru_maxrss / 1024)


def measure(tool: str, paths: list[Path], repeats: int) -> list[Cost]:
    """The files take turns, so that a change of load meets all of them."""
    rounds = [[run_once(tool, path) for path in paths] for _ in range(repeats)]
    return [
        Cost(
            statistics.median(cost.parse_ms for cost in costs),
            statistics.median(cost.check_ms for cost in costs),
            statistics.median(cost.peak_mib for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def count_instructions(tool: str, path: Path) -> int:
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}.callgrind"]
    command += ["--toggle-collect=mlir::warp::checkModule*", tool, str(path)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0])


def print_times(tool: str, paths: dict[str, list[Path]], empty: Path, repeats: int) -> None:
    idle = measure(tool, [empty], repeats)[0].peak_mib
    print("              small ms        large ms     check /            growth of")
    print("shape      parse   check   parse   check     parse   parse   check  memory")
    for name, pair in paths.items():
        small, large = measure(tool, pair, repeats)
        memory = (large.peak_mib - idle) / max(small.peak_mib - idle, 0.1)
        print(
            f"{name:8}{small.parse_ms:8.1f}{small.check_ms:8.1f}"
            f"{large.parse_ms:8.1f}{large.check_ms:8.1f}{large.check_ms / large.parse_ms:10.2f}"
            f"{large.parse_ms / small.parse_ms:8.1f}{large.check_ms / small.check_ms:8.1f}"
            f"{memory:8.1f}"
        )


def print_instructions(tool: str, paths: dict[str, list[Path]]) -> None:
    print("shape          small       large  growth")
    for name, pair in paths.items():
        small, large = (count_instructions(tool, path) for path in pair)
        print(f"{name:8}{small:12}{large:12}{large / small:8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; by default all")
    parser.add_argument("--tool", default="warp-time-check", help="the path of that program")
    parser.add_argument("--ops", type=int, default=10_000, help="the smaller size")
    parser.add_argument("--repeats", type=int, default=9, help="runs, whose median counts")
    parser.add_argument(
        "--instructions", action="store_true", help="count the checker's with Valgrind instead"
    )
    args = parser.parse_args()
    if unknown := set(args.shapes) - set(SHAPES):
        parser.error(f"unknown shape '{min(unknown)}'")
    if args.ops < 1000 or args.repeats < 1:
        parser.error("--ops is at least 1000, and --repeats at least 1")

    with tempfile.TemporaryDirectory() as folder:

        def write(name: str, source: str) -> Path:
            path = Path(folder, f"{name}.mlir")
            path.write_text(source)
            return path

        paths = {
            name: [write(f"{name}{ops}", SHAPES[name](ops)) for ops in (args.ops, 10 * args.ops)]
            for name in args.shapes or SHAPES
        }
        try:
            if args.instructions:
                print_instructions(args.tool, paths)
            else:
                print_times(args.tool, paths, write("empty", module("")), args.repeats)
        except FileNotFoundError as error:
            sys.exit(f"error: cannot run '{error.filename}'")


if __name__ == "__main__":
    main()
