"""Runs the kernel that Builders.cpp printed, and compares each row with its definition."""

import subprocess
import sys


def expect(thread, width):
    warp = range(thread - thread % width, thread - thread % width + width)
    same_parity = warp[thread % 2 :: 2]
    up_to = [other for other in same_parity if other <= thread]
    yield sum(up_to if thread % 2 else same_parity)
    if thread % 2 == 0:
        yield 3
    else:
        yield sum(other for other in up_to if other >= 3) if thread >= 3 else 1
    yield 0 + 1 + 2 if thread < 3 else thread
    yield from (warp[-1], thread - 1 if thread % width else 1, 63, thread - 1 if thread else 1)
    yield from (63, thread, thread ^ 1)


for width in (32, 64):
    rows = list(zip(*(expect(thread, width) for thread in range(64)), strict=True))
    command = ["warp-run", sys.argv[1], f"--width={width}", f"--arg={len(rows)}x64xi32=0"]
    printed = [int(word) for word in subprocess.check_output([*command, "--print=0"]).split()]
    assert printed == [value for row in rows for value in row], (width, printed)
