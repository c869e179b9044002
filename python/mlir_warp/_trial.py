"""Reads foreign bytecode in another process first. That process runs this file as a script.

MLIR's reader trusts the counts and offsets in a file, and on a damaged one may crash or loop.
"""

import contextlib
import importlib.util
import os
import resource
import subprocess
import sys
from typing import Any

_REFUSED = 3


def find_damage(bytecode: bytes, library: str) -> str | None:
    """Why the bytecode cannot be read; None if it can, or if no process can be started."""
    try:
        command = [sys.executable, "-I", "-S", __file__, library]
        child = subprocess.run(command, input=bytecode, capture_output=True, check=False)
    except (OSError, TypeError):
        return None
    if child.stdout != b"reading\n":
        return None
    is_refused = child.returncode == _REFUSED
    return child.stderr.decode(errors="replace") if is_refused else "the bytecode is damaged"


def _read(library: str) -> None:
    spec: Any = importlib.util.spec_from_file_location("_warp", library)
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    bytecode = sys.stdin.buffer.read()

    # Far above what a whole file of this size takes.
    mebibytes = len(bytecode) >> 20
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: 5 + 5 * mebibytes}
    if "ASAN_OPTIONS" not in os.environ:
        limits[resource.RLIMIT_DATA] = (1024 + 256 * mebibytes) << 20
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):
            resource.setrlimit(kind, (limit, limit))

    def report(messages: list[tuple[str, str, object]], succeeded: bool) -> None:
        if not succeeded:
            os.write(2, messages[0][1].encode())
            os._exit(_REFUSED)

    native.set_reporter(report)
    print("reading", flush=True)
    native.Module.parse(bytecode, b"").operation().text(False, True)
    print("done", flush=True)


if __name__ == "__main__":
    _read(sys.argv[1])
