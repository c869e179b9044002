"""Runs each function of a test file in every thread of one block.

Usage: run_cases.py FILE THREADS WIDTH[:CHIP]...

A function takes the thread's number as an i32, after a handle if it needs one, and returns one
scalar. It is a case if it holds one of these comments:

    // EXPECT: a Python expression for the result, in t, lane, width and chip
    // FAULT: the start of the error on the next line; {...} holds such an expression

Faulty cases run with --unchecked.
"""

import math
import re
import subprocess
import sys
from dataclasses import dataclass

SIGNATURE = re.compile(r"func\.func @(\w+)\((?:%\w+: (!warp\..*>), )?%\w+: i32\) -> (\w+)")
ANNOTATION = re.compile(r"// (EXPECT|FAULT): (.*)")


@dataclass
class Case:
    name: str
    handle: str
    result: str
    kind: str
    text: str
    line: int


def find_cases(source):
    for number, line in enumerate(source.splitlines(), 1):
        if "func.func" in line:
            signature = SIGNATURE.search(line)
        if annotation := ANNOTATION.search(line):
            yield Case(*signature.groups(), *annotation.groups(), number + 1)


def run(source, cases, threads, flags):
    """Calls `cases`, which agree on their handle, from one kernel."""
    handle = cases[0].handle
    buffers = ", ".join(f"%{c.name}: memref<?x{c.result}>" for c in cases)
    lines = [
        f"gpu.func @main({buffers}) kernel",
        f"attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{",
        f"%0 = warp.entry : {handle}" if handle else "",
        "%1 = gpu.thread_id x",
        "%2 = arith.index_cast %1 : index to i32",
    ]
    values, types = ("%0, %2", f"{handle}, i32") if handle else ("%2", "i32")
    for index, c in enumerate(cases):
        lines.append(f"%{c.name}.r = func.call @{c.name}({values}) : ({types}) -> {c.result}")
        lines.append(f"memref.store %{c.name}.r, %{c.name}[%1] : memref<?x{c.result}>")
        flags = [*flags, f"--arg={threads}x{c.result}=0", f"--print={index}"]
    module = "gpu.module @cases { " + "\n".join([source, *lines, "gpu.return } }"])
    return subprocess.run(["warp-run", "-", *flags], input=module, capture_output=True, text=True)


def is_same(printed, expected):
    if not isinstance(expected, float):
        return printed == str(int(expected))
    return repr(float(printed)) == repr(expected)


def check_values(source, cases, threads, flags, scope):
    done = run(source, cases, threads, flags)
    if done.returncode != 0:
        yield done.stderr
        return
    for case, line in zip(cases, done.stdout.splitlines(), strict=True):
        for t, printed in zip(range(threads), line.split(), strict=True):
            expected = eval(case.text, {**scope, "t": t, "lane": t % scope["width"]})
            if not is_same(printed, expected):
                yield f"@{case.name} gives {printed} in thread {t}, not {expected}"
                break


def check_fault(source, case, threads, flags, scope):
    done = run(source, [case], threads, [*flags, "--unchecked", "--max-steps=100000"])
    message = re.sub(r"\{(.*?)\}", lambda m: str(eval(m[1], scope)), case.text)
    pattern = rf"<stdin>:{case.line}:\d+: error: {re.escape(message)}"
    if done.returncode != 1 or done.stdout or not re.match(pattern, done.stderr):
        yield f"@{case.name} should fail in line {case.line} with: {message}\n{done.stderr}"


def main(path, threads, *targets):
    with open(path, encoding="utf-8") as file:
        source = file.read()
    cases = list(find_cases(source))
    problems = [] if cases and targets else ["nothing to run"]
    for target in targets:
        width, _, chip = target.partition(":")
        flags = [f"--width={width}", *([f"--emulate={chip}"] if chip else [])]
        setting = (int(threads), flags, {**vars(math), "width": int(width), "chip": chip})
        found = []
        by_handle = {}
        for case in cases:
            if case.kind == "FAULT":
                found += check_fault(source, case, *setting)
            else:
                by_handle.setdefault(case.handle, []).append(case)
        for group in by_handle.values():
            found += check_values(source, group, *setting)
        problems += [f"{target}: {problem}" for problem in found]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
