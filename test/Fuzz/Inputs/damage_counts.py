"""Gives a tool copies of a bytecode file with a huge number at each of its first places.

usage: damage_counts.py FILE COMMAND...
"""

import subprocess
import sys
from pathlib import Path

path, *command = sys.argv[1:]
whole = Path(path).read_bytes()
copy = Path(path + ".damaged")
# Two billion in MLIR's variable-length form. The sections keep their lengths.
huge = (2_000_000_000 << 5 | 1 << 4).to_bytes(5, "little")
# The first sections count the dialects, attributes and types.
for at in range(16, 48):
    copy.write_bytes(whole[:at] + huge + whole[at + len(huge) :])
    result = subprocess.run([*command, copy], capture_output=True, errors="replace")
    assert result.returncode in (0, 1), f"byte {at}: exit code {result.returncode}"
    assert result.returncode == 0 or "error: " in result.stderr, f"byte {at}: no error"
    print(at, result.stderr.partition("\n")[0])
