"""Runs lit and closes with one line of totals.

usage: run_tests.py LIT SOURCE_FOLDER BUILD_FOLDER [PATH | LIT_OPTION]...
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

PASSED = {"PASS", "XFAIL", "FLAKYPASS"}
SKIPPED = {"UNSUPPORTED", "SKIPPED"}
FILTERED_OUT = "EXCLUDED"


def main(lit: str, source: Path, build: Path, arguments: list[str]) -> int:
    # lit knows a test by its path in the build tree.
    paths, options = [], []
    for argument in arguments:
        path = Path(argument).resolve()
        if argument.startswith("-"):
            options.append(argument)
        elif path.exists() and path.is_relative_to(source):
            paths.append(build / path.relative_to(source))
        else:
            sys.exit(f"error: {argument} is not a file or folder under {source}")

    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "results.json")
        command = [lit, "-sv", "--show-unsupported", f"--output={report}", *options]
        status = subprocess.run([*command, *(paths or [build])], check=False).returncode
        if not report.exists():
            return status
        codes = [test["code"] for test in json.loads(report.read_text())["tests"]]

    passed = sum(code in PASSED for code in codes)
    skipped = sum(code in SKIPPED for code in codes)
    failed = len(codes) - passed - skipped - codes.count(FILTERED_OUT)
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]), sys.argv[4:]))
